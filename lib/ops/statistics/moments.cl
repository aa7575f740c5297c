// The operator that finds the sum of the squared deviations from the mean, by Chan, Golub and LeVeque's rule for joining
// two samples. Each mean is held as its distance from a *pivot*, one of the sample's own values, so a large offset costs
// no digits.

typedef struct {
  Value pivot;
  Real count, mean, squares;
  // Rusticl 22.3 garbles a struct in local memory whose members do not fill it.
#if NEEDS_PADDING
  Real padding;
#endif
} Accumulator;

INLINE Accumulator sample_of(Value pivot, Real count, Real mean, Real squares) {
  const Accumulator made = {pivot, count, mean, squares};
  return made;
}

INLINE Real difference(Value a, Value b) {
#if IS_INTEGER
  return (a < b ? -(Real)((ulong)b - (ulong)a) : (Real)((ulong)a - (ulong)b)) * (Real)SCALE;
#else
  return a - b;
#endif
}

INLINE Accumulator identity(Evaluator* e) { return sample_of(0, 0, 0, 0); }

INLINE Accumulator combine(Evaluator* e, Accumulator a, Accumulator b) {
  const Value pivot = a.count == 0 ? b.pivot : a.pivot;
  const Real count = a.count + b.count, squares = a.squares + b.squares;
  const Real share = a.count == 0 ? 1 : b.count / count;
  const Real gap = b.count == 0 ? 0 : difference(b.pivot, pivot) + (b.mean - a.mean);
  const Real between = a.count * share * gap * gap;
  return sample_of(pivot, count, a.mean + share * gap, isinf(squares) ? squares : squares + between);
}

INLINE Result finish(Evaluator* e, Accumulator all) { return all.squares; }

// In place of `accumulators.cl`. An accumulator takes so few values that it can add plain sums of their distances from
// its first.
#define WAYS 1

typedef struct {
  Value pivots[ACCUMULATORS];
  Real counts[ACCUMULATORS], sums[ACCUMULATORS], squares[ACCUMULATORS];
} Accumulators;

INLINE void clear_accumulator(Evaluator* e, Accumulators* acc, int k) {
  acc->pivots[k] = 0;
  acc->counts[k] = acc->sums[k] = acc->squares[k] = 0;
}

INLINE void accumulate(Evaluator* e, Accumulators* acc, int k, Value value, int turn) {
  const Value old = acc->pivots[k], pivot = acc->counts[k] == 0 ? value : old;
  const Real distance = difference(value, pivot);
  acc->pivots[k] = pivot;
  acc->counts[k] += 1;
  acc->sums[k] += distance;
  // An infinite value makes this NaN, so an infinity here is an overflow.
  acc->squares[k] += distance * distance + (value - value);
}

INLINE Accumulator accumulated(const Accumulators* acc, int k, long firstIndex, long indexStep) {
  const Real count = acc->counts[k], sum = acc->sums[k], squares = acc->squares[k];
  const Real mean = count == 0 ? 0 : sum / count;
  return sample_of(acc->pivots[k], count, mean, isinf(squares) ? squares : squares - sum * mean);
}
