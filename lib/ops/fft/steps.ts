// Turns a transform's options into *steps*, one for each axis, and schedules those in turn.

import { partsOf, type Element } from '../../compute/arrays/elements.js';
import type { FftOptions } from '../../compute/operations/fft-types.js';
import { isSameShape, MOST_AXES, product, type Shape } from '../../compute/arrays/layout.js';
import type { OpenDevice } from '../../compute/device/open-device.js';
import type { Transform } from '../../compute/operations/loader.js';
import { checkAxes, shapeText } from '../../compute/arrays/shapes.js';
import { integer, list, outOfRange, wrongType } from '../../errors/check.js';
import { mapInto } from '../map/map.js';
import { scheduleAxis, type Step } from './axis.js';
import { copying, inTurn, NOTHING, usingScratch, type Operand, type Schedule } from './schedule.js';

const LONGEST = 2 ** 30;
const NORMS = ['backward', 'ortho', 'forward'];

/** In the order that they are taken. The real one is nearest to the signal. */
export function stepsFor(
  shape: Shape,
  name: Transform,
  { axes: named, sizes: given, norm = 'backward' }: FftOptions,
): Step[] {
  const checkSize = (it: unknown): number => integer(it, 'each of sizes', 1, LONGEST);
  const sizes =
    given === undefined ? undefined : list(typeof given === 'number' ? [given] : given, 'sizes', checkSize, MOST_AXES);
  const count = sizes?.length ?? 1;
  if (named === undefined && count > shape.length)
    throw new RangeError(`${name}: the shape ${shapeText(shape)} has too few axes to transform ${count}`);
  const axes = named === undefined ? [...shape.keys()].slice(shape.length - count) : checkAxes(named, shape, 'axes');
  if (axes.length === 0) throw new RangeError(`${name}: there must be at least one axis to transform`);
  if (sizes && count !== axes.length) throw outOfRange('sizes.length', `${axes.length}, one for each of axes`, count);
  if (!NORMS.includes(norm)) throw wrongType('norm', "'backward', 'ortho' or 'forward'", norm);
  const isInverse = name.startsWith('i');
  const steps = axes.map((axis, at) => {
    const isHalved = name.includes('r') && at === axes.length - 1;
    const length = sizes?.[at] ?? (isHalved && isInverse ? 2 * (shape[axis] - 1) : shape[axis]);
    if (length >= 1 && length <= LONGEST) return { axis, length, isInverse, isHalved, scale: 1 };
    const why = length < 1 ? 'no points; sizes can give it some' : `more than ${LONGEST} points`;
    throw new RangeError(`${name}: on axis ${axis} of the shape ${shapeText(shape)}, the signal has ${why}`);
  });
  if (name !== 'irfft') steps.reverse();
  const points = product(steps.map(({ length }) => length));
  steps[0].scale = norm === 'ortho' ? 1 / Math.sqrt(points) : (norm === 'backward') === isInverse ? 1 / points : 1;
  return steps;
}

/** The size of a step's axis, before it or after it. */
const sizeOf = ({ length, isHalved, isInverse }: Step, isAfter: boolean): number =>
  isHalved && isAfter !== isInverse ? Math.floor(length / 2) + 1 : length;

export const shapeAfter = (shape: Shape, steps: readonly Step[]): Shape =>
  steps.reduce((before, step) => before.with(step.axis, sizeOf(step, true)), shape);

/** `element` is the complex type. `isShared` says that `out` has some of the bytes of `x`, but is not the same array. */
export function scheduleSteps(
  owner: OpenDevice,
  steps: readonly Step[],
  element: Element,
  x: Operand,
  out: Operand,
  isShared: boolean,
): Schedule {
  /** `isOwn` says that `from` is scratch memory, which may be overwritten. */
  function take([step, ...later]: readonly Step[], from: Operand, isOwn: boolean): Schedule {
    const shape = shapeAfter(from.layout.shape, [step]);
    const suits = (it: Operand): boolean => it.element === element && isSameShape(shape, it.layout.shape);
    const into = (to: Operand): Schedule =>
      inTurn(scheduleAxis(owner, step, element, from, to), later.length > 0 ? take(later, to, true) : NOTHING);
    if (later.length === 0 || suits(out)) return into(out);
    return isOwn && suits(from) ? into(from) : usingScratch(element, shape, into);
  }

  if (out.layout.length === 0) return NOTHING;
  const cuts = x.layout.shape.map((size, axis) => {
    const step = steps.find((it) => it.axis === axis);
    return step && sizeOf(step, false) < size ? { begin: 0, step: 1, count: sizeOf(step, false) } : undefined;
  });
  const used = { ...x, layout: x.layout.pick(cuts) };
  const read = steps.some((it) => it.isHalved && it.isInverse) || x.element === element ? element : partsOf(element);
  if (x.element === read && !isShared) return take(steps, used, false);
  return usingScratch(read, used.layout.shape, (own) => {
    const converting: Schedule = (frame) => mapInto(frame.viewOf(own), 'x', { x: frame.viewOf(used) });
    return inTurn(x.element === read ? copying(used, own) : converting, take(steps, own, true));
  });
}
