// The device array that a program holds. It checks arguments, and leaves the work to the functions on `ArrayData`.

import { lentBytesOf } from '../../api/host.js';
import { describe, outOfRange, refuseSurplus, size, viewName, withArticle, wrongType } from '../../errors/check.js';
import type { Claim } from '../../lifetime/claims.js';
import { begin, current, failure } from '../../errors/errors.js';
import { DISPOSE, INSPECT, type Mem } from '../../lifetime/handle.js';
import { CLAIMS } from '../../lifetime/scope.js';
import * as status from '../../errors/status.js';
import { rootOf } from '../../memory/limits.js';
import { holdWhile } from '../../memory/unsettled-reads.js';
import { allocate, ArrayData, prepared, withScratch } from './array-data.js';
import { copy, copyOf, fill } from './copies.js';
import {
  checkComplex,
  elementNamed,
  elementOf,
  isComplex,
  partsOf,
  type Complex,
  type Element,
  type TypedArray,
} from './elements.js';
import type { OpenDevice } from '../device/open-device.js';
import { operations } from '../operations/loader.js';
import type { WindowsOptions } from '../operations/everyday-types.js';
import { ARRAY_METHODS, defineMethods } from '../operations/methods.js';
import { index, misfit, shapeText } from './shapes.js';
import { checkNestable, nest, type ElementValue, type Nested } from './nested.js';
import { textOf, withShown } from './print.js';
import * as views from './views.js';
import { broadcast, isSameShape } from './layout.js';
import { roomOnHost } from '../transfers/host-room.js';
import { read, readElement, write, writeNow } from '../transfers/transfers.js';

/** A smaller array is not worth a place in the accounts. */
const LEAST_COUNTED = 2 ** 16;

/** Deep comparisons cannot see private fields, and would otherwise find all arrays of one size equal. */
const MEMORY = Symbol('memory');

const MISSING_AWAIT = {
  get(): never {
    throw new TypeError('read: the result is a promise; write `(await x.read())[0]`, or use readSync');
  },
};

/** Runs a transfer of `count` elements from `begin` on. Those of a strided view go by way of scratch memory. */
function transferPart<T>(
  data: ArrayData,
  begin: number,
  count: number,
  isRead: boolean,
  move: (part: ArrayData) => T,
): T {
  if (data.layout.isContiguous) return move(count === data.length ? data : data.part(begin, begin + count));
  return withScratch(data.stream, data.element, [count], (flat) => {
    if (isRead) copy(data, flat, count, begin);
    const moving = move(flat);
    // If the copy throws, nobody awaits this.
    if (moving instanceof Promise) moving.catch(() => undefined);
    if (!isRead) copy(flat, data, count, 0, begin);
    return moving;
  });
}

/** Wraps each array in an operation's result. One that the program gave comes back as it is. */
export function publish(result: unknown): unknown {
  if (result instanceof ArrayData) return result.wrapper ?? new PublicArray(result);
  if (!result || Object.getPrototypeOf(result) !== Object.prototype) return result;
  return Object.fromEntries(Object.entries(result).map(([name, value]) => [name, publish(value)]));
}

/** `y.set(x)` of a device array, which never fills only a part of a `y` of several axes unless it is given an offset. */
function assign(source: ArrayData, target: ArrayData, offset: number | undefined): void {
  const { shape, length } = target;
  const isRun = offset !== undefined || source.length === length || (shape.length < 2 && source.shape.length > 0);
  const fits = isSameShape(broadcast(shape, source.shape.slice(leadingOnes(source.shape))) ?? [], shape);
  if (!isRun && fits) return operations().broadcast(source, target, 0, length);
  // Rows of another width would be cut up and rejoined, which a program that means it says with a reshape.
  const row = source.shape.slice(1);
  if (!isRun || (shape.length > 1 && !isSameShape(row, shape.slice(Math.max(1, shape.length - row.length)))))
    throw misfit('source', source.shape, 'the array', shape);
  const end = (offset ?? 0) + source.length;
  if (end > length) throw outOfRange('offset + source.length', `at most the array's ${length}`, end);
  copy(source, target, source.length, 0, end - source.length);
}

const leadingOnes = (shape: readonly number[]): number => [...shape, 0].findIndex((it) => it !== 1);

export class PublicArray {
  readonly type: Element['type'];
  readonly length: number;
  readonly byteLength: number;
  readonly byteOffset: number;
  readonly [MEMORY]: Mem;
  readonly #data: ArrayData;
  readonly #isView: boolean;
  #shape: readonly number[] | undefined;

  constructor(data: ArrayData, isView = false) {
    this.#data = data;
    this.#isView = isView;
    data.wrapper = this;
    this.type = data.element.type;
    this.length = data.length;
    this.byteLength = data.layout.byteLength;
    this.byteOffset = data.layout.byteOffset;
    this[MEMORY] = data.storage.buffer;
  }

  static {
    defineMethods(this.prototype, ARRAY_METHODS, (array, call) => array.#begin(call, []), publish);
  }

  static dataOf(this: void, value: unknown): ArrayData | undefined {
    return typeof value === 'object' && value !== null && #data in value ? value.#data : undefined;
  }

  get [CLAIMS](): Claim[] {
    const { claim, owner } = this.#data.storage;
    return [claim, owner.claim];
  }

  get shape(): readonly number[] {
    return (this.#shape ??= Object.freeze([...this.#data.shape]));
  }

  get buffer(): Mem {
    const { owner, buffer } = views.contiguous(this.#data, 'buffer').storage;
    return owner.expose(buffer);
  }

  get released(): boolean {
    const { claim, buffer } = this.#data.storage;
    return !claim.open || buffer.released;
  }

  get label(): string | undefined {
    return this.#data.storage.buffer.label;
  }

  set label(label: string | undefined) {
    this.#data.storage.buffer.label = label;
  }

  #begin(call: string, surplus: unknown[]): ArrayData {
    begin(call);
    refuseSurplus(surplus);
    this.#data.storage.checkLive('the array');
    return this.#data;
  }

  /** Checks a host array, and calls `move` with its bytes and a contiguous array that stands for them. */
  #transfer<T>(
    host: TypedArray,
    name: 'into' | 'source',
    offset: number | undefined,
    isLent: boolean,
    move: (part: ArrayData, bytes: Uint8Array) => T,
  ): T {
    const data = name === 'source' ? this.#data.writable('the array') : this.#data;
    if (dataOf(host)) {
      throw new TypeError(`${current.call}: ${name} is on the device; copy between device arrays with y.set(x)`);
    }
    const held = partsOf(data.element);
    if (elementNamed(viewName(host))?.scalar !== held.scalar) throw wrongType(name, withArticle(held.name), host);
    const bytes = lentBytesOf(host, name, isLent);
    const count = bytes.length / data.element.bytes;
    const counted = held === data.element ? `${name}.length` : `the pairs in ${name}`;
    if (!Number.isInteger(count)) throw outOfRange(`${name}.length`, 'even, since it holds pairs', 2 * count);
    if (offset === undefined && count !== data.length)
      throw outOfRange(counted, `the array's ${data.length}, unless an offset is given`, count);
    const end = size(offset ?? 0, 'offset') + count;
    if (end > data.length) throw outOfRange(`offset + ${counted}`, `at most the array's ${data.length}`, end);
    return transferPart(data, end - count, count, name === 'into', (part) => move(part, bytes));
  }

  read(into?: TypedArray, offset?: number, ...surplus: unknown[]): Promise<TypedArray> {
    return Object.defineProperty(this.#read('read', into, offset, surplus), 0, MISSING_AWAIT);
  }

  async #read(
    call: string,
    given: TypedArray | undefined,
    offset: number | undefined,
    surplus: unknown[],
  ): Promise<TypedArray> {
    const data = this.#begin(call, surplus);
    const into = given === undefined ? roomOnHost(data) : given;
    const reading = this.#transfer(into, 'into', offset, true, (part, bytes) => read(part, bytes, 'promised'));
    const { byteLength } = into;
    await (byteLength < LEAST_COUNTED
      ? reading
      : holdWhile(into, byteLength, rootOf(data.storage.owner.device), reading));
    return into;
  }

  readSync(given?: TypedArray, offset?: number, ...surplus: unknown[]): TypedArray {
    const data = this.#begin('readSync', surplus);
    const into = given === undefined ? roomOnHost(data) : given;
    void this.#transfer(into, 'into', offset, false, (part, bytes) => read(part, bytes, 'blocking'));
    return into;
  }

  async toArray(...surplus: unknown[]): Promise<Nested<ElementValue>> {
    const { element, shape } = this.#begin('toArray', surplus);
    checkNestable(shape);
    return nest(element, await this.#read('toArray', undefined, undefined, []), shape);
  }

  async print(...surplus: unknown[]): Promise<void> {
    const data = this.#begin('print', surplus);
    const host = await withShown(data, (it) =>
      new PublicArray(it.on(it.stream), true).#read('print', undefined, undefined, []),
    );
    console.log(textOf(data.element, host, data.shape));
  }

  toJSON(): never {
    throw new TypeError('a device array has no elements on the host; give JSON.stringify `await x.toArray()`');
  }

  async write(source: TypedArray, offset?: number, ...surplus: unknown[]): Promise<void> {
    this.#begin('write', surplus);
    return this.#transfer(source, 'source', offset, true, (part, bytes) => write(part, bytes, 'promised'));
  }

  writeSync(source: TypedArray, offset?: number, ...surplus: unknown[]): void {
    this.#begin('writeSync', surplus);
    void this.#transfer(source, 'source', offset, false, (part, bytes) => write(part, bytes, 'blocking'));
  }

  fill(given: unknown, start = 0, end = this.length, ...surplus: unknown[]): this {
    begin('fill');
    const value = isComplex(given) ? checkComplex(given, 'value') : given;
    const data = this.#begin('fill', surplus).writable('the array');
    fill(data, value, ...data.layout.range(index(start, 'start'), index(end, 'end')));
    return this;
  }

  subarray(start = 0, end = this.length, ...surplus: unknown[]): PublicArray {
    const data = views.contiguous(this.#begin('subarray', surplus), 'subarray');
    return new PublicArray(data.part(index(start, 'begin'), index(end, 'end')), true);
  }

  view(type: unknown, ...surplus: unknown[]): PublicArray {
    return new PublicArray(views.asType(this.#begin('view', surplus), elementOf(type)), true);
  }

  reshape(shape: unknown, ...surplus: unknown[]): PublicArray {
    const data = this.#begin('reshape', []);
    const sizes = [shape, ...surplus];
    if (surplus.length > 0 && sizes.every((it) => typeof it === 'number'))
      throw new TypeError(`reshape: the shape is one list; write reshape(${shapeText(sizes)})`);
    refuseSurplus(surplus);
    return new PublicArray(views.reshape(data, shape), true);
  }

  windows(size: unknown, settings?: WindowsOptions, ...surplus: unknown[]): PublicArray {
    return new PublicArray(views.windows(this.#begin('windows', surplus), size, settings), true);
  }

  transpose(axes?: unknown, ...surplus: unknown[]): PublicArray {
    return new PublicArray(views.transpose(this.#begin('transpose', surplus), axes), true);
  }

  get T(): PublicArray {
    return this.transpose();
  }

  get real(): PublicArray {
    return new PublicArray(views.parts(this.#begin('real', []), 0), true);
  }

  get imag(): PublicArray {
    return new PublicArray(views.parts(this.#begin('imag', []), 1), true);
  }

  pick(...selections: unknown[]): PublicArray {
    return new PublicArray(views.pick(this.#begin('pick', []), selections), true);
  }

  slice(start?: number, end?: number, ...surplus: unknown[]): PublicArray {
    const data = this.#begin('slice', surplus);
    if (start === undefined && end === undefined) return new PublicArray(copyOf(data.stream, data));
    const bound = (given: unknown, name: string, usual: number): number =>
      given === undefined ? usual : index(given, name);
    const [from, to] = data.layout.range(bound(start, 'begin', 0), bound(end, 'end', data.length));
    return new PublicArray(
      prepared(allocate(data.stream, data.element, [to - from]), (it) => copy(data, it, to - from, from)),
    );
  }

  set(source: unknown, offset?: number, ...surplus: unknown[]): void {
    const { storage, element, shape } = this.#begin('set', surplus).writable('the array');
    const onDevice = dataOf(source) && usableArray(source, storage.owner, 'source');
    const held = partsOf(element);
    if (
      onDevice ? onDevice.element.scalar !== element.scalar : elementNamed(viewName(source))?.scalar !== held.scalar
    ) {
      const where = held === element ? ', on the device or the host' : ` on the device, or pairs in a ${held.name}`;
      const expected = `${withArticle(element.name)}${where} (gpu.map converts between types)`;
      throw new TypeError(`set: source must be ${expected}, got ${describeArray(source)}`);
    }
    const start = offset === undefined ? undefined : size(offset, 'offset');
    if (onDevice) return assign(onDevice, this.#data, start);
    this.#transfer(source as TypedArray, 'source', shape.length > 1 ? start : (start ?? 0), false, writeNow);
  }

  async at(...indices: unknown[]): Promise<number | bigint | Complex | undefined> {
    const element = views.elementAt(this.#begin('at', []), indices);
    return element && readElement(element);
  }

  release(): void {
    begin('release');
    if (!this.#isView) this.#data.storage.release();
  }

  [DISPOSE](): void {
    this.release();
  }

  [INSPECT](): string {
    const label = this.label === undefined ? '' : ` ${JSON.stringify(this.label)}`;
    return `[DeviceArray ${this.type.name}(${this.shape.join(', ')})${label}${this.released ? ', released' : ''}]`;
  }
}

function refuseIndex(key: string | symbol, cure: string): void {
  if (typeof key === 'string' && /^-?\d/.test(key))
    throw new TypeError(`a device array has no elements on the host; use ${cure}`);
}

// Only a property that no array has gets this far, so `x[1]` throws and the methods cost what they did.
Object.setPrototypeOf(
  PublicArray.prototype,
  new Proxy(
    {},
    {
      get(target, key, receiver): unknown {
        refuseIndex(key, 'await x.read() or await x.at(index)');
        return Reflect.get(target, key, receiver);
      },
      set(target, key, value, receiver): boolean {
        refuseIndex(key, 'await x.write(...) or x.fill(...)');
        return Reflect.set(target, key, value, receiver);
      },
    },
  ),
);

export const { dataOf } = PublicArray;

/** Like `describe`, but it knows a device array. */
export function describeArray(value: unknown): string {
  const array = dataOf(value);
  return array ? `a device array of ${array.element.name}` : describe(value);
}

/** Checks that `value` is a live device array of `owner`. */
export function usableArray(value: unknown, owner: OpenDevice, name: string): ArrayData {
  const array = dataOf(value);
  if (!array) throw wrongType(name, 'a device array', value);
  array.storage.checkLive(name);
  if (array.storage.owner === owner) return array;
  throw failure(status.INVALID_CONTEXT, `${name} is an array of another context; make both with the same open()`);
}
