// The order of sorting. KEY is an unsigned integer, whatever the bits stand for.

#define SIGN ((KEY)((KEY)1 << (8 * sizeof(KEY) - 1)))
#define ONES ((KEY)~(KEY)0)

// A key's rank is an unsigned integer in the same order, from 0 for LEAST_KEY to ONES for GREATEST_KEY.
#if defined(FRACTION_BITS)
#define FRACTION ((KEY)(((KEY)1 << FRACTION_BITS) - 1))
#define LEAST_KEY ((KEY)(ONES - FRACTION))
#define GREATEST_KEY ONES
KEY opencl_napi_rank(KEY key) {
  const KEY flipped = key ^ ((KEY)(0 - (key >> (8 * sizeof(KEY) - 1))) | SIGN);
  const bool isNan = (KEY)(key | SIGN) > LEAST_KEY;
  return isNan ? ONES : (KEY)(flipped - FRACTION);
}
#else
#define LEAST_KEY ((KEY)(IS_SIGNED ? SIGN : 0))
#define GREATEST_KEY ((KEY)~LEAST_KEY)
KEY opencl_napi_rank(KEY key) { return key ^ LEAST_KEY; }
#endif
