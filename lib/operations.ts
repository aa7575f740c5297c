// The bundle of the array operations, which `compute/operations.ts` loads when one is first called.

import type { Operations } from './compute/operations.js';
// This keeps all that the two bundles share in that one.
import './core.js';
import { markOwnCode } from './runtime/own-code.js';
import { filter } from './ops/filter.js';
import { map } from './ops/map.js';
import { random } from './ops/random.js';
import { dot, indexOfExtreme, reduce, reduceArray } from './ops/reduce.js';
import { scan } from './ops/scan.js';
import { sort } from './ops/sort.js';

export const operations: Operations = { map, reduce, random, reduceArray, indexOfExtreme, dot, scan, filter, sort };

markOwnCode(firstLineOfFile, () => new Error());
