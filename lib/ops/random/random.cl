// Fills an array from blocks of 16 random bytes. FLOAT_BITS is 16, 32 or 64 for floats, and 0 for integers.

#if FLOAT_BITS == 64
#define UNIFORM(bits) (convert_double2(as_ulong2(bits) >> 11) * 0x1p-53)
#elif FLOAT_BITS == 32
#define UNIFORM(bits) (convert_float4(bits >> 8) * 0x1p-24f)
#endif

// The Box-Muller transform makes two normal values from two uniform ones.
#define RADIUS(uniform) sqrt(-2 * log(1 - uniform))

uint4 opencl_napi_shape(uint4 bits) {
#if FLOAT_BITS == 0
  return bits;
#elif FLOAT_BITS == 16
  uint4 halves;
#if IS_NORMAL
  const float8 uniform = convert_float8(as_ushort8(bits)) * 0x1p-16f;
  const float4 radius = RADIUS(uniform.lo);
  vstore_half8_rte((float8)(radius * cospi(2 * uniform.hi), radius * sinpi(2 * uniform.hi)), 0, (half*)&halves);
#else
  vstore_half8_rte(convert_float8(as_ushort8(bits) >> (ushort8)5) * 0x1p-11f, 0, (half*)&halves);
#endif
  return halves;
#elif !IS_NORMAL
  return as_uint4(UNIFORM(bits));
#elif FLOAT_BITS == 32
  const float4 uniform = UNIFORM(bits);
  float2 cosine;
  const float2 sine = sincos(2 * M_PI_F * uniform.hi, &cosine);
  return as_uint4(RADIUS(uniform.lo).xyxy * (float4)(cosine, sine));
#else
  const double2 uniform = UNIFORM(bits);
  double cosine;
  const double sine = sincos(2 * M_PI * uniform.y, &cosine);
  return as_uint4(RADIUS(uniform.x) * (double2)(cosine, sine));
#endif
}

KERNEL opencl_napi_random(long bytes, global void* out, ulong seed, ulong position) {
  const long first = get_group_id(0) * (long)TILE + get_local_id(0);
  const long end = min(first + TILE, (bytes + 15) / 16);
  for (long block = first; block < end; block += GROUP) {
    const ulong counter = position + block;
    const uint4 bits = opencl_napi_philox((uint4)((uint)counter, (uint)(counter >> 32), 0, 0), as_uint2(seed));
    const union {
      uint4 whole;
      uchar bytes[16];
    } values = {opencl_napi_shape(bits)};
    if (16 * block + 16 <= bytes) {
      ((global uint4*)out)[block] = values.whole;
    } else {
      UNROLLED for (int k = 0; k < 15; k++) {
        if (16 * block + k < bytes) ((global uchar*)out)[16 * block + k] = values.bytes[k];
      }
    }
  }
}
