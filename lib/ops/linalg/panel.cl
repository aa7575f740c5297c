// A *panel* is the few columns that one team factors. It is column-major, and each column is whole Vectors, the last of
// which may end in rubbish. In a program that IS_LOCAL, the team copies it to ROOM Vectors of local memory, where columns
// are PITCH apart. In any other the panel is too tall for that, and is worked on where it lies.

#if IS_LOCAL
#define SPACE local
#else
#define SPACE global
#endif

typedef struct {
  SPACE Vector* first;
  int pitch, rows, columns;
} Panel;

INLINE SPACE Vector* column_of(Panel a, int column) { return a.first + column * a.pitch; }
INLINE SPACE Real* entry_of(Panel a, int row, int column) { return (SPACE Real*)column_of(a, column) + row; }

// A member of a larger team has the loads of so many lines under way together.
#define LINES_IN_FLIGHT (TEAM == 1 ? 1 : TEAM < 32 ? 4 : 16)

// Copies between the panel and a matrix, in the order in which that lies in memory.
INLINE void transfer(Panel a, global Real* x, long4 strides, bool isLoad) {
  const bool isRowMajor = abs(strides.z) < abs(strides.y);
  const int length = isRowMajor ? a.columns : a.rows, lines = isRowMajor ? a.rows : a.columns;
  const int step = isRowMajor ? a.pitch * WIDTH : 1, lineStep = isRowMajor ? 1 : a.pitch * WIDTH;
  const long stride = isRowMajor ? strides.z : strides.y, lineStride = isRowMajor ? strides.y : strides.z;
  const int linesAtOnce = max(TEAM / length, 1);
  if (member() >= linesAtOnce * length) return;
  for (int first = member() / length; first < lines; first += LINES_IN_FLIGHT * linesAtOnce) {
    for (int at = member() % length; at < length; at += TEAM) {
      SPACE Real* own = (SPACE Real*)a.first + at * step;
      Real values[LINES_IN_FLIGHT];
      UNROLLED for (int k = 0; k < LINES_IN_FLIGHT; k++) {
        const int line = min(first + k * linesAtOnce, lines - 1);
        values[k] = isLoad ? x[line * lineStride + at * stride] : own[line * lineStep];
      }
      UNROLLED for (int k = 0; k < LINES_IN_FLIGHT; k++) {
        const int line = first + k * linesAtOnce;
        if (line < lines && isLoad) own[line * lineStep] = values[k];
        if (line < lines && !isLoad) x[line * lineStride + at * stride] = values[k];
      }
    }
  }
}

// `rooms` has a ROOM for each team. Unless the program IS_LOCAL, `x` is the panel itself.
INLINE Panel load_panel(global const Real* x, long4 strides, int rows, int columns, local Vector* rooms) {
#if IS_LOCAL
  const Panel a = {rooms + team_in_group() * ROOM, PITCH, rows, columns};
  for (int column = 0; WIDTH > 1 && column < columns; column++) column_of(a, column)[(rows - 1) / WIDTH] = 0;
  transfer(a, (global Real*)x, strides, true);
  meet();
#else
  const Panel a = {(global Vector*)x, strides.z / WIDTH, rows, columns};
#endif
  return a;
}

// The team has met since it last changed the panel.
INLINE void store_panel(Panel a, global Real* x, long4 strides, bool isSpare) {
  if (IS_LOCAL && !isSpare) transfer(a, x, strides, false);
}

// Stores the lanes of vector `v` from `row` on. Other members may be reading the earlier ones.
INLINE void store_from(int row, SPACE Vector* column, int v, Vector x) {
  if (WIDTH == 1 || v * WIDTH >= row) {
    column[v] = x;
  } else if (TEAM == 1) {
    column[v] = rows_of(v) >= (Real)row ? x : column[v];
  } else {
    UNROLLED for (int lane = 0; lane < WIDTH; lane++) {
      if (v * WIDTH + lane >= row) ((SPACE Real*)(column + v))[lane] = LANE(x, lane);
    }
  }
}

// Vector `v` of column `j`, less that of each earlier column times its factor.
INLINE Vector less_earlier_columns(Panel a, int j, int v, SPACE const Real* factors, int factorStride) {
  Vector x = column_of(a, j)[v];
  _Pragma("unroll 8") for (int k = 0; k < j; k++) x -= column_of(a, k)[v] * factors[k * factorStride];
  return x;
}
