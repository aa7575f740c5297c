// What the kernels of a scan share. A *row* is the elements that are scanned together, and is cut into tiles. The first
// kernel leaves each tile's *sum*, which is what the operator makes of its elements. Once the sums have been scanned, the
// second kernel scans each tile from its *carry*: the sum of the tiles before it.

typedef struct {
  // The elements of a row, and its tiles.
  long length;
  uint tiles;
  int isExclusive;
  // The elements of a row whose running sums must not overflow.
  long checkedLength;
} Rows;

// A row's first tile has no carry, and is given a negative `at`.
INLINE Accumulator carry_at(Evaluator* e, global const Accumulator* carries, long at) {
#if !IS_GPU
  // Without this, a CPU driver's compiler turns the identity of a char into 0.
  volatile
#endif
  Accumulator carry = identity(e);
  if (at >= 0) carry = carries[at];
  return carry;
}

// Adds an element to `*running`, and returns what is stored for it. The carry is kept apart, so that a large one does not
// swallow small floats. `isChecked` says that an overflow of this element's sum is a fault.
INLINE Accumulator scan_element(Evaluator* e, Rows rows, Accumulator carry, Accumulator* running, Accumulator value, bool isChecked) {
  const Accumulator earlier = *running;
  *running = combine(e, earlier, value);
#if CHECKS_OVERFLOW
  // Sums that wrap on the way do no harm. The first stored one that is wrong moves against the sign of its element.
  const Accumulator before = combine(e, carry, earlier), after = combine(e, carry, *running);
  const bool wraps = ((Addend)value < 0) != (after < before);
  const bool isCut = ((Accumulator)(Result)after != after) | (((Result)after < 0) != (after < 0));
  e->faults |= ((wraps | isCut) & isChecked) ? OVERFLOW : 0;
#endif
  return combine(e, carry, rows.isExclusive ? earlier : *running);
}

typedef struct {
  // Its first element's place in the array, and in its row.
  long first, index;
  // Its elements, and how many of the first are checked.
  int count, checked;
} RowTile;

INLINE RowTile row_tile(Rows rows, long first, long index) {
  const RowTile tile = {first, index, min(rows.length - index, (long)TILE), clamp(rows.checkedLength - index, 0L, (long)TILE)};
  return tile;
}

// This group's tile of a contiguous row.
INLINE RowTile find_row_tile(Rows rows) {
  const uint row = group_id() / rows.tiles;
  const long index = (long)(group_id() - row * rows.tiles) * TILE;
  return row_tile(rows, row * rows.length + index, index);
}
