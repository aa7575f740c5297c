// How a pass reads and writes its points, on any device. PAIR is a complex number, whose parts are REAL.
//
// A line of N points may take several passes. One of length L then has N / L short lines, which are its *parts*. Part j
// has the points j, j + N / L and so on. If the passes before it have `done` a length of S, its results lie S apart.
//
// Unfolding joins each point with its *twin*, which is as far from the line's end as it is from the start. The twins of part j
// are in part S - j, so a last pass that unfolds takes the parts in those pairs. One that is its own twin is written once.
//
// Lines are numbered along four axes, of which the first changes fastest and the second is that of the parts. An array's
// second stride is the distance between a line's points.

#define INLINE static inline __attribute__((always_inline))
#define JOIN_NOW(name, lanes) name##lanes
#define JOIN(name, lanes) JOIN_NOW(name, lanes)
#define PAIR JOIN(REAL, 2)
// A line in local memory. PoCL 7.1 would otherwise repeat a read after a barrier, when the place holds something else.
#define ROW volatile local PAIR*

// What an array holds. `passes.ts` says what each means.
#define COMPLEX 0
#define REALS 1
#define HALF 2
#define FOLDED 3
#define UNFOLDED 4

// What a GPU's pass does beside transforming. `passes.ts` has these too.
#define OF_CHIRPS 1
#define OF_A_PRIME 2

// `tables` is not `restrict`, with which NVIDIA's compiler puts each read off until its use, and then waits for it.
#define PARAMETERS                                                                                                 \
  global const void* in, long inStart, global void* out, long outStart, global const void* tables, uint lines,     \
      uint4 counts, uint done, uint signal, long4 inStrides, uint present, long4 outStrides, uint kept, REAL sign, \
      PAIR scale, uint4 twiddles, uint4 folds, uint4 factors
#define ARGUMENTS                                                                                                     \
  in, inStart, out, outStart, tables, lines, counts, done, signal, inStrides, present, outStrides, kept, sign, scale, \
      twiddles, folds, factors

// A GPU's program is built for one manner of each end. A CPU's is given them.
#ifdef IN_FORM
#define MANNER_PARAMETERS
#define MANNER_ARGUMENTS
#else
#define MANNER_PARAMETERS , int IN_FORM, int OUT_FORM, int HAS_IN_FACTORS, int HAS_OUT_FACTORS, int HAS_TWIDDLES, int LENGTH
#define MANNER_ARGUMENTS , IN_FORM, OUT_FORM, HAS_IN_FACTORS, HAS_OUT_FACTORS, HAS_TWIDDLES, LENGTH
#define IS_WHOLE 0
#define IS_IN_DENSE 0
#define IS_OUT_DENSE 0
#endif
#define PASS PARAMETERS MANNER_PARAMETERS
#define THIS_PASS ARGUMENTS MANNER_ARGUMENTS

#define TABLE ((global const PAIR*)tables)
#define IS_PAIRED (OUT_FORM == UNFOLDED && HAS_TWIDDLES)
#define PARTS (IS_WHOLE ? 1 : IS_PAIRED ? done : counts.s1)
#define DONE (HAS_TWIDDLES ? done : 1)
#define IN_STEP (IS_IN_DENSE ? 1 : inStrides.s1)
#define OUT_STEP (IS_OUT_DENSE ? 1 : outStrides.s1)
// The point that is `by` further than `first`. An item's points share one address, to which each adds a constant.
#define IN_AT(type, first, by) ((global const type*)in + line.in + (first) * IN_STEP)[(by) * IN_STEP]
#define OUT_AT(type, first, by) ((global type*)out + line.out + (first) * OUT_STEP)[(by) * OUT_STEP]

// One past the last has no points.
typedef struct {
  long in, out;
  uint part, column, firstOut, present, kept;
} opencl_napi_line;

INLINE opencl_napi_line opencl_napi_find(uint number, PASS) {
  opencl_napi_line line = {inStart, outStart, 0, 0, 0, number < lines ? present : 0, number < lines ? kept : 0};
  uint rest = number < lines ? number : 0, at;
#define TAKE_AXIS(axis)                           \
  at = rest;                                      \
  rest = at < counts.axis ? 0 : at / counts.axis; \
  at -= rest * counts.axis
#define MOVE_ALONG(axis) line.in += at * inStrides.axis, line.out += at * outStrides.axis
  TAKE_AXIS(s0), MOVE_ALONG(s0);
  if (!IS_WHOLE) {
    TAKE_AXIS(s1);
    if (IS_PAIRED) {
      const uint first = at / 2, second = first > 0 ? done - first : 0;
      if (at % 2 && first == second) line.kept = 0;
      at = at % 2 ? second : first;
    }
    line.part = at;
    line.column = at % DONE;
    line.firstOut = (at - line.column) * LENGTH + line.column;
  }
  if (rest != 0) {
    TAKE_AXIS(s2), MOVE_ALONG(s2);
    at = rest, MOVE_ALONG(s3);
  }
  return line;
}

INLINE PAIR opencl_napi_times(PAIR a, PAIR b) { return (PAIR)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// An entry of a table of roots. In a large one it is a coarse root, and a small correction.
INLINE PAIR opencl_napi_root(global const void* tables, uint4 roots, uint row, uint column) {
  const PAIR coarse = TABLE[roots.s0 + row * roots.s3 + (column >> roots.s2)];
  if (roots.s2 == 0) return coarse;
  return coarse + opencl_napi_times(coarse, TABLE[roots.s1 + (row << roots.s2) + (column & ((1u << roots.s2) - 1))]);
}

// Turns points k and N - k of the transform of N complex numbers into twice point k of that of their 2N parts, and back.
#define EVEN(a, b) (PAIR)(a.x + b.x, a.y - b.y)
#define ODD(a, b, root) opencl_napi_times((PAIR)(a.y + b.y, b.x - a.x), root)
INLINE PAIR opencl_napi_fold(PAIR a, PAIR b, PAIR root) { return EVEN(a, b) + ODD(a, b, root); }

#define READ(to, first, by) \
  PAIR to = 0;              \
  if ((first) + (by) < line.present) to = IN_AT(PAIR, first, by)

// An inverse transform is that of the conjugates, conjugated. `sign` and `scale` see to that.
INLINE PAIR opencl_napi_read(int form, opencl_napi_line line, uint k, PASS) {
  const uint point = line.part + k * PARTS;
  PAIR value = 0;
  if (form == COMPLEX) {
    READ(own, line.part, k * PARTS);
    value = (PAIR)(own.x, own.y * sign);
  } else if (form == REALS) {
    if (point < line.present) value.x = IN_AT(REAL, line.part, k * PARTS);
  } else if (form == HALF) {
    READ(own, line.part, k * PARTS);
    value = point == 0 || 2 * point == signal ? (PAIR)(own.x, 0) : (PAIR)(2 * own.x, -2 * own.y);
  } else if (form == FOLDED && point < signal) {
    READ(own, line.part, k * PARTS);
    READ(twin, signal - point, 0);
    own.y = point == 0 ? 0 : -own.y;
    twin.y = point == 0 ? 0 : -twin.y;
    value = opencl_napi_fold(own, twin, opencl_napi_root(tables, folds, 0, point));
  } else if (form == UNFOLDED) {
    READ(own, point == signal ? 0 : point, 0);
    READ(twin, point == 0 ? 0 : signal - point, 0);
    value = opencl_napi_fold(own, twin, opencl_napi_root(tables, folds, 0, point));
  }
  return value;
}

INLINE void opencl_napi_write(int form, PAIR value, opencl_napi_line line, uint k, PASS) {
  value *= scale;
  if (line.firstOut + k * DONE < line.kept) {
    if (form == REALS) OUT_AT(REAL, line.firstOut, k * DONE) = value.x;
    else OUT_AT(PAIR, line.firstOut, k * DONE) = value;
  }
}

// A whole line is short enough for a table of exact roots.
INLINE PAIR opencl_napi_unfolding_root(opencl_napi_line line, uint b, uint k, PASS) {
  return IS_WHOLE ? (TABLE + folds.s0 + b)[k] : opencl_napi_root(tables, folds, 0, line.part + (b + k) * DONE);
}

// Unfolds result `b + k` of a line, up to LENGTH / 2, and its twin. `at(b, k)` gives that one of the line's results, and
// `twinAt(b, k)` that of its pair's. They are scaled first, so that no sum overflows where the results do not.
#define UNFOLD(of, b, k, root, at, twinAt)                                                                            \
  {                                                                                                                   \
    const opencl_napi_line line = of;                                                                                 \
    const uint first = line.part + (b) * DONE, by = (k) * DONE, point = first + by, end = IS_WHOLE ? LENGTH : signal; \
    const long twin = (line.part > 0 ? LENGTH - 1L : LENGTH) - (b);                                                   \
    if (2 * point <= end) {                                                                                           \
      const PAIR low = at(b, k) * scale, high = ((k) == 0 && point == 0 ? at(0, 0) : twinAt(twin, -(long)(k))) * scale; \
      const PAIR even = EVEN(low, high), odd = ODD(low, high, root);                                                  \
      if (line.kept > 0) OUT_AT(PAIR, first, by) = even + odd;                                                        \
      if (line.kept > 0 && 2 * point < end) OUT_AT(PAIR, end - first, -(long)by) = (PAIR)(even.x - odd.x, odd.y - even.y); \
    }                                                                                                                 \
  }

// The roots of a prime's own butterfly follow its stage's twiddles, in rows of this width.
#define PRIME_ROOTS(at, radix, rounds) (TABLE + (at) + ((radix) - 1) * (rounds))
#define PRIME_WIDTH(radix) ((radix) / 4 * 2 + MOST_PAIRS)
