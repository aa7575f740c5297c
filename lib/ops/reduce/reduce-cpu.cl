// The first pass of a reduction on a CPU: an item combines each line of its tile. Its innermost loop runs over slots that
// take neighbours in memory, which the compiler turns into vectors. The partials of a line's tiles lie `rowStride` apart.
//
// The error of a sum of floats grows with the longest run of additions, so a slot takes at most TURNS elements.

// The slots that one line is dealt among, at most.
#define WIDTH 64

// Gives each of the first `count` slots an element, from element `first` on.
INLINE void take_each(Evaluator* e, Slots* slots, int first, int count, int turn) {
  int k = 0;
#ifdef HAS_LANES
  for (; k + 16 <= count; k += 16) {
    Value values[16];
    values_at(e, first + k, 16, values);
    UNROLLED for (int lane = 0; lane < 16; lane++) take(e, slots, k + lane, values[lane], turn);
  }
#endif
  for (; k < count; k++) take(e, slots, k, value_at(e, first + k), turn);
}

// Combines `count` elements of the line where the cursors are.
INLINE Accumulator combine_along(Evaluator* e, Slots* slots, int count) {
  const int width = clamp(count / 8, 1, WIDTH);
  for (int k = 0; k < width; k++) clear_slot(e, slots, k);
  for (int first = 0, turn = 0; first < count; first += width, turn++) {
    take_each(e, slots, first, min(count - first, width), turn);
  }
  // As a tree of two levels.
  const Cursor* index = &e->cursors[0];
  Accumulator all = identity(e);
  for (int first = 0; first < width; first += 16) {
    Accumulator part = identity(e);
    for (int k = first; k < min(first + 16, width); k++) {
      part = combine(e, part, slot_result(slots, k, place(index, k), width * index->step));
    }
    all = combine(e, all, part);
  }
  return all;
}

// Combines all the lines of a tile side by side, with a slot for each.
INLINE void combine_across(Evaluator* e, Slots* slots, Cursor* to, Tile tile, Accumulator* results) {
  for (int first = 0; first < tile.count; first += TURNS) {
    const Cursor index = e->cursors[0];
    for (int k = 0; k < tile.breadth; k++) clear_slot(e, slots, k);
    for (int turn = 0; turn < min(tile.count - first, TURNS); turn++) {
      take_each(e, slots, 0, tile.breadth, turn);
      move_cursors(to, e, 0, 1);
    }
    for (int k = 0; k < tile.breadth; k++) {
      const Accumulator part = slot_result(slots, k, place(&index, k), index.strides.s7);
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
  Slots slots;
  if (tile.isAcross) {
    Accumulator results[SLOTS];
    combine_across(&e, &slots, &to, tile, results);
    for (int k = 0; k < tile.breadth; k++) leave(&e, results[k], partials, out, place(&to, k), row);
  } else {
    for (int line = 0; line < tile.breadth; line++) {
      leave(&e, combine_along(&e, &slots, tile.count), partials, out, to.at, row);
      move_cursors(&to, &e, 1, 0);
    }
  }
  report_faults(&e);
}
