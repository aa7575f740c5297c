// `opencl-napi/mocha`: the plugin for `mocha --require`.

import './core.js';

export { allowLeaks, mochaHooks } from './diagnostics/plugin.js';
