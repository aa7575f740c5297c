// Keeps the plans of one `open()`'s Fourier transforms, least recently used first out. A plan is one buffer of tables.

import { cacheLimits } from '../../memory/caches.js';
import { newCache } from '../../runtime/cache.js';
import type { Storage } from '../arrays/storage.js';

export class PlanCache {
  bytes = 0;
  // The limits can change, so `trim` keeps to them.
  readonly #plans = newCache<Storage>(Number.MAX_SAFE_INTEGER, (plan) => {
    this.bytes -= plan.byteLength;
    plan.release();
  });

  get size(): number {
    return this.#plans.size;
  }

  trim(limit = cacheLimits.plans): void {
    while (this.size > limit || this.bytes > cacheLimits.planBytes) this.#plans.pop();
  }

  /** A reference to the plan that `key` stands for, which outlasts its eviction and is the caller's to release. */
  acquire(key: string, make: () => Storage): Storage {
    const found = this.#plans.get(key);
    if (found) return found.share();
    const plan = make();
    // One that is too large for the cache does not push the others out.
    if (plan.byteLength > cacheLimits.planBytes) return plan;
    this.#plans.set(key, plan);
    this.bytes += plan.byteLength;
    try {
      return plan.share();
    } finally {
      this.trim();
    }
  }
}
