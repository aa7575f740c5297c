// Moves bytes between a device array and host memory, and chooses the route.

import { native } from '../../addon/addon.js';
import { pollBriefly } from '../../lifetime/deliveries.js';
import { current, type OpenCLError } from '../../errors/errors.js';
import { andFinally } from '../../runtime/finally.js';
import { idOf } from '../../lifetime/handle.js';
import { Direction, type Id, type Ticket } from '../../addon/natives.js';
import * as status from '../../errors/status.js';
import { limitsOf } from '../../memory/limits.js';
import { allocate, ArrayData, prepared } from '../arrays/array-data.js';
import { firstOf, hostArray, type Complex, type Element } from '../arrays/elements.js';
import { FLAGS_PER_PAGE, flagsOf } from '../arrays/faults.js';
import { Layout, type Shape } from '../arrays/layout.js';
import type { OpenStream } from '../device/open-stream.js';
import { Storage } from '../arrays/storage.js';
import { submit, throwIfFailed } from '../device/submit.js';

const STAGING = process.env.OPENCL_NAPI_STAGING?.trim();
const IS_STAGING_FORCED = STAGING === '1';
/** Below this, waking the staging threads costs more than they save. */
const LEAST_STAGED = STAGING === '0' ? Infinity : IS_STAGING_FORCED ? 2 ** 12 : 12 * 2 ** 20;
/** A staged transfer of this size is over within about this time, of which news by another thread would be a sixth. */
const SHORT_STAGED = { bytes: 2 ** 25, ms: 3 };
/** The bytes that a stream copies aside, rather than wait for a busy device, and what a small copy counts as. */
const ASIDE = { mostInAll: 64 * 2 ** 20, mostForNewArray: 2 ** 20, leastEach: 2 ** 16 };

/** When a transfer returns: at its end, likewise but without a look at failures, with a promise of its end, or at once. */
type Wait = 'blocking' | 'unchecked' | 'promised' | 'unwatched';

/** The bytes that may still be allocated under the device's hard cap. */
function room({ owner }: OpenStream): number {
  const [device] = native.rootDevices(idOf(owner.context, 'context')) as [Id];
  return limitsOf(device).max - native.processBytes(device);
}

/**
 * Gives one transfer of all of `array` to its stream. What waits for the end keeps no reference to `host`, since a loop
 * that never yields would pile those up.
 */
function transfer(
  array: ArrayData,
  way: Direction,
  host: Uint8Array,
  wait: Wait,
  isUrgent = false,
): Promise<void> | void {
  const { stream } = array;
  const { id } = array.storage;
  const at = array.layout.byteOffset;
  const isRead = way === Direction.read;
  const { length } = host;
  const give = (queue: Id): Ticket | undefined => {
    if (isRead && wait !== 'unchecked') throwIfFailed(array);
    if (host.length !== length)
      throw new TypeError(`${current.call}: the host's array was detached before its turn came`);
    // On NVIDIA the staging threads wait for the kernels of every queue, which the driver's own copy does not.
    const mayStage = length >= LEAST_STAGED && (IS_STAGING_FORCED || !stream.owner.hasWorkBeside(stream));
    if (wait === 'promised') {
      const staged = mayStage
        ? native.startStaged(queue, way, id, at, host, IS_STAGING_FORCED, room(stream))
        : undefined;
      if (staged === undefined) return native.transferWatched(queue, undefined, undefined, way, id, at, host);
      if (length <= SHORT_STAGED.bytes) pollBriefly(staged, SHORT_STAGED.ms);
      return staged;
    }
    const isBlocking = wait !== 'unwatched';
    if (!(isBlocking && mayStage && native.transferStaged(queue, way, id, at, host, IS_STAGING_FORCED, room(stream))))
      native.transfer(queue, undefined, undefined, way, id, isBlocking, at, length, host);
    if (isBlocking) stream.bytesAside = 0;
    return undefined;
  };
  const enqueue = (queue: Id): Promise<void> | void => {
    const ticket = give(queue);
    if (ticket === undefined) return;
    if (isUrgent) pollBriefly(ticket);
    return stream.whenEnded([ticket]);
  };
  const caller = wait === 'promised' ? 'awaits' : wait === 'unwatched' ? undefined : 'blocks';
  return submit(stream, isRead ? [array] : [], isRead ? [] : [array], enqueue, {
    caller,
    host: isUrgent ? undefined : host,
  });
}

function readBytes(array: ArrayData, into: Uint8Array, wait: Wait): Promise<void> | void {
  const { smallReads } = array.stream.owner;
  const slot = smallReads.take(into.length);
  if (!slot) return transfer(array, Direction.read, into, wait);
  const part = slot.subarray(0, into.length);
  const letGo = wait === 'promised' ? smallReads.keep() : undefined;
  return andFinally(
    () => transfer(array, Direction.read, part, wait, true),
    (succeeded) => {
      if (succeeded && into.length > 0) into.set(part);
      smallReads.giveBack(slot, !succeeded);
      letGo?.();
    },
  );
}

/** Reads all of `array` at once, whether or not it came from a fault on the device. */
export function peek(array: ArrayData, into: Uint8Array): void {
  void transfer(array, Direction.read, into, 'unchecked');
}

/** Reads all of `array`, and throws if it came from a fault on the device. */
export function read(array: ArrayData, into: Uint8Array, wait: 'blocking' | 'promised'): Promise<void> | void {
  if (into.length === 0) return;
  const flags = flagsOf(array.storage);
  const reading = readBytes(array, into, wait);
  if (!flags) return reading;
  const { call } = current;
  const codes = new Int32Array(FLAGS_PER_PAGE);
  const report = (): void => flags.set.report(call, codes);
  const readFlags = (): Promise<void> | void =>
    readBytes(flags.page.on(array.stream), new Uint8Array(codes.buffer), wait);
  if (reading) return Promise.all([reading, (async () => readFlags())()]).then(report);
  void readFlags();
  report();
}

export function write(array: ArrayData, source: Uint8Array, wait: 'blocking' | 'promised'): Promise<void> | void {
  if (source.length > 0) return transfer(array, Direction.write, source, wait);
}

/** The count only grows, so when it is full the engine is asked what its commands still hold. */
function hasRoomAside(stream: OpenStream, bytes: number): boolean {
  const most = ASIDE.mostInAll - Math.max(bytes, ASIDE.leastEach);
  if (stream.bytesAside <= most) return true;
  native.settle();
  const held = native.pending(undefined);
  stream.bytesAside = Math.min(stream.bytesAside, Math.max(held.bytes, held.buffers * ASIDE.leastEach));
  return stream.bytesAside <= most;
}

/** A write whose source is free as soon as it returns. It waits for earlier commands only if a copy cannot avoid that. */
export function writeNow(array: ArrayData, source: Uint8Array): void {
  const { stream } = array;
  if (source.length === 0) return;
  const { waitlist } = stream.owner;
  if (!waitlist.holdsUp([array]) && (native.isIdle(stream.queueId) || !hasRoomAside(stream, source.length))) {
    try {
      return void transfer(array, Direction.write, source, 'blocking');
    } catch (error) {
      // The queue waits for a user event, so there is no choice but to copy.
      if ((error as OpenCLError).status !== status.INVALID_OPERATION) throw error;
    }
  }
  void transfer(array, Direction.write, source.slice(), 'unwatched');
  stream.bytesAside += Math.max(source.length, ASIDE.leastEach);
}

/**
 * A new array. What is too much to copy aside goes round a busy queue, into memory that the queue is not using. A device
 * that shares the host's memory would copy with the cores that its kernels fill, so there this thread does.
 */
export function upload(stream: OpenStream, element: Element, source: Uint8Array, shape: Shape): ArrayData {
  const isLittle = source.length <= ASIDE.mostForNewArray && hasRoomAside(stream, source.length);
  const isBusy = !isLittle && source.length > 0 && !native.isIdle(stream.queueId);
  const goesRound = isBusy && !stream.owner.traits.sharesHostMemory;
  // New memory takes several times as long to fill as the pool's, so a small part of that time is worth waiting.
  if (isBusy && !goesRound && !native.becomesIdle(stream.queueId, source.length / 2 ** 25)) {
    return new ArrayData(stream, Storage.copyOf(stream.owner, source), element, new Layout(shape, element.bytes));
  }
  const route = goesRound ? stream.owner.sideStream : stream;
  const array = allocate(stream, element, shape, { mustBeIdle: goesRound });
  return prepared(array, () =>
    route === stream ? writeNow(array, source) : write(array.on(route), source, 'blocking'),
  );
}

/** One element, through pinned memory where that is quicker. */
export async function readElement(array: ArrayData): Promise<number | bigint | Complex> {
  array.stream.owner.smallReads.open(array.stream);
  const host = hostArray(array.element, 1);
  await read(array, new Uint8Array(host.buffer), 'promised');
  return firstOf(array.element, host);
}

export function readElementSync(array: ArrayData): number | bigint | Complex {
  const host = hostArray(array.element, 1);
  void read(array, new Uint8Array(host.buffer), 'blocking');
  return firstOf(array.element, host);
}
