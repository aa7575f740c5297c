// The route of a transfer between a device array and host memory. Large ones are staged through pinned memory.

import { native } from '../lifetime/addon.js';
import { hurry } from '../lifetime/deliveries.js';
import { idOf } from '../lifetime/handle.js';
import type { Direction, Id, Ticket } from '../lifetime/natives.js';
import { limitsOf } from '../memory/limits.js';
import type { Workspace } from './open-device.js';

const setting = process.env.OPENCL_NAPI_STAGING?.trim();
const IS_FORCED = setting === '1';
/** Below this, waking the threads costs more than they save. */
const LEAST_BYTES = setting === '0' ? Infinity : IS_FORCED ? 2 ** 12 : 12 * 2 ** 20;

/** A staged transfer of this size is over within about this time, of which news by another thread would be a sixth. */
const [SHORT_BYTES, SHORT_MS] = [2 ** 25, 3];

/** The bytes that may still be allocated under the device's hard cap. */
function room(home: Workspace): number {
  const [device] = native.rootDevices(idOf(home.context, 'context')) as [Id];
  return limitsOf(device).max - native.processBytes(device);
}

/** A driver may make the threads wait for the kernels of every queue, which its own copy does not. */
function mayStage(home: Workspace, bytes: Uint8Array): boolean {
  return bytes.length >= LEAST_BYTES && (IS_FORCED || !home.isBesideOtherWork);
}

export function transferSync(home: Workspace, way: Direction, buffer: Id, at: number, bytes: Uint8Array): void {
  const queue = home.queueId;
  if (mayStage(home, bytes) && native.transferStaged(queue, way, buffer, at, bytes, IS_FORCED, room(home))) return;
  native.transfer(queue, undefined, undefined, way, buffer, true, at, bytes.length, bytes);
}

/** Returns the ticket of the transfer's end. */
export function startTransfer(home: Workspace, way: Direction, buffer: Id, at: number, bytes: Uint8Array): Ticket {
  const queue = home.queueId;
  const staged = mayStage(home, bytes)
    ? native.startStaged(queue, way, buffer, at, bytes, IS_FORCED, room(home))
    : undefined;
  if (staged !== undefined && bytes.length <= SHORT_BYTES) hurry(staged, SHORT_MS);
  return staged ?? native.transferWatched(queue, undefined, undefined, way, buffer, at, bytes);
}
