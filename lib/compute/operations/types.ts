// What the array operations look like to a program.

import type { Operator } from '../../expressions/reduce-operator.js';
import type { ComplexArray, ComplexExpressions } from '../arrays/complex-array.js';
import type { DeviceArray } from '../arrays/device-array.js';
import type { Complex, ComplexType, Pairs, TypedArray, TypedArrayClass } from '../arrays/elements.js';
import type { TypeOfReduced } from './reduced-types.js';

/** An input of an expression: a device array, a number, or a typed array of one element for a number of that type. */
export type Input = DeviceArray | ComplexArray | number | bigint | Complex | TypedArray;

/** The size of each axis, outermost first, or the length of the only one. */
export type ShapeOrLength = number | readonly number[];

/** An expression's inputs by name. */
export type Inputs = Readonly<Record<string, Input>>;

/** Any object, of an interface too, whose properties are all inputs. */
export type NamedInputs<Given> = object & { readonly [Name in keyof Given]: Input };

type ArrayTypes<Given> = {
  [Name in keyof Given]: Given[Name] extends DeviceArray<infer T> ? T : never;
}[keyof Given];

export type Floats = Extract<TypedArray, { [Symbol.toStringTag]: `Float${string}` }>;
type Longs = BigInt64Array | BigUint64Array;

/** The types of which `map` chooses one: those of the arrays and, if none is of floats, those of the single floats. */
export type TypeOfInputs<Given> =
  | ArrayTypes<Given>
  | ([Extract<ArrayTypes<Given>, Floats>] extends [never] ? Extract<Given[keyof Given], Floats> : never);

type PairTypes<Given> = {
  [Name in keyof Given]: Given[Name] extends ComplexArray<infer T> ? T : never;
}[keyof Given];

/** What `map` gives. From a complex array it may be a real one, as for `abs(z)`. */
export type Mapped<Given> = [PairTypes<Given>] extends [never]
  ? DeviceArray<TypeOfInputs<Given>>
  : ComplexArray<PairTypes<Given>> | DeviceArray<PairTypes<Given> | ArrayTypes<Given>>;

/** Only an array can give `map` a type. */
type WithArray<Given> = [Extract<Given[keyof Given], { readonly shape: unknown }>] extends [never]
  ? { 'no input is an array, so the options must give a type': never }
  : unknown;

/** `Result`, if an expression with these inputs can be complex. */
type IfComplex<Expression extends string, Given, Result> = Expression extends `${string}complex${string}`
  ? Result
  : [Extract<Given[keyof Given], ComplexArray | Complex>] extends [never]
    ? never
    : Result;

/** What may make a fraction or a count out of 64-bit integers. */
type NotAnInteger =
  `${string}${'<' | '>' | '=' | '!' | '&&' | '||' | '?' | '(' | '.' | `${number}${'e' | 'E'}`}${string}`;

/** What an awaited `reduce` gives. It is a bigint only where the values come from 64-bit integer arrays. */
export type Total<Expression extends string, Given> =
  RealTotal<Expression, Given> | IfComplex<Expression, Given, Complex>;

type RealTotal<Expression extends string, Given> = [Extract<ArrayTypes<Given>, Longs>] extends [never]
  ? number
  : Given[keyof Given] extends DeviceArray<Longs> | bigint
    ? Expression extends NotAnInteger
      ? number | bigint
      : Expression extends `${string}${{ [Name in keyof Given & string]: Given[Name] extends bigint ? never : Name }[keyof Given & string]}${string}`
        ? bigint
        : number | bigint
    : number | bigint;

/** The type of the running sums of `T`. Integers of under 32 bits are widened. */
export type TypeOfSums<T extends TypedArray> = T extends Int8Array | Int16Array
  ? Int32Array
  : T extends Uint8Array | Uint8ClampedArray | Uint16Array
    ? Uint32Array
    : T;

/** The type of the sums of `T` along an axis. Integers have 64 bits. */
export type TypeOfTotals<T extends TypedArray> = T extends Floats
  ? T
  : T extends Int8Array | Int16Array | Int32Array | BigInt64Array
    ? BigInt64Array
    : BigUint64Array;

/** The type of the means of `T`. That of integers is the widest float that the device has. */
export type TypeOfMeans<T extends TypedArray> = T extends Floats ? T : Float64Array | Float32Array;

/** The options of `map`. */
export interface MapOptions<T extends TypedArray = TypedArray> {
  /** The array to write to. It may overlap the inputs. */
  out?: DeviceArray<T>;
  /** The result's type, if there is no `out`. The default is the input type that holds the expression's values. */
  type?: TypedArrayClass<T>;
  /** The shape to evaluate the expression over, if the arrays do not give it. */
  shape?: ShapeOrLength;
  /** The same as `shape`. Beside `by`, it is the number of keys, or their shape. */
  length?: ShapeOrLength;
  /** OpenCL C that the expression needs, such as functions. */
  preamble?: string;
}

/** The options that make a reduction one along axes. It then returns a device array at once. */
export interface AxisOptions {
  /** The axis or axes to reduce. A negative one counts from the last. */
  axis: number | readonly number[];
  /** Whether each reduced axis stays, with a size of 1, so that the result broadcasts against the inputs. */
  keepDims?: boolean;
}

/** The options of `reduce`. Without `axis` or `by`, `out` is an array of one element. */
export interface ReduceOptions<T extends TypedArray = TypedArray> extends MapOptions<T>, Partial<AxisOptions> {
  /** An expression for each value's key, from 0 to `length - 1`. The result has one total for each key. */
  by?: string;
}

export type OfAll = { axis?: undefined; by?: undefined };
export type OfParts = AxisOptions | { by: string; length: ShapeOrLength };

/** A reduction of an array. It gives `Awaited` for all the elements, and an array of `Along` for an axis. */
export interface Reduction<Awaited, Along extends TypedArray> {
  /** Reduces along an axis, to an array of `type`. */
  <U extends TypedArray>(options: AxisOptions & { type: TypedArrayClass<U> }): DeviceArray<U>;
  /** Reduces into `out`, and returns that at once. */
  <U extends TypedArray>(options: Partial<AxisOptions> & { out: DeviceArray<U> }): DeviceArray<U>;
  /** Reduces along an axis, to a new array. */
  (options: AxisOptions & { type?: undefined; out?: undefined }): DeviceArray<Along>;
  /** Reduces all the elements. */
  (): Promise<Awaited>;
}

/** A search for the first least or greatest element. Among several axes, an index counts in row-major order. */
export interface IndexReduction {
  /** The indices along an axis. */
  (options: AxisOptions): DeviceArray<Int32Array>;
  /** The index among all the elements. */
  (): Promise<number>;
}

/** The options of `scan`. */
export interface ScanOptions<T extends TypedArray = TypedArray> {
  /** The default is `'sum'`. */
  op?: Operator;
  /** The totals' type. The default is the array's, but sums of integers have at least 32 bits. */
  type?: TypedArrayClass<T>;
  /** Whether each total leaves its own element out. */
  exclusive?: boolean;
  /** The default is the last. */
  axis?: number;
}

/** The options of `argsort`. */
export interface ArgsortOptions {
  /** The default is the last. */
  axis?: number;
  /** Whether the greatest comes first. Equal elements still keep their order. */
  descending?: boolean;
}

/** The options of `sort`. */
export interface SortOptions extends ArgsortOptions {
  /** An array of the same shape, whose elements move with the sorted ones. */
  values?: DeviceArray | ComplexArray;
}

/** The options of `topk`. */
export interface TopkOptions {
  /** The default is the last. */
  axis?: number;
  /** Whether the best elements are the least. */
  smallest?: boolean;
}

/** The options of `matmul`. */
export interface MatmulOptions<T extends TypedArray = TypedArray> {
  /** The array to write to. It may overlap the operands. */
  out?: DeviceArray<T>;
  /** What the product is multiplied by. The default is 1. */
  alpha?: number;
  /** The multiple of `out` that is added. With the default of 0, what `out` held does not matter. */
  beta?: number;
}

/** A Philox4x32-10 generator. Each call goes on where the last one ended. */
export interface RandomGenerator {
  /** The seed, which gives the same uniform values on every device. */
  readonly seed: bigint;
  /** Floats from 0 up to but not including 1, or integers over their whole range. */
  uniform<T extends TypedArray>(type: TypedArrayClass<T>, shape: ShapeOrLength): DeviceArray<T>;
  /** Complex numbers, of which each part is such a float. */
  uniform<T extends Pairs>(type: ComplexType<T>, shape: ShapeOrLength): ComplexArray<T>;
  /** Floats with a mean of 0 and a standard deviation of 1. */
  normal<T extends TypedArray>(type: TypedArrayClass<T>, shape: ShapeOrLength): DeviceArray<T>;
  /** Complex numbers, of which each part is such a float. */
  normal<T extends Pairs>(type: ComplexType<T>, shape: ShapeOrLength): ComplexArray<T>;
}

/** The operations of a device array. Those that return no promise return at once. */
export interface ArrayOperations<T extends TypedArray> {
  /** The sum. Integers are added in 64 bits, and floats as a tree. */
  sum: Reduction<T[number], TypeOfTotals<T>>;
  /** The mean, which is NaN for no elements. */
  mean: Reduction<number, TypeOfMeans<T>>;
  /** The least element, or NaN if there is one. */
  min: Reduction<T[number], T>;
  /** The greatest element, or NaN if there is one. */
  max: Reduction<T[number], T>;
  /** The first index of `min()`. */
  argmin: IndexReduction;
  /** The first index of `max()`. */
  argmax: IndexReduction;
  /** The sum of the products with the elements of `y`. Both have one axis. */
  dot(y: DeviceArray<T>): Promise<T[number]>;
  /** A new array of running totals. */
  scan(options?: ScanOptions & { op?: 'sum'; type?: undefined }): DeviceArray<TypeOfSums<T>>;
  /** A new array of running totals, of `type`. */
  scan<U extends TypedArray>(options: ScanOptions<U> & { type: TypedArrayClass<U> }): DeviceArray<U>;
  /** A new array of running totals, by another operator. */
  scan(options: ScanOptions & { op: Exclude<Operator, 'sum'>; type?: undefined }): DeviceArray<T>;
  /** A new array of running totals, whose type depends on the options. */
  scan<U extends TypedArray = never>(options: ScanOptions<U> | undefined): DeviceArray<T | TypeOfSums<T> | U>;
  /** A new array of the elements, named `x`, for which the expression holds, in order. */
  filter<Given extends NamedInputs<Given>>(expression: string, inputs?: Given): Promise<DeviceArray<T>>;
  /** Sorts in place, stably, in the order of a typed array's `sort`. */
  sort(options?: SortOptions): this;
  /** The indices that would sort the array. */
  argsort(options?: ArgsortOptions): DeviceArray<Int32Array>;
  /** The `k` greatest elements along an axis, best first, with the lower index first among equals. */
  topk(k: number, options?: TopkOptions): { values: DeviceArray<T>; indices: DeviceArray<Int32Array> };
}

interface RealExpressions {
  /** Evaluates the expression for each element, in one kernel. It returns at once, with a new array. */
  map<Given extends NamedInputs<Given>>(
    expression: string,
    inputs: Given & WithArray<NoInfer<Given>>,
    options?: MapOptions & { out?: undefined; type?: undefined },
  ): Mapped<Given>;
  /** Evaluates the expression for each element, into `out` or a new array of `type`, and returns that at once. */
  map<Given extends NamedInputs<Given>, T extends TypedArray>(
    expression: string,
    inputs: Given,
    options: (MapOptions & { out: DeviceArray<T> }) | (MapOptions & { out?: undefined; type: TypedArrayClass<T> }),
  ): DeviceArray<T>;
  /** Evaluates the expression for each element, into an array whose type depends on the options. */
  map<Given extends NamedInputs<Given>, T extends TypedArray>(
    expression: string,
    inputs: Given & WithArray<NoInfer<Given>>,
    options: MapOptions<T> | undefined,
  ): [PairTypes<Given>] extends [never] ? DeviceArray<T | TypeOfInputs<Given>> : DeviceArray<T> | Mapped<Given>;
  /** Combines the expression's values into `out`, and returns that at once. */
  reduce<Given extends NamedInputs<Given>, T extends TypedArray>(
    op: Operator | 'mean',
    expression: string,
    inputs: Given,
    options: ReduceOptions & { out: DeviceArray<T> },
  ): DeviceArray<T>;
  /** Combines the expression's values along an axis or by a key, into a new array of `type`. */
  reduce<Given extends NamedInputs<Given>, T extends TypedArray>(
    op: Operator | 'mean',
    expression: string,
    inputs: Given,
    options: ReduceOptions & OfParts & { out?: undefined; type: TypedArrayClass<T> },
  ): DeviceArray<T>;
  /** Combines the expression's values along an axis or by a key, into a new array of a type that holds them. */
  reduce<Op extends Operator | 'mean', Expression extends string, Given extends NamedInputs<Given>>(
    op: Op,
    expression: Expression,
    inputs: Given,
    options: ReduceOptions & OfParts & { out?: undefined; type?: undefined; preamble?: undefined },
  ): DeviceArray<TypeOfReduced<Op, Expression, Given>> | IfComplex<Expression, Given, ComplexArray>;
  /** The same, where the options or a preamble may make that any type. */
  reduce<Expression extends string, Given extends NamedInputs<Given>>(
    op: Operator | 'mean',
    expression: Expression,
    inputs: Given,
    options: ReduceOptions & OfParts,
  ): DeviceArray | IfComplex<Expression, Given, ComplexArray>;
  /** The mean of the expression's values. */
  reduce<Expression extends string, Given extends NamedInputs<Given>>(
    op: 'mean',
    expression: Expression,
    inputs: Given,
    options?: ReduceOptions & OfAll & { out?: undefined },
  ): Promise<number | IfComplex<Expression, Given, Complex>>;
  /** Combines the expression's values. */
  reduce<Expression extends string, Given extends NamedInputs<Given>>(
    op: Operator,
    expression: Expression,
    inputs: Given,
    options?: ReduceOptions & OfAll & { out?: undefined; type?: undefined },
  ): Promise<Total<Expression, Given>>;
  /** Combines the expression's values, as `type`. */
  reduce<Given extends NamedInputs<Given>, T extends TypedArray>(
    op: Operator,
    expression: string,
    inputs: Given,
    options: ReduceOptions<T> & OfAll & { out?: undefined; type: TypedArrayClass<T> },
  ): Promise<T[number]>;
  /** Combines the expression's values, in a type that depends on the options. */
  reduce<Expression extends string, Given extends NamedInputs<Given>, T extends TypedArray>(
    op: Operator,
    expression: Expression,
    inputs: Given,
    options: (ReduceOptions<T> & OfAll & { out?: undefined }) | undefined,
  ): Promise<T[number] | Total<Expression, Given>>;
  /** The matrix product, with NumPy's rules for vectors and batches. It returns at once, with `out` or a new array. */
  matmul<T extends Floats>(
    a: DeviceArray<T>,
    b: DeviceArray<NoInfer<T>>,
    options?: MatmulOptions<NoInfer<T>>,
  ): DeviceArray<T>;
  /** A generator of random arrays. Without a seed, it has a random one. */
  random(seed?: number | bigint): RandomGenerator;
}

/** The operations that take any number of arrays. In an expression, an array's name is its element and `i` the index. */
export type Expressions = RealExpressions & ComplexExpressions;
