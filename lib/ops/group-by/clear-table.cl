KERNEL clear_table(long length, global Accumulator* table, EVALUATOR_PARAMETERS) {
  Evaluator e = EVALUATOR;
  const long first = (long)group_id() * GROUP * RUN, end = min(first + GROUP * RUN, length);
  for (long key = first + get_local_id(0); key < end; key += GROUP) table[key] = identity(&e);
  report_faults(&e);
}
