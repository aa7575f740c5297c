// Fills an array from blocks of 16 random bytes. FLOAT_BITS is 16, 32 or 64 for floats, and 0 for integers.

// Uniform floats from the high bits, and the radius of the Box-Muller transform, which makes two normal values from two.
#if FLOAT_BITS == 64
INLINE double2 uniform_of(uint4 bits) { return convert_double2(as_ulong2(bits) >> 11) * 0x1p-53; }
INLINE double radius_of(double uniform) { return sqrt(-2 * log(1 - uniform)); }
#elif FLOAT_BITS == 32
INLINE float4 uniform_of(uint4 bits) { return convert_float4(bits >> 8) * 0x1p-24f; }
INLINE float2 radius_of(float2 uniform) { return sqrt(-2 * log(1 - uniform)); }
#else
INLINE float4 radius_of(float4 uniform) { return sqrt(-2 * log(1 - uniform)); }
#endif

static uint4 distribute(uint4 bits) {
#if FLOAT_BITS == 0
  return bits;
#elif FLOAT_BITS == 16
  uint4 halves;
#if IS_NORMAL
  const float8 uniform = convert_float8(as_ushort8(bits)) * 0x1p-16f;
  const float4 radius = radius_of(uniform.lo);
  vstore_half8_rte((float8)(radius * cospi(2 * uniform.hi), radius * sinpi(2 * uniform.hi)), 0, (half*)&halves);
#else
  vstore_half8_rte(convert_float8(as_ushort8(bits) >> (ushort8)5) * 0x1p-11f, 0, (half*)&halves);
#endif
  return halves;
#elif !IS_NORMAL
  return as_uint4(uniform_of(bits));
#elif FLOAT_BITS == 32
  const float4 uniform = uniform_of(bits);
  float2 cosine;
  const float2 sine = sincos(2 * M_PI_F * uniform.hi, &cosine);
  return as_uint4(radius_of(uniform.lo).xyxy * (float4)(cosine, sine));
#else
  const double2 uniform = uniform_of(bits);
  double cosine;
  const double sine = sincos(2 * M_PI * uniform.y, &cosine);
  return as_uint4(radius_of(uniform.x) * (double2)(cosine, sine));
#endif
}

KERNEL random(long bytes, global uint4* out, ulong seed, ulong position) {
  const long first = (long)group_id() * TILE + get_local_id(0);
  const long end = min(first + TILE, (bytes + 15) / 16);
  for (long block = first; block < end; block += GROUP) {
    const ulong counter = position + block;
    const uint4 bits = philox((uint4)((uint)counter, (uint)(counter >> 32), 0, 0), as_uint2(seed));
    const union {
      uint4 whole;
      uchar bytes[16];
    } values = {distribute(bits)};
    if (16 * block + 16 <= bytes) {
      out[block] = values.whole;
    } else {
      UNROLLED for (int k = 0; k < 15; k++) {
        if (16 * block + k < bytes) ((global uchar*)out)[16 * block + k] = values.bytes[k];
      }
    }
  }
}
