// The bundle of the array operations, which `compute/operations/loader.ts` loads when one is first called. The method of
// each name in `compute/operations/methods.ts` calls its export here.

// This keeps all that the two bundles share in that one.
import './core.js';
import { markOwnCode } from './runtime/own-code.js';

export { arange, astype, eye, full, linspace } from './ops/create/create.js';
export { fft, ifft, irfft, rfft } from './ops/fft/fft.js';
export { filterCall as filter } from './ops/filter/filter.js';
export { putCall as put } from './ops/indexing/put.js';
export { takeCall as take } from './ops/indexing/take.js';
export { concat, stack } from './ops/join/join.js';
export { pad } from './ops/join/pad.js';
export { broadcast, copyRun } from './ops/map/copy.js';
export { newFlagPage } from './ops/map/error-flags.js';
export { mapCall as map } from './ops/map/map.js';
export { matmulCall as matmul } from './ops/matmul/matmul.js';
export { random } from './ops/random/random.js';
export { argmax, argmin, dot, max, mean, min, sum } from './ops/reduce/methods.js';
export { reduceCall as reduce } from './ops/reduce/call.js';
export { scanCall as scan } from './ops/scan/scan.js';
export { nonzero } from './ops/search/nonzero.js';
export { searchsorted } from './ops/search/searchsorted.js';
export { unique } from './ops/search/unique.js';
export { sortCall as sort } from './ops/sort/sort.js';
export { argsortCall as argsort, topkCall as topk } from './ops/sort/topk.js';
export { histogram } from './ops/statistics/histogram.js';
export { median, quantile } from './ops/statistics/quantile.js';
export { std, variance as var } from './ops/statistics/variance.js';

markOwnCode(endsOfFile);
