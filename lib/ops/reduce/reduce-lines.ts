// Reduces any axes of any strides. A pass combines the chunks of one axis, and leaves the rest to the next.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { elementFor } from '../../compute/arrays/elements.js';
import { product } from '../../compute/arrays/layout.js';
import { chunksOf, isReduced, mergeAxes, tileLines, type Axis, type Tiling } from '../elementwise/indexer.js';
import { axesOf, inputArguments, stridesAmong, tileArguments, tilesIn, type Domain } from '../elementwise/operands.js';
import source from './reduce-lines.cl';
import { place, type Argument, type Job } from '../core/run.js';

/** What follows `indexer.cl` in a program that reduces values, and in one that only reduces totals. */
export const TOTALS_FILES = ['#define OF_TOTALS', source];
export const LINES_FILES = [source, ...TOTALS_FILES];

const BYTE = elementFor({ scalar: 'uchar' });

/** Runs `work` with scratch memory for so many of a plan's totals. */
export function withTotals<T>(job: Job, count: number, work: (totals: ArrayData) => T): T {
  return job.withScratch(BYTE, [count * (job.plan.macros.TOTAL_BYTES as number)], work);
}

function pass(
  job: Job,
  kernel: string,
  axes: readonly Axis[],
  operands: number,
  inputs: Argument[],
  out: ArrayData,
): void {
  const tiles = tileLines(axes, operands, job.program.group, job.program.computeUnits);
  const others = axes.filter((it) => isReduced(it) && it !== tiles.line);
  const launch = (laid: Tiling, into: ArrayData): void =>
    job.launch(kernel, tilesIn(laid), [out.length, Number(into === out), ...tileArguments(laid, into, inputs)]);
  if (others.length === 0 && chunksOf(tiles) === 1) return launch(tiles, out);
  // The totals are rows like the result: one for each chunk of the line, at each index of the other reduced axes.
  const rowsUpTo = (at: number): number => chunksOf(tiles) * product(others.slice(0, at).map(({ size }) => size));
  const spread = (axis: Axis): Axis =>
    others.includes(axis)
      ? { ...axis, strides: axis.strides.with(0, rowsUpTo(others.indexOf(axis)) * out.length) }
      : axis;
  const rows = rowsUpTo(others.length);
  withTotals(job, rows * out.length, (totals) => {
    launch({ ...tiles, across: spread(tiles.across), leading: tiles.leading.map(spread) }, totals);
    reduceTotals(job, totals, rows, out);
  });
}

/** Combines rows of totals into the contiguous `out`. */
export function reduceTotals(job: Job, totals: ArrayData, rows: number, out: ArrayData): void {
  const axes = mergeAxes(
    [rows, out.length],
    [
      [0, 1],
      [out.length, 1],
    ],
    () => 0,
  );
  pass(job, 'reduce_totals', axes, 2, place(totals), out);
}

/** `out` is contiguous, and overlaps no input. */
export function reduceLines(job: Job, domain: Domain, reduced: readonly number[], out: ArrayData): void {
  if (out.length === 0) return;
  if (product(domain.shape) === 0) return withTotals(job, 1, (none) => reduceTotals(job, none, 0, out));
  const axes = axesOf(
    domain,
    stridesAmong(domain.shape, (axis) => !reduced.includes(axis)),
    reduced,
  );
  pass(job, 'reduce_lines', axes, domain.functions.operands.length + 1, inputArguments(domain), out);
}
