// Loads the addon and opens this module's engine. No driver is loaded until a call needs one.

import { loadBinary } from './binary.js';
import { keeper, weakly } from '../runtime/copy.js';
import { current, failure } from '../errors/errors.js';
import { PLATFORM_NOT_FOUND_KHR } from '../errors/status.js';
import { hooks } from './hooks.js';
import { ErrorClass, type Id, type Natives } from './natives.js';
import { withOwnResults } from '../runtime/realm.js';
import { exchange } from './exchange.js';

function fromNative(type: ErrorClass, why: string, status = 0, subject?: Id): Error {
  if (type === ErrorClass.range) return new RangeError(`${current.call}: ${why}`);
  if (type !== ErrorClass.opencl) return new Error(`${current.call}: ${why}`);
  if (status === PLATFORM_NOT_FOUND_KHR) return failure(status);
  return failure(status, subject === undefined ? why : why + hooks.whereReleased(subject));
}

function load(): Natives {
  const binary = loadBinary();
  const calls = {
    exchange,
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
