// The arithmetic of `tiles.cl` for halves, on a card with PTX's matrix instructions. The 32 items of a *warp* keep
// OWN_ROWS x OWN_COLUMNS totals between them, as floats.

// A test defines these for a device that lacks the instructions.
#ifndef MULTIPLY_ADD
#define BEGIN_WARP
#define LOAD_MATRICES(to, from, manner)                                                      \
  __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4" manner ".shared.b16 {%0, %1, %2, %3}, [%4];"  \
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])                          \
               : "r"((uint)(size_t)(from))                                                   \
               : "memory")
#define MULTIPLY_ADD(to, left, low, high)                                                                             \
  __asm__("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : "+f"(to[0]), "+f"(to[1]), "+f"(to[2]), "+f"(to[3])                                                            \
      : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(low), "r"(high))
#endif

#define HELD ushort
#define RUN 2
// As words, since the compiler would otherwise take the vector apart.
#define VECTOR uint4
#define VECTOR_OF(it) (uint4)(upsample(it[1], it[0]), upsample(it[3], it[2]), upsample(it[5], it[4]), upsample(it[7], it[6]))
#define READ_ALIGNED(from) (*(global const VECTOR*)(from))
#define READ_HELD(from) (*(from))

// A stage is laid out as its operand is. The gap after each line spreads a matrix's lines over the banks.
#define STAGES(x, X) local VECTOR x##Stages[2][X##_SIZE * DEPTH / ALONG(X)][ALONG(X) / WIDTH + 1]
#define PUT(x, X, across, along, vector) x##Stages[stage][across][along / WIDTH] = vector;

#define BEGIN_TOTALS                                                                                            \
  BEGIN_WARP;                                                                                                   \
  const int lane = item % 32, warps = B_SIZE / OWN_COLUMNS;                                                     \
  const int ownRow = item / 32 / warps * OWN_ROWS, ownColumn = item / 32 % warps * OWN_COLUMNS;                 \
  float totals[OWN_ROWS / 16][OWN_COLUMNS / 8][4];                                                              \
  UNROLLED for (int r = 0; r < OWN_ROWS / 16; r++) UNROLLED for (int c = 0; c < OWN_COLUMNS / 8; c++)           \
    totals[r][c][0] = totals[r][c][1] = totals[r][c][2] = totals[r][c][3] = 0

// Loads 16 rows or columns for 16 steps, as four matrices of 8 x 8. Each item names one line of one.
#define LOAD_SQUARE(to, x, X, first)                                                                         \
  if (X##_IS_DEEP) LOAD_MATRICES(to, &x##Stages[stage][first + lane % 16][step / 8 + lane / 16], "");        \
  else LOAD_MATRICES(to, &x##Stages[stage][step + lane / 16 * 8 + lane % 8][(first) / 8 + lane / 8 % 2], ".trans")

#define ADD_STAGE                                                                                                \
  UNROLLED for (int step = 0; step < DEPTH; step += 16) {                                                        \
    uint lefts[OWN_ROWS / 16][4], rights[OWN_COLUMNS / 16][4];                                                   \
    UNROLLED for (int r = 0; r < OWN_ROWS / 16; r++) LOAD_SQUARE(lefts[r], a, A, ownRow + 16 * r);               \
    UNROLLED for (int c = 0; c < OWN_COLUMNS / 16; c++) LOAD_SQUARE(rights[c], b, B, ownColumn + 16 * c);        \
    UNROLLED for (int r = 0; r < OWN_ROWS / 16; r++) UNROLLED for (int c = 0; c < OWN_COLUMNS / 8; c++) {        \
      MULTIPLY_ADD(totals[r][c], lefts[r], rights[c / 2][c % 2], rights[c / 2][c % 2 + 2]);                      \
    }                                                                                                            \
  }

// Where the item's runs of totals lie in the tile.
#define RUNS (OWN_ROWS / 8 * IN_ROW)
#define IN_ROW (OWN_COLUMNS / 8)
#define ROW_OF(run) (ownRow + run / IN_ROW * 8 + lane / 4)
#define COLUMN_OF(run) (ownColumn + run % IN_ROW * 8 + lane % 4 * 2)
#define TOTALS_OF(run) (totals[run / IN_ROW / 2][run % IN_ROW] + run / IN_ROW % 2 * 2)
