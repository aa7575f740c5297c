// A transform along one axis, with the plan that holds its tables.

import { ArrayData, prepared, SCRATCH, withScratch } from '../../compute/array-data.js';
import { hostArray, type Element } from '../../compute/elements.js';
import { Layout, product } from '../../compute/layout.js';
import type { OpenStream } from '../../compute/open-stream.js';
import { Storage } from '../../compute/storage.js';
import {
  Holds,
  isAcross,
  launchPasses,
  launchUnfolding,
  plain,
  type End,
  type PlacedPass,
  type Route,
} from './passes.js';
import { methodFor } from './planner.js';
import { limitsFor } from './programs.js';
import { Tables, type Roots } from './roots.js';

export interface Step {
  readonly axis: number;
  /** The length of the signal. */
  readonly length: number;
  readonly isInverse: boolean;
  /** Whether the signal is real, so that only half of its spectrum is kept. */
  readonly isHalved: boolean;
  readonly scale: number;
}

interface Plan {
  readonly storage: Storage;
  readonly tables: ArrayData;
  readonly size: number;
  readonly passes: readonly PlacedPass[];
  readonly folds: Roots;
  /** Set if the transform is a convolution with a chirp. The filter's table holds the conjugate of its spectrum. */
  readonly chirps: { chirp: number; filter: number } | undefined;
}

interface Need {
  readonly length: number;
  readonly isAcross: boolean;
  readonly isFolded: boolean;
  /** How many points are read, and how many written. Half of a spectrum takes a shorter convolution. */
  readonly read: number;
  readonly written: number;
}

const NO_ROOTS: Roots = [0, 0, 0, 0];

function makePlan(stream: OpenStream, element: Element, need: Need): Plan {
  const limits = limitsFor(stream.owner, element);
  const { length, isFolded, read, written } = need;
  const { size, passes: unplaced } = methodFor(length, need.isAcross, limits, read + written - 1);
  const all = new Tables();
  const passes = unplaced.map((pass) => ({
    ...pass,
    programs: new Map(),
    stages: all.stages(pass, limits.radix),
    twiddles: pass.done > 1 ? all.roots(1, pass.length - 1, pass.done, pass.length * pass.done) : NO_ROOTS,
  }));
  const folds = isFolded ? all.roots(1, 1, length + 1, 2 * length) : NO_ROOTS;
  const chirps = size > length ? all.chirps(length, written, size) : undefined;
  const bytes = new Uint8Array(all.write((count) => hostArray(element, count)).buffer);
  const storage = Storage.copyOf(stream.owner, bytes, SCRATCH);
  const tables = new ArrayData(stream, storage, element, new Layout([bytes.length / element.bytes], element.bytes));
  prepared(tables, () => {
    if (!chirps) return;
    const filter = plain(tables.part(chirps.filter, chirps.filter + size));
    const route: Route = { tables, folds, axis: 0, size, signal: size, sign: 1, scale: [1 / size, -1 / size] };
    launchPasses(route, passes, filter, filter);
  });
  return { storage, tables, size, passes, folds, chirps };
}

/** Bluestein's way: a transform of any length is a convolution, which two of a smooth length compute. */
function launchWhole({ passes, chirps, size }: Plan, route: Route, from: End, to: End): void {
  if (!chirps) return launchPasses(route, passes, from, to);
  const { stream, shape } = to.array;
  withScratch(stream, route.tables.element, shape.with(route.axis, size), (array) => {
    launchPasses({ ...route, scale: [1, 1] }, passes, { ...from, factors: chirps.chirp }, plain(array));
    const spectrum = { ...plain(array), factors: chirps.filter };
    launchPasses({ ...route, signal: size, sign: -1 }, passes, spectrum, { ...to, factors: chirps.chirp });
  });
}

/** Real lines as half as many complex numbers, if they lie so in memory. */
function asPairs(reals: ArrayData, axis: number, element: Element): ArrayData | undefined {
  const { shape, strides, offset } = reals.layout;
  const steps = strides.map((it, at) => (at === axis ? 1 : shape[at] > 1 ? it / 2 : 0));
  if (strides[axis] !== 1 || ![offset / 2, shape[axis] / 2, ...steps].every(Number.isInteger)) return undefined;
  return reals.viewed(new Layout(shape.with(axis, shape[axis] / 2), element.bytes, offset / 2, steps), element);
}

/** `element` is the complex type. The arrays are the same complex one, or do not overlap. */
export function transformAxis(step: Step, element: Element, from: ArrayData, to: ArrayData): void {
  if (to.length === 0) return;
  const { axis, isInverse, isHalved, scale } = step;
  const { stream } = to;
  const pairs = isHalved && step.length % 2 === 0 ? asPairs(isInverse ? to : from, axis, element) : undefined;
  const length = pairs ? step.length / 2 : step.length;
  const half = isHalved && !pairs ? Math.floor(length / 2) + 1 : length;
  const [read, written] = isInverse ? [half, length] : [length, half];
  const need = { length, isAcross: isAcross(from, axis), isFolded: pairs !== undefined, read, written };
  const end = (array: ArrayData): End => ({ array, holds: array.element === element ? Holds.complex : Holds.reals });
  const work = (plan: Plan): void => {
    const { tables, folds, size } = plan;
    const sign = isInverse ? -1 : 1;
    const route: Route = { tables, folds, axis, size, signal: length, sign, scale: [scale, sign * scale] };
    if (isHalved && isInverse)
      return launchWhole(plan, route, { array: from, holds: pairs ? Holds.folded : Holds.half }, end(pairs ?? to));
    if (!pairs) return launchWhole(plan, route, end(from), end(to));
    const halving: Route = { ...route, scale: [scale / 2, scale / 2] };
    // The last of several passes can unfold if neighbouring lines of it are parts of one long line.
    if (!plan.chirps && (plan.passes.length === 1 || product(to.shape.slice(axis + 1)) === 1))
      return launchWhole(plan, halving, plain(pairs), { array: to, holds: Holds.unfolded });
    withScratch(stream, element, to.shape.with(axis, length), (folded) => {
      launchWhole(plan, halving, plain(pairs), plain(folded));
      launchUnfolding({ ...route, scale: [1, 1] }, folded, to);
    });
  };
  const key = `${element.scalar} ${length} ${need.isAcross} ${need.isFolded} ${read} ${written}`;
  stream.owner.plans.use(key, () => makePlan(stream, element, need), work);
}
