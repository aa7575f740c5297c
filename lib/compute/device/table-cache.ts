// Keeps the plans of one `open()`'s Fourier transforms, least recently used first out.

import { cacheLimits } from '../../memory/caches.js';
import { newCache } from '../../runtime/cache.js';
import type { Storage } from '../arrays/storage.js';

/** A plan has one buffer of tables, which its commands only read. */
export interface CachedPlan {
  readonly storage: Storage;
}

export class PlanCache {
  bytes = 0;
  // The limits can change, so `trim` keeps to them.
  readonly #plans = newCache<CachedPlan>(Number.MAX_SAFE_INTEGER, (plan) => this.#evict(plan));
  /** A lack of memory can evict the very plan whose transform wanted it. */
  readonly #inUse = new Map<CachedPlan, { isEvicted: boolean }>();

  get size(): number {
    return this.#plans.size;
  }

  #evict(plan: CachedPlan): void {
    this.bytes -= plan.storage.byteLength;
    const use = this.#inUse.get(plan);
    if (use) use.isEvicted = true;
    else plan.storage.release();
  }

  trim(limit = cacheLimits.plans): void {
    while (this.size > limit || this.bytes > cacheLimits.planBytes) this.#plans.pop();
  }

  /** Runs `work` with the plan that `key` stands for. Commands that use an evicted one still run. */
  use<Plan extends CachedPlan>(key: string, make: () => Plan, work: (plan: Plan) => void): void {
    const found = this.#plans.get(key) as Plan | undefined;
    const plan = found ?? make();
    // One that is too large for the cache does not push the others out.
    const use = { isEvicted: plan.storage.byteLength > cacheLimits.planBytes };
    this.#inUse.set(plan, use);
    try {
      if (!found && !use.isEvicted) {
        this.#plans.set(key, plan);
        this.bytes += plan.storage.byteLength;
        this.trim();
      }
      work(plan);
    } finally {
      this.#inUse.delete(plan);
      if (use.isEvicted) plan.storage.release();
    }
  }
}
