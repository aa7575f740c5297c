// The LU factorization of a tall panel on a GPU, with partial pivoting. The team holds a *block* of BLOCK columns in its
// registers, of which each member has ROWS rows. Each block first gets the steps of the earlier blocks, and then has its own.
//
// No row moves here. Each only keeps count of its *place*, which is where the swaps so far would have put it.

typedef struct {
  Real entries[ROWS][BLOCK];
  // A row past the panel's end has the place -1, and so counts as finished.
  int places[ROWS];
} Rows;

INLINE int row_of(int r) { return r * TEAM + member(); }

// Hands the row at a place to the team.
INLINE void share_row(const Rows* own, int place, local volatile Real* shared) {
  UNROLLED for (int r = 0; r < ROWS; r++) {
    if (own->places[r] == place) {
      UNROLLED for (int c = 0; c < BLOCK; c++) shared[c] = own->entries[r][c];
    }
  }
  meet();
}

// Takes multiples of step j's pivot row from the rows below it. With a `shift` of 1, the block moves on by a column.
INLINE void eliminate(Rows* own, int j, const Real* multipliers, local const volatile Real* pivotRow, const int shift) {
  UNROLLED for (int c = shift; c < BLOCK; c++) {
    const Real above = pivotRow[c];
    UNROLLED for (int r = 0; r < ROWS; r++) {
      const Real entry = own->entries[r][c];
      own->entries[r][c - shift] = own->places[r] > j ? entry - multipliers[r] * above : entry;
    }
  }
}

// The size, the place and the value of the member's best pivot in the block's first column.
INLINE Real4 best_pivot(const Rows* own, int j) {
  Real4 best = (Real4)(-1, 0, 0, 0);
  UNROLLED for (int r = 0; r < ROWS; r++) {
    const Real x = own->entries[r][0], size = own->places[r] < j ? -1 : isnan(x) ? INFINITY : fabs(x);
    best = combined(best, (Real4)(size, own->places[r], x, 0), false);
  }
  return best;
}

// Like that of `lu.cl`, in place in a column-major panel. The swaps are left to `swap_rows`.
KERNEL lu(uint count, int n, int top, int columns, global Real* factors, long factorsStart, long4 factorsStrides,
          global int* pivots) {
  local Real4 shared[GROUP];
  // Steps take these in turn, which spares a barrier.
  local Real pivotRows[2][BLOCK];
  const int rows = n - top;
  factors += factorsStart + team_id() * factorsStrides.x;
  Rows own;
  Real multipliers[ROWS];
  UNROLLED for (int r = 0; r < ROWS; r++) own.places[r] = row_of(r) < rows ? row_of(r) : -1;
  for (int first = 0; first < columns; first += BLOCK) {
    UNROLLED for (int c = 0; c < BLOCK; c++) {
      global const Real* column = factors + min(first + c, columns - 1) * factorsStrides.z;
      UNROLLED for (int r = 0; r < ROWS; r++) own.entries[r][c] = row_of(r) < rows ? column[row_of(r)] : 0;
    }
    ROLLED for (int j = 0; j < first; j++) {
      UNROLLED for (int r = 0; r < ROWS; r++) multipliers[r] = row_of(r) < rows ? factors[j * factorsStrides.z + row_of(r)] : 0;
      share_row(&own, j, pivotRows[j % 2]);
      eliminate(&own, j, multipliers, pivotRows[j % 2], 0);
    }
    ROLLED for (int j = first; j < min(first + BLOCK, columns); j++) {
      const Real4 best = team_reduce(best_pivot(&own, j), shared, false);
      const Real pivot = best.x < INFINITY ? best.z : NAN;
      const Divisor divisor = divisor_of(pivot == 0 ? 1 : pivot);
      const int other = best.y;
      if (member() == 0) pivots[(long)team_id() * n + top + j] = top + other;
      UNROLLED for (int r = 0; r < ROWS; r++) {
        const int place = own.places[r] = own.places[r] == other ? j : own.places[r] == j ? other : own.places[r];
        multipliers[r] = place > j ? quotient(own.entries[r][0], divisor) : place == j ? pivot : own.entries[r][0];
        if (row_of(r) < rows) factors[j * factorsStrides.z + row_of(r)] = multipliers[r];
      }
      share_row(&own, j, pivotRows[j % 2]);
      eliminate(&own, j, multipliers, pivotRows[j % 2], 1);
    }
    meet();
  }
}
