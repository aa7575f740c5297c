// A little pinned memory for the results of reductions and other tiny reads. A card's driver writes there directly,
// whereas a read into ordinary memory that must not block goes by way of one of its threads, which takes far longer.

import { native } from '../../addon/addon.js';
import { releaseClaims, type Claim } from '../../lifetime/claims.js';
import { Releaser } from '../../addon/natives.js';
import { retainById } from '../../addon/quick.js';
import type { OpenStream } from '../device/open-stream.js';
import { pin } from './pinned.js';

const SLOT_BYTES = 64;
const SLOTS = 64;

export class SmallReads {
  #claim: Claim | undefined;
  #free: Uint8Array[] = [];
  #taken = 0;

  /** Pins the memory, if the device is a card. Until then small reads are ordinary ones. */
  open(stream: OpenStream): void {
    if (this.#claim || stream.owner.traits.sharesHostMemory || !native.allowsExternalBuffers()) return;
    const { memory, claim } = pin(stream, SLOTS * SLOT_BYTES, false);
    this.#claim = claim;
    this.#free = Array.from({ length: SLOTS }, (_, slot) => new Uint8Array(memory, slot * SLOT_BYTES, SLOT_BYTES));
  }

  /** Gives the memory back, unless a read is using it. */
  close(): void {
    if (!this.#claim || this.#taken > 0) return;
    releaseClaims([this.#claim], Releaser.library);
    this.#claim = undefined;
    this.#free = [];
  }

  /** A slot for so many bytes, if there is one. */
  take(bytes: number): Uint8Array | undefined {
    if (bytes > SLOT_BYTES || this.#free.length === 0) return undefined;
    this.#taken++;
    return this.#free.pop();
  }

  /** A slot whose read has failed is not used again, since the driver may not be done with it. */
  giveBack(slot: Uint8Array, hasFailed: boolean): void {
    if (!hasFailed) this.#free.push(slot);
    this.#taken--;
  }

  /** Takes a reference, so that the slots outlive the device's release. Returns the function that gives it back. */
  keep(): () => void {
    const { id } = this.#claim as Claim;
    retainById(id);
    return () => native.releaseEach([id], Releaser.library);
  }
}
