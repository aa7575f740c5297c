// What is done with the pivots of an LU factorization of `n` rows.

// Makes the swaps of the rows from `from` up to `to`. A team takes one of each matrix's `columns`, which leave out the
// `skipped` from `from` on.
KERNEL swap_rows(uint count, int n, int from, int to, uint columns, int skipped, global const int* pivots, global Real* x,
                 long xStart, long4 xStrides) {
  if (is_idle(count)) return;
  const long matrix = work_of_team(count) / columns, column = work_of_team(count) % columns;
  x += xStart + matrix * xStrides.x + (column < from ? column : column + skipped) * xStrides.z;
  pivots += matrix * n;
#if TEAM == 1
  for (int row = from; row < to; row++) {
    const int other = pivots[row];
    const Real own = x[row * xStrides.y], theirs = x[other * xStrides.y];
    x[row * xStrides.y] = theirs;
    x[other * xStrides.y] = own;
  }
#else
  // Several swaps are made at once, with a member for each of the two rows of each. Members that meet at a row store the same.
  for (int first = from; first < to; first += TEAM / 2) {
    const int end = min(first + TEAM / 2, to), swap = min(first + member() / 2, end - 1);
    const int row = member() % 2 ? pivots[swap] : swap;
    const Real moved = x[row_before_swaps(row, pivots, first, end) * xStrides.y];
    meet();
    x[row * xStrides.y] = moved;
    meet();
  }
#endif
}

// The product of the diagonal, whose exponent is kept apart so that nothing overflows on the way. A result may be null.
KERNEL determinant(uint count, int n, global const Real* factors, long factorsStart, long4 factorsStrides,
                   global const int* pivots, global Real* dets, global Real* signs, global Real* logs) {
  if (is_idle(count)) return;
  const long matrix = team_id();
  factors += factorsStart + matrix * factorsStrides.x;
  Real fraction = 0.5f;
  int exponent = 1;
  _Pragma("unroll 4") for (int j = 0; j < n; j++) {
    int own, carried;
    const Real pivot = frexp(factors[j * (factorsStrides.y + factorsStrides.z)], &own);
    fraction = frexp(fraction * (pivots[matrix * n + j] == j ? pivot : -pivot), &carried);
    exponent += own + carried;
  }
  const bool isOrdinary = fabs(fraction) > 0;
  if (dets) dets[matrix] = isOrdinary ? ldexp(fraction, exponent) : fabs(fraction);
  if (signs) signs[matrix] = isOrdinary ? sign(fraction) : fabs(fraction);
  if (logs) logs[matrix] = (log2(2 * fabs(fraction)) + (isOrdinary ? exponent - 1 : 0)) * LOG_OF_2;
}
