// Loads the addon and opens this module's engine. No driver is loaded until a call needs one.

import { loadBinary } from './binary.js';
import { keeper, weakly } from '../runtime/copy.js';
import { fromNative } from '../errors/errors.js';
import { hooks } from './hooks.js';
import type { Natives } from './natives.js';
import { withOwnResults } from '../runtime/realm.js';
import { scratch } from './exchange.js';

function load(): Natives {
  const binary = loadBinary();
  const calls = {
    scratch,
    makeError: weakly(fromNative),
    wake: weakly(() => hooks.wake()),
    recover: weakly((...request: Parameters<typeof hooks.recover>) => hooks.recover(...request)),
  };
  const engine = keeper.outsideAnyContext(() => binary.open(calls));
  keeper.closeWhenCollected(engine.close);
  return withOwnResults(engine);
}

/** Copied, because the addon's own object is a hash table to V8, and this one has a fixed shape. */
export const native: Natives = Object.freeze({ ...load() });
