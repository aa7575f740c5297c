// `opencl-napi/mocha`: the plugin for `mocha --require`.

import './core.js';

export { allowLeaks } from './diagnostics/checks.js';
export { mochaHooks } from './diagnostics/mocha.js';
