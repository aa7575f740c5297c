import { bytesOf, lentBytesOf } from '../api/host.js';
import { valueType, type ValueType } from '../api/values.js';
import { native } from '../lifetime/addon.js';
import { integer, outOfRange, size, viewName, withArticle, wrongType } from '../lifetime/check.js';
import { Claim, releaseClaims } from '../lifetime/claims.js';
import { begin, current, failure, OpenCLError, whereReleased } from '../lifetime/errors.js';
import { blankHandle, claimed, DISPOSE, INSPECT, type Mem } from '../lifetime/handle.js';
import { Direction, Releaser, type Id } from '../lifetime/natives.js';
import { CLAIMS } from '../lifetime/scope.js';
import { VALUE_AT } from '../lifetime/scratch.js';
import * as status from '../lifetime/status.js';
import { makeRoom } from '../memory/pressure.js';
import { elementOf, type Fresh, type TypedArray, type TypedArrayClass } from './elements.js';
import { Workspace } from './workspace.js';

/** An array on the device. Commands on it run in the order that they were given. */
export interface DeviceArray<T extends TypedArray = TypedArray> {
  /** The memory, for the flat API. */
  readonly buffer: Mem;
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
  /** Gives the memory back. Commands that are already enqueued still run. A second call does nothing. */
  release(): void;
  /** The same as `release()`. */
  [Symbol.dispose](): void;
}

/** The most bytes that `array()` copies aside, rather than wait for a busy device. */
const MOST_STAGED = 64 * 2 ** 20;
/** What a small copy counts as, which bounds their number. */
const LEAST_STAGED = 2 ** 16;
/** The allocator gives an array of this size pages of its own, so advice about them touches nothing else. */
const LEAST_HUGE = 32 * 2 ** 20;

const MISSING_AWAIT = {
  get(): never {
    throw new TypeError('read: the result is a promise; write `(await x.read())[0]`, or use readSync');
  },
};

export class ArrayOnDevice<T extends TypedArray> {
  readonly buffer: Mem = blankHandle('mem');
  readonly byteLength: number;
  readonly #home: Workspace;
  readonly #claim: Claim;
  readonly #element: string;

  private constructor(
    home: Workspace,
    readonly type: TypedArrayClass<T>,
    readonly length: number,
  ) {
    this.#home = home;
    this.#element = elementOf(type.name) as string;
    this.byteLength = length * type.BYTES_PER_ELEMENT;
    // OpenCL has no empty buffer.
    this.#claim = new Claim(native.lease(this.buffer, home.queueId, this.byteLength || 1)).partOf(home.parts);
    claimed(this.buffer, this.#claim);
  }

  static make<T extends TypedArray>(home: Workspace, type: TypedArrayClass<T>, length: number): ArrayOnDevice<T> {
    const bytes = size(size(length, 'length') * type.BYTES_PER_ELEMENT, 'the length in bytes');
    makeRoom(home.queueId, bytes);
    return new ArrayOnDevice(home, type, length);
  }

  /** The id to pass for a pointer to one of `elements`, or undefined if `value` is not such an array of `home`. */
  static idFor(this: void, value: unknown, home: Workspace, elements: readonly string[] | undefined): Id | undefined {
    if (typeof value !== 'object' || value === null || !(#claim in value)) return undefined;
    const fits = elements === undefined || value.#element === elements[0] || elements.includes(value.#element);
    return fits && value.#home === home && value.#claim.open ? value.#claim.id : undefined;
  }

  static homeOf(this: void, value: unknown): Workspace | undefined {
    return typeof value === 'object' && value !== null && #home in value ? value.#home : undefined;
  }

  // The first element is the one that a loop or a trial reaches first, and it must not fail silently.
  get 0(): never {
    throw new TypeError('a device array has no elements on the host; use await x.read()');
  }

  set 0(_value: unknown) {
    throw new TypeError('a device array has no elements on the host; use await x.write(...) or x.fill(...)');
  }

  get [CLAIMS](): Claim[] {
    return [this.#claim, this.#home.claim];
  }

  get released(): boolean {
    return !this.#claim.open || this.buffer.released;
  }

  get label(): string | undefined {
    return this.buffer.label;
  }

  set label(label: string | undefined) {
    this.buffer.label = label;
  }

  #id(): Id {
    if (this.#claim.open) return this.#claim.id;
    const label = this.label === undefined ? '' : ` ${JSON.stringify(this.label)}`;
    throw failure(status.INVALID_MEM_OBJECT, `the array${label} has been released${whereReleased(this.#claim)}`);
  }

  /** The bytes of a host array, and where on the device they lie. */
  #span(host: T, name: string, offset: number | undefined, lent: boolean): [bytes: Uint8Array, at: number] {
    if (ArrayOnDevice.homeOf(host)) {
      throw new TypeError(`${current.call}: ${name} is on the device; copy between device arrays with y.set(x)`);
    }
    if (elementOf(viewName(host)) !== this.#element) throw wrongType(name, withArticle(this.type.name), host);
    const bytes = lentBytesOf(host, name, lent);
    const count = bytes.length / this.type.BYTES_PER_ELEMENT;
    if (offset === undefined && count !== this.length) {
      throw outOfRange(`${name}.length`, `the array's ${this.length}, unless an offset is given`, count);
    }
    if (size(offset ?? 0, 'offset') + count > this.length) {
      throw outOfRange(`offset + ${name}.length`, `at most the array's ${this.length}`, (offset ?? 0) + count);
    }
    return [bytes, (offset ?? 0) * this.type.BYTES_PER_ELEMENT];
  }

  #transferSync(way: Direction, host: T, offset: number | undefined): void {
    const [id, [bytes, at]] = [this.#id(), this.#span(host, way === Direction.read ? 'into' : 'source', offset, false)];
    if (bytes.length === 0) return;
    native.transfer(this.#home.queueId, undefined, undefined, way, id, true, at, bytes.length, bytes);
    this.#home.staged = 0;
  }

  /** What waits for the end keeps no reference to `host`, since a loop that never yields would pile those up. */
  #transfer(way: Direction, host: T, offset: number | undefined): Promise<void> {
    const [id, [bytes, at]] = [this.#id(), this.#span(host, way === Direction.read ? 'into' : 'source', offset, true)];
    if (bytes.length === 0) return Promise.resolve();
    return this.#home.awaitTransfer(
      native.transferWatched(this.#home.queueId, undefined, undefined, way, id, at, bytes),
    );
  }

  /** Gives the array its first contents, without waiting for earlier commands where a copy can avoid that. */
  load(source: T): void {
    const home = this.#home;
    if (this.length === 0) return;
    const cost = Math.max(this.byteLength, LEAST_STAGED);
    if (native.isIdle(home.queueId) || home.staged + cost > MOST_STAGED) {
      try {
        return this.#transferSync(Direction.write, source, undefined);
      } catch (error) {
        // The queue waits for a user event, so there is no choice but to copy.
        if ((error as OpenCLError).status !== status.INVALID_OPERATION) throw error;
      }
    }
    const copy = bytesOf(source, 'source').slice();
    native.transfer(home.queueId, undefined, undefined, Direction.write, this.#id(), false, 0, copy.length, copy);
    home.staged += cost;
  }

  #newHost(): T {
    const host = new this.type(this.length);
    if (this.byteLength >= LEAST_HUGE) native.preferHugePages(bytesOf(host, 'type'));
    return host;
  }

  read(into?: T, offset?: number): Promise<T> {
    return Object.defineProperty(this.#read(into, offset), 0, MISSING_AWAIT);
  }

  async #read(into: T = this.#newHost(), offset?: number): Promise<T> {
    begin('read');
    await this.#transfer(Direction.read, into, offset);
    return into;
  }

  readSync(into: T = this.#newHost(), offset?: number): T {
    begin('readSync');
    this.#transferSync(Direction.read, into, offset);
    return into;
  }

  async write(source: T, offset?: number): Promise<void> {
    begin('write');
    return this.#transfer(Direction.write, source, offset);
  }

  writeSync(source: T, offset?: number): void {
    begin('writeSync');
    this.#transferSync(Direction.write, source, offset);
  }

  #place(index: number, name: string): number {
    integer(index, name, -Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
    return index < 0 ? Math.max(this.length + index, 0) : Math.min(index, this.length);
  }

  fill(value: number | bigint, start = 0, end = this.length): this {
    begin('fill');
    const [id, encoding] = [this.#id(), scalarType(this.#element)];
    encoding.write(value, VALUE_AT, 'value');
    const [from, to, each] = [this.#place(start, 'start'), this.#place(end, 'end'), encoding.size];
    if (from < to)
      native.fillBuffer(this.#home.queueId, undefined, undefined, id, each, from * each, (to - from) * each);
    return this;
  }

  release(): void {
    begin('release');
    releaseClaims([this.#claim], Releaser.program);
  }

  [DISPOSE](): void {
    this.release();
  }

  [INSPECT](): string {
    const label = this.label === undefined ? '' : ` ${JSON.stringify(this.label)}`;
    return `[DeviceArray ${this.type.name}(${this.length})${label}${this.released ? ', released' : ''}]`;
  }
}

const scalarTypes = new Map<string, ValueType | undefined>();

function scalarType(element: string): ValueType {
  if (!scalarTypes.has(element)) scalarTypes.set(element, valueType(element));
  return scalarTypes.get(element) as ValueType;
}
