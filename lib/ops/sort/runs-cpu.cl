// A rank sort of short rows on a CPU: a key's place is the number of keys in its row that belong before it. Sixteen keys
// are compared with each other key at once. A comparison of vectors gives -1 where it holds.

// Oclgrind 21.10 miscounts where its compiler sees that a comparison is subtracted.
INLINE Counts opaque(Counts holds) { return min(holds, (Counts)0); }

KERNEL sort_tiles(RunPass pass, global const Key* keys, long keysStart, global Key* newKeys, long newKeysStart,
                  global const Value* values, long valuesStart, global Value* newValues, long newValuesStart) {
  const Arrays arrays = ARRAYS;
  const RunTile tile = find_run_tile(pass);
  const Counts lanes = (Counts)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  Ordinal tileOrdinals[TILE + 16];
  for (int at = 0; at < tile.count; at++) tileOrdinals[at] = ordinal_of(arrays.keys[(long)tile.row * pass.length + at], pass.flip);
  vstore16((Ordinals)0, 0, tileOrdinals + tile.count);

  for (int row = 0; row * tile.width < tile.count; row++) {
    const Ordinal* ordinals = tileOrdinals + row * tile.width;
    for (int first = 0; first < tile.width; first += 16) {
      const Ordinals own = vload16(0, ordinals + first);
      const int end = min(first + 16, tile.width);
      Counts before = 0;
      for (int other = 0; other < first; other++) before -= opaque(ordinals[other] <= own);
      // The lanes that are past `other` are positive. Rusticl 22.3 gets it wrong if a widened int is compared with them.
      Counts past = lanes;
      for (int other = first; other < end; other++, past -= 1) {
        before -= opaque((ordinals[other] < own) | ((ordinals[other] == own) & (past > 0)));
      }
      for (int other = end; other < tile.width; other++) before -= opaque(ordinals[other] < own);
      int places[16];
      vstore16(convert_int16(before), 0, places);
      for (int at = first; at < end; at++) move_pair(pass, arrays, tile.row + row, at, places[at - first]);
    }
  }
}
