import { native } from '../../addon/addon.js';
import { blankHandle, idOf, own, type Mem } from '../../lifetime/handle.js';
import type { Id } from '../../addon/natives.js';
import type { ArrayData } from '../arrays/array-data.js';
import { isGuarded } from './guards.js';

const subBuffers = new WeakMap<ArrayData, Mem>();

/** Whether a kernel can be given the view where it lies. */
export function isAddressable({ layout, storage }: ArrayData): boolean {
  return layout.isContiguous && (layout.length === 0 || layout.byteOffset % storage.owner.traits.alignment === 0);
}

/**
 * What a program's kernel gets for a view. OpenCL leaves it undefined to write to a buffer and its sub-buffer at once, or
 * to two that overlap. So a view at the very start has one too, and equal views among `others` in a launch share theirs.
 */
export function subBufferOf(given: ArrayData, others: readonly ArrayData[]): Id {
  const view = others.find((it) => it.storage === given.storage && it.layout.hasSameBytes(given.layout)) ?? given;
  const { storage, layout } = view;
  if (layout.length === 0 && !isGuarded(view)) return storage.id;
  const made = subBuffers.get(view);
  if (made) return idOf(made, 'mem');
  const handle = blankHandle('mem');
  const id = native.createSubBuffer(handle, storage.id, 0, layout.byteOffset, layout.byteLength || 1);
  storage.adopt(id);
  subBuffers.set(view, own(handle, id));
  return id;
}
