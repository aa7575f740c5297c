// `unique` sorts a copy, and numbers its runs of equal values with a scan. Once the host knows how many there are, a second
// graph scatters the first of each run to results of the right size.

import { SCRATCH, type ArrayData } from '../../compute/arrays/array-data.js';
import { INDEX, elementFor } from '../../compute/arrays/elements.js';
import type { Shape } from '../../compute/arrays/layout.js';
import type { UniqueOptions } from '../../compute/operations/everyday-types.js';
import { readElement } from '../../compute/transfers/transfers.js';
import { boolean, options } from '../../errors/check.js';
import { begin } from '../../errors/errors.js';
import { checkOrdered } from '../../expressions/accumulators.js';
import type { Capture, Tensor } from '../core/capture.js';
import { run } from '../core/run.js';
import { formula } from '../elementwise/formula.js';
import { scatter } from '../indexing/moves.js';
import { copyOf } from '../map/copy.js';
import { map } from '../map/map.js';
import { checkIndices } from '../reduce/methods.js';
import { scan } from '../scan/scan.js';
import { sortRows } from '../sort/sort.js';

const COUNT = elementFor({ scalar: 'long' });

export const indicesOf = (graph: Capture, shape: Shape): Tensor =>
  map(graph, formula('i'), { type: INDEX, shape: ['the array', shape] });

/** The sorted values, the number of each one's run, and if it is wanted the place that each came from. */
function numberRuns(x: Tensor, needsOrder: boolean): Tensor[] {
  const { graph, length } = x;
  const pairs = { keys: copyOf(x).reshaped([length]), values: needsOrder ? indicesOf(graph, [length]) : undefined };
  const { keys, values } = length === 0 ? pairs : sortRows(pairs, { isInPlace: true });
  const changes = graph.empty(INDEX, [length]);
  graph.zero(changes.part(0, 1));
  // NaNs are last, so whatever follows one is one too.
  const differs = formula('a != b && a == a', { a: keys.part(0, -1), b: keys.part(1, length) });
  map(graph, differs, { out: changes.part(1, length) });
  return [keys, scan(changes, { op: 'sum', axis: 0, isExclusive: false }), ...(values ? [values] : [])];
}

/** For each element, the number of its run if it begins that, and otherwise -1. */
function headsOf(runs: Tensor): Tensor {
  const { graph, length } = runs;
  const heads = graph.empty(INDEX, [length]);
  graph.zero(heads.part(0, 1));
  map(graph, formula('a != b ? b : -1', { a: runs.part(0, -1), b: runs.part(1, length) }), {
    out: heads.part(1, length),
  });
  return heads;
}

function countsOf(heads: Tensor, count: number): Tensor {
  const { graph, length } = heads;
  const starts = graph.empty(INDEX, [count + 1]);
  scatter(starts, 0, heads, indicesOf(graph, [length]));
  map(graph, formula('length', { length }), { out: starts.part(count, count + 1) });
  return map(graph, formula('b - a', { a: starts.part(0, count), b: starts.part(1, count + 1) }), { type: COUNT });
}

function scattered(shape: Shape, keys: Tensor, values: Tensor): Tensor {
  const out = keys.graph.empty(values.element, shape);
  scatter(out.reshaped([out.length]), 0, keys, values);
  return out;
}

export async function unique(x: ArrayData, settings: UniqueOptions = {}): Promise<Record<string, ArrayData>> {
  const { counts = false, inverse = false } = options(settings, 'the options', ['counts', 'inverse']);
  const hasCounts = boolean(counts, 'counts');
  const hasInverse = boolean(inverse, 'inverse');
  const { stream, shape, length } = x;
  checkOrdered(x.element.scalar);
  checkIndices(length + 1);
  const first = { key: `runs ${hasInverse}`, inputs: [x], leases: [SCRATCH, SCRATCH, SCRATCH] } as const;
  const held = run(stream, first, (_, [it]) => numberRuns(it, hasInverse));
  try {
    const count = length === 0 ? 0 : Number(await readElement(held[1].part(-1, length))) + 1;
    begin('unique');
    held[0].storage.checkLive('the array');
    const key = `unique ${count} ${hasCounts} ${shape.join()}`;
    const results = run(stream, { key, inputs: held }, (_, [sorted, runs, order]) => {
      const heads = headsOf(runs);
      return [
        scattered([count], heads, sorted),
        ...(hasCounts ? [countsOf(heads, count)] : []),
        ...(hasInverse ? [scattered(shape, order, runs)] : []),
      ];
    });
    return {
      values: results[0],
      ...(hasCounts && { counts: results[1] }),
      ...(hasInverse && { inverse: results[results.length - 1] }),
    };
  } finally {
    for (const { storage } of held) storage.release();
  }
}
