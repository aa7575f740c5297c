// Forward and back substitution with a triangle of at most SIDE rows. An item solves for one Vector of right-hand sides,
// which it keeps in local memory.

// The rows that share each load of an unknown.
#define ROWS 4

// Forward substitution. Back substitution is the same with every stride reversed. Returns whether it met a zero pivot.
INLINE bool forward(int n, global const Real* t, long rowStride, long columnStride, bool isUnit, local Vector* x, int step) {
  bool isSingular = false;
  for (int top = 0; top < n; top += ROWS) {
    global const Real* rows[ROWS];
    Vector sums[ROWS];
    UNROLLED for (int r = 0; r < ROWS; r++) {
      rows[r] = t + min(top + r, n - 1) * rowStride;
      sums[r] = x[min(top + r, n - 1) * step];
    }
    _Pragma("unroll 4") for (int k = 0; k < top; k++) {
      UNROLLED for (int r = 0; r < ROWS; r++) sums[r] -= rows[r][k * columnStride] * x[k * step];
    }
    UNROLLED for (int r = 0; r < ROWS; r++) {
      if (top + r < n) {
        UNROLLED for (int k = 0; k < r; k++) sums[r] -= rows[r][(top + k) * columnStride] * sums[k];
        if (!isUnit) {
          const Real pivot = rows[r][(top + r) * columnStride];
          isSingular |= pivot == 0;
          sums[r] = quotient(sums[r], divisor_of(isinf(pivot) ? NAN : pivot));
        }
        x[(top + r) * step] = sums[r];
      }
    }
  }
  return isSingular;
}

// Solves with the lower triangle of `t`, with the upper, or with one after the other. `isUnit` is of the first of those.
// Rows are first swapped by `pivots`, unless that is null. A null `b` is the identity. `x` may be `b`.
KERNEL substitute(uint count, int n, uint columns, int hasLower, int hasUpper, int isUnit, global const Real* t, long tStart,
                  long4 tStrides, global const int* pivots, global const Real* b, long bStart, long4 bStrides,
                  global Real* x, long xStart, long4 xStrides, global int* errorFlag, long errorFlagStart) {
  local Vector all[SIDE * GROUP];
  if (is_idle(count)) return;
  local Vector* own = all + get_local_id(0);
  const uint vectors = (columns + WIDTH - 1) / WIDTH;
  const long matrix = team_id() / vectors, v = team_id() % vectors;
  const int lanes = min(columns - v * WIDTH, (long)WIDTH);
  if (b) {
    b += bStart + matrix * bStrides.x + v * WIDTH * bStrides.z;
    _Pragma("unroll 4") for (int row = 0; row < n; row++) own[row * GROUP] = load_lanes(b + row * bStrides.y, bStrides.z, lanes);
  } else {
    for (int row = 0; row < n; row++) own[row * GROUP] = rows_of(v) == (Real)row ? (Vector)1 : (Vector)0;
  }
  for (int row = 0; pivots && row < n; row++) {
    const int other = pivots[matrix * n + row];
    const Vector theirs = own[other * GROUP];
    own[other * GROUP] = own[row * GROUP];
    own[row * GROUP] = theirs;
  }
  t += tStart + matrix * tStrides.x;
  for (int isUpper = !hasLower; isUpper <= hasUpper; isUpper++) {
    const int first = isUpper ? n - 1 : 0, direction = isUpper ? -1 : 1;
    if (forward(n, t + first * (tStrides.y + tStrides.z), direction * tStrides.y, direction * tStrides.z,
                isUnit && isUpper == !hasLower, own + first * GROUP, direction * GROUP))
      atomic_max(errorFlag + errorFlagStart, SINGULAR);
  }
  x += xStart + matrix * xStrides.x + v * WIDTH * xStrides.z;
  for (int row = 0; row < n; row++) store_lanes(own[row * GROUP], x + row * xStrides.y, xStrides.z, lanes);
}
