// What Fourier transforms look like to a program.

import type { ComplexArray } from '../arrays/complex-array.js';
import type { DeviceArray } from '../arrays/device-array.js';
import type { HalfArray, Pairs, TypedArray } from '../arrays/elements.js';

/** The floats in which an array of `T` is transformed. For integers they are the widest that the device has. */
export type PairsFor<T extends TypedArray> = T extends Float64Array
  ? Float64Array
  : T extends Float32Array | HalfArray
    ? Float32Array
    : Pairs;

/** The options of `fft`, `ifft`, `rfft` and `irfft`. */
export interface FftOptions<Out = DeviceArray | ComplexArray> {
  /** The axes to transform. The default is the last, or with `sizes` the last so many. The others are a batch. */
  axes?: number | readonly number[];
  /** For each of `axes`, the length of the signal, to which it is cut, or padded with zeros. */
  sizes?: number | readonly number[];
  /** Which direction divides by the number of points. The default is `'backward'`, and `'ortho'` divides both by its root. */
  norm?: 'backward' | 'ortho' | 'forward';
  /** The array to write to. It may be the input, or overlap it. */
  out?: Out;
}

/** NumPy's `fftn` and its kin. Each returns at once, with `out` or a new array. */
export interface Transforms<T extends Pairs> {
  /** The discrete Fourier transform. */
  fft(options?: FftOptions<ComplexArray<T>>): ComplexArray<T>;
  /** The inverse of `fft`. */
  ifft(options?: FftOptions<ComplexArray<T>>): ComplexArray<T>;
  /** The inverse of `rfft`. Without `sizes`, the signal's length on the last of the axes is taken to be even. */
  irfft(options?: FftOptions<DeviceArray<T>>): DeviceArray<T>;
}

/** The transform that only real numbers have. */
export interface RealTransform<T extends Pairs> {
  /** Like `fft`, but of the `n` points on the last of the axes it gives only the first `floor(n / 2) + 1`. */
  rfft(options?: FftOptions<ComplexArray<T>>): ComplexArray<T>;
}
