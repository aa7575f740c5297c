// What PTX's `ldmatrix` and `mma` do, for a device without them. These expand inside `multiply_stage`, and the items of a
// warp trade through its `stage`.

// Loops stay rolled, since a compiler for a CPU takes minutes over hundreds of barriers.
#define _Pragma(text)

#define ROOM_TO_IMITATE uint4 traded[GROUP]; uint2 tradedB[GROUP];

#define WORD_OF(owner, word) ((local uint*)&stage->traded[item - lane + (owner)])[word]
#define HALF_OF(owner, at) ((local ushort*)&stage->traded[item - lane + (owner)])[at]
#define VALUE_OF(words, owner, word, at) vload_half(2 * (word) + (at) % 2, (local half*)&stage->words[item - lane + (owner)])

#define LDMATRIX(to, from, suffix)                                                                   \
  do {                                                                                               \
    stage->traded[item] = *(from);                                                                   \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                    \
    for (int j = 0; j < 4; j++) {                                                                    \
      const int pair = 8 * j + lane % 4 * 2;                                                         \
      to[j] = sizeof(suffix) == 1 ? WORD_OF(8 * j + lane / 4, lane % 4)                              \
                                  : upsample(HALF_OF(pair + 1, lane / 4), HALF_OF(pair, lane / 4));  \
    }                                                                                                \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                    \
  } while (0)

#define MMA(c, a, b0, b1)                                                                            \
  stage->traded[item] = vload4(0, a);                                                                \
  stage->tradedB[item] = (uint2)(b0, b1);                                                            \
  barrier(CLK_LOCAL_MEM_FENCE);                                                                      \
  for (int j = 0; j < 4; j++) {                                                                      \
    for (int k = 0; k < 16; k++) {                                                                   \
      c[j] += VALUE_OF(traded, lane / 4 * 4 + k % 8 / 2, j / 2 + k / 8 * 2, k) *                     \
              VALUE_OF(tradedB, (lane % 4 * 2 + j % 2) * 4 + k % 8 / 2, k / 8, k);                   \
    }                                                                                                \
  }                                                                                                  \
  barrier(CLK_LOCAL_MEM_FENCE)
