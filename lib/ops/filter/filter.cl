// Keeps the elements for which VALUE_AT(i) holds. One pass counts them in each tile, and once the counts have been
// scanned, the other moves them. BITS is an unsigned type of the elements' size.

#if GROUP == 1

KERNEL opencl_napi_count(long length, global void* counts INPUTS FLAG) {
  WATCH;
  const long first = get_group_id(0) * (long)TILE, end = min(first + TILE, length);
  int count = 0;
  for (long i = first; i < end; i++) count += VALUE_AT(i);
  ((global ulong*)counts)[get_group_id(0)] = count;
  REPORT;
}

KERNEL opencl_napi_keep(long length, global const void* ends, global const void* in, long start, global void* out INPUTS FLAG) {
  WATCH;
  const long first = get_group_id(0) * (long)TILE, end = min(first + TILE, length);
  const long stop = ((global const ulong*)ends)[get_group_id(0)];
  long to = first == 0 ? 0 : ((global const ulong*)ends)[get_group_id(0) - 1];
  // Every element is written, and the next overwrites one that is not kept. That spares a branch that is hard to predict.
  for (long i = first; i < end && to < stop; i++) {
    ((global BITS*)out)[to] = ((global const BITS*)in)[start + i];
    to += VALUE_AT(i);
  }
  REPORT;
}

#else

#define RUN (TILE / GROUP)

KERNEL opencl_napi_count(long length, global void* counts INPUTS FLAG) {
  WATCH;
  local TOTAL shared[SHARED_TOTALS];
  const long first = get_group_id(0) * (long)TILE + get_local_id(0);
  TOTAL own = 0;
  if (first + TILE - GROUP < length) {
    UNROLLED for (int k = 0; k < RUN; k++) own += VALUE_AT(first + k * GROUP);
  } else {
    for (long i = first; i < length; i += GROUP) own += VALUE_AT(i);
  }
  const TOTAL before = opencl_napi_before(own, shared PASS_NOTE);
  if (get_local_id(0) == GROUP - 1) ((global ulong*)counts)[get_group_id(0)] = before + own;
  REPORT;
}

KERNEL opencl_napi_keep(long length, global const void* ends, global const void* in, long start, global void* out INPUTS FLAG) {
  WATCH;
  // At first whether each element is kept, and then its place in the tile's output, counted from 1.
  local TOTAL places[TILE], shared[SHARED_TOTALS];
  const int item = get_local_id(0);
  const long first = get_group_id(0) * (long)TILE + item;
  const long to = get_group_id(0) == 0 ? 0 : ((global const ulong*)ends)[get_group_id(0) - 1];
  BITS values[RUN];
  TOTAL kept[RUN];
  UNROLLED for (int k = 0; k < RUN; k++) {
    // An item past the end reads the last element, so that no load waits behind a branch.
    const long i = min(first + k * GROUP, length - 1);
    values[k] = ((global const BITS*)in)[start + i];
    kept[k] = VALUE_AT(i) & (first + k * GROUP < length);
  }
  UNROLLED for (int k = 0; k < RUN; k++) places[item + k * GROUP] = kept[k];
  barrier(CLK_LOCAL_MEM_FENCE);
  TOTAL own = 0;
  UNROLLED for (int k = 0; k < RUN; k++) own += kept[k] = places[item * RUN + k];
  TOTAL place = opencl_napi_before(own, shared PASS_NOTE);
  UNROLLED for (int k = 0; k < RUN; k++) places[item * RUN + k] = kept[k] ? ++place : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED for (int k = 0; k < RUN; k++) {
    place = places[item + k * GROUP];
    if (place != 0) ((global BITS*)out)[to + place - 1] = values[k];
  }
  REPORT;
}

#endif
