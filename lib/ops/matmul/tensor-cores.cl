// The arithmetic of `gemm-gpu.cl` for halves and doubles, with PTX's `mma.sync`. The items of a warp have
// BLOCK_M x BLOCK_N accumulators between them, as fragments of 16 x 8, of which each item has four.

// A test defines these for a device that lacks the instructions, with room in a stage for the items to trade through.
#ifndef MMA
#define ROOM_TO_IMITATE
#define LDMATRIX(to, from, suffix)                                                              \
  __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4" suffix ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                   : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])                         \
                   : "r"((uint)(size_t)(from))                                                  \
                   : "memory")
#define MMA(c, a, b0, b1)                                                                                                     \
  __asm__("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
          : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])                                                                    \
          : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1))
#define MMA_DOUBLES(c, top, bottom, b)                                                                                       \
  __asm__("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
          : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])                                                                   \
          : "d"(top.x), "d"(bottom.x), "d"(top.y), "d"(bottom.y), "d"(b.x), "d"(b.y))
#endif

#define WARP 32
#define WARPS_ACROSS (TILE_N / BLOCK_N)
#define FRAGMENTS_ACROSS (BLOCK_N / 8)

// A stage has the lines that its operand has. A gap after each spreads the lines of a matrix over the banks.
// K-major doubles use no gap.
typedef struct {
  Vector a[TILE_M * TILE_K / WIDTH + (A_IS_K_MAJOR ? TILE_M : TILE_K)];
  Vector b[TILE_N * TILE_K / WIDTH + (B_IS_K_MAJOR ? TILE_N : TILE_K)];
  ROOM_TO_IMITATE
} Stage;

INLINE int pitch_of(int rows, bool isKMajor) { return (isKMajor ? TILE_K : rows) / WIDTH + (IS_HALF || !isKMajor); }

INLINE Vector load_aligned(global const Element* from) { return *(global const Vector*)from; }

INLINE void stage_vector(local Vector* staged, int rows, bool isKMajor, int line, int along, Vector vector) {
  staged[line * pitch_of(rows, isKMajor) + along / WIDTH] = vector;
}

INLINE int warp_row(int item) { return item / WARP / WARPS_ACROSS * BLOCK_M; }
INLINE int warp_column(int item) { return item / WARP % WARPS_ACROSS * BLOCK_N; }

#if IS_HALF
// A Vector has its eight halves as four words, since the compiler would otherwise take it apart.
INLINE Vector load_some(global const Element* from, int count) {
  ushort it[WIDTH];
  UNROLLED for (int j = 0; j < WIDTH; j++) it[j] = j < count ? from[j] : 0;
  return (Vector)(upsample(it[1], it[0]), upsample(it[3], it[2]), upsample(it[5], it[4]), upsample(it[7], it[6]));
}

// `ldmatrix` loads 16 rows for 16 steps of K, as four matrices of 8 x 8. Each lane names one line of one of them.
INLINE int line_for_lane(int rows, bool isKMajor, int row, int step, int lane) {
  const int pitch = pitch_of(rows, isKMajor);
  if (isKMajor) return (row + lane % 16) * pitch + step / 8 + lane / 16;
  return (step + lane / 16 * 8 + lane % 8) * pitch + row / 8 + lane / 8 % 2;
}

INLINE void multiply_stage(Real* accumulators, local Stage* stage, int item) {
  const int lane = item % WARP;
  UNROLLED for (int step = 0; step < TILE_K; step += 16) {
    uint as[BLOCK_M / 16][4], bs[BLOCK_N / 16][4];
    UNROLLED for (int r = 0; r < BLOCK_M / 16; r++) {
      local const Vector* line = stage->a + line_for_lane(TILE_M, A_IS_K_MAJOR, warp_row(item) + 16 * r, step, lane);
      if (A_IS_K_MAJOR) LDMATRIX(as[r], line, "");
      else LDMATRIX(as[r], line, ".trans");
    }
    UNROLLED for (int c = 0; c < BLOCK_N / 16; c++) {
      local const Vector* line = stage->b + line_for_lane(TILE_N, B_IS_K_MAJOR, warp_column(item) + 16 * c, step, lane);
      if (B_IS_K_MAJOR) LDMATRIX(bs[c], line, "");
      else LDMATRIX(bs[c], line, ".trans");
    }
    UNROLLED for (int r = 0; r < BLOCK_M / 16; r++) {
      UNROLLED for (int c = 0; c < FRAGMENTS_ACROSS; c++) {
        Real* fragment = accumulators + 4 * (r * FRAGMENTS_ACROSS + c);
        MMA(fragment, as[r], bs[c / 2][c % 2], bs[c / 2][c % 2 + 2]);
      }
    }
  }
}
#else
INLINE Vector load_some(global const Element* from, int count) { return (Vector)(count > 0 ? from[0] : 0, count > 1 ? from[1] : 0); }

// A lane's two steps of one of the eight rows from `first` on. Any two will do, as long as both operands take the same.
INLINE Vector pair_for_lane(local const Vector* staged, int rows, bool isKMajor, int first, int lane) {
  const int pitch = pitch_of(rows, isKMajor), row = first + lane / 4;
  if (isKMajor) return staged[row * pitch + lane % 4];
  local const Real* column = (local const Real*)(staged + lane % 4 * 2 * pitch) + row;
  return (Vector)(column[0], column[WIDTH * pitch]);
}

// A stage has eight steps.
INLINE void multiply_stage(Real* accumulators, local Stage* stage, int item) {
  const int lane = item % WARP;
  Vector bs[FRAGMENTS_ACROSS];
  UNROLLED for (int c = 0; c < FRAGMENTS_ACROSS; c++) {
    bs[c] = pair_for_lane(stage->b, TILE_N, B_IS_K_MAJOR, warp_column(item) + 8 * c, lane);
  }
  UNROLLED for (int r = 0; r < BLOCK_M / 16; r++) {
    const Vector top = pair_for_lane(stage->a, TILE_M, A_IS_K_MAJOR, warp_row(item) + 16 * r, lane);
    const Vector bottom = pair_for_lane(stage->a, TILE_M, A_IS_K_MAJOR, warp_row(item) + 16 * r + 8, lane);
    UNROLLED for (int c = 0; c < FRAGMENTS_ACROSS; c++) {
      Real* fragment = accumulators + 4 * (r * FRAGMENTS_ACROSS + c);
      MMA_DOUBLES(fragment, top, bottom, bs[c]);
    }
  }
}
#endif

// An item's share of a fragment is two runs of two, eight rows apart.
INLINE int row_of_run(uint run, int item) {
  return warp_row(item) + run / 2 / FRAGMENTS_ACROSS * 16 + run % 2 * 8 + item % WARP / 4;
}

INLINE int column_of_run(uint run, int item) { return warp_column(item) + run / 2 % FRAGMENTS_ACROSS * 8 + item % 4 * 2; }
