// The bundle that every entry point shares. `dist/index.js` exports its `api`.

import * as everything from './index.js';

/** One object literal, which loads much faster than hundreds of assignments to `exports`. */
export const api: object = Object.setPrototypeOf(everything, Object.prototype);

// V8 gives so large an object a fixed shape, and with it quick calls, only once it has been used as a prototype.
for (const name in Object.create(api)) if (name) break;
