// `opencl-napi/jest`: the plugin for Jest's `setupFilesAfterEnv`.

import './core.js';
import { installInJest } from './diagnostics/jest.js';

installInJest();

export { allowLeaks } from './diagnostics/checks.js';
