// Fills, and copies within the device.

import { native } from '../addon/addon.js';
import { VALUE_AT } from '../addon/exchange.js';
import { allocate, prepared, withScratch, type ArrayData } from './array-data.js';
import type { OpenStream } from './open-stream.js';
import type { Lease } from './storage.js';
import { submit } from './submit.js';

export function fill(array: ArrayData, value: unknown): void {
  const { stream, storage, element, layout } = array;
  element.encoding.write(value, VALUE_AT, 'value');
  if (layout.length === 0) return;
  submit(stream, [], [array], (queue) =>
    native.fillBuffer(queue, undefined, undefined, storage.id, element.bytes, layout.byteOffset, layout.byteLength),
  );
}

/** Runs on the stream of `to`, which has the length of `from` and may overlap it. */
export function copy(from: ArrayData, to: ArrayData): void {
  const { byteOffset, byteLength } = from.layout;
  if (byteLength === 0) return;
  if (from.overlaps(to)) {
    return withScratch(to.stream, from.element, from.length, (between) => {
      copy(from, between);
      copy(between, to);
    });
  }
  const at = to.layout.byteOffset;
  submit(to.stream, [from], [to], (queue) =>
    native.copyBuffer(queue, undefined, undefined, from.storage.id, to.storage.id, byteOffset, at, byteLength),
  );
}

export function copyOf(stream: OpenStream, source: ArrayData, lease?: Lease): ArrayData {
  return prepared(allocate(stream, source.element, source.length, lease), (array) => copy(source, array));
}
