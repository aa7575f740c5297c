// The reductions that are methods of an array.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { usableArray } from '../../compute/arrays/array.js';
import { elementFor, elementOf, type Element } from '../../compute/arrays/elements.js';
import { product } from '../../compute/arrays/layout.js';
import { checkAxes, checkSameShape, shapeText } from '../../compute/arrays/shapes.js';
import type { View } from '../../compute/arrays/view.js';
import type { ReduceOptions } from '../../compute/operations/types.js';
import { options, outOfRange, wrongType } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { typeReduction } from '../../expressions/accumulators.js';
import { floatText, integerText } from '../../expressions/code.js';
import { heldAs, isComplexScalar, isIntegerScalar, partOf } from '../../expressions/element-types.js';
import { PREFIX } from '../../expressions/emit.js';
import { RANGES } from '../../expressions/ranges.js';
import type { Tensor } from '../core/capture.js';
import { run } from '../core/run.js';
import { domainOf } from '../elementwise/domain.js';
import { writeEvaluator } from '../elementwise/evaluator.js';
import { formula, typed } from '../elementwise/formula.js';
import { map } from '../map/map.js';
import argmaxSource from './argmax.cl';
import { awaitResult, type Awaitable, type Scalar } from './await-result.js';
import { checkOut, readAlong, reduce, reduceDomain, reduceFormula, type Along } from './reduce.js';

type Result = ArrayData | Awaitable;

const INDEX = { name: `${PREFIX}index`, type: 'long', parameter: { key: 'index', position: 'reduced' } } as const;
const MOST_INDICES = 2 ** 31;
/** The size of `argmax.cl`'s accumulator. */
const CANDIDATE_BYTES = 16;

/** The results along an axis are an `Int32Array`. */
export function checkIndices(count: number): void {
  if (count > MOST_INDICES) throw outOfRange('the number of elements along the axis', `at most ${MOST_INDICES}`, count);
}

export const reducedCount = ({ shape }: View, { axis }: Along): number =>
  product(axis === undefined ? shape : checkAxes(axis, shape).map((at) => shape[at]));

export function readOptions(x: ArrayData, given: ReduceOptions, known = ['axis', 'keepDims', 'type', 'out']) {
  if (typeof given === 'number')
    throw new TypeError(`${current.call}: an axis is an option; write ${current.call}({ axis: ${String(given)} })`);
  const { axis, keepDims, out, type } = options(given, 'the options', known);
  const along = readAlong({ axis, keepDims });
  x.storage.checkLive('the array');
  return {
    axis: along.axis,
    keepDims: along.keepDims,
    key: along.key,
    out: out === undefined ? undefined : usableArray(out, x.storage.owner, 'out').writable('out'),
    type: type === undefined ? undefined : elementOf(type),
  };
}

const reduceBy =
  (op: 'sum' | 'min' | 'max') =>
  (x: ArrayData, settings: ReduceOptions = {}): Result => {
    const checked = readOptions(x, settings);
    return reduceFormula(x.stream, op, formula('x', { x }), checked, checked);
  };

export const sum = reduceBy('sum');
export const min = reduceBy('min');
export const max = reduceBy('max');

export function dot(x: ArrayData, given: unknown): Result {
  const { stream, element, shape } = x;
  const y = usableArray(given, stream.owner, 'y');
  if (y.element.scalar !== element.scalar)
    throw new TypeError(`dot: y must be a device array of ${element.name}, got one of ${y.element.name}`);
  // NumPy's dot of two matrices is their product, and a sum of products in its place would be a wrong answer.
  if (shape.length > 1)
    throw new RangeError(
      `dot: the array must have one axis, got the shape ${shapeText(shape)}; reshape(-1) gives it one`,
    );
  checkSameShape('y', y.shape, 'this array', shape);
  // A product of two uints would wrap.
  const products = formula(element.scalar === 'uint' ? '(ulong)x * y' : 'x * y', { x, y });
  return reduceFormula(stream, 'sum', products, readAlong({}), {});
}

function indexOfExtreme(x: Tensor, op: 'min' | 'max', along: Along): Tensor {
  const { graph, element } = x;
  const elements = formula('x', { x });
  const evaluator = typed(graph, 'index', elements, (expression, compiler) => {
    const { values } = typeReduction(op, expression, {}, compiler);
    return writeEvaluator(compiler, elements.inputs, { value_at: values }, { operands: [INDEX] });
  });
  const { scalar, bytes } = element;
  const end = op === 'min' ? 1 : 0;
  const Value = isIntegerScalar(scalar) && bytes < 4 ? 'int' : heldAs(scalar);
  const WORST = isIntegerScalar(scalar)
    ? integerText(RANGES[scalar][end], Value)
    : floatText(end ? Infinity : -Infinity, 'float');
  if (along.axis !== undefined) checkIndices(reducedCount(x, along));
  const accumulating = {
    files: [argmaxSource],
    types: { Value },
    constants: { VALUE_BYTES: Math.max(bytes, 4), BEATS: op === 'min' ? '<' : '>', WORST },
    accumulatorBytes: CANDIDATE_BYTES,
    result: elementFor({ scalar: along.axis === undefined ? 'long' : 'int' }),
    needsElements: true,
  };
  return reduceDomain(domainOf(graph, evaluator, elements), accumulating, along);
}

const indexBy =
  (op: 'min' | 'max') =>
  (x: ArrayData, settings: ReduceOptions = {}): Result => {
    const along = readOptions(x, settings, ['axis', 'keepDims']);
    const call = { key: `index of ${op} ${along.key}`, inputs: [x] } as const;
    const operation = (_: unknown, [tensor]: readonly [Tensor]): Tensor => indexOfExtreme(tensor, op, along);
    if (along.axis !== undefined) return run(x.stream, call, operation)[0];
    return awaitResult(x.stream, call, operation, Number);
  };

export const argmin = indexBy('min');
export const argmax = indexBy('max');

/**
 * The sums for a mean of `result`. Integers are added exactly, but for those of 64 bits, whose sum could wrap. They are
 * added as doubles or, where the device has none, as their high and their low 32 bits.
 */
function sumsForMean(x: Tensor, result: Element, along: Along): Tensor[] {
  const { graph, element } = x;
  const sumOf = (text: string, type?: Element): Tensor => {
    // The mean of halves is rounded once, so their sum stays a float.
    const wide = type ?? (element.scalar === 'half' ? elementFor({ scalar: 'float' }) : undefined);
    return reduce(graph, 'sum', formula(text, { x }), { axis: along.axis, keepDims: along.keepDims, type: wide });
  };
  const isLong = isIntegerScalar(element.scalar) && element.bytes === 8;
  if (isLong && graph.traits.widest === 'float') return [sumOf('(long)(uint)x'), sumOf('(long)(x >> 32)')];
  const isWide = isLong || (!isIntegerScalar(element.scalar) && partOf(result.scalar) === 'double');
  return [
    sumOf('x', isWide ? (isComplexScalar(element.scalar) ? result : elementFor({ scalar: 'double' })) : undefined),
  ];
}

/** A sum that fits 64 bits is rounded only once. */
const JOINED = `abs(high + (sums >> 32)) < INT_MAX ? (float)(high * 4294967296L + sums) : (float)(high + (sums >> 32)) * 0x1p32f`;

function meanOf(x: Tensor, result: Element, along: Along, out: Tensor | undefined): Tensor {
  const [sums, high] = sumsForMean(x, result, along) as [Tensor, Tensor?];
  checkOut(out, sums.shape, along);
  const n = reducedCount(x, along);
  const whole = isIntegerScalar(sums.element.scalar) ? `(${x.graph.traits.widest})sums` : 'sums';
  const quotient = high ? formula(`(${JOINED}) / n`, { sums, high, n }) : formula(`${whole} / n`, { sums, n });
  return map(x.graph, quotient, { out, type: result });
}

/** Checks that `result`, which is that of `out` or of `type`, can hold the means of `element`. */
export function checkMeanType(element: Element, result: Element, isOut: boolean): Element {
  if (isIntegerScalar(result.scalar))
    throw wrongType(isOut ? 'out' : 'type', 'of floats, such as Float32Array', result.type);
  if (isComplexScalar(element.scalar) && !isComplexScalar(result.scalar))
    throw new TypeError(`${current.call}: the mean is complex, and the result is not; give it a complex type`);
  return result;
}

export function quotientOf(total: Scalar, count: number, result: Element): Scalar {
  const { re, im } = typeof total === 'object' ? total : { re: Number(total), im: 0 };
  return isComplexScalar(result.scalar) ? { re: re / count, im: im / count } : re / count;
}

export function mean(x: ArrayData, settings: ReduceOptions = {}): Result {
  const { stream, element, length } = x;
  const { out, type, ...along } = readOptions(x, settings);
  const natural = isIntegerScalar(element.scalar) ? elementFor({ scalar: stream.owner.traits.widest }) : element;
  const result = checkMeanType(element, out?.element ?? type ?? natural, out !== undefined);
  const call = { key: `mean ${result.name} ${along.key}`, inputs: [x], out } as const;
  if (out || along.axis !== undefined) return run(stream, call, (_, [it], into) => meanOf(it, result, along, into))[0];
  const finish = (sum: Scalar, high?: Scalar): Scalar =>
    quotientOf(high === undefined ? sum : ((high as bigint) << 32n) + (sum as bigint), length, result);
  return awaitResult(stream, call, (_, [it]) => sumsForMean(it, result, along), finish);
}
