// Fills, and copies within the device. A strided view takes a kernel, and anything else one of the driver's commands.

import { native } from '../../addon/addon.js';
import { VALUE_AT } from '../../addon/exchange.js';
import { allocate, prepared, withScratch, type ArrayData } from './array-data.js';
import type { OpenStream } from '../device/open-stream.js';
import { operations } from '../operations/loader.js';
import type { Lease } from './storage.js';
import { submit } from '../device/submit.js';

export function fill(array: ArrayData, value: unknown): void {
  const { stream, element, layout } = array;
  if (!layout.isContiguous) {
    return withScratch(stream, element, [], (one) => {
      fill(one, value);
      operations().copyStrided(one, array);
    });
  }
  element.encoding.write(value, VALUE_AT, 'value');
  fillWithPattern(array, element.bytes);
}

/** Fills a contiguous array with the pattern of so many bytes that lies at `VALUE_AT`. */
export function fillWithPattern(array: ArrayData, bytes: number): void {
  const { stream, storage, layout } = array;
  if (layout.length === 0) return;
  submit(stream, [], [array], (queue) =>
    native.fillBuffer(queue, undefined, undefined, storage.id, bytes, layout.byteOffset, layout.byteLength),
  );
}

/** Runs on the stream of `to`, which has the length of `from` and may overlap it. Elements go in row-major order. */
export function copy(from: ArrayData, to: ArrayData): void {
  const { byteOffset, byteLength } = from.layout;
  if (byteLength === 0) return;
  if (from.overlaps(to)) return withCopy(to.stream, from, (between) => copy(between, to));
  if (from.layout.isContiguous && to.layout.isContiguous) {
    const at = to.layout.byteOffset;
    return submit(to.stream, [from], [to], (queue) => {
      native.copyBuffer(queue, undefined, undefined, from.storage.id, to.storage.id, byteOffset, at, byteLength);
    });
  }
  if (to.layout.isContiguous) return operations().copyStrided(from, to.reshaped(from.shape));
  const alike = from.layout.reshape(to.shape);
  if (alike) operations().copyStrided(from.viewed(alike), to);
  else withCopy(to.stream, from, (between) => copy(between, to));
}

/** Calls `visit` with each piece of `array` from `begin` on, and the part of the contiguous `flat` that matches it. */
function eachPiece(array: ArrayData, begin: number, flat: ArrayData, visit: typeof copy): void {
  let at = 0;
  for (const piece of array.pieces(begin, begin + flat.length)) visit(piece, flat.part(at, (at += piece.length)));
}

/** Fills the contiguous `to` with the elements of `array` from `begin` on. The two do not overlap. */
export function copyOut(array: ArrayData, begin: number, to: ArrayData): void {
  eachPiece(array, begin, to, copy);
}

/** Copies all of `from` to the elements of `array` from `begin` on. */
export function copyIn(from: ArrayData, array: ArrayData, begin: number): void {
  const pieces = array.pieces(begin, begin + from.length);
  if (pieces.length === 1) return copy(from, pieces[0]);
  withCopy(array.stream, from, (flat) => eachPiece(array, begin, flat, (piece, part) => copy(part, piece)));
}

export function copyOf(stream: OpenStream, source: ArrayData, lease?: Lease): ArrayData {
  return prepared(allocate(stream, source.element, source.shape, lease), (array) => copy(source, array));
}

/** Runs `work` with a contiguous copy in scratch memory. */
export function withCopy<T>(stream: OpenStream, source: ArrayData, work: (copy: ArrayData) => T): T {
  return withScratch(stream, source.element, source.shape, (scratch) => {
    copy(source, scratch);
    return work(scratch);
  });
}

/** Runs `work` with the array, or with a copy if it is strided. */
export function withContiguous<T>(array: ArrayData, work: (contiguous: ArrayData) => T): T {
  return array.layout.isContiguous ? work(array) : withCopy(array.stream, array, work);
}
