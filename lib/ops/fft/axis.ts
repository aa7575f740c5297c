// A transform along one axis.

import type { Element } from '../../compute/arrays/elements.js';
import { Layout, product } from '../../compute/arrays/layout.js';
import type { OpenDevice } from '../../compute/device/open-device.js';
import {
  Convolution,
  Holds,
  isAcross,
  plain,
  schedulePasses,
  scheduleUnfolding,
  TABLES,
  type End,
  type Route,
} from './passes.js';
import { designFor, keyOf, makePlan, type Design, type Need } from './plans.js';
import { isOnCpu } from './programs.js';
import { inTurn, NOTHING, usingScratch, type Operand, type Schedule } from './schedule.js';

export interface Step {
  readonly axis: number;
  /** The length of the signal. */
  readonly length: number;
  readonly isInverse: boolean;
  /** Whether the signal is real, so that only half of its spectrum is kept. */
  readonly isHalved: boolean;
  readonly scale: number;
}

/** A length with a large prime factor takes a convolution, which two transforms of a smooth length compute. */
function scheduleWhole(
  { passes, size, convolution, ends, filters }: Design,
  route: Route,
  from: End,
  to: End,
): Schedule {
  if (convolution === Convolution.none) return schedulePasses(route, passes, from, to);
  if (convolution === Convolution.ofPrime)
    return schedulePasses({ ...route, convolution, ends, filters }, passes, from, to);
  const [first, last] = [from, to].map((end) => ({ ...end, factors: ends }));
  if (passes.length === 1 && !isOnCpu(route.owner))
    return schedulePasses({ ...route, convolution, filters }, passes, first, last);
  return usingScratch(route.element, to.array.layout.shape.with(route.axis, size), (array) =>
    inTurn(
      schedulePasses({ ...route, scale: [1, 1] }, passes, first, plain(array)),
      schedulePasses({ ...route, signal: size, sign: -1 }, passes, { ...plain(array), factors: filters }, last),
    ),
  );
}

/** Real lines as half as many complex numbers, if they lie so in memory. */
function asPairs({ slot, layout }: Operand, axis: number, element: Element): Operand | undefined {
  const { shape, strides, offset } = layout;
  const steps = strides.map((it, at) => (at === axis ? 1 : shape[at] > 1 ? it / 2 : 0));
  if (strides[axis] !== 1 || ![offset / 2, shape[axis] / 2, ...steps].every(Number.isInteger)) return undefined;
  return { slot, element, layout: new Layout(shape.with(axis, shape[axis] / 2), element.bytes, 0, steps) };
}

/** The forward transform of real lines that are taken as `pairs`. */
function scheduleFolded(design: Design, route: Route, pairs: Operand, to: Operand): Schedule {
  const { element, axis, signal, scale } = route;
  const { shape } = to.layout;
  const halving: Route = { ...route, scale: [scale[0] / 2, scale[1] / 2] };
  // The last of several passes can unfold if neighbouring lines of it are parts of one long line.
  if (design.convolution === Convolution.none && (design.passes.length === 1 || product(shape.slice(axis + 1)) === 1))
    return scheduleWhole(design, halving, plain(pairs), { array: to, holds: Holds.unfolded });
  return usingScratch(element, shape.with(axis, signal), (folded) =>
    inTurn(
      scheduleWhole(design, halving, plain(pairs), plain(folded)),
      scheduleUnfolding({ ...route, scale: [1, 1] }, folded, to),
    ),
  );
}

/** `element` is the complex type. */
export function scheduleAxis(owner: OpenDevice, step: Step, element: Element, from: Operand, to: Operand): Schedule {
  if (to.layout.length === 0) return NOTHING;
  const { axis, isInverse, isHalved, scale } = step;
  const pairs = isHalved && step.length % 2 === 0 ? asPairs(isInverse ? to : from, axis, element) : undefined;
  const length = pairs ? step.length / 2 : step.length;
  const half = isHalved && !pairs ? Math.floor(length / 2) + 1 : length;
  const [read, written] = isInverse ? [half, length] : [length, half];
  const need: Need = { element, length, isAcross: isAcross(from, axis), isFolded: pairs !== undefined, read, written };
  const design = designFor(owner, need);
  const { folds, size } = design;
  const sign = isInverse ? -1 : 1;
  const route: Route = { owner, element, folds, axis, size, signal: length, sign, scale: [scale, sign * scale] };
  const end = (array: Operand): End => ({ array, holds: array.element === element ? Holds.complex : Holds.reals });
  const first = isHalved && isInverse ? { array: from, holds: pairs ? Holds.folded : Holds.half } : end(from);
  const schedule =
    pairs && !isInverse
      ? scheduleFolded(design, route, pairs, to)
      : scheduleWhole(design, route, first, end(pairs ?? to));
  const key = keyOf(need);
  return (frame) =>
    owner.plans.use(
      key,
      () => makePlan(frame.stream, need),
      ({ tables }) => schedule(frame.set(TABLES, tables)),
    );
}
