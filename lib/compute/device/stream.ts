// What a device and its streams offer alike: making arrays, and running expressions on them.

import { native } from '../../addon/addon.js';
import { refuseSurplus, wrongType } from '../../errors/check.js';
import { releaseClaims, type Claim } from '../../lifetime/claims.js';
import { begin, failure } from '../../errors/errors.js';
import { whereReleased } from '../../lifetime/released.js';
import { DISPOSE, INSPECT, type Queue } from '../../lifetime/handle.js';
import { Releaser, type Id } from '../../addon/natives.js';
import { CLAIMS } from '../../lifetime/scope.js';
import { settings } from '../../lifetime/settings.js';
import * as status from '../../errors/status.js';
import { allocate, prepared } from '../arrays/array-data.js';
import { PublicArray, publish } from '../arrays/array.js';
import type { ComplexArray } from '../arrays/complex-array.js';
import { fill } from '../arrays/copies.js';
import type { DeviceArray } from '../arrays/device-array.js';
import {
  elementOf,
  type Complex,
  type ComplexType,
  type Pairs,
  type TypedArray,
  type TypedArrayClass,
  type Widened,
} from '../arrays/elements.js';
import { poisoned } from '../kernels/guards.js';
import { fromHost, type FromHost, type HostArray } from '../transfers/host-arrays.js';
import type { OpenDevice } from './open-device.js';
import type { OpenStream } from './open-stream.js';
import type { EverydayMakers, NestedSource } from '../operations/everyday-types.js';
import type { LinearAlgebra } from '../operations/linalg-types.js';
import type { Expressions, ShapeOrLength } from '../operations/types.js';
import { defineMethods, STREAM_METHODS } from '../operations/methods.js';
import { checkShape } from '../arrays/shapes.js';

/** The ways to make an array. Its own methods run on the queue of what made it. */
export interface ArrayMakers extends EverydayMakers {
  /** Copies a typed array to the device. `source` is free to change as soon as this returns. */
  array<T extends TypedArray>(source: T, shape?: ShapeOrLength): DeviceArray<Widened<T>>;
  /** Copies an array of the npm package `ndarray` or `npyjs`, or any object like one. The copy is in row-major order. */
  array<T extends TypedArray, Dtype extends string = 'real'>(
    source: HostArray<T> & { dtype?: Dtype },
  ): FromHost<T, Dtype>;
  /** The same, where only the file says what the elements are. */
  array(source: Omit<HostArray, 'data'> & { data: ArrayBufferView }): DeviceArray | ComplexArray;
  /** Copies plain or nested JavaScript arrays. It refuses ragged rows, and values that `type` cannot hold. */
  array<T extends TypedArray>(
    source: NestedSource<NoInfer<T>[number] | number>,
    type: TypedArrayClass<T>,
  ): DeviceArray<T>;
  /** The same, for complex numbers. */
  array<T extends Pairs>(source: NestedSource<Complex | number>, type: ComplexType<T>): ComplexArray<T>;
  /** An array of zeros. */
  zeros<T extends TypedArray>(type: TypedArrayClass<T>, shape: ShapeOrLength): DeviceArray<T>;
  /** An array of complex zeros. */
  zeros<T extends Pairs>(type: ComplexType<T>, shape: ShapeOrLength): ComplexArray<T>;
  /** An array of complex numbers, with whatever the memory held before. */
  empty<T extends Pairs>(type: ComplexType<T>, shape: ShapeOrLength): ComplexArray<T>;
  /** An array with whatever the memory held before. */
  empty<T extends TypedArray>(type: TypedArrayClass<T>, shape: ShapeOrLength): DeviceArray<T>;
}

/** A further queue of a device, whose commands can run beside those of the others. */
export interface Stream extends ArrayMakers, Expressions, LinearAlgebra {
  /** The queue, for the flat API. Once it has been taken, array operations build their programs on the calling thread. */
  readonly queue: Queue;
  /** True once it, or its device, has been released. */
  readonly released: boolean;
  /** Resolves when every command that this stream has been given has ended. */
  finish(): Promise<void>;
  /** Gives the queue back. Its commands still run, and its arrays go on working on the device's own queue. */
  release(): void;
  /** The same as `release()`. */
  [Symbol.dispose](): void;
}

function checkOpen(stream: OpenStream): OpenStream {
  stream.owner.checkOpen();
  if (stream.claim.open) return stream;
  throw failure(status.INVALID_COMMAND_QUEUE, `the stream has been released${whereReleased(stream.claim)}`);
}

export class Commands {
  readonly #stream: OpenStream;

  constructor(stream: OpenStream) {
    this.#stream = stream;
  }

  static {
    defineMethods(this.prototype, STREAM_METHODS, (commands, call) => commands.begin(call, []), publish);
  }

  /** Checks a launch's `stream`, which may be a device too. */
  static streamOf(value: unknown, owner: OpenDevice): OpenStream {
    const isOurs = typeof value === 'object' && value !== null && #stream in value;
    if (!isOurs) throw wrongType('stream', 'the result of gpu.stream()', value);
    if (checkOpen(value.#stream).owner === owner) return value.#stream;
    throw failure(
      status.INVALID_CONTEXT,
      'the stream is of another context; make it with the same open() as the kernel',
    );
  }

  protected begin(call: string, surplus: unknown[]): OpenStream {
    begin(call);
    refuseSurplus(surplus);
    return checkOpen(this.#stream);
  }

  get queue(): Queue {
    return this.#stream.owner.expose(this.#stream.queue);
  }

  array(source: unknown, shape?: unknown, ...surplus: unknown[]): PublicArray {
    return new PublicArray(fromHost(this.begin('array', surplus), source, shape));
  }

  zeros(type: unknown, shape: unknown, ...surplus: unknown[]): PublicArray {
    const stream = this.begin('zeros', surplus);
    return new PublicArray(prepared(allocate(stream, elementOf(type), checkShape(shape)), (array) => fill(array, 0)));
  }

  empty(type: unknown, shape: unknown, ...surplus: unknown[]): PublicArray {
    const make = settings.check ? poisoned : allocate;
    return new PublicArray(make(this.begin('empty', surplus), elementOf(type), checkShape(shape)));
  }

  async finish(): Promise<void> {
    const stream = this.begin('finish', []);
    const { owner } = stream;
    const queues = (): Id[] => (stream === owner.defaultStream ? owner.queuesWithWork() : [stream.claim.id]);
    await owner.waitlist.afterAll(stream, () => stream.whenEnded(queues().map((queue) => native.watchQueue(queue))));
    owner.order?.prune();
  }
}

export class PublicStream extends Commands {
  readonly #stream: OpenStream;
  readonly #claims: Claim[];

  constructor(stream: OpenStream) {
    super(stream);
    this.#stream = stream;
    this.#claims = [stream.claim, stream.owner.claim];
  }

  get [CLAIMS](): Claim[] {
    return this.#claims;
  }

  get released(): boolean {
    return !this.#claims[0].open || this.#stream.queue.released;
  }

  release(): void {
    begin('release');
    releaseClaims([this.#claims[0]], Releaser.program);
  }

  [DISPOSE](): void {
    this.release();
  }

  [INSPECT](): string {
    return `[Stream${this.released ? ', released' : ''}]`;
  }
}
