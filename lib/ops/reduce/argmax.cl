// The operator that finds the first greatest element, or with BEATS as `<` the first least. A NaN beats every number, and
// nothing is worse than WORST. The evaluator's first cursor counts the elements' indices.

typedef struct {
  long index;
  Value value;
  // Rusticl 22.3 garbles a struct in local memory whose members do not fill it.
#if VALUE_BYTES < 8
  int padding;
#endif
} Accumulator;

INLINE Accumulator candidate(long index, Value value) {
  const Accumulator made = {index, value};
  return made;
}

// Oclgrind warns that no integer is a NaN, even under `-w`.
#pragma clang diagnostic ignored "-Wtautological-compare"
INLINE bool is_better(Value a, Value b) { return (a BEATS b) | ((a != a) & (b == b)); }

INLINE Accumulator identity(Evaluator* e) { return candidate(LONG_MAX, WORST); }

INLINE Accumulator combine(Evaluator* e, Accumulator a, Accumulator b) {
  const bool isFirst = is_better(a.value, b.value) | (!is_better(b.value, a.value) & (a.index < b.index));
  return candidate(isFirst ? a.index : b.index, isFirst ? a.value : b.value);
}

INLINE Result finish(Evaluator* e, Accumulator best) { return best.index; }

// In place of `accumulators.cl`. An accumulator meets its elements in the order of their indices, and so needs to keep
// only the turn at which it met the best.
#define WAYS 1

typedef struct {
  Value best[ACCUMULATORS];
  int turns[ACCUMULATORS];
} Accumulators;

INLINE void clear_accumulator(Evaluator* e, Accumulators* acc, int k) {
  acc->best[k] = WORST;
  acc->turns[k] = 0;
}

INLINE void accumulate(Evaluator* e, Accumulators* acc, int k, Value value, int turn) {
  const Value old = acc->best[k];
  const int oldTurn = acc->turns[k];
  const bool isBetter = is_better(value, old);
  acc->turns[k] = isBetter ? turn : oldTurn;
  acc->best[k] = isBetter ? value : old;
}

// The accumulator met the element at `firstIndex` in turn 0, and each later turn's is `indexStep` further.
INLINE Accumulator accumulated(const Accumulators* acc, int k, long firstIndex, long indexStep) {
  return candidate(firstIndex + acc->turns[k] * indexStep, acc->best[k]);
}
