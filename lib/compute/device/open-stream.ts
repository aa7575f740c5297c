import * as cl from '../../api/constants.js';
import { throwIfFailed } from '../../api/event.js';
import { native } from '../../addon/addon.js';
import { Claim } from '../../lifetime/claims.js';
import { awaitDeliveries } from '../../lifetime/deliveries.js';
import { blankHandle, claimed, idOf, own } from '../../lifetime/handle.js';
import type { Id, Ticket } from '../../addon/natives.js';
import type { OpenDevice } from './open-device.js';

/** A queue of an open device. */
export class OpenStream {
  readonly queue = blankHandle('queue');
  readonly claim: Claim;
  /** The bytes that were copied aside on the host, and may still be waiting to go to the device. */
  bytesAside = 0;

  /** `isOwed` is false for the queues that the library makes for itself, which are never leaks. */
  constructor(
    readonly owner: OpenDevice,
    isOwed: boolean,
  ) {
    // Any `open()` can be profiled, and most drivers take this bit only as the queue is made.
    const id = native.createQueueBeside(
      this.queue,
      owner.claim.id,
      idOf(owner.device, 'device'),
      cl.QUEUE_PROFILING_ENABLE,
    );
    this.claim = new Claim(id, isOwed).partOf(owner.parts);
    if (isOwed) claimed(this.queue, this.claim);
    else own(this.queue, id);
    native.timeOnDemand(id);
  }

  /** The arrays of a stream that has been released carry on with the device's own queue. */
  get queueId(): Id {
    if (this.claim.open) return this.claim.id;
    this.owner.checkOpen();
    return this.owner.defaultStream.claim.id;
  }

  /** A stream with nothing on it. */
  idleOrSide(): OpenStream {
    return native.isIdle(this.queueId) ? this : this.owner.sideStream;
  }

  /** Waits for commands that come after all that this stream has been given so far. */
  whenEnded(tickets: readonly Ticket[]): Promise<void> {
    const { bytesAside } = this;
    return awaitDeliveries(tickets, (outcome) => {
      throwIfFailed(outcome);
      this.bytesAside = Math.max(0, this.bytesAside - bytesAside);
    });
  }
}
