import { bytesOf, lentBytesOf } from '../api/host.js';
import { valueType, type ValueType } from '../api/values.js';
import { native } from '../lifetime/addon.js';
import { integer, outOfRange, size, viewName, withArticle, wrongType } from '../lifetime/check.js';
import { Claim, Claims, releaseClaims } from '../lifetime/claims.js';
import { begin, current, failure, OpenCLError, whereReleased } from '../lifetime/errors.js';
import { blankHandle, claimed, DISPOSE, idOf, INSPECT, own, type Mem } from '../lifetime/handle.js';
import { Direction, Releaser, type Id } from '../lifetime/natives.js';
import { CLAIMS } from '../lifetime/scope.js';
import { VALUE_AT } from '../lifetime/scratch.js';
import * as status from '../lifetime/status.js';
import { makeRoom } from '../memory/pressure.js';
import { SLOT_BYTES } from './small-reads.js';
import { Usage, type Use } from './order.js';
import { operations, type ScanOptions, type SortOptions } from './operations.js';
import { checkClass, elementOf, type TypedArray, type TypedArrayClass } from './elements.js';
import { startTransfer, transferSync } from './transfers.js';
import { Workspace } from './open-device.js';

type AnyArray = ArrayOnDevice<TypedArray>;

/** The most bytes that `array()` copies aside, rather than wait for a busy device. */
const MOST_STAGED = 64 * 2 ** 20;
const MOST_COPIED_ASIDE = 2 ** 20;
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
  readonly buffer: Mem;
  readonly byteLength: number;
  readonly #home: Workspace;
  readonly #claim: Claim;
  readonly #element: string;
  /** The array that owns the memory, which is this one unless it is a view. */
  readonly #whole: AnyArray;
  /** What a kernel gets for a view that does not start where `buffer` does. */
  #subBuffer: Mem | undefined;
  #usage: Usage | undefined;

  private constructor(
    home: Workspace,
    readonly type: TypedArrayClass<T>,
    readonly length: number,
    whole?: AnyArray,
    readonly byteOffset = 0,
    mustBeIdle = false,
  ) {
    this.#home = home;
    this.#element = elementOf(type.name) as string;
    this.byteLength = length * type.BYTES_PER_ELEMENT;
    this.#whole = whole ?? (this as unknown as AnyArray);
    this.buffer = whole?.buffer ?? blankHandle('mem');
    if (whole) {
      this.#claim = whole.#claim;
      return;
    }
    // OpenCL has no empty buffer.
    this.#claim = new Claim(native.lease(this.buffer, home.root.queueId, this.byteLength || 1, mustBeIdle)).partOf(
      home.parts,
    );
    this.#usage = home.order && new Usage();
    claimed(this.buffer, this.#claim);
  }

  static make<T extends TypedArray>(
    home: Workspace,
    type: TypedArrayClass<T>,
    length: number,
    mustBeIdle = false,
  ): ArrayOnDevice<T> {
    const bytes = size(size(length, 'length') * type.BYTES_PER_ELEMENT, 'the length in bytes');
    makeRoom(home.queueId, bytes);
    return new ArrayOnDevice(home, type, length, undefined, 0, mustBeIdle);
  }

  /** A new array with its first contents. The caller never sees one whose contents failed, so that is released here. */
  static prepared<T extends TypedArray>(
    home: Workspace,
    type: TypedArrayClass<T>,
    length: number,
    prepare: (array: ArrayOnDevice<T>) => unknown,
    mustBeIdle = false,
  ): ArrayOnDevice<T> {
    const array = ArrayOnDevice.make(home, type, length, mustBeIdle);
    try {
      prepare(array);
      return array;
    } catch (error) {
      ArrayOnDevice.discard(array);
      throw error;
    }
  }

  /** A copy of a host array. What is too much to copy aside goes round a busy queue, into memory that it is not using. */
  static from<T extends TypedArray>(
    home: Workspace,
    type: TypedArrayClass<T>,
    source: T,
    bytes: number,
  ): ArrayOnDevice<T> {
    const isLittle = bytes <= MOST_COPIED_ASIDE && home.staged + Math.max(bytes, LEAST_STAGED) <= MOST_STAGED;
    const [route, length] = [isLittle ? home : home.unoccupied, bytes / type.BYTES_PER_ELEMENT];
    if (route === home) return ArrayOnDevice.prepared(home, type, length, (array) => array.#load(source));
    const load = (array: ArrayOnDevice<T>): void =>
      new ArrayOnDevice(route, type, length, array.#whole).#transferSync(Direction.write, source, undefined);
    return ArrayOnDevice.prepared(home, type, length, load, true);
  }

  /** How a command uses an array, for a device that has streams. */
  static useOf<T extends TypedArray>(array: ArrayOnDevice<T>, writes: boolean): Use {
    return [(array.#whole.#usage ??= new Usage(array.#home.order?.start)), writes];
  }

  static copyOf<T extends TypedArray>(home: Workspace, source: ArrayOnDevice<T>): ArrayOnDevice<T> {
    source.#id();
    return ArrayOnDevice.prepared(home, source.type, source.length, (copy) => copy.#copy(source, 0));
  }

  /** Releases an array that the library made for itself. */
  static discard<T extends TypedArray>(this: void, array: ArrayOnDevice<T>): void {
    releaseClaims([array.#claim], Releaser.program);
  }

  /** Cuts an array that nobody has seen yet down to its first elements. */
  static shorten(array: AnyArray, length: number): AnyArray {
    return Object.assign(array, { length, byteLength: length * array.type.BYTES_PER_ELEMENT });
  }

  static wholeOf(array: AnyArray): AnyArray {
    return array.#whole;
  }

  static overlap<T extends TypedArray>(a: ArrayOnDevice<T>, b: ArrayOnDevice<T>): boolean {
    const [aEnd, bEnd] = [a.byteOffset + a.byteLength, b.byteOffset + b.byteLength];
    return a.#claim === b.#claim && a.byteOffset < bEnd && b.byteOffset < aEnd;
  }

  /** Checks that `value` is a device array that can be used beside those of `home`. */
  static usable(value: unknown, home: Workspace, name: string): AnyArray {
    const [owner, array] = [ArrayOnDevice.homeOf(value), value as AnyArray];
    if (!owner) throw wrongType(name, 'a device array', value);
    array.#id(name);
    if (owner.context === home.context) return array;
    throw failure(status.INVALID_CONTEXT, `${name} is an array of another context; make both with the same open()`);
  }

  /** The id to pass for a pointer to one of `elements`, or undefined if `value` is not such an array of `home`. */
  static idFor(this: void, value: unknown, home: Workspace, elements: readonly string[] | undefined): Id | undefined {
    if (typeof value !== 'object' || value === null || !(#claim in value)) return undefined;
    const fits = elements === undefined || value.#element === elements[0] || elements.includes(value.#element);
    if (!fits || value.#home.root !== home || !value.#claim.open) return undefined;
    return value.#subBuffer ? idOf(value.#subBuffer, 'mem') : value.#claim.id;
  }

  /** Makes the sub-buffer that a kernel needs, if `value` is a view with an offset. */
  static prepareView(this: void, value: unknown, name: string): void {
    if (typeof value !== 'object' || value === null || !(#claim in value)) return;
    const { byteOffset, byteLength, type } = value;
    if (byteOffset === 0 || byteLength === 0 || value.#subBuffer || !value.#claim.open) return;
    const { alignment } = value.#home;
    if (byteOffset % alignment !== 0) {
      const [start, step] = [byteOffset, alignment].map((bytes) => bytes / type.BYTES_PER_ELEMENT);
      const why = `${name} is a view that starts at element ${start}, and a kernel needs a multiple of ${step}`;
      throw failure(
        status.MISALIGNED_SUB_BUFFER_OFFSET,
        `${why}; pass a copy from slice(), or the whole array and the index`,
      );
    }
    const handle = blankHandle('mem');
    const id = native.createSubBuffer(handle, value.#claim.id, 0, byteOffset, byteLength);
    new Claim(id, false).partOf((value.#claim.parts ??= new Claims()));
    value.#subBuffer = own(handle, id);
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

  #id(name = 'the array'): Id {
    if (this.#claim.open) return this.#claim.id;
    const label = this.label === undefined ? '' : ` ${JSON.stringify(this.label)}`;
    throw failure(status.INVALID_MEM_OBJECT, `${name}${label} has been released${whereReleased(this.#claim)}`);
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
    return [bytes, this.byteOffset + (offset ?? 0) * this.type.BYTES_PER_ELEMENT];
  }

  #transferSync(way: Direction, host: T, offset: number | undefined): void {
    const [id, [bytes, at]] = [this.#id(), this.#span(host, way === Direction.read ? 'into' : 'source', offset, false)];
    if (bytes.length === 0) return;
    const mailbox = way === Direction.read && bytes.length <= SLOT_BYTES && this.#home.root.mailbox;
    if (mailbox && mailbox.hasRoom) mailbox.readSync(this.#home, id, at, bytes);
    else transferSync(this.#home, way, id, at, bytes);
    this.#home.staged = 0;
  }

  /** What waits for the end keeps no reference to `host`, since a loop that never yields would pile those up. */
  #transfer(way: Direction, host: T, offset: number | undefined): Promise<void> {
    const [id, [bytes, at]] = [this.#id(), this.#span(host, way === Direction.read ? 'into' : 'source', offset, true)];
    if (bytes.length === 0) return Promise.resolve();
    const mailbox = way === Direction.read && bytes.length <= SLOT_BYTES && this.#home.root.mailbox;
    if (mailbox && mailbox.hasRoom) return mailbox.read(this.#home, id, at, bytes);
    return this.#home.awaitTransfer(startTransfer(this.#home, way, id, at, bytes));
  }

  /** Gives the array its first contents, without waiting for earlier commands where a copy can avoid that. */
  #load(source: T): void {
    const home = this.#home;
    if (this.length === 0) return;
    const cost = Math.max(this.byteLength, LEAST_STAGED);
    if (native.isIdle(home.queueId) || home.staged + cost > MOST_STAGED) {
      try {
        return this.#inOrder(true, () => this.#transferSync(Direction.write, source, undefined));
      } catch (error) {
        // The queue waits for a user event, so there is no choice but to copy.
        if ((error as OpenCLError).status !== status.INVALID_OPERATION) throw error;
      }
    }
    const copy = bytesOf(source, 'source').slice();
    this.#inOrder(true, () =>
      native.transfer(
        home.queueId,
        undefined,
        undefined,
        Direction.write,
        this.#id(),
        false,
        this.byteOffset,
        copy.length,
        copy,
      ),
    );
    home.staged += cost;
  }

  /** Gives a command on this array, after those of other streams that it conflicts with. It may also read `source`. */
  #inOrder<R>(writes: boolean, command: () => R, source?: ArrayOnDevice<T>): R {
    const { order } = this.#home;
    if (!order || !this.#claim.open) return command();
    const uses = [ArrayOnDevice.useOf(this, writes), ...(source ? [ArrayOnDevice.useOf(source, false)] : [])];
    return order.run(this.#home.queueId, uses, command);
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
    await this.#inOrder(false, () => this.#transfer(Direction.read, into, offset));
    return into;
  }

  readSync(into: T = this.#newHost(), offset?: number): T {
    begin('readSync');
    this.#inOrder(false, () => this.#transferSync(Direction.read, into, offset));
    return into;
  }

  async write(source: T, offset?: number): Promise<void> {
    begin('write');
    return this.#inOrder(true, () => this.#transfer(Direction.write, source, offset));
  }

  writeSync(source: T, offset?: number): void {
    begin('writeSync');
    this.#inOrder(true, () => this.#transferSync(Direction.write, source, offset));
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
      this.#inOrder(true, () =>
        native.fillBuffer(
          this.#home.queueId,
          undefined,
          undefined,
          id,
          each,
          this.byteOffset + from * each,
          (to - from) * each,
        ),
      );
    return this;
  }

  #view<U extends TypedArray>(type: TypedArrayClass<U>, byteOffset: number, length: number): ArrayOnDevice<U> {
    this.#id();
    return new ArrayOnDevice(this.#home, type, length, this.#whole, this.byteOffset + byteOffset);
  }

  #part(start: number, end: number): ArrayOnDevice<T> {
    const [from, to] = [this.#place(start, 'begin'), this.#place(end, 'end')];
    return this.#view(this.type, from * this.type.BYTES_PER_ELEMENT, Math.max(to - from, 0));
  }

  subarray(start = 0, end = this.length): ArrayOnDevice<T> {
    begin('subarray');
    this.#home.root.hasViews = true;
    return this.#part(start, end);
  }

  view<U extends TypedArray>(given: TypedArrayClass<U>): ArrayOnDevice<U> {
    begin('view');
    const type = checkClass(given);
    const each = type.BYTES_PER_ELEMENT;
    for (const name of ['byteOffset', 'byteLength'] as const) {
      if (this[name] % each !== 0)
        throw outOfRange(`the array's ${name}`, `a multiple of ${each} for ${type.name}`, this[name]);
    }
    return this.#view(type, 0, this.byteLength / each);
  }

  slice(start = 0, end = this.length): ArrayOnDevice<T> {
    begin('slice');
    return ArrayOnDevice.copyOf(this.#home, this.#part(start, end));
  }

  #copy(source: ArrayOnDevice<T>, byteOffset: number): void {
    const [from, to, { byteLength }] = [source.byteOffset, this.byteOffset + byteOffset, source];
    if (byteLength > 0)
      this.#inOrder(
        true,
        () =>
          native.copyBuffer(this.#home.queueId, undefined, undefined, source.#id(), this.#id(), from, to, byteLength),
        source,
      );
  }

  set(source: ArrayOnDevice<T> | T, offset = 0): void {
    begin('set');
    const onDevice =
      ArrayOnDevice.homeOf(source) &&
      (ArrayOnDevice.usable(source, this.#home, 'source') as unknown as ArrayOnDevice<T>);
    if ((onDevice ? onDevice.#element : elementOf(viewName(source))) !== this.#element) {
      const expected = `${withArticle(this.type.name)}, on the device or the host (gpu.map converts between types)`;
      if (!onDevice) throw wrongType('source', expected, source);
      throw new TypeError(`set: source must be ${expected}, got a device array of ${onDevice.type.name}`);
    }
    const end = size(offset, 'offset') + source.length;
    if (end > this.length) throw outOfRange('offset + source.length', `at most the array's ${this.length}`, end);
    const target = this.#part(offset, end);
    if (!onDevice) return target.#load(source as T);
    if (!ArrayOnDevice.overlap(onDevice, target)) return target.#copy(onDevice, 0);
    const copy = ArrayOnDevice.copyOf(this.#home, onDevice);
    try {
      target.#copy(copy, 0);
    } finally {
      ArrayOnDevice.discard(copy);
    }
  }

  async at(index: number): Promise<T[number] | undefined> {
    begin('at');
    const place = this.#place(index, 'index');
    this.#id();
    if (place >= this.length || index < -this.length) return undefined;
    this.#home.openMailbox();
    const host = new this.type(1);
    await this.#inOrder(false, () => this.#transfer(Direction.read, host, place));
    return host[0];
  }

  /** Starts an operation. */
  #begin(call: string): AnyArray {
    begin(call);
    this.#id();
    return this as unknown as AnyArray;
  }

  async sum(): Promise<number | bigint> {
    return operations().reduceArray(this.#home, 'sum', this.#begin('sum'));
  }

  async min(): Promise<number | bigint> {
    return operations().reduceArray(this.#home, 'min', this.#begin('min'));
  }

  async max(): Promise<number | bigint> {
    return operations().reduceArray(this.#home, 'max', this.#begin('max'));
  }

  async argmin(): Promise<number> {
    return operations().indexOfExtreme(this.#home, 'min', this.#begin('argmin'));
  }

  async argmax(): Promise<number> {
    return operations().indexOfExtreme(this.#home, 'max', this.#begin('argmax'));
  }

  async dot(y: unknown): Promise<number | bigint> {
    return operations().dot(this.#home, this.#begin('dot'), y);
  }

  scan(options?: ScanOptions): AnyArray {
    return operations().scan(this.#home, this.#begin('scan'), options);
  }

  async filter(expression: unknown, inputs?: object): Promise<AnyArray> {
    return operations().filter(this.#home, this.#begin('filter'), expression, inputs);
  }

  sort(options?: SortOptions): this {
    operations().sort(this.#home, this.#begin('sort'), options);
    return this;
  }

  release(): void {
    begin('release');
    if (this.#whole === (this as unknown)) releaseClaims([this.#claim], Releaser.program);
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
