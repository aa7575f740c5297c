// The way to the array operations. They live in `lib/ops/`, a bundle that is loaded when one is first called. The solvers
// have a bundle of their own.

/* eslint-disable no-restricted-imports, @typescript-eslint/no-require-imports */
import type * as Solvers from '../../linalg.js';
import type * as Operations from '../../operations.js';

let loaded: typeof Operations | undefined;
let loadedSolvers: typeof Solvers | undefined;

export function operations(): typeof Operations {
  return (loaded ??= require('./ops.js') as typeof Operations);
}

export function solvers(): typeof Solvers {
  return (loadedSolvers ??= require('./linalg.js') as typeof Solvers);
}
