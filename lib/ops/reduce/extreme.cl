// The operator that finds the first least or greatest element. A NaN beats every number.

typedef struct {
  long index;
  ELEMENT value;
  // Rusticl 22.3 garbles a struct in local memory whose members do not fill it.
#if ELEMENT_BYTES < 8
  int padding;
#endif
} Candidate;

Candidate opencl_napi_candidate(long index, ELEMENT value) {
  Candidate candidate = {index, value};
  return candidate;
}

#define IS_NAN(value) ((value) != (value))
#define IS_BETTER(a, b) (((a) BEATS (b)) | (IS_NAN(a) & !IS_NAN(b)))

Candidate opencl_napi_better(Candidate a, Candidate b) {
  const bool isFirst = IS_BETTER(a.value, b.value) | (!IS_BETTER(b.value, a.value) & (a.index < b.index));
  return opencl_napi_candidate(isFirst ? a.index : b.index, isFirst ? a.value : b.value);
}

#undef TOTAL
#define TOTAL Candidate
#define COMBINE opencl_napi_better
#undef IDENTITY
#define IDENTITY opencl_napi_candidate(LONG_MAX, opencl_napi_identity())
#define FINISH(total) total.index

// A slot meets its elements in the order of their indices, and so needs to keep only the turn at which it met the best.
#define SLOTS(count) \
  ELEMENT best[count]; \
  int turns[count]
#define CLEAR(k) (best[k] = opencl_napi_identity(), turns[k] = 0)
#define TAKE(k, given, turn)                       \
  {                                                \
    const ELEMENT value = given, old = best[k];    \
    const int oldTurn = turns[k];                  \
    const bool isBetter = IS_BETTER(value, old);   \
    turns[k] = isBetter ? (turn) : oldTurn;        \
    best[k] = isBetter ? value : old;              \
  }
#define TOTAL_OF(k, firstIndex, stride) opencl_napi_candidate((firstIndex) + turns[k] * (stride), best[k])
