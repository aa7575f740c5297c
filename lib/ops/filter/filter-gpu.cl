// Stream compaction on a GPU, with a group for each tile. `ends` has the running counts up to the end of each tile.

#define RUN (TILE / GROUP)

KERNEL count_kept(long length, global ulong* counts, EVALUATOR_PARAMETERS) {
  local uint shared[SCAN_ROOM];
  Evaluator e = EVALUATOR;
  const long first = (long)group_id() * TILE + get_local_id(0);
  uint own = 0;
  if (first + TILE - GROUP < length) {
    UNROLLED for (int k = 0; k < RUN; k++) own += value_at(&e, first + k * GROUP);
  } else {
    for (long i = first; i < length; i += GROUP) own += value_at(&e, i);
  }
  const uint all = scan_group(&e, own, shared).all;
  if (get_local_id(0) == 0) counts[group_id()] = all;
  report_faults(&e);
}

KERNEL keep(long length, global const ulong* ends, global const Element* in, long inStart, global Element* out,
            EVALUATOR_PARAMETERS) {
  // At first whether each element is kept, and then its place in the tile's output, counted from 1.
  local uint places[TILE], shared[SCAN_ROOM];
  Evaluator e = EVALUATOR;
  const int item = get_local_id(0);
  const long first = (long)group_id() * TILE + item, to = group_id() == 0 ? 0 : ends[group_id() - 1];
  Element values[RUN];
  uint kept[RUN];
  UNROLLED for (int k = 0; k < RUN; k++) {
    // An item past the end reads the last element, so that no load waits behind a branch.
    const long i = min(first + k * GROUP, length - 1);
    values[k] = KEEPS_INDICES ? (Element)i : in[inStart + i];
    kept[k] = value_at(&e, i) & (first + k * GROUP < length);
  }
  UNROLLED for (int k = 0; k < RUN; k++) places[item + k * GROUP] = kept[k];
  barrier(CLK_LOCAL_MEM_FENCE);
  uint own = 0;
  UNROLLED for (int k = 0; k < RUN; k++) own += kept[k] = places[item * RUN + k];
  uint count = scan_group(&e, own, shared).before;
  UNROLLED for (int k = 0; k < RUN; k++) places[item * RUN + k] = kept[k] ? ++count : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED for (int k = 0; k < RUN; k++) {
    const uint at = places[item + k * GROUP];
    if (at != 0) out[to + at - 1] = values[k];
  }
  report_faults(&e);
}
