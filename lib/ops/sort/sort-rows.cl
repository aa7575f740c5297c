// Sorts short rows. Each key's place is the number of keys in its row that belong before it.

KERNEL opencl_napi_sort_rows(long total, int length, int flip, global const void* keys, long keysStart, global void* newKeys,
                             global const void* values, long valuesStart, global void* newValues) {
  const long first = get_group_id(0) * (long)ROWS_TILE, end = min(first + ROWS_TILE, total);
  const KEY mask = flip ? ONES : 0;
  for (long at = first + get_local_id(0); at < end; at += GROUP) {
    const int own = (uint)at % length;
    global const KEY* row = (global const KEY*)keys + keysStart + at - own;
    const KEY key = row[own], rank = opencl_napi_rank(key) ^ mask;
    int before = 0;
    for (int other = 0; other < length; other++) {
      const KEY theirs = opencl_napi_rank(row[other]) ^ mask;
      before += (theirs < rank) | ((theirs == rank) & (other < own));
    }
    ((global KEY*)newKeys)[at - own + before] = key;
    WITH_VALUES(((global VALUE*)newValues)[at - own + before] = ((global const VALUE*)values)[valuesStart + at];)
  }
}
