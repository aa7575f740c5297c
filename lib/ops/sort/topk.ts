// The indices that order an array along an axis: all of them, or those of the best few.

import { allocate, prepared, withScratch, type ArrayData } from '../../compute/arrays/array-data.js';
import { PublicArray } from '../../compute/arrays/array.js';
import { copy, withContiguous, withCopy } from '../../compute/arrays/copies.js';
import { elementFor } from '../../compute/arrays/elements.js';
import type { ArgsortOptions, TopkOptions } from '../../compute/operations/types.js';
import { checkAxis, shapeText } from '../../compute/arrays/shapes.js';
import { withAxisLast } from '../../compute/arrays/views.js';
import { boolean, options, outOfRange, size } from '../../errors/check.js';
import { checkOrdered } from '../../expressions/accumulators.js';
import { checkIndices } from '../reduce/array-reductions.js';
import { map } from '../map/map.js';
import { planFor, programFor, type Plan } from '../core/programs.js';
import rank from './rank.cl';
import { place, run, type Job } from '../core/run.js';
import { keyMacros, sortRows } from './sort.js';
import source from './topk.cl';

/** Keys with their indices. Each has its axis last. */
type Ranked = readonly [keys: ArrayData, indices: ArrayData];

const INDEX = elementFor({ scalar: 'int' });
/** For more, it is as quick to sort. */
const MOST_KEPT = 64;

/** Runs `work` with a sorted copy of `rows`. */
function withSorted(rows: ArrayData, isDescending: boolean, work: (sorted: Ranked) => void): void {
  const { stream, shape, length } = rows;
  withCopy(stream, rows, (keys) =>
    withScratch(stream, INDEX, shape, (indices) => {
      map(
        stream,
        'i1',
        {},
        {
          out: new PublicArray(
            indices.reshaped([length / (shape.at(-1) as number), shape.at(-1) as number]),
            true,
          ) as never,
        },
      );
      sortRows(keys, indices, isDescending);
      work([keys, indices]);
    }),
  );
}

export function argsort(x: ArrayData, settings: ArgsortOptions = {}): ArrayData {
  const { axis: given = -1, descending = false } = options(settings, 'the options', ['axis', 'descending']);
  const axis = checkAxis(given, x.shape);
  const isDescending = boolean(descending, 'descending');
  checkOrdered(x.element.scalar);
  checkIndices(x.shape[axis]);
  return prepared(allocate(x.stream, INDEX, x.shape), (out) => {
    if (x.length > 0)
      withSorted(withAxisLast(x, axis), isDescending, ([, indices]) => copy(indices, withAxisLast(out, axis)));
  });
}

function planTop({ storage: { owner }, element }: ArrayData): Plan {
  return planFor(owner, `top ${element.scalar}`, () => ({
    name: 'top',
    files: [rank, source],
    macros: { ...keyMacros(element), MOST_KEPT },
    tile: ({ group }) => 16 * group,
  }));
}

/** `keys` is contiguous. */
function select(
  job: Job,
  keys: ArrayData,
  indices: ArrayData | null,
  k: number,
  isSmallest: boolean,
  work: (best: Ranked) => void,
): void {
  const length = keys.shape.at(-1) as number;
  const rows = keys.length / length;
  // Each of a CPU's keys may move all that are kept, and Rusticl 22.3 on llvmpipe ends an item's loops after 65,535 rounds.
  const tile = job.program.group === 1 ? Math.floor(60000 / (k + 2)) : job.program.tile;
  const tiles = Math.ceil(length / tile);
  const shape = keys.shape.with(-1, (tiles - 1) * k + Math.min(k, length - (tiles - 1) * tile));
  job.withScratch(keys.element, shape, (newKeys) =>
    job.withScratch(INDEX, shape, (newIndices) => {
      const sizes = [length, tiles, tile, shape.at(-1) as number, k, Number(isSmallest)];
      job.launch('top', rows * tiles, [...sizes, ...place(keys), indices, newKeys, newIndices]);
      if (tiles > 1) select(job, newKeys, newIndices, k, isSmallest, work);
      else work([newKeys, newIndices]);
    }),
  );
}

export function topk(
  x: ArrayData,
  count: unknown,
  settings: TopkOptions = {},
): { values: ArrayData; indices: ArrayData } {
  const { axis: given = -1, smallest = false } = options(settings, 'the options', ['axis', 'smallest']);
  const { stream, element, shape } = x;
  const axis = checkAxis(given, shape);
  checkOrdered(element.scalar);
  const isSmallest = boolean(smallest, 'smallest');
  const k = size(count, 'k') + 0;
  if (k > shape[axis]) throw outOfRange('k', `at most ${shape[axis]} for the shape ${shapeText(shape)}`, k);
  checkIndices(shape[axis]);
  const rows = withAxisLast(x, axis);
  const find = (results: Ranked): void => {
    const first = rows.shape.map((it, at) => ({ begin: 0, step: 1, count: at === shape.length - 1 ? k : it }));
    const keep = (best: Ranked): void =>
      best.forEach((it, at) => copy(it.viewed(it.layout.pick(first)), withAxisLast(results[at], axis)));
    const group = k <= MOST_KEPT ? programFor(stream.owner, planTop(x)).group : 0;
    // A GPU's group is wasted on a row that is much shorter than it.
    if (group !== 1 && (k > group || 4 * shape[axis] <= group)) return withSorted(rows, !isSmallest, keep);
    withContiguous(rows, (keys) => run(stream, planTop(x), (job) => select(job, keys, null, k, isSmallest, keep)));
  };
  let indices!: ArrayData;
  const values = prepared(allocate(stream, element, shape.with(axis, k)), (keys) => {
    indices = prepared(allocate(stream, INDEX, keys.shape), (places) => keys.length > 0 && find([keys, places]));
  });
  return { values, indices };
}
