// The later passes of a reduction. *Partials* are accumulators that an earlier pass has left in a matrix, with a column
// for each element of the result. A pass combines runs of `chunk` rows, until one row is left.

// Leaves a partial if another pass follows, and otherwise the result.
INLINE void write_result(Evaluator* e, Accumulator value, global Accumulator* partials, global Element* out, long at,
                         long rowOffset) {
  if (partials) partials[rowOffset + at] = value;
  else store(out, at, finish(e, value));
}

// The loads that are in flight together. Combining them first also shortens the longest run of additions, with which the
// error of a sum of floats grows.
#define BATCH 8

// Combines every `step`-th of a column's rows, from `first` up to `end`.
INLINE Accumulator combine_rows(Evaluator* e, global const Accumulator* column, long columns, long first, long end, int step) {
  Accumulator all = identity(e);
  long row = first;
  ROLLED for (; row + (BATCH - 1) * step < end; row += BATCH * step) {
    Accumulator values[BATCH];
    UNROLLED for (int k = 0; k < BATCH; k++) values[k] = column[(row + k * step) * columns];
    UNROLLED for (int k = 1; k < BATCH; k++) values[0] = combine(e, values[0], values[k]);
    all = combine(e, all, values[0]);
  }
  ROLLED for (; row < end; row += step) all = combine(e, all, column[row * columns]);
  return all;
}

#if IS_GPU
// A tree reduction in local memory, of items that lie `apart` in the group. Only lane 0 gets the result. Every item of the
// group must call it.
INLINE Accumulator combine_lanes(Evaluator* e, local Accumulator* shared, Accumulator own, int lane, int lanes, int apart) {
  const int item = get_local_id(0);
  shared[item] = own;
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < distance) shared[item] = own = combine(e, own, shared[item + distance * apart]);
  }
  return own;
}
#endif

// A group takes one chunk of `breadth` columns, and each row of the matrix has so many `strips` of those.
KERNEL combine_partials(global const Accumulator* in, long rows, long columns, int chunk, int breadth, uint strips,
                        global Accumulator* partials, global Element* out, long outStart, EVALUATOR_PARAMETERS) {
  Evaluator e = EVALUATOR;
  const uint outRow = group_id() / strips;
  const long first = (long)outRow * chunk, end = min(first + chunk, rows);
  const long firstColumn = (long)(group_id() - outRow * strips) * breadth;
#if IS_GPU
  local Accumulator shared[GROUP];
  const int item = get_local_id(0), breadthBits = 31 - clz(breadth), lanes = GROUP >> breadthBits, lane = item >> breadthBits;
  const long column = firstColumn + (item & (breadth - 1));
  const Accumulator own = combine_rows(&e, in + column, columns, first + lane, column < columns ? end : 0, lanes);
  const Accumulator all = combine_lanes(&e, shared, own, lane, lanes, breadth);
  if (lane == 0 && column < columns) write_result(&e, all, partials, out, outStart + column, outRow * columns);
#else
  for (long column = firstColumn; column < min(firstColumn + breadth, columns); column++) {
    write_result(&e, combine_rows(&e, in + column, columns, first, end, 1), partials, out, outStart + column, outRow * columns);
  }
#endif
  report_faults(&e);
}
