// A radix sort's pass on a CPU, with an item for each tile.

KERNEL count_digits(RadixPass pass, global const Key* keys, long keysStart, global uint* counts) {
  const KeyTile tile = find_tile(pass);
  keys += keysStart + tile.first;
  // Neighbouring keys use different histograms, so that equal digits do not wait for one another.
  uint seen[4][DIGITS];
  for (int digit = 0; digit < DIGITS; digit++) seen[0][digit] = seen[1][digit] = seen[2][digit] = seen[3][digit] = 0;
  int i = 0;
  for (; i + 4 <= tile.length; i += 4) {
    UNROLLED for (int k = 0; k < 4; k++) seen[k][digit_of(keys[i + k], pass)]++;
  }
  for (; i < tile.length; i++) seen[0][digit_of(keys[i], pass)]++;
  for (int digit = 0; digit < DIGITS; digit++) {
    counts[tile.counts + (long)digit * pass.tiles] = seen[0][digit] + seen[1][digit] + seen[2][digit] + seen[3][digit];
  }
}

KERNEL move(RadixPass pass, global const uint* offsets, global const Key* keys, long keysStart, global Key* newKeys,
            long newKeysStart, global const Value* values, long valuesStart, global Value* newValues, long newValuesStart) {
  const KeyTile tile = find_tile(pass);
  uint next[DIGITS];
  for (int digit = 0; digit < DIGITS; digit++) next[digit] = offsets[tile.counts + (long)digit * pass.tiles];
  for (long i = tile.first; i < tile.first + tile.length; i++) {
    const Key key = keys[keysStart + i];
    const uint to = next[digit_of(key, pass)]++;
    newKeys[newKeysStart + to] = key;
    if (HAS_VALUES) newValues[newValuesStart + to] = values[valuesStart + i];
  }
}
