// A binary search with no branch. An item makes BATCH searches side by side, so that their loads are in flight together.

// Unlike in a sort, -0 equals 0.
INLINE Key search_ordinal(Key key) { return ascending_ordinal(FRACTION_BITS > 0 && key == SIGN ? (Key)0 : key); }

INLINE bool is_before(Key key, Key ordinal, int isRight) {
  const Key own = search_ordinal(key);
  return (own < ordinal) | (isRight & (own == ordinal));
}

// `sorted` is not empty.
KERNEL search(global const Key* sorted, long sortedStart, long stride, int size, global const Key* x, long xStart,
              long length, int isRight, global int* out) {
  const long tile = (long)group_id() * TILE, end = min(tile + TILE, length);
  for (long first = tile + get_local_id(0); first < end; first += BATCH * GROUP) {
    Key ordinals[BATCH];
    int places[BATCH];
    UNROLLED for (int k = 0; k < BATCH; k++) {
      ordinals[k] = search_ordinal(x[xStart + min(first + k * GROUP, end - 1)]);
      places[k] = 0;
    }
    for (int left = size; left > 1; left -= left / 2) {
      UNROLLED for (int k = 0; k < BATCH; k++) {
        places[k] += left / 2 & -(int)is_before(sorted[sortedStart + (places[k] + left / 2) * stride], ordinals[k], isRight);
      }
    }
    UNROLLED for (int k = 0; k < BATCH; k++) {
      const int place = places[k] + is_before(sorted[sortedStart + places[k] * stride], ordinals[k], isRight);
      if (first + k * GROUP < end) out[first + k * GROUP] = place;
    }
  }
}
