// What the forms of the matrix product share. Arrays are of ELEMENT, and are computed with as REAL. An operand's strides
// are those of six axes of batches, then that of its rows (for `a`) or columns (for `b`), and then that of the *depth*,
// which is the axis that the two have in common. The depth may be cut into *splits*, each with a matrix of totals.

#define JOIN_NOW(name, lanes) name##lanes
#define JOIN(name, lanes) JOIN_NOW(name, lanes)
#define OPERAND(x) global const void* x, long x##Start, long8 x##Strides
#define FIRST_OF(x) ((global const ELEMENT*)x + x##Start + opencl_napi_sum(leading * x##Strides))

#if IS_HALF
#define READ(from) vload_half(0, (global const half*)(from))
#else
#define READ(from) (*(from))
#endif

// out = alpha * (the sum of the splits) + beta * out. A symmetric product has totals only on and above its diagonal.
KERNEL opencl_napi_finish(long length, long n, int splits, int isSymmetric, REAL alpha, REAL beta, global const void* totals,
                          global const void* old, long oldStart, global void* out, long start) {
  const long first = get_group_id(0) * (long)TILE, end = min(first + TILE, length);
  for (long i = first + get_local_id(0); i < end; i += GROUP) {
    long twin = i;
    if (isSymmetric) {
      const long line = i / n, column = i - line * n, row = line < n ? line : line % n;
      if (column < row) continue;
      twin += (column - row) * (n - 1);
    }
    REAL total = 0;
    for (int from = 0; from < splits; from += 16) {
      REAL part = 0;
      for (int split = from; split < min(from + 16, splits); split++) part += ((global const REAL*)totals)[split * length + i];
      total += part;
    }
    total *= alpha;
#define FINISH(at) STORE(out, start + at, old ? total + beta * READ((global const ELEMENT*)old + oldStart + at) : total)
    FINISH(i);
    if (twin != i) FINISH(twin);
  }
}
