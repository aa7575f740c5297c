import { Buffer } from 'node:buffer';
import { native } from '../../addon/addon.js';
import { isSandboxed } from '../../runtime/copy.js';
import type { ArrayData } from '../arrays/array-data.js';
import { hostArray, type TypedArray } from '../arrays/elements.js';

/** From this size on, clearing an array takes as long as reading into it from a card. */
const LEAST_UNCLEARED = 2 ** 16;
/** The allocator gives an array of this size pages of its own, so advice about them touches nothing else. */
const LEAST_HUGE = 32 * 2 ** 20;

/** A new host array for all of `array`. It may hold anything, so only a read that has succeeded may hand it on. */
export function roomOnHost({ element, layout: { length, byteLength } }: ArrayData): TypedArray {
  // In a sandbox, a Buffer's memory is of another realm.
  const isCleared = isSandboxed || byteLength < LEAST_UNCLEARED;
  const host = isCleared
    ? hostArray(element, length)
    : Reflect.construct(element.host, [Buffer.allocUnsafeSlow(byteLength).buffer]);
  if (byteLength >= LEAST_HUGE) native.preferHugePages(new Uint8Array((host as TypedArray).buffer));
  return host as TypedArray;
}
