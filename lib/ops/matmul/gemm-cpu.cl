// GEMM on a CPU, by Goto's method. A slab of K of each operand is packed into *panels*, in which the few rows that one
// step of K needs lie side by side: MR rows of A, or NR rows of B, which fill a Vector. The micro-kernel multiplies a
// panel of each, with its MR x NR accumulators in registers.

// Copies one step of K to a panel, with 0 in place of the rows past `count`. Loading all before storing any lets the
// compiler use vectors.
INLINE void pack_step(global const Element* from, long stride, int count, global Real* to, int width) {
  Real values[NR];
  UNROLLED for (int r = 0; r < NR; r++) values[r] = r < count ? load(from + r * stride) : 0;
  UNROLLED for (int r = 0; r < NR; r++) {
    if (r < width) to[r] = values[r];
  }
}

// An item packs PACKED_STEPS steps of K, for BLOCK_ROWS rows, into panels of `width` rows.
INLINE void pack(long rows, int k, uint8 batchShape, global const Element* x, long8 strides, global Real* panels, int width) {
  const uint parts = (k + PACKED_STEPS - 1) / PACKED_STEPS, blocks = (rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
  const uint part = group_id() % parts, block = group_id() / parts % blocks, batch = group_id() / parts / blocks;
  const int firstK = part * PACKED_STEPS, steps = min(k - firstK, PACKED_STEPS);
  const long paddedRows = (rows + width - 1) / width * width, firstRow = (long)block * BLOCK_ROWS;
  x += leading_offset(leading_indices(batch, batchShape), strides) + firstK * strides.s7;
  for (long row = firstRow; row < min(firstRow + BLOCK_ROWS, rows); row += width) {
    global const Element* from = x + row * strides.s6;
    global Real* to = panels + (batch * paddedRows + row) * k + firstK * width;
    const int count = min(rows - row, (long)width);
    // The usual cases have loops of their own, in which the compiler knows the stride or the count.
    if (count == width && strides.s6 == 1) {
      for (int step = 0; step < steps; step++, from += strides.s7, to += width) pack_step(from, 1, width, to, width);
    } else if (count == width) {
      for (int step = 0; step < steps; step++, from += strides.s7, to += width) pack_step(from, strides.s6, width, to, width);
    } else {
      for (int step = 0; step < steps; step++, from += strides.s7, to += width) pack_step(from, strides.s6, count, to, width);
    }
  }
}

KERNEL pack_a(long rows, int k, uint8 batchShape, global const Element* x, long xStart, long8 strides, global Real* panels) {
  pack(rows, k, batchShape, x + xStart, strides, panels, MR);
}

KERNEL pack_b(long rows, int k, uint8 batchShape, global const Element* x, long xStart, long8 strides, global Real* panels) {
  pack(rows, k, batchShape, x + xStart, strides, panels, NR);
}

#if NR == 16
INLINE Vector load_vector(global const Real* from) { return vload16(0, from); }
INLINE void store_vector(Vector value, global Real* to) { vstore16(value, 0, to); }
#else
INLINE Vector load_vector(global const Real* from) { return vload8(0, from); }
INLINE void store_vector(Vector value, global Real* to) { vstore8(value, 0, to); }
#endif

// sums = scale * accumulators + kept * sums, for the first `count` of a row.
void add_row(Vector accumulators, global Real* sums, int count, Real scale, Real kept) {
  accumulators *= scale;
  if (count == NR) {
    store_vector(kept == 0 ? accumulators : accumulators + kept * load_vector(sums), sums);
  } else {
    const Real* lanes = (const Real*)&accumulators;
    for (int c = 0; c < count; c++) sums[c] = kept == 0 ? lanes[c] : lanes[c] + kept * sums[c];
  }
}

// An item takes one split, of KC steps: it multiplies one panel of B by those of BLOCK_ROWS rows of A.
KERNEL gemm(long m, long n, int k, uint batches, uint8 batchShape, int isSymmetric, Real scale, Real kept,
            global const Real* a, long8 aStrides, global const Real* b, long8 bStrides, global Real* sums, long sumsStart,
            long2 gaps) {
  const uint panels = (n + NR - 1) / NR, blocks = (m + BLOCK_ROWS - 1) / BLOCK_ROWS;
  const uint strip = group_id() / panels, matrix = strip / blocks;
  const long firstRow = (long)(strip % blocks) * BLOCK_ROWS, column = (long)(group_id() % panels) * NR;
  const int firstK = matrix / batches * KC, steps = min(k - firstK, KC), columns = min(n - column, (long)NR);
  const long endRow = min(firstRow + BLOCK_ROWS, isSymmetric ? column + columns : m);
  const long8 batch = leading_indices(matrix % batches, batchShape);
  global const Vector* bPanel = (global const Vector*)(b + leading_offset(batch, bStrides) + column * k) + firstK;
  a += leading_offset(batch, aStrides) + firstK * MR;
  const long pitch = n + gaps.y;
  sums += sumsStart + matrix * (m * pitch + gaps.x) + column;
  for (long row = firstRow; row < endRow; row += MR) {
    global const Real* aPanel = a + row * k;
    Vector accumulators[MR];
    UNROLLED for (int r = 0; r < MR; r++) accumulators[r] = 0;
    _Pragma("unroll 4") for (int step = 0; step < steps; step++, aPanel += MR) {
      UNROLLED for (int r = 0; r < MR; r++) accumulators[r] += aPanel[r] * bPanel[step];
    }
    UNROLLED for (int r = 0; r < MR; r++) {
      if (row + r < m) add_row(accumulators[r], sums + (row + r) * pitch, columns, scale, kept);
    }
  }
}
