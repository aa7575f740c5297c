// The array operations. This is a bundle of its own, which `compute/operations.ts` loads when one is first called.

import { markOwnCode } from '../lifetime/own-code.js';
import '../core.js';

export { filter } from './filter.js';
export { map } from './map.js';
export { Philox } from './random.js';
export { dot, indexOfExtreme, reduce, reduceArray } from './reduce.js';
export { scan } from './scan.js';
export { sort } from './sort.js';

markOwnCode(firstLineOfFile, () => new Error());
