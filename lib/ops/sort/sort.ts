// A radix sort that takes a byte at a time, from the lowest, and moves the elements to a spare array and back.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { usableArray } from '../../compute/arrays/array.js';
import { copy, withContiguous } from '../../compute/arrays/copies.js';
import { elementFor, type Element } from '../../compute/arrays/elements.js';
import type { SortOptions } from '../../compute/operations/types.js';
import { checkAxis, checkSameShape } from '../../compute/arrays/shapes.js';
import { withAxisLast } from '../../compute/arrays/views.js';
import { isFloatScalar } from '../../expressions/element-types.js';
import { checkOrdered } from '../../expressions/accumulators.js';
import { boolean, options, outOfRange } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { BITS } from '../elementwise/functions.js';
import { planFor, type Blueprint, type Form, type Plan } from '../core/programs.js';
import rank from './rank.cl';
import { place, run, type Argument, type Job } from '../core/run.js';
import { scanInPlace } from '../scan/scan.js';
import rowsSource from './sort-rows.cl';
import source from './sort.cl';

/** An array, and the one that a pass moves it to. */
type Route = readonly [from: ArrayData, to: ArrayData];

const FRACTION_BITS: Readonly<Record<number, number>> = { 2: 10, 4: 23, 8: 52 };
const DIGITS = 256;
/** The kernels hold places in 32 bits. */
const MOST_KEYS = 2 ** 32 - 1;
/** With more elements for each item, or more local memory, too few groups run at once on a GPU. */
const LONGEST_RUN = 31;
const MOST_LOCAL_BYTES = 48 * 1024;
/** Up to this length, comparing every pair of a row's keys is quicker than a pass. */
const LONGEST_SHORT_ROW = { cpu: 128, gpu: 1024 };
/** The keys of such rows that one group places. */
const ROWS_TILE = 256;
const COUNT = elementFor({ scalar: 'uint' });

/** A tile whose elements, of so many bytes, fit in local memory beside the counters. Each item has an odd number. */
function tileFor({ group, localBytes }: Form, bytes: number): number {
  // Rusticl 22.3 on llvmpipe silently ends a work-item's loops after 65,535 rounds in all.
  if (group === 1) return 32768;
  // The counters and sums take less than twelve words for each item, and there is a word for each digit.
  const room = Math.min(localBytes, MOST_LOCAL_BYTES) - 48 * group - 4 * DIGITS - 256;
  const run = Math.min(LONGEST_RUN, Math.floor(room / (group * Math.max(bytes, 4))));
  return group * Math.max(1, run - 1 + (run % 2));
}

/** The macros of `rank.cl`. */
export function keyMacros({ scalar, bytes }: Element): Blueprint['macros'] {
  if (isFloatScalar(scalar)) return { KEY: BITS[bytes], FRACTION_BITS: FRACTION_BITS[bytes] };
  return { KEY: BITS[bytes], IS_SIGNED: Number(!scalar.startsWith('u')) };
}

function planSort({ storage, element }: ArrayData, valueBytes = 0): Plan {
  return planFor(storage.owner, `sort ${element.scalar} ${valueBytes}`, () => ({
    name: 'sort',
    files: [rank, source, rowsSource],
    macros: { ...keyMacros(element), ...(valueBytes > 0 && { VALUE: BITS[valueBytes] }), ROWS_TILE },
    tile: (form) => tileFor(form, element.bytes + valueBytes),
  }));
}

function checkValues(keys: ArrayData, given: unknown): ArrayData {
  const values = usableArray(given, keys.storage.owner, 'values');
  checkSameShape('values', values.shape, 'the array', keys.shape);
  if (keys.overlaps(values)) {
    throw new RangeError(`${current.call}: values overlaps the array that is sorted; pass a copy from slice()`);
  }
  return values.on(keys.stream);
}

/** Both routes lead from the user's array to a spare one. It returns whether the result lies in the spare ones. */
function runPasses(job: Job, passes: number, flip: number, keys: Route, values?: Route): boolean {
  const length = keys[0].shape.at(-1) as number;
  const rows = keys[0].length / length;
  if (rows > 1 && length <= (job.program.group === 1 ? LONGEST_SHORT_ROW.cpu : LONGEST_SHORT_ROW.gpu)) {
    const ends = (route?: Route): Argument[] => (route ? [...place(route[0]), route[1]] : [null, 0, null]);
    job.launch('sort_rows', Math.ceil((rows * length) / ROWS_TILE), [
      rows * length,
      length,
      flip,
      ...ends(keys),
      ...ends(values),
    ]);
    return true;
  }
  const tiles = job.tiles(length);
  job.withScratch(COUNT, [rows * DIGITS * tiles], (counts) => {
    for (let pass = 0; pass < passes; pass++) {
      const from = pass % 2;
      const places = (route?: Route): Argument[] =>
        route ? [...place(route[from]), ...place(route[1 - from])] : [null, 0, null, 0];
      const common = [length, tiles, 8 * pass, flip, counts];
      job.launch('count_digits', rows * tiles, [...common, ...place(keys[from])]);
      scanInPlace(counts, 'sum', true);
      job.launch('move', rows * tiles, [...common, ...places(keys), ...places(values)]);
    }
  });
  return passes % 2 === 1;
}

/** Sorts contiguous arrays along their last axis. Only the lowest `bytes` of a key may differ from another's. */
export function sortRows(
  keys: ArrayData,
  values: ArrayData | undefined,
  isDescending: boolean,
  bytes = keys.element.bytes,
): void {
  const { length, shape } = keys;
  if (length > MOST_KEYS) throw outOfRange("the array's length", `at most ${MOST_KEYS}`, length);
  if (length === 0 || shape.at(-1) === 1) return;
  run(keys.stream, planSort(keys, values?.element.bytes), (job) =>
    job.withScratch(keys.element, shape, (spareKeys) => {
      const sortWith = (route?: Route): void => {
        if (!runPasses(job, bytes, isDescending ? -1 : 0, [keys, spareKeys], route)) return;
        copy(spareKeys, keys);
        if (route) copy(route[1], route[0]);
      };
      if (!values) return sortWith();
      job.withScratch(values.element, shape, (spareValues) => sortWith([values, spareValues]));
    }),
  );
}

/** Runs `work` with the array as contiguous rows along `axis`, and keeps what it changes. */
function asRows(array: ArrayData, axis: number, work: (rows: ArrayData) => void): void {
  const view = withAxisLast(array, axis);
  withContiguous(view, (rows) => {
    work(rows);
    if (rows !== view) copy(rows, view);
  });
}

export function sort(keys: ArrayData, settings: SortOptions = {}): void {
  const {
    values: given,
    descending = false,
    axis: along = -1,
  } = options(settings, 'the options', ['values', 'descending', 'axis']);
  const isDescending = boolean(descending, 'descending');
  checkOrdered(keys.element.scalar);
  const axis = checkAxis(along, keys.shape);
  keys.storage.checkLive('the array');
  const values = given === undefined ? undefined : checkValues(keys, given);
  asRows(keys, axis, (rows) => {
    if (values) asRows(values, axis, (theirs) => sortRows(rows, theirs, isDescending));
    else sortRows(rows, undefined, isDescending);
  });
}
