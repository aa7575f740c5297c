// The bundle that every entry point shares. `dist/index.js` exports its `api`.

import { markOwnCode } from './runtime/own-code.js';
import { operations } from './compute/operations/loader.js';
import * as everything from './index.js';
import { loadEveryBuiltin } from './runtime/builtin.js';
import { isSandboxed } from './runtime/copy.js';

// This puts the running checks in this bundle, which is the one that outlasts Jest's `resetModules`.
export { allowLeaks } from './diagnostics/checks.js';

// A sandbox's `require` stops working when its test file ends, and after a reset it loads another copy.
if (isSandboxed) loadEveryBuiltin();

/** `dist/index.js` calls this, since the operations' bundle needs this one's exports. */
export function finishLoading(): void {
  if (isSandboxed) operations();
}

/** One object literal, which loads much faster than hundreds of assignments to `exports`. */
export const api: object = Object.setPrototypeOf(everything, Object.prototype);

markOwnCode(endsOfFile);
