// The first pass of a reduction on a GPU: a group combines each line of its tile. Each item accumulates its share of a line
// in registers, and the items of a line then combine theirs in local memory. The partials of a line's tiles lie
// `rowStride` apart.
//
// `elementwise/tiling.cl` has Tile, `accumulators.cl` has WAYS, and `partials.cl` has BATCH, `combine_lanes` and `write_result`.

// Takes `count` elements from element `i` on. Their loads come first, so that they are in flight together.
INLINE void accumulate_batch(Evaluator* e, Accumulators* acc, int i, const int count) {
  Value values[BATCH];
  UNROLLED for (int k = 0; k < BATCH; k++) {
    if (k < count) values[k] = value_at(e, i + k);
  }
  UNROLLED for (int k = 0; k < BATCH; k++) {
    if (k < count) accumulate(e, acc, k % WAYS, values[k], i + k);
  }
}

// Combines this item's `count` elements of its line.
INLINE Accumulator combine_share(Evaluator* e, Accumulators* acc, int count) {
  int i = 0;
  ROLLED for (; i + BATCH <= count; i += BATCH) accumulate_batch(e, acc, i, BATCH);
  if (i + BATCH / 2 <= count) {
    accumulate_batch(e, acc, i, BATCH / 2);
    i += BATCH / 2;
  }
  ROLLED for (; i < count; i++) accumulate_batch(e, acc, i, 1);
  // Only `argmax.cl` uses these indices. There, cursor 0 counts the elements.
  const Cursor* index = &e->cursors[0];
  Accumulator all = accumulated(acc, 0, count > 0 ? index->at : LONG_MAX, index->step);
  UNROLLED for (int k = 1; k < WAYS; k++) all = combine(e, all, accumulated(acc, k, index->at, index->step));
  return all;
}

KERNEL reduce(Tiling tiling, global Accumulator* partials, long rowStride, global Element* out, long outStart,
              long8 outStrides, EVALUATOR_PARAMETERS) {
  local Accumulator shared[GROUP];
  Evaluator e = EVALUATOR;
  Cursor to = {outStart, 1, outStrides};
  const Tile tile = enter_tile(tiling, group_id(), &to, &e);
  const long rowOffset = tile.chunk * rowStride;
  Accumulators acc;
  UNROLLED for (int k = 0; k < ACCUMULATORS; k++) clear_accumulator(&e, &acc, k);

  const bool hasShortLines = !IS_FLAT && tiling.breadth > GROUP;
  Accumulator own = identity(&e);
  if (hasShortLines) {
    // An item takes a whole line for each accumulator. One past the tile's edge reads the last line again.
    const int last = (tile.breadth - 1 - tile.side) >> (31 - clz(GROUP));
    set_steps(&to, &e, GROUP, 0);
    const Cursor index = e.cursors[0];
    _Pragma("unroll 4") for (int turn = 0; turn < tile.count; turn++) {
      UNROLLED for (int k = 0; k < ACCUMULATORS; k++) accumulate(&e, &acc, k, value_at(&e, min(k, last)), turn);
      move_cursors(&to, &e, 0, 1);
    }
    UNROLLED for (int k = 0; k < ACCUMULATORS; k++) {
      if (k <= last) write_result(&e, accumulated(&acc, k, place(&index, k), index.strides.s7), partials, out, place(&to, k), rowOffset);
    }
  } else {
    own = combine_share(&e, &acc, tile.count);
  }
  // Short lines need no tree, but its barriers stay outside the branch.
  own = combine_lanes(&e, shared, own, tile.lane, tile.lanes, tile.isAcross ? GROUP / tile.lanes : 1);
  if (!hasShortLines && tile.lane == 0 && tile.side < tile.breadth) write_result(&e, own, partials, out, to.at, rowOffset);
  report_faults(&e);
}
