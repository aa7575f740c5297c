// A privatised histogram on a CPU. Each item adds a tile to a table of its own, which is one row of the partials. A launch
// has a tile for each table, and the first launch clears them.

KERNEL tabulate(Tiling tiling, uint firstTile, int keyCount, global Accumulator* tables, EVALUATOR_PARAMETERS) {
  Evaluator e = EVALUATOR;
  global Accumulator* table = tables + (long)group_id() * keyCount;
  for (int key = 0; key < keyCount && firstTile == 0; key++) table[key] = identity(&e);
  Cursor unused = {0};
  const Tile tile = enter_tile(tiling, firstTile + group_id(), &unused, &e);
  for (int line = 0; line < tile.breadth; line++) {
    for (int i = 0; i < tile.count; i++) {
      const uint key = key_at(&e, i);
      table[key] = combine(&e, table[key], value_at(&e, i));
    }
    move_cursors(&unused, &e, 1, 0);
  }
  report_faults(&e);
}
