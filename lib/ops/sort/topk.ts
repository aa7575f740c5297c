// The indices that order an array along an axis: all of them by a sort, or those of the best few by a selection in passes.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { elementFor } from '../../compute/arrays/elements.js';
import { checkAxis, shapeText } from '../../compute/arrays/shapes.js';
import type { ArgsortOptions, TopkOptions } from '../../compute/operations/types.js';
import { boolean, options, outOfRange, size } from '../../errors/check.js';
import { checkOrdered } from '../../expressions/accumulators.js';
import type { Tensor } from '../core/capture.js';
import { MOST_ROUNDS } from '../core/limits.js';
import { program } from '../core/program.js';
import { run } from '../core/run.js';
import { formula } from '../elementwise/formula.js';
import { contiguous, copy, copyOf } from '../map/copy.js';
import { map } from '../map/map.js';
import { checkIndices } from '../reduce/methods.js';
import { radixSort, rankingOptions } from './sort.js';
import cpuSource from './topk-cpu.cl';
import gpuSource from './topk-gpu.cl';
import common from './topk.cl';

/** Keys with their indices. Each has its axis last. */
type Ranked = readonly [keys: Tensor, indices: Tensor];

const INDEX = elementFor({ scalar: 'int' });
/** For more, it is as quick to sort. */
const MOST_KEPT = 64;
/** The keys of each item of a GPU's group. */
const RUN = 16;

/** A sorted copy of rows that are not empty. */
function sorted(rows: Tensor, isDescending: boolean): Ranked {
  const { graph, shape } = rows;
  const length = shape.at(-1) as number;
  const indices = map(graph, formula('i1'), { type: INDEX, shape: ['the rows', [rows.length / length, length]] });
  const { keys, values } = radixSort({ keys: copyOf(rows), values: indices.reshaped(shape) }, isDescending);
  return [keys, values as Tensor];
}

/** `keys` is contiguous. */
function select(keys: Tensor, indices: Tensor | null, k: number, isSmallest: boolean): Ranked {
  const { graph, element } = keys;
  const { isGpu, group } = graph.traits;
  const length = keys.shape.at(-1) as number;
  // Each of a CPU's keys may move all that are kept.
  const tileLength = isGpu ? RUN * group : Math.floor(MOST_ROUNDS / (k + 2));
  const tiles = Math.ceil(length / tileLength);
  const newLength = (tiles - 1) * k + Math.min(k, length - (tiles - 1) * tileLength);
  const [newKeys, newIndices] = [element, INDEX].map((it) => graph.empty(it, keys.shape.with(-1, newLength)));
  const specialised = rankingOptions(element, {
    files: [common, isGpu ? gpuSource : cpuSource],
    constants: { MOST_KEPT, RUN },
  });
  const pass = { length, newLength, tiles, tileLength, k, flip: isSmallest ? -1 : 0 };
  graph.launch(program(graph, specialised), 'top', (keys.length / length) * tiles, {
    pass,
    keys,
    indices,
    newKeys,
    newIndices,
  });
  return tiles > 1 ? select(newKeys, newIndices, k, isSmallest) : [newKeys, newIndices];
}

/** A whole tensor with the first `count` elements of each of `rows`, along `axis`. */
function placed(rows: Tensor, shape: readonly number[], axis: number, count: number): Tensor {
  const result = rows.graph.empty(rows.element, shape.with(axis, count));
  copy(rows.narrowed(shape.length - 1, 0, count), result.withAxisLast(axis));
  return result;
}

export function argsort(x: Tensor, axis: number, isDescending: boolean): Tensor {
  const { graph, shape } = x;
  if (x.length === 0) return graph.empty(INDEX, shape);
  const [, indices] = sorted(x.withAxisLast(axis), isDescending);
  return axis === shape.length - 1 ? indices : placed(indices, shape, axis, shape[axis]);
}

export function topk(x: Tensor, k: number, axis: number, isSmallest: boolean): Tensor[] {
  const { graph, element, shape } = x;
  const { isGpu, group } = graph.traits;
  if (x.length === 0 || k === 0) return [element, INDEX].map((it) => graph.empty(it, shape.with(axis, k)));
  const rows = x.withAxisLast(axis);
  // A GPU's group is wasted on a row that is much shorter than it.
  const isSorted = k > MOST_KEPT || (isGpu && 4 * shape[axis] <= group);
  const best = isSorted ? sorted(rows, !isSmallest) : select(contiguous(rows), null, k, isSmallest);
  return best.map((it) => (axis === shape.length - 1 && it.shape[axis] === k ? it : placed(it, shape, axis, k)));
}

function checkOrderedAxis({ element, shape }: ArrayData, given: unknown): number {
  const axis = checkAxis(given, shape);
  checkOrdered(element.scalar);
  checkIndices(shape[axis]);
  return axis;
}

export function argsortCall(x: ArrayData, settings: ArgsortOptions = {}): ArrayData {
  const { axis: given = -1, descending = false } = options(settings, 'the options', ['axis', 'descending']);
  const axis = checkOrderedAxis(x, given);
  const isDescending = boolean(descending, 'descending');
  const call = { key: `argsort ${axis} ${isDescending}`, inputs: [x] } as const;
  return run(x.stream, call, (_, [it]) => argsort(it, axis, isDescending))[0];
}

export function topkCall(
  x: ArrayData,
  count: unknown,
  settings: TopkOptions = {},
): { values: ArrayData; indices: ArrayData } {
  const { axis: given = -1, smallest = false } = options(settings, 'the options', ['axis', 'smallest']);
  const { shape } = x;
  const axis = checkOrderedAxis(x, given);
  const isSmallest = boolean(smallest, 'smallest');
  const k = size(count, 'k') + 0;
  if (k > shape[axis]) throw outOfRange('k', `at most ${shape[axis]} for the shape ${shapeText(shape)}`, k);
  const call = { key: `top ${k} ${axis} ${isSmallest}`, inputs: [x] } as const;
  const [values, indices] = run(x.stream, call, (_, [it]) => topk(it, k, axis, isSmallest));
  return { values, indices };
}
