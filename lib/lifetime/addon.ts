// Loads the addon and opens this module's engine. No driver is loaded until a call needs one.

import { join } from 'node:path';
import { fromNative } from './errors.js';
import type { Id, Natives } from './natives.js';

/** What the addon calls back. The layers above fill these in. */
export const hooks = {
  /** The driver has news, or there is work to watch. */
  wake: (): void => {},
  /** A call needs memory: returns whether to run it again. A `status` of 0 asks leave before the driver is tried. */
  recover: (status: number, _failures: number, _context: Id, _bytes: number): boolean => status === 0,
};

/** Carries values that would be slow to pass as arguments. It holds nothing from one call to the next. */
export const scratch = new Uint8Array(1 << 16);
export const scratchView = new DataView(scratch.buffer);
export const scratchNumbers = new Float64Array(scratch.buffer);

function load(): Natives {
  const platform = `${process.platform}-${process.arch}`;
  const addon = { exports: {} as { open(hooks: object): Natives } };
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
  return addon.exports.open({
    scratch,
    makeError: fromNative,
    wake: () => hooks.wake(),
    recover: (...request: Parameters<typeof hooks.recover>) => hooks.recover(...request),
  });
}

/** Copied, because the addon's own object is a hash table to V8, and this one has a fixed shape. */
export const native: Natives = Object.freeze({ ...load() });

/** Who gives a reference back, as the addon numbers them. */
export const RELEASERS = ['program', 'scope', 'collector', 'exit', 'library'] as const;
export type Releaser = (typeof RELEASERS)[number];
