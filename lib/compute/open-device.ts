import * as cl from '../api/constants.js';
import { getDeviceInfo } from '../api/device.js';
import { throwIfFailed } from '../api/event.js';
import { native } from '../lifetime/addon.js';
import { Claim, Claims, releaseClaims } from '../lifetime/claims.js';
import { awaitDeliveries } from '../lifetime/deliveries.js';
import { begin, current, failure, whereReleased } from '../lifetime/errors.js';
import { releaseAtExit } from '../lifetime/exit.js';
import { blankHandle, claimed, idOf, own, type Context, type Device, type Handle } from '../lifetime/handle.js';
import { Releaser, type Id, type Ticket } from '../lifetime/natives.js';
import * as status from '../lifetime/status.js';
import { Mailbox } from './small-reads.js';
import { Order } from './order.js';
import type { ProgramCache } from './programs.js';

/** Any `open()` can be profiled, and most drivers take this bit only as the queue is made. */
const QUEUE_BITS = cl.QUEUE_PROFILING_ENABLE;

/** A queue, with what all the objects of its `open()` share. The first is the *root*, and each stream has another. */
export class Workspace {
  readonly root: Workspace;
  readonly context: Context;
  readonly queue = blankHandle('queue');
  /** The context's claim. Its parts are all else that was made here. */
  readonly claim: Claim;
  readonly parts: Claims;
  /** The claim on a stream's queue. */
  readonly streamClaim: Claim | undefined;
  /** The bytes of host copies that may still be waiting to go to the device. */
  staged = 0;
  readonly #queueId: Id;

  // The rest are set only on the root.
  /** Until `subarray` has been called, a launch need not look for a view. */
  hasViews = false;
  mailbox: Mailbox | null | undefined;
  programs!: ProgramCache;
  #order: Order | undefined;
  #streams: Id[] = [];
  #side: Workspace | undefined;
  #alignment: number | undefined;

  constructor(
    readonly device: Device,
    root?: Workspace,
    isStream = false,
  ) {
    const deviceId = idOf(device, 'device');
    this.root = root ?? this;
    if (root) {
      ({ context: this.context, claim: this.claim, parts: this.parts } = root);
      this.#queueId = native.createQueueBeside(this.queue, root.claim.id, deviceId, QUEUE_BITS);
      native.timeOnDemand(this.#queueId);
      if (isStream) claimed(this.queue, (this.streamClaim = new Claim(this.#queueId).partOf(this.parts)));
      else this.adopt(this.queue, this.#queueId);
      return;
    }
    releaseAtExit();
    this.context = blankHandle('context');
    const [contextId] = native.createContext(this.context, undefined, undefined, [deviceId], undefined, false);
    this.claim = new Claim(contextId);
    this.claim.parts = this.parts = new Claims();
    claimed(this.context, this.claim);
    try {
      this.#queueId = native.createQueue(this.queue, contextId, deviceId, QUEUE_BITS);
      native.timeOnDemand(this.#queueId);
    } catch (error) {
      releaseClaims([this.claim], Releaser.library);
      throw error;
    }
    this.adopt(this.queue, this.#queueId);
  }

  /** Completes a handle that is the library's own: never a leak, and released with the rest. */
  adopt<H extends Handle>(handle: H, id: Id): H {
    new Claim(id, false).partOf(this.parts);
    return own(handle, id);
  }

  newStream(): Workspace {
    this.#order ??= new Order(this.queueId, this.parts);
    const stream = new Workspace(this.device, this, true);
    this.#streams = [...this.#streams.filter((id) => native.isLive(id)), stream.#queueId];
    return stream;
  }

  /** Undefined until the device has had a stream. */
  get order(): Order | undefined {
    return this.root.#order;
  }

  /** The queues to wait for, if all commands so far are to end. The root's is made to follow released streams. */
  queuesWithWork(): Id[] {
    for (const mark of this.#order?.lastMarks ?? []) if (!native.isLive(mark.queue)) mark.precede(this.queueId);
    return [this.queueId, ...this.#streams.filter((id) => native.isLive(id))];
  }

  /** A queue with nothing on it: this one, or one that takes only blocking commands on memory that nothing else uses. */
  get unoccupied(): Workspace {
    return native.isIdle(this.queueId) ? this : (this.root.#side ??= new Workspace(this.device, this.root));
  }

  /** Whether another queue of the device may be at work. The side queue is used only then. */
  get isBesideOtherWork(): boolean {
    return this === this.root.#side || (this.order?.lastMarks.some(({ queue }) => queue !== this.queueId) ?? false);
  }

  /** The number of bytes that a sub-buffer's origin must be a multiple of. */
  get alignment(): number {
    const { call } = current;
    this.root.#alignment ??= getDeviceInfo(this.device, cl.DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    begin(call);
    return this.root.#alignment;
  }

  /** Gives a card a mailbox. Until then small reads are ordinary ones, and no memory is pinned for them. */
  openMailbox(): void {
    if (this.root.mailbox !== undefined) return;
    const { call } = current;
    const isCard = !getDeviceInfo(this.device, cl.DEVICE_HOST_UNIFIED_MEMORY);
    begin(call);
    this.root.mailbox = isCard && native.allowsExternalBuffers() ? new Mailbox(this.root) : null;
  }

  awaitTransfer(ticket: Ticket): Promise<void> {
    const { staged } = this;
    return awaitDeliveries([ticket], (outcome) => {
      throwIfFailed(outcome);
      this.staged = Math.max(0, this.staged - staged);
    });
  }

  /** The id of the queue, which is the first thing that every operation needs. */
  get queueId(): Id {
    // The arrays of a stream that has been released carry on with the root's.
    if (this.claim.open) return this.streamClaim?.open === false ? this.root.#queueId : this.#queueId;
    throw failure(status.INVALID_CONTEXT, `the device has been released${whereReleased(this.claim)}`);
  }
}
