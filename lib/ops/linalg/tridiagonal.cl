// One step of Householder's reduction of a symmetric matrix to a tridiagonal one. It makes one pass over the rows that are
// left, which both applies the last step's reflector and multiplies by its own. Every team works out that reflector for itself.
//
// With p = A v, reflecting both sides gives A - v w' - w v', where w = p - (v' p / 2) v.

// The rows that share each load of v and w.
#define ROWS 4

// The last step's reflection, which the matrix has yet to get.
typedef struct {
  global const Vector *v, *p;
  Real halfProduct;
} Pending;

// No multiply-add is fused here, so that the matrix stays exactly symmetric.
INLINE Vector w_from(Pending last, Vector v, Vector p) {
#pragma OPENCL FP_CONTRACT OFF
  return p - last.halfProduct * v;
}

INLINE Vector reflected(Vector a, Real2 ofRow, Vector v, Vector w) {
#pragma OPENCL FP_CONTRACT OFF
  return a - (ofRow.x * w + ofRow.y * v);
}

// The entries of v (x) and w (y) for a row.
INLINE Real2 pending_for(Pending last, int row) {
  const Real v = ((global const Real*)last.v)[row];
  const Vector w = w_from(last, v, ((global const Real*)last.p)[row]);
  return (Real2)(v, LANE(w, 0));
}

INLINE Vector updated(Pending last, global const Vector* row, Real2 ofRow, int v) {
  return reflected(row[v], ofRow, last.v[v], w_from(last, last.v[v], last.p[v]));
}

// A matrix's `work` has rows of `pitch` Vectors that end in zeros. They are p of the even steps and of the odd ones, a row of
// zeros, and then one more. The matrix follows. Each step's v takes the row that the last step had finished with, so the
// reflectors end up in order, from the fourth row on.
KERNEL reduce_column(uint count, int n, int j, int pitch, int rowsPerTeam, global Vector* work, global Real* diagonal,
                     global Real* beside) {
  local Real4 shared[TEAM > 1 ? GROUP : 1];
  if (is_idle(count)) return;
  const int teams = max((n - j - 1 + rowsPerTeam - 1) / rowsPerTeam, 1), end = vectors_for(n);
  const long matrix = work_of_team(count) / teams;
  const int firstRow = j + 1 + work_of_team(count) % teams * rowsPerTeam;
  work += matrix * (n + 4) * pitch;
  global Vector* rows = work + 4 * pitch;
  global const Vector* own = rows + (long)j * pitch;
  Pending last = {own - 2 * pitch, work + (j + 1) % 2 * pitch, 0};

  Vector product = 0;
  for (int v = first_vector(j); v < end; v += TEAM) product += last.v[v] * last.p[v];
  last.halfProduct = team_reduce((Real4)sum_of(product), shared, true).x / 2;

  const Real2 ofOwn = pending_for(last, j);
  Vector entry = 0, first = 0, squares = 0;
  for (int v = first_vector(j); v < end; v += TEAM) {
    const Vector x = updated(last, own, ofOwn, v);
    entry += rows_of(v) == (Real)j ? x : (Vector)0;
    first += rows_of(v) == (Real)(j + 1) ? x : (Vector)0;
    squares += rows_of(v) > (Real)(j + 1) ? x * x : (Vector)0;
  }
  const Real4 found = team_reduce((Real4)(sum_of(entry), sum_of(first), sum_of(squares), 0), shared, true);
  const Reflector h = reflector_for(found.y, found.z);

  if (firstRow == j + 1) {
    for (int v = member(); v < end; v += TEAM)
      rows[(long)(j - 1) * pitch + v] = reflector_at(h, j + 1, n, v, updated(last, own, ofOwn, v));
    if (member() == 0) {
      diagonal[matrix * n + j] = found.x;
      beside[matrix * n + j] = h.beta;
    }
  }

  for (int top = firstRow; top < min(firstRow + rowsPerTeam, n); top += ROWS) {
    Real2 ofRows[ROWS];
    Vector sums[ROWS];
    UNROLLED for (int r = 0; r < ROWS; r++) {
      ofRows[r] = pending_for(last, min(top + r, n - 1));
      sums[r] = 0;
    }
    for (int v = first_vector(j + 1); v < end; v += TEAM) {
      const Vector lastV = last.v[v], lastW = w_from(last, lastV, last.p[v]);
      const Vector next = reflector_at(h, j + 1, n, v, reflected(own[v], ofOwn, lastV, lastW));
      Vector a[ROWS];
      UNROLLED for (int r = 0; r < ROWS; r++) a[r] = reflected(rows[(long)min(top + r, n - 1) * pitch + v], ofRows[r], lastV, lastW);
      UNROLLED for (int r = 0; r < ROWS; r++) {
        if (top + r < n) rows[(long)(top + r) * pitch + v] = a[r];
        sums[r] += a[r] * next;
      }
    }
    Real4 p = team_reduce((Real4)(sum_of(sums[0]), sum_of(sums[1]), sum_of(sums[2]), sum_of(sums[3])), shared, true);
    UNROLLED for (int r = 0; r < ROWS; r++) {
      if (member() == 0 && top + r < n) ((global Real*)(work + j % 2 * pitch))[top + r] = LANE(p, r);
    }
  }
}
