// Combines the elements of each line of a tile. The last pass stores results, and any before it leaves totals, which
// lie `chunkStride` apart for the tiles of one line. A program has this file twice: for values, and then OF_TOTALS.
// Which values meet in which order depends only on the layout and the device.

#ifdef OF_TOTALS
#undef NAME
#define NAME opencl_napi_reduce_totals
#undef INPUTS
#define INPUTS , global const void* totals, long totals_start
#undef STRIDES
#define STRIDES , long8 totals_strides
#undef EACH_INPUT
#define EACH_INPUT(DO) DO(totals)
#undef VALUE_AT
#define VALUE_AT(i) ((global const TOTAL*)totals)[PLACE(totals, i)]
#undef SLOTS
#undef CLEAR
#undef TAKE
#undef TOTAL_OF
#undef BEATS
#else
#define NAME opencl_napi_reduce_lines
#endif

// An item keeps several totals, each in a *slot*, so that its loads and additions do not wait for each other.
#ifndef BEATS
#define SLOTS(count) TOTAL slots[count]
#define CLEAR(k) slots[k] = IDENTITY
#define TAKE(k, value, turn) slots[k] = COMBINE(slots[k], value)
#define TOTAL_OF(k, firstIndex, stride) slots[k]
#endif

#define LEAVE(at, total)                        \
  if (isLast) STORE(out, at, FINISH(total));    \
  else ((global TOTAL*)out)[(at) + chunk * chunkStride] = total

#define MOVE(name) name##_at += moved * (isAcross ? name##_strides.s7 : name##_strides.s7 * width);
#define STEP_ACROSS(name) name##_step = name##_strides.s6 * GROUP;
#define STEP_ALONG(name) name##_at += name##_strides.s7;
#define TAKE_BATCH(size)                                                        \
  {                                                                             \
    VALUE values[size];                                                         \
    UNROLLED for (int k = 0; k < size; k++) values[k] = VALUE_AT(i + k);        \
    UNROLLED for (int k = 0; k < size; k++) TAKE(k % WIDTH, values[k], i + k);  \
    i += size;                                                                  \
  }

#undef VALUE
#undef WIDTH
#ifdef BEATS
#define VALUE ELEMENT
#define WIDTH 1
#else
#define VALUE TOTAL
#define WIDTH 4
#endif

KERNEL NAME(long chunkStride, int isLast, TILING, OUT INPUTS STRIDES FLAG) {
  WATCH;
  ENTER_TILE(get_group_id(0));
#if GROUP == 1
  // The innermost loop is over slots: one for each of the tile's lines, or several for one line.
  SLOTS(2048);
  const int width = isAcross ? breadth : clamp(count / 8, 1, 64);
  for (int line = 0; line < (isAcross ? 1 : breadth); line++) {
    for (int k = 0; k < width; k++) CLEAR(k);
    int turn = 0, moved = 1;
    for (int left = isAcross ? count * width : count; left > 0; left -= width, turn++) {
      const int taken = min(left, width);
      for (int k = 0; k < taken; k++) TAKE(k, VALUE_AT(k), turn);
      EACH_INPUT(MOVE)
    }
    moved = -turn;
    EACH_INPUT(MOVE)
    if (isAcross) {
      for (int k = 0; k < width; k++) {
        const TOTAL total = TOTAL_OF(k, PLACE(opencl_napi_index, k), opencl_napi_index_strides.s7);
        LEAVE(PLACE(out, k), total);
      }
    } else {
      // As a tree of two levels.
      TOTAL total = IDENTITY;
      for (int from = 0; from < width; from += 16) {
        TOTAL part = IDENTITY;
        for (int k = from; k < min(from + 16, width); k++) {
          part = COMBINE(part, TOTAL_OF(k, PLACE(opencl_napi_index, k), width * opencl_napi_index_step));
        }
        total = COMBINE(total, part);
      }
      LEAVE(out_at, total);
    }
    EACH_OPERAND(NEXT_LINE)
  }
#else
  local TOTAL shared[GROUP];
  SLOTS(4);
  UNROLLED for (int k = 0; k < 4; k++) CLEAR(k);
  if (tileBreadth > GROUP) {
    // The lines are short, so an item takes four, a slot for each.
    const int last = (breadth - 1 - side) >> GROUP_BITS;
    EACH_OPERAND(STEP_ACROSS)
    _Pragma("unroll 4") for (int turn = 0; turn < count; turn++) {
      UNROLLED for (int k = 0; k < 4; k++) TAKE(k, VALUE_AT(min(k, last)), turn);
      EACH_INPUT(STEP_ALONG)
    }
    UNROLLED for (int k = 0; k < 4; k++) {
      const TOTAL total = TOTAL_OF(k, PLACE(opencl_napi_index, k) - count * opencl_napi_index_strides.s7, opencl_napi_index_strides.s7);
      if (k <= last) {
        LEAVE(PLACE(out, k), total);
      }
    }
  } else {
    int i = 0;
    ROLLED while (i + 8 <= count) TAKE_BATCH(8)
    if (i + 4 <= count) TAKE_BATCH(4)
    ROLLED while (i < count) TAKE_BATCH(1)
#ifdef BEATS
    shared[item] = TOTAL_OF(0, count > 0 ? opencl_napi_index_at : LONG_MAX, opencl_napi_index_step);
#else
    shared[item] = COMBINE(COMBINE(slots[0], slots[1]), COMBINE(slots[2], slots[3]));
#endif
  }
  // The lanes of a line lie this far apart among the items.
  const int apart = isAcross ? sides : 1;
  for (int half_way = lanes / 2; half_way > 0; half_way /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < half_way) shared[item] = COMBINE(shared[item], shared[item + half_way * apart]);
  }
  if (lane == 0 && side < breadth && tileBreadth <= GROUP) {
    const TOTAL total = shared[item];
    LEAVE(out_at, total);
  }
#endif
  REPORT;
}
