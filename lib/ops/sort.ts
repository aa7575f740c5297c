// A radix sort that takes a byte at a time, from the lowest, and moves the elements to a spare array and back.

import type { ArrayData } from '../compute/array-data.js';
import { usableArray } from '../compute/array.js';
import { copy } from '../compute/copies.js';
import { elementNamed, type Element } from '../compute/elements.js';
import type { SortOptions } from '../compute/operation-types.js';
import { isFloatScalar } from '../expressions/element-types.js';
import { boolean, options, outOfRange } from '../errors/check.js';
import { current } from '../errors/errors.js';
import { BITS } from './functions.js';
import { planFor, type Form, type Plan } from './programs.js';
import { place, run, type Argument, type Job } from './run.js';
import { scanInPlace } from './scan.js';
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
const COUNT = elementNamed('Uint32Array') as Element;

/** A tile whose elements, of so many bytes, fit in local memory beside the counters. Each item has an odd number. */
function tileFor({ group, localBytes }: Form, bytes: number): number {
  // Rusticl 22.3 on llvmpipe silently ends a work-item's loops after 65,535 rounds in all.
  if (group === 1) return 32768;
  // The counters and sums take less than twelve words for each item, and there is a word for each digit.
  const room = Math.min(localBytes, MOST_LOCAL_BYTES) - 48 * group - 4 * DIGITS - 256;
  const run = Math.min(LONGEST_RUN, Math.floor(room / (group * Math.max(bytes, 4))));
  return group * Math.max(1, run - 1 + (run % 2));
}

function planSort({ storage, element: { scalar, bytes } }: ArrayData, valueBytes = 0): Plan {
  return planFor(storage.owner, `sort ${scalar} ${valueBytes}`, () => ({
    name: 'sort',
    files: [source],
    macros: {
      KEY: BITS[bytes],
      ...(isFloatScalar(scalar)
        ? { FRACTION_BITS: FRACTION_BITS[bytes] }
        : { IS_SIGNED: Number(!scalar.startsWith('u')) }),
      ...(valueBytes > 0 && { VALUE: BITS[valueBytes] }),
    },
    tile: (form) => tileFor(form, bytes + valueBytes),
  }));
}

function checkValues(keys: ArrayData, given: unknown): ArrayData {
  const values = usableArray(given, keys.storage.owner, 'values');
  if (values.length !== keys.length) throw outOfRange('values.length', `the array's ${keys.length}`, values.length);
  if (keys.overlaps(values)) {
    throw new RangeError(`${current.call}: values overlaps the array that is sorted; pass a copy from slice()`);
  }
  return values.on(keys.stream);
}

/** Orders the keys by each of their bytes in turn. Both routes lead from the user's array to a spare one. */
function runPasses(job: Job, isDescending: boolean, keys: Route, values?: Route): void {
  const [{ length, element }] = keys;
  const tiles = job.tiles(length);
  job.withScratch(COUNT, DIGITS * tiles, (counts) => {
    for (let pass = 0; pass < element.bytes; pass++) {
      const from = pass % 2;
      const places = (route?: Route): Argument[] =>
        route ? [...place(route[from]), ...place(route[1 - from])] : [null, 0, null, 0];
      const common = [length, 8 * pass, isDescending ? -1 : 0, counts];
      job.launch('count_digits', tiles, [...common, ...place(keys[from])]);
      scanInPlace(counts, 'sum', true);
      job.launch('move', tiles, [...common, ...places(keys), ...places(values)]);
    }
  });
  if (element.bytes % 2 === 0) return;
  copy(keys[1], keys[0]);
  if (values) copy(values[1], values[0]);
}

export function sort(keys: ArrayData, settings: SortOptions = {}): void {
  const { values: given, descending = false } = options(settings, 'the options', ['values', 'descending']);
  const isDescending = boolean(descending, 'descending');
  const { length } = keys;
  keys.storage.checkLive('the array');
  const values = given === undefined ? undefined : checkValues(keys, given);
  if (length > MOST_KEYS) throw outOfRange("the array's length", `at most ${MOST_KEYS}`, length);
  if (length < 2) return;
  run(keys.stream, planSort(keys, values?.element.bytes), (job) =>
    job.withScratch(keys.element, length, (spareKeys) => {
      if (!values) return runPasses(job, isDescending, [keys, spareKeys]);
      job.withScratch(values.element, length, (spareValues) =>
        runPasses(job, isDescending, [keys, spareKeys], [values, spareValues]),
      );
    }),
  );
}
