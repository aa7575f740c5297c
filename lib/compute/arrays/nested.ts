// Between typed arrays with a shape and nested JavaScript arrays.

import { exchange, VALUE_AT } from '../../addon/exchange.js';
import { describe, outOfRange, viewName } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { isComplexScalar, isFloatScalar } from '../../expressions/element-types.js';
import { checkComplex, hostArray, isComplex, type Complex, type Element, type TypedArray } from './elements.js';
import { MOST_AXES, product, type Shape } from './layout.js';
import { shapeText } from './shapes.js';

/** One value, or arrays of them to any depth. */
export type Nested<Value> = Value | Nested<Value>[];

export type ElementValue = number | bigint | Complex;

/** JavaScript's heap has no room for many more elements and rows. */
const MOST_ITEMS = 2 ** 25;
const MOST_SOURCE_ELEMENTS = 2 ** 28;

const isRow = (value: unknown): value is ArrayLike<unknown> => Array.isArray(value) || viewName(value) !== undefined;

export function checkNestable(shape: Shape): void {
  const items = shape.reduce((sum, _, axis) => sum + product(shape.slice(0, axis + 1)), 0);
  if (items <= MOST_ITEMS) return;
  throw new RangeError(`${current.call}: the shape ${shapeText(shape)} is too large for nested arrays; use read()`);
}

/** The shape that the first row at each depth gives. */
function shapeOf(source: unknown): Shape {
  const shape: number[] = [];
  for (let row = source; isRow(row); row = row[0]) {
    if (shape.push(row.length) > MOST_AXES)
      throw new RangeError(`${current.call}: source is nested more than ${MOST_AXES} deep`);
  }
  if (product(shape) <= MOST_SOURCE_ELEMENTS) return shape;
  throw outOfRange('the number of elements in source', `at most ${MOST_SOURCE_ELEMENTS}`, product(shape));
}

/** The elements in row-major order. Each is checked as `fill` checks its value. */
export function flatten(source: unknown, element: Element): { bytes: Uint8Array; shape: Shape } {
  const shape = shapeOf(source);
  const host = hostArray(element, product(shape));
  const bytes = new Uint8Array(host.buffer);
  const isFloat = isFloatScalar(element.scalar);
  const holdsNumbers = isFloat || element.bytes < 8;
  const indices = shape.map(() => 0);
  const place = (depth: number): string => indices.slice(0, depth).reduce((text, at) => `${text}[${at}]`, 'source');
  let at = 0;
  const store = (value: unknown): void => {
    if (holdsNumbers && typeof value === 'number') {
      host[at] = value;
      if (host[at] === value || (isFloat && Number.isFinite(host[at]))) return;
    }
    const name = place(shape.length);
    element.encoding.write(isComplex(value) ? checkComplex(value, name) : value, VALUE_AT, name);
    for (let byte = 0; byte < element.bytes; byte++) bytes[at * element.bytes + byte] = exchange[VALUE_AT + byte];
  };
  const visit = (row: unknown, depth: number): void => {
    if (depth === shape.length) {
      store(row);
      at++;
    } else if (isRow(row) && row.length === shape[depth]) {
      for (indices[depth] = 0; indices[depth] < shape[depth]; indices[depth]++) visit(row[indices[depth]], depth + 1);
    } else {
      const got = isRow(row) ? `one of ${row.length}` : describe(row);
      throw new RangeError(
        `${current.call}: ${place(depth)} must be an array of ${shape[depth]}, as the first row is, got ${got}`,
      );
    }
  };
  visit(source, 0);
  return { bytes, shape };
}

export function valueAt({ scalar }: Element, host: TypedArray, at: number): ElementValue {
  return isComplexScalar(scalar) ? { re: host[2 * at] as number, im: host[2 * at + 1] as number } : host[at];
}

export function nest(element: Element, host: TypedArray, shape: Shape): Nested<ElementValue> {
  let at = 0;
  const build = (depth: number): Nested<ElementValue> => {
    if (depth === shape.length) return valueAt(element, host, at++);
    const row = new Array<Nested<ElementValue>>(shape[depth]);
    for (let k = 0; k < row.length; k++) row[k] = build(depth + 1);
    return row;
  };
  return build(0);
}
