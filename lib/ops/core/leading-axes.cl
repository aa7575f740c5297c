// Finds a plane among the six axes that come before the last two.

// The remainder of `*rest`, which keeps the quotient. Most arrays have few axes, and so skip most of the divisions.
INLINE uint next_index(uint* rest, uint count) {
  if (*rest == 0) return 0;
  const uint index = *rest % count;
  *rest /= count;
  return index;
}

// The index on each of the first six axes, from the number of a plane in row-major order.
INLINE long8 leading_indices(uint plane, uint8 counts) {
  long8 indices = 0;
  indices.s5 = next_index(&plane, counts.s5);
  indices.s4 = next_index(&plane, counts.s4);
  indices.s3 = next_index(&plane, counts.s3);
  indices.s2 = next_index(&plane, counts.s2);
  indices.s1 = next_index(&plane, counts.s1);
  indices.s0 = next_index(&plane, counts.s0);
  return indices;
}

INLINE long leading_offset(long8 indices, long8 strides) {
  const long8 terms = indices * strides;
  return terms.s0 + terms.s1 + terms.s2 + terms.s3 + terms.s4 + terms.s5;
}
