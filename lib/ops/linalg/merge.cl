// One level of Cuppen's divide and conquer, for tridiagonal matrices of `n` rows. A *block* of up to 2 * `halfSize` rows has
// two halves whose eigenvectors are known. In their basis it is D + rho z z', where D has their eigenvalues, the *poles*,
// and rho is the size of the entry that joins them. The kernels, in their order, find the eigenvectors U of that.
//
// A pole is a Real4: its value (x), its *weight* in z (y), and the cosine (z) and sine (w) of a rotation that deflated it.
// A deflated pole has no weight, and is an eigenvalue as it is. One that took no part in any rotation has the cosine 0.

// It takes about 5 as a rule.
#define MOST_ITERATIONS (sizeof(Real) == 4 ? 48 : 120)

// An item's `lanes` places, from `at` on, and the block that has them. All count from the start of the batch.
typedef struct {
  long at, first, end;
  int lanes;
  // The entry that joins the block's halves.
  Real joint;
} Places;

// An item takes `run` of each matrix's first `columns` places.
INLINE Places places_for(int n, int halfSize, int columns, int run, global const Real* beside) {
  const uint runs = (columns + run - 1) / run;
  const long start = (long)(team_id() / runs) * n;
  const int at = team_id() % runs * run, first = at & -(2 * halfSize);
  const Real joint = first + halfSize < n ? beside[start + first + halfSize - 1] : 0;
  const Places own = {start + at, start + first, start + min(first + 2 * halfSize, n), min(run, columns - at), joint};
  return own;
}

INLINE int run_for(int halfSize) { return min(2 * halfSize, WIDTH); }

// At the first level a half is one row, whose eigenvalue is its diagonal less what tearing it from its neighbours takes.
KERNEL tear(uint count, int n, global const Real* diagonal, global const Real* beside, global Real* values, global Real* vectors) {
  if (is_idle(count)) return;
  const uint at = team_id();
  values[at] = diagonal[at] - fabs(beside[at]) - (at % n > 0 ? fabs(beside[at - 1]) : 0);
  vectors[at] = 1;
}

// Sorts each block's poles, by counting. A row of `vectors` has the `halfSize` entries of its own half.
KERNEL sort_poles(uint count, int n, int halfSize, global const Real* beside, global const Real* values,
                  global const Real* vectors, global Real4* sorted, global int* origins) {
  if (is_idle(count)) return;
  const Places own = places_for(n, halfSize, n, run_for(halfSize), beside);
  // fmin takes a NaN for infinity. The ranks are then a permutation, whatever went before.
  Vector poles = fmin(load_lanes(values + own.at, 1, own.lanes), (Vector)INFINITY), ranks = 0;
  const Vector places = rows_of(0) + (Real)(own.at - own.first);
  _Pragma("unroll 4") for (int other = 0; other < own.end - own.first; other++) {
    const Real pole = fmin(values[own.first + other], (Real)INFINITY);
    ranks += pole < poles | (pole == poles & (Real)other < places) ? (Vector)1 : (Vector)0;
  }
  for (int lane = 0; lane < own.lanes; lane++) {
    const int origin = own.at - own.first + lane;
    const long middle = own.first + halfSize, to = own.first + (int)LANE(ranks, lane);
    const Real weight = own.joint == 0       ? 0
                        : origin < halfSize ? vectors[(middle - 1) * halfSize + origin]
                                            : sign(own.joint) * vectors[middle * halfSize + origin - halfSize];
    sorted[to] = (Real4)(values[own.at + lane], weight, 0, 0);
    origins[to] = origin;
  }
}

// An item takes a block. It drops each weight that is negligible, and rotates that of a pole into the next where they are close.
KERNEL deflate(uint count, int n, int halfSize, global const Real* beside, global const Real4* restrict sorted,
               global Real4* restrict poles) {
  if (is_idle(count)) return;
  const Places own = places_for(n, halfSize, n, 2 * halfSize, beside);
  const Real rho = fabs(own.joint), greatest = fmax(-sorted[own.first].x, sorted[own.end - 1].x);
  const Real tolerance = 2 * EPSILON * fmax(fmax(greatest, rho), (Real)1);
  long lastAt = -1;
  Real4 last = 0;
  for (long at = own.first; at < own.end; at++) {
    Real4 pole = sorted[at];
    if (!(rho * fabs(pole.y) > tolerance)) {
      poles[at] = (Real4)(pole.x, 0, 0, 0);
      continue;
    }
    const Real gap = pole.x - last.x, squares = last.y * last.y + pole.y * pole.y;
    if (lastAt >= 0 && fabs(gap * last.y * pole.y) <= tolerance * squares) {
      const Real weight = sqrt(squares), cosine = pole.y / weight, sine = last.y / weight, shift = sine * sine * gap;
      poles[lastAt] = (Real4)(last.x + shift, 0, cosine, sine);
      pole.xy = (Real2)(pole.x - shift, weight);
    } else if (lastAt >= 0) {
      poles[lastAt] = last;
    }
    last = (Real4)(pole.xy, 1, 0);
    lastAt = at;
  }
  if (lastAt >= 0) poles[lastAt] = last;
}

// The secular function 1 / rho + sum(z^2 / (d - x)) at x = origin + offset, as two sums: over the poles up to the root's
// own, and over the others. Each has a slope, which is scaled by the square of the distance to the nearest of its poles.
typedef struct {
  Vector below, above, slopeBelow, slopeAbove;
} Secular;

INLINE Secular secular_at(global const Real4* poles, Places own, Vector origin, Vector offset, Vector toOwn, Vector toNext) {
  Secular f = {0, 0, 0, 0};
  _Pragma("unroll 2") for (long at = own.first; at < own.end; at++) {
    const Real2 pole = poles[at].xy;
    if (pole.y == 0) continue;
    const Vector distance = (pole.x - origin) - offset, ratio = pole.y / distance;
    const Vector below = distance < (Real)0 ? ratio : (Vector)0, above = ratio - below;
    f.below += pole.y * below;
    f.above += pole.y * above;
    f.slopeBelow += (below * toOwn) * (below * toOwn);
    f.slopeAbove += (above * toNext) * (above * toNext);
  }
  return f;
}

// The root between 0 and `gap` of c - near / x + far / (gap - x), without cancellation.
INLINE Vector root_of_model(Vector c, Vector near, Vector far, Vector gap) {
  const Vector b = c * gap + near + far, skewed = c * gap - near + far, radical = sqrt(skewed * skewed + 4 * near * far);
  return b > (Real)0 ? 2 * near * gap / (b + radical) : (b - radical) / (2 * c);
}

// Each pole that has a weight has a root between itself and the next. That is kept as the nearer of the two (x) and an
// offset (y), so that its distance from every pole is exact to the last digits. The iteration is Li's "middle way", which
// bisection safeguards.
KERNEL find_roots(uint count, int n, int halfSize, global const Real* beside, global const Real4* poles, global Real2* roots,
                  global Real* values, global int* errorFlag, long errorFlagStart) {
  if (is_idle(count)) return;
  const Places own = places_for(n, halfSize, n, run_for(halfSize), beside);
  const Real rho = fabs(own.joint);
  const Vector pole = load_lanes((global const Real*)(poles + own.at), 4, own.lanes);
  const Mask isRoot = load_lanes((global const Real*)(poles + own.at) + 1, 4, own.lanes) != (Real)0;
  Vector next = INFINITY;
  _Pragma("unroll 4") for (long at = own.at; at < own.end; at++) {
    const Real2 other = poles[at].xy;
    next = (Vector)other.y != (Real)0 & other.x > pole & other.x < next ? (Vector)other.x : next;
  }
  // The last root is within rho z' z of its pole, and z' z is at most 2.
  const Mask isLast = isinf(next);
  const Vector gap = isLast ? (Vector)(5 * rho) : next - pole;
  // The root is at origin + direction * distance, and the distance is between `least` and `most`.
  Vector origin = pole, direction = 1, distance = gap / 2, least = 0, most = distance;
  Mask isOpen = isRoot;
  for (int iteration = 0; iteration < MOST_ITERATIONS && is_any(isOpen); iteration++) {
    const Vector toOwn = direction > (Real)0 ? distance : gap - distance, toNext = direction > (Real)0 ? gap - distance : distance;
    const Secular f = secular_at(poles, own, origin, direction * distance, toOwn, toNext);
    const Vector value = 1 / rho + f.below + f.above;
    if (iteration == 0) {
      origin = value < (Real)0 & !isLast ? next : origin;
      direction = value < (Real)0 & !isLast ? (Vector)-1 : direction;
    }
    const Mask isForward = direction > (Real)0, isTooFar = direction * value > (Real)0;
    most = isTooFar ? distance : most;
    least = isTooFar ? least : distance;
    const Vector c = direction * (value + f.slopeBelow / toOwn - f.slopeAbove / toNext);
    const Vector guess = root_of_model(c, isForward ? f.slopeBelow : f.slopeAbove, isForward ? f.slopeAbove : f.slopeBelow, gap);
    isOpen &= fabs(value) > 2 * EPSILON * (1 / rho - f.below + f.above);
    isOpen &= !(fabs(guess - distance) <= EPSILON * distance) & most - least > 2 * EPSILON * most;
    distance = isOpen ? (guess > least & guess < most ? guess : (least + most) / 2) : distance;
  }
  if (is_any(isOpen)) atomic_max(errorFlag + errorFlagStart, NOT_CONVERGED);
  const Vector offset = isRoot ? direction * distance : (Vector)0;
  origin = isRoot ? origin : pole;
  store_lanes(origin, (global Real*)(roots + own.at), 2, own.lanes);
  store_lanes(offset, (global Real*)(roots + own.at) + 1, 2, own.lanes);
  store_lanes(origin + offset, values + own.at, 1, own.lanes);
}

// Gu and Eisenstat's weights, for which the roots that were found are exact. They keep the eigenvectors orthogonal.
KERNEL reweigh(uint count, int n, int halfSize, global const Real* beside, global const Real4* poles, global const Real2* roots,
               global Real* weights) {
  if (is_idle(count)) return;
  const Places own = places_for(n, halfSize, n, run_for(halfSize), beside);
  const Vector pole = load_lanes((global const Real*)(poles + own.at), 4, own.lanes);
  const Vector weight = load_lanes((global const Real*)(poles + own.at) + 1, 4, own.lanes);
  Vector product = 1;
  _Pragma("unroll 2") for (long at = own.first; at < own.end; at++) {
    const Real2 other = poles[at].xy, root = roots[at];
    if (other.y != 0) product *= ((root.x - pole) + root.y) / (other.x == pole ? (Vector)fabs(own.joint) : other.x - pole);
  }
  store_lanes(weight != (Real)0 ? copysign(sqrt(fabs(product)), weight) : (Vector)0, weights + own.at, 1, own.lanes);
}

// An entry of the eigenvectors at these places of the block, before they are normalised and the rotations are undone.
INLINE Vector entry_for(Real pole, Real weight, int place, Vector places, Vector origins, Vector offsets) {
  const Vector ofDeflated = (Real)place == places ? (Vector)1 : (Vector)0;
  if (weight == 0) return ofDeflated;
  return offsets != (Real)0 ? weight * (offsets / ((pole - origins) - offsets)) : ofDeflated;
}

// Writes the `columns` of U for each block, with the rows in their order before the sort. At the last level, `order` gives the
// place that each column is for. Before that it is null.
KERNEL eigenvectors(uint count, int n, int halfSize, int columns, global const Real* beside, global const Real4* restrict poles,
                    global const int* restrict origins, global const Real2* roots, global const Real* restrict weights,
                    global const int* order, global Real* restrict u) {
  if (is_idle(count)) return;
  const Places own = places_for(n, halfSize, order ? columns : n, run_for(halfSize), beside);
  const int column = own.at - own.first, size = own.end - own.first;
  Vector places, rootOrigins, offsets;
  UNROLLED for (int lane = 0; lane < WIDTH; lane++) {
    const int wanted = column + min(lane, own.lanes - 1), place = order ? order[own.first / n * columns + wanted] : wanted;
    LANE(places, lane) = place;
    LANE(rootOrigins, lane) = roots[own.first + place].x;
    LANE(offsets, lane) = roots[own.first + place].y;
  }
  poles += own.first, origins += own.first, weights += own.first, u += own.first * columns + column;
  Vector squares = 0;
  _Pragma("unroll 2") for (int place = 0; place < size; place++) {
    const Vector entry = entry_for(poles[place].x, weights[place], place, places, rootOrigins, offsets);
    squares += entry * entry;
  }
  const Vector scale = 1 / sqrt(squares);
  // The entry of the last pole that had a weight is carried, since the rotation of the one before it may change it.
  Vector carried = 0;
  long carriedRow = -1;
  for (int place = size - 1; place >= 0; place--) {
    const Real4 pole = poles[place];
    const Vector entry = scale * entry_for(pole.x, weights[place], place, places, rootOrigins, offsets);
    if (pole.z == 0) {
      store_lanes(entry, u + (long)origins[place] * columns, 1, own.lanes);
    } else {
      if (carriedRow >= 0) store_lanes(pole.z * carried - pole.w * entry, u + carriedRow * columns, 1, own.lanes);
      carried = pole.w * carried + pole.z * entry;
      carriedRow = origins[place];
    }
  }
  if (carriedRow >= 0) store_lanes(carried, u + carriedRow * columns, 1, own.lanes);
}
