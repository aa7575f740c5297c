// Evenly spaced floats, for `arange`, `linspace` and the edges of a histogram.

import type { Element } from '../../compute/arrays/elements.js';
import { isIntegerScalar } from '../../expressions/element-types.js';
import type { Capture, Tensor } from '../core/capture.js';
import { formula } from '../elementwise/formula.js';
import { map } from '../map/map.js';

export interface Steps {
  readonly start: number;
  readonly step: number;
  readonly count: number;
  /** The last value, if the steps must not miss it by a rounding. */
  readonly stop?: number | undefined;
}

/** Each number is the sum of two floats, and the errors of the product and of the sum are added back. */
const IN_FLOATS = `let k = (float)i;
  let product = k * (float)step;
  let sum = product + (float)start;
  let added = sum - product;
  let lost = product - (sum - added) + ((float)start - added) + fma(k, (float)step, -product);
  i == last ? (float)stop : sum + (lost + (k * (float)stepRest + (float)startRest))`;

const IN_DOUBLES = 'i == last ? (double)stop : (double)i * (double)step + (double)start';

/** Integers are rounded down, which takes doubles. */
export function steps(graph: Capture, type: Element, { start, step, count, stop }: Steps): Tensor {
  const given = { start, step, stop: stop ?? 0, last: stop === undefined ? count : count - 1 };
  const rests = { startRest: start - Math.fround(start), stepRest: step - Math.fround(step) };
  const isInteger = isIntegerScalar(type.scalar);
  const values =
    isInteger || graph.traits.widest === 'double'
      ? formula(isInteger ? `floor(${IN_DOUBLES})` : IN_DOUBLES, given)
      : formula(IN_FLOATS, { ...given, ...rests });
  return map(graph, values, { type, shape: ['the count', [count]] });
}
