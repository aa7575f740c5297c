// A *schedule* is the commands of a transform, worked out once for the arrays' layouts, and then run for any such arrays.

import { withScratch, type ArrayData } from '../../compute/arrays/array-data.js';
import { copy } from '../../compute/arrays/copies.js';
import type { Element } from '../../compute/arrays/elements.js';
import { Layout, type Shape } from '../../compute/arrays/layout.js';
import type { OpenStream } from '../../compute/device/open-stream.js';

/** Stands for an array in a schedule. Operands with one `slot` begin at the same byte, and others do not overlap. */
export interface Operand {
  readonly slot: symbol;
  readonly element: Element;
  /** Of its offset, only whether it is even holds for every run. */
  readonly layout: Layout;
}

/** One run of a schedule, with the array for each slot. */
export class Frame extends Map<symbol, ArrayData> {
  constructor(readonly stream: OpenStream) {
    super();
  }

  arrayIn(slot: symbol): ArrayData {
    return this.get(slot) as ArrayData;
  }

  /** The place of an operand's first element. */
  startOf({ slot, element }: Operand): number {
    return this.arrayIn(slot).layout.byteOffset / element.bytes;
  }

  viewOf(operand: Operand): ArrayData {
    const { slot, element, layout } = operand;
    return this.arrayIn(slot).viewed(
      new Layout(layout.shape, element.bytes, this.startOf(operand), layout.strides),
      element,
    );
  }
}

export type Schedule = (frame: Frame) => void;

export const NOTHING: Schedule = () => undefined;

export const inTurn =
  (first: Schedule, second: Schedule): Schedule =>
  (frame) => {
    first(frame);
    second(frame);
  };

export const copying =
  (from: Operand, to: Operand): Schedule =>
  (frame) =>
    copy(frame.viewOf(from), frame.viewOf(to));

export function usingScratch(element: Element, shape: Shape, user: (scratch: Operand) => Schedule): Schedule {
  const slot = Symbol();
  const schedule = user({ slot, element, layout: new Layout(shape, element.bytes) });
  return (frame) => withScratch(frame.stream, element, shape, (scratch) => schedule(frame.set(slot, scratch)));
}
