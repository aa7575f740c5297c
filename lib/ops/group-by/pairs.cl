// A reduction by key for any operator and any number of keys. The pairs of a key and a value are written out, sorted by
// key, and folded by a segmented reduction.

KERNEL write_pairs(Tiling tiling, global uint* keys, global Accumulator* values, long8 outStrides, EVALUATOR_PARAMETERS) {
  Evaluator e = EVALUATOR;
  Cursor to = {0, 1, outStrides};
  const Tile tile = enter_tile(tiling, group_id(), &to, &e);
#if IS_GPU
  if (tile.count == RUN) {
    // All the loads come before the first store, so that they are in flight together.
    uint ownKeys[RUN];
    Accumulator ownValues[RUN];
    UNROLLED for (int i = 0; i < RUN; i++) ownKeys[i] = key_at(&e, i), ownValues[i] = value_at(&e, i);
    UNROLLED for (int i = 0; i < RUN; i++) keys[place(&to, i)] = ownKeys[i], values[place(&to, i)] = ownValues[i];
  } else {
    ROLLED for (int i = 0; i < tile.count; i++) keys[place(&to, i)] = key_at(&e, i), values[place(&to, i)] = value_at(&e, i);
  }
#else
  for (int line = 0; line < tile.breadth; line++) {
    for (int i = 0; i < tile.count; i++) keys[place(&to, i)] = key_at(&e, i), values[place(&to, i)] = value_at(&e, i);
    move_cursors(&to, &e, 1, 0);
  }
#endif
  report_faults(&e);
}

// Each item folds FOLD sorted pairs. What it has of its first key is a pair for the next pass, since that key may have
// begun in an earlier item. No other item begins any of its later keys, so it adds those to `table` itself.
KERNEL fold(long length, global const uint* keys, global const Accumulator* values, global uint* nextKeys,
            global Accumulator* nextValues, global Accumulator* table, EVALUATOR_PARAMETERS) {
  Evaluator e = EVALUATOR;
  const long item = (long)group_id() * GROUP + get_local_id(0), first = item * FOLD;
  if (first < length) {
    uint ownKeys[FOLD];
    Accumulator ownValues[FOLD];
    const int count = min(length - first, (long)FOLD);
    UNROLLED for (int k = 0; k < FOLD; k++) {
      ownKeys[k] = keys[first + min(k, count - 1)];
      ownValues[k] = values[first + min(k, count - 1)];
    }
    Accumulator segment = identity(&e);
    UNROLLED for (int k = 0; k < FOLD; k++) {
      const uint key = ownKeys[k];
      if (k < count) segment = combine(&e, segment, ownValues[k]);
      if (k + 1 < FOLD && ownKeys[min(k + 1, FOLD - 1)] == key) continue;
      if (key == ownKeys[0] && length > FOLD) {
        nextKeys[item] = key;
        nextValues[item] = segment;
      } else {
        table[key] = combine(&e, table[key], segment);
      }
      segment = identity(&e);
    }
  }
  report_faults(&e);
}
