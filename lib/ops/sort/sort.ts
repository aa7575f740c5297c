// Stable sorts along an axis. Long rows take a least-significant-digit radix sort, a byte at a time, which `radix.cl`
// describes. Short rows, and on a GPU small arrays, take a sort by comparison, which `runs.cl` describes.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { usableArray } from '../../compute/arrays/array.js';
import { INDEX, elementFor } from '../../compute/arrays/elements.js';
import { checkAxis, checkSameShape } from '../../compute/arrays/shapes.js';
import type { Traits } from '../../compute/device/traits.js';
import type { SortOptions } from '../../compute/operations/types.js';
import { boolean, options, outOfRange } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { checkOrdered } from '../../expressions/accumulators.js';
import { isFloatScalar } from '../../expressions/element-types.js';
import type { Tensor } from '../core/capture.js';
import { CPU_TILE } from '../core/limits.js';
import { BITS, program, type Program, type ProgramOptions } from '../core/program.js';
import { run } from '../core/run.js';
import { contiguous, copy } from '../map/copy.js';
import counting from '../scan/counting.cl';
import groupScan from '../scan/group-scan.cl';
import { scan } from '../scan/scan.js';
import cpuSource from './radix-cpu.cl';
import gpuSource from './radix-gpu.cl';
import radix from './radix.cl';
import keyOrder from './key-order.cl';
import cpuRuns from './runs-cpu.cl';
import gpuRuns from './runs-gpu.cl';
import runs from './runs.cl';

/** Keys, and values of the same shape that move with them. */
export interface Pairs {
  readonly keys: Tensor;
  readonly values?: Tensor | undefined;
}

export interface Sorting {
  readonly isDescending?: boolean;
  /** Whether each key's index in its row is its value. */
  readonly isIndexed?: boolean;
  /** Whether the pairs may be overwritten, and be returned. */
  readonly isInPlace?: boolean;
  /** How many of each row's first pairs are wanted. */
  readonly kept?: number;
  /** Only so many of a key's lowest bytes differ from another's. */
  readonly bytes?: number;
}

/** Moves the pairs to other arrays. */
type Pass = (from: Pairs, to: Pairs) => void;

export const FRACTION_BITS: Readonly<Record<number, number>> = { 2: 10, 4: 23, 8: 52 };
const DIGITS = 256;
/** The kernels hold places in 32 bits. */
const MOST_KEYS = 2 ** 32 - 1;
/** With more keys for each item, too few groups run at once on a GPU. Intel's, which has few registers, spills sooner. */
const mostKeysEach = (registers: number): number => (registers > 128 ? 31 : 9);
/** A CPU compares every pair of keys in a row of up to this length. */
const LONGEST_RANKED = 512;
/** The runs that a GPU merges at once. */
const WAYS = 4;
/** A merge sort has fewer launches, and so is quicker up to this many keys for each compute unit and radix pass. */
const MOST_MERGED = 2048;

/** A tile whose pairs, of so many bytes, fit in local memory beside the counters. Each item has an odd number. */
function tileFor({ isGpu, group, localBytes, registers }: Traits, bytes: number): number {
  if (!isGpu) return 2 * CPU_TILE;
  // The counters and their scan take less than twelve words for each item. Each digit has a word, and a driver keeps some.
  const room = localBytes - 12 * 4 * group - 4 * DIGITS - 256;
  const each = Math.min(mostKeysEach(registers), Math.floor(room / (group * Math.max(bytes, 4))));
  return group * Math.max(1, each - 1 + (each % 2));
}

/** A program that begins with `key-order.cl`. Without values, `valueBytes` is 0. */
export function sorter(
  { graph, element }: Tensor,
  valueBytes: number,
  { files, types, constants }: ProgramOptions,
): Program {
  const { scalar, bytes } = element;
  const order = { FRACTION_BITS: isFloatScalar(scalar) ? FRACTION_BITS[bytes] : 0, IS_SIGNED: !scalar.startsWith('u') };
  return program(graph, {
    files: [keyOrder, ...files],
    types: { Key: BITS[bytes], Value: BITS[valueBytes || 1], ...types },
    constants: { ...order, HAS_VALUES: valueBytes > 0, ...constants },
  });
}

function endsOf(from: Pairs, to: Pairs): Record<string, Tensor | null> {
  return { keys: from.keys, newKeys: to.keys, values: from.values ?? null, newValues: to.values ?? null };
}

function radixPasses(keys: Tensor, valueBytes: number, flip: number, bytes: number): Pass[] {
  const { graph, element, shape } = keys;
  const { isGpu } = graph.traits;
  const TILE = tileFor(graph.traits, element.bytes + valueBytes);
  const files = isGpu ? [counting, groupScan, radix, gpuSource] : [radix, cpuSource];
  const program = sorter(keys, valueBytes, { files, types: { Evaluator: 'void' }, constants: { TILE } });
  const length = shape.at(-1) as number;
  const rows = keys.length / length;
  const tiles = Math.ceil(length / TILE);
  return Array.from({ length: bytes }, (_, byte) => (from, to) => {
    const pass = { length, tiles, rows, shift: 8 * byte, flip };
    // A CPU's item that has a whole row counts its digits itself.
    if (!isGpu && length <= CPU_TILE)
      return graph.launch(program, 'move', rows, { pass, offsets: null, ...endsOf(from, to) });
    const counts = graph.empty(elementFor({ scalar: 'uint' }), [rows * DIGITS * tiles]);
    graph.launch(program, 'count_digits', rows * tiles, { pass, keys: from.keys, counts });
    const offsets = scan(counts, { op: 'sum', axis: 0, isExclusive: true });
    graph.launch(program, 'move', rows * tiles, { pass, offsets, ...endsOf(from, to) });
  });
}

/** The passes of a sort by comparison, unless a radix sort of so many `bytes` is quicker. The last may leave shorter rows. */
function comparingPasses(keys: Tensor, valueBytes: number, flip: number, bytes: number): Pass[] | undefined {
  const { graph, element, shape, length: keyCount } = keys;
  const { isGpu, group, registers, localBytes, computeUnits } = graph.traits;
  const length = shape.at(-1) as number;
  const TILE = isGpu ? group * (registers > 128 && localBytes > 24 * 1024 ? 8 : 4) : LONGEST_RANKED;
  const isMerged = isGpu && (length <= 2 * TILE || keyCount <= MOST_MERGED * computeUnits * bytes);
  if (length > TILE && !isMerged) return undefined;
  const wide = element.bytes > 4 ? 'long' : 'int';
  const program = sorter(keys, valueBytes, {
    files: [runs, isGpu ? gpuRuns : cpuRuns],
    types: { Ordinal: `u${wide}`, Ordinals: `u${wide}16`, Counts: `${wide}16` },
    constants: { TILE, WAYS },
  });
  const launching =
    (kernel: string, groups: number, more = {}): Pass =>
    (from, to) => {
      const pass = { keyCount, length, kept: to.keys.shape.at(-1), flip };
      graph.launch(program, kernel, groups, { pass, ...more, ...endsOf(from, to) });
    };
  const tiles = Math.ceil(keyCount / length / Math.max(Math.floor(TILE / length), 1)) * Math.ceil(length / TILE);
  const passes = [launching('sort_tiles', tiles)];
  for (let width = TILE; width < length; width *= WAYS)
    passes.push(launching('merge_runs', Math.ceil(keyCount / group), { width }));
  return passes;
}

/** Sorts pairs, of which there are some, along their last axis. What it returns is contiguous unless rows were cut short. */
export function sortRows(given: Pairs, settings: Sorting = {}): Pairs {
  const { graph, element, shape, length: keyCount } = given.keys;
  const { isDescending, isIndexed, isInPlace, kept = shape.at(-1) as number, bytes = element.bytes } = settings;
  if (keyCount > MOST_KEYS) throw outOfRange("the array's length", `at most ${MOST_KEYS}`, keyCount);
  const pairs = { keys: contiguous(given.keys), values: given.values && contiguous(given.values) };
  const valueType = isIndexed ? INDEX : pairs.values?.element;
  const method = [pairs.keys, valueType?.bytes ?? 0, isDescending ? -1 : 0, bytes] as const;
  const comparing = comparingPasses(...method);
  const passes = comparing ?? radixPasses(...method);
  const sorted = passes.reduce<Pairs>((from, pass, at) => {
    const sizes = comparing && at === passes.length - 1 ? shape.with(-1, kept) : shape;
    const made = { keys: graph.empty(element, sizes), values: valueType && graph.empty(valueType, sizes) };
    const to = isInPlace && at % 2 === 1 ? pairs : made;
    pass(from, to);
    return to;
  }, pairs);
  const cut = (rows: Tensor): Tensor => rows.narrowed(shape.length - 1, 0, kept);
  return { keys: cut(sorted.keys), values: sorted.values && cut(sorted.values) };
}

function sortInPlace({ keys, values }: Pairs, axis: number, isDescending: boolean): void {
  if (keys.length === 0 || keys.shape[axis] === 1) return;
  const rows = { keys: keys.withAxisLast(axis), values: values?.withAxisLast(axis) };
  const sorted = sortRows(rows, { isDescending, isInPlace: true });
  if (!sorted.keys.overlaps(keys)) copy(sorted.keys, rows.keys);
  if (rows.values && !sorted.values?.overlaps(rows.values)) copy(sorted.values as Tensor, rows.values);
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
