// Combines VALUE_AT(i) for every i, where every array is contiguous and has the same shape. Which values meet in which
// order depends only on the length and the device, so a sum of floats is the same on every run.

// Each work-item keeps this many totals, so that its loads and additions do not wait for each other.
#define LANES (GROUP == 1 ? 16 : 8)

// Combines the lanes of every work-item of the group. Only item 0 gets the result.
TOTAL opencl_napi_gather(TOTAL* lanes, local TOTAL* shared NOTE) {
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

#define EACH_LANE UNROLLED for (int k = 0; k < LANES; k++)
#define NEW_LANES(name) \
  TOTAL name[LANES];    \
  EACH_LANE name[k] = IDENTITY
#define HAS_ROUND (i + (LANES - 1) * GROUP < end)
#define ADD_ROUND(name, element) EACH_LANE name[k] = COMBINE(name[k], element(i + k * GROUP))

#define ADD_IN_TURN(element) for (; HAS_ROUND; i += LANES * GROUP) ADD_ROUND(lanes, element);

#if IS_INEXACT
// The error of a sum of floats grows with the longest run of additions, so no total takes in more than about 16 others.
#define ADD_AS_TREE(element)                                                                              \
  while (HAS_ROUND) {                                                                                     \
    NEW_LANES(middle);                                                                                    \
    for (int block = 0; block < 16 && HAS_ROUND; block++) {                                               \
      NEW_LANES(inner);                                                                                   \
      for (int step = 0; step < 16 && HAS_ROUND; step++, i += LANES * GROUP) ADD_ROUND(inner, element);   \
      EACH_LANE middle[k] = COMBINE(middle[k], inner[k]);                                                 \
    }                                                                                                     \
    EACH_LANE lanes[k] = COMBINE(lanes[k], middle[k]);                                                    \
  }
#else
#define ADD_AS_TREE ADD_IN_TURN
#endif

// Totals the group's run of `reach` elements, each of which `element` gives. A launch of one group then writes the
// result, and one of several writes each group's total.
#define REDUCE(add, element)                                         \
  local TOTAL shared[GROUP];                                         \
  NEW_LANES(lanes);                                                  \
  const long end = min((long)(get_group_id(0) + 1) * reach, length); \
  long i = get_group_id(0) * reach + get_local_id(0);                \
  add(element)                                                       \
  TOTAL rest = IDENTITY;                                             \
  for (; i < end; i += GROUP) rest = COMBINE(rest, element(i));      \
  lanes[0] = COMBINE(lanes[0], rest);                                \
  const TOTAL total = opencl_napi_gather(lanes, shared PASS_NOTE);   \
  if (get_local_id(0) == 0) {                                        \
    if (get_num_groups(0) == 1) STORE(out, start, FINISH(total));    \
    else ((global TOTAL*)out)[get_group_id(0)] = total;              \
  }

KERNEL opencl_napi_reduce(long length, long reach, global void* out, long start INPUTS FLAG) {
  WATCH;
#if GROUP == 1
  REDUCE(ADD_AS_TREE, VALUE_AT);
#else
  // Here a group's reach is short enough already.
  REDUCE(ADD_IN_TURN, VALUE_AT);
#endif
  REPORT;
}

#define PARTIAL_AT(i) ((global const TOTAL*)partials)[i]

KERNEL opencl_napi_reduce_totals(long length, long reach, global void* out, long start, global const void* partials FLAG) {
  WATCH;
  REDUCE(ADD_AS_TREE, PARTIAL_AT);
  REPORT;
}
