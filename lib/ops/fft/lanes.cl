// A pass on a CPU. An item transforms LINES lines at once, one in each lane of its vectors. One program serves every length.

#define EACH_LINE UNROLLED for (int lane = 0; lane < LINES; lane++)
#define EACH_LINE_IN_TURN ROLLED for (int lane = 0; lane < LINES; lane++)
#define EACH_POINT for (int k = 0; k < LENGTH; k++)
#define EACH(k, count) UNROLLED for (int k = 0; k < count; k++)
#define BOTH JOIN(REAL, BOTH_LANES)
#define HELD(point, lane) (PAIR)(((REAL*)(held + 2 * (point)))[lane], ((REAL*)(held + 2 * (point) + 1))[lane])
#define OWN(first, by) HELD((first) + (by), lane)
#define TWIN(first, by) HELD((first) + (by), lane ^ IS_PAIRED)

// The real parts of a point come first, and then its imaginary ones.
#define LEAVE(k, re, im)                                                              \
  {                                                                                   \
    LANES* place = to + 2 * (column + stride * (radix * round + (k)));          \
    const PAIR root = (k) > 0 && round > 0 ? roots[((k) - 1) * rounds + round] : 1;   \
    const LANES x = re, y = im;                                                       \
    place[0] = (k) > 0 && round > 0 ? x * root.x - y * root.y : x;                    \
    place[1] = (k) > 0 && round > 0 ? x * root.y + y * root.x : y;                    \
  }
#define POINT(k) (from + 2 * (column + stride * (round + (k) * rounds)))
#define EACH_BUTTERFLY for (int round = 0; round < rounds; round++) for (int column = 0; column < stride; column++)
#define IN_REGISTERS(count)                                \
  case count:                                              \
    EACH_BUTTERFLY {                                       \
      LANES re[count], im[count];                          \
      EACH(k, count) re[k] = POINT(k)[0], im[k] = POINT(k)[1]; \
      opencl_napi_butterfly##count(re, im);                \
      EACH(k, count) LEAVE(k, re[k], im[k])                \
    }                                                      \
    break;

// `stride` is the product of the radices before this one.
void opencl_napi_stage(const LANES* from, LANES* to, int radix, int stride, int rounds, global const void* tables,
                       uint at) {
  global const PAIR* roots = TABLE + at;
  switch (radix) {
    IN_REGISTERS(2) IN_REGISTERS(3) IN_REGISTERS(4) IN_REGISTERS(5) IN_REGISTERS(6) IN_REGISTERS(7) IN_REGISTERS(8)
    default:
      // A larger prime, two pairs of results k and radix - k at a time.
      EACH_BUTTERFLY for (int first = 0; first <= radix / 2; first += 2) {
        LANES evens[2][2], odds[2][2];
        EACH(k, 2) EACH(part, 2) evens[k][part] = POINT(0)[part], odds[k][part] = 0;
        global const PAIR* own = PRIME_ROOTS(at, radix, rounds) + first;
        for (int j = 1; j <= radix / 2; j++, own += PRIME_WIDTH(radix)) EACH(part, 2) {
          const LANES low = POINT(j)[part], high = POINT(radix - j)[part];
          EACH(k, 2) evens[k][part] += (low + high) * own[k].x, odds[k][part] += (low - high) * own[k].y;
        }
        EACH(pair, 2) {
          const int k = first + pair;
          if (k <= radix / 2) LEAVE(k, evens[pair][0] - odds[pair][1], evens[pair][1] + odds[pair][0])
          if (k <= radix / 2 && k > 0) LEAVE(radix - k, evens[pair][0] + odds[pair][1], evens[pair][1] - odds[pair][0])
        }
      }
  }
}

// `both` has a value for each line.
#define GATHER(EACH_LANE, value) \
  PAIR pairs[LINES];             \
  EACH_LANE pairs[lane] = value; \
  const BOTH both = JOIN(vload, BOTH_LANES)(0, (REAL*)pairs)
#define READ_ALL(EACH_LANE, form)                                        \
  EACH_POINT {                                                           \
    GATHER(EACH_LANE, opencl_napi_read(form, each[lane], k, THIS_PASS)); \
    held[2 * k] = both.even, held[2 * k + 1] = both.odd;                 \
  }
// Multiplies point `k` by `factor`, once its imaginary part has been multiplied by `turn`.
#define MULTIPLY(turn, factor)                                                                \
  {                                                                                           \
    GATHER(EACH_LINE, factor);                                                                \
    const LANES x = held[2 * k], y = held[2 * k + 1] * turn;                                  \
    held[2 * k] = x * both.even - y * both.odd, held[2 * k + 1] = x * both.odd + y * both.even; \
  }

KERNEL opencl_napi_pass(PASS, uint8 radices, uint8 stages) {
  // PoCL 7.1 puts barriers in loops that all items share, and can then run a group of one twice.
  if (get_local_id(0) > 0) return;
  // Intel's CPU runtime 2026.2 loses the stores to this if it is local memory.
  LANES memory[4 * LONGEST];
  LANES *held = memory, *spare = memory + 2 * LENGTH;
  opencl_napi_line each[LINES];
  for (int lane = 0; lane < LINES; lane++) each[lane] = opencl_napi_find(get_group_id(0) * LINES + lane, THIS_PASS);
  const opencl_napi_line last = each[LINES - 1];

  if (IN_FORM == COMPLEX && last.present >= LENGTH * PARTS) {
    EACH_POINT {
      GATHER(EACH_LINE, ((global const PAIR*)in)[each[lane].in + (each[lane].part + k * PARTS) * inStrides.s1]);
      held[2 * k] = both.even, held[2 * k + 1] = both.odd * sign;
    }
  } else if (IN_FORM == COMPLEX) {
    READ_ALL(EACH_LINE, COMPLEX)
  } else if (IN_FORM == FOLDED) {
    READ_ALL(EACH_LINE, FOLDED)
  } else {
    READ_ALL(EACH_LINE_IN_TURN, IN_FORM)
  }
  if (HAS_IN_FACTORS) EACH_POINT MULTIPLY(1, TABLE[factors.s0 + min(each[lane].part + k * PARTS, signal - 1)])
  if (HAS_TWIDDLES) for (int k = 1; k < LENGTH; k++) MULTIPLY(1, opencl_napi_root(tables, twiddles, k - 1, each[lane].column))

  for (int stride = 1; stride < LENGTH; stride *= radices.s0, radices = radices.s12345670, stages = stages.s12345670) {
    if (radices.s0 == 1) continue;
    opencl_napi_stage(held, spare, radices.s0, stride, LENGTH / stride / radices.s0, tables, stages.s0);
    LANES* const free = held;
    held = spare;
    spare = free;
  }

  if (HAS_OUT_FACTORS) EACH_POINT MULTIPLY(-1, TABLE[factors.s1 + min(each[lane].firstOut + k * done, kept - 1)])
  if (OUT_FORM == COMPLEX && last.kept >= LENGTH * PARTS) {
    EACH_POINT EACH_LINE ((global PAIR*)out)[each[lane].out + (each[lane].firstOut + k * done) * outStrides.s1] = OWN(k, 0) * scale;
  } else if (OUT_FORM == UNFOLDED) {
    for (int k = 0; k <= LENGTH / 2; k++) EACH_LINE
      UNFOLD(each[lane], k, 0, opencl_napi_unfolding_root(line, k, 0, THIS_PASS), OWN, TWIN)
  } else {
    EACH_POINT EACH_LINE opencl_napi_write(OUT_FORM, OWN(k, 0), each[lane], k, THIS_PASS);
  }
}
