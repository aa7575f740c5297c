// What a device and its streams have in common: making arrays, and running expressions on them.

import { throwIfFailed } from '../api/event.js';
import { bytesOf } from '../api/host.js';
import { native } from '../lifetime/addon.js';
import { viewName, wrongType } from '../lifetime/check.js';
import { releaseClaims, type Claim } from '../lifetime/claims.js';
import { awaitDeliveries } from '../lifetime/deliveries.js';
import { begin, failure, whereReleased } from '../lifetime/errors.js';
import { DISPOSE, INSPECT, type Queue } from '../lifetime/handle.js';
import { Releaser } from '../lifetime/natives.js';
import { CLAIMS } from '../lifetime/scope.js';
import * as status from '../lifetime/status.js';
import { ArrayOnDevice } from './array.js';
import type { DeviceArray } from './device-array.js';
import { builtInClass, checkClass, type TypedArray, type TypedArrayClass, type Widened } from './elements.js';
import { operations, type Expressions, type MapOptions } from './operations.js';
import { Workspace } from './open-device.js';

/** The ways to make an array. Its own methods run on the queue of what made it. */
export interface ArrayMakers {
  /** Copies a typed array to the device. `source` is free to change as soon as this returns. */
  array<T extends TypedArray>(source: T): DeviceArray<Widened<T>>;
  /** An array of zeros. */
  zeros<T extends TypedArray>(type: TypedArrayClass<T>, length: number): DeviceArray<T>;
  /** An array with whatever the memory held before. */
  empty<T extends TypedArray>(type: TypedArrayClass<T>, length: number): DeviceArray<T>;
}

/** A further queue of a device, whose commands can run beside those of the others. */
export interface Stream extends ArrayMakers, Expressions {
  /** The queue, for the flat API. */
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

export class Commands {
  readonly #home: Workspace;

  constructor(home: Workspace) {
    this.#home = home;
  }

  /** The workspace of a launch's `stream`, which may be a device too. The operations give the workspace itself. */
  static workspaceOf(stream: unknown, root: Workspace): Workspace {
    const isOurs = typeof stream === 'object' && stream !== null && #home in stream;
    const home = isOurs ? stream.#open() : stream;
    if (!(home instanceof Workspace)) throw wrongType('stream', 'the result of gpu.stream()', stream);
    if (home.root === root) return home;
    throw failure(
      status.INVALID_CONTEXT,
      'the stream is of another context; make it with the same open() as the kernel',
    );
  }

  #open(): Workspace {
    const { streamClaim, queueId } = this.#home;
    if (queueId && streamClaim?.open !== false) return this.#home;
    throw failure(status.INVALID_COMMAND_QUEUE, `the stream has been released${whereReleased(streamClaim as Claim)}`);
  }

  protected begin(call: string): Workspace {
    begin(call);
    return this.#open();
  }

  array<T extends TypedArray>(source: T): ArrayOnDevice<T> {
    const [home, type] = [this.begin('array'), builtInClass<T>(viewName(source))];
    if (!type) throw wrongType('source', 'a typed array, such as Float32Array.from(numbers)', source);
    return ArrayOnDevice.from(home, type, source, bytesOf(source, 'source').length);
  }

  zeros<T extends TypedArray>(type: TypedArrayClass<T>, length: number): ArrayOnDevice<T> {
    return ArrayOnDevice.prepared(this.begin('zeros'), checkClass(type), length, (array) => array.fill(0));
  }

  empty<T extends TypedArray>(type: TypedArrayClass<T>, length: number): ArrayOnDevice<T> {
    return ArrayOnDevice.make(this.begin('empty'), checkClass(type), length);
  }

  map(expression: unknown, inputs: unknown, options?: MapOptions): unknown {
    return operations().map(this.begin('map'), expression, inputs, options);
  }

  reduce(op: unknown, expression: unknown, inputs: unknown, options?: MapOptions): unknown {
    begin('reduce');
    // A released device's error is the promise's, where there is one.
    return operations().reduce(this.#home.claim.open ? this.#open() : this.#home, op, expression, inputs, options);
  }

  random(seed?: unknown): unknown {
    return new (operations().Philox)(this.begin('random'), seed);
  }

  async finish(): Promise<void> {
    const home = this.begin('finish');
    const queues = home === home.root ? home.queuesWithWork() : [home.queueId];
    await awaitDeliveries(
      queues.map((queue) => native.watchQueue(queue)),
      throwIfFailed,
    );
    home.order?.prune();
  }
}

export class OpenStream extends Commands {
  readonly queue: Queue;
  readonly #claims: Claim[];

  constructor(root: Workspace) {
    const home = root.newStream();
    super(home);
    this.queue = home.queue;
    this.#claims = [home.streamClaim as Claim, root.claim];
  }

  get [CLAIMS](): Claim[] {
    return this.#claims;
  }

  get released(): boolean {
    return !this.#claims[0].open || this.queue.released;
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
