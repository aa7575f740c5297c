// A privatised histogram on a GPU, for sums of integers, whose order cannot matter. Each group adds every `tableCount`-th
// tile to a table in local memory, and leaves that as one row of the partials.

// Atomics of 64 bits are an extension, so the halves of a sum are added apart. The high one seldom changes.
INLINE void add_atomically(volatile local uint* low, volatile local uint* high, ulong value) {
  const uint carried = (uint)(value >> 32) + (atomic_add(low, (uint)value) > ~(uint)value);
  if (carried != 0) atomic_add(high, carried);
}

KERNEL tabulate(Tiling tiling, uint tiles, uint tableCount, int keyCount, global Accumulator* tables, EVALUATOR_PARAMETERS) {
  local uint low[MOST_KEYS], high[MOST_KEYS];
  for (int key = get_local_id(0); key < keyCount; key += GROUP) low[key] = high[key] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint number = group_id(); number < tiles; number += tableCount) {
    Evaluator e = EVALUATOR;
    Cursor unused = {0};
    const Tile tile = enter_tile(tiling, number, &unused, &e);
    if (tile.count == RUN) {
      // All the loads come first, so that they are in flight together.
      uint keys[RUN];
      Accumulator values[RUN];
      UNROLLED for (int i = 0; i < RUN; i++) keys[i] = key_at(&e, i), values[i] = value_at(&e, i);
      UNROLLED for (int i = 0; i < RUN; i++) add_atomically(low + keys[i], high + keys[i], values[i]);
    } else {
      ROLLED for (int i = 0; i < tile.count; i++) {
        const uint key = key_at(&e, i);
        add_atomically(low + key, high + key, value_at(&e, i));
      }
    }
    report_faults(&e);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int key = get_local_id(0); key < keyCount; key += GROUP) {
    tables[(long)group_id() * keyCount + key] = upsample(high[key], low[key]);
  }
}
