// `opencl-napi/testing`: leak checks for any test runner.

import './core.js';

export { assertNoLeaks } from './diagnostics/assert.js';
export { allowLeaks, beginLeakCheck } from './diagnostics/checks.js';
export type { Leak } from './diagnostics/leaks.js';
