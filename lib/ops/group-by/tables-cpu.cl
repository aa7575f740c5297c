// A privatised histogram on a CPU. Each item adds a tile to a table of its own, which is one row of the partials. A launch
// has a tile for each table.

KERNEL tabulate(Tiling tiling, uint firstTile, long keyCount, global Accumulator* tables, EVALUATOR_PARAMETERS) {
  Evaluator e = EVALUATOR;
  global Accumulator* table = tables + group_id() * keyCount;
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
