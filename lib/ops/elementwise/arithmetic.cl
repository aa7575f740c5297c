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
float opencl_napi_neighbour(float value, int step) { return as_float(as_int(value) + step); }

// A quotient below 2^-125, which scaling would round a second time. It is a / b * 2^exponent, where a and b are fractions.
float opencl_napi_divide_tiny(float a, float b, int exponent) {
  const ulong dividend = (ulong)(a * 0x1p24f) << 27, divisor = b * 0x1p24f;
  // The last bit says whether anything was left over.
  const ulong quotient = dividend / divisor | (dividend % divisor != 0);
  const int dropped = min(-122 - exponent, 31);
  return as_float((uint)((quotient + (1UL << (dropped - 1)) - 1 + (quotient >> dropped & 1)) >> dropped));
}

float opencl_napi_divide(float dividend, float divisor) {
  if (!isfinite(dividend) || !isfinite(divisor) || dividend == 0 || divisor == 0) return dividend / divisor;
  int high, low;
  const float a = fabs(frexp(dividend, &high)), b = fabs(frexp(divisor, &low));
  const float signs = as_float(as_int(dividend) ^ as_int(divisor));
  if (high - low <= -126) return copysign(opencl_napi_divide_tiny(a, b, high - low), signs);
  float near = a / b;
  near += fma(-near, b, a) / b;
  const float rest = fma(-near, b, a), other = opencl_napi_neighbour(near, rest > 0 ? 1 : -1);
  return copysign(ldexp(fabs(fma(-other, b, a)) < fabs(rest) ? other : near, high - low), signs);
}

float opencl_napi_sqrt(float square) {
  if (!isfinite(square) || square <= 0) return sqrt(square);
  int exponent;
  float a = frexp(square, &exponent);
  if (exponent & 1) a *= 2;
  float near = sqrt(a);
  near += fma(-near, near, a) / (2 * near);
  const float above = opencl_napi_neighbour(near, 1), below = opencl_napi_neighbour(near, -1);
  return ldexp(fma(-near, above, a) > 0 ? above : fma(-near, below, a) <= 0 ? below : near, exponent >> 1);
}
#endif
