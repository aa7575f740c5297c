// What the everyday functions look like to a program.

import type { ComplexArray } from '../arrays/complex-array.js';
import type { DeviceArray } from '../arrays/device-array.js';
import type { Complex, ComplexType, Pairs, TypedArray, TypedArrayClass } from '../arrays/elements.js';
import type { Nested } from '../arrays/nested.js';
import type { AxisOptions, NamedInputs, ShapeOrLength, TypeOfMeans } from './types.js';

type Integers = Exclude<TypedArray, { [Symbol.toStringTag]: `Float${string}` }>;

/** What `gpu.array` takes with a type. */
export type NestedSource<Value> = Value | readonly (NestedSource<Value> | TypedArray)[];

/** The options of `concat`, `stack` and `take`. */
export interface AlongOptions {
  /** The default is 0. */
  axis?: number;
}

/** The options of `put`. */
export interface PutOptions extends AlongOptions {
  /** Combines the values with what was there. Without it, the last value for an index wins. */
  op?: 'sum' | 'min' | 'max';
}

/** The options of `pad`. */
export interface PadOptions<Value = number> {
  /** The default is `'constant'`. `'symmetric'` repeats the element at the edge, and `'reflect'` does not. */
  mode?: 'constant' | 'edge' | 'reflect' | 'symmetric' | 'wrap';
  /** The constant. The default is 0. */
  value?: Value;
}

/** The options of `windows`. */
export interface WindowsOptions {
  /** The default is the last. */
  axis?: number;
  /** The distance between the starts of two windows. The default is 1. */
  step?: number;
}

/** The options of `var` and `std`. */
export interface VarianceOptions extends Partial<AxisOptions> {
  /** The divisor is the number of elements less this. The default is 0. */
  ddof?: number;
}

/** The options of `histogram`. */
export interface HistogramOptions {
  /** The number of bins, which have one width. */
  bins: number;
  /** The start of the first bin, and the end of the last. */
  range: readonly [least: number, greatest: number];
}

/** The options of `unique`. */
export interface UniqueOptions {
  /** Whether to count the elements that have each value. */
  counts?: boolean;
  /** Whether to give the index of each element's value. */
  inverse?: boolean;
}

/** The options of `searchsorted`. */
export interface SearchOptions {
  /** Whether the index is before the equal elements, as by default, or after them. */
  side?: 'left' | 'right';
}

/** A property that is there if its option is true. */
type Asked<Options, Name extends keyof UniqueOptions, Value> =
  Options extends Record<Name, true>
    ? Record<Name, Value>
    : Name extends keyof Options
      ? true extends Options[Name]
        ? Partial<Record<Name, Value>>
        : unknown
      : unknown;

/** What `unique` gives. */
export type Unique<T extends TypedArray, Options> = { values: DeviceArray<T> } & Asked<
  Options,
  'counts',
  DeviceArray<BigInt64Array>
> &
  Asked<Options, 'inverse', DeviceArray<Int32Array>>;

/** A statistic of an array, which is an array of `Along` for an axis. */
export interface Statistic<Along extends TypedArray, Options = unknown> {
  /** Along an axis, as a new array. */
  (options: Options & AxisOptions): DeviceArray<Along>;
  /** Of all the elements. */
  (options?: Options & { axis?: undefined }): Promise<number>;
}

/** The everyday functions of real and of complex arrays. `Value` is one element, and `Real` the type of a variance. */
export interface EverydayBase<Value, Real extends TypedArray, Self> {
  /** The elements as nested arrays. An array of no axes gives its element. */
  toArray(): Promise<Nested<Value>>;
  /** Writes the values to the console. Of over 1,000, it leaves out the middle of each long axis. */
  print(): Promise<void>;
  /** A new array of another type, converted as `map` stores. */
  astype<Class extends TypedArrayClass<TypedArray>>(type: Class): DeviceArray<Class['prototype']>;
  /** A new array of complex numbers. */
  astype<U extends Pairs>(type: ComplexType<U>): ComplexArray<U>;
  /** A new array with margins. `widths` is one for all, one `[before, after]` for all the axes, or one such for each. */
  pad(widths: number | readonly number[] | readonly (readonly number[])[], options?: PadOptions<Value | number>): Self;
  /** A view that cannot be written, whose new last axis runs through each window of `size` elements. */
  windows(size: number, options?: WindowsOptions): Self;
  /** A new array of the elements at these indices of an axis. A negative index counts from the end. */
  take(at: DeviceArray<Integers>, options?: AlongOptions): Self;
  /** Stores `values`, which are broadcast, at these indices of an axis. */
  put(at: DeviceArray<Integers>, values: Self | Value | number, options?: PutOptions): this;
  /** The variance. */
  var: Statistic<Real, Pick<VarianceOptions, 'ddof'>>;
  /** The standard deviation. */
  std: Statistic<Real, Pick<VarianceOptions, 'ddof'>>;
}

/** The everyday functions that need the elements to have an order. */
export interface OrderStatistics<T extends TypedArray> {
  /** The median, or NaN if there is one. */
  median: Statistic<TypeOfMeans<T>>;
  /** A quantile from 0 to 1 along an axis, by linear interpolation. */
  quantile(q: number, options: AxisOptions): DeviceArray<TypeOfMeans<T>>;
  /** Several quantiles, along a new first axis. */
  quantile(q: readonly number[], options?: Partial<AxisOptions>): DeviceArray<TypeOfMeans<T>>;
  /** A quantile of all the elements. */
  quantile(q: number, options?: { axis?: undefined }): Promise<number>;
  /** The number of elements in each bin. The last bin includes its end. */
  histogram(options: HistogramOptions): DeviceArray<BigInt64Array>;
  /** The different values, in ascending order. */
  unique<const Options extends UniqueOptions = Record<never, never>>(options?: Options): Promise<Unique<T, Options>>;
  /** The index at which each of `x` would go into this array, which is sorted and has one axis. */
  searchsorted(x: DeviceArray<T> | T[number] | number, options?: SearchOptions): DeviceArray<Int32Array>;
}

/** The everyday functions of a device and its streams. */
export interface EverydayMakers {
  /** An array with one value throughout. */
  full<T extends TypedArray>(
    type: TypedArrayClass<T>,
    shape: ShapeOrLength,
    value: NoInfer<T>[number] | number,
  ): DeviceArray<T>;
  /** An array with one complex value throughout. */
  full<T extends Pairs>(type: ComplexType<T>, shape: ShapeOrLength, value: Complex | number): ComplexArray<T>;
  /** The identity matrix of `n` rows. */
  eye<T extends TypedArray>(type: TypedArrayClass<T>, n: number): DeviceArray<T>;
  /** The same, of complex numbers. */
  eye<T extends Pairs>(type: ComplexType<T>, n: number): ComplexArray<T>;
  /** The numbers from `start` up to but not including `stop`, or from 0 up to the only one that is given. */
  arange<T extends TypedArray>(
    type: TypedArrayClass<T>,
    start: number | bigint,
    stop?: number | bigint,
    step?: number | bigint,
  ): DeviceArray<T>;
  /** The same, as complex numbers. */
  arange<T extends Pairs>(type: ComplexType<T>, start: number, stop?: number, step?: number): ComplexArray<T>;
  /** So many evenly spaced numbers, from `start` to `stop` itself. */
  linspace<T extends TypedArray>(type: TypedArrayClass<T>, start: number, stop: number, count: number): DeviceArray<T>;
  /** The same, as complex numbers. */
  linspace<T extends Pairs>(type: ComplexType<T>, start: number, stop: number, count: number): ComplexArray<T>;
  /** Joins arrays of one type along an axis that they have. */
  concat<A extends DeviceArray | ComplexArray>(list: readonly A[], options?: AlongOptions): A;
  /** Joins arrays of one type and shape along a new axis. */
  stack<A extends DeviceArray | ComplexArray>(list: readonly A[], options?: AlongOptions): A;
  /** The indices, in row-major order, at which the expression holds. */
  nonzero<Given extends NamedInputs<Given>>(expression: string, inputs: Given): Promise<DeviceArray<Int32Array>>;
}
