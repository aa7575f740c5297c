// Jacobi's method for a small square matrix A, in local memory. It keeps W = A V, and rotates pairs of columns of both.
// For the SVD it ends when those of W are orthogonal, which is Hestenes's one-sided method. For a matrix that IS_SYMMETRIC,
// it ends when V' W is diagonal.
//
// A *sweep* meets each pair once, in the rounds of a round-robin tournament. SHARERS members take each pair of a round.

#define MOST_SWEEPS 40

typedef struct {
  Panel w, v;
  // The square of A's Frobenius norm.
  Real squares;
} State;

// One member's share of the 2 x 2 matrix that a rotation is to make diagonal: its diagonal (x, y), and its corner (z).
INLINE Real4 share_of_pair(State s, int p, int q) {
  Vector pp = 0, qq = 0, pq = 0;
  for (int v = member() % SHARERS; v < vectors_for(s.w.rows); v += SHARERS) {
    const Vector wp = column_of(s.w, p)[v], wq = column_of(s.w, q)[v];
    const Vector leftP = IS_SYMMETRIC ? column_of(s.v, p)[v] : wp, leftQ = IS_SYMMETRIC ? column_of(s.v, q)[v] : wq;
    pp += leftP * wp;
    qq += leftQ * wq;
    pq += IS_SYMMETRIC ? leftP * wq + leftQ * wp : wp * wq;
  }
  return (Real4)(sum_of(pp), sum_of(qq), sum_of(pq) * (IS_SYMMETRIC ? 0.5f : 1), 0);
}

// In Rutishauser's form, whose rounding errors are small where the angle is.
INLINE void rotate_columns(Panel a, int p, int q, Real sine, Real halfTangent) {
  for (int v = member() % SHARERS; v < vectors_for(a.rows); v += SHARERS) {
    const Vector x = column_of(a, p)[v], y = column_of(a, q)[v];
    column_of(a, p)[v] = x - sine * (y + halfTangent * x);
    column_of(a, q)[v] = y + sine * (x - halfTangent * y);
  }
}

// Returns whether the corner was more than rounding errors explain. Smaller ones are rotated away too, while sweeps go on.
INLINE bool rotate_pair(State s, int p, int q, Real4 pair) {
  const Real corner = pair.z * pair.z, gap = pair.y - pair.x;
  const Real negligible = EPSILON * EPSILON / 16 * (IS_SYMMETRIC ? s.squares / (s.w.rows * s.w.rows) : pair.x * pair.y);
  if (!(corner > negligible && corner > TINY)) return false;
  const Real tangent = 2 * pair.z / (gap + copysign(sqrt(gap * gap + 4 * corner), gap));
  const Real secant = sqrt(1 + tangent * tangent);
  rotate_columns(s.w, p, q, tangent / secant, tangent / (1 + secant));
  rotate_columns(s.v, p, q, tangent / secant, tangent / (1 + secant));
  return corner > 4 * EPSILON * EPSILON * s.squares * (IS_SYMMETRIC ? 1 : fmax(pair.x, pair.y));
}

// The two columns of a pair in a round. The player `last` stays in its seat, and is no column if their number is odd.
INLINE int2 pair_in_round(int pair, int round, int last) {
  const int p = round + pair, q = round - pair;
  return (int2)(p < last ? p : p - last, pair == 0 ? last : q < 0 ? q + last : q);
}

// Returns whether one of the member's pairs needed its rotation. A team that `isDone` only keeps the others company.
INLINE bool sweep(State s, bool isDone, local volatile Real4* shared) {
  const int n = s.w.rows, last = (n - 1) | 1;
  bool wasNeeded = false;
  for (int round = 0; round < last; round++) {
#if TEAM == 1
    for (int pair = n % 2; 2 * pair <= last; pair++) {
      const int2 it = pair_in_round(pair, round, last);
      wasNeeded |= rotate_pair(s, it.x, it.y, share_of_pair(s, it.x, it.y));
    }
#else
    const int pair = member() / SHARERS;
    const int2 it = pair_in_round(pair, round, last);
    const bool isPlaying = !isDone && 2 * pair <= last && it.y < n;
    shared[get_local_id(0)] = isPlaying ? share_of_pair(s, it.x, it.y) : (Real4)0;
    meet();
    Real4 total = 0;
    UNROLLED for (int sharer = 0; sharer < SHARERS; sharer++) total += shared[get_local_id(0) / SHARERS * SHARERS + sharer];
    if (isPlaying) wasNeeded |= rotate_pair(s, it.x, it.y, total);
    meet();
#endif
  }
  return wasNeeded;
}

// Returns whether the team's matrix converged. All teams of a group make as many sweeps as the slowest needs.
INLINE bool converge(State s, local volatile Real4* shared, local volatile int* areDone) {
  bool isDone = false, isGroupDone = false;
  for (int sweeps = 0; sweeps < MOST_SWEEPS && !isGroupDone; sweeps++) {
    isGroupDone = isDone = team_reduce(sweep(s, isDone, shared) ? (Real4)1 : (Real4)0, shared, true).x == 0;
#if TEAM > 1 && TEAMS > 1
    if (member() == 0) areDone[team_in_group()] = isDone;
    meet();
    for (int team = 0; team < TEAMS; team++) isGroupDone &= areDone[team] != 0;
#endif
  }
  return isDone;
}

INLINE Real product_of(Panel a, Panel b, int column) {
  Vector sums = 0;
  for (int v = 0; v < vectors_for(a.rows); v++) sums += column_of(a, column)[v] * column_of(b, column)[v];
  return sum_of(sums);
}

// Stores a column with the length 1, or as 0 if it has next to none.
INLINE void store_normalised(Panel a, int column, global Real* to) {
  const Real squares = product_of(a, a, column), norm = squares > TINY ? sqrt(squares) : INFINITY;
  for (int row = 0; row < a.rows; row++) to[row * a.rows] = *entry_of(a, row, column) / norm;
}

// Gives the eigenvalues in ascending order, or the singular values in descending order. The columns of `right` and `left`
// are those of V and W in that order. Either may be null.
KERNEL jacobi(uint count, int n, global const Real* a, long aStart, long4 aStrides, global Real* values, global Real* right,
              global Real* left, global int* errorFlag, long errorFlagStart) {
  local Vector rooms[TEAMS * ROOM];
  local Real4 shared[TEAM > 1 ? GROUP : 1];
  local Real allValues[TEAMS * COLUMNS / 2];
  local int areDone[TEAMS];
  if (is_idle(count)) return;
  const long matrix = work_of_team(count);
  State s;
  s.v = s.w = load_panel(a + aStart + matrix * aStrides.x, aStrides, n, n, rooms);
  s.v.first = column_of(s.w, n);
  Real squares = 0;
  for (int column = member(); column < n; column += TEAM) {
    for (int v = 0; v < vectors_for(n); v++) column_of(s.v, column)[v] = rows_of(v) == (Real)column ? (Vector)1 : (Vector)0;
    squares += product_of(s.w, s.w, column);
  }
  s.squares = team_reduce((Real4)squares, shared, true).x;
  if (!converge(s, shared, areDone) && member() == 0) atomic_max(errorFlag + errorFlagStart, NOT_CONVERGED);

  local Real* own = allValues + team_in_group() * COLUMNS / 2;
  for (int column = member(); column < n; column += TEAM) {
    const Real ratio = product_of(IS_SYMMETRIC ? s.v : s.w, s.w, column) / product_of(s.v, s.v, column);
    own[column] = IS_SYMMETRIC ? ratio : sqrt(ratio);
  }
  meet();
  for (int column = member(); column < n && !is_spare(count); column += TEAM) {
    int rank = 0;
    for (int other = 0; other < n; other++)
      rank += own[other] == own[column] ? other < column : (own[other] < own[column]) == IS_SYMMETRIC;
    rank = min(rank, n - 1);
    values[matrix * n + rank] = own[column];
    if (right) store_normalised(s.v, column, right + matrix * n * n + rank);
    if (left) store_normalised(s.w, column, left + matrix * n * n + rank);
  }
}
