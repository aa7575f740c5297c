// The means of an expression: its sums, over the numbers of their terms.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { elementFor, type Element } from '../../compute/arrays/elements.js';
import { product } from '../../compute/arrays/layout.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { current } from '../../errors/errors.js';
import { toElement } from '../../expressions/convert.js';
import { complexScalar, heldAs, isComplexScalar, isIntegerScalar, partOf } from '../../expressions/element-types.js';
import { magnitude } from '../../expressions/ranges.js';
import { naturalType } from '../../expressions/result-type.js';
import type { Capture, Tensor } from '../core/capture.js';
import { run } from '../core/run.js';
import { domainOf } from '../elementwise/domain.js';
import { formula, typed, type Asked, type Formula } from '../elementwise/formula.js';
import { groupBy, type GroupByOptions } from '../group-by/group-by.js';
import { map } from '../map/map.js';
import { awaitResult, type Awaitable } from '../reduce/await-result.js';
import { checkMeanType, quotientOf } from '../reduce/methods.js';
import { checkOut, reduce, typeReduce, type CheckedAlong } from '../reduce/reduce.js';
import { floatsFor } from './variance.js';

export interface MeanOptions extends CheckedAlong {
  readonly keys: Pick<GroupByOptions, 'by' | 'groups'> | undefined;
  readonly shape: Asked | undefined;
  readonly type: Element | undefined;
  readonly out: ArrayData | undefined;
}

/** The type of the means, and that of the terms unless they are added as a sum would add them. */
function typesOf(
  stream: OpenStream,
  values: Formula,
  { type, out, axis, keys }: MeanOptions,
): [Element, Element | undefined] {
  const { traits } = stream.owner;
  const natural = typeReduce(stream, 'sum', values, { axis: [] }).result;
  const result = checkMeanType(natural, out?.element ?? type ?? floatsFor(natural, traits), out !== undefined);
  const { scalar } = natural;
  if (!isIntegerScalar(scalar)) {
    const wide = isComplexScalar(scalar) ? complexScalar('double') : 'double';
    const summed = partOf(result.scalar) === 'double' ? wide : heldAs(scalar);
    return [result, summed === scalar ? undefined : elementFor({ scalar: summed })];
  }
  const { mayWrap } = typed(stream, 'mean', values, (expression) => {
    // A mean is of floats, so a division that would drop its fraction is refused.
    const scalar = traits.widest;
    expression.type({ type: scalar, isStored: true }, (context, it) => toElement(context, it, { scalar }));
    const { value } = naturalType(expression, false);
    return { mayWrap: value.sort !== 'integer' || magnitude(value.range) > 2n ** 32n };
  });
  if (mayWrap && traits.widest === 'float' && !(type ?? out ?? keys) && axis === undefined) {
    throw new TypeError(
      `${current.call}: the mean of integers of over 32 bits needs doubles, which the device lacks; use x.mean(), or to round them, give { type: Float32Array }`,
    );
  }
  return [result, mayWrap ? elementFor({ scalar: traits.widest }) : undefined];
}

/** The sums, and the number of terms in each. */
function sumsOf(
  graph: Capture,
  values: Formula,
  settings: MeanOptions,
  type: Element | undefined,
): [Tensor, Tensor | number] {
  const { axis, keepDims, keys, shape } = settings;
  if (keys) {
    const counts = groupBy(graph, 'sum', values, { ...keys, shape, isCount: true });
    return [groupBy(graph, 'sum', values, { ...keys, shape, type }), counts];
  }
  const sums = reduce(graph, 'sum', values, { axis, keepDims, shape, type });
  const domain = domainOf(graph, typeReduce(graph, 'sum', values, { axis, type }).evaluator, values, shape);
  return [sums, product(domain.shape) / (sums.length || 1)];
}

export function meanOfFormula(stream: OpenStream, values: Formula, settings: MeanOptions): ArrayData | Awaitable {
  const { axis, keys, shape, out } = settings;
  const [result, summed] = typesOf(stream, values, settings);
  const key = `means ${result.name} ${settings.key} ${JSON.stringify([keys, shape])} ${values.key}`;
  const call = { key, inputs: values.given, out };
  if (out || keys || axis !== undefined) {
    return run(stream, call, (graph, given, into) => {
      const [sums, n] = sumsOf(graph, { ...values, given }, settings, summed);
      if (!keys) checkOut(into, sums.shape, settings);
      const { scalar } = sums.element;
      const real = isIntegerScalar(scalar) ? graph.traits.widest : partOf(scalar);
      const text = `${isIntegerScalar(scalar) ? `(${real})` : ''}sums / (${real})n`;
      return map(graph, formula(text, { sums, n }), { out: into, type: result });
    })[0];
  }
  const operation = (graph: Capture, given: readonly unknown[]): Tensor[] => {
    const [sums, n] = sumsOf(graph, { ...values, given }, settings, summed);
    return [sums, map(graph, formula('n', { n }), { type: elementFor({ scalar: 'long' }), shape: ['one', []] })];
  };
  return awaitResult(stream, call, operation, (sum, n) => quotientOf(sum, Number(n), result));
}
