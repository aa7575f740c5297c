import { native } from '../addon/addon.js';
import { size } from '../errors/check.js';
import { awaitDeliveries } from '../lifetime/deliveries.js';
import { begin } from '../errors/errors.js';
import {
  created,
  idOf,
  release,
  retain,
  blankHandle,
  type Context,
  type Device,
  type Queue,
} from '../lifetime/handle.js';
import * as cl from './constants.js';
import { throwIfFailed } from './event.js';
import { object, objectOrNull, properties, queries, u32, u64, type Results } from './info.js';
import { numericPairsOf } from './properties.js';

const QUEUE_INFO = {
  [cl.QUEUE_CONTEXT]: object('context'),
  [cl.QUEUE_DEVICE]: object('device'),
  [cl.QUEUE_REFERENCE_COUNT]: u32,
  [cl.QUEUE_SIZE]: u32,
  [cl.QUEUE_PROPERTIES]: u64,
  [cl.QUEUE_DEVICE_DEFAULT]: objectOrNull('queue'),
  [cl.QUEUE_PROPERTIES_ARRAY]: properties,
};
const askCommandQueue = queries('queue', QUEUE_INFO);

/** While the whole program is profiled, the queues that have `QUEUE_PROFILING_ENABLE` without having asked for it. */
let timedUnasked: WeakSet<Queue> | undefined;

/** Gives every queue that is made from now on `QUEUE_PROFILING_ENABLE`. */
export function timeEveryQueue(): void {
  timedUnasked ??= new WeakSet();
}

/** The properties to make a queue with, for those that the program asked for. */
function bitsFor(queue: Queue, bits: number): number {
  if (!timedUnasked || bits & (cl.QUEUE_PROFILING_ENABLE | cl.QUEUE_ON_DEVICE)) return bits;
  timedUnasked.add(queue);
  return bits + cl.QUEUE_PROFILING_ENABLE;
}

function pairsFor(queue: Queue, pairs: readonly number[]): readonly number[] {
  if (!timedUnasked) return pairs;
  const at = pairs.findIndex((name, index) => index % 2 === 0 && name === cl.QUEUE_PROPERTIES);
  if (at < 0) return [cl.QUEUE_PROPERTIES, bitsFor(queue, 0), ...pairs];
  return pairs.map((value, index) => (index === at + 1 ? bitsFor(queue, value) : value));
}

/** The result of each `getCommandQueueInfo` parameter. */
export type CommandQueueInfo = Results<typeof QUEUE_INFO>;

/** `clGetCommandQueueInfo`. */
export function getCommandQueueInfo<Name extends keyof CommandQueueInfo>(
  queue: Queue,
  name: Name,
): CommandQueueInfo[Name] {
  begin('getCommandQueueInfo');
  const answer = askCommandQueue(idOf(queue, 'queue'), name);
  if (name !== cl.QUEUE_PROPERTIES || !timedUnasked?.has(queue)) return answer;
  return ((answer as number) - ((answer as number) & cl.QUEUE_PROFILING_ENABLE)) as CommandQueueInfo[Name];
}

/** `clCreateCommandQueue`, with bits such as `cl.QUEUE_PROFILING_ENABLE`. It works on every version of OpenCL. */
export function createCommandQueue(context: Context, device: Device, properties?: number | null): Queue {
  begin('createCommandQueue');
  const queue = blankHandle('queue');
  return created(
    queue,
    native.createQueue(
      queue,
      idOf(context, 'context'),
      idOf(device, 'device'),
      bitsFor(queue, size(properties ?? 0, 'properties')),
    ),
  );
}

/** `clCreateCommandQueueWithProperties`, with flat pairs such as `[cl.QUEUE_PROPERTIES, bits]`. */
export function createCommandQueueWithProperties(
  context: Context,
  device: Device,
  properties?: readonly number[] | null,
): Queue {
  begin('createCommandQueueWithProperties');
  const queue = blankHandle('queue');
  const pairs = pairsFor(queue, numericPairsOf(properties));
  return created(
    queue,
    native.createQueueWithProperties(queue, idOf(context, 'context'), idOf(device, 'device'), pairs),
  );
}

/** `clSetDefaultDeviceCommandQueue`. */
export function setDefaultDeviceCommandQueue(context: Context, device: Device, queue: Queue): void {
  begin('setDefaultDeviceCommandQueue');
  native.setDefaultDeviceQueue(idOf(context, 'context'), idOf(device, 'device'), idOf(queue, 'queue'));
}

/** `clFlush`. */
export function flush(queue: Queue): void {
  begin('flush');
  native.flush(idOf(queue, 'queue'));
}

/** `clFinish`. It throws, and does not hang, if a command waits for a user event that is not set. */
export function finish(queue: Queue): void {
  begin('finish');
  native.finish(idOf(queue, 'queue'));
}

/** Flushes the queue, and settles when the commands now on it have ended. The event loop runs meanwhile. */
export async function finishAsync(queue: Queue): Promise<void> {
  begin('finishAsync');
  return awaitDeliveries([native.watchQueue(idOf(queue, 'queue'))], throwIfFailed);
}

/** One `clRetainCommandQueue`. */
export function retainCommandQueue(queue: Queue): void {
  begin('retainCommandQueue');
  retain(queue, 'queue');
}

/** One `clReleaseCommandQueue`, at once. The last one kills the handle. */
export function releaseCommandQueue(queue: Queue): void {
  begin('releaseCommandQueue');
  release(queue, 'queue');
}
