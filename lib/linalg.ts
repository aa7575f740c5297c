// The bundle of the solvers, which `compute/operations/loader.ts` loads when one is first called.

// This keeps all that it shares with the other operations in their bundle.
import './operations.js';
import { markOwnCode } from './runtime/own-code.js';

export * from './ops/linalg/calls.js';

markOwnCode(endsOfFile);
