// `unique` sorts, and filters the places at which a run of equal values ends. Once the host knows how many there are, a
// second graph makes results of the right size.

import { SCRATCH, type ArrayData } from '../../compute/arrays/array-data.js';
import { INDEX, elementFor } from '../../compute/arrays/elements.js';
import type { Shape } from '../../compute/arrays/layout.js';
import type { UniqueOptions } from '../../compute/operations/everyday-types.js';
import { boolean, options } from '../../errors/check.js';
import { begin } from '../../errors/errors.js';
import { checkOrdered } from '../../expressions/accumulators.js';
import type { Tensor } from '../core/capture.js';
import { run } from '../core/run.js';
import { formula, type Formula } from '../elementwise/formula.js';
import { compact } from '../filter/filter.js';
import { gatherWithin, scatter } from '../indexing/moves.js';
import { contiguous, copy } from '../map/copy.js';
import { map } from '../map/map.js';
import { start } from '../reduce/await-result.js';
import { checkIndices } from '../reduce/methods.js';
import { scan } from '../scan/scan.js';
import { sortRows } from '../sort/sort.js';

const COUNT = elementFor({ scalar: 'long' });

/** For each sorted value but the last, whether it ends its run. NaNs are last, so whatever follows one is one too. */
const endsRun = (sorted: Tensor): Formula =>
  formula('a != b && a == a', { a: sorted.part(0, -1), b: sorted.part(1, sorted.length) });

/** The sorted values, what `compact` gives for the ends of their runs, and if it is wanted the place that each came from. */
function findRuns(x: Tensor, isIndexed: boolean): Tensor[] {
  const { keys, values } = sortRows({ keys: contiguous(x).reshaped([x.length]) }, { isIndexed });
  return [keys, ...compact(x.graph, [x.length - 1], endsRun(keys)), ...(values ? [values] : [])];
}

function valuesOf(sorted: Tensor, ends: Tensor): Tensor {
  const out = sorted.graph.empty(sorted.element, [ends.length + 1]);
  copy(sorted.part(0, 1), out.part(0, 1));
  gatherWithin(sorted.part(1, sorted.length), ends, out.part(1, out.length));
  return out;
}

function countsOf({ graph, length }: Tensor, ends: Tensor): Tensor {
  const bounds = map(graph, formula('i == 0 ? -1 : length - 1', { length }), {
    type: INDEX,
    shape: ['the bounds', [ends.length + 2]],
  });
  copy(ends, bounds.part(1, -1));
  return map(graph, formula('b - a', { a: bounds.part(0, -1), b: bounds.part(1, bounds.length) }), { type: COUNT });
}

/** The number of each value's run, at the place that the value came from. */
function inverseOf(sorted: Tensor, order: Tensor, shape: Shape): Tensor {
  const { graph, length } = sorted;
  const [changes, out] = [[length], shape].map((sizes) => graph.empty(INDEX, sizes));
  graph.zero(changes.part(0, 1));
  map(graph, endsRun(sorted), { out: changes.part(1, length) });
  scatter(out.reshaped([length]), 0, order, scan(changes, { op: 'sum', axis: 0, isExclusive: false }));
  return out;
}

export async function unique(x: ArrayData, settings: UniqueOptions = {}): Promise<Record<string, ArrayData>> {
  const { counts = false, inverse = false } = options(settings, 'the options', ['counts', 'inverse']);
  const hasCounts = boolean(counts, 'counts');
  const hasInverse = boolean(inverse, 'inverse');
  const { stream, shape, length } = x;
  checkOrdered(x.element.scalar);
  checkIndices(length + 1);
  const named = (results: ArrayData[]): Record<string, ArrayData> => ({
    values: results[0],
    ...(hasCounts && { counts: results[1] }),
    ...(hasInverse && { inverse: results[results.length - 1] }),
  });
  const key = `unique ${hasCounts} ${hasInverse}`;
  if (length === 0)
    return named(
      run(stream, { key, inputs: [x] }, (graph) => [
        graph.empty(x.element, [0]),
        ...(hasCounts ? [graph.empty(COUNT, [0])] : []),
        ...(hasInverse ? [graph.empty(INDEX, shape)] : []),
      ]),
    );
  const first = { key: `runs ${hasInverse}`, inputs: [x], leases: [SCRATCH, SCRATCH, SCRATCH, SCRATCH] } as const;
  const { results: held, read } = start(stream, first, (_, [it]) => findRuns(it, hasInverse));
  try {
    const [sorted, room, totals, order] = held;
    const [count] = await read([length > 1 ? totals.part(-1, totals.length) : sorted]);
    begin('unique');
    sorted.storage.checkLive('the array');
    const inputs = [sorted, room.part(0, length > 1 ? Number(count) : 0), order] as const;
    return named(
      run(stream, { key: `${key} ${shape.join()}`, inputs }, (_, [keys, ends, places]) => [
        valuesOf(keys, ends),
        ...(hasCounts ? [countsOf(keys, ends)] : []),
        ...(hasInverse ? [inverseOf(keys, places, shape)] : []),
      ]),
    );
  } finally {
    for (const { storage } of held) storage.release();
  }
}
