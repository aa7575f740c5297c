// What the array operations look like from outside. They live in `lib/ops/`, which is loaded when one is first called.

// eslint-disable-next-line no-restricted-imports -- only its types, which load nothing
import type * as Operations from '../ops/index.js';
import type { DeviceArray } from './device-array.js';
import type { TypedArray, TypedArrayClass } from './elements.js';

let loaded: typeof Operations | undefined;

/** @internal */
export function operations(): typeof Operations {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return (loaded ??= require('./ops.js') as typeof Operations);
}

/** An expression's inputs by name: device arrays, numbers, or typed arrays of one element for a number of that type. */
export type Inputs = Readonly<Record<string, DeviceArray | number | bigint | TypedArray>>;

/** The type of the arrays among some inputs. */
export type TypeOfInputs<Given extends Inputs> = {
  [Name in keyof Given]: Given[Name] extends DeviceArray<infer T> ? T : never;
}[keyof Given];

/** How two totals are joined. `combine` is OpenCL C in terms of `a` and `b`, and `identity` is the total of nothing. */
export type Operator = 'sum' | 'min' | 'max' | { readonly combine: string; readonly identity: string };

/** The options of `map`. */
export interface MapOptions<T extends TypedArray = TypedArray> {
  /** The array to write to. It may be an input. */
  out?: DeviceArray<T>;
  /** The result's type, if there is no `out`. The default is that of the first array. */
  type?: TypedArrayClass<T>;
  /** The number of elements, if no array gives it. */
  length?: number;
  /** OpenCL C that the expression needs, such as functions. */
  preamble?: string;
}

/** The options of `reduce`. Here `out` is an array of one element. */
export type ReduceOptions<T extends TypedArray = TypedArray> = MapOptions<T>;

/** The options of `scan`. */
export interface ScanOptions {
  /** The default is `'sum'`. */
  op?: Operator;
  /** Whether each total leaves its own element out. */
  exclusive?: boolean;
}

/** The options of `sort`. */
export interface SortOptions {
  /** An array of the same length, whose elements move with the sorted ones. */
  values?: DeviceArray;
  /** Whether the greatest comes first. Equal elements still keep their order. */
  descending?: boolean;
}

/** A Philox4x32-10 generator. Each call goes on where the last one ended. */
export interface RandomGenerator {
  /** The seed, which gives the same uniform values on every device. */
  readonly seed: bigint;
  /** Floats from 0 up to but not including 1, or integers over their whole range. */
  uniform<T extends TypedArray>(type: TypedArrayClass<T>, length: number): DeviceArray<T>;
  /** Floats with a mean of 0 and a standard deviation of 1. */
  normal<T extends TypedArray>(type: TypedArrayClass<T>, length: number): DeviceArray<T>;
}

/** The operations of a device array. Those that return no promise return at once. */
export interface ArrayOperations<T extends TypedArray> {
  /** The sum. Integers are added in 64 bits, and floats as a tree. */
  sum(): Promise<T[number]>;
  /** The least element, or NaN if there is one. */
  min(): Promise<T[number]>;
  /** The greatest element, or NaN if there is one. */
  max(): Promise<T[number]>;
  /** The first index of `min()`. */
  argmin(): Promise<number>;
  /** The first index of `max()`. */
  argmax(): Promise<number>;
  /** The sum of the products with the elements of `y`. */
  dot(y: DeviceArray<T>): Promise<T[number]>;
  /** A new array of running totals. */
  scan(options?: ScanOptions): DeviceArray<T>;
  /** A new array of the elements, named `x`, for which the expression holds, in order. */
  filter(expression: string, inputs?: Inputs): Promise<DeviceArray<T>>;
  /** Sorts in place, stably, in the order of a typed array's `sort`. */
  sort(options?: SortOptions): this;
}

/** The operations that take any number of arrays. In an expression, an array's name is its element and `i` the index. */
export interface Expressions {
  /** Evaluates OpenCL C for each element, in one kernel. It returns at once, with `out` or a new array. */
  map<Given extends Inputs, T extends TypedArray = TypeOfInputs<Given>>(
    expression: string,
    inputs: Given,
    options?: MapOptions<T>,
  ): DeviceArray<T>;
  /** Combines the expression's values into `out`, and returns that at once. */
  reduce<T extends TypedArray>(
    op: Operator,
    expression: string,
    inputs: Inputs,
    options: ReduceOptions<T> & { out: DeviceArray<T> },
  ): DeviceArray<T>;
  /** Combines the expression's values. */
  reduce<Given extends Inputs, T extends TypedArray = TypeOfInputs<Given>>(
    op: Operator,
    expression: string,
    inputs: Given,
    options?: ReduceOptions<T> & { out?: undefined },
  ): Promise<T[number]>;
  /** A generator of random arrays. Without a seed, it has a random one. */
  random(seed?: number | bigint): RandomGenerator;
}
