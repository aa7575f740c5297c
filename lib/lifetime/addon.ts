// Loads the addon and opens this module's engine. No driver is loaded until a call needs one.

import { loadBinary } from './binary.js';
import { fromNative } from './errors.js';
import { hooks } from './hooks.js';
import type { Natives } from './natives.js';
import { scratch } from './scratch.js';

function load(): Natives {
  return loadBinary().open({
    scratch,
    makeError: fromNative,
    wake: () => hooks.wake(),
    recover: (...request: Parameters<typeof hooks.recover>) => hooks.recover(...request),
  });
}

/** Copied, because the addon's own object is a hash table to V8, and this one has a fixed shape. */
export const native: Natives = Object.freeze({ ...load() });
