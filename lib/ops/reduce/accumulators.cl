// An item keeps several accumulators, so that its loads and additions do not wait for each other. `argmax.cl` has the same
// functions for its own kind.

// The accumulators that a GPU's item deals the values of one line among.
#define WAYS 4

typedef struct {
  Accumulator values[ACCUMULATORS];
} Accumulators;

INLINE void clear_accumulator(Evaluator* e, Accumulators* acc, int k) { acc->values[k] = identity(e); }

INLINE void accumulate(Evaluator* e, Accumulators* acc, int k, Value value, int turn) {
  acc->values[k] = combine(e, acc->values[k], value);
}

INLINE Accumulator accumulated(const Accumulators* acc, int k, long firstIndex, long indexStep) { return acc->values[k]; }
