// Running totals across the work-items of a group.

#if GROUP > 1
// The group is taken as a square: an item for each row scans that row, and then each item adds up the rows above it.
#define ROW (GROUP >= 256 ? 16 : GROUP >= 64 ? 8 : 2)
// A gap after each row keeps the rows in different banks of local memory.
#define SHARED_TOTALS (GROUP + GROUP / ROW)

// Returns the total of the items before this one, in their order. Every item of the group must call it.
TOTAL opencl_napi_before(TOTAL own, local TOTAL* shared NOTE) {
  const int item = get_local_id(0);
  shared[item + item / ROW] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < GROUP / ROW) {
    local TOTAL* row = shared + item * (ROW + 1);
    TOTAL total = IDENTITY;
    UNROLLED for (int k = 0; k < ROW; k++) {
      const TOTAL next = COMBINE(total, row[k]);
      row[k] = total;
      total = next;
    }
    row[ROW] = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  TOTAL above = IDENTITY;
  for (int row = 0; row < item / ROW; row++) above = COMBINE(above, shared[row * (ROW + 1) + ROW]);
  return COMBINE(above, shared[item + item / ROW]);
}
#endif
