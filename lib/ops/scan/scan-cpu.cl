// A scan of long contiguous rows on a CPU, with an item for each tile.

// The error of a sum of floats grows with the longest run of additions, so those are added in blocks.
#define BLOCK (IS_INEXACT ? 64 : TILE)

KERNEL sum_tiles(Rows rows, global Accumulator* sums, EVALUATOR_PARAMETERS) {
  Evaluator e = EVALUATOR;
  const RowTile tile = find_row_tile(rows);
  const long end = tile.first + tile.count;
  Accumulator sum = identity(&e);
  for (long from = tile.first; from < end; from += 4 * BLOCK) {
    // Four runs at a time, which keeps their order and lets their additions overlap.
    const long to = min(from + 4 * BLOCK, end), run = (to - from) / 4;
    Accumulator a = identity(&e), b = a, c = a, d = a;
    for (long i = from; i < from + run; i++) {
      a = combine(&e, a, value_at(&e, i));
      b = combine(&e, b, value_at(&e, i + run));
      c = combine(&e, c, value_at(&e, i + 2 * run));
      d = combine(&e, d, value_at(&e, i + 3 * run));
    }
    for (long i = from + 4 * run; i < to; i++) d = combine(&e, d, value_at(&e, i));
    sum = combine(&e, sum, combine(&e, combine(&e, a, b), combine(&e, c, d)));
  }
  sums[group_id()] = sum;
  report_faults(&e);
}

KERNEL scan(Rows rows, global const Accumulator* carries, global Element* out, EVALUATOR_PARAMETERS) {
  Evaluator e = EVALUATOR;
  const RowTile tile = find_row_tile(rows);
  const Accumulator carry = carry_at(&e, carries, tile.index == 0 ? -1 : (long)group_id());
  Accumulator blocks = identity(&e);
  for (int from = 0; from < tile.count; from += BLOCK) {
    const Accumulator before = from == 0 ? carry : combine(&e, carry, blocks);
    Accumulator running = identity(&e);
    for (int i = from; i < min(from + BLOCK, tile.count); i++) {
      const Accumulator value = value_at(&e, tile.first + i);
      store(out, tile.first + i, scan_element(&e, rows, before, &running, value, i < tile.checked));
    }
    blocks = combine(&e, blocks, running);
  }
  report_faults(&e);
}
