// Scales matrices by powers of two, which is exact, so that no square of an entry overflows or underflows to any effect.

import type { Tensor } from '../core/capture.js';
import { formula } from '../elementwise/formula.js';
import { reduce } from '../reduce/reduce.js';
import source from './scales.cl';
import { launcher, loners } from './teams.js';

/** Each broadcasts to the batch. Both are NaN where the entries are not all finite. */
export interface Scales {
  /** About the size of the greatest entry. */
  readonly powers: Tensor;
  readonly inverses: Tensor;
}

export function scalesOf(x: Tensor, each: 'matrix' | 'column'): Scales {
  const { graph, element } = x;
  const axis = each === 'matrix' ? [1, 2] : 1;
  const greatest = reduce(graph, 'max', formula('abs(x)', { x }), { axis, keepDims: true });
  const [powers, inverses] = [0, 1].map(() => graph.empty(element, greatest.shape));
  launcher(x, loners(x), [source])('powers_below', greatest.length, { greatest, powers, inverses });
  return { powers, inverses };
}

/** The formula for `x` at about the size of 1, in which what is not finite has become 0. */
export const scaled = (x: Tensor, { inverses }: Scales): ReturnType<typeof formula> =>
  formula('isnan(inverses) ? 0 : x * inverses', { x, inverses });
