// A scan of rows that are short or strided, on any device. The array is a contiguous (outer, length, inner), and is scanned
// along the middle axis. One item takes a whole tile, and neighbouring items take neighbouring rows.

// The tile with this number, in the order (outer, tile, inner).
INLINE RowTile find_line_tile(Rows rows, long inner, long number) {
  const long strip = inner == 1 ? number : number / inner, outer = rows.tiles == 1 ? strip : strip / rows.tiles;
  const long index = (strip - outer * rows.tiles) * TILE;
  return row_tile(rows, (outer * rows.length + index) * inner + number - strip * inner, index);
}

KERNEL sum_line_tiles(Rows rows, long inner, long tileCount, global Accumulator* sums, EVALUATOR_PARAMETERS) {
  Evaluator e = EVALUATOR;
  const long first = (long)group_id() * TILES_PER_GROUP, end = min(first + TILES_PER_GROUP, tileCount);
  for (long number = first + get_local_id(0); number < end; number += GROUP) {
    const RowTile tile = find_line_tile(rows, inner, number);
    Accumulator sum = identity(&e);
    for (int k = 0; k < tile.count; k++) sum = combine(&e, sum, value_at(&e, tile.first + k * inner));
    sums[number] = sum;
  }
  report_faults(&e);
}

KERNEL scan_lines(Rows rows, long inner, long tileCount, global const Accumulator* carries, global Element* out,
                  EVALUATOR_PARAMETERS) {
  Evaluator e = EVALUATOR;
  const long first = (long)group_id() * TILES_PER_GROUP, end = min(first + TILES_PER_GROUP, tileCount);
  for (long number = first + get_local_id(0); number < end; number += GROUP) {
    const RowTile tile = find_line_tile(rows, inner, number);
    const Accumulator carry = carry_at(&e, carries, tile.index == 0 ? -1 : number);
    Accumulator running = identity(&e);
    for (int k = 0; k < tile.count; k++) {
      const long at = tile.first + k * inner;
      store(out, at, scan_element(&e, rows, carry, &running, value_at(&e, at), k < tile.checked));
    }
  }
  report_faults(&e);
}
