// The way to the array operations. They live in `lib/ops/`, a bundle that is loaded when one is first called.

// eslint-disable-next-line no-restricted-imports
import type * as Operations from '../../operations.js';

let loaded: typeof Operations | undefined;

export function operations(): typeof Operations {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return (loaded ??= require('./ops.js') as typeof Operations);
}
