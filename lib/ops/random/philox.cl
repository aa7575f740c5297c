// Philox4x32-10, from Salmon and others, "Parallel random numbers: as easy as 1, 2, 3" (2011).

static uint4 philox(uint4 counter, uint2 key) {
  uint a = counter.x, b = counter.y, c = counter.z, d = counter.w, low = key.x, high = key.y;
#pragma unroll
  for (int step = 0; step < 10; step++) {
    const ulong first = (ulong)0xD2511F53u * a, second = (ulong)0xCD9E8D57u * c;
    a = (uint)(second >> 32) ^ b ^ low;
    b = (uint)second;
    c = (uint)(first >> 32) ^ d ^ high;
    d = (uint)first;
    low += 0x9E3779B9u;
    high += 0xBB67AE85u;
  }
  return (uint4)(a, b, c, d);
}
