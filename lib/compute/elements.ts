import { wrongType } from '../lifetime/check.js';

/** The arrays whose elements have an OpenCL C type. */
export type TypedArray =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | HalfArray
  | Float32Array
  | Float64Array;

/** `Float16Array`, where the program's TypeScript library has it. */
export type HalfArray = typeof globalThis extends { Float16Array: { prototype: infer Prototype } } ? Prototype : never;

/** A new array of this type, whose buffer is known not to be shared. */
export type Fresh<T extends TypedArray> = T & ReturnType<T['slice']>;

/** The class of a typed array, such as `Float32Array`. */
export interface TypedArrayClass<T extends TypedArray> {
  new (length: number): T;
  readonly prototype: T;
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

/** The OpenCL C type of each class's elements. The first class of a type is the one that messages suggest. */
const ELEMENTS = new Map([
  ['Int8Array', 'char'],
  ['Uint8Array', 'uchar'],
  ['Uint8ClampedArray', 'uchar'],
  ['Int16Array', 'short'],
  ['Uint16Array', 'ushort'],
  ['Int32Array', 'int'],
  ['Uint32Array', 'uint'],
  ['BigInt64Array', 'long'],
  ['BigUint64Array', 'ulong'],
  ['Float16Array', 'half'],
  ['Float32Array', 'float'],
  ['Float64Array', 'double'],
]);

export function elementOf(className: string | undefined): string | undefined {
  return ELEMENTS.get(className ?? '');
}

/** Before there was a `Float16Array`, halves were held as their bits. */
export function classFor(element: string): string | undefined {
  return element === 'half' ? 'Uint16Array' : [...ELEMENTS].find(([, type]) => type === element)?.[0];
}

/** The built-in class with this name. A subclass, such as `Buffer`, may construct differently. */
export function builtInClass<T extends TypedArray>(name: string | undefined): TypedArrayClass<T> | undefined {
  return elementOf(name) ? (globalThis as unknown as Record<string, TypedArrayClass<T>>)[name as string] : undefined;
}

export function checkClass<T extends TypedArray>(type: TypedArrayClass<T>): TypedArrayClass<T> {
  const builtIn = typeof type === 'function' ? builtInClass<T>(type.name) : undefined;
  if (!builtIn) throw wrongType('type', 'the class of a typed array, such as Float32Array', type);
  return builtIn;
}

/** The built-in class that a typed array belongs to: `Uint8Array` for a `Buffer`, for example. */
export type Widened<T extends TypedArray> = Extract<TypedArray, { [Symbol.toStringTag]: T[typeof Symbol.toStringTag] }>;
