// A radix sort's pass on a GPU, with a group for each tile.

// The keys of an item. It is odd, so that the items' keys start in different banks of local memory.
#define KEYS_EACH (TILE / GROUP)
#define DIGITS_EACH (DIGITS / GROUP)

KERNEL count_digits(RadixPass pass, global const Key* keys, long keysStart, global uint* counts) {
  local uint seen[DIGITS];
  const KeyTile tile = find_tile(pass);
  const int item = get_local_id(0);
  keys += keysStart + tile.first;
  Key own[KEYS_EACH];
  UNROLLED for (int k = 0; k < KEYS_EACH; k++) own[k] = item + k * GROUP < tile.length ? keys[item + k * GROUP] : 0;
  for (int digit = item; digit < DIGITS; digit += GROUP) seen[digit] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED for (int k = 0; k < KEYS_EACH; k++) {
    if (item + k * GROUP < tile.length) atomic_inc(seen + digit_of(own[k], pass));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int digit = item; digit < DIGITS; digit += GROUP) counts[tile.counts + (long)digit * pass.tiles] = seen[digit];
}

// Each item has a counter for each value of a *nibble*, which is half a digit. Two share a word, so that one addition
// serves both: word w counts w in its low bits, and w + 8 in its high bits. A ninth word stays 0 and makes the number
// of words odd.
#define WORDS 9
#ifdef __ENDIAN_LITTLE__
#define HIGH_HALF 1
#else
#define HIGH_HALF 0
#endif

typedef union {
  uint words[WORDS * GROUP];
  ushort halves[2 * WORDS * GROUP];
} Counters;

// Adds 1 to this item's counter for a nibble, and returns what it was.
INLINE uint count_nibble(local Counters* counters, uint nibble) {
  return counters->halves[(nibble & 7) * (2 * GROUP) + 2 * (int)get_local_id(0) + (nibble >> 3 == HIGH_HALF)]++;
}

// Sorts a tile in local memory by the nibble at `shift`, stably.
INLINE void sort_by_nibble(RadixPass pass, int shift, local Key* tileKeys, local Value* tileValues, local Counters* counters,
                           local uint* shared) {
  const int item = get_local_id(0);
  Key ownKeys[KEYS_EACH];
  Value ownValues[KEYS_EACH];
  UNROLLED for (int w = 0; w < WORDS; w++) counters->words[w * GROUP + item] = 0;
  UNROLLED for (int k = 0; k < KEYS_EACH; k++) {
    ownKeys[k] = tileKeys[item * KEYS_EACH + k];
    if (HAS_VALUES) ownValues[k] = tileValues[item * KEYS_EACH + k];
  }
  UNROLLED for (int k = 0; k < KEYS_EACH; k++) count_nibble(counters, bits_of(ownKeys[k], pass, shift, 15));
  barrier(CLK_LOCAL_MEM_FENCE);

  // The exclusive scan of the counters gives the places of each item's first key of each kind. Each item rakes WORDS
  // consecutive words. Adding the low halves' total to the high halves puts the nibbles 8 to 15 after 0 to 7.
  uint words[WORDS], own = 0;
  UNROLLED for (int w = 0; w < WORDS; w++) own += words[w] = counters->words[item * WORDS + w];
  const GroupScan found = scan_group(0, own, shared);
  uint running = found.before + (found.all << 16);
  UNROLLED for (int w = 0; w < WORDS; w++) {
    counters->words[item * WORDS + w] = running;
    running += words[w];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  UNROLLED for (int k = 0; k < KEYS_EACH; k++) {
    const uint to = count_nibble(counters, bits_of(ownKeys[k], pass, shift, 15));
    tileKeys[to] = ownKeys[k];
    if (HAS_VALUES) tileValues[to] = ownValues[k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// The tile is sorted in local memory first, so that neighbouring items write to neighbouring places.
KERNEL move(RadixPass pass, global const uint* offsets, global const Key* keys, long keysStart, global Key* newKeys,
            long newKeysStart, global const Value* values, long valuesStart, global Value* newValues, long newValuesStart) {
  local Counters counters;
  local uint shared[SCAN_ROOM] __attribute__((aligned(16))), scatterOffsets[DIGITS];
  local Key tileKeys[TILE];
  local Value tileValues[HAS_VALUES ? TILE : 1];
  const KeyTile tile = find_tile(pass);
  const int item = get_local_id(0);
  keys += keysStart + tile.first;

  // The last tile is filled up with keys that stay at its end.
  const Key filler = pass.flip ? LEAST_KEY : GREATEST_KEY;
  Key ownKeys[KEYS_EACH];
  Value ownValues[KEYS_EACH];
  UNROLLED for (int k = 0; k < KEYS_EACH; k++) {
    const int at = item + k * GROUP;
    ownKeys[k] = at < tile.length ? keys[at] : filler;
    if (HAS_VALUES) ownValues[k] = at < tile.length ? value_of(values, valuesStart + tile.first + at, tile.index + at) : 0;
  }
  // `scatterOffsets[digit]` is the digit's first place in the array, less its first place in the sorted tile.
  // Its count in this tile is the difference of neighbouring `offsets`.
  uint ownOffsets[DIGITS_EACH], ownCount = 0;
  UNROLLED for (int k = 0; k < DIGITS_EACH; k++) {
    const long at = tile.counts + (long)(item * DIGITS_EACH + k) * pass.tiles;
    const uint end = at + 1 < (long)pass.rows * DIGITS * pass.tiles ? offsets[at + 1] : (uint)(pass.rows * pass.length);
    ownOffsets[k] = offsets[at] - ownCount;
    ownCount += end - offsets[at];
  }
  UNROLLED for (int k = 0; k < KEYS_EACH; k++) {
    tileKeys[item + k * GROUP] = ownKeys[k];
    if (HAS_VALUES) tileValues[item + k * GROUP] = ownValues[k];
  }
  const uint earlier = scan_group(0, ownCount, shared).before;
  UNROLLED for (int k = 0; k < DIGITS_EACH; k++) scatterOffsets[item * DIGITS_EACH + k] = ownOffsets[k] - earlier;

  ROLLED for (int shift = pass.shift; shift < pass.shift + 8; shift += 4) {
    sort_by_nibble(pass, shift, tileKeys, tileValues, &counters, shared);
  }

  newKeys += newKeysStart;
  newValues += HAS_VALUES ? newValuesStart : 0;
  UNROLLED for (int k = 0; k < KEYS_EACH; k++) {
    const int at = item + k * GROUP;
    const Key key = tileKeys[at];
    const uint to = scatterOffsets[digit_of(key, pass)] + at;
    if (at < tile.length) {
      newKeys[to] = key;
      if (HAS_VALUES) newValues[to] = tileValues[at];
    }
  }
}
