// The garbage collector, got without a command-line flag, and the sweep that must follow it.

import { native } from '../lifetime/addon.js';
import { builtin } from '../lifetime/builtin.js';
import { observer } from '../lifetime/observer.js';
import type { World } from './policy.js';

type Collect = (full: boolean) => void;
type V8Collect = (options?: { type: 'minor' }) => void;

export const tally = { collections: 0, fullCollections: 0, retries: 0 };

function borrowFromV8(): V8Collect | undefined {
  const [v8, vm] = [builtin('node:v8'), builtin('node:vm')];
  const look = (): V8Collect | undefined => vm.runInNewContext('globalThis.gc') as V8Collect | undefined;
  let gc = look();
  // The flag is the whole process's, so another thread may put it back between these two steps.
  for (let attempt = 0; !gc && attempt < 8; attempt++) {
    v8.setFlagsFromString('--expose-gc');
    try {
      gc = look();
    } finally {
      v8.setFlagsFromString('--no-expose-gc');
    }
  }
  return gc;
}

/** Where the runtime will not hand its collector over, the sweep alone finds what it has collected by itself. */
function findCollector(): Collect {
  const { Bun, gc: exposed } = globalThis as { Bun?: { gc(sync: boolean): void }; gc?: V8Collect };
  if (Bun) return () => Bun.gc(true);
  try {
    const gc = typeof exposed === 'function' ? exposed : borrowFromV8();
    if (gc) return (full) => (full ? gc() : gc({ type: 'minor' }));
  } catch {
    // As if there were none.
  }
  return () => {};
}

let collector: Collect | undefined;
/** Time that is no part of any collection's cost: finding the collector, and the driver's freeing, which is owed anyway. */
let excusedMs = 0;

function now(): number {
  const [seconds, nanoseconds] = process.hrtime();
  return seconds * 1e3 + nanoseconds / 1e6 - excusedMs;
}

/** A function of its own, so that no register of the caller's still holds the object. */
function dropCanary(): void {
  native.watchCanary({});
}

export const world: World = {
  now,
  weight: () => native.gauge().weight,
  collect(full) {
    if (!collector) {
      const started = now();
      collector = findCollector();
      excusedMs += now() - started;
    }
    observer?.happened(full ? 'full' : 'young');
    dropCanary();
    collector(full);
    const [sweepStarted, weight] = [now(), world.weight()];
    const worked = native.sweep(!full);
    if (world.weight() < weight) excusedMs += now() - sweepStarted;
    tally.collections++;
    if (full) tally.fullCollections++;
    observer?.swept();
    return worked;
  },
  guessFullMs: () => 2 + builtin('node:v8').getHeapStatistics().used_heap_size / 1e6,
};
