// A rank sort, for short rows: each key's place is the number of keys in its row that belong before it.

KERNEL sort_rows(long keyCount, int length, int flip, global const Key* keys, long keysStart, global Key* newKeys,
                 long newKeysStart, global const Value* values, long valuesStart, global Value* newValues,
                 long newValuesStart) {
  const long first = (long)group_id() * RANKED_PER_GROUP, end = min(first + RANKED_PER_GROUP, keyCount);
  for (long at = first + get_local_id(0); at < end; at += GROUP) {
    const int own = (uint)at % length;
    global const Key* row = keys + keysStart + at - own;
    const Key key = row[own], rank = rank_of(key, flip);
    int before = 0;
    for (int other = 0; other < length; other++) {
      const Key theirs = rank_of(row[other], flip);
      before += (theirs < rank) | ((theirs == rank) & (other < own));
    }
    newKeys[newKeysStart + at - own + before] = key;
    if (HAS_VALUES) newValues[newValuesStart + at - own + before] = values[valuesStart + at];
  }
}
