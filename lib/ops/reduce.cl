// Combines VALUE_AT(i) for every i. Which values meet in which order depends only on the length and the device, so a
// sum of floats is the same on every run.

VALUE_PROTOTYPE;
OPERATOR_PROTOTYPES;

// Each work-item keeps this many totals, so that its loads and additions do not wait for each other.
#ifndef LANES
#define LANES (GROUP == 1 ? 16 : 8)
#endif

// Combines the lanes of every work-item of the group. Only item 0 gets the result.
TOTAL opencl_napi_gather(TOTAL* lanes, local TOTAL* shared) {
  for (int half_way = LANES / 2; half_way > 0; half_way /= 2) {
    for (int k = 0; k < half_way; k++) lanes[k] = COMBINE(lanes[k], lanes[k + half_way]);
  }
#if GROUP == 1
  return lanes[0];
#else
  const int item = get_local_id(0);
  shared[item] = lanes[0];
  for (int half_way = GROUP / 2; half_way > 0; half_way /= 2) {
    // The global fence puts the items' reads before the write of the result, whose place may be among the inputs.
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (item < half_way) shared[item] = COMBINE(shared[item], shared[item + half_way]);
  }
  return shared[item];
#endif
}

// The total of the group's run of `reach` elements, each of which `element` gives.
#define REDUCE(element)                                                                        \
  local TOTAL shared[GROUP];                                                                   \
  TOTAL lanes[LANES];                                                                          \
  UNROLLED for (int k = 0; k < LANES; k++) lanes[k] = IDENTITY;                                \
  const long end = min((long)(get_group_id(0) + 1) * reach, length);                           \
  long i = get_group_id(0) * reach + get_local_id(0);                                          \
  for (; i + (LANES - 1) * GROUP < end; i += LANES * GROUP) {                                  \
    UNROLLED for (int k = 0; k < LANES; k++) lanes[k] = COMBINE(lanes[k], element(i + k * GROUP)); \
  }                                                                                            \
  for (; i < end; i += GROUP) lanes[0] = COMBINE(lanes[0], element(i));                        \
  const TOTAL total = opencl_napi_gather(lanes, shared)

// A launch of one group writes the result, and one of several writes each group's total.
#define FINISH                                   \
  if (get_local_id(0) != 0) return;              \
  if (get_num_groups(0) == 1) STORE(out, start, total); \
  else ((global TOTAL*)out)[get_group_id(0)] = total

KERNEL opencl_napi_reduce(long length, long reach, global void* out, long start INPUTS) {
  REDUCE(TOTAL_AT);
  FINISH;
}

#define PARTIAL_AT(i) ((global const TOTAL*)partials)[i]

KERNEL opencl_napi_reduce_totals(long length, long reach, global void* out, long start, global const void* partials) {
  REDUCE(PARTIAL_AT);
  FINISH;
}
