// A transform along one axis, as passes: the four-step FFT for a smooth length, and Bluestein's algorithm for any other.
// Real lines of even length are packed as half as many complex numbers.
//
// `scaled`, `wanted`, `gain` and `headroom` only prevent overflow between passes. They cancel, and leave `scale`.

import type { Element } from '../../compute/arrays/elements.js';
import { Layout, product } from '../../compute/arrays/layout.js';
import { scratchBudget, type Tensor } from '../core/capture.js';
import { sizeAfter, sizeBefore, type AxisTransform } from './options.js';
import { FORMATS, isAcross, launchPass, ORDERS, plain, type PassOperand, type AxisContext } from './pass.js';
import { planFor } from './plan.js';
import { convolutionScale, partialScale } from './scaling.js';
import { tablesOf } from './tables.js';

/** The sums and rotations that some formats take as they are read need this much headroom below the largest float. */
const READ_HEADROOM = { chirp: 2, realSpectrum: 4 };
/** A one-sided spectrum also gives the signal's Hilbert transform, whose peaks are higher. */
const HILBERT_HEADROOM = 4;

/** Stockham's passes, each from one array to another. `scale` is what the transform of `from` is multiplied by. */
function fourStep(context: AxisContext, from: PassOperand, to: PassOperand, scale: number): void {
  const { plan, axis } = context;
  const { graph, element, shape } = to.array;
  const canHoldIntermediate = element === plan.element && shape[axis] === plan.size;
  const headroom = from.format === FORMATS.ONE_SIDED ? HILBERT_HEADROOM : 1;
  let source = from;
  let scaled = 1;
  plan.passes.forEach((pass, at) => {
    const left = plan.passes.length - 1 - at;
    // The last pass writes just the points that it has read, so it can work in place.
    const isDirect = left === 1 && canHoldIntermediate && !source.array.overlaps(to.array);
    const target =
      left === 0 ? to : plain(isDirect ? to.array : graph.empty(plan.element, shape.with(axis, plan.size)));
    const wanted =
      left === 0 ? scale : partialScale(pass.earlierProduct * pass.length * (from.headroom ?? 1), scale) / headroom;
    launchPass(context, pass, source, target, { order: ORDERS.AUTOSORT, scale: wanted / scaled });
    [source, scaled] = [plain(target.array), wanted];
  });
}

/**
 * Bluestein's algorithm: a chirp, a convolution with the conjugate chirp, and a chirp again. The order of the convolution's
 * spectrum does not matter, so its passes work in place. The innermost one goes both ways.
 */
function bluestein(context: AxisContext, from: PassOperand, to: PassOperand, scale: number): void {
  const { plan, axis } = context;
  const { graph, shape } = to.array;
  const passes = [...plan.passes, ...plan.passesBack];
  const between = passes.length > 1 ? plain(graph.empty(plan.element, shape.with(axis, plan.size))) : to;
  const first = { ...from, hasChirps: true, headroom: (from.headroom ?? 1) * READ_HEADROOM.chirp };
  const last = { ...to, hasChirps: true };
  // Only a real signal's spectrum has headroom here, and reading it doubles its points.
  let gain = from.headroom ? 2 : 1;
  let scaled = 1;
  passes.forEach((pass, at) => {
    const isLast = at === passes.length - 1;
    const convolves = at === plan.passes.length - 1;
    gain *= convolves ? pass.length * plan.filterScale * Math.sqrt(plan.size) : Math.sqrt(pass.length);
    const wanted = isLast ? scale / (plan.filterScale * plan.size) : convolutionScale(plan.length, gain, scale);
    const order = at < plan.passes.length ? ORDERS.SCRAMBLE : ORDERS.UNSCRAMBLE;
    launchPass(context, pass, at === 0 ? first : between, isLast ? last : between, {
      order,
      convolves,
      scale: wanted / scaled,
    });
    scaled = wanted;
  });
}

/** The same for a few lines at a time, so that their convolutions take no more than `budget` bytes, or one line's. */
function bluesteinInSlabs(
  context: AxisContext,
  from: PassOperand,
  to: PassOperand,
  scale: number,
  budget: number,
): void {
  const { plan, axis } = context;
  const { shape } = to.array;
  const bytes = product(shape.with(axis, plan.size)) * plan.element.bytes;
  const outer = shape.findIndex((size, at) => at !== axis && size > 1);
  if (plan.passes.length === 1 || bytes <= budget || outer < 0) return bluestein(context, from, to, scale);
  const most = Math.max(1, Math.floor((shape[outer] * budget) / bytes));
  const each = Math.ceil(shape[outer] / Math.ceil(shape[outer] / most));
  for (let begin = 0; begin < shape[outer]; begin += each) {
    const slabOf = (operand: PassOperand): PassOperand => ({
      ...operand,
      array: operand.array.narrowed(outer, begin, Math.min(begin + each, shape[outer])),
    });
    bluesteinInSlabs(context, slabOf(from), slabOf(to), scale, budget);
  }
}

function transformLines(context: AxisContext, from: PassOperand, to: PassOperand, scale: number): void {
  if (context.plan.size === context.plan.length) fourStep(context, from, to, scale);
  else bluesteinInSlabs(context, from, to, scale, scratchBudget([from.array, to.array], 1));
}

/** Real lines as half as many complex numbers, if they lie so in memory. */
function asPacked(reals: Tensor, axis: number, complex: Element): Tensor | undefined {
  const { shape, strides, offset } = reals.layout;
  const steps = strides.map((it, at) => (at === axis ? 1 : shape[at] > 1 ? it / 2 : 0));
  if (strides[axis] !== 1 || ![offset / 2, shape[axis] / 2, ...steps].every(Number.isInteger)) return undefined;
  return reals.viewed(new Layout(shape.with(axis, shape[axis] / 2), complex.bytes, offset / 2, steps), complex);
}

/** Unpacking gives twice the spectrum. */
function transformPacked(context: AxisContext, packed: Tensor, to: Tensor, scale: number): void {
  const { plan, axis } = context;
  // The last of several passes can unpack if neighbouring short lines are parts of one long line.
  if (plan.size === plan.length && (plan.passes.length === 1 || product(to.shape.slice(axis + 1)) === 1))
    return fourStep(context, plain(packed), { array: to, format: FORMATS.UNPACK }, scale / 2);
  const spectrum = to.graph.empty(plan.element, to.shape.with(axis, plan.length));
  transformLines(context, plain(packed), { ...plain(spectrum), headroom: READ_HEADROOM.realSpectrum }, scale);
  // A pass of single points does nothing but read and write.
  const pass = { ...plan.passes[0], length: 1, radices: [1] };
  launchPass(context, pass, { array: spectrum, format: FORMATS.UNPACK }, plain(to), {
    order: ORDERS.AUTOSORT,
    size: plan.length + 1,
    scale: READ_HEADROOM.realSpectrum / 2,
  });
}

/** `from` is `to` itself or apart from it. The result is multiplied by `scale`. */
export function transformAxis(
  transform: AxisTransform,
  complex: Element,
  from: Tensor,
  to: Tensor,
  scale: number,
): void {
  if (to.length === 0) return;
  const { axis, isInverse, isReal } = transform;
  const packed = isReal && transform.length % 2 === 0 ? asPacked(isInverse ? to : from, axis, complex) : undefined;
  const length = packed ? transform.length / 2 : transform.length;
  const plan = planFor(to.graph.traits, {
    element: complex,
    length,
    isAcross: isAcross(from, axis),
    isPacked: packed !== undefined,
    read: packed ? length : sizeBefore(transform),
    written: packed ? length : sizeAfter(transform),
  });
  const context = { plan, axis, tables: tablesOf(to.graph, plan) };
  if (packed && !isInverse) return transformPacked(context, packed, to, scale);
  const operandOf = (array: Tensor): PassOperand => ({
    array,
    format: array.element === complex ? FORMATS.COMPLEX : FORMATS.REALS,
    conjugates: isInverse,
  });
  const spectrum = { format: packed ? FORMATS.PACK : FORMATS.ONE_SIDED, headroom: READ_HEADROOM.realSpectrum };
  transformLines(context, { ...operandOf(from), ...(isReal && isInverse && spectrum) }, operandOf(packed ?? to), scale);
}
