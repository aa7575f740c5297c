// The order of sorting. Key is an unsigned integer, whatever the bits stand for. A key's *ordinal* is an unsigned
// integer in the same order, from 0 for LEAST_KEY to ONES for GREATEST_KEY.

#define SIGN ((Key)((Key)1 << (8 * sizeof(Key) - 1)))
#define ONES ((Key)~(Key)0)

#if FRACTION_BITS > 0
#define FRACTION ((Key)(((Key)1 << FRACTION_BITS) - 1))
#define LEAST_KEY ((Key)(ONES - FRACTION))
#define GREATEST_KEY ONES

// LEAST_KEY is minus infinity. -0 comes before 0, and all NaNs tie above infinity.
INLINE Key ascending_ordinal(Key key) {
  const Key flipped = key ^ ((Key)(0 - (key >> (8 * sizeof(Key) - 1))) | SIGN);
  const bool isNan = (Key)(key | SIGN) > LEAST_KEY;
  return isNan ? ONES : (Key)(flipped - FRACTION);
}
#else
#define LEAST_KEY ((Key)(IS_SIGNED ? SIGN : 0))
#define GREATEST_KEY ((Key)~LEAST_KEY)

INLINE Key ascending_ordinal(Key key) { return key ^ LEAST_KEY; }
#endif

// `flip` is all ones for the reverse order, and otherwise 0.
INLINE Key ordinal_of(Key key, int flip) { return ascending_ordinal(key) ^ (Key)(long)flip; }

// The value that moves with a key, which is at `index` in its row. Without an array of values, it is that index.
INLINE Value value_of(global const Value* values, long at, uint index) { return values ? values[at] : (Value)index; }
