// The four transforms. Several axes are transformed one after another, which is the row-column algorithm.
//
// `axis.ts` turns one axis into passes, by the plan that `plan.ts` makes for its length. `pass.cl` says what a pass is.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { usableArray } from '../../compute/arrays/array.js';
import { elementFor, partsOf, type Element } from '../../compute/arrays/elements.js';
import { isSameShape, MOST_AXES, type Shape } from '../../compute/arrays/layout.js';
import { checkSameShape, checkShape } from '../../compute/arrays/shapes.js';
import type { FftOptions } from '../../compute/operations/fft-types.js';
import { list, options } from '../../errors/check.js';
import { complexScalar, heldAs, isComplexScalar, isFloatScalar, partOf } from '../../expressions/element-types.js';
import type { Tensor } from '../core/capture.js';
import { run } from '../core/run.js';
import { checkDoubles } from '../elementwise/evaluator.js';
import { formula } from '../elementwise/formula.js';
import { copyOf } from '../map/copy.js';
import { map } from '../map/map.js';
import { transformAxis } from './axis.js';
import { readOptions, sizeAfter, sizeBefore, type AxisTransform, type TransformName } from './options.js';
import { partialScale } from './scaling.js';

const OPTIONS = ['axes', 'sizes', 'norm', 'out'];

function complexFor({ graph: { traits }, element }: Tensor): Element {
  const part = partOf(element.scalar);
  checkDoubles(traits, part === 'double');
  return elementFor({ scalar: complexScalar(isFloatScalar(part) ? heldAs(part) : traits.widest) });
}

const shapeAfter = (shape: Shape, it: AxisTransform): Shape => shape.with(it.axis, sizeAfter(it));

/** The part of `x` that is transformed, as elements of `type`. It is either `out` itself or apart from it. */
function inputFor(x: Tensor, transforms: readonly AxisTransform[], type: Element, out: Tensor): Tensor {
  const cut = transforms.reduce((it, one) => it.narrowed(one.axis, 0, Math.min(sizeBefore(one), x.shape[one.axis])), x);
  if (x.element !== type) return map(x.graph, formula('x', { x: cut }), { type });
  const isOut = type === out.element && isSameShape(cut.shape, out.shape) && cut.layout.hasSameBytes(out.layout);
  return cut.overlaps(out) && !isOut ? copyOf(cut) : cut;
}

/** Returns `given`, which may overlap `x`, or else a new tensor. */
function fourierTransform(x: Tensor, name: TransformName, settings: FftOptions, given?: Tensor): Tensor {
  const { graph } = x;
  const { transforms, scale } = readOptions(x.shape, name, settings);
  const isComplex = isComplexScalar(x.element.scalar);
  if (name === 'rfft' && isComplex)
    throw new TypeError(`rfft: the array must be real, got one of ${x.element.name}; use fft, or x.real.rfft()`);
  const complex = complexFor(x);
  const result = name === 'irfft' ? partsOf(complex) : complex;
  const shape = checkShape(transforms.reduce(shapeAfter, x.shape));
  if (given && given.element !== result)
    throw new TypeError(
      `${name}: out must be of ${result.name} for an array of ${x.element.name}, got ${given.element.name}`,
    );
  if (given) checkSameShape('out', given.shape, 'the result', shape);
  const out = given ?? graph.empty(result, shape);
  if (out.length === 0) return out;

  let from = inputFor(x, transforms, isComplex || name === 'irfft' ? complex : partsOf(complex), out);
  let points = 1;
  let scaled = 1;
  for (const transform of transforms) {
    const isLast = transform === transforms.at(-1);
    const next = shapeAfter(from.shape, transform);
    const spare = from.storage === x.storage ? [out] : [out, from];
    const suits = (it: Tensor): boolean => it.element === complex && isSameShape(it.shape, next);
    const to = isLast ? out : (spare.find(suits) ?? graph.empty(complex, next));
    points *= transform.length;
    const wanted = isLast ? scale : partialScale(points, scale);
    transformAxis(transform, complex, from, to, wanted / scaled);
    [from, scaled] = [to, wanted];
  }
  return out;
}

/** Whatever is no number or string is refused when the call is captured, so all such values can share a key. */
const keyOf = (it: unknown): string => (typeof it === 'number' ? `${it}` : typeof it === 'string' ? `'${it}'` : '?');

/** A list is read once, so that the key and the graph see the same values. */
const copied = <T>(option: T, name: string): T =>
  typeof option === 'object' && option !== null ? (list(option, name, (it) => it, MOST_AXES) as T) : option;

const optionKey = (it: unknown): string =>
  it === undefined ? '' : Array.isArray(it) ? `[${it.map(keyOf).join()}]` : keyOf(it);

const callOf =
  (name: TransformName) =>
  (x: ArrayData, settings: FftOptions = {}): ArrayData => {
    const { axes, sizes, norm, out: target } = options(settings, 'the options', OPTIONS);
    const own = { axes: copied(axes, 'axes'), sizes: copied(sizes, 'sizes'), norm };
    x.storage.checkLive('the array');
    const out = target === undefined ? undefined : usableArray(target, x.storage.owner, 'out').writable('out');
    const key = `${name} ${optionKey(own.axes)} ${optionKey(own.sizes)} ${optionKey(norm)}`;
    return run(x.stream, { key, inputs: [x], out }, (_, [input], into) => fourierTransform(input, name, own, into))[0];
  };

export const fft = callOf('fft');
export const ifft = callOf('ifft');
export const rfft = callOf('rfft');
export const irfft = callOf('irfft');
