import * as cl from '../api/constants.js';
import { getDeviceInfo } from '../api/device.js';
import { throwIfFailed } from '../api/event.js';
import { native } from '../lifetime/addon.js';
import { Claim, Claims, releaseClaims } from '../lifetime/claims.js';
import { awaitDeliveries } from '../lifetime/deliveries.js';
import { begin, current, failure, whereReleased } from '../lifetime/errors.js';
import { releaseAtExit } from '../lifetime/exit.js';
import { blankHandle, claimed, idOf, own, type Device, type Handle } from '../lifetime/handle.js';
import { Releaser, type Id, type Ticket } from '../lifetime/natives.js';
import * as status from '../lifetime/status.js';
import { Mailbox } from './mailbox.js';
import type { ProgramCache } from './programs.js';

/** What the objects of one `open()` share. */
export class Workspace {
  readonly context = blankHandle('context');
  readonly queue = blankHandle('queue');
  /** The context's claim. Its parts are all else that was made here. */
  readonly claim: Claim;
  readonly parts = new Claims();
  /** The bytes of host copies that may still be waiting to go to the device. */
  staged = 0;
  /** Until `subarray` has been called, a launch need not look for one. */
  hasViews = false;
  mailbox: Mailbox | null | undefined;
  programs!: ProgramCache;
  readonly #queueId: Id;
  #alignment: number | undefined;

  constructor(readonly device: Device) {
    const deviceId = idOf(device, 'device');
    releaseAtExit();
    const [contextId] = native.createContext(this.context, undefined, undefined, [deviceId], undefined, false);
    this.claim = new Claim(contextId);
    this.claim.parts = this.parts;
    claimed(this.context, this.claim);
    try {
      this.#queueId = native.createQueue(this.queue, contextId, deviceId, cl.QUEUE_PROFILING_ENABLE);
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

  /** The number of bytes that a sub-buffer's origin must be a multiple of. */
  get alignment(): number {
    const { call } = current;
    this.#alignment ??= getDeviceInfo(this.device, cl.DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    begin(call);
    return this.#alignment;
  }

  /** Gives a card a mailbox. Until then small reads are ordinary ones, and no memory is pinned for them. */
  openMailbox(): void {
    if (this.mailbox !== undefined) return;
    const { call } = current;
    const isCard = !getDeviceInfo(this.device, cl.DEVICE_HOST_UNIFIED_MEMORY);
    begin(call);
    this.mailbox = isCard ? new Mailbox(this) : null;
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
    if (this.claim.open) return this.#queueId;
    throw failure(status.INVALID_CONTEXT, `the device has been released${whereReleased(this.claim)}`);
  }
}
