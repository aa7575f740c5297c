// An exclusive scan across the work-items of a GPU's group, which is taken as a square. An item for each row scans that
// row, and then each item combines the rows above its own.

#define ROW (GROUP >= 256 ? 16 : 8)
#define ROWS (GROUP / ROW)
// The local memory that it needs. A gap after each row keeps the rows in different banks, and the rows' results come last.
#define SCAN_ROOM (GROUP + 2 * ROWS)

typedef struct {
  // Of the items before this one, in their order, and of all.
  Accumulator before, all;
} GroupScan;

// Every item of the group must call it, and must pass a barrier before it does so again.
INLINE GroupScan scan_group(Evaluator* e, Accumulator own, local Accumulator* shared) {
  const uint item = get_local_id(0);
  shared[item + item / ROW] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < ROWS) {
    Accumulator running = identity(e);
    UNROLLED for (int k = 0; k < ROW; k++) {
      const Accumulator next = combine(e, running, shared[item * (ROW + 1) + k]);
      shared[item * (ROW + 1) + k] = running;
      running = next;
    }
    shared[GROUP + ROWS + item] = running;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  Accumulator above = identity(e), all = above;
  UNROLLED for (uint row = 0; row < ROWS; row++) {
    if (row == item / ROW) above = all;
    all = combine(e, all, shared[GROUP + ROWS + row]);
  }
  const GroupScan found = {combine(e, above, shared[item + item / ROW]), all};
  return found;
}
