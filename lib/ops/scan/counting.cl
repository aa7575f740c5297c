// The operator for a `scan_group` of counts. It needs no evaluator.

typedef uint Accumulator;

INLINE uint identity(Evaluator* none) { return 0; }

INLINE uint combine(Evaluator* none, uint a, uint b) { return a + b; }
