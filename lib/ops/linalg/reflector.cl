// A Householder reflector is I - v v', where v has the length sqrt(2), or is 0. So no factor tau goes with it.

// The one that takes a vector to (beta, 0, ..., 0). Its v is `head`, and then `scale` times the vector's tail.
typedef struct {
  Real beta, head, scale;
} Reflector;

// The matrix has been scaled to about 1, so a tail whose squares underflow is as good as 0.
INLINE Reflector reflector_for(Real first, Real squaresOfTail) {
  const bool isNeeded = !(squaresOfTail <= TINY);
  const Real norm = sqrt(first * first + squaresOfTail), beta = -copysign(norm, first);
  const Real scale = isNeeded ? rsqrt(norm * fabs(first - beta)) : 0;
  const Reflector made = {isNeeded ? beta : first, (first - beta) * scale, scale};
  return made;
}

// Vector `v` of the reflector whose head is in `row`, from that of what it reflects, which ends at `rows`.
INLINE Vector reflector_at(Reflector h, int row, int rows, int v, Vector x) {
  return has_rows(v, row + 1, rows) ? h.scale * x : rows_of(v) == (Real)row ? (Vector)h.head : (Vector)0;
}
