// A gather or a scatter. One axis of one array is indexed by key_at: of the values with IS_GATHER, and otherwise of `out`.
// Its elements are `keyStride` apart, and it is not among that array's strides. The evaluator's first cursor is the
// values', and its second the keys'.

INLINE Result load_by_key(Evaluator* e, int i, Key key, long keyStride) {
  const long shift = IS_GATHER ? key * keyStride : 0;
  e->cursors[0].at += shift;
  const Result value = value_at(e, i);
  e->cursors[0].at -= shift;
  return value;
}

// A negative key stores nothing.
INLINE void store_by_key(global Element* out, long at, Key key, long keyStride, Result value) {
  if (IS_GATHER) store(out, at, value);
  else if (key >= 0) store(out, at + key * keyStride, value);
}

KERNEL move_by_key(Tiling tiling, global Element* out, long outStart, long8 outStrides, long keyStride, EVALUATOR_PARAMETERS) {
  Evaluator e = EVALUATOR;
  Cursor to = {outStart, 1, outStrides};
  const Tile tile = enter_tile(tiling, group_id(), &to, &e);
#if IS_GPU
  if (tile.count > 0) {
    // All the loads come before the first store, so that they are in flight together.
    Key keys[RUN];
    Result values[RUN];
    UNROLLED for (int i = 0; i < RUN; i++) keys[i] = key_at(&e, min(i, tile.count - 1));
    UNROLLED for (int i = 0; i < RUN; i++) values[i] = load_by_key(&e, min(i, tile.count - 1), keys[i], keyStride);
    UNROLLED for (int i = 0; i < RUN; i++) {
      if (i < tile.count) store_by_key(out, place(&to, i), keys[i], keyStride, values[i]);
    }
  }
#else
  for (int line = 0; line < tile.breadth; line++) {
    if (e.cursors[1].step == 0) {
      // With one key for the line, the compiler turns the loop into vectors.
      const Key key = key_at(&e, 0);
      for (int i = 0; i < tile.count; i++) store_by_key(out, place(&to, i), key, keyStride, load_by_key(&e, i, key, keyStride));
    } else {
      for (int i = 0; i < tile.count; i++) {
        const Key key = key_at(&e, i);
        store_by_key(out, place(&to, i), key, keyStride, load_by_key(&e, i, key, keyStride));
      }
    }
    move_cursors(&to, &e, 1, 0);
  }
#endif
  report_faults(&e);
}
