// The bundle that every entry point shares. `dist/index.js` exports its `api`.

import { markOwnCode } from './lifetime/own-code.js';
import * as everything from './index.js';

/** One object literal, which loads much faster than hundreds of assignments to `exports`. */
export const api: object = Object.setPrototypeOf(everything, Object.prototype);

markOwnCode(firstLineOfFile, () => new Error());
