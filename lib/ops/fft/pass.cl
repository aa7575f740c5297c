// How a pass of the four-step FFT finds, reads and writes its points, on any device.
//
// A *line* is the points of one transform. One of N points that is too long for fast memory takes several passes. A
// pass of length L transforms N / L short lines, which are the line's *parts*. Each pass but the first multiplies by
// twiddles before it transforms. In the code, `Line`, `lines` and LINES always mean parts. With one pass, the part is the
// whole line. The `order` says where the parts lie:
//
// - AUTOSORT is Stockham's. Part j reads the points j, j + N / L and so on. If D is the product of the earlier passes'
//   lengths, it writes result k to (j - j % D) * L + j % D + k * D. The last pass leaves the natural order.
// - SCRAMBLE works in place, and the last pass leaves the spectrum in digit-reversed order.
// - UNSCRAMBLE works in place too, from that order back to the natural one.
//
// Real-to-complex packing takes 2N reals as N complex numbers. Each point of their spectrum comes from a point of the
// packed one and its *twin*, which is as far from the line's end as it is from the start.
//
// `pass.ts` defines the orders and the formats of the arrays.

// Block floating point: a line whose magnitudes add up to more than LARGE is multiplied by SHRINK for the length of a
// pass. So no sum overflows, and a line of small numbers keeps all its digits.
#define LARGE 0x1p64f
#define SHRINK 0x1p-32f

// This is not `restrict`, with which NVIDIA's compiler puts each read off until its use, and then waits for it.
typedef global const Complex* Tables;

typedef struct {
  // Short lines are numbered along four axes. The first changes fastest, and the second is that of the parts. Strides
  // count reals, and the second is the distance between neighbouring points of a line.
  long4 inStrides, outStrides;
  uint4 counts;
  uint lines;
  // The points of a short line, and of the signal before it is padded for a convolution.
  uint length, signalLength;
  // The points of a line that the arrays have. Others are read as zeros, and are not written.
  uint inLength, outLength;
  // How far apart in the line the points of a part are.
  uint inSpacing, outSpacing;
  // The lengths of the passes before this one, the latest first, and then ones.
  uint8 earlier;
  // The places of tables. Those of four numbers are for `look_up_root`.
  uint4 twiddles, packingRoots;
  uint chirps, filter;
  // What the real and imaginary parts are multiplied by. An inverse transform conjugates at both ends.
  Complex inScale, outScale;
  uint order, inFormat, outFormat;
  // A pass that `isWhole` is the only one. One that `convolves` transforms, multiplies by the filter, and transforms
  // again.
  uint isWhole, hasTwiddles, hasInChirps, hasOutChirps, convolves;
} Pass;

// A short line. One past the last has no points.
// Never copy a Line or a Pass whole. NVIDIA's compiler 580 then keeps it in slow memory, and may lose a vector from it.
typedef struct {
  global const Real* in;
  global Real* out;
  uint firstIn, firstOut, inLength, outLength;
  // Its column in the table of twiddles.
  uint column;
  Complex outScale;
} Line;

INLINE Complex times(Complex a, Complex b) { return (Complex)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

INLINE Complex conjugate(Complex a) { return (Complex)(a.x, -a.y); }

// The twins of part j are in part N / L - j, so a last pass that unpacks takes the parts in those pairs.
INLINE bool is_paired(const Pass* pass) { return pass->outFormat == UNPACK && !pass->isWhole; }

// Removes the lowest digit of a mixed-radix number, and returns it.
INLINE uint take_digit(uint* number, uint radix) {
  const uint whole = *number;
  *number = whole < radix ? 0 : whole / radix;
  return whole - *number * radix;
}

INLINE uint reverse_digits(uint number, uint8 radices) {
  uint reversed = 0;
  for (; radices.s0 > 1; radices = radices.s12345670)
    reversed = reversed * radices.s0 + take_digit(&number, radices.s0);
  return reversed;
}

INLINE void place_part(const Pass* pass, Line* line, uint part) {
  if (is_paired(pass)) {
    const uint first = part / 2, second = first > 0 ? pass->outSpacing - first : 0;
    // A part that is its own pair is written once.
    if (part % 2 && first == second) line->outLength = 0;
    part = part % 2 ? second : first;
  }
  const uint block = part / pass->outSpacing, within = part - block * pass->outSpacing;
  line->firstOut = (part - within) * pass->length + within;
  line->firstIn = pass->order == AUTOSORT ? part : line->firstOut;
  line->column = pass->order == SCRAMBLE ? reverse_digits(block, pass->earlier) : within;
}

INLINE void find_line(const Pass* pass, global const Real* in, global Real* out, uint number, Line* line) {
  const bool exists = number < pass->lines;
  line->firstIn = line->firstOut = line->column = 0;
  line->inLength = exists ? pass->inLength : 0;
  line->outLength = exists ? pass->outLength : 0;
  line->outScale = pass->outScale;
  uint rest = exists ? number : 0;
  const uint inner = take_digit(&rest, pass->counts.s0);
  line->in = in + inner * pass->inStrides.s0;
  line->out = out + inner * pass->outStrides.s0;
  if (!pass->isWhole) place_part(pass, line, take_digit(&rest, pass->counts.s1));
  if (rest != 0) {
    const uint middle = take_digit(&rest, pass->counts.s2);
    line->in += middle * pass->inStrides.s2 + rest * pass->inStrides.s3;
    line->out += middle * pass->outStrides.s2 + rest * pass->outStrides.s3;
  }
}

// Here and below, a point is given as `first + by`. On a GPU `by` is a constant, so an item's points share one address.
INLINE global const Real* in_address(const Pass* pass, const Line* line, uint first, long by) {
  return line->in + first * pass->inStrides.s1 + by * pass->inStrides.s1;
}

INLINE global Real* out_address(const Pass* pass, const Line* line, uint first, long by) {
  return line->out + first * pass->outStrides.s1 + by * pass->outStrides.s1;
}

// `table` has the places of a coarse and a fine table, the bits of a column that index the second, and the first's
// width. A fine entry is a root less one. A short table has no such bits, and a fine entry of zero for each row.
INLINE Complex two_level_root(Tables tables, uint4 table, uint row, uint column) {
  const uint bits = table.s2;
  const Complex coarse = tables[table.s0 + row * table.s3 + (column >> bits)];
  return coarse + times(coarse, tables[table.s1 + (row << bits) + (column & ((1u << bits) - 1))]);
}

INLINE Complex look_up_root(Tables tables, uint4 table, uint row, uint column) {
  return table.s2 == 0 ? tables[table.s0 + row * table.s3 + column] : two_level_root(tables, table, row, column);
}

// Bluestein's chirp, for a point of the signal. It is symmetric, so the table of a long line has only the first half.
INLINE Complex look_up_chirp(const Pass* pass, Tables tables, uint first, uint by) {
  if (pass->isWhole) return (tables + pass->chirps + first)[by];
  return tables[pass->chirps + min(first + by, pass->signalLength - first - by)];
}

// A point of a packed spectrum and its twin give twice the spectra of the even and of the odd reals. The second is
// rotated by `root`, so that their sum is twice a point of the reals' spectrum. The same sum packs the conjugate of that
// spectrum.
INLINE Complex even_term(Complex point, Complex twin) { return point + conjugate(twin); }

INLINE Complex odd_term(Complex point, Complex twin, Complex root) {
  return times((Complex)(point.y + twin.y, twin.x - point.x), root);
}

INLINE Complex read_complex(const Pass* pass, const Line* line, uint first, uint by) {
  Complex value = 0;
  if (first + by < line->inLength) value = *(global const Complex*)in_address(pass, line, first, by);
  return value * pass->inScale;
}

// Reads a point of a short line. `format` is the pass's, as a constant where the caller can give one.
INLINE Complex read_point(const Pass* pass, Tables tables, const Line* line, uint format, uint index, uint offset) {
  const uint first = line->firstIn + index * pass->inSpacing, by = offset * pass->inSpacing, point = first + by;
  if (format == COMPLEX) return read_complex(pass, line, first, by);
  if (format == REALS) {
    Real value = 0;
    if (point < line->inLength) value = *in_address(pass, line, first, by);
    return (Complex)(value * pass->inScale.x, 0);
  }
  if (format == ONE_SIDED) {
    const Complex value = read_complex(pass, line, first, by);
    return point == 0 || 2 * point == pass->signalLength ? (Complex)(value.x, 0) : 2 * value;
  }
  Complex own, twin;
  if (format == PACK) {
    if (point >= pass->signalLength) return 0;
    own = read_complex(pass, line, first, by);
    twin = read_complex(pass, line, pass->signalLength - point, 0);
    if (point == 0) own.y = twin.y = 0;
  } else {
    own = read_complex(pass, line, point == pass->signalLength ? 0 : point, 0);
    twin = read_complex(pass, line, point == 0 ? 0 : pass->signalLength - point, 0);
  }
  return even_term(own, twin) + odd_term(own, twin, look_up_root(tables, pass->packingRoots, 0, point));
}

INLINE void write_point(const Pass* pass, const Line* line, uint index, uint offset, Complex value) {
  const uint first = line->firstOut + index * pass->outSpacing, by = offset * pass->outSpacing;
  value *= line->outScale;
  if (first + by >= line->outLength) return;
  if (pass->outFormat == REALS) *out_address(pass, line, first, by) = value.x;
  else *(global Complex*)out_address(pass, line, first, by) = value;
}

// Where the twin of a result is, among those of its own line or of its pair.
INLINE uint twin_index(const Pass* pass, const Line* line, uint index) {
  return line->column > 0 ? pass->length - 1 - index : index > 0 ? pass->length - index : 0;
}

INLINE Complex unpacking_root(const Pass* pass, Tables tables, const Line* line, uint index, uint offset) {
  if (pass->isWhole) return (tables + pass->packingRoots.s0 + index)[offset];
  return look_up_root(tables, pass->packingRoots, 0, line->firstOut + (index + offset) * pass->outSpacing);
}

// Writes the two points of the reals' spectrum that a result, up to the middle one, and its twin give.
INLINE void write_unpacked(const Pass* pass, const Line* line, uint index, uint offset, Complex own, Complex twin,
                           Complex root) {
  const uint first = line->firstOut + index * pass->outSpacing, by = offset * pass->outSpacing, point = first + by;
  const uint end = pass->isWhole ? pass->length : pass->signalLength;
  const Complex even = even_term(own, twin), odd = odd_term(own, twin, root);
  if (line->outLength > 0 && 2 * point <= end)
    *(global Complex*)out_address(pass, line, first, by) = (even + odd) * line->outScale;
  if (line->outLength > 0 && 2 * point < end)
    *(global Complex*)out_address(pass, line, end - first, -(long)by) = conjugate(even - odd) * line->outScale;
}

// A stage's twiddles are `radix - 1` rows of `columns`. A large prime's own roots follow them, in rows of
// `prime_width`.
INLINE Tables prime_roots(Tables twiddles, uint radix, uint columns) { return twiddles + (radix - 1) * columns; }

INLINE uint prime_width(uint radix) { return radix / 4 * 2 + MOST_PAIRS; }
