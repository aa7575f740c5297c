import { valueType, type ValueType } from '../api/values.js';
import { ELEMENT_TYPES, type ElementType, type Scalar } from '../expressions/element-types.js';
import { wrongType } from '../errors/check.js';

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

export type AnyClass = TypedArrayClass<TypedArray>;

export interface Element extends ElementType {
  /** The built-in class. A subclass, such as `Buffer`, may construct differently. */
  readonly type: AnyClass;
  readonly bytes: number;
  /** Checks a number and writes it as one element. */
  readonly encoding: ValueType;
}

const elements = new Map<string | undefined, Element>();

/** The element of the built-in class with this name, if the runtime has that class. */
export function elementNamed(name: string | undefined): Element | undefined {
  let element = elements.get(name);
  if (element) return element;
  const described = ELEMENT_TYPES.find((it) => it.name === name);
  const type = described && (Reflect.get(globalThis, described.name) as AnyClass | undefined);
  if (!type) return undefined;
  element = { ...described, type, bytes: type.BYTES_PER_ELEMENT, encoding: valueType(described.scalar) as ValueType };
  elements.set(name, element);
  return element;
}

/** Checks that `type` is the class of a typed array. */
export function elementOf(type: unknown): Element {
  const element = typeof type === 'function' ? elementNamed(type.name) : undefined;
  if (!element) throw wrongType('type', 'the class of a typed array, such as Float32Array', type);
  return element;
}

/** The element of a type that typing has chosen, which the runtime has a class for. */
export function elementFor({ name, scalar }: { name?: string; scalar: Scalar }): Element {
  return elementNamed(name ?? ELEMENT_TYPES.find((it) => it.scalar === scalar)?.name) as Element;
}

/** The class that messages suggest for a type of OpenCL C. Halves can be held as their bits in any runtime. */
export function classFor(scalar: string): string | undefined {
  return scalar === 'half' ? 'Uint16Array' : ELEMENT_TYPES.find((it) => it.scalar === scalar)?.name;
}

/** The built-in class that a typed array belongs to: `Uint8Array` for a `Buffer`, for example. */
export type Widened<T extends TypedArray> = Extract<TypedArray, { [Symbol.toStringTag]: T[typeof Symbol.toStringTag] }>;
