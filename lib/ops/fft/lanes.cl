// A pass on a CPU. An item transforms LINES lines at once, one in each lane of its vectors. One program serves every length.

#define EACH_LINE UNROLLED for (int lane = 0; lane < LINES; lane++)
#define EACH(k, count) UNROLLED for (int k = 0; k < count; k++)
#define BOTH JOIN(REAL, BOTH_LANES)
#define PAIR_IN(held, point) (PAIR)(((REAL*)(held + 2 * (point)))[lane], ((REAL*)(held + 2 * (point) + 1))[lane])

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

KERNEL opencl_napi_pass(PASS, uint8 radices, uint8 stages) {
  // Intel's CPU runtime 2026.2 loses the stores to this if it is local memory.
  LANES memory[4 * LONGEST];
  LANES *held = memory, *spare = memory + 2 * LENGTH;
  opencl_napi_line each[LINES];
  for (int lane = 0; lane < LINES; lane++) each[lane] = opencl_napi_find(get_group_id(0) * LINES + lane, THIS_PASS);
  const opencl_napi_line last = each[LINES - 1];

  const bool isPlainIn = IN_FORM == COMPLEX && !HAS_IN_FACTORS && !HAS_TWIDDLES && last.present >= LENGTH * PARTS;
  for (int k = 0; k < LENGTH; k++) {
    PAIR pairs[LINES];
    if (isPlainIn) {
      EACH_LINE pairs[lane] = ((global const PAIR*)in)[each[lane].in + (each[lane].part + k * PARTS) * inStrides.s1];
    } else {
      ROLLED for (int lane = 0; lane < LINES; lane++) pairs[lane] = opencl_napi_load(each[lane], k, THIS_PASS);
    }
    const BOTH both = JOIN(vload, BOTH_LANES)(0, (REAL*)pairs);
    held[2 * k] = both.even;
    held[2 * k + 1] = isPlainIn ? both.odd * sign : both.odd;
  }

  for (int stride = 1; stride < LENGTH; stride *= radices.s0, radices = radices.s12345670, stages = stages.s12345670) {
    if (radices.s0 == 1) continue;
    opencl_napi_stage(held, spare, radices.s0, stride, LENGTH / stride / radices.s0, tables, stages.s0);
    LANES* const free = held;
    held = spare;
    spare = free;
  }

  const bool isPlainOut = OUT_FORM == COMPLEX && !HAS_OUT_FACTORS && last.kept >= LENGTH * PARTS;
  for (int k = 0; k < LENGTH + (OUT_FORM == UNFOLDED); k++) {
    if (isPlainOut) {
      EACH_LINE ((global PAIR*)out)[each[lane].out + (each[lane].firstOut + k * done) * outStrides.s1] = PAIR_IN(held, k) * scale;
      continue;
    }
    ROLLED for (int lane = 0; lane < LINES; lane++) {
      PAIR value = PAIR_IN(held, k < LENGTH ? k : 0);
      if (OUT_FORM == UNFOLDED) {
        value = opencl_napi_fold(value, PAIR_IN(held, k > 0 ? LENGTH - k : 0), opencl_napi_root(tables, folds, 0, k));
      }
      opencl_napi_store(value, each[lane], k, THIS_PASS);
    }
  }
}
