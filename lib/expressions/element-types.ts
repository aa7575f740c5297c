// The types that an array's elements can have.

export type IntegerScalar = 'char' | 'uchar' | 'short' | 'ushort' | 'int' | 'uint' | 'long' | 'ulong';
export type FloatScalar = 'half' | 'float' | 'double';
/** A scalar type of OpenCL C. */
export type RealScalar = IntegerScalar | FloatScalar;
/** A kernel holds a complex number as a vector of two. */
export type ComplexScalar = 'float2' | 'double2';
/** What one element is in OpenCL C. */
export type Scalar = RealScalar | ComplexScalar;

export interface ElementType {
  /** The name of the typed array's class. */
  readonly name: string;
  readonly scalar: Scalar;
  /** Whether a stored value is rounded to the nearest and clamped, where another array would cut and wrap it. */
  readonly isClamped?: boolean;
}

/** Integers, floats and then complex numbers, each from the narrowest. The first class of a scalar is the one that messages suggest. */
export const ELEMENT_TYPES: readonly ElementType[] = [
  { name: 'Uint8Array', scalar: 'uchar' },
  { name: 'Uint8ClampedArray', scalar: 'uchar', isClamped: true },
  { name: 'Int8Array', scalar: 'char' },
  { name: 'Uint16Array', scalar: 'ushort' },
  { name: 'Int16Array', scalar: 'short' },
  { name: 'Uint32Array', scalar: 'uint' },
  { name: 'Int32Array', scalar: 'int' },
  { name: 'BigUint64Array', scalar: 'ulong' },
  { name: 'BigInt64Array', scalar: 'long' },
  { name: 'Float16Array', scalar: 'half' },
  { name: 'Float32Array', scalar: 'float' },
  { name: 'Float64Array', scalar: 'double' },
  { name: 'complex64', scalar: 'float2' },
  { name: 'complex128', scalar: 'double2' },
];

export function isFloatScalar(scalar: string): scalar is FloatScalar {
  return scalar === 'float' || scalar === 'double' || scalar === 'half';
}

export function isComplexScalar(scalar: string): scalar is ComplexScalar {
  return scalar === 'float2' || scalar === 'double2';
}

export function isIntegerScalar(scalar: Scalar): scalar is IntegerScalar {
  return !isFloatScalar(scalar) && !isComplexScalar(scalar);
}

export const complexScalar = (part: 'float' | 'double'): ComplexScalar => `${part}2`;

/** The type of a complex number's parts. Any other is its own. */
export function partOf(scalar: ComplexScalar): 'float' | 'double';
export function partOf(scalar: Scalar): RealScalar;
export function partOf(scalar: Scalar): RealScalar {
  return scalar === 'float2' ? 'float' : scalar === 'double2' ? 'double' : scalar;
}

/** The same for an element. */
export function realElement({ scalar, ...rest }: ElementType): ElementType & { scalar: RealScalar } {
  if (!isComplexScalar(scalar)) return { ...rest, scalar };
  return { name: scalar === 'float2' ? 'Float32Array' : 'Float64Array', scalar: partOf(scalar) };
}

/** The type that a kernel holds a scalar in. Halves are computed with as floats, which needs no extension. */
export function heldAs<S extends Scalar>(scalar: S): Exclude<S, 'half'> | 'float' {
  return scalar === 'half' ? 'float' : (scalar as Exclude<S, 'half'>);
}

/** OpenCL C that reads element `at` of an array, which is given as a pointer of any type. */
export function loadText(scalar: Scalar, array: string, at: string): string {
  return scalar === 'half'
    ? `vload_half(${at}, (global const half*)${array})`
    : `((global const ${scalar}*)${array})[${at}]`;
}

/** OpenCL C's own name for a type that is spelt as in C, such as `unsigned short int`. */
export function shortSpelling(spelling: string): string {
  return spelling
    .replace(/\b(short|long) int$/, '$1')
    .replace(/^(un)?signed$/, '$& int')
    .replace(/^unsigned /, 'u')
    .replace(/^signed /, '');
}
