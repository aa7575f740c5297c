// The way to the array operations. They live in `lib/ops/`, a bundle that is loaded when one is first called.

import type { ArrayData } from '../arrays/array-data.js';
import type { Complex } from '../arrays/elements.js';
import type { FftOptions } from './fft-types.js';
import type { OpenStream } from '../device/open-stream.js';
import type {
  ArgsortOptions,
  MapOptions,
  MatmulOptions,
  ReduceOptions,
  ScanOptions,
  SortOptions,
  TopkOptions,
} from './types.js';

/** The reductions that are methods of an array. */
export type Method = 'sum' | 'mean' | 'min' | 'max' | 'argmin' | 'argmax';

export type Transform = 'fft' | 'ifft' | 'rfft' | 'irfft';

/** What that bundle exports. Arguments that are `unknown` are the program's own, and have not been checked. */
export interface Operations {
  /** `from` is broadcast to `to`, which it does not overlap. */
  copyStrided(from: ArrayData, to: ArrayData): void;
  map(stream: OpenStream, expression: unknown, inputs: unknown, options?: MapOptions): object;
  reduce(stream: OpenStream, op: unknown, expression: unknown, inputs: unknown, options?: ReduceOptions): object;
  matmul(stream: OpenStream, a: unknown, b: unknown, options?: MatmulOptions): object;
  random(stream: OpenStream, seed: unknown): object;
  reduceArray(x: ArrayData, method: Method, options?: ReduceOptions): object;
  dot(x: ArrayData, y: ArrayData): Promise<number | bigint | Complex>;
  fft(x: ArrayData, name: Transform, options?: FftOptions): object;
  scan(x: ArrayData, options?: ScanOptions): ArrayData;
  filter(x: ArrayData, expression: unknown, inputs: unknown): Promise<ArrayData>;
  sort(keys: ArrayData, options?: SortOptions): void;
  argsort(x: ArrayData, options?: ArgsortOptions): ArrayData;
  topk(x: ArrayData, k: unknown, options?: TopkOptions): { values: ArrayData; indices: ArrayData };
}

/** Whether a reduction with these options returns a device array, and not a promise. */
export const staysOnDevice = (options: ReduceOptions | undefined): boolean =>
  options?.out !== undefined || options?.axis !== undefined || options?.by !== undefined;

let loaded: Operations | undefined;

export function operations(): Operations {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return (loaded ??= (require('./ops.js') as { operations: Operations }).operations);
}
