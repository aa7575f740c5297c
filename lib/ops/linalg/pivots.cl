// What is done with the pivots of an LU factorization of `n` rows.

// Makes the swaps of the rows from `from` up to `to`. An item takes one of each matrix's `columns`, which leave out the
// `skipped` from `from` on.
KERNEL swap_rows(uint count, int n, int from, int to, uint columns, int skipped, global const int* pivots, global Real* x,
                 long xStart, long4 xStrides) {
  if (is_idle(count)) return;
  const long matrix = team_id() / columns, column = team_id() % columns;
  x += xStart + matrix * xStrides.x + (column < from ? column : column + skipped) * xStrides.z;
  for (int row = from; row < to; row++) {
    const int other = pivots[matrix * n + row];
    const Real own = x[row * xStrides.y], theirs = x[other * xStrides.y];
    x[row * xStrides.y] = theirs;
    x[other * xStrides.y] = own;
  }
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
