// Finds a tile's elements in strided operands, as `indexer.ts` has laid them out. Of eight axes the last is the line,
// and the one before it lies across. An operand `x` has the parameters `x_start` and `x_strides`.

#define TILING uint8 counts, long lineSize, long acrossSize, int tileLength, int tileBreadth, int laneBits, int isAcross
#define OUT global void* out, long out_start, long8 out_strides
#define EACH_OPERAND(DO) DO(out) EACH_INPUT(DO)

// A tile's index on each of the first six axes. Most arrays have none of those, or one.
long8 opencl_napi_leading(uint rest, uint8 counts) {
  long8 at = 0;
#define SPLIT(axis)                 \
  if (rest != 0) {                  \
    at.axis = rest % counts.axis;   \
    rest /= counts.axis;            \
  }
  SPLIT(s5) SPLIT(s4) SPLIT(s3) SPLIT(s2) SPLIT(s1) SPLIT(s0)
  return at;
}

long opencl_napi_sum(long8 terms) { return terms.s0 + terms.s1 + terms.s2 + terms.s3 + terms.s4 + terms.s5; }

// A GPU's item takes every so many elements of one line. A CPU's takes all of a tile, in the order that memory has.
#if GROUP == 1
#define FIND_ITEM const int lane = 0, side = 0, count = length
#define STEP(name) (isAcross ? name##_strides.s6 : name##_strides.s7)
#else
#define FIND_ITEM                                                                                \
  const int item = get_local_id(0), lanes = 1 << laneBits, sides = GROUP >> laneBits;            \
  const int lane = isAcross ? item >> (GROUP_BITS - laneBits) : item & (lanes - 1);              \
  const int side = isAcross ? item & (sides - 1) : item >> laneBits;                             \
  const int count = side < breadth ? (length - lane + lanes - 1) >> laneBits : 0
#define STEP(name) (name##_strides.s7 * lanes)
#endif

#define BEGIN(name)                                                                                          \
  long name##_step = STEP(name);                                                                             \
  long name##_at = name##_start + (firstSide + side) * name##_strides.s6 + (first + lane) * name##_strides.s7;
#define LEAD(name) name##_at += opencl_napi_sum(leading * name##_strides);

// This item then has `count` elements of a line, and element `i` of them is at PLACE(x, i) in the operand `x`.
// Neighbouring groups take tiles that are neighbours in memory.
#define ENTER_TILE(tile)                                                                             \
  const uint innerCount = isAcross ? counts.s6 : counts.s7, outerCount = isAcross ? counts.s7 : counts.s6; \
  const uint strip = (uint)(tile) / innerCount, plane = strip < outerCount ? 0 : strip / outerCount; \
  const uint inner = (uint)(tile) - strip * innerCount, outer = strip - plane * outerCount;          \
  const uint chunk = isAcross ? outer : inner;                                                       \
  const long first = (long)chunk * tileLength, firstSide = (long)(isAcross ? inner : outer) * tileBreadth; \
  const int length = min(lineSize - first, (long)tileLength);                                        \
  const int breadth = min(acrossSize - firstSide, (long)tileBreadth);                                \
  FIND_ITEM;                                                                                         \
  EACH_OPERAND(BEGIN)                                                                                \
  if (plane != 0) {                                                                                  \
    const long8 leading = opencl_napi_leading(plane, counts);                                        \
    EACH_OPERAND(LEAD)                                                                               \
  }

#undef PLACE
#define PLACE(name, i) (name##_at + (i) * name##_step)
#define NEXT_LINE(name) name##_at += name##_strides.s6;

// Does GET(k, i) and then PUT(k, i) for each element `i` that this item has. `k` is its place among BATCH that are held.
#if GROUP == 1
#define BATCH 1
#define EACH_ELEMENT(GET, PUT)                   \
  for (int line = 0; line < breadth; line++) {   \
    for (int i = 0; i < count; i++) {            \
      GET(0, i);                                 \
      PUT(0, i);                                 \
    }                                            \
    EACH_OPERAND(NEXT_LINE)                      \
  }
#else
#define BATCH (TILE / GROUP)
// All the loads come before the first store, so that they are in flight together.
#define EACH_ELEMENT(GET, PUT)                          \
  if (count == BATCH) {                                 \
    UNROLLED for (int k = 0; k < BATCH; k++) GET(k, k); \
    UNROLLED for (int k = 0; k < BATCH; k++) PUT(k, k); \
  } else {                                              \
    ROLLED for (int i = 0; i < count; i++) {            \
      GET(0, i);                                        \
      PUT(0, i);                                        \
    }                                                   \
  }
#endif

#define GET_VALUE(k, i) values[k] = VALUE_AT(i)
