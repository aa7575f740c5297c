// The left-looking Cholesky factorization of a small matrix, in local memory. Only its lower triangle has any effect.

KERNEL cholesky(uint count, int n, global const Real* a, long aStart, long4 aStrides, global Real* lower, long lowerStart,
                long4 lowerStrides, global int* errorFlag, long errorFlagStart) {
  local Vector rooms[TEAMS * ROOM];
  if (is_idle(count)) return;
  const long matrix = work_of_team(count);
  const Panel l = load_panel(a + aStart + matrix * aStrides.x, aStrides, n, n, rooms);
  bool isDefinite = true;
  for (int j = 0; j < n; j++) {
    local Vector* column = column_of(l, j);
    for (int v = first_vector(j); v < vectors_for(n); v += TEAM)
      column[v] = less_earlier_columns(l, j, v, entry_of(l, j, 0), PITCH * WIDTH);
    meet();
    const Real square = *(local volatile Real*)entry_of(l, j, j);
    isDefinite &= square > 0 && square < INFINITY;
    const Real root = isDefinite ? sqrt(square) : NAN;
    meet();
    for (int v = member(); v < vectors_for(n); v += TEAM)
      column[v] = has_rows(v, j + 1, n) ? quotient(column[v], divisor_of(root)) : rows_of(v) == (Real)j ? (Vector)root : (Vector)0;
    meet();
  }
  if (!isDefinite && member() == 0) atomic_max(errorFlag + errorFlagStart, INDEFINITE);
  store_panel(l, lower + lowerStart + matrix * lowerStrides.x, lowerStrides, is_spare(count));
}
