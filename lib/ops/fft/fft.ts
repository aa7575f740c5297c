// The four transforms: checks their arguments, and takes their axes in turn.

import { allocate, prepared, withScratch, type ArrayData } from '../../compute/array-data.js';
import { PublicArray, usableArray } from '../../compute/array.js';
import { withCopy } from '../../compute/copies.js';
import { elementFor, partsOf, type Element } from '../../compute/elements.js';
import type { FftOptions } from '../../compute/fft-types.js';
import { isSameShape, MOST_AXES, product, type Shape } from '../../compute/layout.js';
import type { Transform } from '../../compute/operations.js';
import { checkAxes, checkSameShape, checkShape, shapeText } from '../../compute/shapes.js';
import { integer, list, options, outOfRange, wrongType } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { complexScalar, heldAs, isComplexScalar, isFloatScalar, partOf } from '../../expressions/element-types.js';
import { Compiler } from '../compiler.js';
import { checkDoubles } from '../functions.js';
import { mapInto } from '../map.js';
import { transformAxis, type Step } from './axis.js';

const LONGEST = 2 ** 30;
const NORMS = ['backward', 'ortho', 'forward'];

function complexFor({ storage, element }: ArrayData): Element {
  const part = partOf(element.scalar);
  if (part === 'double') checkDoubles(new Compiler(storage.owner), true);
  return elementFor({ scalar: complexScalar(isFloatScalar(part) ? heldAs(part) : new Compiler(storage.owner).widest) });
}

/** In the order that they are taken. The real one is nearest to the signal. */
function stepsFor(shape: Shape, name: Transform, { axes: named, sizes: given, norm = 'backward' }: FftOptions): Step[] {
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

/** `isOwn` says that `from` is scratch memory, which may be overwritten. */
function takeSteps(
  [step, ...later]: readonly Step[],
  element: Element,
  from: ArrayData,
  out: ArrayData,
  isOwn: boolean,
): void {
  const shape = from.shape.with(step.axis, sizeOf(step, true));
  const into = (to: ArrayData): void => {
    transformAxis(step, element, from, to);
    if (later.length > 0) takeSteps(later, element, to, out, true);
  };
  if (later.length === 0 || (out.element === element && isSameShape(shape, out.shape))) into(out);
  else if (isOwn && from.element === element && isSameShape(shape, from.shape)) into(from);
  else withScratch(out.stream, element, shape, into);
}

function compute(x: ArrayData, steps: readonly Step[], element: Element, out: ArrayData): void {
  if (out.length === 0) return;
  const { stream } = out;
  const cuts = x.shape.map((size, axis) => {
    const step = steps.find((it) => it.axis === axis);
    return step && sizeOf(step, false) < size ? { begin: 0, step: 1, count: sizeOf(step, false) } : undefined;
  });
  const used = cuts.some(Boolean) ? x.viewed(x.layout.pick(cuts)) : x;
  const read = steps.some((it) => it.isHalved && it.isInverse) || x.element === element ? element : partsOf(element);
  if (x.element !== read) {
    return withScratch(stream, read, used.shape, (converted) => {
      mapInto(converted, 'x', { x: used });
      takeSteps(steps, element, converted, out, true);
    });
  }
  const isInPlace =
    x.element === out.element && isSameShape(used.shape, out.shape) && used.layout.hasSameBytes(out.layout);
  if (used.overlaps(out) && !isInPlace) withCopy(stream, used, (copy) => takeSteps(steps, element, copy, out, true));
  else takeSteps(steps, element, used, out, false);
}

export function fft(x: ArrayData, name: Transform, settings: FftOptions = {}): object {
  const { stream, storage } = x;
  const { axes, sizes, norm, out: target } = options(settings, 'the options', ['axes', 'sizes', 'norm', 'out']);
  const steps = stepsFor(x.shape, name, { axes, sizes, norm });
  storage.checkLive('the array');
  if (name === 'rfft' && isComplexScalar(x.element.scalar))
    throw new TypeError(`rfft: the array must be real, got one of ${x.element.name}; use fft, or x.real.rfft()`);
  const element = complexFor(x);
  const result = name === 'irfft' ? partsOf(element) : element;
  const shape = steps.reduce((before, step) => before.with(step.axis, sizeOf(step, true)), x.shape);
  if (target === undefined)
    return new PublicArray(
      prepared(allocate(stream, result, checkShape(shape)), (out) => compute(x, steps, element, out)),
    );
  const out = usableArray(target, storage.owner, 'out').on(stream);
  if (out.element !== result)
    throw new TypeError(
      `${current.call}: out must be of ${result.name} for an array of ${x.element.name}, got ${out.element.name}`,
    );
  checkSameShape('out', out.shape, 'the result', shape);
  compute(x, steps, element, out);
  return target;
}
