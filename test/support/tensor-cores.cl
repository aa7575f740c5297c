// What PTX's `ldmatrix` and `mma` do, for a device without them. The items of a warp trade through local memory.

// Loops stay rolled, since a compiler for a CPU takes minutes over hundreds of barriers.
#define _Pragma(text)

#define BEGIN_WARP                                  \
  local uint4 traded[GROUP];                        \
  local uint2 tradedRight[GROUP];                   \
  const int warpStart = item / 32 * 32

#define WORD_OF(owner, word) ((local uint*)&traded[warpStart + (owner)])[word]
#define HALF_OF(owner, at) ((local ushort*)&traded[warpStart + (owner)])[at]
#define VALUE_OF(words, owner, word, at) vload_half(2 * (word) + (at) % 2, (local half*)&words[warpStart + (owner)])

#define LOAD_MATRICES(to, from, manner)                                                                        \
  do {                                                                                                         \
    traded[item] = *(from);                                                                                    \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                              \
    for (int j = 0; j < 4; j++) {                                                                              \
      const int line = 8 * j + lane % 4 * 2;                                                                   \
      to[j] = sizeof(manner) == 1 ? WORD_OF(8 * j + lane / 4, lane % 4)                                        \
                                  : upsample(HALF_OF(line + 1, lane / 4), HALF_OF(line, lane / 4));            \
    }                                                                                                          \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                              \
  } while (0)

#define MULTIPLY_ADD(to, left, low, high)                                                                      \
  traded[item] = vload4(0, left);                                                                              \
  tradedRight[item] = (uint2)(low, high);                                                                      \
  barrier(CLK_LOCAL_MEM_FENCE);                                                                                \
  for (int j = 0; j < 4; j++) {                                                                                \
    for (int k = 0; k < 16; k++) {                                                                             \
      to[j] += VALUE_OF(traded, lane / 4 * 4 + k % 8 / 2, j / 2 + k / 8 * 2, k) *                              \
               VALUE_OF(tradedRight, (lane % 4 * 2 + j % 2) * 4 + k % 8 / 2, k / 8, k);                        \
    }                                                                                                          \
  }                                                                                                            \
  barrier(CLK_LOCAL_MEM_FENCE)
