// Stores value_at for each element of a tile, at the index key_at of one axis of `out`. That axis is `keyStride` apart, and
// is not among `outStrides`. A negative key stores nothing, and no two elements have the same place.

INLINE void scatter_line(Evaluator* e, const Cursor* to, int count, global Element* out, long keyStride) {
  for (int i = 0; i < count; i++) {
    const int key = key_at(e, i);
    const Result value = value_at(e, i);
    if (key >= 0) store(out, place(to, i) + key * keyStride, value);
  }
}

KERNEL scatter(Tiling tiling, global Element* out, long outStart, long8 outStrides, long keyStride, EVALUATOR_PARAMETERS) {
  Evaluator e = EVALUATOR;
  Cursor to = {outStart, 1, outStrides};
  const Tile tile = enter_tile(tiling, group_id(), &to, &e);
  for (int line = 0; line < (IS_GPU ? 1 : tile.breadth); line++) {
    scatter_line(&e, &to, tile.count, out, keyStride);
    move_cursors(&to, &e, 1, 0);
  }
  report_faults(&e);
}
