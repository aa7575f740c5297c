// The way to the array operations. They live in `lib/ops/`, a bundle that is loaded when one is first called.

import type { ArrayData } from './array-data.js';
import type { OpenStream } from './open-stream.js';
import type { MapOptions, ReduceOptions, ScanOptions, SortOptions } from './operation-types.js';

type Total = number | bigint;

/** What that bundle exports. Arguments that are `unknown` are the program's own, and have not been checked. */
export interface Operations {
  map(stream: OpenStream, expression: unknown, inputs: unknown, options?: MapOptions): object;
  reduce(stream: OpenStream, op: unknown, expression: unknown, inputs: unknown, options?: ReduceOptions): object;
  random(stream: OpenStream, seed: unknown): object;
  reduceArray(x: ArrayData, op: 'sum' | 'min' | 'max'): Promise<Total>;
  indexOfExtreme(x: ArrayData, op: 'min' | 'max'): Promise<number>;
  dot(x: ArrayData, y: ArrayData): Promise<Total>;
  scan(x: ArrayData, options?: ScanOptions): ArrayData;
  filter(x: ArrayData, expression: unknown, inputs: unknown): Promise<ArrayData>;
  sort(keys: ArrayData, options?: SortOptions): void;
}

let loaded: Operations | undefined;

export function operations(): Operations {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return (loaded ??= (require('./ops.js') as { operations: Operations }).operations);
}
