// `opencl-napi/mocha`: the plugin for `mocha --require`.

import './index.js';

export { allowLeaks, mochaHooks } from './diagnostics/plugin.js';
