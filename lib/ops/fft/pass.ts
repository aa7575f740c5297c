// Launches one pass over the lines of an array. `pass.cl` says what a pass is, and what each of its fields means.

import { partsOf } from '../../compute/arrays/elements.js';
import { product } from '../../compute/arrays/layout.js';
import { outOfRange } from '../../errors/check.js';
import { isComplexScalar } from '../../expressions/element-types.js';
import type { Tensor } from '../core/capture.js';
import { mergeAxes, unitAxis } from '../elementwise/tiling.js';
import { copy, copyOf } from '../map/copy.js';
import type { Pass, Plan } from './plan.js';
import { cpuProgram, gpuProgram } from './programs.js';

/** What the lines of an array are to a pass. */
export const FORMATS = {
  COMPLEX: 0,
  REALS: 1,
  /** The first half of a real signal's spectrum. It is doubled, so that the results' real parts are the signal. */
  ONE_SIDED: 2,
  /** The same, to be packed into the spectrum of half as many complex numbers, whose parts are the signal. */
  PACK: 3,
  /** A packed spectrum is unpacked, as it is read or as it is written. */
  UNPACK: 4,
};

export const ORDERS = { AUTOSORT: 0, SCRAMBLE: 1, UNSCRAMBLE: 2 };

/** What a pass reads, or writes. A line that is too short is read as if zeros followed, and written as far as it goes. */
export interface PassOperand {
  readonly array: Tensor;
  readonly format: number;
  readonly conjugates?: boolean;
  /** Whether the points are multiplied by Bluestein's chirp. Results are conjugated first. */
  readonly hasChirps?: boolean;
  /** A power of two that the points are divided by here. If that is as they are read, the same pass undoes it. */
  readonly headroom?: number;
}

/** What the passes of one transform share. */
export interface AxisContext {
  readonly plan: Plan;
  readonly axis: number;
  readonly tables: Tensor;
}

interface PassOptions {
  readonly order: number;
  /** What the results are multiplied by. */
  readonly scale: number;
  readonly convolves?: boolean;
  /** The points of a whole line. The default is the plan's. */
  readonly size?: number;
}

const MOST_LINES = 2 ** 32 - 2 ** 10;
/** The batch axes that a kernel takes beside the innermost one. */
const OUTER_AXES = 2;

export const plain = (array: Tensor): PassOperand => ({ array, format: FORMATS.COMPLEX });

/** Whether some other axis has its neighbours nearer in memory. */
export function isAcross({ layout: { shape, strides } }: Tensor, axis: number): boolean {
  return shape.some((size, other) => size > 1 && Math.abs(strides[other]) < Math.abs(strides[axis]));
}

const realParts = (x: Tensor): Tensor =>
  isComplexScalar(x.element.scalar) ? x.viewed(x.layout.halves(0), partsOf(x.element)) : x;

const asUint8 = (list: readonly number[]): number[] => Array.from({ length: 8 }, (_, at) => list[at] ?? 1);

const scaleFor = ({ conjugates }: PassOperand, scale: number): number[] => [scale, conjugates ? -scale : scale];

/** The same pass through a contiguous copy of one end, for views with more axes than a kernel takes. */
function launchThroughCopy(
  context: AxisContext,
  pass: Pass,
  from: PassOperand,
  to: PassOperand,
  options: PassOptions,
): void {
  if (!from.array.layout.isContiguous)
    return launchPass(context, pass, { ...from, array: copyOf(from.array) }, to, options);
  const array = to.array.graph.empty(to.array.element, to.array.shape);
  launchPass(context, pass, from, { ...to, array }, options);
  copy(array, to.array);
}

export function launchPass(
  context: AxisContext,
  pass: Pass,
  from: PassOperand,
  to: PassOperand,
  options: PassOptions,
): void {
  const { plan, axis, tables } = context;
  const { order, scale, convolves = false, size = plan.size } = options;
  const { graph, shape } = to.array;
  const source = realParts(from.array);
  const target = realParts(to.array);
  const strides = [source.layout.strides, target.layout.strides];
  const batch = mergeAxes(shape.with(axis, 1), strides, (it) => Math.abs(it.strides[0]));
  const hasInner = isAcross(source, axis);
  const parts = size / pass.length;
  const inner = (hasInner || parts === 1 ? batch.pop() : undefined) ?? unitAxis(2);
  if (batch.length > OUTER_AXES) return launchThroughCopy(context, pass, from, to, options);

  const isPaired = to.format === FORMATS.UNPACK && parts > 1;
  const ofParts = { size: isPaired ? 2 * Math.floor(parts / 2) + 2 : parts, strides: strides.map((it) => it[axis]) };
  const axes = [inner, ofParts, batch.pop() ?? unitAxis(2), batch.pop() ?? unitAxis(2)];
  const counts = axes.map((it) => it.size);
  const count = product(counts);
  if (count > MOST_LINES) throw outOfRange('the number of transforms', `at most ${MOST_LINES}`, count);
  const [inStrides, outStrides] = [0, 1].map((end) => axes.map((it) => it.strides[end]));
  const outSpacing = order === ORDERS.SCRAMBLE ? parts / pass.earlierProduct : pass.earlierProduct;
  const inSpacing = order === ORDERS.AUTOSORT ? parts : outSpacing;
  const headroom = from.headroom ?? 1;
  const fields = {
    inStrides,
    outStrides,
    counts,
    lines: count,
    length: pass.length,
    signalLength: plan.length,
    inLength: source.shape[axis],
    outLength: shape[axis],
    inSpacing,
    outSpacing,
    earlier: asUint8(pass.earlier),
    twiddles: pass.twiddles,
    packingRoots: plan.packingRoots,
    chirps: plan.chirps,
    filter: plan.filter,
    inScale: scaleFor(from, 1 / headroom),
    outScale: scaleFor(to, (scale * headroom) / (to.headroom ?? 1)),
    order,
    inFormat: from.format,
    outFormat: to.format,
    isWhole: Number(parts === 1),
    hasTwiddles: Number(pass.earlierProduct > 1),
    hasInChirps: Number(from.hasChirps ?? false),
    hasOutChirps: Number(to.hasChirps ?? false),
    convolves: Number(convolves),
  };
  const args = { pass: fields, in: source, out: target, tables };
  if (!plan.device.isGpu) {
    const { program, linesPerGroup } = cpuProgram(graph, plan, { ...FORMATS, ...ORDERS });
    const stages = { radices: asUint8(pass.radices), stageTwiddles: asUint8(pass.stageTwiddles) };
    return graph.launch(program, 'fft_pass', Math.ceil(count / linesPerGroup), { ...args, ...stages });
  }

  const isInAcross = hasInner || inSpacing > 1;
  const isOutAcross = hasInner ? Math.abs(outStrides[0]) < Math.abs(outStrides[1]) : outSpacing > 1;
  const isDense = ({ array }: PassOperand): boolean => array.layout.strides[axis] === 1;
  const { program, linesPerGroup } = gpuProgram(graph, plan, pass, {
    ...FORMATS,
    ...ORDERS,
    ORDER: order,
    IN_FORMAT: from.format,
    OUT_FORMAT: to.format,
    IS_WHOLE: fields.isWhole,
    HAS_TWIDDLES: fields.hasTwiddles,
    HAS_IN_CHIRPS: fields.hasInChirps,
    HAS_OUT_CHIRPS: fields.hasOutChirps,
    CONVOLVES: convolves,
    IS_IN_DENSE: isDense(from),
    IS_OUT_DENSE: isDense(to),
    IS_IN_SPACED: inSpacing > 1,
    IS_OUT_SPACED: outSpacing > 1,
    IS_IN_ACROSS: isInAcross,
    // With one stage, the points never change hands.
    IS_OUT_ACROSS: pass.radices.length > 1 ? isOutAcross : isInAcross,
  });
  graph.launch(program, 'fft_pass', Math.ceil(count / linesPerGroup), {
    ...args,
    stageTwiddles: pass.stageTwiddles[0],
  });
}
