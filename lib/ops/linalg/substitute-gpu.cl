// Forward and back substitution on a GPU. A team solves for one Vector of right-hand sides, and each member keeps one row of
// that in its registers. At each step, one member finishes its unknown and hands it to the others.

// The steps whose entries of the triangle are loaded together. It divides TEAM.
#define STEPS 8

// Returns the member's unknown. `row` is its row of the triangle, from the first step's column on, and `own` is its step.
INLINE Vector solve_row(int n, global const Real* row, long stride, int own, Divisor pivot, Vector x, local volatile Vector* known) {
  for (int first = 0; first < n; first += STEPS) {
    Real entries[STEPS];
    UNROLLED for (int k = 0; k < STEPS; k++) entries[k] = first + k < own ? row[(first + k) * stride] : 0;
    UNROLLED for (int k = 0; k < STEPS; k++) {
      if (first + k == own) known[own] = x = quotient(x, pivot);
      meet();
      if (first + k < own) x -= entries[k] * known[first + k];
    }
  }
  return x;
}

// The same as in `substitute.cl`, for at most TEAM rows.
KERNEL substitute(uint count, int n, uint columns, int hasLower, int hasUpper, int isUnit, global const Real* t, long tStart,
                  long4 tStrides, global const int* pivots, global const Real* b, long bStart, long4 bStrides,
                  global Real* x, long xStart, long4 xStrides, global int* errorFlag, long errorFlagStart) {
  local Vector known[GROUP];
  const uint vectors = (columns + WIDTH - 1) / WIDTH;
  const long matrix = work_of_team(count) / vectors, v = work_of_team(count) % vectors;
  const int lanes = min(columns - v * WIDTH, (long)WIDTH), row = min(member(), n - 1);
  const int source = pivots ? row_before_swaps(row, pivots + matrix * n, 0, n) : row;
  Vector own = rows_of(v) == (Real)source ? (Vector)1 : (Vector)0;
  if (b) own = load_lanes(b + bStart + matrix * bStrides.x + source * bStrides.y + v * WIDTH * bStrides.z, bStrides.z, lanes);
  t += tStart + matrix * tStrides.x + row * tStrides.y;
  for (int isUpper = !hasLower; isUpper <= hasUpper; isUpper++) {
    const Real pivot = isUnit && isUpper == !hasLower ? 1 : t[row * tStrides.z];
    if (pivot == 0) atomic_max(errorFlag + errorFlagStart, SINGULAR);
    const int step = member() >= n ? -1 : isUpper ? n - 1 - row : row;
    own = solve_row(n, isUpper ? t + (n - 1) * tStrides.z : t, isUpper ? -tStrides.z : tStrides.z, step,
                    divisor_of(isinf(pivot) ? NAN : pivot), own, known + team_in_group() * TEAM);
  }
  if (member() < n && !is_spare(count))
    store_lanes(own, x + xStart + matrix * xStrides.x + row * xStrides.y + v * WIDTH * xStrides.z, xStrides.z, lanes);
}
