// Launches the passes of a transform along one axis.

import { withScratch, type ArrayData } from '../../compute/array-data.js';
import { copy, withCopy } from '../../compute/copies.js';
import { product } from '../../compute/layout.js';
import { outOfRange } from '../../errors/check.js';
import { mergeAxes, type Axis } from '../indexer.js';
import type { Plan } from '../programs.js';
import { run, type Argument } from '../run.js';
import type { Pass } from './planner.js';
import { isOnCpu, planLanes, planTeams, type Manner } from './programs.js';
import type { Roots } from './roots.js';

/** What the lines of an array hold. */
export const enum Holds {
  complex,
  reals,
  /** The first half of a spectrum, whose second half is the conjugate of that, mirrored. It gives the real parts. */
  half,
  /** The same, to be folded into the spectrum of half as many complex numbers, whose parts are the signal. */
  folded,
  /** That is undone, after the last stage or in place of the first. */
  unfolded,
}

/** A pass with the places of its tables. */
export interface PlacedPass extends Pass {
  readonly stages: readonly number[];
  /** What it multiplies its points by, unless it is the first. */
  readonly twiddles: Roots;
  /** Its programs' plans, by their manners. Finding one by its text would take longer than a small transform. */
  readonly programs: Map<number, Plan>;
}

/** One end of a transform. A line that is too short is read as if zeros followed, and is written as far as it goes. */
export interface End {
  readonly array: ArrayData;
  readonly holds: Holds;
  /** The place of a table that the points are multiplied by. Results are conjugated first. */
  readonly factors?: number;
}

export interface Route {
  readonly tables: ArrayData;
  readonly folds: Roots;
  readonly axis: number;
  /** The points that the passes transform. */
  readonly size: number;
  /** The points that the first end stands for, before any zeros. */
  readonly signal: number;
  /** What the imaginary parts of complex points are multiplied by as they are read. */
  readonly sign: number;
  /** What each part is multiplied by as it is written. */
  readonly scale: readonly [number, number];
}

const NO_AXIS: Axis = { size: 1, strides: [0, 0] };
const MOST_LINES = 2 ** 32 - 2 ** 10;

export const plain = (array: ArrayData): End => ({ array, holds: Holds.complex });

/** Whether some other axis has its neighbours nearer in memory. */
export function isAcross({ layout: { shape, strides } }: ArrayData, axis: number): boolean {
  return shape.some((size, other) => size > 1 && Math.abs(strides[other]) < Math.abs(strides[axis]));
}

const onEight = (list: readonly number[]): number[] => [...list, 0, 0, 0, 0, 0, 0, 0].slice(0, 8);

function launchPass(route: Route, pass: PlacedPass, from: End, to: End): void {
  const { tables, axis, size, signal, sign, scale, folds } = route;
  const source = from.array;
  const target = to.array;
  const { stream, shape } = target;
  const steps = [source.layout.strides, target.layout.strides];
  const batch = mergeAxes(shape.with(axis, 1), steps, ({ strides }) => Math.abs(strides[0]));
  const hasInner = isAcross(source, axis);
  const parts = size / pass.length;
  const inner = (hasInner || parts === 1 ? batch.pop() : undefined) ?? NO_AXIS;
  if (batch.length > 2) {
    if (!source.layout.isContiguous)
      return withCopy(stream, source, (array) => launchPass(route, pass, { ...from, array }, to));
    return withScratch(stream, target.element, shape, (array) => {
      launchPass(route, pass, from, { ...to, array });
      copy(array, target);
    });
  }
  const isPaired = to.holds === Holds.unfolded && parts > 1;
  const axes = [
    inner,
    { size: isPaired ? 2 * Math.floor(parts / 2) + 2 : parts, strides: steps.map((it) => it[axis]) },
    batch.pop() ?? NO_AXIS,
    batch.pop() ?? NO_AXIS,
  ];
  const counts = axes.map((it) => it.size);
  const lines = product(counts);
  if (lines > MOST_LINES) throw outOfRange('the number of transforms', `at most ${MOST_LINES}`, lines);
  const [inStrides, outStrides] = [0, 1].map((end) => axes.map(({ strides }) => strides[end]));
  const isInAcross = hasInner || parts > 1;
  const isOutAcross = hasInner ? Math.abs(outStrides[0]) < Math.abs(outStrides[1]) : pass.done > 1;
  const manner: Manner = {
    IN_FORM: from.holds,
    OUT_FORM: to.holds,
    HAS_IN_FACTORS: Number(from.factors !== undefined),
    HAS_OUT_FACTORS: Number(to.factors !== undefined),
    HAS_TWIDDLES: Number(pass.done > 1),
    IS_WHOLE: Number(parts === 1),
    IS_IN_ACROSS: Number(isInAcross),
    // With one stage, the points never change hands.
    IS_OUT_ACROSS: Number(pass.radices.length > 1 ? isOutAcross : isInAcross),
    IS_IN_DENSE: Number(inStrides[1] === 1),
    IS_OUT_DENSE: Number(outStrides[1] === 1),
  };
  const { owner } = stream;
  const onCpu = isOnCpu(owner);
  const key = Object.values(manner).reduce((before, it) => 5 * before + it);
  let plan = pass.programs.get(key);
  if (!plan) {
    plan = onCpu ? planLanes(owner, tables.element) : planTeams(owner, tables.element, pass, pass.stages, manner);
    pass.programs.set(key, plan);
  }
  const args: Argument[] = [
    lines,
    counts,
    pass.done,
    signal,
    source,
    source.layout.offset,
    inStrides,
    source.shape[axis],
  ];
  args.push(target, target.layout.offset, outStrides, shape[axis], sign, scale, tables, pass.twiddles, folds);
  args.push([from.factors ?? 0, to.factors ?? 0]);
  if (onCpu) {
    args.push(manner.IN_FORM, manner.OUT_FORM, manner.HAS_IN_FACTORS, manner.HAS_OUT_FACTORS, manner.HAS_TWIDDLES);
    args.push(pass.length, onEight(pass.radices), onEight(pass.stages));
  } else {
    args.push(pass.stages[0]);
  }
  run(stream, plan, (job) => job.launch('pass', job.tiles(lines), args));
}

/** The two ends are the same complex array, or do not overlap. */
export function launchPasses(route: Route, [pass, ...later]: readonly PlacedPass[], from: End, to: End): void {
  if (later.length === 0) return launchPass(route, pass, from, to);
  const { stream, shape, element } = to.array;
  const { tables, axis, size } = route;
  const by = (between: ArrayData): void => {
    launchPass({ ...route, scale: [1, 1] }, pass, from, plain(between));
    launchPasses({ ...route, sign: 1 }, later, plain(between), to);
  };
  // The last pass writes just the points that it has read, so it can work in place.
  if (later.length === 1 && element === tables.element && shape[axis] === size && !from.array.overlaps(to.array))
    by(to.array);
  else withScratch(stream, tables.element, shape.with(axis, size), by);
}

/** A pass of single points, for the folds alone. */
export function launchUnfolding(route: Route, from: ArrayData, to: ArrayData): void {
  const pass = { length: 1, done: 1, radices: [1], stages: [0], twiddles: route.folds, programs: new Map() };
  launchPass({ ...route, size: route.signal + 1 }, pass, { array: from, holds: Holds.unfolded }, plain(to));
}
