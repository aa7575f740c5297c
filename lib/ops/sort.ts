// A radix sort that takes a byte at a time, from the lowest, and moves the elements to a spare array and back.

import { ArrayOnDevice } from '../compute/array.js';
import type { SortOptions } from '../compute/operations.js';
import type { Workspace } from '../compute/open-device.js';
import { boolean, options, outOfRange } from '../lifetime/check.js';
import { begin, current } from '../lifetime/errors.js';
import { BITS, elementFor, type AnyArray } from './elements.js';
import { build, launch, place, withScratch, type Built, type Shape } from './programs.js';
import { scanInto } from './scan.js';
import source from './sort.cl';

/** An array, and the one that a pass moves it to. */
type Route = readonly [from: AnyArray, to: AnyArray];

const FRACTION_BITS: Readonly<Record<number, number>> = { 2: 10, 4: 23, 8: 52 };
const DIGITS = 256;
/** The kernels hold places in 32 bits. */
const MOST_KEYS = 2 ** 32 - 1;
/** With more elements for each item, or more local memory, too few groups run at once on a GPU. */
const [LONGEST_RUN, MOST_LOCAL_BYTES] = [31, 48 * 1024];

/** A tile whose elements, of so many bytes, fit in local memory beside the counters. Each item has an odd number. */
function tileFor({ group, localBytes }: Shape, bytes: number): number {
  // Some software drivers silently end a work-item's loops after 65,535 rounds in all.
  if (group === 1) return 32768;
  // The counters and sums take less than twelve words for each item, and there is a word for each digit.
  const room = Math.min(localBytes, MOST_LOCAL_BYTES) - 48 * group - 4 * DIGITS - 256;
  const run = Math.min(LONGEST_RUN, Math.floor(room / (group * Math.max(bytes, 4))));
  return group * Math.max(1, run - 1 + (run % 2));
}

function programFor(home: Workspace, keys: AnyArray, values: AnyArray | undefined): Built {
  const { stored, isFloat, isSigned } = elementFor(keys.type);
  const [keyBytes, valueBytes] = [keys.type.BYTES_PER_ELEMENT, values?.type.BYTES_PER_ELEMENT ?? 0];
  return build(home, `sort ${stored} ${valueBytes}`, (shape) => ({
    files: [source],
    macros: {
      KEY: BITS[keyBytes],
      ...(isFloat ? { FRACTION_BITS: FRACTION_BITS[keyBytes] } : { IS_SIGNED: Number(isSigned) }),
      ...(values && { VALUE: BITS[valueBytes] }),
    },
    tile: tileFor(shape, keyBytes + valueBytes),
  }));
}

function checkValues(home: Workspace, keys: AnyArray, given: unknown): AnyArray {
  const values = ArrayOnDevice.usable(given, home, 'values');
  if (values.length !== keys.length) throw outOfRange('values.length', `the array's ${keys.length}`, values.length);
  if (ArrayOnDevice.overlap(keys, values)) {
    throw new RangeError(`${current.call}: values overlaps the array that is sorted; pass a copy from slice()`);
  }
  return values;
}

/** Orders the keys by each of their bytes in turn. Both routes lead from the user's array to a spare one. */
function runPasses(home: Workspace, built: Built, isDescending: boolean, keys: Route, values?: Route): void {
  const { call } = current;
  const [{ length, type }] = keys;
  const [tiles, passes] = [Math.ceil(length / built.tile), type.BYTES_PER_ELEMENT];
  withScratch(home, Uint32Array, DIGITS * tiles, (counts) => {
    for (let pass = 0; pass < passes; pass++) {
      const [from, to] = [pass % 2, 1 - (pass % 2)];
      const places = (route?: Route): unknown[] =>
        route ? [...place(route[from]), ...place(route[to])] : [null, 0, null, 0];
      const common = [length, 8 * pass, isDescending ? -1 : 0, counts];
      launch(home, built, 'opencl_napi_count_digits', tiles, [...common, ...place(keys[from])]);
      scanInto(home, counts, counts, 'sum', true);
      launch(home, built, 'opencl_napi_move', tiles, [...common, ...places(keys), ...places(values)]);
    }
  });
  if (passes % 2 === 0) return;
  keys[0].set(keys[1]);
  values?.[0].set(values[1]);
  begin(call);
}

export function sort(home: Workspace, keys: AnyArray, settings: SortOptions = {}): void {
  const { values: given, descending = false } = options(settings, 'the options', ['values', 'descending']);
  const [isDescending, { length }] = [boolean(descending, 'descending'), keys];
  ArrayOnDevice.usable(keys, home, 'the array');
  const values = given === undefined ? undefined : checkValues(home, keys, given);
  if (length > MOST_KEYS) throw outOfRange("the array's length", `at most ${MOST_KEYS}`, length);
  if (length < 2) return;
  const built = programFor(home, keys, values);
  withScratch(home, keys.type, length, (spareKeys) => {
    if (!values) return runPasses(home, built, isDescending, [keys, spareKeys]);
    withScratch(home, values.type, length, (spareValues) =>
      runPasses(home, built, isDescending, [keys, spareKeys], [values, spareValues]),
    );
  });
}
