import { SCRATCH, type ArrayData } from '../../compute/arrays/array-data.js';
import { elementFor } from '../../compute/arrays/elements.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { run } from '../core/run.js';
import { formula } from '../elementwise/formula.js';
import { copy } from './copy.js';
import { map } from './map.js';

/** A new error flag, which is set if any of these is. */
export function mergedFlags(stream: OpenStream, flags: readonly ArrayData[]): ArrayData {
  return run(stream, { key: 'flags', inputs: flags, leases: [SCRATCH] }, (graph, [first, ...others]) => {
    const out = graph.empty(elementFor({ scalar: 'int' }), [1]);
    if (first) copy(first, out);
    else graph.zero(out);
    for (const other of others) map(graph, formula('max(a, b)', { a: out, b: other }), { out });
    return out;
  })[0];
}
