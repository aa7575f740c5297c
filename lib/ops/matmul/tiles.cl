// The matrix product on a GPU. A group totals one tile of A_SIZE x B_SIZE over one split. It takes DEPTH steps at a time
// into one of two *stages* in local memory, and fetches the next while it works on those. An operand IS_DEEP if its
// neighbours in memory lie along the depth. The file before this one does the arithmetic.

// A stage's elements lie side by side in lines of this length. An item fetches a vector from every so many lines.
#define ALONG(X) (X##_IS_DEEP ? DEPTH : X##_SIZE)
#define APART(X) (GROUP * WIDTH / ALONG(X))
#define EACH_VECTOR(X) UNROLLED for (int v = 0; v < X##_SIZE * DEPTH / (GROUP * WIDTH); v++)

#define BEGIN_OPERAND(x, X, first, size)                                                                          \
  const int x##Along = item % (ALONG(X) / WIDTH) * WIDTH, x##Across = item / (ALONG(X) / WIDTH);                  \
  const int x##Room = min(size - first, (long)X##_SIZE);                                                          \
  const long x##Line = X##_IS_DEEP ? x##Strides.s6 : x##Strides.s7;                                               \
  global const ELEMENT* x##At = FIRST_OF(x) + first * x##Strides.s6 + from * x##Strides.s7 + x##Across * x##Line + x##Along; \
  VECTOR x##Next[X##_SIZE * DEPTH / (GROUP * WIDTH)]

// What lies past an edge counts as 0.
#define FETCH(x, X)                                                                              \
  if (x##IsAligned && x##Room == X##_SIZE && left >= DEPTH) {                                    \
    EACH_VECTOR(X) x##Next[v] = READ_ALIGNED(x##At + v * APART(X) * x##Line);                    \
  } else {                                                                                       \
    EACH_VECTOR(X) {                                                                             \
      const bool isInside = x##Across + v * APART(X) < (X##_IS_DEEP ? x##Room : left);           \
      const int count = isInside ? (X##_IS_DEEP ? left : x##Room) - x##Along : 0;                \
      HELD lanes[WIDTH];                                                                         \
      UNROLLED for (int k = 0; k < WIDTH; k++) {                                                 \
        lanes[k] = k < count ? READ_HELD(x##At + v * APART(X) * x##Line + k) : 0;                \
      }                                                                                          \
      x##Next[v] = VECTOR_OF(lanes);                                                             \
    }                                                                                            \
  }                                                                                              \
  x##At += X##_IS_DEEP ? DEPTH : DEPTH * x##Line
#define FILL_STAGE(x, X) EACH_VECTOR(X) { PUT(x, X, x##Across + v * APART(X), x##Along, x##Next[v]) }

#define RESULTS JOIN(REAL, RUN)

// Stores up to RUN results, of which `count` are inside. Totals that are not the last stay as REAL.
void opencl_napi_leave(RESULTS results, global void* out, long at, int count, int isLast, int isAligned) {
  if (isAligned && count >= RUN) {
#if IS_HALF
    if (isLast) JOIN(JOIN(vstorea_half, RUN), _rte)(results, 0, (global half*)out + at);
    else
#endif
      *(global RESULTS*)((global REAL*)out + at) = results;
  } else {
    UNROLLED for (int k = 0; k < RUN; k++) {
      if (k < count && isLast) STORE(out, at + k, ((REAL*)&results)[k]);
      else if (k < count) ((global REAL*)out)[at + k] = ((REAL*)&results)[k];
    }
  }
}

#if RUN == 2
#define GATHER(from) (RESULTS)(from[0], from[1])
#else
#define GATHER(from) (RESULTS)(from[0], from[1], from[2], from[3])
#endif
#define LEAVE(results, count, isLast, isAligned) \
  opencl_napi_leave(results * scale, out, corner + ROW_OF(run) * n + COLUMN_OF(run), count, isLast, isAligned)

KERNEL opencl_napi_product(long m, long n, long depth, int chunk, uint batches, uint8 counts, int isSymmetric, int isLast,
                           REAL scale, OPERAND(a), int aIsAligned, OPERAND(b), int bIsAligned, global void* out, long start) {
  STAGES(a, A);
  STAGES(b, B);
  const int item = get_local_id(0);
  BEGIN_TOTALS;
  const uint across = (n + B_SIZE - 1) / B_SIZE, down = (m + A_SIZE - 1) / A_SIZE;
  const uint strip = (uint)get_group_id(0) / across, matrix = strip / down;
  const long firstRow = (long)(strip % down) * A_SIZE, firstColumn = (long)((uint)get_group_id(0) % across) * B_SIZE;
  // A tile below the diagonal counts as empty. PoCL miscompiles this kernel if it returns before its barriers.
  const bool isEmpty = isSymmetric && firstRow >= firstColumn + B_SIZE;
  const long from = (long)(matrix / batches) * chunk;
  const long8 leading = opencl_napi_leading(matrix % batches, counts);
  BEGIN_OPERAND(a, A, firstRow, (isEmpty ? firstRow : m));
  BEGIN_OPERAND(b, B, firstColumn, n);

  int left = isEmpty ? 0 : min(depth - from, (long)chunk);
  FETCH(a, A);
  FETCH(b, B);
  int stage = 0;
  do {
    FILL_STAGE(a, A)
    FILL_STAGE(b, B)
    barrier(CLK_LOCAL_MEM_FENCE);
    left -= DEPTH;
    FETCH(a, A);
    FETCH(b, B);
    ADD_STAGE
    stage ^= 1;
  } while (left > 0);

  const long corner = start + (matrix * m + firstRow) * n + firstColumn;
  const int isAligned = (start | n) % RUN == 0;
  if (isAligned && aRoom == A_SIZE && bRoom == B_SIZE) {
    UNROLLED for (uint run = 0; run < RUNS; run++) LEAVE(GATHER(TOTALS_OF(run)), RUN, isLast, true);
  } else {
    // A check for each total would double the time that the kernel takes to build.
    RESULTS spilled[RUNS];
    UNROLLED for (uint run = 0; run < RUNS; run++) spilled[run] = GATHER(TOTALS_OF(run));
    ROLLED for (uint run = 0; run < RUNS; run++)
      LEAVE(spilled[run], (int)ROW_OF(run) < aRoom ? bRoom - (int)COLUMN_OF(run) : 0, isLast, isAligned);
  }
}
