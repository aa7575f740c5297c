// Running totals in two passes, so that no group waits for another: one finds each tile's total, and once those have
// been scanned, the other scans each tile from the total of the tiles before it.

// Finds this group's elements, from `first` up to `end`, among rows of `length` that have so many tiles each.
#define FIND_TILE                                                                          \
  const uint row = (uint)get_group_id(0) / tiles, turn = (uint)get_group_id(0) - row * tiles; \
  const long first = row * length + (long)turn * TILE, end = min(first + TILE, (row + 1) * length)
#define CARRIED opencl_napi_carried(totals, turn == 0 ? -1 : (long)get_group_id(0) PASS_NOTE)

// The total of what lies before a tile, which is at this place in `totals`, or at -1 for the first of a row.
TOTAL opencl_napi_carried(global const void* totals, long at NOTE) {
#if GROUP == 1
  // Without this, a CPU driver's compiler turns the identity of a char into 0.
  volatile
#endif
  TOTAL carried = IDENTITY;
  if (at >= 0) carried = ((global const TOTAL*)totals)[at];
  return carried;
}

#if GROUP == 1

// The error of a sum of floats grows with the longest run of additions, so those are totalled in blocks.
#define BLOCK (IS_INEXACT ? 64 : TILE)

KERNEL opencl_napi_tile_totals(long length, uint tiles, global void* totals INPUTS FLAG) {
  WATCH;
  FIND_TILE;
  TOTAL total = IDENTITY;
  for (long from = first; from < end; from += 4 * BLOCK) {
    // Four runs at a time, which keeps their order and lets their additions overlap.
    const long to = min(from + 4 * BLOCK, end), run = (to - from) / 4;
    TOTAL a = IDENTITY, b = IDENTITY, c = IDENTITY, d = IDENTITY;
    for (long i = from; i < from + run; i++) {
      a = COMBINE(a, VALUE_AT(i));
      b = COMBINE(b, VALUE_AT(i + run));
      c = COMBINE(c, VALUE_AT(i + 2 * run));
      d = COMBINE(d, VALUE_AT(i + 3 * run));
    }
    for (long i = from + 4 * run; i < to; i++) d = COMBINE(d, VALUE_AT(i));
    total = COMBINE(total, COMBINE(COMBINE(a, b), COMBINE(c, d)));
  }
  ((global TOTAL*)totals)[get_group_id(0)] = total;
  REPORT;
}

KERNEL opencl_napi_scan(long length, uint tiles, global const void* totals, global void* out, int isExclusive INPUTS FLAG) {
  WATCH;
  FIND_TILE;
  const TOTAL carried = CARRIED;
  // The tile's own total is kept apart, so that a large one from before does not swallow small floats.
  TOTAL blocks = IDENTITY;
  for (long from = first; from < end; from += BLOCK) {
    const TOTAL before = from == first ? carried : COMBINE(carried, blocks);
    TOTAL total = IDENTITY;
    for (long i = from; i < min(from + BLOCK, end); i++) {
      const TOTAL next = COMBINE(total, VALUE_AT(i));
      STORE(out, i, COMBINE(before, isExclusive ? total : next));
      total = next;
    }
    blocks = COMBINE(blocks, total);
  }
  REPORT;
}

#else

// An odd number, so that the items' runs start in different banks of local memory.
#define RUN (TILE / GROUP)

// Neighbouring items read neighbouring elements. Then each takes a run of its own from `tile`, and adds that up.
#define LOAD_TILE                                                                                        \
  local TOTAL tile[TILE], shared[SHARED_TOTALS];                                                         \
  const int item = get_local_id(0);                                                                      \
  const int count = end - first;                                                                         \
  TOTAL values[RUN];                                                                                     \
  UNROLLED for (int k = 0; k < RUN; k++) {                                                               \
    values[k] = item + k * GROUP < count ? VALUE_AT(first + item + k * GROUP) : IDENTITY;                \
  }                                                                                                      \
  UNROLLED for (int k = 0; k < RUN; k++) tile[item + k * GROUP] = values[k];                             \
  barrier(CLK_LOCAL_MEM_FENCE);                                                                          \
  TOTAL own = IDENTITY;                                                                                  \
  UNROLLED for (int k = 0; k < RUN; k++) own = COMBINE(own, values[k] = tile[item * RUN + k]);           \
  const TOTAL before = opencl_napi_before(own, shared PASS_NOTE)

KERNEL opencl_napi_tile_totals(long length, uint tiles, global void* totals INPUTS FLAG) {
  WATCH;
  FIND_TILE;
  LOAD_TILE;
  if (item == GROUP - 1) ((global TOTAL*)totals)[get_group_id(0)] = COMBINE(before, own);
  REPORT;
}

KERNEL opencl_napi_scan(long length, uint tiles, global const void* totals, global void* out, int isExclusive INPUTS FLAG) {
  WATCH;
  FIND_TILE;
  const TOTAL carried = CARRIED;
  LOAD_TILE;
  // The tile's own total is kept apart, so that a large one from before does not swallow small floats.
  TOTAL total = before;
  UNROLLED for (int k = 0; k < RUN; k++) {
    const TOTAL next = COMBINE(total, values[k]);
    tile[item * RUN + k] = COMBINE(carried, isExclusive ? total : next);
    total = next;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED for (int k = 0; k < RUN; k++) {
    if (item + k * GROUP < count) STORE(out, first + item + k * GROUP, tile[item + k * GROUP]);
  }
  REPORT;
}

#endif
