// A pass on a GPU: a mixed-radix Stockham autosort FFT of LENGTH points in local memory. A group has LINES short lines,
// each with ITEMS items. The first stage reads from the array and the last writes to it. Between stages the points
// change hands in local memory. A convolution runs the stages twice, so that its spectrum never leaves local memory.
//
// The host defines RUN_STAGES as one call of `radix_stage` or `prime_stage` for each stage. A Stage is thus a constant,
// so every loop over an item's points unrolls, and its arrays are registers.
// `butterflies.ts` writes the function `butterfly`, and `group-layout.ts` chooses LINES, ITEMS and PITCH.

// A line in local memory. PoCL 7.1 would otherwise repeat a read after a barrier, when the place holds something else.
typedef volatile local Complex* Row;

typedef struct {
  // `stride` is the product of the radices before this one.
  uint radix, stride;
  // The place of its twiddles, after those of the first stage.
  uint twiddles;
  // Padding against bank conflicts: the places that a row skips after each run of `stride` points as the stage reads
  // it, and after each run of `stride * radix` as it writes it.
  uint readGap, writeGap;
  // For a large prime, the pairs of results that an item works out at a time.
  uint pairs;
  uint isFirst, isLast;
} Stage;

// A line, as one of its items sees it.
typedef struct {
  Line line;
  Row row, twinRow;
  volatile local uint* isLarge;
  // Which of the line's ITEMS it is.
  uint item;
} LineView;

// An item may write another line than it reads, so that both ends are coalesced.
typedef struct {
  const Pass* pass;
  Tables tables, stageTwiddles;
  LineView *in, *out;
} Item;

// A line's items take `count` tasks in turns.
INLINE uint turns_for(uint count) { return (count + ITEMS - 1) / ITEMS; }

INLINE uint task_of(const LineView* view, uint turn) { return view->item + turn * ITEMS; }

INLINE bool has_task(const LineView* view, uint turn, uint count) {
  return (turn + 1) * ITEMS <= count || task_of(view, turn) < count;
}

// The fence for global memory puts the reads before the writes, which may be to the same places.
INLINE void await_points(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

INLINE bool writes_array(Stage stage, bool isSecondRound) {
  return stage.isLast && isSecondRound == CONVOLVES && OUT_FORMAT != UNPACK;
}

INLINE Complex load_point(const Item* it, uint index, uint offset) {
  const Pass* pass = it->pass;
  const uint first = it->in->line.firstIn + index * pass->inSpacing, by = offset * pass->inSpacing;
  const Complex value = read_point(pass, it->tables, &it->in->line, IN_FORMAT, index, offset);
  return HAS_IN_CHIRPS && first + by < pass->signalLength ? times(value, look_up_chirp(pass, it->tables, first, by)) : value;
}

INLINE void store_point(const Item* it, uint index, uint offset, Complex value) {
  const Pass* pass = it->pass;
  const uint first = it->out->line.firstOut + index * pass->outSpacing, by = offset * pass->outSpacing;
  if (HAS_OUT_CHIRPS && first + by < it->out->line.outLength)
    value = times(conjugate(value), look_up_chirp(pass, it->tables, first, by));
  write_point(pass, &it->out->line, index, offset, value);
}

// The inverse transform is that of the conjugates, and the filter's table is conjugated already.
INLINE Complex filtered_point(const Item* it, uint index, uint offset) {
  Tables filter = it->tables + it->pass->filter + it->in->line.firstIn;
  return times(conjugate((it->in->row + index)[offset]), (filter + index)[offset]);
}

// Point `k` of butterfly `b`.
INLINE Complex get_point(Row row, Stage stage, uint b, uint k) {
  const uint columns = LENGTH / stage.radix / stage.stride;
  return (row + (b + b / stage.stride * stage.readGap))[k * columns * (stage.stride + stage.readGap)];
}

// What result `k` of butterfly `b` is multiplied by, unless `k` is 0 or the stage is the last.
INLINE Complex stage_twiddle(const Item* it, Stage stage, uint b, uint k) {
  const uint columns = LENGTH / stage.radix / stage.stride;
  return (it->stageTwiddles + b / stage.stride)[stage.twiddles + (k - 1) * columns];
}

INLINE void put_result(const Item* it, Stage stage, bool isSecondRound, uint b, uint k, Complex result) {
  const uint first = stage.isLast ? b : b + b / stage.stride * (stage.stride * (stage.radix - 1) + stage.writeGap);
  if (writes_array(stage, isSecondRound)) store_point(it, first, stage.stride * k, result);
  else ((stage.isLast ? it->out->row : it->in->row) + first)[stage.stride * k] = result;
}

// It has no branch, so that its reads are in flight together with those of the points.
INLINE Complex pass_twiddle(const Item* it, uint point) {
  const uint row = clamp(point, 1u, LENGTH - 1u) - 1;
  const Complex root = two_level_root(it->tables, it->pass->twiddles, row, it->in->line.column);
  const Real mask = point > 0;
  return root * mask + (Complex)(1 - mask, 0);
}

// Reads the points of the first stage from the array, shrinks a large line, and multiplies by the pass's twiddles.
// The twiddle of point b + k * butterflies is twiddle(b) * twiddle(k * butterflies). The first factor stays with its item.
// The second is shared through `in->row[k]`, which holds no points yet.
INLINE void load_points(const Item* it, uint radix, Complex* points) {
  const LineView* in = it->in;
  const uint butterflies = LENGTH / radix, turns = turns_for(butterflies);
  Complex factors[MOST_POINTS], forRow[LARGEST_RADIX];
  if (HAS_TWIDDLES) {
    UNROLLED for (uint turn = 0; turn < turns; turn++) factors[turn] = pass_twiddle(it, task_of(in, turn));
    UNROLLED for (uint turn = 0; turn < turns_for(radix); turn++)
      forRow[turn] = pass_twiddle(it, task_of(in, turn) * butterflies);
  }
  UNROLLED for (uint turn = 0; turn < turns; turn++) {
    UNROLLED for (uint k = 0; k < radix; k++) points[turn * radix + k] = 0;
    if (!has_task(in, turn, butterflies)) continue;
    UNROLLED for (uint k = 0; k < radix; k++)
      points[turn * radix + k] = load_point(it, task_of(in, turn), k * butterflies);
  }
  UNROLLED for (uint turn = 0; turn < turns_for(radix); turn++)
    if (HAS_TWIDDLES && has_task(in, turn, radix)) in->row[task_of(in, turn)] = forRow[turn];
  Complex sums = 0;
  UNROLLED for (uint at = 0; at < turns * radix; at++) sums += fabs(points[at]);
  if (sums.x + sums.y > LARGE) atomic_or(in->isLarge, 1);
  barrier(CLK_LOCAL_MEM_FENCE);

  if (*in->isLarge) {
    UNROLLED for (uint at = 0; at < turns * radix; at++) points[at] *= SHRINK;
  }
  if (!HAS_TWIDDLES) return;
  UNROLLED for (uint turn = 0; turn < turns; turn++) {
    if (!has_task(in, turn, butterflies)) continue;
    UNROLLED for (uint k = 0; k < radix; k++) {
      const Complex partly = times(points[turn * radix + k], factors[turn]);
      points[turn * radix + k] = k > 0 ? times(partly, in->row[k]) : partly;
    }
  }
}

INLINE void undo_shrinking(LineView* out) { out->line.outScale *= *out->isLarge ? 1 / SHRINK : 1; }

// Each item does whole butterflies in its registers.
INLINE void radix_stage(const Item* it, bool isSecondRound, Stage stage) {
  const LineView* own = stage.isLast ? it->out : it->in;
  const uint radix = stage.radix, butterflies = LENGTH / radix, turns = turns_for(butterflies);
  const bool readsArray = stage.isFirst && !isSecondRound;
  Complex points[MOST_POINTS], twiddles[MOST_POINTS];

  // The twiddles are asked for first, so that they arrive during the wait for the points.
  UNROLLED for (uint turn = 0; turn < turns; turn++) {
    if (stage.isLast || !has_task(own, turn, butterflies)) continue;
    UNROLLED for (uint k = 1; k < radix; k++)
      twiddles[turn * radix + k] = stage_twiddle(it, stage, task_of(own, turn), k);
  }
  if (readsArray) {
    load_points(it, radix, points);
  } else {
    await_points();
    UNROLLED for (uint turn = 0; turn < turns; turn++) {
      if (!has_task(own, turn, butterflies)) continue;
      const uint b = task_of(own, turn);
      UNROLLED for (uint k = 0; k < radix; k++)
        points[turn * radix + k] =
            stage.isFirst ? filtered_point(it, b, k * butterflies) : get_point(own->row, stage, b, k);
    }
  }
  // Other items must have read a place before it is overwritten. A last stage that finds no gaps writes where it read.
  const bool overwrites = readsArray ? HAS_TWIDDLES : !stage.isLast || stage.readGap > 0;
  if (writes_array(stage, isSecondRound)) undo_shrinking(it->out);
  else if (overwrites) barrier(CLK_LOCAL_MEM_FENCE);

  UNROLLED for (uint turn = 0; turn < turns; turn++) {
    if (!has_task(own, turn, butterflies)) continue;
    Real re[LARGEST_RADIX], im[LARGEST_RADIX];
    UNROLLED for (uint k = 0; k < radix; k++) re[k] = points[turn * radix + k].x, im[k] = points[turn * radix + k].y;
    butterfly(radix, re, im);
    UNROLLED for (uint k = 0; k < radix; k++) {
      Complex result = (Complex)(re[k], im[k]);
      if (!stage.isLast && k > 0) result = times(result, twiddles[turn * radix + k]);
      put_result(it, stage, isSecondRound, task_of(own, turn), k, result);
    }
  }
}

INLINE void put_prime_result(const Item* it, Stage stage, bool isSecondRound, uint b, uint k, Complex result) {
  if (!stage.isLast && k > 0) result = times(result, stage_twiddle(it, stage, b, k));
  put_result(it, stage, isSecondRound, b, k, result);
}

// A direct DFT of a prime that is too large for registers. Results k and radix - k share their terms, and a task is a
// few such pairs of one butterfly. It is never the first stage.
INLINE void prime_stage(const Item* it, bool isSecondRound, Stage stage) {
  const LineView* own = stage.isLast ? it->out : it->in;
  const uint radix = stage.radix, pairs = stage.pairs, butterflies = LENGTH / radix;
  const uint tasks = butterflies * ((radix / 2 + pairs) / pairs), turns = turns_for(tasks);
  Tables allRoots = prime_roots(it->stageTwiddles + stage.twiddles, radix, butterflies / stage.stride);
  Complex evens[MOST_POINTS], odds[MOST_POINTS];

  await_points();
  UNROLLED for (uint turn = 0; turn < turns; turn++) {
    if (!has_task(own, turn, tasks)) continue;
    const uint b = task_of(own, turn) % butterflies, first = task_of(own, turn) / butterflies * pairs;
    Complex *even = evens + turn * pairs, *odd = odds + turn * pairs;
    global const TwoComplex* roots = (global const TwoComplex*)(allRoots + first);
    const Complex zeroth = get_point(own->row, stage, b, 0);
    UNROLLED for (uint pair = 0; pair < pairs; pair++) even[pair] = zeroth, odd[pair] = 0;
    _Pragma("unroll 6") for (uint j = 1; j <= radix / 2; j++, roots += prime_width(radix) / 2) {
      const Complex low = get_point(own->row, stage, b, j), high = get_point(own->row, stage, b, radix - j);
      const Complex sum = low + high, difference = low - high;
      UNROLLED for (uint pair = 0; pair < pairs; pair += 2) {
        const TwoComplex two = roots[pair / 2];
        even[pair] += sum * two.x, odd[pair] += difference * two.y;
        even[pair + 1] += sum * two.z, odd[pair + 1] += difference * two.w;
      }
    }
  }
  if (writes_array(stage, isSecondRound)) undo_shrinking(it->out);
  else barrier(CLK_LOCAL_MEM_FENCE);

  UNROLLED for (uint turn = 0; turn < turns; turn++) {
    if (!has_task(own, turn, tasks)) continue;
    const uint b = task_of(own, turn) % butterflies, first = task_of(own, turn) / butterflies * pairs;
    UNROLLED for (uint pair = 0; pair < pairs; pair++) {
      const uint k = first + pair, at = turn * pairs + pair;
      const Complex even = evens[at], odd = (Complex)(-odds[at].y, odds[at].x);
      if (k <= radix / 2) put_prime_result(it, stage, isSecondRound, b, k, even + odd);
      if (k <= radix / 2 && k > 0) put_prime_result(it, stage, isSecondRound, b, radix - k, even - odd);
    }
  }
}

// Writes the spectrum of real lines, from the packed one in local memory.
INLINE void unpack_rows(const Item* it) {
  LineView* out = it->out;
  const uint count = LENGTH / 2 + 1;
  Complex roots[LENGTH / 2 / ITEMS + 1];
  UNROLLED for (uint turn = 0; turn < turns_for(count); turn++)
    if (has_task(out, turn, count))
      roots[turn] = unpacking_root(it->pass, it->tables, &out->line, out->item, turn * ITEMS);
  await_points();
  undo_shrinking(out);
  UNROLLED for (uint turn = 0; turn < turns_for(count); turn++) {
    if (!has_task(out, turn, count)) continue;
    const Complex own = (out->row + out->item)[turn * ITEMS];
    const Complex twin = out->twinRow[twin_index(it->pass, &out->line, task_of(out, turn))];
    write_unpacked(it->pass, &out->line, out->item, turn * ITEMS, own, twin, roots[turn]);
  }
}

// Overwrites fields with the constants that the program is built for, which have the same values.
INLINE void specialise(Pass* pass) {
  pass->length = LENGTH;
  pass->order = ORDER;
  pass->outFormat = OUT_FORMAT;
  pass->isWhole = IS_WHOLE;
  if (IS_IN_DENSE) pass->inStrides.s1 = IN_FORMAT == REALS ? 1 : 2;
  if (IS_OUT_DENSE) pass->outStrides.s1 = OUT_FORMAT == REALS ? 1 : 2;
  if ((IN_FORMAT == COMPLEX || IN_FORMAT == REALS) && !HAS_IN_CHIRPS) pass->inScale.x = 1;
  if (!IS_IN_SPACED) pass->inSpacing = 1;
  if (!IS_OUT_SPACED) pass->outSpacing = 1;
}

// Neighbouring items take neighbouring lines at an end that `isAcross`, and otherwise neighbouring points.
INLINE void find_view(const Pass* pass, global const Real* in, global Real* out, Row rows,
                       volatile local uint* areLarge, bool isAcross, LineView* view) {
  const uint id = get_local_id(0), line = isAcross ? id % LINES : id / ITEMS;
  find_line(pass, in, out, group_id() * LINES + line, &view->line);
  view->row = rows + line * PITCH;
  view->twinRow = rows + (line ^ is_paired(pass)) * PITCH;
  view->isLarge = areLarge + (line >> is_paired(pass));
  view->item = isAcross ? id / LINES : id % ITEMS;
}

KERNEL fft_pass(Pass pass, uint stageTwiddles, global const Real* in, long inStart, global Real* out, long outStart,
                global const Complex* tables, long tablesStart) {
  local Complex rows[LINES * PITCH];
  local uint areLarge[LINES];
  if (get_local_id(0) < LINES) areLarge[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  specialise(&pass);
  LineView reader, writer;
  find_view(&pass, in + inStart, out + outStart, rows, areLarge, IS_IN_ACROSS, &reader);
  if (IS_OUT_ACROSS != IS_IN_ACROSS)
    find_view(&pass, in + inStart, out + outStart, rows, areLarge, IS_OUT_ACROSS, &writer);
  Item it;
  it.pass = &pass;
  it.tables = tables + tablesStart;
  it.stageTwiddles = it.tables + stageTwiddles;
  it.in = &reader;
  it.out = IS_OUT_ACROSS != IS_IN_ACROSS ? &writer : &reader;
  RUN_STAGES(&it, false);
#if CONVOLVES
  RUN_STAGES(&it, true);
#endif
#if OUT_FORMAT == UNPACK
  unpack_rows(&it);
#endif
}
