// An item keeps several accumulators, each in a *slot*, so that its loads and additions do not wait for each other.
// `argmax.cl` has the same functions for its own kind of slot.

// The slots that a GPU's item deals the values of one line among.
#define WAYS 4

typedef struct {
  Accumulator values[SLOTS];
} Slots;

INLINE void clear_slot(Evaluator* e, Slots* slots, int k) { slots->values[k] = identity(e); }

INLINE void take(Evaluator* e, Slots* slots, int k, Value value, int turn) {
  slots->values[k] = combine(e, slots->values[k], value);
}

INLINE Accumulator slot_result(const Slots* slots, int k, long firstIndex, long indexStep) { return slots->values[k]; }
