import { size } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import type { Element } from './elements.js';
import { Layout, type Shape } from './layout.js';
import type { OpenStream } from '../device/open-stream.js';
import { Storage, type Lease } from './storage.js';
import { View } from './view.js';

/** What a device array is inside. The library works on these, and wraps one only to hand it to the program. */
export class ArrayData extends View<Storage> {
  /** The object that the program holds for it, once there is one. */
  wrapper: object | undefined;

  constructor(
    /** Where the array's own methods run. */
    readonly stream: OpenStream,
    storage: Storage,
    element: Element,
    layout: Layout,
    /** Set for a view of windows, whose elements may share memory, and for the views of that. */
    readonly isReadOnly = false,
  ) {
    super(storage, element, layout);
  }

  get coversStorage(): boolean {
    return this.layout.byteLength === this.storage.byteLength;
  }

  viewed(layout: Layout, element = this.element): this {
    return new ArrayData(this.stream, this.storage, element, layout, this.isReadOnly) as this;
  }

  on(stream: OpenStream): ArrayData {
    return new ArrayData(stream, this.storage, this.element, this.layout, this.isReadOnly);
  }

  writable(name: string): this {
    if (!this.isReadOnly) return this;
    throw new TypeError(`${current.call}: ${name} is a view of windows, which cannot be written; slice() makes a copy`);
  }
}

export const SCRATCH: Lease = { isScratch: true };

export const bytesOfShape = ({ byteLength }: Layout): number => size(byteLength, 'the length in bytes');

/** A new array, with whatever the memory held. */
export function allocate(stream: OpenStream, element: Element, shape: Shape, lease: Lease = {}): ArrayData {
  const layout = new Layout(shape, element.bytes);
  return new ArrayData(stream, Storage.lease(stream, bytesOfShape(layout), lease), element, layout);
}

/** Gives a new array its first contents. The caller never sees one whose contents failed, so that is released here. */
export function prepared(array: ArrayData, prepare: (array: ArrayData) => unknown): ArrayData {
  try {
    prepare(array);
    return array;
  } catch (error) {
    array.storage.release();
    throw error;
  }
}

/** Runs `work` with an array from the pool, and gives that back at once. Commands on it still run. */
export function withScratch<T>(stream: OpenStream, element: Element, shape: Shape, work: (scratch: ArrayData) => T): T {
  const scratch = allocate(stream, element, shape, SCRATCH);
  try {
    return work(scratch);
  } finally {
    scratch.storage.release();
  }
}
