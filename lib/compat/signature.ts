// How node-opencl reads its arguments: counted, and coerced rather than checked.

import { isAnyArrayBuffer } from 'node:util/types';
import type { HostData } from '../api/host.js';
import { list, viewName } from '../errors/check.js';
import { begin } from '../errors/errors.js';
import type { Handle, Kind } from '../lifetime/handle.js';
import * as status from '../errors/status.js';
import { legacyError, translate } from './errors.js';
import { unwrap, wrap } from './wrappers.js';

/** Converts one argument, given its position. */
export type Reader<T> = ((value: unknown, position: number) => T) & { optional?: boolean };

export type LegacyFunction = (...args: unknown[]) => unknown;

/** Declares a function. What it makes comes back wrapped, and nothing comes back as 0. */
export function adapt<A extends unknown[]>(
  readers: { [I in keyof A]: Reader<A[I]> },
  call: (...args: A) => unknown,
): LegacyFunction {
  const all = readers as Reader<unknown>[];
  const required = all.filter((reader) => !reader.optional).length;
  return (...args) => {
    if (args.length < required) throw new TypeError(`Expected ${required} arguments`);
    try {
      begin(call.name || 'node-opencl');
      const result = call(...(all.map((read, position) => read(args[position], position)) as A));
      return result === NOTHING ? undefined : result === undefined ? 0 : wrap(result);
    } catch (error) {
      throw translate(error);
    }
  };
}

/** A result that really is `undefined`. */
export const NOTHING = Symbol('nothing');

export function nullable<T>(read: Reader<T>): Reader<T | undefined> {
  return (value, position) => (value == null ? undefined : read(value, position));
}

export function optional<T>(read: Reader<T>): Reader<T | undefined> {
  return Object.assign(nullable(read), { optional: true });
}

export function handle<K extends Kind>(kind: K): Reader<Handle<K>> {
  return (value) => unwrap(value, kind);
}

/** `refusal` is the status for what is not an array, where node-opencl throws no `TypeError`. */
export function arrayOf<T>(read: Reader<T>, refusal?: number): Reader<T[]> {
  return (value, position) => {
    if (Array.isArray(value)) return list(value, 'the list', (item) => read(item, position));
    throw refusal === undefined ? new TypeError(`Argument ${position} must be an array`) : legacyError(refusal);
  };
}

export function stringOr(refusal?: number): Reader<string> {
  return (value, position) => {
    if (typeof value === 'string') return value;
    throw refusal === undefined ? new TypeError(`Argument ${position} must be a string`) : legacyError(refusal);
  };
}

export const anything: Reader<unknown> = (value) => value;
export const truthy: Reader<boolean> = (value) => Boolean(value);
export const word: Reader<number> = (value) => Number(value) >>> 0;
/** Like `word`, but a size above 32 bits is not cut. */
export const amount: Reader<number> = (value) =>
  Number(value) > 0 && Number(value) <= Number.MAX_SAFE_INTEGER ? Math.trunc(Number(value)) : Number(value) >>> 0;
export const coordinates: Reader<number[]> = (value, position) => arrayOf(amount)(value, position).slice(0, 3);

export const hostData: Reader<HostData> = (value) => {
  if ((isAnyArrayBuffer(value) || viewName(value)) && (value as HostData).byteLength > 0) return value as HostData;
  throw new TypeError("Unsupported type of buffer. Use node's Buffer or JS' ArrayBuffer");
};

/** The host's side of a transfer, where null has an error of its own. */
export const transferred: Reader<HostData> = (value, position) => {
  if (value == null) throw legacyError(status.INVALID_VALUE);
  return hostData(value, position);
};

export const callback = optional((value, position) => {
  if (typeof value === 'function') return value as LegacyFunction;
  throw new TypeError(`Argument ${position} must be a function`);
});

export const platform = handle('platform');
export const device = handle('device');
export const context = handle('context');
export const queue = handle('queue');
export const mem = handle('mem');
export const program = handle('program');
export const kernel = handle('kernel');
export const event = handle('event');

const waitList = optional(arrayOf(event));
/** The wait list and the flag that end a command. */
export const EVENTS = [waitList, optional(truthy)] as const;
/** The data for a callback, passed on exactly as it came. */
export const user = Object.assign((value: unknown) => value, { optional: true });
