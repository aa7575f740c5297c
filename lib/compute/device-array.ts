import type { Mem } from '../lifetime/handle.js';
import type { Fresh, TypedArray, TypedArrayClass } from './elements.js';
import type { ArrayOperations } from './operation-types.js';

/** An array on the device. Commands on it run in the order that they were given. */
export interface DeviceArray<T extends TypedArray = TypedArray> extends ArrayOperations<T> {
  /** The memory, for the flat API. For a view it is the whole array's, as with a typed array. */
  readonly buffer: Mem;
  /** Where in `buffer` the array starts, which is 0 unless it is a view. */
  readonly byteOffset: number;
  /** The class of the arrays that `read` returns. */
  readonly type: TypedArrayClass<T>;
  /** The number of elements. */
  readonly length: number;
  /** The number of bytes. */
  readonly byteLength: number;
  /** True once the array, or its device, has been released. */
  readonly released: boolean;
  /** A name of your choice, shown in errors and leak reports. */
  label: string | undefined;
  /** Copies the array to the host, after the commands before it. With `offset`, `into` may be a part of it. */
  read(): Promise<Fresh<T>>;
  read<Into extends T>(into: Into, offset?: number): Promise<Into>;
  /** Like `read`, but blocks the thread. */
  readSync(): Fresh<T>;
  readSync<Into extends T>(into: Into, offset?: number): Into;
  /** Copies `source` to the device. Leave `source` alone until the promise settles. With `offset`, it may be a part. */
  write(source: T, offset?: number): Promise<void>;
  /** Like `write`, but blocks the thread. */
  writeSync(source: T, offset?: number): void;
  /** Sets every element, or those from `start` to `end` as a typed array would. It returns at once. */
  fill(value: T[number], start?: number, end?: number): this;
  /** A view of the elements from `begin` to `end`: the same memory, which it keeps from the collector. */
  subarray(begin?: number, end?: number): DeviceArray<T>;
  /** A view of the same bytes as elements of another type. */
  view<U extends TypedArray>(type: TypedArrayClass<U>): DeviceArray<U>;
  /** A copy of the elements from `begin` to `end`, on the device. It returns at once. */
  slice(begin?: number, end?: number): DeviceArray<T>;
  /**
   * Copies `source` to the elements from `offset` on, and the two may overlap. It returns at once, unless 64 MiB of typed
   * arrays are already waiting for a busy device.
   */
  set(source: DeviceArray<T> | T, offset?: number): void;
  /** One element, counted from the end if `index` is negative. It is undefined if there is no such element. */
  at(index: number): Promise<T[number] | undefined>;
  /** Gives the memory back. Commands that are already enqueued still run. On a view, or a second time, it does nothing. */
  release(): void;
  /** The same as `release()`. */
  [Symbol.dispose](): void;
}
