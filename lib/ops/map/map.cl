// out[i] = VALUE_AT(i), where every array is contiguous and has the result's shape. Each group has a tile.

KERNEL opencl_napi_map(long length, global void* out, long start INPUTS FLAG) {
  WATCH;
  const long first = get_group_id(0) * (long)TILE + get_local_id(0);
#if GROUP == 1
  const long end = min(first + TILE, length);
  for (long i = first; i < end; i++) STORE(out, start + i, VALUE_AT(i));
#else
  if (first + TILE - GROUP < length) {
    // All the loads come before the first store, so that they are in flight together.
    TOTAL values[TILE / GROUP];
    UNROLLED for (int k = 0; k < TILE / GROUP; k++) values[k] = VALUE_AT(first + k * GROUP);
    UNROLLED for (int k = 0; k < TILE / GROUP; k++) STORE(out, start + first + k * GROUP, values[k]);
  } else {
    for (long i = first; i < length; i += GROUP) STORE(out, start + i, VALUE_AT(i));
  }
#endif
  REPORT;
}
