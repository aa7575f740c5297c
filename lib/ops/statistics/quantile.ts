// `median` and `quantile` sort a copy of each line, and interpolate between two of its elements.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { checkAxes, checkResultShape } from '../../compute/arrays/shapes.js';
import type { AxisOptions } from '../../compute/operations/types.js';
import { list, outOfRange, wrongType } from '../../errors/check.js';
import { checkOrdered } from '../../expressions/accumulators.js';
import { heldAs } from '../../expressions/element-types.js';
import type { Tensor } from '../core/capture.js';
import { run } from '../core/run.js';
import { formula } from '../elementwise/formula.js';
import { copyOf } from '../map/copy.js';
import { map } from '../map/map.js';
import { awaitResult, type Awaitable, type Scalar } from '../reduce/await-result.js';
import { readOptions, reducedCount } from '../reduce/methods.js';
import type { Along } from '../reduce/reduce.js';
import { sortRows } from '../sort/sort.js';
import { floatsFor } from './variance.js';

/** Each takes a launch. */
const MOST_QUANTILES = 4096;

/** A row for each line, which has `n` elements, in ascending order with any NaN last. */
function sortedLines(x: Tensor, axes: readonly number[], n: number): Tensor {
  const order = [...x.shape.keys()].sort((a, b) => Number(axes.includes(a)) - Number(axes.includes(b)));
  const keys = copyOf(x.viewed(x.layout.transpose(order))).reshaped([x.length / n, n]);
  return sortRows({ keys }, { isInPlace: true }).keys;
}

/** The columns on both sides of a quantile, and the last. */
function neighbours(lines: Tensor, q: number): Record<'below' | 'above' | 'last', Tensor> {
  const last = lines.shape[1] - 1;
  const column = (at: number): Tensor => lines.viewed(lines.layout.pick([undefined, at]));
  return { below: column(Math.floor(q * last)), above: column(Math.ceil(q * last)), last: column(last) };
}

/** How far a quantile is from the element below it to the one above. Where those are one, any share will do. */
const shareOf = (q: number, n: number): number => (q * (n - 1)) % 1 || 0.5;

/** It starts from the nearer end, as NumPy does. The weighted mean is for the middle, and for a gap that is infinite. */
const interpolation = (type: string): string => `let a = (${type})below; let b = (${type})above; let gap = b - a;
  last != last ? NAN : a == b ? a : t == 0.5 || isinf(gap) ? a * (1 - t) + b * t : t < 0.5 ? a + gap * t : b - gap * (1 - t)`;

function interpolate(a: number, b: number, t: number): number {
  if (a === b) return a;
  if (t === 0.5 || !Number.isFinite(b - a)) return a * (1 - t) + b * t;
  return t < 0.5 ? a + (b - a) * t : b - (b - a) * (1 - t);
}

/** `leading` is the shape that the quantiles have. */
function quantiles(x: Tensor, qs: readonly number[], leading: readonly number[], along: Along): Tensor {
  const { graph } = x;
  const axes = along.axis === undefined ? [...x.shape.keys()] : checkAxes(along.axis, x.shape);
  const kept = x.shape.flatMap((size, at) => (axes.includes(at) ? (along.keepDims ? 1 : []) : size));
  const out = graph.empty(floatsFor(x.element, graph.traits), checkResultShape([...leading, ...kept]));
  if (out.length === 0) return out;
  const n = reducedCount(x, along);
  if (n === 0) return map(graph, formula('NAN'), { out });
  const lines = sortedLines(x, axes, n);
  const [count] = lines.shape;
  qs.forEach((q, at) => {
    const between = formula(interpolation(heldAs(out.element.scalar)), { ...neighbours(lines, q), t: shareOf(q, n) });
    map(graph, between, { out: out.part(at * count, (at + 1) * count) });
  });
  return out;
}

/** The host interpolates, in doubles. */
function awaitQuantile(x: ArrayData, q: number): Awaitable {
  const { length } = x;
  const ends = (it: Tensor): Tensor[] => {
    if (length === 0)
      return [map(it.graph, formula('NAN'), { type: floatsFor(it.element, it.graph.traits), shape: ['one', []] })];
    const { below, above, last } = neighbours(sortedLines(it, [], length), q);
    return [
      copyOf(below),
      map(it.graph, formula('last != last ? last : above', { above, last }), { type: it.element }),
    ];
  };
  const finish = (a: Scalar, b: Scalar = NaN): number => interpolate(Number(a), Number(b), shareOf(q, length));
  return awaitResult(x.stream, { key: `quantile ${q}`, inputs: [x] }, (_, [it]) => ends(it), finish);
}

function checkQuantile(q: unknown, name: string): number {
  if (typeof q === 'number' && q >= 0 && q <= 1) return q + 0;
  throw (typeof q === 'number' ? outOfRange : wrongType)(name, 'a number from 0 to 1, or a list of them', q);
}

export function quantile(x: ArrayData, given: unknown, settings: Partial<AxisOptions> = {}): ArrayData | Awaitable {
  const isList = typeof given === 'object' && given !== null;
  const qs = isList ? list(given, 'q', checkQuantile, MOST_QUANTILES) : [checkQuantile(given, 'q')];
  const along = readOptions(x, settings, ['axis', 'keepDims']);
  checkOrdered(x.element.scalar);
  if (!isList && along.axis === undefined) return awaitQuantile(x, qs[0]);
  const call = { key: `quantiles ${isList} ${qs.join()} ${along.key}`, inputs: [x] } as const;
  return run(x.stream, call, (_, [it]) => quantiles(it, qs, isList ? [qs.length] : [], along))[0];
}

export const median = (x: ArrayData, settings?: Partial<AxisOptions>): ArrayData | Awaitable =>
  quantile(x, 0.5, settings);
