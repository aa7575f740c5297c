import { valueType, type ValueType } from '../../api/values.js';
import {
  ELEMENT_TYPES,
  isComplexScalar,
  partOf,
  type ElementType,
  type Scalar,
} from '../../expressions/element-types.js';
import { wrongType } from '../../errors/check.js';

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

/** One complex number. */
export interface Complex {
  re: number;
  im: number;
}

/** The arrays that hold complex numbers on the host, as pairs of a real and an imaginary part. */
export type Pairs = Float32Array | Float64Array;

/** It stands for complex numbers wherever the class of a typed array stands for real ones. */
export interface ComplexType<T extends Pairs = Pairs> {
  readonly name: 'complex64' | 'complex128';
  readonly BYTES_PER_ELEMENT: number;
  /** The class of the arrays that hold the pairs on the host. */
  readonly pairs: TypedArrayClass<T>;
}

/** Complex numbers whose parts are single floats. */
export const complex64: ComplexType<Float32Array> = Object.freeze({
  name: 'complex64',
  BYTES_PER_ELEMENT: 8,
  pairs: Float32Array,
});

/** Complex numbers whose parts are doubles. */
export const complex128: ComplexType<Float64Array> = Object.freeze({
  name: 'complex128',
  BYTES_PER_ELEMENT: 16,
  pairs: Float64Array,
});

export const isComplex = (value: unknown): value is Complex =>
  typeof value === 'object' && value !== null && 're' in value && 'im' in value;

/** A copy of the parts, since a getter could change them. */
export function checkComplex({ re, im }: Complex, name: string): Complex {
  for (const [part, value] of Object.entries({ re, im }))
    if (typeof value !== 'number') throw wrongType(`${name}.${part}`, 'a number', value);
  return { re, im };
}

export interface Element extends ElementType {
  /** The built-in class, or a complex type. A subclass, such as `Buffer`, may construct differently. */
  readonly type: AnyClass | ComplexType;
  /** The class of the arrays that hold it on the host. */
  readonly host: AnyClass;
  readonly bytes: number;
  /** Checks a number and writes it as one element. */
  readonly encoding: ValueType;
}

const elements = new Map<string | undefined, Element>();

function encodingOf(scalar: Scalar): ValueType {
  const plain = valueType(scalar) as ValueType;
  if (!isComplexScalar(scalar)) return plain;
  const write: ValueType['write'] = (value, at, name) => {
    if (typeof value !== 'number' && !isComplex(value)) throw wrongType(name, 'a number or { re, im }', value);
    plain.write(typeof value === 'number' ? [value, 0] : [value.re, value.im], at, name);
  };
  return { ...plain, write };
}

/** The element of the built-in class with this name, if the runtime has that class. */
export function elementNamed(name: string | undefined): Element | undefined {
  let element = elements.get(name);
  if (element) return element;
  const described = ELEMENT_TYPES.find((it) => it.name === name);
  const complex = [complex64, complex128].find((it) => it.name === name);
  const type = described && (complex ?? (Reflect.get(globalThis, described.name) as AnyClass | undefined));
  if (!type) return undefined;
  const host = complex?.pairs ?? (type as AnyClass);
  element = { ...described, type, host, bytes: type.BYTES_PER_ELEMENT, encoding: encodingOf(described.scalar) };
  elements.set(name, element);
  return element;
}

/** Checks that `type` is the class of a typed array, or a complex type. */
export function elementOf(type: unknown): Element {
  const element =
    typeof type === 'function' || type === complex64 || type === complex128
      ? elementNamed((type as AnyClass).name)
      : undefined;
  if (!element) throw wrongType('type', 'the class of a typed array, such as Float32Array', type);
  return element;
}

/** Where two classes hold one type, the first. */
const USUAL_NAMES = new Map(ELEMENT_TYPES.toReversed().map(({ scalar, name }) => [scalar, name]));

/** The element of a type that typing has chosen, which the runtime has a class for. */
export function elementFor({ name, scalar }: { name?: string; scalar: Scalar }): Element {
  return elementNamed(name ?? USUAL_NAMES.get(scalar)) as Element;
}

/** The element of a complex one's parts. Any other is its own. */
export const partsOf = (element: Element): Element =>
  isComplexScalar(element.scalar) ? elementFor({ scalar: partOf(element.scalar) }) : element;

/** A new host array for so many elements. */
export const hostArray = ({ host, bytes }: Element, length: number): TypedArray =>
  new host((length * bytes) / host.BYTES_PER_ELEMENT);

/** The first element of a host array. */
export const firstOf = ({ scalar }: Element, host: TypedArray): number | bigint | Complex =>
  isComplexScalar(scalar) ? { re: host[0] as number, im: host[1] as number } : host[0];

/** The class that messages suggest for a type of OpenCL C. Halves can be held as their bits in any runtime. */
export function classFor(scalar: string): string | undefined {
  return scalar === 'half' ? 'Uint16Array' : ELEMENT_TYPES.find((it) => it.scalar === scalar)?.name;
}

/** The built-in class that a typed array belongs to: `Uint8Array` for a `Buffer`, for example. */
export type Widened<T extends TypedArray> = Extract<TypedArray, { [Symbol.toStringTag]: T[typeof Symbol.toStringTag] }>;

/** The type of the indices that operations return. */
export const INDEX = elementFor({ scalar: 'int' });
