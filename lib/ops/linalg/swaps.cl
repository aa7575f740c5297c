// The row that ends up in `row`, once each row from `from` up to `to` has been swapped with its pivot's.
INLINE int row_before_swaps(int row, global const int* pivots, int from, int to) {
  _Pragma("unroll 8") for (int j = to - 1; j >= from; j--) {
    const int other = pivots[j];
    row = row == j ? other : row == other ? j : row;
  }
  return row;
}
