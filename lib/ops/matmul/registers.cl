// The arithmetic of `tiles.cl` for any GPU. Each item keeps OWN_ROWS x OWN_COLUMNS totals in registers. They lie in runs
// of WIDTH, so that neighbouring items read neighbouring vectors of local memory.

#define HELD REAL
#define RUN WIDTH
#define VECTOR RESULTS
#define VECTOR_OF GATHER
#define LANE(vector, k) ((REAL*)&(vector))[k]
#define DOWN (A_SIZE / OWN_ROWS)
#define ACROSS (B_SIZE / OWN_COLUMNS)
#if IS_HALF
#define READ_ALIGNED(from) JOIN(vloada_half, WIDTH)(0, (global const half*)(from))
#else
#define READ_ALIGNED(from) (*(global const VECTOR*)(from))
#endif
#define READ_HELD READ

// The gap after each step of the depth spreads a transposed operand over the banks.
#define STAGES(x, X) local VECTOR x##Stages[2][DEPTH][X##_SIZE / WIDTH + X##_IS_DEEP]
#define PUT(x, X, across, along, vector)                                                                  \
  if (X##_IS_DEEP) {                                                                                      \
    UNROLLED for (int k = 0; k < WIDTH; k++) ((local REAL*)x##Stages[stage][along + k])[across] = LANE(vector, k); \
  } else {                                                                                                \
    x##Stages[stage][across][along / WIDTH] = vector;                                                     \
  }

// Any 32 neighbours cover 4 x 8 runs, which takes the fewest reads.
#define BEGIN_TOTALS                                                                     \
  const int ownRow = item / 8 % DOWN, ownColumn = item % 8 + item / (8 * DOWN) * 8;      \
  REAL totals[OWN_ROWS][OWN_COLUMNS];                                                    \
  UNROLLED for (int r = 0; r < OWN_ROWS; r++) UNROLLED for (int c = 0; c < OWN_COLUMNS; c++) totals[r][c] = 0

// Unrolling all 16 steps of floats may be a few percent quicker, but takes half as long again to build.
#define ADD_STAGE                                                                                              \
  _Pragma("unroll 8") for (int step = 0; step < DEPTH; step++) {                                               \
    VECTOR lefts[OWN_ROWS / WIDTH], rights[OWN_COLUMNS / WIDTH];                                               \
    UNROLLED for (int r = 0; r < OWN_ROWS / WIDTH; r++) lefts[r] = aStages[stage][step][ownRow + r * DOWN];    \
    UNROLLED for (int c = 0; c < OWN_COLUMNS / WIDTH; c++) rights[c] = bStages[stage][step][ownColumn + c * ACROSS]; \
    UNROLLED for (int r = 0; r < OWN_ROWS; r++) UNROLLED for (int c = 0; c < OWN_COLUMNS; c++) {               \
      totals[r][c] += LANE(lefts[r / WIDTH], r % WIDTH) * LANE(rights[c / WIDTH], c % WIDTH);                  \
    }                                                                                                          \
  }

// Where the item's runs of totals lie in the tile.
#define RUNS (OWN_ROWS * OWN_COLUMNS / RUN)
#define IN_ROW (OWN_COLUMNS / RUN)
#define ROW_OF(run) ((ownRow + run / IN_ROW / WIDTH * DOWN) * WIDTH + run / IN_ROW % WIDTH)
#define COLUMN_OF(run) ((ownColumn + run % IN_ROW * ACROSS) * WIDTH)
#define TOTALS_OF(run) (totals[run / IN_ROW] + run % IN_ROW * RUN)
