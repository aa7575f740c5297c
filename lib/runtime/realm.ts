// The addon and Node make their values in the main realm. In a sandbox, `instanceof` and strict comparisons would not
// know those for arrays, objects or errors.

import { isArrayBuffer, isNativeError } from 'node:util/types';
import { isSandboxed } from './copy.js';

const ERRORS: Readonly<Record<string, ErrorConstructor>> = { TypeError, RangeError };

const isOwn = (value: object): boolean => value instanceof Object;

/** Gives a fresh value of the main realm, and all within it, this realm's prototypes. */
function naturalized<T>(value: T): T {
  if (typeof value !== 'object' || value === null || isOwn(value) || ArrayBuffer.isView(value)) return value;
  if (isNativeError(value)) return Object.setPrototypeOf(value, (ERRORS[value.name] ?? Error).prototype) as T;
  if (isArrayBuffer(value)) return Object.setPrototypeOf(value, ArrayBuffer.prototype) as T;
  Object.values(value).forEach(naturalized);
  return Object.setPrototypeOf(value, Array.isArray(value) ? Array.prototype : Object.prototype) as T;
}

/** Runs a function of Node's, and makes what it throws an error of this realm. */
export function withOwnErrors<T>(call: () => T): T {
  try {
    return call();
  } catch (error) {
    throw naturalized(error);
  }
}

/** The same functions, with results of this realm. Outside a sandbox they are not wrapped. */
export function withOwnResults<T extends object>(functions: T): T {
  if (!isSandboxed) return functions;
  const entries = Object.entries(functions) as [string, (...args: unknown[]) => unknown][];
  return Object.fromEntries(
    entries.map(([name, call]) => [name, (...args: unknown[]) => naturalized(call(...args))]),
  ) as T;
}

/** A `Buffer` is no `Uint8Array` in some sandboxes, and is copied there. */
export function ownBytes(bytes: Buffer): Uint8Array {
  return bytes instanceof Uint8Array ? bytes : new Uint8Array(bytes);
}
