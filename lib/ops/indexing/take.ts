// `take` is a `map` with a subscript.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { dataOf, describeArray, usableArray } from '../../compute/arrays/array.js';
import { product, type Shape } from '../../compute/arrays/layout.js';
import { checkAxis, checkResultShape, shapeText } from '../../compute/arrays/shapes.js';
import type { AlongOptions } from '../../compute/operations/everyday-types.js';
import { options } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { isIntegerScalar } from '../../expressions/element-types.js';
import type { Tensor } from '../core/capture.js';
import { run } from '../core/run.js';
import { formula, onBehalfOf } from '../elementwise/formula.js';
import { asBits, contiguous } from '../map/copy.js';
import { map } from '../map/map.js';

/** The index that `at` stands for on an axis of `n`. */
export const indexText = ({ element }: Tensor): string =>
  element.scalar.startsWith('u') ? 'at' : '(at < 0 ? at + n : at)';

/** The same elements in a shape of the same length, by way of a copy if need be. */
export const inShape = (x: Tensor, shape: Shape): Tensor =>
  (x.layout.reshape(shape) ? x : contiguous(x)).reshaped(shape);

export const takenShape = (shape: Shape, axis: number, indices: Shape): Shape => shape.toSpliced(axis, 1, ...indices);

/** A view with one axis at most on each side of `axis`, if there is one, and where `axis` is in it. */
function simplified(x: Tensor, axis: number): [Tensor, number] {
  const [before, after] = [x.shape.slice(0, axis), x.shape.slice(axis + 1)].map((side) =>
    product(side) === 1 ? [] : [product(side)],
  );
  const layout = x.layout.reshape([...before, x.shape[axis], ...after]);
  return layout ? [x.viewed(layout), before.length] : [x, axis];
}

/** `caller` is what a fault's message names. */
export function take(x: Tensor, indices: Tensor, along: number, caller: string): Tensor {
  const { graph } = x;
  const result = graph.empty(x.element, takenShape(x.shape, along, indices.shape));
  if (result.length === 0) return result;
  const [table, axis] = simplified(asBits(x), along);
  const shape = table.shape.with(axis, indices.length);
  const at = inShape(
    indices,
    shape.map((size, it) => (it === axis ? size : 1)),
  );
  const subscripts = shape.map((_, it) => `[${it === axis ? indexText(at) : `i${it}`}]`);
  const elements = formula(`table${subscripts.join('')}`, { table, at, n: table.shape[axis] });
  map(graph, onBehalfOf(caller, elements), { out: asBits(result).reshaped(shape) });
  return result;
}

/** Checks the indices and the axis of `take` or `put`. */
export function checkIndexing(x: ArrayData, given: unknown, along: unknown): { at: ArrayData; axis: number } {
  const scalar = dataOf(given)?.element.scalar;
  if (!scalar || !isIntegerScalar(scalar)) {
    const cure = scalar ? 'at.astype(Int32Array)' : 'gpu.array(list, Int32Array)';
    throw new TypeError(
      `${current.call}: at must be a device array of integers, such as ${cure}, got ${describeArray(given)}`,
    );
  }
  const at = usableArray(given, x.storage.owner, 'at');
  if (x.shape.length === 0) throw new RangeError(`${current.call}: the array has no axis; reshape(1) gives it one`);
  const axis = checkAxis(along, x.shape);
  checkResultShape(takenShape(x.shape, axis, at.shape));
  if (x.shape[axis] > 0 || at.length === 0) return { at, axis };
  throw new RangeError(`${current.call}: no index is within axis ${axis} of the shape ${shapeText(x.shape)}`);
}

export function takeCall(x: ArrayData, indices: unknown, settings: AlongOptions = {}): ArrayData {
  const { axis: along = 0 } = options(settings, 'the options', ['axis']);
  const { at, axis } = checkIndexing(x, indices, along);
  return run(x.stream, { key: `take ${axis}`, inputs: [x, at] }, (_, [it, where]) => take(it, where, axis, 'take'))[0];
}
