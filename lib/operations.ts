// The bundle of the array operations, which `compute/operations/loader.ts` loads when one is first called.

import type { Operations } from './compute/operations/loader.js';
// This keeps all that the two bundles share in that one.
import './core.js';
import { markOwnCode } from './runtime/own-code.js';
import { dot, reduceArray } from './ops/reduce/array-reductions.js';
import { fft } from './ops/fft/fft.js';
import { filter } from './ops/filter/filter.js';
import { copyStrided, map } from './ops/map/map.js';
import { matmul } from './ops/matmul/matmul.js';
import { random } from './ops/random/random.js';
import { reduce } from './ops/reduce/reduce.js';
import { scan } from './ops/scan/scan.js';
import { sort } from './ops/sort/sort.js';
import { argsort, topk } from './ops/sort/topk.js';

export const operations: Operations = {
  copyStrided,
  map,
  matmul,
  reduce,
  random,
  reduceArray,
  dot,
  fft,
  scan,
  filter,
  sort,
  argsort,
  topk,
};

markOwnCode(firstLineOfFile, () => new Error());
