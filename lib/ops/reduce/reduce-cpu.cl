// The first pass of a reduction on a CPU: an item combines each line of its tile. Its innermost loop runs over
// accumulators that take neighbours in memory, which the compiler turns into vectors. The partials of a line's tiles
// lie `rowStride` apart.
//
// The error of a sum of floats grows with the longest run of additions, so an accumulator takes at most TURNS elements.

// Gives each of the first `count` accumulators an element, from element `first` on.
INLINE void accumulate_each(Evaluator* e, Accumulators* acc, int first, int count, int turn) {
  int k = 0;
#ifdef HAS_LANES
  for (; k + 16 <= count; k += 16) {
    Value values[16];
    values_at(e, first + k, 16, values);
    UNROLLED for (int lane = 0; lane < 16; lane++) accumulate(e, acc, k + lane, values[lane], turn);
  }
#endif
  for (; k < count; k++) accumulate(e, acc, k, value_at(e, first + k), turn);
}

// Combines `count` elements of the line where the cursors are.
INLINE Accumulator combine_along(Evaluator* e, Accumulators* acc, int count) {
  const int width = clamp(count / 8, 1, WIDTH);
  for (int k = 0; k < width; k++) clear_accumulator(e, acc, k);
  for (int first = 0, turn = 0; first < count; first += width, turn++) {
    accumulate_each(e, acc, first, min(count - first, width), turn);
  }
  // As a tree of two levels.
  const Cursor* index = &e->cursors[0];
  Accumulator all = identity(e);
  for (int first = 0; first < width; first += 16) {
    Accumulator part = identity(e);
    for (int k = first; k < min(first + 16, width); k++) {
      part = combine(e, part, accumulated(acc, k, place(index, k), width * index->step));
    }
    all = combine(e, all, part);
  }
  return all;
}

// Combines all the lines of a tile side by side, with an accumulator for each.
INLINE void combine_across(Evaluator* e, Accumulators* acc, Cursor* to, Tile tile, Accumulator* results) {
  for (int first = 0; first < tile.count; first += TURNS) {
    const Cursor index = e->cursors[0];
    for (int k = 0; k < tile.breadth; k++) clear_accumulator(e, acc, k);
    for (int turn = 0; turn < min(tile.count - first, TURNS); turn++) {
      accumulate_each(e, acc, 0, tile.breadth, turn);
      move_cursors(to, e, 0, 1);
    }
    for (int k = 0; k < tile.breadth; k++) {
      const Accumulator part = accumulated(acc, k, place(&index, k), index.strides.s7);
      results[k] = first == 0 ? part : combine(e, results[k], part);
    }
  }
}

KERNEL reduce(Tiling tiling, global Accumulator* partials, long rowStride, global Element* out, long outStart,
              long8 outStrides, EVALUATOR_PARAMETERS) {
  Evaluator e = EVALUATOR;
  Cursor to = {outStart, 1, outStrides};
  const Tile tile = enter_tile(tiling, group_id(), &to, &e);
  const long row = tile.chunk * rowStride;
  Accumulators acc;
  if (tile.isAcross) {
    Accumulator results[ACCUMULATORS];
    combine_across(&e, &acc, &to, tile, results);
    for (int k = 0; k < tile.breadth; k++) write_result(&e, results[k], partials, out, place(&to, k), row);
  } else {
    for (int line = 0; line < tile.breadth; line++) {
      write_result(&e, combine_along(&e, &acc, tile.count), partials, out, to.at, row);
      move_cursors(&to, &e, 1, 0);
    }
  }
  report_faults(&e);
}
