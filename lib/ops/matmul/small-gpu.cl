// Products of many matrices that are too small for GEMM's tiles. An item makes ROWS results of one column, from operands
// that its neighbours bring into the cache. It makes the last row again for each that lies past the edge.

KERNEL multiply_small(uint items, uint m, uint n, int k, Real alpha, Real beta, uint8 batchShape,
                      global const Element* a, long aStart, long8 aStrides,
                      global const Element* b, long bStart, long8 bStrides, global Element* out, long outStart) {
  const uint item = group_id() * GROUP + get_local_id(0), stripsDown = (m + ROWS - 1) / ROWS;
  if (item >= items) return;
  const uint strip = item / n, column = item - strip * n, matrix = strip / stripsDown, row = (strip - matrix * stripsDown) * ROWS;
  const long8 batch = leading_indices(matrix, batchShape);
  a += aStart + leading_offset(batch, aStrides);
  b += bStart + leading_offset(batch, bStrides) + column * bStrides.s6;
  Real sums[ROWS];
  UNROLLED for (int r = 0; r < ROWS; r++) sums[r] = 0;
  _Pragma("unroll 4") for (int step = 0; step < k; step++) {
    const Real factor = load(b + step * bStrides.s7);
    UNROLLED for (int r = 0; r < ROWS; r++) sums[r] += load(a + min(row + r, m - 1) * aStrides.s6 + step * aStrides.s7) * factor;
  }
  UNROLLED for (int r = 0; r < ROWS; r++) {
    if (row + r < m) update(out, outStart + ((long)matrix * m + row + r) * n + column, alpha * sums[r], beta);
  }
}
