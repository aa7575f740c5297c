import { throwIfFailed } from '../api/event.js';
import { native } from '../lifetime/addon.js';
import { Claim, Claims, releaseClaims } from '../lifetime/claims.js';
import { awaitDeliveries } from '../lifetime/deliveries.js';
import { failure, whereReleased } from '../lifetime/errors.js';
import { releaseAtExit } from '../lifetime/exit.js';
import { blankHandle, claimed, idOf, own, type Device, type Handle } from '../lifetime/handle.js';
import { Releaser, type Id, type Ticket } from '../lifetime/natives.js';
import * as status from '../lifetime/status.js';

/** What the objects of one `open()` share. */
export class Workspace {
  readonly context = blankHandle('context');
  readonly queue = blankHandle('queue');
  /** The context's claim. Its parts are all else that was made here. */
  readonly claim: Claim;
  readonly parts = new Claims();
  /** The bytes of host copies that may still be waiting to go to the device. */
  staged = 0;
  readonly #queueId: Id;

  constructor(readonly device: Device) {
    const deviceId = idOf(device, 'device');
    releaseAtExit();
    const [contextId] = native.createContext(this.context, undefined, undefined, [deviceId], undefined, false);
    this.claim = new Claim(contextId);
    this.claim.parts = this.parts;
    claimed(this.context, this.claim);
    try {
      this.#queueId = native.createQueue(this.queue, contextId, deviceId, 0);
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
