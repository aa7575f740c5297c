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
