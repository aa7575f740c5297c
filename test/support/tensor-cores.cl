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

// A lane's pairs are steps `lane % 4` and four later. The bottom rows follow the top ones through the same room.
#define MMA_DOUBLES(c, top, bottom, b)                                                               \
  for (int j = 0; j < 4; j += 2) {                                                                   \
    stage->traded[item] = as_uint4(j == 0 ? top : bottom);                                           \
    for (int late = 0; late < 2; late++) {                                                           \
      stage->tradedB[item] = as_uint2(late ? b.y : b.x);                                             \
      barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
      for (int at = 0; at < 8; at++) {                                                               \
        const double2 pair = as_double2(stage->traded[item - lane % 4 + at / 2]);                    \
        const uint2 factor = stage->tradedB[item - lane + (lane % 4 * 2 + at % 2) * 4 + at / 2];     \
        c[j + at % 2] += (late ? pair.y : pair.x) * as_double(factor);                               \
      }                                                                                              \
      barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    }                                                                                                \
  }
