// A filter holds room for every element until the host learns how many were kept. This bounds what those that are
// waiting hold together.

import { SCRATCH, type ArrayData } from '../../compute/arrays/array-data.js';
import { copyOf } from '../../compute/arrays/copies.js';
import type { OpenDevice } from '../../compute/device/open-device.js';
import { readElementSync } from '../../compute/transfers/transfers.js';
import { begin, current, OpenCLError } from '../../errors/errors.js';
import { limitsOf, rootOf } from '../../memory/limits.js';
import type { Started } from '../reduce/await-result.js';

/** What waiting filters may always hold, unless the device's own bound on pending memory is lower. */
const LEAST_ALLOWED = 64 * 2 ** 20;

interface Waiting {
  /** Oldest first. */
  readonly filters: Set<PendingFilter>;
  bytes: number;
}

const waitingOn = new WeakMap<OpenDevice, Waiting>();

export class PendingFilter {
  readonly #waiting: Waiting;
  readonly #bytes: number;
  /** The kept elements, if the room for the rest has been given back early. */
  #early: ArrayData | undefined;

  /** It owns `room`, and `counts`, whose last element will be the number that were kept. */
  constructor(
    private readonly room: ArrayData,
    private readonly counts: ArrayData,
  ) {
    const { owner, byteLength } = room.storage;
    this.#waiting = waitingOn.get(owner) ?? { filters: new Set(), bytes: 0 };
    waitingOn.set(owner, this.#waiting);
    this.#waiting.filters.add(this);
    this.#waiting.bytes += this.#bytes = byteLength;
  }

  get #last(): ArrayData {
    return this.counts.part(-1, this.counts.length);
  }

  /** A copy takes half as long again, so it is made only when it frees most of the memory. */
  #isWorthCopying(count: number): boolean {
    return (this.room.storage.owner.traits.checksBounds ? 1 : 3) * count < this.room.length;
  }

  #stopWaiting(): void {
    if (this.#waiting.filters.delete(this)) this.#waiting.bytes -= this.#bytes;
  }

  /** Waits for the count, and gives back the room that is not needed. */
  shrink(): void {
    this.#stopWaiting();
    try {
      const count = Number(readElementSync(this.#last));
      if (!this.#isWorthCopying(count)) return;
      // The result itself is made later, in the scope of its own call.
      this.#early = copyOf(this.room.stream, this.room.part(0, count), SCRATCH);
    } catch (error) {
      // Its own promise tells of a fault or a failure. Commands that wait for a user event are simply not waited for.
      if (error instanceof OpenCLError) return;
    }
    this.room.storage.release();
  }

  async result(read: Started['read']): Promise<ArrayData> {
    const { call } = current;
    let isResult = false;
    try {
      const count = Number((await read([this.#last]))[0]);
      const part = this.#early ?? this.room.part(0, count);
      begin(call);
      part.storage.checkLive('the array');
      if (this.#isWorthCopying(count)) return copyOf(part.stream, part);
      isResult = true;
      part.storage.byteLength = part.layout.byteLength;
      return part;
    } finally {
      this.#stopWaiting();
      for (const array of [this.counts, this.#early, isResult ? undefined : this.room]) array?.storage.release();
    }
  }
}

/** Like any call that is far ahead of the device, a filter of so many bytes may first wait for earlier ones. */
export function makeRoomForFilter(owner: OpenDevice, bytes: number): void {
  const waiting = waitingOn.get(owner);
  if (!waiting?.bytes) return;
  const allowed = Math.min(Math.max(LEAST_ALLOWED, 2 * bytes), limitsOf(rootOf(owner.device)).pending);
  for (const filter of waiting.filters) {
    if (waiting.bytes <= allowed) return;
    filter.shrink();
  }
}
