import { native } from '../addon/addon.js';
import { failure } from '../errors/errors.js';
import { blankHandle, idOf, own, type Mem } from '../lifetime/handle.js';
import type { Id } from '../addon/natives.js';
import * as status from '../errors/status.js';
import type { ArrayData } from './array-data.js';

const subBuffers = new WeakMap<ArrayData, Mem>();

/**
 * What a program's kernel gets for a view. OpenCL leaves it undefined to write to a buffer and its sub-buffer at once, or
 * to two that overlap. So a view at the very start has one too, and equal views among `others` in a launch share theirs.
 */
export function subBufferOf(given: ArrayData, others: readonly ArrayData[], name: string): Id {
  const view = others.find((it) => it.storage === given.storage && it.layout.hasSameBytes(given.layout)) ?? given;
  const { storage, layout } = view;
  if (layout.length === 0) return storage.id;
  const made = subBuffers.get(view);
  if (made) return idOf(made, 'mem');
  const { alignment } = storage.owner;
  if (layout.byteOffset % alignment !== 0) {
    const step = alignment / layout.elementBytes;
    const why = `${name} is a view that starts at element ${layout.offset}, and a kernel needs a multiple of ${step}`;
    throw failure(
      status.MISALIGNED_SUB_BUFFER_OFFSET,
      `${why}; pass a copy from slice(), or the whole array and the index`,
    );
  }
  const handle = blankHandle('mem');
  const id = native.createSubBuffer(handle, storage.id, 0, layout.byteOffset, layout.byteLength);
  storage.adopt(id);
  subBuffers.set(view, own(handle, id));
  return id;
}
