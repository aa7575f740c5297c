// A radix sort's pass on a CPU, with an item for each tile.

INLINE void count_tile(RadixPass pass, global const Key* keys, int length, uint* counts) {
  // Neighbouring keys use different histograms, so that equal digits do not wait for one another.
  uint seen[4][DIGITS];
  for (int digit = 0; digit < DIGITS; digit++) seen[0][digit] = seen[1][digit] = seen[2][digit] = seen[3][digit] = 0;
  int i = 0;
  for (; i + 4 <= length; i += 4) {
    UNROLLED for (int k = 0; k < 4; k++) seen[k][digit_of(keys[i + k], pass)]++;
  }
  for (; i < length; i++) seen[0][digit_of(keys[i], pass)]++;
  for (int digit = 0; digit < DIGITS; digit++) counts[digit] = seen[0][digit] + seen[1][digit] + seen[2][digit] + seen[3][digit];
}

KERNEL count_digits(RadixPass pass, global const Key* keys, long keysStart, global uint* counts) {
  const KeyTile tile = find_tile(pass);
  uint own[DIGITS];
  count_tile(pass, keys + keysStart + tile.first, tile.length, own);
  for (int digit = 0; digit < DIGITS; digit++) counts[tile.counts + (long)digit * pass.tiles] = own[digit];
}

// `offsets` may be null if each tile is a whole row.
KERNEL move(RadixPass pass, global const uint* offsets, global const Key* keys, long keysStart, global Key* newKeys,
            long newKeysStart, global const Value* values, long valuesStart, global Value* newValues, long newValuesStart) {
  const KeyTile tile = find_tile(pass);
  uint next[DIGITS];
  if (offsets) {
    for (int digit = 0; digit < DIGITS; digit++) next[digit] = offsets[tile.counts + (long)digit * pass.tiles];
  } else {
    count_tile(pass, keys + keysStart + tile.first, tile.length, next);
    uint end = tile.first + tile.length;
    for (int digit = DIGITS - 1; digit >= 0; digit--) next[digit] = end -= next[digit];
  }
  for (long i = tile.first; i < tile.first + tile.length; i++) {
    const Key key = keys[keysStart + i];
    const uint to = next[digit_of(key, pass)]++;
    newKeys[newKeysStart + to] = key;
    if (HAS_VALUES) newValues[newValuesStart + to] = value_of(values, valuesStart + i, tile.index + i - tile.first);
  }
}
