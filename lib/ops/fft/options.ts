// Checks a call's options, and turns them into one transform for each axis.

import { MOST_AXES, product, type Shape } from '../../compute/arrays/layout.js';
import { checkAxes, shapeText } from '../../compute/arrays/shapes.js';
import type { FftOptions } from '../../compute/operations/fft-types.js';
import { integer, list, outOfRange, wrongType } from '../../errors/check.js';

export type TransformName = 'fft' | 'ifft' | 'rfft' | 'irfft';

export interface AxisTransform {
  readonly axis: number;
  /** The length of the signal. */
  readonly length: number;
  readonly isInverse: boolean;
  /** Whether the signal is real, so that only half of its spectrum is kept. */
  readonly isReal: boolean;
}

const LONGEST = 2 ** 30;
const NORMS = ['backward', 'ortho', 'forward'];

/** The transforms in the order that they are taken, with the real one nearest to the signal, and the norm's factor. */
export function readOptions(
  shape: Shape,
  name: TransformName,
  { axes: named, sizes: given, norm = 'backward' }: FftOptions,
): { transforms: AxisTransform[]; scale: number } {
  const checkSize = (it: unknown): number => integer(it, 'each of sizes', 1, LONGEST);
  const sizes =
    given === undefined ? undefined : list(typeof given === 'number' ? [given] : given, 'sizes', checkSize, MOST_AXES);
  const count = sizes?.length ?? 1;
  if (named === undefined && count > shape.length)
    throw new RangeError(`${name}: the shape ${shapeText(shape)} has too few axes to transform ${count}`);
  const axes = named === undefined ? [...shape.keys()].slice(shape.length - count) : checkAxes(named, shape, 'axes');
  if (axes.length === 0) throw new RangeError(`${name}: there must be at least one axis to transform`);
  if (sizes && count !== axes.length) throw outOfRange('sizes.length', `${axes.length}, one for each of axes`, count);
  if (!NORMS.includes(norm)) throw wrongType('norm', "'backward', 'ortho' or 'forward'", norm);
  const isInverse = name.startsWith('i');
  const transforms = axes.map((axis, at) => {
    const isReal = name.includes('r') && at === axes.length - 1;
    const length = sizes?.[at] ?? (isReal && isInverse ? 2 * (shape[axis] - 1) : shape[axis]);
    if (length >= 1 && length <= LONGEST) return { axis, length, isInverse, isReal };
    const why = length < 1 ? 'no points; sizes can give it some' : `more than ${LONGEST} points`;
    throw new RangeError(`${name}: on axis ${axis} of the shape ${shapeText(shape)}, the signal has ${why}`);
  });
  if (name !== 'irfft') transforms.reverse();
  const points = product(transforms.map(({ length }) => length));
  const scale = norm === 'ortho' ? 1 / Math.sqrt(points) : (norm === 'backward') === isInverse ? 1 / points : 1;
  return { transforms, scale };
}

const spectrumSize = ({ length, isReal }: AxisTransform): number => (isReal ? Math.floor(length / 2) + 1 : length);

export const sizeBefore = (it: AxisTransform): number => (it.isInverse ? spectrumSize(it) : it.length);

export const sizeAfter = (it: AxisTransform): number => (it.isInverse ? it.length : spectrumSize(it));
