import type { Mem } from '../../lifetime/handle.js';
import type { ComplexArray } from './complex-array.js';
import type { ComplexType, Fresh, Pairs, TypedArray, TypedArrayClass } from './elements.js';
import type { EverydayBase, OrderStatistics } from '../operations/everyday-types.js';
import type { PairsFor, RealTransform, Transforms } from '../operations/fft-types.js';
import type { ArrayOperations, ShapeOrLength, TypeOfMeans } from '../operations/types.js';

/** What `pick` takes of an axis: one index, `null` for all, or what Python writes as `begin:end:step`. */
export type Selection = number | null | readonly [begin?: number | null, end?: number | null, step?: number];

/** What arrays of real and of complex numbers have alike. `T` holds their elements on the host, and `Value` is one. */
export interface ArrayBase<T extends TypedArray, Value, Self> {
  /**
   * The memory, for the flat API. For a view it is the whole array's, as with a typed array. A strided view has none.
   * Once it has been taken, array operations build their programs on the calling thread.
   */
  readonly buffer: Mem;
  /** Where in `buffer` the array starts, which is 0 unless it is a view. */
  readonly byteOffset: number;
  /** The size of each axis, outermost first. */
  readonly shape: readonly number[];
  /** A view with the axes reversed. */
  readonly T: Self;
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
  fill(value: Value | T[number], start?: number, end?: number): this;
  /** A view of the elements from `begin` to `end`: the same memory, which it keeps from the collector. */
  subarray(begin?: number, end?: number): Self;
  /** A view of the same bytes as elements of another type. */
  view<U extends TypedArray>(type: TypedArrayClass<U>): DeviceArray<U>;
  /** A view of pairs of floats as complex numbers. */
  view<U extends Pairs>(type: ComplexType<U>): ComplexArray<U>;
  /** A view of the same elements in another shape, of which one size may be -1 for whatever is left. */
  reshape(shape: ShapeOrLength): Self;
  /** A view with the axes in this order, or reversed. */
  transpose(axes?: readonly number[]): Self;
  /** A view of what is selected on each axis. An index drops its axis, and the axes that are left out stay whole. */
  pick(...selections: Selection[]): Self;
  /** A copy on the device, of the same shape, or of the elements from `begin` to `end` on one axis. It returns at once. */
  slice(begin?: number, end?: number): Self;
  /**
   * Copies `source` to the elements from `offset` on, and the two may overlap. With several axes and no `offset`, it fills
   * the whole array, and broadcasts a device array to do so. It returns at once, unless 64 MiB of typed arrays are
   * already waiting for a busy device.
   */
  set(source: Self | T, offset?: number): void;
  /** One element, counted from the end if `index` is negative. It is undefined if there is no such element. */
  at(index: number): Promise<Value | undefined>;
  /** The same, with an index for each axis. */
  at(...indices: number[]): Promise<Value | undefined>;
  /** Gives the memory back. Commands that are already enqueued still run. On a view, or a second time, it does nothing. */
  release(): void;
  /** The same as `release()`. */
  [Symbol.dispose](): void;
}

/** An array on the device. Commands on it run in the order that they were given. */
export interface DeviceArray<T extends TypedArray = TypedArray>
  extends
    ArrayBase<T, T[number], DeviceArray<T>>,
    ArrayOperations<T>,
    EverydayBase<T[number], TypeOfMeans<T>, DeviceArray<T>>,
    OrderStatistics<T>,
    Transforms<PairsFor<T>>,
    RealTransform<PairsFor<T>> {
  /** The class of the arrays that `read` returns. */
  readonly type: TypedArrayClass<T>;
}
