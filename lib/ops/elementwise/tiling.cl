// Finds a tile's elements in strided operands, as `tiling.ts` has laid them out. Of eight axes the last (s7) is the line,
// and the one before it (s6) lies across.

typedef struct {
  // The tiles along each axis.
  uint8 counts;
  long lineSize, acrossSize;
  // A whole tile's size along the line and across it.
  int length, breadth;
  // A GPU's group has 2^laneBits items for each line.
  int laneBits;
  // Whether neighbours in memory lie across the line.
  int isAcross;
} Tiling;

// What one work-item has of its group's tile. A GPU's item takes every `lanes`-th element of the line numbered `side`,
// from element `lane` on. A CPU's takes the whole tile, in the order that memory has.
typedef struct {
  // Which of its line's tiles this is.
  uint chunk;
  // The lines that the tile has, and the elements that this item has of one.
  int breadth, count;
  int lanes, lane, side;
  bool isAcross;
} Tile;

// Moves the result's cursor and the evaluator's by so many lines, and by so many elements along the line.
INLINE void move_cursors(Cursor* out, Evaluator* e, long lines, long elements) {
  out->at += lines * out->strides.s6 + elements * out->strides.s7;
  UNROLLED for (int k = 0; k < OPERANDS; k++) {
    e->cursors[k].at += lines * e->cursors[k].strides.s6 + elements * e->cursors[k].strides.s7;
  }
}

// Makes one step of each cursor so many lines and so many elements.
INLINE void set_steps(Cursor* out, Evaluator* e, int lines, int elements) {
  out->step = lines * out->strides.s6 + elements * out->strides.s7;
  UNROLLED for (int k = 0; k < OPERANDS; k++) {
    e->cursors[k].step = lines * e->cursors[k].strides.s6 + elements * e->cursors[k].strides.s7;
  }
}

// Puts the cursors at this item's first element of a tile. Tiles with neighbouring numbers are neighbours in memory.
INLINE Tile enter_tile(Tiling tiling, uint number, Cursor* out, Evaluator* e) {
  Tile tile;
  // A flat program has one line, and the compiler drops all that is for the others.
  tile.isAcross = !IS_FLAT && tiling.isAcross;
  const uint innerCount = tile.isAcross ? tiling.counts.s6 : tiling.counts.s7;
  const uint outerCount = tile.isAcross ? tiling.counts.s7 : tiling.counts.s6;
  const uint strip = IS_FLAT ? 0 : number / innerCount, plane = IS_FLAT || strip < outerCount ? 0 : strip / outerCount;
  const uint inner = number - strip * innerCount, outer = strip - plane * outerCount;
  tile.chunk = tile.isAcross ? outer : inner;
  const long first = (long)tile.chunk * tiling.length, firstLine = (long)(tile.isAcross ? inner : outer) * tiling.breadth;
  const int length = min(tiling.lineSize - first, (long)tiling.length);
  tile.breadth = IS_FLAT ? 1 : min(tiling.acrossSize - firstLine, (long)tiling.breadth);

#if IS_GPU
  const int item = get_local_id(0), groupBits = 31 - clz(GROUP), laneBits = IS_FLAT ? groupBits : tiling.laneBits;
  tile.lanes = 1 << laneBits;
  tile.lane = tile.isAcross ? item >> (groupBits - laneBits) : IS_FLAT ? item : item & (tile.lanes - 1);
  tile.side = tile.isAcross ? item & ((GROUP >> laneBits) - 1) : IS_FLAT ? 0 : item >> laneBits;
  tile.count = tile.side < tile.breadth ? (length - tile.lane + tile.lanes - 1) >> laneBits : 0;
  set_steps(out, e, 0, tile.lanes);
#else
  tile.lanes = 1;
  tile.lane = tile.side = 0;
  tile.count = length;
  set_steps(out, e, tile.isAcross, !tile.isAcross);
#endif

  move_cursors(out, e, firstLine + tile.side, first + tile.lane);
  if (plane != 0) {
    const long8 indices = leading_indices(plane, tiling.counts);
    out->at += leading_offset(indices, out->strides);
    UNROLLED for (int k = 0; k < OPERANDS; k++) e->cursors[k].at += leading_offset(indices, e->cursors[k].strides);
  }
  return tile;
}
