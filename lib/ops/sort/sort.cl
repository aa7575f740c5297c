// One pass of a radix sort, which orders the keys by one byte and otherwise keeps their order. One kernel counts the
// digits of each tile. The counts lie row by row and then digit by digit, so their running totals say where each tile's
// keys of each digit belong, and the other kernel moves them there. VALUE is an unsigned integer, as KEY is.

#define DIGITS 256

// The bits of a key's rank from `shift` up, under `mask`. `flip` is all ones for a descending sort, and otherwise 0.
#define DIGIT(key, shift, mask) (((uint)(opencl_napi_rank(key) >> (shift)) ^ flip) & (mask))
#define COUNT_OF(digit) (((size_t)line * DIGITS + (digit)) * tiles + tile)

#ifdef VALUE
#define WITH_VALUES(code) code
#else
#define WITH_VALUES(code)
#endif

#define COUNT_PARAMETERS long length, uint tiles, int shift, int flip, global void* counts, global const void* keys, long keysStart
#define MOVE_PARAMETERS                                                                                    \
  long length, uint tiles, int shift, int flip, global const void* totals, global const void* keys, long keysStart, \
      global void* newKeys, long newKeysStart, global const void* values, long valuesStart,                \
      global void* newValues, long newValuesStart

#define FIND_TILE                                                                               \
  const uint line = (uint)get_group_id(0) / tiles, tile = (uint)get_group_id(0) - line * tiles; \
  const long first = line * length + (long)tile * TILE;                                         \
  const int count = min(length - (long)tile * TILE, (long)TILE);                                \
  global const KEY* keysIn = (global const KEY*)keys + keysStart + first

#define FIND_TARGETS                                                                             \
  WITH_VALUES(global const VALUE* valuesIn = (global const VALUE*)values + valuesStart + first;) \
  WITH_VALUES(global VALUE* valuesOut = (global VALUE*)newValues + newValuesStart;)              \
  global KEY* keysOut = (global KEY*)newKeys + newKeysStart;                                     \
  global const uint* starts = (global const uint*)totals

#if GROUP == 1

KERNEL opencl_napi_count_digits(COUNT_PARAMETERS) {
  FIND_TILE;
  // Neighbouring keys use different tables, so that equal digits do not wait for one another.
  uint seen[4][DIGITS];
  for (int digit = 0; digit < DIGITS; digit++) seen[0][digit] = seen[1][digit] = seen[2][digit] = seen[3][digit] = 0;
  int i = 0;
  for (; i + 4 <= count; i += 4) {
    UNROLLED for (int k = 0; k < 4; k++) seen[k][DIGIT(keysIn[i + k], shift, DIGITS - 1)]++;
  }
  for (; i < count; i++) seen[0][DIGIT(keysIn[i], shift, DIGITS - 1)]++;
  for (int digit = 0; digit < DIGITS; digit++) {
    ((global uint*)counts)[COUNT_OF(digit)] = seen[0][digit] + seen[1][digit] + seen[2][digit] + seen[3][digit];
  }
}

KERNEL opencl_napi_move(MOVE_PARAMETERS) {
  FIND_TILE;
  FIND_TARGETS;
  uint next[DIGITS];
  for (int digit = 0; digit < DIGITS; digit++) next[digit] = starts[COUNT_OF(digit)];
  for (int i = 0; i < count; i++) {
    const KEY key = keysIn[i];
    const uint to = next[DIGIT(key, shift, DIGITS - 1)]++;
    keysOut[to] = key;
    WITH_VALUES(valuesOut[to] = valuesIn[i];)
  }
}

#else

// An odd number, so that the items' runs start in different banks of local memory.
#define RUN (TILE / GROUP)
#define DIGITS_EACH (DIGITS / GROUP)

KERNEL opencl_napi_count_digits(COUNT_PARAMETERS) {
  FIND_TILE;
  local uint seen[DIGITS];
  const int item = get_local_id(0);
  KEY own[RUN];
  UNROLLED for (int k = 0; k < RUN; k++) own[k] = item + k * GROUP < count ? keysIn[item + k * GROUP] : 0;
  for (int digit = item; digit < DIGITS; digit += GROUP) seen[digit] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED for (int k = 0; k < RUN; k++) {
    if (item + k * GROUP < count) atomic_inc(seen + DIGIT(own[k], shift, DIGITS - 1));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int digit = item; digit < DIGITS; digit += GROUP) ((global uint*)counts)[COUNT_OF(digit)] = seen[digit];
}

// To sum across the group, it is taken as a square. Each row has a gap after it, and the rows' totals come last.
#define ROW (GROUP >= 256 ? 16 : GROUP >= 64 ? 8 : 2)
#define ROWS (GROUP / ROW)
#define SUMS (GROUP + 2 * ROWS)

// Returns the sum of the items before this one, and the sum of all. Every item of the group must call it, and must
// pass a barrier before it does so again.
uint2 opencl_napi_sums(uint own, local uint* sums) {
  const uint item = get_local_id(0);
  sums[item + item / ROW] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < ROWS) {
    uint total = 0;
    UNROLLED for (int k = 0; k < ROW; k++) {
      const uint next = total + sums[item * (ROW + 1) + k];
      sums[item * (ROW + 1) + k] = total;
      total = next;
    }
    sums[GROUP + ROWS + item] = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  uint above = 0, total = 0;
  UNROLLED for (uint row = 0; row < ROWS; row++) {
    if (row == item / ROW) above = total;
    total += sums[GROUP + ROWS + row];
  }
  return (uint2)(above + sums[item + item / ROW], total);
}

// Each item has a counter for each value of half a digit. Two share a word, so that one addition serves both: word w
// counts w in its low bits, and w + 8 in its high bits. A ninth word stays 0 and makes the number of words odd.
#define WORDS 9
#ifdef __ENDIAN_LITTLE__
#define HIGH_BITS 1
#else
#define HIGH_BITS 0
#endif
#define COUNTER(nibble) counters.halves[((nibble) & 7) * (2 * GROUP) + 2 * item + ((nibble) >> 3 == HIGH_BITS)]

// The tile is sorted in local memory first, by half a digit at a time, so that neighbours write to neighbouring places.
KERNEL opencl_napi_move(MOVE_PARAMETERS) {
  FIND_TILE;
  FIND_TARGETS;
  local union {
    uint words[WORDS * GROUP];
    ushort halves[2 * WORDS * GROUP];
  } counters;
  local uint sums[SUMS] __attribute__((aligned(16))), distances[DIGITS];
  local KEY tileKeys[TILE];
  WITH_VALUES(local VALUE tileValues[TILE];)
  const int item = get_local_id(0);
  KEY ownKeys[RUN];
  WITH_VALUES(VALUE ownValues[RUN];)

  // The last tile is filled up with keys that stay at its end.
  const KEY filler = flip ? LEAST_KEY : GREATEST_KEY;
  UNROLLED for (int k = 0; k < RUN; k++) {
    ownKeys[k] = item + k * GROUP < count ? keysIn[item + k * GROUP] : filler;
    WITH_VALUES(ownValues[k] = item + k * GROUP < count ? valuesIn[item + k * GROUP] : 0;)
  }
  uint ownDistances[DIGITS_EACH], ownCount = 0;
  UNROLLED for (int k = 0; k < DIGITS_EACH; k++) {
    const size_t at = COUNT_OF(item * DIGITS_EACH + k);
    const uint start = starts[at], end = at + 1 < DIGITS * get_num_groups(0) ? starts[at + 1] : (uint)((line + 1) * length);
    ownDistances[k] = start - ownCount;
    ownCount += end - start;
  }
  UNROLLED for (int k = 0; k < RUN; k++) {
    tileKeys[item + k * GROUP] = ownKeys[k];
    WITH_VALUES(tileValues[item + k * GROUP] = ownValues[k];)
  }
  // A digit's distance is that from its keys' places in the sorted tile to their places in the array.
  const uint earlier = opencl_napi_sums(ownCount, sums).x;
  UNROLLED for (int k = 0; k < DIGITS_EACH; k++) distances[item * DIGITS_EACH + k] = ownDistances[k] - earlier;

  ROLLED for (int low = shift; low < shift + 8; low += 4) {
    UNROLLED for (int w = 0; w < WORDS; w++) counters.words[w * GROUP + item] = 0;
    UNROLLED for (int k = 0; k < RUN; k++) {
      ownKeys[k] = tileKeys[item * RUN + k];
      WITH_VALUES(ownValues[k] = tileValues[item * RUN + k];)
    }
    UNROLLED for (int k = 0; k < RUN; k++) {
      const uint nibble = DIGIT(ownKeys[k], low, 15);
      COUNTER(nibble)++;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // The running totals of the counters are the places of each item's first key of each kind.
    uint words[WORDS], own = 0;
    UNROLLED for (int w = 0; w < WORDS; w++) own += words[w] = counters.words[item * WORDS + w];
    const uint2 found = opencl_napi_sums(own, sums);
    uint total = found.x + (found.y << 16);
    UNROLLED for (int w = 0; w < WORDS; w++) {
      counters.words[item * WORDS + w] = total;
      total += words[w];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    UNROLLED for (int k = 0; k < RUN; k++) {
      const uint nibble = DIGIT(ownKeys[k], low, 15);
      const uint to = COUNTER(nibble)++;
      tileKeys[to] = ownKeys[k];
      WITH_VALUES(tileValues[to] = ownValues[k];)
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  UNROLLED for (int k = 0; k < RUN; k++) {
    const int at = item + k * GROUP;
    const KEY key = tileKeys[at];
    const uint to = distances[DIGIT(key, shift, DIGITS - 1)] + at;
    if (at < count) {
      keysOut[to] = key;
      WITH_VALUES(valuesOut[to] = tileValues[at];)
    }
  }
}

#endif
