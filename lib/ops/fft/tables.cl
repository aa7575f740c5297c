// Fills long tables of roots of unity. An angle is a fraction of a circle in fixed point, so integer arithmetic reduces
// it exactly. Its root is then a coarse one from a short table, times a fine one from a Taylor series.
//
// A `unit` is the angle that all of a table's are multiples of, as the high and low words of 128 bits. Each coarse root
// is two entries: its nearest Complex, and what that leaves over.

// exp(-2 pi i * multiple * unit), less `offset`.
INLINE Complex root_of(global const Complex* coarseRoots, ulong2 unit, ulong multiple, Real offset) {
  const ulong phase = multiple * unit.x + mul_hi(multiple, unit.y);
  const ulong nearest = (phase + (1UL << (63 - COARSE_BITS))) >> (64 - COARSE_BITS);
  const Real angle = (Real)as_long(phase - (nearest << (64 - COARSE_BITS))) * RADIANS_PER_STEP, square = angle * angle;
  const Real cosineLessOne = -square / 2 * (1 - square * (1 / (Real)12) * (1 - square * (1 / (Real)30)));
  const Real sine = angle * (1 - square * (1 / (Real)6) * (1 - square * (1 / (Real)20)));
  const Complex coarse = coarseRoots[2 * nearest], leftOver = coarseRoots[2 * nearest + 1];
  const Complex correction = coarse * cosineLessOne + (Complex)(coarse.y, -coarse.x) * sine;
  return (Complex)(coarse.x - offset, coarse.y) + (leftOver + correction);
}

INLINE ulong entry_index(uint step) { return ((ulong)group_id() * ENTRIES_PER_ITEM + step) * GROUP + get_local_id(0); }

// The entry in a row and a column is the root for `(row + 1) * column`, less `offset`.
KERNEL fill_grid(ulong2 unit, uint count, uint columns, Real offset, global const Complex* coarseRoots,
                 long coarseRootsStart, global Complex* table, long tableStart) {
  for (uint step = 0; step < ENTRIES_PER_ITEM && entry_index(step) < count; step++) {
    const uint index = entry_index(step), row = index / columns, column = index - row * columns;
    table[tableStart + index] = root_of(coarseRoots + coarseRootsStart, unit, (ulong)(row + 1) * column, offset);
  }
}

// The chirp is the root for k * k. The first `ahead` entries count k up from 0, and the rest count it back from the
// end. It is zero from `signal` on.
KERNEL fill_chirp(ulong2 unit, uint count, uint ahead, uint signal, global const Complex* coarseRoots,
                  long coarseRootsStart, global Complex* table, long tableStart) {
  for (uint step = 0; step < ENTRIES_PER_ITEM && entry_index(step) < count; step++) {
    const ulong index = entry_index(step), k = index < ahead ? index : count - index;
    table[tableStart + index] = k < signal ? root_of(coarseRoots + coarseRootsStart, unit, k * k, 0) : 0;
  }
}
