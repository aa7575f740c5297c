// Running totals in two passes, so that no group waits for another: one finds each tile's total, and once those have
// been scanned, the other scans each tile from the total of the tiles before it.

// The total of the tiles before this group's.
TOTAL opencl_napi_carried(global const void* totals) {
#if GROUP == 1
  // Without this, one compiler turns the identity of a char into 0.
  volatile
#endif
  TOTAL carried = IDENTITY;
  if (get_group_id(0) != 0) carried = ((global const TOTAL*)totals)[get_group_id(0)];
  return carried;
}

#if GROUP == 1

KERNEL opencl_napi_tile_totals(long length, global const void* in, long start, global void* totals) {
  const long first = get_group_id(0) * (long)TILE, end = min(first + TILE, length);
  // Four runs at a time, which keeps their order and lets their additions overlap.
  const long run = (end - first) / 4;
  TOTAL a = IDENTITY, b = IDENTITY, c = IDENTITY, d = IDENTITY;
  for (long i = start + first; i < start + first + run; i++) {
    a = COMBINE(a, LOAD(in, i));
    b = COMBINE(b, LOAD(in, i + run));
    c = COMBINE(c, LOAD(in, i + 2 * run));
    d = COMBINE(d, LOAD(in, i + 3 * run));
  }
  for (long i = first + 4 * run; i < end; i++) d = COMBINE(d, LOAD(in, start + i));
  ((global TOTAL*)totals)[get_group_id(0)] = COMBINE(COMBINE(a, b), COMBINE(c, d));
}

KERNEL opencl_napi_scan(long length, global const void* in, long start, global const void* totals, global void* out,
                        int isExclusive) {
  const long first = get_group_id(0) * (long)TILE, end = min(first + TILE, length);
  const TOTAL carried = opencl_napi_carried(totals);
  // The tile's own total is kept apart, so that a large one from before does not swallow small floats.
  TOTAL total = IDENTITY;
  for (long i = first; i < end; i++) {
    const TOTAL next = COMBINE(total, LOAD(in, start + i));
    STORE(out, i, COMBINE(carried, isExclusive ? total : next));
    total = next;
  }
}

#else

// An odd number, so that the items' runs start in different banks of local memory.
#define RUN (TILE / GROUP)

// Neighbouring items read neighbouring elements. Then each takes a run of its own from `tile`, and adds that up.
#define LOAD_TILE                                                                                        \
  local TOTAL tile[TILE], shared[SHARED_TOTALS];                                                         \
  const int item = get_local_id(0);                                                                      \
  const long first = get_group_id(0) * (long)TILE;                                                       \
  const int count = min(length - first, (long)TILE);                                                     \
  TOTAL values[RUN];                                                                                     \
  UNROLLED for (int k = 0; k < RUN; k++) {                                                               \
    values[k] = item + k * GROUP < count ? LOAD(in, start + first + item + k * GROUP) : IDENTITY;        \
  }                                                                                                      \
  UNROLLED for (int k = 0; k < RUN; k++) tile[item + k * GROUP] = values[k];                             \
  barrier(CLK_LOCAL_MEM_FENCE);                                                                          \
  TOTAL own = IDENTITY;                                                                                  \
  UNROLLED for (int k = 0; k < RUN; k++) own = COMBINE(own, values[k] = tile[item * RUN + k]);           \
  const TOTAL before = opencl_napi_before(own, shared)

KERNEL opencl_napi_tile_totals(long length, global const void* in, long start, global void* totals) {
  LOAD_TILE;
  if (item == GROUP - 1) ((global TOTAL*)totals)[get_group_id(0)] = COMBINE(before, own);
}

KERNEL opencl_napi_scan(long length, global const void* in, long start, global const void* totals, global void* out,
                        int isExclusive) {
  const TOTAL carried = opencl_napi_carried(totals);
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
}

#endif
