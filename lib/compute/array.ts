// The device array that a program holds. It checks arguments, and leaves the work to the functions on `ArrayData`.

import { lentBytesOf } from '../api/host.js';
import {
  describe,
  integer,
  outOfRange,
  refuseSurplus,
  size,
  viewName,
  withArticle,
  wrongType,
} from '../errors/check.js';
import type { Claim } from '../lifetime/claims.js';
import { begin, current, failure } from '../errors/errors.js';
import { DISPOSE, INSPECT, type Mem } from '../lifetime/handle.js';
import { CLAIMS } from '../lifetime/scope.js';
import * as status from '../errors/status.js';
import { rootOf } from '../memory/limits.js';
import { holdWhile } from '../memory/unsettled-reads.js';
import { ArrayData } from './array-data.js';
import { copy, copyOf, fill } from './copies.js';
import { elementNamed, elementOf, type AnyClass, type TypedArray } from './elements.js';
import type { OpenDevice } from './open-device.js';
import type { ScanOptions, SortOptions } from './operation-types.js';
import { operations } from './operations.js';
import { roomOnHost } from './host-room.js';
import { read, readElement, write, writeNow } from './transfers.js';

/** A smaller array is not worth a place in the accounts. */
const LEAST_COUNTED = 2 ** 16;

const MISSING_AWAIT = {
  get(): never {
    throw new TypeError('read: the result is a promise; write `(await x.read())[0]`, or use readSync');
  },
};

const index = (value: unknown, name: string): number =>
  integer(value, name, -Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);

export class PublicArray {
  readonly buffer: Mem;
  readonly type: AnyClass;
  readonly length: number;
  readonly byteOffset: number;
  readonly byteLength: number;
  readonly #data: ArrayData;
  readonly #isView: boolean;

  constructor(data: ArrayData, isView = false) {
    this.#data = data;
    this.#isView = isView;
    this.buffer = data.storage.buffer;
    this.type = data.element.type;
    this.length = data.length;
    this.byteOffset = data.layout.byteOffset;
    this.byteLength = data.layout.byteLength;
  }

  static dataOf(this: void, value: unknown): ArrayData | undefined {
    return typeof value === 'object' && value !== null && #data in value ? value.#data : undefined;
  }

  get [CLAIMS](): Claim[] {
    const { claim, owner } = this.#data.storage;
    return [claim, owner.claim];
  }

  get released(): boolean {
    return !this.#data.storage.claim.open || this.buffer.released;
  }

  get label(): string | undefined {
    return this.buffer.label;
  }

  set label(label: string | undefined) {
    this.buffer.label = label;
  }

  #begin(call: string, surplus: unknown[]): ArrayData {
    begin(call);
    refuseSurplus(surplus);
    this.#data.storage.checkLive('the array');
    return this.#data;
  }

  /** Checks a host array, and gives its bytes with the part of this array that they stand for. */
  #match(host: TypedArray, name: string, offset: number | undefined, isLent: boolean): [ArrayData, Uint8Array] {
    const data = this.#data;
    if (dataOf(host)) {
      throw new TypeError(`${current.call}: ${name} is on the device; copy between device arrays with y.set(x)`);
    }
    if (elementNamed(viewName(host))?.scalar !== data.element.scalar)
      throw wrongType(name, withArticle(data.element.name), host);
    const bytes = lentBytesOf(host, name, isLent);
    const count = bytes.length / data.element.bytes;
    if (offset === undefined) {
      if (count === data.length) return [data, bytes];
      throw outOfRange(`${name}.length`, `the array's ${data.length}, unless an offset is given`, count);
    }
    const end = size(offset ?? 0, 'offset') + count;
    if (end > data.length) throw outOfRange(`offset + ${name}.length`, `at most the array's ${data.length}`, end);
    return [data.part(end - count, end), bytes];
  }

  read(into?: TypedArray, offset?: number, ...surplus: unknown[]): Promise<TypedArray> {
    return Object.defineProperty(this.#read(into, offset, surplus), 0, MISSING_AWAIT);
  }

  async #read(given: TypedArray | undefined, offset: number | undefined, surplus: unknown[]): Promise<TypedArray> {
    const data = this.#begin('read', surplus);
    const into = given === undefined ? roomOnHost(data) : given;
    const [part, bytes] = this.#match(into, 'into', offset, true);
    const reading = read(part, bytes, 'promised');
    await (bytes.length < LEAST_COUNTED
      ? reading
      : holdWhile(into, bytes.length, rootOf(part.storage.owner.device), reading));
    return into;
  }

  readSync(given?: TypedArray, offset?: number, ...surplus: unknown[]): TypedArray {
    const data = this.#begin('readSync', surplus);
    const into = given === undefined ? roomOnHost(data) : given;
    void read(...this.#match(into, 'into', offset, false), 'blocking');
    return into;
  }

  async write(source: TypedArray, offset?: number, ...surplus: unknown[]): Promise<void> {
    this.#begin('write', surplus);
    return write(...this.#match(source, 'source', offset, true), 'promised');
  }

  writeSync(source: TypedArray, offset?: number, ...surplus: unknown[]): void {
    this.#begin('writeSync', surplus);
    void write(...this.#match(source, 'source', offset, false), 'blocking');
  }

  fill(value: unknown, start = 0, end = this.length, ...surplus: unknown[]): this {
    fill(this.#begin('fill', surplus).part(index(start, 'start'), index(end, 'end')), value);
    return this;
  }

  subarray(start = 0, end = this.length, ...surplus: unknown[]): PublicArray {
    return new PublicArray(this.#begin('subarray', surplus).part(index(start, 'begin'), index(end, 'end')), true);
  }

  view(type: unknown, ...surplus: unknown[]): PublicArray {
    const { stream, storage, layout } = this.#begin('view', surplus);
    const element = elementOf(type);
    const other = layout.withElementBytes(element.bytes);
    if (other) return new PublicArray(new ArrayData(stream, storage, element, other), true);
    const name = layout.byteOffset % element.bytes === 0 ? 'byteLength' : 'byteOffset';
    throw outOfRange(`the array's ${name}`, `a multiple of ${element.bytes} for ${element.name}`, layout[name]);
  }

  slice(start = 0, end = this.length, ...surplus: unknown[]): PublicArray {
    const data = this.#begin('slice', surplus);
    return new PublicArray(copyOf(data.stream, data.part(index(start, 'begin'), index(end, 'end'))));
  }

  set(source: unknown, offset = 0, ...surplus: unknown[]): void {
    const { storage, element, length } = this.#begin('set', surplus);
    const onDevice = dataOf(source) && usableArray(source, storage.owner, 'source');
    if ((onDevice?.element ?? elementNamed(viewName(source)))?.scalar !== element.scalar) {
      const expected = `${withArticle(element.name)}, on the device or the host (gpu.map converts between types)`;
      throw new TypeError(`set: source must be ${expected}, got ${describeArray(source)}`);
    }
    if (!onDevice) return writeNow(...this.#match(source as TypedArray, 'source', size(offset, 'offset'), false));
    const end = size(offset, 'offset') + onDevice.length;
    if (end > length) throw outOfRange('offset + source.length', `at most the array's ${length}`, end);
    copy(onDevice, this.#data.part(offset, end));
  }

  async at(given: number, ...surplus: unknown[]): Promise<number | bigint | undefined> {
    const data = this.#begin('at', surplus);
    const at = index(given, 'index') + (given < 0 ? data.length : 0);
    return at >= 0 && at < data.length ? readElement(data.part(at, at + 1)) : undefined;
  }

  async sum(...surplus: unknown[]): Promise<number | bigint> {
    return operations().reduceArray(this.#begin('sum', surplus), 'sum');
  }

  async min(...surplus: unknown[]): Promise<number | bigint> {
    return operations().reduceArray(this.#begin('min', surplus), 'min');
  }

  async max(...surplus: unknown[]): Promise<number | bigint> {
    return operations().reduceArray(this.#begin('max', surplus), 'max');
  }

  async argmin(...surplus: unknown[]): Promise<number> {
    return operations().indexOfExtreme(this.#begin('argmin', surplus), 'min');
  }

  async argmax(...surplus: unknown[]): Promise<number> {
    return operations().indexOfExtreme(this.#begin('argmax', surplus), 'max');
  }

  async dot(y: unknown, ...surplus: unknown[]): Promise<number | bigint> {
    const x = this.#begin('dot', surplus);
    return operations().dot(x, usableArray(y, x.storage.owner, 'y'));
  }

  scan(options?: ScanOptions, ...surplus: unknown[]): PublicArray {
    return new PublicArray(operations().scan(this.#begin('scan', surplus), options));
  }

  async filter(expression: unknown, inputs: unknown = {}, ...surplus: unknown[]): Promise<PublicArray> {
    return new PublicArray(await operations().filter(this.#begin('filter', surplus), expression, inputs));
  }

  sort(options?: SortOptions, ...surplus: unknown[]): this {
    operations().sort(this.#begin('sort', surplus), options);
    return this;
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
    return `[DeviceArray ${this.type.name}(${this.length})${label}${this.released ? ', released' : ''}]`;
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
