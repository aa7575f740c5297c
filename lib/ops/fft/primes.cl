// A real line of prime length p on a GPU, by Rader's method, in half of the points that a chirp would take.
//
// Each n from 1 to p / 2 is plus or minus a power of one number, modulo p. In the order of those powers, the transform is
// two real convolutions: of x[n] + x[p - n] with cosines, and of x[n] - x[p - n] with sines. They are computed as the two
// parts of one complex line. The inverse is the same, with its ends exchanged. `roots.ts` writes the tables.

// For n = b + 1, the power and its sign.
#define LOGARITHM (TABLE + factors.s0 + own)[turn * ITEMS]
#define IS_IN_HALF (b < signal / 2)

#define READ_PRIME                                                                            \
  const REAL atZero = opencl_napi_read(IN_FORM, source, 0, THIS_PASS).x;                      \
  {                                                                                           \
    BEGIN_STAGE(false);                                                                       \
    PAIR values[TURNS(LENGTH / 2)];                                                           \
    EACH_TURN(LENGTH / 2) {                                                                   \
      opencl_napi_line line = source;                                                         \
      line.part = own + 1, line.present = IS_IN_HALF ? line.present : 0;                      \
      PAIR value = opencl_napi_read(IN_FORM, line, turn * ITEMS, THIS_PASS);                  \
      if (IN_FORM == REALS && signal - 1 - b < line.present)                                  \
        value.y = IN_AT(REAL, (long)signal - 1 - own, -(long)(turn * ITEMS));                 \
      values[turn] = IN_FORM == REALS ? (PAIR)(value.x + value.y, value.x - value.y) : value; \
    }                                                                                         \
    EACH_TURN(LENGTH / 2) {                                                                   \
      const PAIR logarithm = LOGARITHM;                                                       \
      row[(uint)logarithm.x] = (PAIR)(values[turn].x, values[turn].y * logarithm.y);          \
    }                                                                                         \
  }

// Each part has its own filter, which takes a point's twin. The spectrum's first point is the sum of all but x[0], and what
// is added to it is added to every result.
INLINE PAIR opencl_napi_filter_parts(ROW row, uint b, uint k, opencl_napi_line line, REAL atZero, PASS) {
  const bool isSum = k == 0 && b == 0;
  const PAIR own = (row + b)[k], twin = isSum ? own : (row - b)[LENGTH - k];
  global const PAIR* const filters = TABLE + factors.s2 + b;
  PAIR value = opencl_napi_times(own, filters[k]) + opencl_napi_times((PAIR)(twin.x, -twin.y), filters[LENGTH + k]);
  if (isSum) {
    opencl_napi_write(OUT_FORM, (PAIR)(own.x + atZero, 0), line, 0, THIS_PASS);
    value.x += atZero;
  }
  return value;
}

#define WRITE_PRIME                                                                                                 \
  BEGIN_STAGE(true);                                                                                                \
  PAIR logarithms[TURNS(LENGTH / 2)];                                                                               \
  EACH_TURN(LENGTH / 2) logarithms[turn] = LOGARITHM;                                                               \
  AWAIT_POINTS;                                                                                                     \
  EACH_TURN(LENGTH / 2) if (IS_IN_HALF) {                                                                           \
    const PAIR logarithm = logarithms[turn], value = row[(uint)logarithm.x];                                        \
    const REAL even = value.x, odd = value.y * logarithm.y;                                                         \
    opencl_napi_line line = target;                                                                                 \
    line.firstOut = own + 1;                                                                                        \
    opencl_napi_write(OUT_FORM, (PAIR)(OUT_FORM == REALS ? even - odd : even, odd), line, turn * ITEMS, THIS_PASS); \
    if (OUT_FORM == REALS) opencl_napi_write(REALS, (PAIR)(even + odd, 0), target, signal - 1 - b, THIS_PASS);      \
  }
