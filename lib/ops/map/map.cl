// Stores value_at for each element of a tile.

KERNEL map(Tiling tiling, global Element* out, long outStart, long8 outStrides, EVALUATOR_PARAMETERS) {
  Evaluator e = EVALUATOR;
  Cursor to = {outStart, 1, IS_FLAT ? FLAT_STRIDES : outStrides};
  const Tile tile = enter_tile(tiling, group_id(), &to, &e);
#if IS_GPU
  if (tile.count == RUN) {
    // All the loads come before the first store, so that they are in flight together.
    Result values[RUN];
    UNROLLED for (int i = 0; i < RUN; i++) values[i] = value_at(&e, i);
    UNROLLED for (int i = 0; i < RUN; i++) store(out, place(&to, i), values[i]);
  } else {
    ROLLED for (int i = 0; i < tile.count; i++) store(out, place(&to, i), value_at(&e, i));
  }
#else
  for (int line = 0; line < tile.breadth; line++) {
    for (int i = 0; i < tile.count; i++) store(out, place(&to, i), value_at(&e, i));
    move_cursors(&to, &e, 1, 0);
  }
#endif
  report_faults(&e);
}
