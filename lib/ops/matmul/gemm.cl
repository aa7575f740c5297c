// What the forms of GEMM share. A is M x K and B is K x N, but B is seen transposed, so that both have *rows* of K
// elements. An operand's strides are those of six axes of batches, then that between its rows (s6), and then that along
// K (s7). Arrays are of Element, and accumulators of Real.
//
// With split-K, each *split* of K leaves a matrix of *partials* for each batch, and `finish` adds them.

INLINE Real load(global const Element* from) {
#if IS_HALF
  return vload_half(0, (global const half*)from);
#else
  return *from;
#endif
}

// Adding the partials in blocks keeps the rounding error of many splits small.
#define SPLITS_PER_BLOCK 16

INLINE void update(global Element* out, long at, Real value, Real beta) {
  store(out, at, beta != 0 ? value + beta * load(out + at) : value);
}

// out = alpha * (the sum of the splits) + beta * out. A symmetric product has partials only on and above its diagonal.
// `gaps` are the elements that `out` has after each matrix (x) and after each row (y), which are 0 if it is contiguous.
KERNEL finish(long length, long m, long n, int splits, int isSymmetric, Real alpha, Real beta, global const Real* partials,
              global Element* out, long outStart, long2 gaps) {
  const long first = (long)group_id() * FINISHED_PER_GROUP, end = min(first + FINISHED_PER_GROUP, length);
  for (long i = first + get_local_id(0); i < end; i += GROUP) {
    long at = i, mirrored = i;
    if (isSymmetric || gaps.x != 0 || gaps.y != 0) {
      const long line = i / n, column = i - line * n, matrix = line < m ? 0 : line / m, row = line - matrix * m;
      if (isSymmetric && column < row) continue;
      at += matrix * gaps.x + line * gaps.y;
      mirrored = isSymmetric ? at + (column - row) * (n + gaps.y - 1) : at;
    }
    Real sum = 0;
    for (int from = 0; from < splits; from += SPLITS_PER_BLOCK) {
      Real block = 0;
      for (int split = from; split < min(from + SPLITS_PER_BLOCK, splits); split++) block += partials[split * length + i];
      sum += block;
    }
    sum *= alpha;
    update(out, outStart + at, sum, beta);
    if (mirrored != at) update(out, outStart + mirrored, sum, beta);
  }
}
