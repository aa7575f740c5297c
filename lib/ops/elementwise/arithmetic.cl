// The functions that typed expressions call.

// A power of an integer, to 64 bits.
ulong opencl_napi_power(ulong base, ulong exponent) {
  ulong power = 1;
  for (; exponent != 0; exponent >>= 1, base *= base) power *= exponent & 1 ? base : 1;
  return power;
}

// A quotient and a square root of floats, correctly rounded.
#ifdef EXACT_FLOAT
// The device rounds correctly in this type. If that is the wider one, it has so many bits that rounding twice does no harm.
float opencl_napi_divide(float a, float b) { return (EXACT_FLOAT)a / b; }
float opencl_napi_sqrt(float a) { return sqrt((EXACT_FLOAT)a); }
#else
// The device's answer is improved to within one place, and the exact remainders then say which neighbour is nearest.
// That is done on the fractions alone, whose remainders cannot underflow.
#define NEIGHBOUR(value, step) as_float(as_int(value) + (step))

float opencl_napi_divide(float dividend, float divisor) {
  if (!isnormal(dividend) || !isnormal(divisor)) return dividend / divisor;
  int high, low;
  const float a = frexp(dividend, &high), b = fabs(frexp(divisor, &low));
  float near = a / b;
  near += fma(-near, b, a) / b;
  const float rest = fma(-near, b, a), other = NEIGHBOUR(near, (rest > 0) == (a > 0) ? 1 : -1);
  return ldexp(fabs(fma(-other, b, a)) < fabs(rest) ? other : near, high - low) * sign(divisor);
}

float opencl_napi_sqrt(float square) {
  if (!isnormal(square) || square < 0) return sqrt(square);
  int exponent;
  float a = frexp(square, &exponent);
  if (exponent & 1) a *= 2;
  float near = sqrt(a);
  near += fma(-near, near, a) / (2 * near);
  const int step = fma(-near, NEIGHBOUR(near, 1), a) > 0 ? 1 : fma(-near, NEIGHBOUR(near, -1), a) <= 0 ? -1 : 0;
  return ldexp(NEIGHBOUR(near, step), exponent >> 1);
}
#endif
