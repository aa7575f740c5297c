// Applies `trigger` and `high` to one device. This module is pure.

import type { Pacer } from './pacer.js';

/** In bytes, with `Infinity` for none. */
export interface Limits {
  trigger: number;
  /** The usage below which the trigger is armed again. */
  rearm: number;
  high: number;
  max: number;
}

export interface Usage {
  /** What the process holds on the device. */
  bytes(): number;
  /** Hands the driver what has been released but is still pooled or pending. */
  drain(): void;
}

/** Crossings of the trigger that may free nothing before the time budget applies to them. */
const FREE_MISSES = 3;

export class Limiter {
  #armed = true;
  #triggerMisses = 0;
  /** Above `high`, the level at which to try again, and how far that moved last time. */
  #retryAbove = 0;
  #backoff = 0;

  constructor(
    private readonly pacer: Pacer,
    private readonly usage: Usage,
  ) {}

  #collect(full: boolean): void {
    if (full) this.pacer.collectFully();
    else this.pacer.collectYoung();
    this.usage.drain();
  }

  onRequest(bytes: number, { trigger, rearm, high }: Limits): void {
    const level = (): number => this.usage.bytes() + bytes;
    const before = level();
    let collectedFully = false;
    if (this.usage.bytes() < rearm) this.#armed = true;
    if (before > trigger && this.#armed) {
      collectedFully = this.#triggerMisses < FREE_MISSES || this.pacer.hasBudget();
      if (collectedFully) this.#collect(true);
      this.#triggerMisses = level() < before ? 0 : this.#triggerMisses + 1;
      this.#armed = level() <= rearm;
    }
    if (level() > Math.max(high, this.#retryAbove)) {
      if (!collectedFully) this.#collect(false);
      if (!collectedFully && level() > high && before - level() < bytes) this.#collect(true);
      this.#backoff = level() < before ? 0 : Math.max(2 * this.#backoff, bytes);
      // Even a collection that freed something is not worth repeating for every small request.
      this.#retryAbove = level() > high ? level() + Math.max(this.#backoff, high / 256) : 0;
    } else if (level() <= high / 2) {
      this.#retryAbove = this.#backoff = 0;
    }
  }

  /** The level above which `onRequest` has something to do, and the usage below which its state is out of date. */
  thresholds({ trigger, rearm, high, max }: Limits): [above: number, below: number] {
    const above = Math.min(max, this.#armed ? trigger : Infinity, Math.max(high, this.#retryAbove));
    return [above, Math.max(this.#armed ? 0 : rearm, this.#retryAbove > 0 ? high / 2 : 0)];
  }
}
