// Loads the addon and opens this module's engine. No driver is loaded until a call needs one.

import { join } from 'node:path';
import { keeper, weakly } from './copy.js';
import { fromNative } from './errors.js';
import { hooks } from './hooks.js';
import type { Natives } from './natives.js';
import { withOwnResults } from './realm.js';
import { scratch } from './scratch.js';

function load(): Natives {
  const platform = `${process.platform}-${process.arch}`;
  const addon = { exports: {} as { open(hooks: object): Natives & { close(): void } } };
  try {
    process.dlopen(addon, join(__dirname, '..', 'prebuilds', platform, 'opencl-napi.node'));
  } catch (cause) {
    throw new Error(
      `opencl-napi could not load its binary for ${platform}. Releases carry binaries for Linux with glibc, macOS ` +
        'and Windows; anywhere else, install Rust and then install this package from its git repository, which ' +
        'builds one. In a checkout, run `npm run build`.',
      { cause },
    );
  }
  const calls = {
    scratch,
    makeError: weakly(fromNative),
    wake: weakly(() => hooks.wake()),
    recover: weakly((...request: Parameters<typeof hooks.recover>) => hooks.recover(...request)),
  };
  const engine = keeper.outsideAnyContext(() => addon.exports.open(calls));
  keeper.closeWhenCollected(engine.close);
  return withOwnResults(engine);
}

/** Copied, because the addon's own object is a hash table to V8, and this one has a fixed shape. */
export const native: Natives = Object.freeze({ ...load() });
