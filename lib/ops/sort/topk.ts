// The indices that order an array along an axis: all of them by a sort, or those of the best few by a selection. That cuts
// each row into blocks. The best k keys lie in the k blocks whose own best are best, so only those blocks are sorted.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { INDEX } from '../../compute/arrays/elements.js';
import { checkAxis, shapeText } from '../../compute/arrays/shapes.js';
import type { ArgsortOptions, TopkOptions } from '../../compute/operations/types.js';
import { boolean, options, outOfRange, size } from '../../errors/check.js';
import { checkOrdered } from '../../expressions/accumulators.js';
import type { Tensor } from '../core/capture.js';
import { CPU_TILE } from '../core/limits.js';
import { run } from '../core/run.js';
import { powerAbove } from '../elementwise/tiling.js';
import { asBits, contiguous, copy } from '../map/copy.js';
import { checkIndices } from '../reduce/methods.js';
import { sorter, sortRows, type Pairs } from './sort.js';
import source from './topk.cl';

/** With narrower blocks, it is as quick to sort. */
const LEAST_WIDTH = 3;
/** A GPU sorts so many keys for each compute unit in less time than a selection's launches take. */
const MOST_SORTED = 1024;
/** The keys that a GPU's item takes of a block, if the group has enough items. */
const RUN = 8;

/** Some of each row's keys, in their order and with their indices, among which are its best `k`. `keys` is contiguous. */
function candidatesOf(keys: Tensor, k: number, width: number, isSmallest: boolean): Pairs {
  const { graph, element, shape } = keys;
  const { isGpu, group } = graph.traits;
  const length = shape.at(-1) as number;
  const rows = keys.length / length;
  const program = sorter(keys, 0, { files: [source] });
  const lanes = Math.min(powerAbove(width / RUN), group);
  const perGroup = isGpu ? group / lanes : Math.max(Math.floor(CPU_TILE / width), 1);
  const launch = (kernel: string, perRow: number, arrays: Record<string, Tensor>): void => {
    const blocks = { length, width, perRow, count: rows * perRow, lanes, perGroup, flip: isSmallest ? -1 : 0 };
    graph.launch(program, kernel, Math.ceil(blocks.count / perGroup), { blocks, keys, ...arrays });
  };
  const bests = graph.empty(asBits(keys).element, [rows, Math.floor(length / width)]);
  launch('best_of_blocks', bests.shape[1], { bests });
  const best = sortRows({ keys: bests }, { isDescending: true, isIndexed: true, kept: k }).values as Tensor;
  const [newKeys, indices] = [element, INDEX].map((it) =>
    graph.empty(it, shape.with(-1, k * width + (length % width))),
  );
  launch('gather_blocks', k + 1, { chosen: sortRows({ keys: best }).keys, newKeys, indices });
  return { keys: newKeys, values: indices };
}

/** A whole tensor of this shape, which has the `rows` along `axis`. */
function placed(rows: Tensor, shape: readonly number[], axis: number): Tensor {
  const { slot } = rows.storage;
  if (axis === shape.length - 1 && slot.kind === 'scratch' && slot.bytes === rows.layout.byteLength) return rows;
  const result = rows.graph.empty(rows.element, shape);
  copy(rows, result.withAxisLast(axis));
  return result;
}

export function argsort(x: Tensor, axis: number, isDescending: boolean): Tensor {
  if (x.length === 0) return x.graph.empty(INDEX, x.shape);
  const { values } = sortRows({ keys: x.withAxisLast(axis) }, { isDescending, isIndexed: true });
  return placed(values as Tensor, x.shape, axis);
}

export function topk(x: Tensor, k: number, axis: number, isSmallest: boolean): Tensor[] {
  const { graph, element } = x;
  const { isGpu, computeUnits } = graph.traits;
  const shape = x.shape.with(axis, k);
  if (x.length === 0 || k === 0) return [element, INDEX].map((it) => graph.empty(it, shape));
  const rows = contiguous(x.withAxisLast(axis));
  // This makes the two sorts, of the blocks' bests and of the candidates, equally long.
  const width = Math.floor(Math.sqrt(x.shape[axis] / k));
  const isSorted = width < LEAST_WIDTH || (isGpu && x.length <= MOST_SORTED * computeUnits);
  const pairs = isSorted ? { keys: rows } : candidatesOf(rows, k, width, isSmallest);
  const { keys, values } = sortRows(pairs, { isDescending: !isSmallest, isIndexed: isSorted, kept: k });
  return [keys, values as Tensor].map((it) => placed(it, shape, axis));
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
