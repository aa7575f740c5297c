// A pass on a GPU. A group has LINES lines, each with ITEMS items. The first stage reads from the array and the last writes
// to it, and between stages the points change hands in local memory. Neighbouring items take neighbouring lines at an end
// that is ACROSS, and otherwise neighbouring points.
//
// STAGES has one of the macros below for each stage. `stride` is the product of the radices before it, `at` the place of
// its twiddles, and a `gap` the places that local memory skips after each run of `stride` points, as the stage finds it,
// or after each of the next stage's, as it leaves it.
//
// A CONVOLUTION runs the stages twice, and filters the spectrum between, so that it never leaves local memory.

// Each takes point `b + k`, where `k` is a constant.
INLINE PAIR opencl_napi_load(opencl_napi_line line, uint b, uint k, PASS) {
  line.part += b * PARTS;
  const uint point = line.part + k * PARTS;
  PAIR value = opencl_napi_read(IN_FORM, line, k, THIS_PASS);
  if (HAS_IN_FACTORS && point < signal) value = opencl_napi_times(value, (TABLE + factors.s0 + line.part)[k * PARTS]);
  return value;
}

INLINE void opencl_napi_store(PAIR value, opencl_napi_line line, uint b, uint k, PASS) {
  line.firstOut += b * DONE;
  if (HAS_OUT_FACTORS && line.firstOut + k * DONE < line.kept)
    value = opencl_napi_times((PAIR)(value.x, -value.y), (TABLE + factors.s1 + line.firstOut)[k * DONE]);
  opencl_napi_write(OUT_FORM, value, line, k, THIS_PASS);
}

// The inverse transform is that of the conjugates, and the filter's table is conjugated already.
INLINE PAIR opencl_napi_filter(ROW row, uint b, uint k, PASS) {
  const PAIR value = (row + b)[k];
  return opencl_napi_times((PAIR)(value.x, -value.y), (TABLE + factors.s2 + b)[k]);
}

#if CONVOLUTION == OF_A_PRIME
#define FIRST(b, k) \
  (IS_AGAIN ? opencl_napi_filter_parts(row, b, k, source, atZero, THIS_PASS) : b + (k) < LENGTH / 2 ? (row + b)[k] : (PAIR)0)
#else
#define FIRST(b, k) (IS_AGAIN ? opencl_napi_filter(row, b, k, THIS_PASS) : opencl_napi_load(source, b, k, THIS_PASS))
#endif

#define TURNS(count) (((count) + ITEMS - 1) / ITEMS)
#define EACH_TURN(count) \
  UNROLLED for (uint turn = 0; turn < TURNS(count); turn++) for (uint b = own + turn * ITEMS, once = (turn + 1) * ITEMS <= (count) || b < (count); once; once = 0)
#define EACH(k, count) UNROLLED for (uint k = 0; k < (count); k++)

#define BEGIN_STAGE(isLast)                   \
  const uint own = isLast ? outItem : inItem; \
  ROW const row = held + (isLast ? outLine : inLine) * PITCH
// The fence for global memory puts the reads before the writes, which may be to the same places.
#define AWAIT_POINTS barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define HELD(b, k, radix, stride, gap) (row + (b + b / stride * gap))[(k) * (LENGTH / radix / stride * (stride + gap))]
#define IS_LOADED(isFirst) (isFirst && !IS_AGAIN && CONVOLUTION != OF_A_PRIME)
#define IS_STORED(isLast) (isLast && (CONVOLUTION ? IS_AGAIN && CONVOLUTION == OF_CHIRPS : OUT_FORM != UNFOLDED))
// A prime's results are the first half of its convolution.
#define IS_NEEDED(point, isLast) (!(isLast && IS_AGAIN && CONVOLUTION == OF_A_PRIME) || (point) < LENGTH / 2)
#define TWIDDLE(b, k, radix, stride, at) (TABLE + stages + (b) / stride)[at + ((k) - 1) * (LENGTH / radix / stride)]

// Leaves result `k` of butterfly `b`.
#define LEAVE(value, twiddle, b, k, radix, stride, isLast, gap)                               \
  {                                                                                           \
    const uint first = (b) + (isLast ? 0 : (b) / stride) * (stride * (radix - 1) + gap);      \
    const PAIR result = isLast || (k) == 0 ? value : opencl_napi_times(value, twiddle);       \
    if (IS_STORED(isLast)) opencl_napi_store(result, target, first, stride * (k), THIS_PASS); \
    else if (IS_NEEDED(stride * (k), isLast)) (row + first)[stride * (k)] = result;           \
  }

// A later pass has a twiddle for each point, which is applied as two factors. A butterfly's points share one of them,
// and a line's butterflies the other.
#define PASS_TWIDDLE(point) ((point) > 0 ? opencl_napi_root(tables, twiddles, (point) - 1, source.column) : (PAIR)(1, 0))
#define TWIDDLE_PASS(radix)                                                                \
  {                                                                                        \
    PAIR owns[TURNS(LENGTH / radix)];                                                      \
    EACH_TURN(LENGTH / radix) owns[turn] = PASS_TWIDDLE(b);                                \
    EACH_TURN(radix) row[b] = PASS_TWIDDLE(b * (LENGTH / radix));                          \
    barrier(CLK_LOCAL_MEM_FENCE);                                                          \
    EACH_TURN(LENGTH / radix) EACH(k, radix) {                                             \
      const PAIR partly = opencl_napi_times((PAIR)(re[turn][k], im[turn][k]), owns[turn]); \
      const PAIR point = k > 0 ? opencl_napi_times(partly, row[k]) : partly;               \
      re[turn][k] = point.x, im[turn][k] = point.y;                                        \
    }                                                                                      \
  }

// The twiddles are asked for first, so that they arrive during the wait for the points. The second barrier holds them
// there, and lets other items read a place before it is overwritten. A last stage that finds no gaps writes where it read.
#define IN_REGISTERS(radix, stride, at, isFirst, isLast, foundGap, leftGap)                                           \
  {                                                                                                                   \
    BEGIN_STAGE(isLast);                                                                                              \
    REAL re[TURNS(LENGTH / radix)][radix], im[TURNS(LENGTH / radix)][radix];                                          \
    PAIR roots[TURNS(LENGTH / radix)][radix];                                                                         \
    EACH_TURN(LENGTH / radix) EACH(k, radix) if (!isLast && k > 0) roots[turn][k] = TWIDDLE(b, k, radix, stride, at); \
    if (!IS_LOADED(isFirst)) AWAIT_POINTS;                                                                            \
    EACH_TURN(LENGTH / radix) EACH(k, radix) {                                                                        \
      const PAIR point = isFirst ? FIRST(b, k * (LENGTH / radix)) : HELD(b, k, radix, stride, foundGap);              \
      re[turn][k] = point.x, im[turn][k] = point.y;                                                                   \
    }                                                                                                                 \
    if (isFirst && HAS_TWIDDLES) TWIDDLE_PASS(radix)                                                                  \
    if (!IS_STORED(isLast) && (isFirst || !isLast || foundGap)) barrier(CLK_LOCAL_MEM_FENCE);                         \
    EACH_TURN(LENGTH / radix) {                                                                                       \
      opencl_napi_butterfly##radix(re[turn], im[turn]);                                                               \
      EACH(k, radix) LEAVE((PAIR)(re[turn][k], im[turn][k]), roots[turn][k], b, k, radix, stride, isLast, leftGap)    \
    }                                                                                                                 \
  }

// Several items share the butterfly of a large prime. Each works out so many `pairs` of results k and radix - k.
#define SHARES(radix, pairs) (LENGTH / radix * ((radix / 2 + pairs) / pairs))
#define OF_PRIME(radix, stride, at, pairs, isLast, foundGap)                                                          \
  {                                                                                                                   \
    BEGIN_STAGE(isLast);                                                                                              \
    PAIR evens[TURNS(SHARES(radix, pairs))][pairs], odds[TURNS(SHARES(radix, pairs))][pairs];                         \
    AWAIT_POINTS;                                                                                                     \
    EACH_TURN(SHARES(radix, pairs)) {                                                                                 \
      const uint which = b % (LENGTH / radix);                                                                        \
      global const JOIN(REAL, 4)* roots =                                                                             \
          (global const JOIN(REAL, 4)*)(PRIME_ROOTS(stages + at, radix, LENGTH / radix / stride) + b / (LENGTH / radix) * pairs); \
      EACH(k, pairs) evens[turn][k] = HELD(which, 0, radix, stride, foundGap), odds[turn][k] = 0;                     \
      _Pragma("unroll 6") for (int j = 1; j <= radix / 2; j++, roots += PRIME_WIDTH(radix) / 2) {                     \
        const PAIR low = HELD(which, j, radix, stride, foundGap), high = HELD(which, radix - j, radix, stride, foundGap); \
        const PAIR sum = low + high, difference = low - high;                                                         \
        EACH(k, pairs / 2) {                                                                                          \
          const JOIN(REAL, 4) two = roots[k];                                                                         \
          evens[turn][2 * k] += sum * two.x, odds[turn][2 * k] += difference * two.y;                                 \
          evens[turn][2 * k + 1] += sum * two.z, odds[turn][2 * k + 1] += difference * two.w;                         \
        }                                                                                                             \
      }                                                                                                               \
    }                                                                                                                 \
    if (!IS_STORED(isLast)) barrier(CLK_LOCAL_MEM_FENCE);                                                             \
    EACH_TURN(SHARES(radix, pairs)) EACH(pair, pairs) {                                                               \
      const uint which = b % (LENGTH / radix), k = b / (LENGTH / radix) * pairs + pair;                               \
      const PAIR even = evens[turn][pair], odd = (PAIR)(-odds[turn][pair].y, odds[turn][pair].x);                     \
      if (k <= radix / 2) LEAVE(even + odd, TWIDDLE(which, k, radix, stride, at), which, k, radix, stride, isLast, 0) \
      if (k <= radix / 2 && k > 0)                                                                                    \
        LEAVE(even - odd, TWIDDLE(which, radix - k, radix, stride, at), which, radix - k, radix, stride, isLast, 0)   \
    }                                                                                                                 \
  }

KERNEL opencl_napi_pass(PASS, uint stages) {
  local PAIR held[LINES * PITCH];
  const uint item = get_local_id(0), firstLine = (uint)get_group_id(0) * LINES;
  const uint inLine = IS_IN_ACROSS ? item % LINES : item / ITEMS, inItem = IS_IN_ACROSS ? item / LINES : item % ITEMS;
  const uint outLine = IS_OUT_ACROSS ? item % LINES : item / ITEMS, outItem = IS_OUT_ACROSS ? item / LINES : item % ITEMS;
  const opencl_napi_line source = opencl_napi_find(firstLine + inLine, THIS_PASS);
  const opencl_napi_line target = IS_IN_ACROSS == IS_OUT_ACROSS ? source : opencl_napi_find(firstLine + outLine, THIS_PASS);
#if CONVOLUTION == OF_A_PRIME
  READ_PRIME
#endif
#define IS_AGAIN 0
  STAGES
#if CONVOLUTION
#undef IS_AGAIN
#define IS_AGAIN 1
  STAGES
#endif
#if CONVOLUTION == OF_A_PRIME
  WRITE_PRIME
#elif OUT_FORM == UNFOLDED
  BEGIN_STAGE(true);
#define OWN(first, by) (row + (first))[by]
#define TWIN(first, by) (held + (outLine ^ IS_PAIRED) * PITCH + (first))[by]
  PAIR roots[TURNS(LENGTH / 2 + 1)];
  EACH_TURN(LENGTH / 2 + 1) roots[turn] = opencl_napi_unfolding_root(target, own, turn * ITEMS, THIS_PASS);
  AWAIT_POINTS;
  EACH_TURN(LENGTH / 2 + 1) UNFOLD(target, own, turn * ITEMS, roots[turn], OWN, TWIN)
#endif
}
