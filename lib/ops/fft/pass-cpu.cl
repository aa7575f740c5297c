// A pass on a CPU: a mixed-radix Stockham autosort FFT between two private buffers. An item transforms LINES short
// lines at once, one in each lane of its vectors. One program serves every length.

// One point of each line.
typedef struct {
  Lanes re, im;
} Points;

// A stage has `stride * columns` butterflies. `stride` is the product of the radices before it.
typedef struct {
  const Points* from;
  Points* to;
  Tables twiddles;
  int stride, columns;
} Stage;

INLINE Points gather(const Complex* each) {
  const BothLanes both = LOAD_BOTH_LANES(0, (const Real*)each);
  return (Points){both.even, both.odd};
}

INLINE Complex lane_of(const Points* points, int lane) {
  return (Complex)(((const Real*)&points->re)[lane], ((const Real*)&points->im)[lane]);
}

INLINE Points lanes_times(Points a, Points b) { return (Points){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }

INLINE Points lanes_conjugate(Points a) { return (Points){a.re, -a.im}; }

INLINE Points get_point(const Stage* stage, int column, int within, int k) {
  return stage->from[within + stage->stride * (column + k * stage->columns)];
}

INLINE void put_result(const Stage* stage, int radix, int column, int within, int k, Points result) {
  if (k > 0 && column > 0) {
    const Complex twiddle = stage->twiddles[(k - 1) * stage->columns + column];
    result = lanes_times(result, (Points){(Lanes)twiddle.x, (Lanes)twiddle.y});
  }
  stage->to[within + stage->stride * (radix * column + k)] = result;
}

// `radix` is a constant.
INLINE void radix_stage(const Stage* stage, int radix) {
  for (int column = 0; column < stage->columns; column++) {
    for (int within = 0; within < stage->stride; within++) {
      Lanes re[LARGEST_RADIX], im[LARGEST_RADIX];
      UNROLLED for (int k = 0; k < LARGEST_RADIX; k++) {
        if (k >= radix) continue;
        const Points point = get_point(stage, column, within, k);
        re[k] = point.re, im[k] = point.im;
      }
      butterfly(radix, re, im);
      UNROLLED for (int k = 0; k < LARGEST_RADIX; k++)
        if (k < radix) put_result(stage, radix, column, within, k, (Points){re[k], im[k]});
    }
  }
}

// A direct DFT of a larger prime. Results k and radix - k share their terms, and this takes two such pairs from `first`
// on.
INLINE void prime_results(const Stage* stage, int radix, int column, int within, int first) {
  Points evens[2], odds[2];
  UNROLLED for (int pair = 0; pair < 2; pair++) {
    evens[pair] = get_point(stage, column, within, 0);
    odds[pair] = (Points){(Lanes)0, (Lanes)0};
  }
  Tables roots = prime_roots(stage->twiddles, radix, stage->columns) + first;
  for (int j = 1; j <= radix / 2; j++, roots += prime_width(radix)) {
    const Points low = get_point(stage, column, within, j), high = get_point(stage, column, within, radix - j);
    UNROLLED for (int pair = 0; pair < 2; pair++) {
      evens[pair].re += (low.re + high.re) * roots[pair].x, evens[pair].im += (low.im + high.im) * roots[pair].x;
      odds[pair].re += (low.re - high.re) * roots[pair].y, odds[pair].im += (low.im - high.im) * roots[pair].y;
    }
  }
  UNROLLED for (int pair = 0; pair < 2; pair++) {
    const int k = first + pair;
    const Points even = evens[pair], odd = odds[pair];
    if (k > radix / 2) continue;
    put_result(stage, radix, column, within, k, (Points){even.re - odd.im, even.im + odd.re});
    if (k > 0) put_result(stage, radix, column, within, radix - k, (Points){even.re + odd.im, even.im - odd.re});
  }
}

void run_stage(const Points* from, Points* to, Tables twiddles, int radix, int stride, int columns) {
  const Stage stage = {from, to, twiddles, stride, columns};
  switch (radix) {
    case 2: radix_stage(&stage, 2); break;
    case 3: radix_stage(&stage, 3); break;
    case 4: radix_stage(&stage, 4); break;
    case 5: radix_stage(&stage, 5); break;
    case 6: radix_stage(&stage, 6); break;
    case 7: radix_stage(&stage, 7); break;
    case 8: radix_stage(&stage, 8); break;
    default:
      for (int column = 0; column < columns; column++)
        for (int within = 0; within < stride; within++)
          for (int first = 0; first <= radix / 2; first += 2) prime_results(&stage, radix, column, within, first);
  }
}

// Whether the pass reads, or writes, no point past the end of an array's line.
INLINE bool covers(const Pass* pass, uint arrayLength) { return arrayLength >= pass->length * pass->counts.s1; }

INLINE void hold(Points points, Points* place, Lanes* magnitudes) {
  *place = points;
  *magnitudes += fabs(points.re) + fabs(points.im);
}

// `format` is a constant.
INLINE void read_as(const Pass* pass, Tables tables, const Line* lines, uint format, Points* held, Lanes* sums) {
  for (int k = 0; k < pass->length; k++) {
    Complex each[LINES];
    UNROLLED for (int lane = 0; lane < LINES; lane++) each[lane] = read_point(pass, tables, lines + lane, format, k, 0);
    hold(gather(each), held + k, sums);
  }
}

// Adds the magnitudes of each line's parts to `sums`.
INLINE void read_lines(const Pass* pass, Tables tables, const Line* lines, Points* held, Lanes* sums) {
  Complex each[LINES];
  if (pass->inFormat == COMPLEX && covers(pass, lines[LINES - 1].inLength)) {
    for (int k = 0; k < pass->length; k++) {
      UNROLLED for (int lane = 0; lane < LINES; lane++)
        each[lane] = *(Tables)in_address(pass, lines + lane, lines[lane].firstIn, k * pass->inSpacing);
      const Points points = gather(each);
      hold((Points){points.re * pass->inScale.x, points.im * pass->inScale.y}, held + k, sums);
    }
  } else if (pass->inFormat == COMPLEX) {
    read_as(pass, tables, lines, COMPLEX, held, sums);
  } else if (pass->inFormat == REALS) {
    read_as(pass, tables, lines, REALS, held, sums);
  } else if (pass->inFormat == PACK) {
    read_as(pass, tables, lines, PACK, held, sums);
  } else {
    for (int k = 0; k < pass->length; k++) {
      ROLLED for (int lane = 0; lane < LINES; lane++)
        each[lane] = read_point(pass, tables, lines + lane, pass->inFormat, k, 0);
      hold(gather(each), held + k, sums);
    }
  }
}

// A pass with chirps reads and writes its parts at the same points. Those past the signal get any chirp.
INLINE void apply_chirps(const Pass* pass, Tables tables, const Line* lines, bool conjugates, Points* held) {
  for (int k = 0; k < pass->length; k++) {
    Complex each[LINES];
    UNROLLED for (int lane = 0; lane < LINES; lane++)
      each[lane] = look_up_chirp(pass, tables, min(lines[lane].firstIn + k * pass->inSpacing, pass->signalLength - 1), 0);
    held[k] = lanes_times(conjugates ? lanes_conjugate(held[k]) : held[k], gather(each));
  }
}

INLINE void apply_twiddles(const Pass* pass, Tables tables, const Line* lines, Points* held) {
  for (int k = 1; k < pass->length; k++) {
    Complex each[LINES];
    UNROLLED for (int lane = 0; lane < LINES; lane++)
      each[lane] = look_up_root(tables, pass->twiddles, k - 1, lines[lane].column);
    held[k] = lanes_times(held[k], gather(each));
  }
}

// The inverse transform is that of the conjugates, and the filter's table is conjugated already.
INLINE void apply_filter(const Pass* pass, Tables tables, const Line* lines, Points* held) {
  for (int k = 0; k < pass->length; k++) {
    Complex each[LINES];
    UNROLLED for (int lane = 0; lane < LINES; lane++) each[lane] = (tables + pass->filter + lines[lane].firstIn)[k];
    held[k] = lanes_times(lanes_conjugate(held[k]), gather(each));
  }
}

INLINE void shrink_large_lines(const Pass* pass, Line* lines, Points* held, Lanes sums) {
  Lanes factors;
  ROLLED for (int lane = 0; lane < LINES; lane++) {
    const bool isLarge = ((Real*)&sums)[lane] > LARGE || ((Real*)&sums)[lane ^ is_paired(pass)] > LARGE;
    ((Real*)&factors)[lane] = isLarge ? SHRINK : 1;
    lines[lane].outScale *= isLarge ? 1 / SHRINK : 1;
  }
  for (int k = 0; k < pass->length; k++) held[k].re *= factors, held[k].im *= factors;
}

INLINE void write_lines(const Pass* pass, Tables tables, const Line* lines, const Points* held) {
  if (pass->outFormat == COMPLEX && covers(pass, lines[LINES - 1].outLength)) {
    for (int k = 0; k < pass->length; k++) {
      UNROLLED for (int lane = 0; lane < LINES; lane++) {
        global Real* place = out_address(pass, lines + lane, lines[lane].firstOut, k * pass->outSpacing);
        *(global Complex*)place = lane_of(held + k, lane) * lines[lane].outScale;
      }
    }
  } else if (pass->outFormat == UNPACK) {
    for (int k = 0; k <= pass->length / 2; k++) {
      UNROLLED for (int lane = 0; lane < LINES; lane++) {
        const Line* line = lines + lane;
        const Complex twin = lane_of(held + twin_index(pass, line, k), lane ^ is_paired(pass));
        write_unpacked(pass, line, k, 0, lane_of(held + k, lane), twin, unpacking_root(pass, tables, line, k, 0));
      }
    }
  } else {
    for (int k = 0; k < pass->length; k++) {
      UNROLLED for (int lane = 0; lane < LINES; lane++) write_point(pass, lines + lane, k, 0, lane_of(held + k, lane));
    }
  }
}

// `radices` has one for each stage, and `stageTwiddles` the places of their tables.
KERNEL fft_pass(Pass pass, uint8 radices, uint8 stageTwiddles, global const Real* in, long inStart, global Real* out,
                long outStart, global const Complex* tables, long tablesStart) {
  // PoCL 7.1 puts barriers in loops that all items share, and can then run a group of one twice.
  if (get_local_id(0) > 0) return;
  tables += tablesStart;
  // Intel's CPU runtime 2026.2 loses the stores to this if it is local memory.
  Points memory[2 * LONGEST];
  Points *held = memory, *spare = memory + pass.length;
  Line lines[LINES];
  for (int lane = 0; lane < LINES; lane++)
    find_line(&pass, in + inStart, out + outStart, group_id() * LINES + lane, lines + lane);

  Lanes sums = 0;
  read_lines(&pass, tables, lines, held, &sums);
  if (any(sums > LARGE)) shrink_large_lines(&pass, lines, held, sums);
  if (pass.hasInChirps) apply_chirps(&pass, tables, lines, false, held);
  if (pass.hasTwiddles) apply_twiddles(&pass, tables, lines, held);
  for (int round = 0; round <= pass.convolves; round++) {
    if (round > 0) apply_filter(&pass, tables, lines, held);
    uint8 radix = radices, twiddles = stageTwiddles;
    for (int stride = 1; stride < pass.length; radix = radix.s12345670, twiddles = twiddles.s12345670) {
      if (radix.s0 == 1) continue;
      run_stage(held, spare, tables + twiddles.s0, radix.s0, stride, pass.length / stride / radix.s0);
      Points* const results = spare;
      spare = held;
      held = results;
      stride *= radix.s0;
    }
  }
  if (pass.hasOutChirps) apply_chirps(&pass, tables, lines, true, held);
  write_lines(&pass, tables, lines, held);
}
