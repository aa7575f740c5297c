import { size } from '../../errors/check.js';
import type { Element } from './elements.js';
import { Layout, type Shape } from './layout.js';
import type { OpenStream } from '../device/open-stream.js';
import { Storage, type Lease } from './storage.js';

/** What a device array is inside. The library works on these, and wraps one only to hand it to the program. */
export class ArrayData {
  constructor(
    /** Where the array's own methods run. */
    readonly stream: OpenStream,
    readonly storage: Storage,
    readonly element: Element,
    readonly layout: Layout,
  ) {}

  get length(): number {
    return this.layout.length;
  }

  get shape(): Shape {
    return this.layout.shape;
  }

  get coversStorage(): boolean {
    return this.layout.byteLength === this.storage.byteLength;
  }

  viewed(layout: Layout, element = this.element): ArrayData {
    return new ArrayData(this.stream, this.storage, element, layout);
  }

  /** Only for a contiguous array. */
  part(begin: number, end: number): ArrayData {
    return this.viewed(this.layout.part(begin, end));
  }

  /** Only for a shape that needs no copy. */
  reshaped(shape: Shape): ArrayData {
    return this.viewed(this.layout.reshape(shape) as Layout);
  }

  pieces(from: number, to: number): ArrayData[] {
    return this.layout.pieces(from, to).map((layout) => this.viewed(layout));
  }

  on(stream: OpenStream): ArrayData {
    return new ArrayData(stream, this.storage, this.element, this.layout);
  }

  overlaps(other: ArrayData): boolean {
    return this.storage === other.storage && this.layout.overlaps(other.layout);
  }
}

export const SCRATCH: Lease = { isScratch: true };

/** A new array, with whatever the memory held. */
export function allocate(stream: OpenStream, element: Element, shape: Shape, lease: Lease = {}): ArrayData {
  const layout = new Layout(shape, element.bytes);
  return new ArrayData(
    stream,
    Storage.lease(stream, size(layout.byteLength, 'the length in bytes'), lease),
    element,
    layout,
  );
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
