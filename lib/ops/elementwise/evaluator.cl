// How a kernel evaluates the user's expressions. It has EVALUATOR_PARAMETERS, begins with `Evaluator e = EVALUATOR`, and
// ends with `report_faults`. After this file, `evaluator.ts` writes those of these functions that the operation has:
//
//   value_at(&e, i), key_at(&e, i)      the expression and the key, `i` steps from where the cursors are
//   values_at(&e, i, count, results)    up to sixteen values from there on, in a program that HAS_LANES
//   identity(&e), combine(&e, a, b)     the operator of a reduction or a scan
//   finish(&e, a)                       the result that a last accumulator stands for

// Walks one *operand*: an array, or a coordinate. In a program that IS_FLAT, every operand's neighbours are 1 apart.
typedef struct {
  long at, step;
  long8 strides;
} Cursor;

#define FLAT_STRIDES ((long8)(0, 0, 0, 0, 0, 0, 0, 1))

INLINE long place(const Cursor* cursor, long i) { return cursor->at + i * cursor->step; }

typedef struct {
  Cursor cursors[OPERANDS];
  global int* errorFlag;
  // A fault's code is `firstCode` and the number of its bit in `faults`, from 1.
  int firstCode, faults;
  // The arrays and numbers that the expressions name.
  INPUT_FIELDS
} Evaluator;

// A work-item notes its faults and reports them once, since its loads could not be in flight across an atomic.
INLINE void report_faults(const Evaluator* e) {
#if MAY_FAULT
  if (e->faults != 0) atomic_max(e->errorFlag, e->firstCode + 32 - clz(e->faults));
#endif
}
