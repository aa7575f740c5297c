// The arithmetic of `gemm-gpu.cl` for any GPU: register blocking. Each item has BLOCK_M x BLOCK_N accumulators, and adds
// an outer product to them at each step of K. Its rows and columns come in runs of WIDTH, so that neighbouring items read
// neighbouring vectors of local memory.

#define ITEMS_DOWN (TILE_M / BLOCK_M)
#define ITEMS_ACROSS (TILE_N / BLOCK_N)

// A stage has a line for each step of K. A gap after each spreads the stores of a K-major operand over the banks.
typedef struct {
  Vector a[TILE_K * (TILE_M / WIDTH + A_IS_K_MAJOR)], b[TILE_K * (TILE_N / WIDTH + B_IS_K_MAJOR)];
} Stage;

INLINE int pitch_of(int rows, bool isKMajor) { return rows / WIDTH + isKMajor; }

INLINE Vector load_aligned(global const Element* from) {
#if IS_HALF
  return vloada_half4(0, (global const half*)from);
#else
  return *(global const Vector*)from;
#endif
}

// Loads `count` elements, and takes the others as 0.
INLINE Vector load_some(global const Element* from, int count) {
  Real lanes[WIDTH];
  UNROLLED for (int j = 0; j < WIDTH; j++) lanes[j] = j < count ? load(from + j) : 0;
#if WIDTH == 4
  return (Vector)(lanes[0], lanes[1], lanes[2], lanes[3]);
#else
  return (Vector)(lanes[0], lanes[1]);
#endif
}

// Stages the vector from `along` on in a line of the operand. A K-major operand is transposed on the way.
INLINE void stage_vector(local Vector* staged, int rows, bool isKMajor, int line, int along, Vector vector) {
  const int pitch = pitch_of(rows, isKMajor);
  if (isKMajor) {
    UNROLLED for (int j = 0; j < WIDTH; j++) ((local Real*)(staged + (along + j) * pitch))[line] = ((Real*)&vector)[j];
  } else {
    staged[line * pitch + along / WIDTH] = vector;
  }
}

// Any 32 neighbouring items cover 4 x 8 blocks, which takes the fewest reads.
INLINE int item_row(int item) { return item / 8 % ITEMS_DOWN; }
INLINE int item_column(int item) { return item % 8 + item / (8 * ITEMS_DOWN) * 8; }

INLINE void multiply_stage(Real* accumulators, local Stage* stage, int item) {
  local const Vector* a = stage->a + item_row(item);
  local const Vector* b = stage->b + item_column(item);
  // Unrolling all 16 steps of floats may be a few percent quicker, but takes half as long again to build.
  _Pragma("unroll 8") for (int step = 0; step < TILE_K; step++) {
    Vector as[BLOCK_M / WIDTH], bs[BLOCK_N / WIDTH];
    UNROLLED for (int r = 0; r < BLOCK_M / WIDTH; r++) as[r] = a[step * pitch_of(TILE_M, A_IS_K_MAJOR) + r * ITEMS_DOWN];
    UNROLLED for (int c = 0; c < BLOCK_N / WIDTH; c++) bs[c] = b[step * pitch_of(TILE_N, B_IS_K_MAJOR) + c * ITEMS_ACROSS];
    UNROLLED for (int r = 0; r < BLOCK_M; r++) {
      UNROLLED for (int c = 0; c < BLOCK_N; c++) accumulators[r * BLOCK_N + c] += ((Real*)as)[r] * ((Real*)bs)[c];
    }
  }
}

// Where a run of the item's accumulators lies in the tile.
INLINE int row_of_run(uint run, int item) {
  const uint r = run / (BLOCK_N / RUN);
  return (item_row(item) + r / WIDTH * ITEMS_DOWN) * WIDTH + r % WIDTH;
}

INLINE int column_of_run(uint run, int item) { return (item_column(item) + run % (BLOCK_N / RUN) * ITEMS_ACROSS) * WIDTH; }
