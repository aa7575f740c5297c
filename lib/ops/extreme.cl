// The operator that finds the first least or greatest element. A NaN beats every number.

typedef struct {
  long index;
  ELEMENT value;
} Candidate;

Candidate opencl_napi_candidate(long index, ELEMENT value) {
  Candidate candidate = {index, value};
  return candidate;
}

#define IS_NAN(value) ((value) != (value))

Candidate opencl_napi_better(Candidate a, Candidate b) {
  const bool isTie = a.value == b.value || (IS_NAN(a.value) && IS_NAN(b.value));
  const bool isFirst = isTie ? a.index < b.index : a.value BEATS b.value || IS_NAN(a.value);
  return opencl_napi_candidate(isFirst ? a.index : b.index, isFirst ? a.value : b.value);
}

#define LANES 4
#undef TOTAL
#define TOTAL Candidate
#define TOTAL_AT(i) opencl_napi_candidate(i, VALUE_AT(i))
#define COMBINE opencl_napi_better
#undef IDENTITY
#define IDENTITY opencl_napi_candidate(LONG_MAX, opencl_napi_identity())
#define FINISH(total) total.index
