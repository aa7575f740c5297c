// `opencl-napi/node-opencl`: the same engine behind node-opencl's conventions.

import { markOwnCode } from './runtime/own-code.js';
import './core.js';
import * as constants from './api/constants.js';
import { commands } from './compat/commands.js';
import { statusConstants } from './compat/errors.js';
import { objects } from './compat/objects.js';
import { programs } from './compat/programs.js';
import { queries } from './compat/queries.js';

const unsigned = Object.fromEntries(Object.entries(constants).map(([name, value]) => [name, value >>> 0]));

/** node-opencl's functions and constants. It had no typings, so neither do they. */
const nodeOpencl: Record<string, unknown> = {
  ...unsigned,
  ...statusConstants,
  ...{ CL_VERSION_1_2: true, CL_VERSION_2_0: true },
  ...{ VERSION_1_0: 1, VERSION_1_1: 1, VERSION_1_2: 1, VERSION_2_0: 1, VERSION_2_1: 1, VERSION_2_2: 1 },
  ...{ size_CHAR: 1, size_SHORT: 2, size_INT: 4, size_LONG: 8, size_FLOAT: 4, size_DOUBLE: 8, size_HALF: 2 },
  ...queries,
  ...objects,
  ...programs,
  ...commands,
};

export default nodeOpencl;

markOwnCode(endsOfFile);
