// What arrays of complex numbers look like to a program.

import type { Operator } from '../../expressions/reduce-operator.js';
import type { ArrayBase, DeviceArray } from './device-array.js';
import type { Complex, ComplexType, Pairs } from './elements.js';
import type { EverydayBase } from '../operations/everyday-types.js';
import type { Transforms } from '../operations/fft-types.js';
import type {
  AxisOptions,
  MapOptions,
  MatmulOptions,
  NamedInputs,
  OfAll,
  OfParts,
  ReduceOptions,
  ScanOptions,
} from '../operations/types.js';

type Into<Options, T extends Pairs> = Omit<Options, 'out' | 'type'> & { out: ComplexArray<T> };
type As<Options, T extends Pairs> = Omit<Options, 'out' | 'type'> & { out?: undefined; type: ComplexType<T> };

/** A reduction of complex numbers. */
export interface ComplexReduction<T extends Pairs> {
  /** Reduces into `out`, or along an axis to an array of `type`, and returns that at once. */
  <U extends Pairs>(options: Into<Partial<AxisOptions>, U> | As<AxisOptions, U>): ComplexArray<U>;
  /** Reduces along an axis, to a new array. */
  (options: AxisOptions): ComplexArray<T>;
  /** Reduces all the elements. */
  (): Promise<Complex>;
}

/** An array of complex numbers on the device. On the host they are pairs in a `T`. */
export interface ComplexArray<T extends Pairs = Pairs>
  extends ArrayBase<T, Complex, ComplexArray<T>>, EverydayBase<Complex, T, ComplexArray<T>>, Transforms<T> {
  /** `complex64` or `complex128`. */
  readonly type: ComplexType<T>;
  /** A view of the real parts. */
  readonly real: DeviceArray<T>;
  /** A view of the imaginary parts. */
  readonly imag: DeviceArray<T>;
  /** The sum. */
  sum: ComplexReduction<T>;
  /** The mean. */
  mean: ComplexReduction<T>;
  /** The sum of the products with the elements of `y`, of which none is conjugated. Both have one axis. */
  dot(y: ComplexArray<T>): Promise<Complex>;
  /** A new array of running totals. */
  scan<U extends Pairs = T>(options?: Omit<ScanOptions, 'type'> & { type?: ComplexType<U> }): ComplexArray<U>;
  /** A new array of the elements, named `x`, for which the expression holds, in order. */
  filter<Given extends NamedInputs<Given>>(expression: string, inputs?: Given): Promise<ComplexArray<T>>;
}

/** The calls in which the options, or the operands, make the result complex. */
export interface ComplexExpressions {
  /** Evaluates the expression for each element, into `out` or a new array of `type`, and returns that at once. */
  map<Given extends NamedInputs<Given>, T extends Pairs>(
    expression: string,
    inputs: Given,
    options: Into<MapOptions, T> | As<MapOptions, T>,
  ): ComplexArray<T>;
  /** Combines the expression's values into `out`, or along an axis or by a key into a new array of `type`. */
  reduce<Given extends NamedInputs<Given>, T extends Pairs>(
    op: Operator | 'mean',
    expression: string,
    inputs: Given,
    options: Into<ReduceOptions, T> | (As<ReduceOptions, T> & OfParts),
  ): ComplexArray<T>;
  /** Combines the expression's values, as `type`. */
  reduce<Given extends NamedInputs<Given>>(
    op: Operator | 'mean',
    expression: string,
    inputs: Given,
    options: As<ReduceOptions, Pairs> & OfAll,
  ): Promise<Complex>;
  /** The matrix product, in which nothing is conjugated. */
  matmul<T extends Pairs>(
    a: ComplexArray<T>,
    b: ComplexArray<NoInfer<T>>,
    options?: Omit<MatmulOptions, 'out'> & { out?: ComplexArray<NoInfer<T>> },
  ): ComplexArray<T>;
}
