// `histogram` is a sum by key. The key is estimated by arithmetic, and then corrected against the bins' edges.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { elementFor } from '../../compute/arrays/elements.js';
import type { HistogramOptions } from '../../compute/operations/everyday-types.js';
import { integer, list, options } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { checkOrdered } from '../../expressions/accumulators.js';
import { heldAs, isIntegerScalar } from '../../expressions/element-types.js';
import type { Precision } from '../../expressions/values.js';
import type { Tensor } from '../core/capture.js';
import { run } from '../core/run.js';
import { finite } from '../create/create.js';
import { steps } from '../create/steps.js';
import { formula } from '../elementwise/formula.js';
import { groupBy } from '../group-by/group-by.js';
import { floatsFor } from './variance.js';

const MOST_BINS = 2 ** 31 - 2;
/** With bins this wide, beside the size of the ends and at all, an estimate is out by one at most. */
const LIMITS = {
  float: { share: 2 ** -20, width: 2 ** -100, size: 2 ** 126 },
  double: { share: 2 ** -49, width: 2 ** -960, size: 2 ** 1022 },
};

function suits(type: Precision, bins: number, low: number, high: number): boolean {
  const { share, width, size } = LIMITS[type];
  const largest = Math.max(-low, high);
  return largest <= size && (high - low) / bins >= Math.max(largest * share, width);
}

function counts(x: Tensor, type: Precision, bins: number, low: number, high: number): Tensor {
  const { graph } = x;
  const edges = steps(graph, elementFor({ scalar: type }), {
    start: low,
    step: (high - low) / bins,
    count: bins + 1,
    stop: high,
  });
  // An integer is compared with a single float exactly.
  const value = isIntegerScalar(x.element.scalar) && type === 'float' ? 'x' : `(${type})x`;
  const inputs = { x, edges, low, high, bins, scale: bins / (high - low) };
  return groupBy(graph, 'sum', formula(`${value} >= (${type})low && ${value} <= (${type})high`, inputs), {
    by: `let k = clamp((int)(((${type})x - (${type})low) * (${type})scale), 0, bins - 1);
      clamp(k - (${value} < edges[k]) + (${value} >= edges[k + 1]), 0, bins - 1)`,
    groups: [bins],
    type: elementFor({ scalar: 'long' }),
  });
}

export function histogram(x: ArrayData, settings: HistogramOptions): ArrayData {
  const { bins: count, range } = options(settings, 'the options', ['bins', 'range']);
  const bins = integer(count, 'bins', 1, MOST_BINS);
  const ends = list(range, 'range', (it) => finite(it, 'each end of range'), 2);
  if (!(ends[0] <= ends[1]))
    throw new RangeError(`${current.call}: range must be [least, greatest], got [${ends.join(', ')}]`);
  const [low, high] = ends[0] === ends[1] ? [ends[0] - 0.5, ends[1] + 0.5] : ends;
  checkOrdered(x.element.scalar);
  const { traits } = x.stream.owner;
  const own = heldAs(floatsFor(x.element, traits).scalar) as Precision;
  const type = [own, traits.widest].find((it) => suits(it, bins, low, high));
  if (!type) {
    throw new RangeError(
      `${current.call}: a ${traits.widest} cannot hold the edges of ${bins} bins from ${low} to ${high}; shift or scale the values, or take fewer bins`,
    );
  }
  const call = { key: `histogram ${bins} ${low} ${high}`, inputs: [x] } as const;
  return run(x.stream, call, (_, [it]) => counts(it, type, bins, low, high))[0];
}
