// Checks of plain arguments. Each returns what it checked, copied where user code could change it afterwards.

import { isPromise } from 'node:util/types';
import { current } from './errors.js';

const MOST_ITEMS = 2 ** 20;
const LONGEST_TEXT = 2 ** 20;
const TAKES_CONSTANTS = /^(flags|name|type|status)$|Mode$/;

/** A short description of a value that runs none of its code. */
export function describe(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}...` : value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'BYTES_PER_ELEMENT' in value ? `the class ${value.name}` : 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  if (ArrayBuffer.isView(value)) return withArticle(viewName(value) ?? 'DataView');
  if (isPromise(value)) return 'a promise, which needs an await';
  return Array.isArray(value) ? 'an array' : 'an object';
}

export function withArticle(noun: string): string {
  return `${/^[aeio]/i.test(noun) ? 'an' : 'a'} ${noun}`;
}

const typedArrayTag = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Int8Array.prototype), Symbol.toStringTag);

/** The built-in class of a typed array, even one from another realm. */
export function viewName(value: unknown): string | undefined {
  return typedArrayTag?.get?.call(value) as string | undefined;
}

export function wrongType(name: string, expected: string, value: unknown): TypeError {
  return new TypeError(`${current.call}: ${name} must be ${expected}, got ${describe(value)}`);
}

export function outOfRange(name: string, expected: string, value: unknown): RangeError {
  return new RangeError(`${current.call}: ${name} must be ${expected}, got ${describe(value)}`);
}

export function integer(value: unknown, name: string, least: number, most: number): number {
  if (Number.isInteger(value) && (value as number) >= least && (value as number) <= most) return value as number;
  const expected = `an integer from ${least} to ${most === Number.MAX_SAFE_INTEGER ? '2^53-1' : most}`;
  const hint = value === undefined && TAKES_CONSTANTS.test(name) ? ' (the constants have no CL_ prefix)' : '';
  throw (typeof value === 'number' ? outOfRange : wrongType)(name, expected + hint, value);
}

/** A size, an offset or a set of flags. */
export function size(value: unknown, name: string): number {
  return typeof value === 'number' && value >>> 0 === value ? value : integer(value, name, 0, Number.MAX_SAFE_INTEGER);
}

export function uint(value: unknown, name: string): number {
  return typeof value === 'number' && value >>> 0 === value ? value : integer(value, name, 0, 0xffffffff);
}

/** `cl.TRUE` and `cl.FALSE` are booleans too. */
export function boolean(value: unknown, name: string): boolean {
  if (value === true || value === 1) return true;
  if (value === false || value === 0) return false;
  throw wrongType(name, 'a boolean', value);
}

export function text(value: unknown, name: string, longest = LONGEST_TEXT): string {
  if (typeof value !== 'string') throw wrongType(name, 'a string', value);
  if (value.length > longest) throw outOfRange(name, `at most ${longest} characters long`, value.length);
  if (value.includes('\0')) throw outOfRange(name, 'free of NUL characters', value);
  return value;
}

export function oneOf<const Word extends string>(value: unknown, name: string, words: readonly Word[]): Word {
  if (words.includes(value as Word)) return value as Word;
  throw (typeof value === 'string' ? outOfRange : wrongType)(name, `one of '${words.join("', '")}'`, value);
}

export function callable<F>(value: F, name: string): NonNullable<F> {
  if (typeof value !== 'function') throw wrongType(name, 'a function', value);
  return value;
}

/** An object whose keys must all be `known`, so that a misspelt option is not ignored. */
export function options<T extends object>(value: T, name: string, known?: readonly string[]): T {
  if (typeof value !== 'object' || value === null || Array.isArray(value) || ArrayBuffer.isView(value)) {
    throw wrongType(name, known ? `an object with any of ${known.join(', ')}` : 'an object', value);
  }
  const unknown = known && Object.keys(value).find((key) => !known.includes(key));
  if (unknown)
    throw new TypeError(`${current.call}: ${name} has no ${describe(unknown)}; it takes ${known.join(', ')}`);
  return value;
}

/** Reads an array or a typed array once, checking each item. */
export function list<T>(
  value: unknown,
  name: string,
  item: (value: unknown, name: string) => T,
  most = MOST_ITEMS,
): T[] {
  if (!Array.isArray(value) && viewName(value) === undefined) throw wrongType(name, 'an array', value);
  const source = value as ArrayLike<unknown>;
  const { length } = source;
  if (!(length <= most)) throw outOfRange(name, `at most ${most} items long`, length);
  const items: T[] = [];
  for (let index = 0; index < length; index++) items.push(item(source[index], name));
  return items;
}

export function asIs(value: unknown): unknown {
  return value;
}

/** Refuses the arguments after those that a call takes, since the caller meant something by them. */
export function refuseSurplus(surplus: readonly unknown[]): void {
  for (const value of surplus) {
    if (value !== undefined)
      throw new TypeError(`${current.call}: too many arguments; it has no use for ${describe(value)}`);
  }
}
