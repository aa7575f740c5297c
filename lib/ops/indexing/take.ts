import type { ArrayData } from '../../compute/arrays/array-data.js';
import { dataOf, describeArray, usableArray } from '../../compute/arrays/array.js';
import { checkAxis, checkResultShape, shapeText } from '../../compute/arrays/shapes.js';
import type { AlongOptions } from '../../compute/operations/everyday-types.js';
import { options } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { isIntegerScalar } from '../../expressions/element-types.js';
import { run } from '../core/run.js';
import { gather, takenShape } from './moves.js';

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
  return run(x.stream, { key: `take ${axis}`, inputs: [x, at] }, (_, [it, where]) =>
    gather(it, axis, where, 'take'),
  )[0];
}
