// A tree reduction over any axes of any strides, with no atomics. The first pass evaluates the expression, and combines
// the tiles of one reduced axis into a matrix of partials. Later passes combine that matrix's rows. Which values meet in
// which order depends only on the layout and the device, so a sum of floats is the same on every run.
// The operator must be commutative as well as associative, since neighbouring elements go to different accumulators.

import { elementFor } from '../../compute/arrays/elements.js';
import { product } from '../../compute/arrays/layout.js';
import type { Argument } from '../core/arguments.js';
import { scratchBudget, type Tensor } from '../core/capture.js';
import type { Program } from '../core/program.js';
import { axesOf, evaluatorArguments, stridesAmong, type Domain } from '../elementwise/domain.js';
import { chunksOf, stridesOf, tilesIn, tilingArgument, type Axis, type Tiling } from '../elementwise/tiling.js';
import { isReduced, tileLines, tilePartials } from './tiles.js';

/** A program with the kernels of `partials.cl`. */
export interface Reducer {
  readonly domain: Domain;
  readonly program: Program;
  readonly isFlat: boolean;
  readonly accumulatorBytes: number;
}

/** Partials take at most this share of the arrays' memory. */
const PARTIALS_SHARE = 1 / 8;

export function newPartials({ domain, accumulatorBytes }: Reducer, count: number): Tensor {
  return domain.graph.empty(elementFor({ scalar: 'uchar' }), [count * accumulatorBytes]);
}

/** Combines so many rows of partials into the contiguous `out`. `args` are the evaluator's. */
export function combinePartials(
  reducer: Reducer,
  args: Record<string, Argument>,
  partials: Tensor | null,
  rows: number,
  out: Tensor,
): void {
  const { graph } = out;
  const columns = out.length;
  const { chunk, breadth } = tilePartials(rows, columns, graph.traits);
  const chunks = Math.max(Math.ceil(rows / chunk), 1);
  const strips = Math.ceil(columns / breadth);
  const next = chunks > 1 ? newPartials(reducer, chunks * columns) : null;
  const ends = { in: partials, partials: next, out: next ? null : out };
  graph.launch(reducer.program, 'combine_partials', chunks * strips, {
    rows,
    columns,
    chunk,
    breadth,
    strips,
    ...ends,
    ...args,
  });
  if (next) combinePartials(reducer, args, next, chunks, out);
}

/** The reduced axes beside the line. The partials have a row for each chunk of the line, at each index of these. */
const othersOf = ({ across, leading }: Tiling): Axis[] => [...leading, across].filter(isReduced);

const rowsOf = (tiling: Tiling, others = othersOf(tiling)): number =>
  chunksOf(tiling) * product(others.map(({ size }) => size));

/** The same tiles, with the strides of the partials in place of the result's. */
function ontoPartials(tiling: Tiling, columns: number): Tiling {
  const others = othersOf(tiling);
  const spread = (axis: Axis): Axis => {
    if (!others.includes(axis)) return axis;
    return { ...axis, strides: axis.strides.with(0, columns * rowsOf(tiling, others.slice(0, others.indexOf(axis)))) };
  };
  return { ...tiling, across: spread(tiling.across), leading: tiling.leading.map(spread) };
}

/** Reduces a part of the result, whose operands begin `shifts` further on. It is cut into slabs if the partials need that. */
function reduceSlab(
  reducer: Reducer,
  axes: readonly Axis[],
  shifts: readonly number[],
  out: Tensor,
  budget: number,
): void {
  const { domain, program, isFlat, accumulatorBytes } = reducer;
  const { graph } = domain;
  const bytesOf = (it: Tiling): number => (rowsOf(it) > 1 ? rowsOf(it) * out.length * accumulatorBytes : 0);
  const usual = tileLines(axes, shifts.length, graph.traits, true);
  const tiling = bytesOf(usual) <= budget ? usual : tileLines(axes, shifts.length, graph.traits, false);
  const outermost = axes.find(({ size, strides }) => size > 1 && size * strides[0] === out.length);
  if (outermost && bytesOf(tiling) > budget) {
    const { size, strides } = outermost;
    const step = Math.max(Math.floor((size * budget) / bytesOf(tiling)), 1);
    for (let first = 0; first < size; first += step) {
      const count = Math.min(step, size - first);
      const slab = axes.map((it) => (it === outermost ? { size: count, strides } : it));
      const moved = shifts.map((it, at) => it + first * strides[at]);
      reduceSlab(reducer, slab, moved, out.part(first * strides[0], (first + count) * strides[0]), budget);
    }
    return;
  }
  const rows = rowsOf(tiling);
  const partials = rows > 1 ? newPartials(reducer, rows * out.length) : null;
  const args = evaluatorArguments(domain, isFlat ? undefined : tiling, shifts);
  graph.launch(program, 'reduce', tilesIn(tiling), {
    tiling: tilingArgument(tiling),
    partials,
    rowStride: out.length,
    out: partials ? null : out,
    outStrides: stridesOf(ontoPartials(tiling, out.length), 0),
    ...args,
  });
  if (partials) combinePartials(reducer, args, partials, rows, out);
}

/** Gives each element of the contiguous `out` the identity. */
export function reduceNothing(reducer: Reducer, out: Tensor): void {
  const { domain, isFlat } = reducer;
  const tiling = tileLines([], domain.evaluator.operands.length + 1, domain.graph.traits, true);
  combinePartials(reducer, evaluatorArguments(domain, isFlat ? undefined : tiling), null, 0, out);
}

/** `out` is contiguous, and overlaps no input. */
export function reduceAxes(reducer: Reducer, reduced: readonly number[], out: Tensor): void {
  const { domain } = reducer;
  const { shape, evaluator, given } = domain;
  const resultStrides = stridesAmong(shape, (axis) => !reduced.includes(axis));
  const axes = axesOf(domain, resultStrides, reduced);
  if (out.length === 0) return;
  if (product(shape) === 0) return reduceNothing(reducer, out);
  const shifts = new Array<number>(evaluator.operands.length + 1).fill(0);
  reduceSlab(reducer, axes, shifts, out, scratchBudget([...given, out], PARTIALS_SHARE));
}
