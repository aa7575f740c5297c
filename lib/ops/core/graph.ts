// A *graph* is all the commands of one call, worked out once for its arrays' types and layouts, and then replayed for any
// such arrays. It is plain data, and refers to memory only by *slots*, so no cache of graphs can keep an array.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import type { Element } from '../../compute/arrays/elements.js';
import type { Meanings } from '../../compute/arrays/faults.js';
import type { Layout } from '../../compute/arrays/layout.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import type { HostValue } from '../../expressions/host-values.js';
import type { Program } from './program.js';

/** Offsets in a graph count from a multiple of this many bytes, so the graph knows how its arrays are aligned. */
const ALIGNMENT = 16;

/** The byte that a graph's offsets into an array count from. */
export const baseOf = ({ layout }: ArrayData): number => layout.byteOffset - (layout.byteOffset % ALIGNMENT);

/** Where a replay gets one buffer from. */
export type Slot =
  /** The call's input at this place. Its `out` comes last. */
  | { readonly kind: 'given'; readonly at: number }
  | { readonly kind: 'result'; readonly bytes: number }
  /** From the pool, for as long as it takes to give the commands. Several tensors may use one in turn. */
  | { readonly kind: 'scratch'; readonly bytes: number }
  | ({ readonly kind: 'table' } & Table<unknown>);

/** Constants that stay on the device, in the cache of plans. */
export interface Table<Recipe> {
  readonly key: string;
  /** A function of a module's top level, which returns scratch memory. */
  make(this: void, stream: OpenStream, recipe: Recipe): ArrayData;
  readonly recipe: Recipe;
}

/** A number that each call gives anew. `index` counts the call's inputs, and then the values of the graph's `derived`. */
export class Variable {
  constructor(readonly index: number) {}
}

/** Numbers that the host works out at each call, from constants and variables. */
export interface Derived {
  readonly values: readonly HostValue[];
  readonly given: readonly unknown[];
}

/** Bytes of a slot. */
export interface Place {
  readonly slot: number;
  readonly byteOffset: number;
}

/** A kernel's arguments, as the addon takes them, and what a replay must fill in. `at` is a place in `values`. */
export interface Arguments {
  /** A tag and a number for each. */
  readonly table: Float64Array;
  readonly values: Uint8Array;
  readonly buffers: readonly { readonly index: number; readonly slot: number }[];
  /** The indices of the first elements of the call's own arrays. */
  readonly starts: readonly (Place & { readonly at: number; readonly elementBytes: number })[];
  readonly variables: readonly { readonly at: number; readonly type: string; readonly index: number }[];
  /** If the kernel can fault: the parameter for the page of its error flag, and the place of the flag's index. */
  readonly errorFlag: { readonly index: number; readonly at: number } | undefined;
}

export interface Launch {
  readonly kind: 'launch';
  /** An index into the graph's programs. */
  readonly program: number;
  /** Its name in the built program. */
  readonly kernel: string;
  readonly firstGroup: number;
  readonly groups: number;
  readonly args: Arguments;
}

export type Command =
  | Launch
  | { readonly kind: 'copy'; readonly from: Place; readonly to: Place; readonly bytes: number }
  | { readonly kind: 'zero'; readonly to: Place; readonly bytes: number };

export interface Graph {
  readonly slots: readonly Slot[];
  readonly programs: readonly Program[];
  readonly derived: readonly Derived[];
  readonly commands: readonly Command[];
  /** The new arrays that the call returns. */
  readonly results: readonly { readonly slot: number; readonly element: Element; readonly layout: Layout }[];
  /** The slots of the call's own arrays that it writes, and the first command that writes one. */
  readonly changed: readonly number[];
  readonly firstChange: number;
  /** The places of the inputs whose faults the call's `out` and results take. */
  readonly sources: readonly number[];
  /** Set if its kernels can fault. */
  readonly meanings: Meanings | undefined;
  /** Set if it only stands in for a graph that is still being captured. */
  readonly isOutline?: true;
}
