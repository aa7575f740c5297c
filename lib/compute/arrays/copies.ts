// Fills, and copies within the device. Contiguous arrays take one of the driver's commands, and need no program.

import { native } from '../../addon/addon.js';
import { exchange, VALUE_AT } from '../../addon/exchange.js';
import type { OpenStream } from '../device/open-stream.js';
import { submit } from '../device/submit.js';
import { operations } from '../operations/loader.js';
import { allocate, prepared, withScratch, type ArrayData } from './array-data.js';
import type { Lease } from './storage.js';

/** Sets the elements from `begin` up to `end`, in row-major order. */
export function fill(array: ArrayData, value: unknown, begin = 0, end = array.length): void {
  const { stream, element, layout } = array;
  element.encoding.write(value, VALUE_AT, 'value');
  const pattern = exchange.slice(VALUE_AT, VALUE_AT + element.bytes);
  if (layout.isContiguous)
    return fillWithPattern(end - begin === array.length ? array : array.part(begin, end), pattern);
  withScratch(stream, element, [], (one) => {
    fillWithPattern(one, pattern);
    operations().broadcast(one, array, begin, end);
  });
}

/** `array` is contiguous. */
export function fillWithPattern(array: ArrayData, pattern: Uint8Array): void {
  const { stream, storage, layout } = array;
  if (layout.length === 0) return;
  submit(stream, [], [array], (queue) => {
    exchange.set(pattern, VALUE_AT);
    native.fillBuffer(
      queue,
      undefined,
      undefined,
      storage.claim.id,
      pattern.length,
      layout.byteOffset,
      layout.byteLength,
    );
  });
}

/** Copies `count` elements in row-major order, from and to the given indices. It runs on the stream of `to`. */
export function copy(from: ArrayData, to: ArrayData, count = from.length, fromIndex = 0, toIndex = 0): void {
  if (count === 0) return;
  if (!from.layout.isContiguous || !to.layout.isContiguous || from.overlaps(to))
    return operations().copyRun(from, to, count, fromIndex, toIndex);
  const target = count === to.length ? to : to.part(toIndex, toIndex + count);
  const { byteOffset, byteLength } = target.layout;
  const start = from.layout.byteOffset + fromIndex * from.element.bytes;
  submit(to.stream, [from], [target], (queue) => {
    native.copyBuffer(
      queue,
      undefined,
      undefined,
      from.storage.claim.id,
      to.storage.claim.id,
      start,
      byteOffset,
      byteLength,
    );
  });
}

export function copyOf(stream: OpenStream, source: ArrayData, lease?: Lease): ArrayData {
  return prepared(allocate(stream, source.element, source.shape, lease), (array) => copy(source, array));
}
