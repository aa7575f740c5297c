// The Householder QR factorization of a panel of at most COLUMNS columns. The team is shared out among the columns that are
// left. One reduction for each step gives both the norm of its column and the products of that with all the others.

// The most members for a column, since each adds up what all of those found.
#define MOST_SHARERS 32
// A GPU needs several loads from global memory in flight.
#define LOADS (IS_LOCAL || !IS_GPU ? 1 : 4)

// One member's share of the product of column `j` with another, below the diagonal.
INLINE Real product_below(Panel a, int j, int column, int sharer, int sharers) {
  Vector sums = 0;
  _Pragma("unroll 4") for (int v = j / WIDTH + sharer; v < vectors_for(a.rows); v += sharers)
    sums += has_rows(v, j + 1, a.rows) ? column_of(a, j)[v] * column_of(a, column)[v] : (Vector)0;
  return sum_of(sums);
}

INLINE void reflect_column(Panel a, int j, Reflector h, int column, Real factor, int sharer, int sharers) {
  const int end = vectors_for(a.rows);
  for (int first = j / WIDTH + sharer; first < end; first += LOADS * sharers) {
    Vector reflected[LOADS];
    UNROLLED for (int k = 0; k < LOADS; k++) {
      const int v = first + k * sharers < end ? first + k * sharers : first;
      reflected[k] = column_of(a, column)[v] - factor * reflector_at(h, j, a.rows, v, column_of(a, j)[v]);
    }
    UNROLLED for (int k = 0; k < LOADS; k++) {
      if (first + k * sharers < end) column_of(a, column)[first + k * sharers] = reflected[k];
    }
  }
}

// Of a column's shares, the sum of the products (x), and the column's entry in the step's row (y).
INLINE Real2 total_of(local const volatile Real2* shares, int sharers) {
  Real2 total = shares[0];
  for (int sharer = 1; sharer < sharers; sharer++) total.x += shares[sharer].x;
  return total;
}

// `work` and `r` begin `above` rows over the panel. The panel becomes the reflectors, and its triangle goes to `r`. So do
// the rows over it, which become 0, so that the reflectors of several panels form one matrix.
KERNEL householder(uint count, int rows, int columns, int above, global Real* work, long workStart, long4 workStrides,
                   global Real* r, long rStart, long4 rStrides) {
  local Vector rooms[TEAMS * ROOM];
  local Real2 allShares[TEAMS * (TEAM > COLUMNS ? TEAM : COLUMNS)];
  local Real4 allReflectors[TEAMS * COLUMNS];
  if (is_idle(count)) return;
  local Real2* shares = allShares + team_in_group() * (TEAM > COLUMNS ? TEAM : COLUMNS);
  local Real4* reflectors = allReflectors + team_in_group() * COLUMNS;
  work += workStart + work_of_team(count) * workStrides.x + above * workStrides.y;
  r += rStart + work_of_team(count) * rStrides.x + above * rStrides.y;
  const Panel a = load_panel(work, workStrides, rows, columns, rooms);
  for (int j = 0; j < columns; j++) {
    const int sharers = clamp(TEAM / (columns - j), 1, MOST_SHARERS), sharer = member() % sharers;
    for (int column = j + member() / sharers; column < columns; column += TEAM)
      shares[(column - j) * sharers + sharer] = (Real2)(product_below(a, j, column, sharer, sharers), *entry_of(a, j, column));
    meet();
    const Real2 own = total_of(shares, sharers);
    const Reflector h = reflector_for(own.y, own.x);
    if (member() == 0) reflectors[j] = (Real4)(h.beta, h.head, h.scale, 0);
    for (int column = j + member() / sharers; column < columns; column += TEAM) {
      const Real2 theirs = total_of(shares + (column - j) * sharers, sharers);
      if (column > j) reflect_column(a, j, h, column, h.head * theirs.y + h.scale * theirs.x, sharer, sharers);
    }
    meet();
  }
  for (int j = member(); j < columns && !is_spare(count); j += TEAM) {
    _Pragma("unroll 4") for (int row = 0; row < j; row++) r[row * rStrides.y + j * rStrides.z] = *entry_of(a, row, j);
    r[j * (rStrides.y + rStrides.z)] = reflectors[j].x;
  }
  for (int at = member(); at < above * columns && !is_spare(count); at += TEAM) {
    const int row = at % above - above, j = at / above;
    r[row * rStrides.y + j * rStrides.z] = work[row * workStrides.y + j * workStrides.z];
    work[row * workStrides.y + j * workStrides.z] = 0;
  }
  meet();
  const int sharers = max(TEAM / columns, 1);
  for (int j = member() / sharers; j < columns; j += TEAM) {
    const Reflector h = {reflectors[j].x, reflectors[j].y, reflectors[j].z};
    for (int v = member() % sharers; v < vectors_for(rows); v += sharers)
      column_of(a, j)[v] = reflector_at(h, j, rows, v, column_of(a, j)[v]);
  }
  meet();
  store_panel(a, work, workStrides, is_spare(count));
}
