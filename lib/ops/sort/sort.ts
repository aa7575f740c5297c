// A stable least-significant-digit radix sort, which takes a byte at a time and moves the keys to a spare array and back.
// `radix.cl` says how a pass works. Short rows take a rank sort instead.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { usableArray } from '../../compute/arrays/array.js';
import { elementFor, type Element } from '../../compute/arrays/elements.js';
import { checkAxis, checkSameShape } from '../../compute/arrays/shapes.js';
import type { Traits } from '../../compute/device/traits.js';
import type { SortOptions } from '../../compute/operations/types.js';
import { boolean, options, outOfRange } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { checkOrdered } from '../../expressions/accumulators.js';
import { isFloatScalar } from '../../expressions/element-types.js';
import type { Tensor } from '../core/capture.js';
import { CPU_TILE } from '../core/limits.js';
import { BITS, program, type ProgramOptions } from '../core/program.js';
import { run } from '../core/run.js';
import { contiguous, copy } from '../map/copy.js';
import counting from '../scan/counting.cl';
import groupScan from '../scan/group-scan.cl';
import { scan } from '../scan/scan.js';
import cpuSource from './radix-cpu.cl';
import gpuSource from './radix-gpu.cl';
import radix from './radix.cl';
import rankSort from './rank-sort.cl';
import rank from './rank.cl';

/** Keys, and values of the same shape that move with them. */
export interface Pairs {
  readonly keys: Tensor;
  readonly values?: Tensor | undefined;
}

const FRACTION_BITS: Readonly<Record<number, number>> = { 2: 10, 4: 23, 8: 52 };
const DIGITS = 256;
/** The kernels hold places in 32 bits. */
const MOST_KEYS = 2 ** 32 - 1;
/** With more keys for each item, too few groups run at once on a GPU. */
const LONGEST_RUN = 31;
/** Up to this length, comparing every pair of a row's keys is quicker than a pass. */
const LONGEST_SHORT_ROW = { cpu: 128, gpu: 1024 };
/** The keys of such rows that one group places. */
const RANKED_PER_GROUP = 256;

/** A tile whose pairs, of so many bytes, fit in local memory beside the counters. Each item has an odd number. */
function tileFor({ isGpu, group, localBytes }: Traits, bytes: number): number {
  if (!isGpu) return 2 * CPU_TILE;
  // The counters and their scan take less than twelve words for each item. Each digit has a word, and a driver keeps some.
  const room = localBytes - 12 * 4 * group - 4 * DIGITS - 256;
  const run = Math.min(LONGEST_RUN, Math.floor(room / (group * Math.max(bytes, 4))));
  return group * Math.max(1, run - 1 + (run % 2));
}

/** A program that begins with `rank.cl`, for keys of this type. */
export function rankingOptions(
  { scalar, bytes }: Element,
  { files, types, constants }: ProgramOptions,
): ProgramOptions {
  const order = { FRACTION_BITS: isFloatScalar(scalar) ? FRACTION_BITS[bytes] : 0, IS_SIGNED: !scalar.startsWith('u') };
  return { files: [rank, ...files], types: { Key: BITS[bytes], ...types }, constants: { ...order, ...constants } };
}

/**
 * Sorts contiguous pairs along their last axis. It returns either the pairs themselves or new ones, and may overwrite them
 * in any case. Only the lowest `bytes` of a key may differ from another's.
 */
export function radixSort(pairs: Pairs, isDescending: boolean, bytes = pairs.keys.element.bytes): Pairs {
  const { graph, element, shape, length: keyCount } = pairs.keys;
  const { isGpu } = graph.traits;
  const length = shape.at(-1) as number;
  if (keyCount > MOST_KEYS) throw outOfRange("the array's length", `at most ${MOST_KEYS}`, keyCount);
  if (keyCount === 0 || length === 1) return pairs;
  const rows = keyCount / length;
  const flip = isDescending ? -1 : 0;
  const valueBytes = pairs.values?.element.bytes ?? 0;
  const TILE = tileFor(graph.traits, element.bytes + valueBytes);
  const passFiles = isGpu ? [counting, groupScan, radix, gpuSource] : [radix, cpuSource];
  const specialised = rankingOptions(element, {
    files: [...passFiles, rankSort],
    types: { Value: BITS[valueBytes || 1], Evaluator: 'void' },
    constants: { HAS_VALUES: valueBytes > 0, TILE, RANKED_PER_GROUP },
  });
  const sorter = program(graph, specialised);
  let from = pairs;
  let to: Pairs = {
    keys: graph.empty(element, shape),
    values: pairs.values && graph.empty(pairs.values.element, shape),
  };
  const ends = () => ({ keys: from.keys, newKeys: to.keys, values: from.values ?? null, newValues: to.values ?? null });

  if (rows > 1 && length <= LONGEST_SHORT_ROW[isGpu ? 'gpu' : 'cpu']) {
    graph.launch(sorter, 'sort_rows', Math.ceil(keyCount / RANKED_PER_GROUP), { keyCount, length, flip, ...ends() });
    return to;
  }
  const tiles = Math.ceil(length / TILE);
  for (let shift = 0; shift < 8 * bytes; shift += 8) {
    const pass = { length, tiles, shift, flip };
    const counts = graph.empty(elementFor({ scalar: 'uint' }), [rows * DIGITS * tiles]);
    graph.launch(sorter, 'count_digits', rows * tiles, { pass, keys: from.keys, counts });
    const offsets = scan(counts, { op: 'sum', axis: 0, isExclusive: true });
    graph.launch(sorter, 'move', rows * tiles, { pass, ...(isGpu && { rows }), offsets, ...ends() });
    [from, to] = [to, from];
  }
  return from;
}

function sortInPlace({ keys, values }: Pairs, axis: number, isDescending: boolean): void {
  const rows = { keys: keys.withAxisLast(axis), values: values?.withAxisLast(axis) };
  const sorted = radixSort(
    { keys: contiguous(rows.keys), values: rows.values && contiguous(rows.values) },
    isDescending,
  );
  if (sorted.keys !== rows.keys) copy(sorted.keys, rows.keys);
  if (sorted.values !== rows.values) copy(sorted.values as Tensor, rows.values as Tensor);
}

function checkValues(keys: ArrayData, given: unknown): ArrayData {
  const values = usableArray(given, keys.storage.owner, 'values').writable('values');
  checkSameShape('values', values.shape, 'the array', keys.shape);
  if (!keys.overlaps(values)) return values;
  throw new RangeError(`${current.call}: values overlaps the array that is sorted; pass a copy from slice()`);
}

export function sortCall(x: ArrayData, settings: SortOptions = {}): ArrayData {
  const {
    values: given,
    descending = false,
    axis: along = -1,
  } = options(settings, 'the options', ['values', 'descending', 'axis']);
  const isDescending = boolean(descending, 'descending');
  checkOrdered(x.element.scalar);
  const axis = checkAxis(along, x.shape);
  x.writable('the array').storage.checkLive('the array');
  const out = given === undefined ? undefined : checkValues(x, given);
  // The values take the faults of the keys, which take none of theirs.
  run(x.stream, { key: `sort ${axis} ${isDescending}`, inputs: [x, out], out }, (_, [keys], values) =>
    sortInPlace({ keys, values }, axis, isDescending),
  );
  return x;
}
