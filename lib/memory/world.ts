// The real world that the pacer runs in: V8, the event loop and the addon.

import { native } from '../addon/addon.js';
import { builtin } from '../runtime/builtin.js';
import { keeper, nextTick, now, setImmediate } from '../runtime/copy.js';
import { observer } from '../lifetime/observer.js';
import { collectGarbage } from './collector.js';
import type { World } from './pacer.js';

export const tally = { collections: 0, fullCollections: 0, retries: 0 };

let turnBegan: number | undefined;
/** Finalizers have had their turn by the immediate that follows its callback. */
let fullCollections: FinalizationRegistry<() => void> | undefined;

export const world: World = {
  now,
  weight: () => native.gauge().weight,
  heapBytes: () => builtin('node:v8').getHeapStatistics().used_heap_size,
  collect(full) {
    observer?.happened(full ? 'full' : 'young');
    const pauseMs = collectGarbage(full);
    const hasMetFull = native.hasCollectedFully();
    // What V8's own full collections have found would otherwise wait for finalizers, which a loop never lets run.
    const survivors = native.sweep(!full && !hasMetFull);
    tally.collections++;
    if (full) tally.fullCollections++;
    if (full) keeper.closeCollectedCopies();
    observer?.swept();
    return { survivors, pauseMs, hasMetFull };
  },
  mark(onMarked) {
    // The running code may yet prove to be a long loop, where marking would keep all that the loop made meanwhile.
    nextTick(() => {
      fullCollections ??= new FinalizationRegistry((callback) => setImmediate(callback).unref());
      // V8 makes a symbol in the old generation, so only a full collection finds it.
      fullCollections.register(Symbol(), onMarked);
      native.startIncrementalCollection();
    });
  },
  msWithoutTurn() {
    if (turnBegan !== undefined) return now() - turnBegan;
    turnBegan = now();
    setImmediate(() => (turnBegan = undefined)).unref();
    return 0;
  },
  arm: ({ bytes, overhead }) => native.armGauge(bytes, overhead),
};
