// The LU factorization of a panel, with partial pivoting, in Crout's order: each step finishes a column of L and a row of U.

// Brings column `j` up to date from the diagonal down. Returns the size, the row and the value of the member's best pivot.
INLINE Real4 update_column(Panel a, int j) {
  Vector sizes = -1, rows = 0, values = 0;
  for (int v = first_vector(j); v < vectors_for(a.rows); v += TEAM) {
    const Vector x = less_earlier_columns(a, j, v, entry_of(a, 0, j), 1);
    store_from(j, column_of(a, j), v, x);
    const Vector size = isnan(x) ? (Vector)INFINITY : fabs(x);
    const Mask isBetter = has_rows(v, j, a.rows) & size > sizes;
    sizes = isBetter ? size : sizes;
    rows = isBetter ? rows_of(v) : rows;
    values = isBetter ? x : values;
  }
  Real4 best = (Real4)(-1, 0, 0, 0);
  UNROLLED for (int lane = 0; lane < WIDTH; lane++)
    best = combined(best, (Real4)(LANE(sizes, lane), LANE(rows, lane), LANE(values, lane), 0), false);
  return best;
}

INLINE void swap_in_panel(Panel a, int row, int other) {
  for (int column = member(); column < a.columns; column += TEAM) {
    const Real x = *entry_of(a, row, column);
    *entry_of(a, row, column) = *entry_of(a, other, column);
    *entry_of(a, other, column) = x;
  }
}

INLINE void update_row(Panel a, int j) {
  for (int column = j + 1 + member(); column < a.columns; column += TEAM) {
    Real x = *entry_of(a, j, column);
    _Pragma("unroll 8") for (int k = 0; k < j; k++) x -= *entry_of(a, j, k) * *entry_of(a, k, column);
    *entry_of(a, j, column) = x;
  }
}

// The panel is of a matrix of `n` rows, from `top` down. Row `j` was swapped with row `pivots[j]`, as in LAPACK.
// A pivot that is not finite becomes NaN, since dividing by it would give a finite answer that is wrong.
KERNEL lu(uint count, int n, int top, int columns, global const Real* a, long aStart, long4 aStrides, global Real* factors,
          long factorsStart, long4 factorsStrides, global int* pivots) {
  local Vector rooms[TEAMS * ROOM];
  local Real4 shared[TEAM > 1 ? GROUP : 1];
  if (is_idle(count)) return;
  const long matrix = work_of_team(count);
  const Panel panel = load_panel(a + aStart + matrix * aStrides.x, aStrides, n - top, columns, rooms);
  for (int j = 0; j < columns; j++) {
    const Real4 best = team_reduce(update_column(panel, j), shared, false);
    const Real pivot = best.x < INFINITY ? best.z : NAN;
    swap_in_panel(panel, j, best.y);
    if (member() == 0 && !is_spare(count)) pivots[matrix * n + top + j] = top + (int)best.y;
    meet();
    update_row(panel, j);
    const Divisor divisor = divisor_of(pivot == 0 ? 1 : pivot);
    SPACE Vector* column = column_of(panel, j);
    for (int v = first_vector(j); v < vectors_for(panel.rows); v += TEAM)
      store_from(j, column, v, rows_of(v) == (Real)j ? (Vector)pivot : quotient(column[v], divisor));
    meet();
  }
  store_panel(panel, factors + factorsStart + matrix * factorsStrides.x, factorsStrides, is_spare(count));
}
