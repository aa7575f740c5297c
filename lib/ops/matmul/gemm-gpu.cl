// GEMM on a GPU, with tiles in double-buffered local memory. A group computes one tile of TILE_M x TILE_N over one split
// of K. It takes TILE_K steps at a time into one of two *stages*, and fetches the next steps into registers while it
// multiplies the staged ones. `outer-products.cl` or `tensor-cores.cl` lays out a Stage, and does the arithmetic.
//
// A *line* is elements that lie side by side in an operand. Lines run along K in a *K-major* operand, and across its rows
// in any other. A *run* is RUN of an item's accumulators that lie side by side in the result.

#define ACCUMULATORS (TILE_M * TILE_N / GROUP)
#define RUNS (ACCUMULATORS / RUN)
// The vectors that an item fetches for one stage of the larger operand.
#define MOST_FETCHED ((TILE_M > TILE_N ? TILE_M : TILE_N) * TILE_K / (GROUP * WIDTH))

// An item's place in one operand. It fetches a vector from `along` on in every `linesApart`-th line, from `line` on.
typedef struct {
  global const Element* at;
  long lineStride;
  // The tile's rows, and how many of those the operand has.
  int rows, rowsInside;
  int line, along, linesApart, vectors;
  bool isKMajor, isAligned;
} Loader;

// `corner` is the element of the tile's first row at the split's first step.
INLINE Loader new_loader(global const Element* corner, long8 strides, int rows, long rowsLeft, bool isKMajor, bool isAligned) {
  const int item = get_local_id(0), vectorsPerLine = (isKMajor ? TILE_K : rows) / WIDTH;
  Loader loader;
  loader.rows = rows;
  loader.rowsInside = min(rowsLeft, (long)rows);
  loader.line = item / vectorsPerLine;
  loader.along = item % vectorsPerLine * WIDTH;
  loader.linesApart = GROUP / vectorsPerLine;
  loader.vectors = rows * TILE_K / (GROUP * WIDTH);
  loader.isKMajor = isKMajor;
  loader.isAligned = isAligned;
  loader.lineStride = isKMajor ? strides.s6 : strides.s7;
  loader.at = corner + loader.line * loader.lineStride + loader.along;
  return loader;
}

// Fetches the item's share of the next stage. What lies past an edge counts as 0.
INLINE void fetch(Loader* x, int stepsLeft, Vector* fetched) {
  if (x->isAligned && x->rowsInside == x->rows && stepsLeft >= TILE_K) {
    UNROLLED for (int v = 0; v < MOST_FETCHED; v++) {
      if (v < x->vectors) fetched[v] = load_aligned(x->at + v * x->linesApart * x->lineStride);
    }
  } else {
    const int lines = x->isKMajor ? x->rowsInside : stepsLeft, lineLength = x->isKMajor ? stepsLeft : x->rowsInside;
    UNROLLED for (int v = 0; v < MOST_FETCHED; v++) {
      const int count = x->line + v * x->linesApart < lines ? lineLength - x->along : 0;
      if (v < x->vectors) fetched[v] = load_some(x->at + v * x->linesApart * x->lineStride, count);
    }
  }
  x->at += x->isKMajor ? TILE_K : TILE_K * x->lineStride;
}

INLINE void stage_fetched(const Loader* x, const Vector* fetched, local Vector* staged) {
  UNROLLED for (int v = 0; v < MOST_FETCHED; v++) {
    if (v < x->vectors) stage_vector(staged, x->rows, x->isKMajor, x->line + v * x->linesApart, x->along, fetched[v]);
  }
}

#if RUN == 4
INLINE Run run_at(const Real* from) { return (Run)(from[0], from[1], from[2], from[3]); }
INLINE void store_halves(Run run, global half* to) { vstorea_half4_rte(run, 0, to); }
#else
INLINE Run run_at(const Real* from) { return (Run)(from[0], from[1]); }
INLINE void store_halves(Run run, global half* to) { vstorea_half2_rte(run, 0, to); }
#endif

// Stores the first `count` of a run, in an array of halves or else of Real. A program that UPDATES adds `kept` times the old.
INLINE void store_run(Run run, global void* array, bool isOfHalves, long at, int count, bool isAligned, Real kept) {
  if (isAligned && count >= RUN) {
    if (UPDATES && kept != 0) run += kept * *(global Run*)((global Real*)array + at);
    if (isOfHalves) store_halves(run, (global half*)array + at);
    else *(global Run*)((global Real*)array + at) = run;
  } else {
    UNROLLED for (int j = 0; j < RUN; j++) {
      if (UPDATES && kept != 0 && j < count) ((Real*)&run)[j] += kept * ((global Real*)array)[at + j];
      if (j < count && isOfHalves) store(array, at + j, ((Real*)&run)[j]);
      else if (j < count) ((global Real*)array)[at + j] = ((Real*)&run)[j];
    }
  }
}

// The results go to `partials`, or to `out` if `partials` is null. `scale` and `kept` are alpha and beta, or 1 and 0 for
// partials. An operand `isAligned` if each of its vectors is.
KERNEL gemm(long m, long n, long k, int splitLength, uint batches, uint8 batchShape, int isSymmetric, Real scale, Real kept,
            global const Element* a, long aStart, long8 aStrides, int aIsAligned,
            global const Element* b, long bStart, long8 bStrides, int bIsAligned,
            global Real* partials, global Element* out, long outStart, long2 gaps) {
  local Stage stages[2];
  const int item = get_local_id(0);
  const uint tilesAcross = (n + TILE_N - 1) / TILE_N, tilesDown = (m + TILE_M - 1) / TILE_M;
  // `matrix` is split * batches + batch.
  const uint strip = group_id() / tilesAcross, matrix = strip / tilesDown;
  const long firstRow = (long)(strip % tilesDown) * TILE_M, firstColumn = (long)(group_id() % tilesAcross) * TILE_N;
  const long firstK = (long)(matrix / batches) * splitLength;
  // A tile below the diagonal counts as empty. PoCL miscompiles this kernel if it returns before its barriers.
  const bool isEmpty = isSymmetric && firstRow >= firstColumn + TILE_N;
  const long8 batch = leading_indices(matrix % batches, batchShape);
  a += aStart + leading_offset(batch, aStrides) + firstRow * aStrides.s6 + firstK * aStrides.s7;
  b += bStart + leading_offset(batch, bStrides) + firstColumn * bStrides.s6 + firstK * bStrides.s7;
  Loader aLoader = new_loader(a, aStrides, TILE_M, isEmpty ? 0 : m - firstRow, A_IS_K_MAJOR, aIsAligned);
  Loader bLoader = new_loader(b, bStrides, TILE_N, n - firstColumn, B_IS_K_MAJOR, bIsAligned);

  Real accumulators[ACCUMULATORS];
  UNROLLED for (int j = 0; j < ACCUMULATORS; j++) accumulators[j] = 0;
  Vector aFetched[MOST_FETCHED], bFetched[MOST_FETCHED];
  int stepsLeft = isEmpty ? 0 : min(k - firstK, (long)splitLength), stage = 0;
  fetch(&aLoader, stepsLeft, aFetched);
  fetch(&bLoader, stepsLeft, bFetched);
  do {
    stage_fetched(&aLoader, aFetched, stages[stage].a);
    stage_fetched(&bLoader, bFetched, stages[stage].b);
    barrier(CLK_LOCAL_MEM_FENCE);
    stepsLeft -= TILE_K;
    fetch(&aLoader, stepsLeft, aFetched);
    fetch(&bLoader, stepsLeft, bFetched);
    multiply_stage(accumulators, &stages[stage], item);
    stage ^= 1;
  } while (stepsLeft > 0);

  global void* results = partials ? (global void*)partials : (global void*)out;
  const bool isOfHalves = IS_HALF && !partials, isAligned = (outStart | (n + gaps.y) | gaps.x) % RUN == 0;
  const long pitch = n + gaps.y, corner = outStart + matrix * gaps.x + (matrix * m + firstRow) * pitch + firstColumn;
  if (isAligned && aLoader.rowsInside == TILE_M && bLoader.rowsInside == TILE_N) {
    UNROLLED for (uint run = 0; run < RUNS; run++) {
      const long at = corner + row_of_run(run, item) * pitch + column_of_run(run, item);
      store_run(run_at(accumulators + run * RUN) * scale, results, isOfHalves, at, RUN, true, kept);
    }
  } else {
    // Unrolled, the checks make the kernel slower to build. A loop needs a copy of the runs that it can index.
    Run runs[RUNS];
    UNROLLED for (uint run = 0; run < RUNS; run++) runs[run] = run_at(accumulators + run * RUN);
    EDGE_LOOP for (uint run = 0; run < RUNS; run++) {
      const int row = row_of_run(run, item), column = column_of_run(run, item);
      const int count = row < aLoader.rowsInside ? bLoader.rowsInside - column : 0;
      store_run(runs[run] * scale, results, isOfHalves, corner + row * pitch + column, count, isAligned, kept);
    }
  }
}
