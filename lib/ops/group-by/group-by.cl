// Combines the values that have the same KEY_AT. With few keys, each group of items totals its tiles in a table, and
// leaves that as a row of totals. Otherwise the pairs are written out, sorted by key, and folded.

#define GET_PAIR(k, i) (keys[k] = KEY_AT(i), values[k] = VALUE_AT(i))

#if GROUP == 1

#define ADD_PAIR(k, i) table[keys[k]] = COMBINE(table[keys[k]], values[k])

KERNEL opencl_napi_tabulate(int keyCount, uint tiles, TILING, OUT INPUTS STRIDES FLAG) {
  WATCH;
  global TOTAL* table = (global TOTAL*)out + get_group_id(0) * keyCount;
  for (int key = 0; key < keyCount; key++) table[key] = IDENTITY;
  ENTER_TILE(get_group_id(0));
  uint keys[BATCH];
  TOTAL values[BATCH];
  EACH_ELEMENT(GET_PAIR, ADD_PAIR);
  REPORT;
}

#elif ADDS_INTEGERS

// Atomics of 64 bits are an extension, so the halves of a total are added apart. The high one seldom changes.
void opencl_napi_add(volatile local uint* low, volatile local uint* high, ulong value) {
  const uint carried = (uint)(value >> 32) + (atomic_add(low, (uint)value) > ~(uint)value);
  if (carried != 0) atomic_add(high, carried);
}

#define ADD_PAIR(k, i) opencl_napi_add(low + keys[k], high + keys[k], values[k])

KERNEL opencl_napi_tabulate(int keyCount, uint tiles, TILING, OUT INPUTS STRIDES FLAG) {
  WATCH;
  local uint low[LOCAL_KEYS], high[LOCAL_KEYS];
  for (int key = get_local_id(0); key < keyCount; key += GROUP) low[key] = high[key] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint tile = get_group_id(0); tile < tiles; tile += get_num_groups(0)) {
    ENTER_TILE(tile);
    uint keys[BATCH];
    TOTAL values[BATCH];
    EACH_ELEMENT(GET_PAIR, ADD_PAIR);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int key = get_local_id(0); key < keyCount; key += GROUP) {
    ((global TOTAL*)out)[get_group_id(0) * keyCount + key] = upsample(high[key], low[key]);
  }
  REPORT;
}

#endif

#define PUT_PAIR(k, i) (allKeys[PLACE(out, i)] = keys[k], ((global TOTAL*)out)[PLACE(out, i)] = values[k])

KERNEL opencl_napi_write_pairs(global uint* allKeys, TILING, OUT INPUTS STRIDES FLAG) {
  WATCH;
  ENTER_TILE(get_group_id(0));
  uint keys[BATCH];
  TOTAL values[BATCH];
  EACH_ELEMENT(GET_PAIR, PUT_PAIR);
  REPORT;
}

// Each item folds FOLD sorted pairs. The total of its first key is a pair for the next pass, since that key may have
// begun in an earlier item. No other item begins any of its later keys, so it adds those to `totals` itself.
#define FOLD (GROUP == 1 ? 32 : 8)

KERNEL opencl_napi_fold(long length, global const uint* keys, global const void* values, global uint* nextKeys,
                        global void* nextValues, global void* totals FLAG) {
  WATCH;
  const long own = get_global_id(0), first = own * FOLD;
  if (first < length) {
    uint ownKeys[FOLD];
    TOTAL ownValues[FOLD];
    const int count = min(length - first, (long)FOLD);
    UNROLLED for (int k = 0; k < FOLD; k++) {
      ownKeys[k] = keys[first + min(k, count - 1)];
      ownValues[k] = ((global const TOTAL*)values)[first + min(k, count - 1)];
    }
    TOTAL total = IDENTITY;
    UNROLLED for (int k = 0; k < FOLD; k++) {
      const uint key = ownKeys[k];
      if (k < count) total = COMBINE(total, ownValues[k]);
      if (k + 1 < FOLD && ownKeys[min(k + 1, FOLD - 1)] == key) continue;
      if (key == ownKeys[0] && length > FOLD) {
        nextKeys[own] = key;
        ((global TOTAL*)nextValues)[own] = total;
      } else {
        ((global TOTAL*)totals)[key] = COMBINE(((global TOTAL*)totals)[key], total);
      }
      total = IDENTITY;
    }
  }
  REPORT;
}

KERNEL opencl_napi_clear(long length, global void* totals FLAG) {
  WATCH;
  const long first = get_group_id(0) * (long)TILE, end = min(first + TILE, length);
  for (long i = first + get_local_id(0); i < end; i += GROUP) ((global TOTAL*)totals)[i] = IDENTITY;
  REPORT;
}
