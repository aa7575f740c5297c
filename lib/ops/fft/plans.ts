// A *plan* is the tables for transforms of one length, on the device.

import { ArrayData, prepared, SCRATCH } from '../../compute/arrays/array-data.js';
import { hostArray, type Element } from '../../compute/arrays/elements.js';
import { Layout } from '../../compute/arrays/layout.js';
import type { OpenDevice } from '../../compute/device/open-device.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { Storage } from '../../compute/arrays/storage.js';
import { Convolution, plain, schedulePasses, TABLES, type PlacedPass, type Route } from './passes.js';
import { methodFor, methodForRealPrime } from './planner.js';
import { isOnCpu, limitsFor } from './programs.js';
import { Tables, type Roots } from './roots.js';
import { Frame } from './schedule.js';

/** All that a plan depends on, beside the device. */
export interface Need {
  /** The complex type. */
  readonly element: Element;
  readonly length: number;
  readonly isAcross: boolean;
  readonly isFolded: boolean;
  /** How many points are read, and how many written. Half of a spectrum takes a shorter convolution. */
  readonly read: number;
  readonly written: number;
}

/** A plan's method, and the places of its tables. */
export interface Design {
  readonly size: number;
  readonly passes: readonly PlacedPass[];
  readonly folds: Roots;
  readonly convolution: Convolution;
  /** A convolution's table for its ends: of chirps, or of a prime's logarithms. */
  readonly ends: number;
  /** The spectra of a convolution's filters. */
  readonly filters: number;
}

export interface Plan {
  readonly storage: Storage;
  readonly tables: ArrayData;
}

const NO_ROOTS: Roots = [0, 0, 0, 0];

export function keyOf({ element, length, isAcross, isFolded, read, written }: Need): string {
  return `${element.scalar} ${length} ${isAcross} ${isFolded} ${read} ${written}`;
}

export function designFor(owner: OpenDevice, need: Need, all = new Tables()): Design {
  const { length, isAcross, isFolded, read, written } = need;
  const limits = limitsFor(owner, need.element);
  const ofPrime = read === written || isOnCpu(owner) ? undefined : methodForRealPrime(length, isAcross, limits);
  const { size, passes: unplaced } = ofPrime ?? methodFor(length, isAcross, limits, read + written - 1);
  const passes = unplaced.map((pass) => ({
    ...pass,
    stages: all.stages(pass, limits.radix),
    twiddles: pass.done > 1 ? all.roots(1, pass.length - 1, pass.done, pass.length * pass.done) : NO_ROOTS,
  }));
  const common = { size, passes, folds: isFolded ? all.roots(1, 1, length + 1, 2 * length) : NO_ROOTS };
  if (ofPrime) return { ...common, convolution: Convolution.ofPrime, ...all.ofPrime(length, size) };
  if (size > length) return { ...common, convolution: Convolution.ofChirps, ...all.chirps(length, written, size) };
  return { ...common, convolution: Convolution.none, ends: 0, filters: 0 };
}

/** Replaces the filters by their spectra. That of chirps is conjugated. */
function transformFilters(tables: ArrayData, { size, passes, folds, convolution, filters }: Design): void {
  if (convolution === Convolution.none) return;
  const { stream, element } = tables;
  const [count, sign] = convolution === Convolution.ofPrime ? [2, 1] : [1, -1];
  const array = tables.part(filters, filters + count * size).reshaped([count, size]);
  const end = plain({ slot: Symbol(), element, layout: array.layout });
  const scale = [1 / size, sign / size] as const;
  const route: Route = { owner: stream.owner, element, folds, axis: 1, size, signal: size, sign: 1, scale };
  schedulePasses(route, passes, end, end)(new Frame(stream).set(TABLES, tables).set(end.array.slot, array));
}

export function makePlan(stream: OpenStream, need: Need): Plan {
  const { element } = need;
  const all = new Tables();
  const design = designFor(stream.owner, need, all);
  const bytes = new Uint8Array(all.write((count) => hostArray(element, count)).buffer);
  const storage = Storage.copyOf(stream.owner, bytes, SCRATCH);
  const tables = new ArrayData(stream, storage, element, new Layout([bytes.length / element.bytes], element.bytes));
  return { storage, tables: prepared(tables, () => transformFilters(tables, design)) };
}
