// A scan of long contiguous rows on a GPU, with a group for each tile.

// An odd number, so that the items' runs start in different banks of local memory.
#define RUN (TILE / GROUP)

// Neighbouring items read neighbouring elements. Then each takes a run of its own from `held` into `values`, and the group
// scans the runs' sums.
INLINE GroupScan load_tile(Evaluator* e, RowTile tile, local Accumulator* held, local Accumulator* shared, Accumulator* values) {
  const int item = get_local_id(0);
  UNROLLED for (int k = 0; k < RUN; k++) {
    values[k] = item + k * GROUP < tile.count ? value_at(e, tile.first + item + k * GROUP) : identity(e);
  }
  UNROLLED for (int k = 0; k < RUN; k++) held[item + k * GROUP] = values[k];
  barrier(CLK_LOCAL_MEM_FENCE);
  Accumulator own = identity(e);
  UNROLLED for (int k = 0; k < RUN; k++) {
    values[k] = held[item * RUN + k];
    own = combine(e, own, values[k]);
  }
  return scan_group(e, own, shared);
}

KERNEL sum_tiles(Rows rows, global Accumulator* sums, EVALUATOR_PARAMETERS) {
  local Accumulator held[TILE], shared[SCAN_ROOM];
  Evaluator e = EVALUATOR;
  Accumulator values[RUN];
  const Accumulator sum = load_tile(&e, find_row_tile(rows), held, shared, values).all;
  if (get_local_id(0) == 0) sums[group_id()] = sum;
  report_faults(&e);
}

KERNEL scan(Rows rows, global const Accumulator* carries, global Element* out, EVALUATOR_PARAMETERS) {
  local Accumulator held[TILE], shared[SCAN_ROOM];
  Evaluator e = EVALUATOR;
  const int item = get_local_id(0);
  const RowTile tile = find_row_tile(rows);
  const Accumulator carry = carry_at(&e, carries, tile.index == 0 ? -1 : (long)group_id());
  Accumulator values[RUN];
  Accumulator running = load_tile(&e, tile, held, shared, values).before;
  UNROLLED for (int k = 0; k < RUN; k++) {
    held[item * RUN + k] = scan_element(&e, rows, carry, &running, values[k], item * RUN + k < tile.checked);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED for (int k = 0; k < RUN; k++) {
    if (item + k * GROUP < tile.count) store(out, tile.first + item + k * GROUP, held[item + k * GROUP]);
  }
  report_faults(&e);
}
