// Stream compaction on a CPU, with an item for each tile. `ends` has the running counts up to the end of each tile.

KERNEL count_kept(long length, global ulong* counts, EVALUATOR_PARAMETERS) {
  Evaluator e = EVALUATOR;
  const long first = (long)group_id() * TILE, end = min(first + TILE, length);
  int count = 0;
  for (long i = first; i < end; i++) count += value_at(&e, i);
  counts[group_id()] = count;
  report_faults(&e);
}

KERNEL keep(long length, global const ulong* ends, global const Element* in, long inStart, global Element* out,
            EVALUATOR_PARAMETERS) {
  Evaluator e = EVALUATOR;
  const long first = (long)group_id() * TILE, end = min(first + TILE, length), stop = ends[group_id()];
  long to = first == 0 ? 0 : ends[group_id() - 1];
  // Every element is written, and the next overwrites one that is not kept. That spares a branch that is hard to predict.
  for (long i = first; i < end && to < stop; i++) {
    out[to] = KEEPS_INDICES ? (Element)i : in[inStart + i];
    to += value_at(&e, i);
  }
  report_faults(&e);
}
