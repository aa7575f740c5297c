// The functions of complex numbers. A program has this file once for each type of their parts.

// Smith's way, in which nothing is squared, and so nothing overflows before the quotient does.
PART2 opencl_napi_divide_PART2(PART2 a, PART2 b) {
  if (b.x == 0 && b.y == 0) return (PART2)(a.x == 0 ? NAN : a.x * INFINITY, a.y == 0 ? NAN : a.y * INFINITY);
  if (fabs(b.x) < fabs(b.y)) {
    a = (PART2)(a.y, -a.x);
    b = (PART2)(b.y, -b.x);
  }
  const PART ratio = b.y / b.x, room = fmax(fmax(fabs(a.x), fabs(a.y)), fabs(b.x)) > 0x1p100f ? 0.5f : 1;
  a *= room;
  b *= room;
  return (PART2)(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio);
}

PART2 opencl_napi_exp_PART2(PART2 z) {
  if (z.y == 0) return (PART2)(exp(z.x), z.y);
  if (z.x == -INFINITY && !isfinite(z.y)) return 0;
  const PART2 turn = (PART2)(cos(z.y), sin(z.y));
  const PART size = exp(z.x), root = exp(z.x / 2);
  return isinf(size) ? turn * root * root : turn * size;
}

PART2 opencl_napi_sqrt_PART2(PART2 z) {
  if (isinf(z.y)) return (PART2)(INFINITY, z.y);
  if (z.x == 0 && z.y == 0) return (PART2)(0, z.y);
  const PART scale = fmax(fabs(z.x), fabs(z.y)) > 1 ? 0.5f : 0x1p32f;
  const PART2 scaled = z * (scale * scale);
  const PART larger = sqrt((fabs(scaled.x) + hypot(scaled.x, scaled.y)) / 2) / scale, smaller = fabs(z.y) / (2 * larger);
  return z.x >= 0 ? (PART2)(larger, copysign(smaller, z.y)) : (PART2)(smaller, copysign(larger, z.y));
}

PART2 opencl_napi_log_PART2(PART2 z) {
  const PART larger = fmax(fabs(z.x), fabs(z.y)), smaller = fmin(fabs(z.x), fabs(z.y));
  // Some devices' atan2 of two very large numbers is 0.
  const PART room = smaller > 0x1p100f ? 0x1p-8f : 1, angle = atan2(z.y * room, z.x * room);
  if (larger == 0 || !isfinite(z.x) || !isfinite(z.y)) return (PART2)(log(hypot(z.x, z.y)), angle);
  // The size itself could overflow, and near 1 it would have lost the digits that its logarithm keeps.
  const bool isNearOne = larger > 0.5f && larger < 2;
  const PART ratio = smaller / larger, excess = isNearOne ? fma(smaller, smaller, (larger - 1) * (larger + 1)) : ratio * ratio;
  return (PART2)((isNearOne ? 0 : log(larger)) + log1p(excess) / 2, angle);
}

PART2 opencl_napi_times_PART2(PART2 a, PART2 b) { return (PART2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// A small whole power is a product, as in NumPy, and so is exact where that is.
PART2 opencl_napi_pow_PART2(PART2 z, PART2 w) {
  if (w.x == 0 && w.y == 0) return (PART2)(1, 0);
  if (z.x == 0 && z.y == 0) return (PART2)(w.x > 0 ? 0 : NAN);
  if (w.y != 0 || w.x != trunc(w.x) || fabs(w.x) >= 100)
    return opencl_napi_exp_PART2(opencl_napi_times_PART2(w, opencl_napi_log_PART2(z)));
  const int count = fabs(w.x), highest = 31 - clz(count);
  PART2 power = z;
  _Pragma("unroll") for (int bit = 5; bit >= 0; bit--) {
    if (bit < highest) power = opencl_napi_times_PART2(power, power);
    if (bit < highest && (count >> bit & 1)) power = opencl_napi_times_PART2(power, z);
  }
  return w.x < 0 ? opencl_napi_divide_PART2((PART2)(1, 0), power) : power;
}
