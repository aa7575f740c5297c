// The factors by which the arrays between passes are scaled. Each is the largest with which no number overflows unless
// the result does, so that small numbers keep their digits. Each is a power of two, which rounds nothing.
// Within a pass, block floating point does the same; see `pass.cl`.

export const powerOfTwoBelow = (value: number): number => 2 ** Math.floor(Math.log2(value));

/**
 * For a transform that has summed `points` so far, and ends with the factor `scale`. In modulus, a partial sum is at most
 * `points` times the largest input, and at most the largest unscaled result. The half lets it rotate to any angle.
 */
export const partialScale = (points: number, scale: number): number => powerOfTwoBelow(Math.max(1 / points, scale)) / 2;

/**
 * For the convolution of a signal of `length` points, whose passes have multiplied its Euclidean norm by `gain` so far. No
 * point exceeds that norm, and the signal's is at most the root of `length` times the largest input, and at most the largest
 * unscaled result. The quarter is for rotation, and for the peaks of the filter.
 */
export const convolutionScale = (length: number, gain: number, scale: number): number =>
  powerOfTwoBelow(Math.max(1 / Math.sqrt(length), scale) / gain / 4);
