// How the kernels read, hold and write each type of element.

import { valueType } from '../api/values.js';
import type { ArrayOnDevice } from '../compute/array.js';
import { elementOf, type TypedArray, type TypedArrayClass } from '../compute/elements.js';

export type AnyArray = ArrayOnDevice<TypedArray>;
export type AnyClass = TypedArrayClass<TypedArray>;

export interface Element {
  type: AnyClass;
  /** The OpenCL C type in memory. */
  stored: string;
  /** The type in a kernel. Halves are computed with as floats, which needs no extension. */
  held: string;
  heldBytes: number;
  isFloat: boolean;
  isSigned: boolean;
  isClamped: boolean;
  /** OpenCL C for the least and the greatest value. */
  least: string;
  greatest: string;
  /** OpenCL C that reads or writes element `at` of an array, which is given as a pointer of any type. */
  load(array: string, at: string): string;
  store(array: string, at: string, value: string): string;
  /** OpenCL C that converts a value to `held`. */
  convert(value: string): string;
}

/** The unsigned type of each size in bytes, for kernels that only move elements. */
export const BITS: Readonly<Record<number, string>> = { 1: 'uchar', 2: 'ushort', 4: 'uint', 8: 'ulong' };

const known = new Map<string, Element>();

function describeElement(type: AnyClass): Element {
  const stored = elementOf(type.name) as string;
  const [isHalf, isFloat, isSigned] = [stored === 'half', /half|float|double/.test(stored), stored[0] !== 'u'];
  const [held, isClamped] = [isHalf ? 'float' : stored, type.name === 'Uint8ClampedArray'];
  const limit = stored.toUpperCase().replace('SHORT', 'SHRT');
  return {
    ...{ type, stored, held, isFloat, isSigned, isClamped },
    heldBytes: valueType(held)?.size as number,
    least: isFloat ? '(-INFINITY)' : isSigned ? `${limit}_MIN` : '0',
    greatest: isFloat ? 'INFINITY' : `${limit}_MAX`,
    load: (array, at) =>
      isHalf ? `vload_half(${at}, (global const half*)${array})` : `((global const ${stored}*)${array})[${at}]`,
    store: (array, at, value) =>
      isHalf
        ? `vstore_half_rte(${value}, ${at}, (global half*)${array})`
        : `((global ${stored}*)${array})[${at}] = ${value}`,
    convert: (value) => (isClamped ? `convert_uchar_sat_rte(+(${value}))` : `(${held})(${value})`),
  };
}

export function elementFor(type: AnyClass): Element {
  let element = known.get(type.name);
  if (!element) known.set(type.name, (element = describeElement(type)));
  return element;
}
