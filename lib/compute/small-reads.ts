// A little pinned memory for the results of reductions and other tiny reads. A card's driver writes there directly,
// whereas a read into ordinary memory that must not block goes by way of one of its threads, which takes far longer.

import * as cl from '../api/constants.js';
import { pinDown } from '../api/memory.js';
import { native } from '../lifetime/addon.js';
import { hurry } from '../lifetime/deliveries.js';
import { Claim, releaseClaims } from '../lifetime/claims.js';
import { blankHandle, own } from '../lifetime/handle.js';
import { Direction, Releaser, type Id } from '../lifetime/natives.js';
import { newBuffer } from '../lifetime/quick.js';
import type { Workspace } from './open-device.js';

export const SLOT_BYTES = 64;
const SLOTS = 64;

export class Mailbox {
  readonly #free: Uint8Array[];
  readonly #claim: Claim;
  #reads = 0;

  constructor(home: Workspace) {
    const [buffer, bytes] = [blankHandle('mem'), SLOTS * SLOT_BYTES];
    const id = newBuffer(buffer, home.claim.id, cl.MEM_READ_WRITE | cl.MEM_ALLOC_HOST_PTR, bytes);
    this.#claim = new Claim(id, false).partOf(home.parts);
    own(buffer, id);
    const [mapping] = native.mapBuffer(
      home.unoccupied.queueId,
      undefined,
      undefined,
      id,
      true,
      cl.MAP_READ | cl.MAP_WRITE,
      0,
      bytes,
    );
    pinDown(mapping);
    this.#free = Array.from({ length: SLOTS }, (_, slot) => new Uint8Array(mapping, slot * SLOT_BYTES, SLOT_BYTES));
  }

  get hasRoom(): boolean {
    return this.#free.length > 0;
  }

  /** Gives the memory back unless a read is using it, and returns whether it did. */
  close(): boolean {
    if (this.#reads === 0) releaseClaims([this.#claim], Releaser.library);
    return this.#reads === 0;
  }

  readSync(home: Workspace, buffer: Id, at: number, into: Uint8Array): void {
    const part = this.#free[0].subarray(0, into.length);
    this.#reads++;
    try {
      native.transfer(home.queueId, undefined, undefined, Direction.read, buffer, true, at, part.length, part);
      into.set(part);
    } finally {
      this.#reads--;
    }
  }

  /** Reads at most `SLOT_BYTES`. A slot whose read fails is not used again, since the driver may not be done with it. */
  read(home: Workspace, buffer: Id, at: number, into: Uint8Array): Promise<void> {
    const slot = this.#free.pop() as Uint8Array;
    const part = slot.subarray(0, into.length);
    let ticket;
    this.#reads++;
    try {
      ticket = native.transferWatched(home.queueId, undefined, undefined, Direction.read, buffer, at, part);
    } catch (error) {
      this.#reads--;
      throw error;
    }
    hurry(ticket);
    return home.awaitTransfer(ticket).then(
      () => {
        into.set(part);
        this.#free.push(slot);
        this.#reads--;
      },
      (error: unknown) => {
        this.#reads--;
        throw error;
      },
    );
  }
}
