// The operator that finds the first least or greatest element. A NaN beats every number.

typedef struct {
  long index;
  ELEMENT value;
} Candidate;

Candidate opencl_napi_candidate(long index, ELEMENT value) {
  Candidate candidate = {index, value};
  return candidate;
}

// Outside a macro, this comparison of integers makes the compiler print a warning.
#define IS_NAN(value) ((value) != (value))

Candidate opencl_napi_better(Candidate a, Candidate b) {
  const bool isTie = a.value == b.value || (IS_NAN(a.value) && IS_NAN(b.value));
  const bool isFirst = isTie ? a.index < b.index : a.value BEATS b.value || IS_NAN(a.value);
  return opencl_napi_candidate(isFirst ? a.index : b.index, isFirst ? a.value : b.value);
}

#define LANES 4
#define TOTAL Candidate
#define TOTAL_AT(i) opencl_napi_candidate(i, VALUE_AT(i))
#define COMBINE opencl_napi_better
#define IDENTITY opencl_napi_candidate(LONG_MAX, WORST)
#define OPERATOR_PROTOTYPES Candidate opencl_napi_better(Candidate, Candidate)
#define STORE(array, at, total) ((global long*)array)[at] = total.index
