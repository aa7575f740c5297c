// The matrix product on a CPU. A slab of each operand is packed into *panels*, in which the few rows or columns that one
// step needs lie side by side. An item then keeps 6 rows of one panel's columns in registers.

#if GROUP == 1

#define VECTOR JOIN(REAL, PANEL)
#define EACH_ROW(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5)

// Each item packs PACKED steps of the depth for a run of 96 rows or columns. What lies past `size` is 0.
#define PACK(name, WIDTH)                                                                                               \
  KERNEL name(long size, int depth, uint8 counts, OPERAND(x), global void* panels) {                                    \
    const uint parts = (depth + PACKED - 1) / PACKED, blocks = (size + 95) / 96;                                        \
    const uint block = (uint)get_group_id(0) / parts % blocks, batch = (uint)get_group_id(0) / parts / blocks;          \
    const int from = (uint)get_group_id(0) % parts * PACKED, steps = min(depth - from, PACKED);                         \
    const long8 leading = opencl_napi_leading(batch, counts);                                                           \
    const long padded = (size + WIDTH - 1) / WIDTH * WIDTH, apart = xStrides.s6, next = xStrides.s7;                    \
    for (long first = block * 96L; first < min(block * 96L + 96, size); first += WIDTH) {                               \
      global const ELEMENT* in = FIRST_OF(x) + first * apart + from * next;                                             \
      global REAL* to = (global REAL*)panels + (batch * padded + first) * depth + from * WIDTH;                         \
      const int count = min(size - first, (long)WIDTH);                                                                 \
      if (count == WIDTH && apart == 1) PACK_STEPS(WIDTH, READ(in + k))                                                 \
      else if (count == WIDTH) PACK_STEPS(WIDTH, READ(in + k * apart))                                                  \
      else PACK_STEPS(WIDTH, k < count ? READ(in + k * apart) : 0)                                                      \
    }                                                                                                                   \
  }
#define PACK_STEPS(WIDTH, value)                                      \
  for (int step = 0; step < steps; step++, in += next, to += WIDTH) { \
    REAL values[WIDTH];                                               \
    UNROLLED for (int k = 0; k < WIDTH; k++) values[k] = value;       \
    UNROLLED for (int k = 0; k < WIDTH; k++) to[k] = values[k];       \
  }

PACK(opencl_napi_pack_rows, 6)
PACK(opencl_napi_pack_columns, PANEL)

#define CLEAR_ROW(r) VECTOR total##r = 0;
#define ADD_ROW(r) total##r += left[r] * right;
#define LEAVE_ROW(r) \
  if (row + r < m) opencl_napi_leave(total##r, to + (row + r) * n, width, isFirst, scale);

void opencl_napi_leave(VECTOR total, global REAL* to, int width, int isFirst, REAL scale) {
  if (width == PANEL) {
    JOIN(vstore, PANEL)((isFirst ? total : total + JOIN(vload, PANEL)(0, to)) * scale, 0, to);
  } else {
    REAL each[PANEL];
    JOIN(vstore, PANEL)(total, 0, each);
    for (int k = 0; k < width; k++) to[k] = (isFirst ? each[k] : each[k] + to[k]) * scale;
  }
}

// Each item adds CHUNK steps of the depth to 96 rows of one panel's totals.
KERNEL opencl_napi_product(long m, long n, int depth, uint batches, int isSymmetric, int isFirst, REAL scale,
                           global const void* rows, global const void* columns, global void* out, long start) {
  const uint panels = (n + PANEL - 1) / PANEL, blocks = (m + 95) / 96, strip = (uint)get_group_id(0) / panels;
  const uint panel = (uint)get_group_id(0) % panels, matrix = strip / blocks, batch = matrix % batches;
  const long firstRow = strip % blocks * 96L, column = (long)panel * PANEL;
  const int from = matrix / batches * CHUNK, steps = min(depth - from, CHUNK), width = min(n - column, (long)PANEL);
  const long end = min(firstRow + 96, isSymmetric ? column + width : m);
  global const VECTOR* rights = (global const VECTOR*)columns + ((long)batch * panels + panel) * depth + from;
  global REAL* to = (global REAL*)out + start + matrix * m * n + column;
  for (long row = firstRow; row < end; row += 6) {
    global const REAL* left = (global const REAL*)rows + (batch * ((m + 5) / 6 * 6) + row) * depth + from * 6;
    EACH_ROW(CLEAR_ROW)
    _Pragma("unroll 4") for (int step = 0; step < steps; step++, left += 6) {
      const VECTOR right = rights[step];
      EACH_ROW(ADD_ROW)
    }
    EACH_ROW(LEAVE_ROW)
  }
}

#endif
