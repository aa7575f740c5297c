import { native } from '../../addon/addon.js';
import { Claim, Claims, releaseClaims } from '../../lifetime/claims.js';
import { failure } from '../../errors/errors.js';
import { whereReleased } from '../../lifetime/released.js';
import { releaseAtExit } from '../../lifetime/exit.js';
import { blankHandle, claimed, extrasOf, idOf, own, type Device, type Handle } from '../../lifetime/handle.js';
import { Releaser, type Id } from '../../addon/natives.js';
import * as status from '../../errors/status.js';
import { cacheLimits } from '../../memory/caches.js';
import { rootOf } from '../../memory/limits.js';
import { makeRoomForPool } from '../../memory/pressure.js';
import type { MemoryAmount } from '../../memory/usage.js';
import { world } from '../../memory/world.js';
import { FlagPages } from '../arrays/faults.js';
import { OpenStream } from './open-stream.js';
import { Order } from './order.js';
import { PlanCache } from './plan-cache.js';
import { busyWaitlists, PATIENCE_MS, Waitlist } from './waitlist.js';
import { traitsOf, type Traits } from './traits.js';
import { bareKernelsOf, kernelFunctionsOf } from '../kernels/program-kernels.js';
import { ProgramCache } from '../kernels/programs.js';
import { SmallReads } from '../transfers/small-reads.js';

/** Each open device hangs on its context's handle, so this list keeps neither alive. */
const contexts = new Set<Id>();
let pruneAt = 64;

function openDevices(): OpenDevice[] {
  return [...contexts].flatMap((id) => {
    const context = native.existingHandle(id) as Handle | undefined;
    if (!context) contexts.delete(id);
    const owner = context && (extrasOf(context).owner as OpenDevice | undefined);
    return owner?.claim.open ? owner : [];
  });
}

export function countCachedPrograms(): number {
  return openDevices().reduce((count, it) => count + it.programs.size + it.operationPrograms.size, 0);
}

/** The buffers that the caches of open devices hold: their plans, and with those their open pages of error flags. */
export function countCachedBuffers(root?: Id): Record<'plans' | 'all', MemoryAmount> {
  const holding = openDevices().filter(({ device }) => root === undefined || rootOf(device) === root);
  const sum = (field: 'bytes' | 'size'): number => holding.reduce((total, { plans }) => total + plans[field], 0);
  const plans = { bytes: sum('bytes'), buffers: sum('size') };
  const pages = holding.flatMap(({ flagPages: { open } }) => (open ? native.sizeOf(open.storage.claim.id) : []));
  const bytes = pages.reduce((total, it) => total + it, plans.bytes);
  return { plans, all: { bytes, buffers: plans.buffers + pages.length } };
}

export function finishWaiting(): void {
  for (const waitlist of busyWaitlists) waitlist.finish(PATIENCE_MS);
}

/** A waitlist keeps its context, and goes on only as the event loop turns. So a loop that opens a device must work them off. */
function finishEarlierOpens(device: Device): void {
  const earlier = [...busyWaitlists].filter(({ owner }) => owner.device === device);
  if (earlier.length === 0 || world.msWithoutTurn() === 0) return;
  for (const waitlist of earlier) waitlist.finish(PATIENCE_MS);
}

export const bytesBehindBuilds = (): number =>
  [...busyWaitlists].reduce((total, { backlog }) => total + (backlog?.bytes ?? 0), 0);

export function countWaiting(root?: Id): MemoryAmount & { commands: number } {
  const waitlists = [...busyWaitlists].filter(({ owner }) => root === undefined || rootOf(owner.device) === root);
  const sizes = waitlists.flatMap(({ releasedBuffers }) => releasedBuffers).map((id) => native.sizeOf(id));
  const sum = (numbers: number[]): number => numbers.reduce((total, it) => total + it, 0);
  return { bytes: sum(sizes), buffers: sizes.length, commands: sum(waitlists.map(({ length }) => length)) };
}

export function trimCachedBuffers(limit?: number): void {
  for (const { plans, flagPages } of openDevices()) {
    plans.trim(limit);
    flagPages.close();
  }
}

export function trimProgramCaches(limit: number): void {
  for (const { programs, operationPrograms, smallReads } of openDevices()) {
    programs.trim(limit);
    operationPrograms.trim(limit);
    if (limit === 0) smallReads.close();
  }
}

/** What all the objects of one `open()` share. */
export class OpenDevice {
  readonly context = blankHandle('context');
  /** The context's claim. Its parts are all else that was made here. */
  readonly claim: Claim;
  readonly parts = new Claims();
  /** The device's own queue. */
  readonly defaultStream: OpenStream;
  /** The program's own and the operations' are kept apart, so that neither evicts the other. */
  readonly programs = new ProgramCache(this, kernelFunctionsOf, () => cacheLimits.programs);
  readonly operationPrograms = new ProgramCache(this, bareKernelsOf, () => cacheLimits.operations);
  readonly plans = new PlanCache();
  readonly waitlist = new Waitlist(this);
  readonly smallReads = new SmallReads();
  readonly flagPages = new FlagPages();
  /** Undefined until the program has made a stream. */
  order: Order | undefined;
  /** Until a command has failed after its call returned, no array has a failure to pass on. */
  hasHadFailure = false;
  /** Set once the program has one of its queues or buffers for the flat API, whose commands cannot wait for builds. */
  isExposed = false;
  #streams: Id[] = [];
  #sideStream: OpenStream | undefined;
  #traits: Traits | undefined;

  constructor(readonly device: Device) {
    const devices = [idOf(device, 'device')];
    releaseAtExit();
    finishEarlierOpens(device);
    makeRoomForPool();
    const [id] = native.createContext(this.context, undefined, undefined, devices, undefined, false);
    this.claim = new Claim(id);
    this.claim.parts = this.parts;
    claimed(this.context, this.claim);
    try {
      this.defaultStream = new OpenStream(this, false);
    } catch (error) {
      releaseClaims([this.claim], Releaser.library);
      throw error;
    }
    extrasOf(this.context).owner = this;
    if (contexts.add(id).size >= pruneAt) pruneAt = 2 * openDevices().length + 64;
  }

  get traits(): Traits {
    return (this.#traits ??= traitsOf(this.device));
  }

  checkOpen(): void {
    if (this.claim.open) return;
    throw failure(status.INVALID_CONTEXT, `the device has been released${whereReleased(this.claim)}`);
  }

  /** Completes a handle that is the library's own: never a leak, and released with the rest. */
  adopt<H extends Handle>(handle: H, id: Id): H {
    new Claim(id, false).partOf(this.parts);
    return own(handle, id);
  }

  newStream(): OpenStream {
    this.order ??= new Order(this.defaultStream.queueId, this.parts);
    const stream = new OpenStream(this, true);
    this.#streams = [...this.#streams.filter((id) => native.isLive(id)), stream.queueId];
    return stream;
  }

  /** The way round a busy queue. It takes only blocking commands, on memory that nothing else uses. */
  get sideStream(): OpenStream {
    return (this.#sideStream ??= new OpenStream(this, false));
  }

  /** Whether a queue other than that of `stream` may be at work. The side stream is used only then. */
  hasWorkBeside(stream: OpenStream): boolean {
    return (
      stream === this.#sideStream || (this.order?.lastMarks.some(({ queue }) => queue !== stream.queueId) ?? false)
    );
  }

  /** Returns a handle for the program. From now on, no command waits on the host. */
  expose<T>(handle: T): T {
    this.isExposed = true;
    this.waitlist.finish();
    return handle;
  }

  /** The queues to wait for, if all commands so far are to end. The device's own is made to follow released streams. */
  queuesWithWork(): Id[] {
    const queueId = this.defaultStream.claim.id;
    for (const mark of this.order?.lastMarks ?? []) if (!native.isLive(mark.queue)) mark.precede(queueId);
    return [queueId, ...this.#streams.filter((id) => native.isLive(id))];
  }
}
