// What `opencl-napi/vitest` calls. Vitest can be imported only from an ES module, which the build writes.

import './core.js';

export { allowLeaks } from './diagnostics/checks.js';
export { installInVitest } from './diagnostics/vitest.js';
