// Host data of any shape, as the bytes that the addon takes.

import { isAnyArrayBuffer } from 'node:util/types';
import { exchange, exchangeView, VALUE_AT, VALUE_BYTES } from '../addon/exchange.js';
import { integer, wrongType } from '../errors/check.js';
import { current } from '../errors/errors.js';

/** Any typed array, Buffer, DataView, ArrayBuffer or SharedArrayBuffer. A view's offset and length are honoured. */
export type HostData = ArrayBufferView | ArrayBufferLike;

const isResizable = Object.getOwnPropertyDescriptor(ArrayBuffer.prototype, 'resizable')?.get;
const isGrowable =
  globalThis.SharedArrayBuffer && Object.getOwnPropertyDescriptor(SharedArrayBuffer.prototype, 'growable')?.get;

export function isHostData(value: unknown): value is HostData {
  return ArrayBuffer.isView(value) || isAnyArrayBuffer(value);
}

/** A view of our own, which the engine has checked against its buffer whatever the user's object claims. */
export function bytesOf(value: unknown, name: string): Uint8Array {
  if (!isHostData(value)) throw wrongType(name, 'a typed array, Buffer, DataView or ArrayBuffer', value);
  try {
    if (!ArrayBuffer.isView(value)) return new Uint8Array(value);
    const { buffer, byteOffset, byteLength } = value;
    if (isAnyArrayBuffer(buffer)) return new Uint8Array(buffer, byteOffset, byteLength);
  } catch (cause) {
    throw new TypeError(`${current.call}: ${name} is detached: it was transferred, unmapped or freed`, { cause });
  }
  throw wrongType(name, 'a view of an ArrayBuffer', value);
}

/** Like `bytesOf`. If the driver `keeps` the pointer after the call, the memory must not be able to shrink. */
export function lentBytesOf(value: unknown, name: string, keeps: boolean): Uint8Array {
  const bytes = bytesOf(value, name);
  if (keeps && canResize(bytes.buffer)) {
    throw new TypeError(
      `${current.call}: ${name} must not be resizable, because the driver goes on using it after the call`,
    );
  }
  return bytes;
}

function canResize(buffer: ArrayBufferLike): boolean {
  try {
    return isResizable?.call(buffer) === true;
  } catch {
    return isGrowable?.call(buffer) === true;
  }
}

/** Copies a fill pattern to the exchange array, and returns its size. */
export function putPattern(pattern: unknown): number {
  if (typeof pattern === 'number') {
    exchangeView.setUint32(VALUE_AT, integer(pattern, 'pattern', -(2 ** 31), 2 ** 32 - 1), true);
    return 4;
  }
  const bytes = bytesOf(pattern, 'pattern');
  // The addon refuses a longer one by its size.
  if (bytes.length <= VALUE_BYTES) exchange.set(bytes, VALUE_AT);
  return bytes.length;
}
