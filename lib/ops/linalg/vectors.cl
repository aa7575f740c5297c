// A Vector is WIDTH Reals, its *lanes*: several on a CPU, and as a rule one on a GPU. Comparing two gives a Mask.
//
// A batch of matrices reaches a kernel with its strides: from one matrix to the next (x), between rows (y) and between
// columns (z).

// Vector `v` of a column has the rows from `v * WIDTH` on. They are given as Reals, so that comparing them gives a Mask.
#if WIDTH == 8
INLINE Vector rows_of(int v) { return (Real)(v * WIDTH) + (Vector)(0, 1, 2, 3, 4, 5, 6, 7); }
INLINE Real sum_of(Vector x) {
  const Real4 four = x.lo + x.hi;
  return (four.x + four.z) + (four.y + four.w);
}
#elif WIDTH == 4
INLINE Vector rows_of(int v) { return (Real)(v * WIDTH) + (Vector)(0, 1, 2, 3); }
INLINE Real sum_of(Vector x) { return (x.x + x.z) + (x.y + x.w); }
#else
INLINE Vector rows_of(int v) { return v; }
INLINE Real sum_of(Vector x) { return x; }
#endif

#define LANE(vector, lane) ((Real*)&(vector))[lane]

INLINE Mask has_rows(int v, int from, int to) { return rows_of(v) >= (Real)from & rows_of(v) < (Real)to; }
INLINE int vectors_for(int length) { return (length + WIDTH - 1) / WIDTH; }

#if WIDTH == 1
INLINE bool is_any(Mask mask) { return mask != 0; }
#else
INLINE bool is_any(Mask mask) { return any(mask); }
#endif

// The lanes past `count` repeat the last one.
INLINE Vector load_lanes(global const Real* from, long stride, int count) {
#if WIDTH == 8
  if (count == WIDTH && stride == 1) return vload8(0, from);
#endif
  Vector x;
  UNROLLED for (int lane = 0; lane < WIDTH; lane++) LANE(x, lane) = from[min(lane, count - 1) * stride];
  return x;
}

INLINE void store_lanes(Vector x, global Real* to, long stride, int count) {
#if WIDTH == 8
  if (count == WIDTH && stride == 1) return vstore8(x, 0, to);
#endif
  UNROLLED for (int lane = 0; lane < WIDTH; lane++) {
    if (lane < count) to[lane * stride] = LANE(x, lane);
  }
}

// A divisor whose inverse has been worked out ahead.
typedef struct {
  Real value, inverse;
} Divisor;

INLINE Divisor divisor_of(Real value) {
  const Divisor made = {value, 1 / value};
  return made;
}

// A GPU divides slowly, so it multiplies by the inverse. One step of Newton's mends the last digits, without which two equal
// rows would not cancel.
INLINE Vector quotient(Vector x, Divisor by) {
#if IS_GPU
  const Vector rough = x * by.inverse, mended = fma(fma(-rough, (Vector)by.value, x), (Vector)by.inverse, rough);
  if (isnormal(by.inverse) && !is_any(!isfinite(mended))) return mended;
#endif
  return x / by.value;
}
