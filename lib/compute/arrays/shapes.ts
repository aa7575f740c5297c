// Checks of the shapes, axes and selections that a program gives.

import { asIs, integer, list, outOfRange, size, wrongType } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { isSameShape, MOST_AXES, product, type Selection, type Shape } from './layout.js';

export const shapeText = (shape: Shape): string => `[${shape.join(', ')}]`;

export const index = (value: unknown, name: string): number =>
  integer(value, name, -Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER) + 0;

/** A length, or a list of sizes. */
export function checkShape(given: unknown, name = Array.isArray(given) ? 'shape' : 'length'): Shape {
  if (typeof given !== 'object' || given === null) return [size(given, name) + 0];
  const shape = list(given, name, (it) => size(it, `each size in ${name}`) + 0, MOST_AXES);
  if (Number.isSafeInteger(product(shape.map((it) => it || 1)))) return shape;
  throw new RangeError(`${current.call}: ${name} must have fewer than 2^53 elements, got ${shapeText(shape)}`);
}

/** A shape that an operation has worked out. */
export function checkResultShape(shape: Shape): Shape {
  if (shape.length <= MOST_AXES) return checkShape(shape, "the result's shape");
  throw new RangeError(
    `${current.call}: the result would have the shape ${shapeText(shape)}, of over ${MOST_AXES} axes`,
  );
}

export function misfit(name: string, shape: Shape, otherName: string, other: Shape): RangeError {
  return new RangeError(
    `${current.call}: ${name} has the shape ${shapeText(shape)}, which does not fit the ${shapeText(other)} of ${otherName}`,
  );
}

export function checkSameShape(name: string, shape: Shape, otherName: string, other: Shape): void {
  if (!isSameShape(shape, other)) throw misfit(name, shape, otherName, other);
}

/** A new shape for the elements of `old`, in which one size may be -1 for whatever is left. */
export function checkNewShape(given: unknown, old: Shape): Shape {
  const sizes = typeof given === 'object' ? list(given, 'shape', asIs, MOST_AXES) : [given];
  const open = sizes.indexOf(-1);
  const shape = [...checkShape(sizes.map((it, axis) => (axis === open ? 1 : it)))];
  if (open >= 0) shape[open] = product(old) / product(shape);
  if (shape.every(Number.isInteger) && product(shape) === product(old)) return shape;
  throw misfit('the array', old, 'shape', sizes as Shape);
}

/** A negative axis counts from the last. */
export function checkAxis(given: unknown, shape: Shape, name = 'axis'): number {
  const axis = index(given, name);
  const rank = shape.length;
  if (axis >= -rank && axis < rank) return (axis + rank) % rank;
  const expected = rank === 0 ? 'left out' : `from ${-rank} to ${rank - 1}`;
  throw outOfRange(name, `${expected} for the shape ${shapeText(shape)}`, axis);
}

/** One axis, or a list of different ones. */
export function checkAxes(given: unknown, shape: Shape, name = 'axis'): number[] {
  const one = (it: unknown): number => checkAxis(it, shape, name);
  const axes = typeof given === 'object' && given !== null ? list(given, name, one, MOST_AXES) : [one(given)];
  if (axes.every((axis, at) => axes.indexOf(axis) === at)) return axes;
  throw new RangeError(`${current.call}: ${name} must name each axis once, got ${shapeText(axes)}`);
}

/** What `pick` is given for one axis. A list is read as Python reads `begin:end:step`. */
export function checkSelection(given: unknown, shape: Shape, axis: number): Selection | undefined {
  const length = shape[axis];
  const name = `the selection for axis ${axis}`;
  if (given === null) return undefined;
  if (typeof given === 'number') {
    if (index(given, name) >= -length && given < length) return (given + length) % length;
    throw outOfRange(name, `an index within the shape ${shapeText(shape)}`, given);
  }
  if (!Array.isArray(given)) throw wrongType(name, 'an index, null for all, or [begin, end, step]', given);
  const bound = (it: unknown): number | undefined => (it === undefined || it === null ? undefined : index(it, name));
  const [first, last, step = 1] = list(given, name, bound, 3);
  if (step === 0) throw outOfRange(`the step for axis ${axis}`, 'other than 0', step);
  const least = step > 0 ? 0 : -1;
  const clamp = (at: number): number => Math.min(Math.max(at < 0 ? at + length : at, least), length + least);
  const begin = clamp(first ?? (step > 0 ? 0 : Infinity));
  const end = clamp(last ?? step * Infinity);
  return { begin, step, count: Math.max(0, Math.ceil((end - begin) / step)) };
}
