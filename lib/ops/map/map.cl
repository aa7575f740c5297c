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
  } else if (RUN > 1) {
    ROLLED for (int i = 0; i < tile.count; i++) store(out, place(&to, i), value_at(&e, i));
  }
#else
#ifdef LINE_STEPS
  // The steps of the result and of each operand, or -1 for one that is neither 0 nor 1.
  const int steps[OPERANDS + 2] = {LINE_STEPS};
  if (steps[0] >= 0) to.step = steps[0];
  UNROLLED for (int k = 0; k < OPERANDS; k++) {
    if (steps[k + 1] >= 0) e.cursors[k].step = steps[k + 1];
  }
#endif
  for (int line = 0; line < tile.breadth; line++) {
#ifdef HAS_LANES
    Result values[16];
    int i = 0;
    for (; i + 16 <= tile.count; i += 16) {
      values_at(&e, i, 16, values);
      if (to.step == 1) {
        UNROLLED for (int lane = 0; lane < 16; lane++) store(out, to.at + i + lane, values[lane]);
      } else {
        UNROLLED for (int lane = 0; lane < 16; lane++) store(out, place(&to, i + lane), values[lane]);
      }
    }
    if (i < tile.count) values_at(&e, i, tile.count - i, values);
    for (int lane = 0; i + lane < tile.count; lane++) store(out, place(&to, i + lane), values[lane]);
#else
    for (int i = 0; i < tile.count; i++) store(out, place(&to, i), value_at(&e, i));
#endif
    move_cursors(&to, &e, 1, 0);
  }
#endif
  report_faults(&e);
}
