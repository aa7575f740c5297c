// `var` and `std`: a reduction in one pass, with the operator of `moments.cl`.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { elementFor, partsOf, type Element } from '../../compute/arrays/elements.js';
import type { Traits } from '../../compute/device/traits.js';
import type { VarianceOptions } from '../../compute/operations/everyday-types.js';
import { outOfRange } from '../../errors/check.js';
import { heldAs, isComplexScalar, isIntegerScalar } from '../../expressions/element-types.js';
import type { Tensor } from '../core/capture.js';
import { run } from '../core/run.js';
import { finite } from '../create/create.js';
import { domainOf } from '../elementwise/domain.js';
import { formula } from '../elementwise/formula.js';
import { typeMap } from '../map/evaluate.js';
import { map } from '../map/map.js';
import { awaitResult, type Awaitable, type Scalar } from '../reduce/await-result.js';
import { readOptions, reducedCount } from '../reduce/methods.js';
import { reduceDomain, type Along } from '../reduce/reduce.js';
import source from './moments.cl';

/** The type of a statistic of real numbers. */
export const floatsFor = (element: Element, { widest }: Traits): Element =>
  isIntegerScalar(element.scalar) ? elementFor({ scalar: widest }) : element;

/** What each deviation is multiplied by. The squares of 64-bit integers would soon overflow a single float. */
const scaleFor = ({ scalar, bytes }: Element, { widest }: Traits): number =>
  isIntegerScalar(scalar) && bytes === 8 && widest === 'float' ? 2 ** -32 : 1;

/** The sums of the squared deviations of real numbers. */
function squaresOf(x: Tensor, along: Along): Tensor {
  const { graph, element } = x;
  const real = elementFor({ scalar: heldAs(floatsFor(element, graph.traits).scalar) });
  // Integers that a float would round are subtracted first.
  const isInteger = isIntegerScalar(element.scalar) && element.bytes >= real.bytes;
  const value = isInteger ? element : real;
  const elements = formula('x', { x });
  const { evaluator } = typeMap(graph, elements, value, false);
  const needsPadding = value.bytes > real.bytes;
  const accumulating = {
    files: [source],
    types: { Value: value.scalar, Real: real.scalar },
    constants: {
      IS_INTEGER: isInteger,
      NEEDS_PADDING: needsPadding,
      SCALE: `0x1p${Math.log2(scaleFor(element, graph.traits))}f`,
    },
    accumulatorBytes: value.bytes + (needsPadding ? 4 : 3) * real.bytes,
    result: real,
    needsElements: false,
  };
  return reduceDomain(domainOf(graph, evaluator, elements), accumulating, along);
}

/** The variance of complex numbers is the sum of those of their parts. */
const realParts = (x: Tensor): Tensor[] =>
  isComplexScalar(x.element.scalar)
    ? ([0, 1] as const).map((it) => x.viewed(x.layout.halves(it), partsOf(x.element)))
    : [x];

const spreadBy =
  (isRoot: boolean) =>
  (x: ArrayData, settings: VarianceOptions = {}): ArrayData | Awaitable => {
    const along = readOptions(x, settings, ['axis', 'keepDims', 'ddof']);
    const { ddof = 0 } = settings;
    if (finite(ddof, 'ddof') < 0) throw outOfRange('ddof', 'at least 0', ddof);
    const n = Math.max(reducedCount(x, along) - ddof, 0) * scaleFor(x.element, x.stream.owner.traits) ** 2;
    const squares = (it: Tensor): Tensor[] => realParts(it).map((part) => squaresOf(part, along));
    if (along.axis === undefined) {
      const finish = (re: Scalar, im: Scalar = 0): number => ((Number(re) + Number(im)) / n) ** (isRoot ? 0.5 : 1);
      return awaitResult(x.stream, { key: 'squares', inputs: [x] }, (_, [it]) => squares(it), finish);
    }
    return run(x.stream, { key: `variance ${isRoot} ${along.key}`, inputs: [x, n] }, (graph, [it, divisor]) => {
      const [re, im] = squares(it) as [Tensor, Tensor?];
      const text = `${isRoot ? 'sqrt' : ''}(${im ? '(re + im)' : 're'} / divisor)`;
      return map(graph, formula(text, { re, ...(im && { im }), divisor }), {
        type: floatsFor(partsOf(it.element), graph.traits),
      });
    })[0];
  };

export const variance = spreadBy(false);
export const std = spreadBy(true);
