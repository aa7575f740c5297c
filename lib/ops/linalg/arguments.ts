// Checks what a program gives the solvers.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { usableArray } from '../../compute/arrays/array.js';
import { shapeText } from '../../compute/arrays/shapes.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { current } from '../../errors/errors.js';
import { isComplexScalar } from '../../expressions/element-types.js';
import { checkDoubles } from '../elementwise/evaluator.js';

/** The shorter side of the largest matrix whose loops all end in time, on a driver that cuts them. */
const LARGEST_WITH_CUT_LOOPS = 512;

export function checkFloats({ owner }: OpenStream, given: unknown, name: string): ArrayData {
  const x = usableArray(given, owner, name);
  const { scalar } = x.element;
  checkDoubles(owner.traits, scalar === 'double');
  if (scalar === 'float' || scalar === 'double') return x;
  const cure = isComplexScalar(scalar)
    ? 'complex matrices are not supported'
    : `convert it first, as in ${name}.astype(Float32Array)`;
  throw new TypeError(
    `${current.call}: ${name} must be of Float32Array or Float64Array, got ${x.element.name}; ${cure}`,
  );
}

function wrongShape(expected: string, { shape }: ArrayData): RangeError {
  return new RangeError(`${current.call}: a must be ${expected}, got the shape ${shapeText(shape)}`);
}

export function checkMatrices(stream: OpenStream, given: unknown): ArrayData {
  const a = checkFloats(stream, given, 'a');
  if (a.shape.length < 2) throw wrongShape('a matrix, with at least two axes', a);
  if (stream.owner.traits.cutsLoops && Math.min(...a.shape.slice(-2)) > LARGEST_WITH_CUT_LOOPS)
    throw wrongShape(
      `at most ${LARGEST_WITH_CUT_LOOPS} on its shorter side, since this driver ends long loops early`,
      a,
    );
  return a;
}

export function checkSquares(stream: OpenStream, given: unknown): ArrayData {
  const a = checkMatrices(stream, given);
  if (a.shape.at(-1) !== a.shape.at(-2)) throw wrongShape('square in its last two axes', a);
  return a;
}

export function checkOneMatrix(stream: OpenStream, given: unknown): ArrayData {
  const a = checkMatrices(stream, given);
  if (a.shape.length > 2) throw wrongShape('one matrix, with two axes', a);
  return a;
}

export function checkRightSides(stream: OpenStream, given: unknown, a: ArrayData): ArrayData {
  const b = checkFloats(stream, given, 'b');
  if (b.element === a.element) return b;
  const { name } = a.element;
  throw new TypeError(
    `${current.call}: the arrays must have one type, got a of ${name} and b of ${b.element.name}; convert one first, as in b.astype(${name})`,
  );
}
