// Schedules the passes of a transform along one axis.

import type { Element } from '../../compute/arrays/elements.js';
import { product } from '../../compute/arrays/layout.js';
import type { OpenDevice } from '../../compute/device/open-device.js';
import { outOfRange } from '../../errors/check.js';
import { mergeAxes, type Axis } from '../elementwise/indexer.js';
import { Constants, run } from '../core/run.js';
import type { Pass } from './planner.js';
import { isOnCpu, planLanes, planTeams, type Manner } from './programs.js';
import type { Roots } from './roots.js';
import { copying, inTurn, usingScratch, type Operand, type Schedule } from './schedule.js';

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

/** How a length with a large prime factor is turned into one without. */
export const enum Convolution {
  none,
  /** Bluestein's method, for any length. */
  ofChirps,
  /** Rader's, for a real line of prime length. */
  ofPrime,
}

/** A pass with the places of its tables. */
export interface PlacedPass extends Pass {
  readonly stages: readonly number[];
  /** What it multiplies its points by, unless it is the first. */
  readonly twiddles: Roots;
}

/** One end of a transform. A line that is too short is read as if zeros followed, and is written as far as it goes. */
export interface End {
  readonly array: Operand;
  readonly holds: Holds;
  /** The place of a table that the points are multiplied by. Results are conjugated first. */
  readonly factors?: number;
}

export interface Route {
  readonly owner: OpenDevice;
  /** The complex type. */
  readonly element: Element;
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
  /** Set if a GPU's one pass is a whole convolution. The places of its tables follow. */
  readonly convolution?: Convolution;
  readonly ends?: number;
  readonly filters?: number;
}

/** The slot of the plan's tables. */
export const TABLES = Symbol();

const NO_AXIS: Axis = { size: 1, strides: [0, 0] };
const MOST_LINES = 2 ** 32 - 2 ** 10;

export const plain = (array: Operand): End => ({ array, holds: Holds.complex });

/** Whether some other axis has its neighbours nearer in memory. */
export function isAcross({ layout: { shape, strides } }: Operand, axis: number): boolean {
  return shape.some((size, other) => size > 1 && Math.abs(strides[other]) < Math.abs(strides[axis]));
}

const onEight = (list: readonly number[]): number[] => [...list, 0, 0, 0, 0, 0, 0, 0].slice(0, 8);

function schedulePass(route: Route, pass: PlacedPass, from: End, to: End): Schedule {
  const { owner, element, axis, size, signal, sign, scale, folds } = route;
  const source = from.array;
  const target = to.array;
  const { shape } = target.layout;
  const steps = [source.layout.strides, target.layout.strides];
  const batch = mergeAxes(shape.with(axis, 1), steps, ({ strides }) => Math.abs(strides[0]));
  const hasInner = isAcross(source, axis);
  const parts = size / pass.length;
  const inner = (hasInner || parts === 1 ? batch.pop() : undefined) ?? NO_AXIS;
  if (batch.length > 2) {
    if (!source.layout.isContiguous)
      return usingScratch(source.element, source.layout.shape, (array) =>
        inTurn(copying(source, array), schedulePass(route, pass, { ...from, array }, to)),
      );
    return usingScratch(target.element, shape, (array) =>
      inTurn(schedulePass(route, pass, from, { ...to, array }), copying(array, target)),
    );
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
    CONVOLUTION: route.convolution ?? Convolution.none,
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
  const onCpu = isOnCpu(owner);
  const plan = onCpu ? planLanes(owner, element) : planTeams(owner, element, pass, pass.stages, manner);
  const factors = [from.factors ?? route.ends ?? 0, to.factors ?? 0, route.filters ?? 0, 0];
  const { IN_FORM, OUT_FORM, HAS_IN_FACTORS, HAS_OUT_FACTORS, HAS_TWIDDLES } = manner;
  const constants = new Constants([
    ...[lines, counts, pass.done, signal, inStrides, source.layout.shape[axis], outStrides, shape[axis]],
    ...[sign, scale, pass.twiddles, folds, factors],
    ...(onCpu
      ? [
          IN_FORM,
          OUT_FORM,
          HAS_IN_FACTORS,
          HAS_OUT_FACTORS,
          HAS_TWIDDLES,
          pass.length,
          onEight(pass.radices),
          onEight(pass.stages),
        ]
      : [pass.stages[0]]),
  ]);
  return (frame) => {
    const args = [
      frame.arrayIn(source.slot),
      frame.startOf(source),
      frame.arrayIn(target.slot),
      frame.startOf(target),
      frame.arrayIn(TABLES),
    ];
    run(frame.stream, plan, (job) => job.launch('pass', job.tiles(lines), args, constants));
  };
}

export function schedulePasses(route: Route, [pass, ...later]: readonly PlacedPass[], from: End, to: End): Schedule {
  if (later.length === 0) return schedulePass(route, pass, from, to);
  const { slot, element, layout } = to.array;
  const { axis, size } = route;
  const by = (between: Operand): Schedule =>
    inTurn(
      schedulePass({ ...route, scale: [1, 1] }, pass, from, plain(between)),
      schedulePasses({ ...route, sign: 1 }, later, plain(between), to),
    );
  // The last pass writes just the points that it has read, so it can work in place.
  const isDirect =
    later.length === 1 && element === route.element && layout.shape[axis] === size && slot !== from.array.slot;
  return isDirect ? by(to.array) : usingScratch(route.element, layout.shape.with(axis, size), by);
}

/** A pass of single points, for the folds alone. */
export function scheduleUnfolding(route: Route, from: Operand, to: Operand): Schedule {
  const pass = { length: 1, done: 1, radices: [1], stages: [0], twiddles: route.folds };
  return schedulePass({ ...route, size: route.signal + 1 }, pass, { array: from, holds: Holds.unfolded }, plain(to));
}
