// The LU factorization with partial pivoting, by recursion on halves of the columns, and what is done with it.

import { INDEX } from '../../compute/arrays/elements.js';
import type { Steps, Tensor } from '../core/capture.js';
import { MANY_REGISTERS } from '../core/limits.js';
import { powerAbove } from '../elementwise/tiling.js';
import { copy } from '../map/copy.js';
import gpuSource from './lu-gpu.cl';
import source from './lu.cl';
import {
  blockOf,
  byHalves,
  columnsOf,
  countOf,
  fillIdentity,
  rowsOf,
  subtractProduct,
  widestLeaf,
  workFor,
  type Range,
} from './matrices.js';
import pivotsSource from './pivots.cl';
import swaps from './swaps.cl';
import { LARGEST_SIDE, launcher, localTeams, loners, panelTeams, rowTeams, strided, type Launcher } from './teams.js';
import { largestTriangle, solveTriangular, substitute, UNIT_LOWER, UPPER } from './triangular.js';

/** The columns of a panel of a matrix that no team takes whole. */
const PANEL = 32;
/** The block of `lu-gpu.cl`: its columns, and the bytes of it that a member holds with many registers and with few. */
const BLOCK = { least: 2, most: 16, bytes: { many: 512, few: 128 } };

interface Factored {
  /** L below the diagonal, and U on and above it. */
  readonly factors: Tensor;
  readonly pivots: Tensor;
}

/** Makes the swaps of these rows in all the columns of `x`, but for so many from the first of the rows on. */
function swapRows(x: Tensor, pivots: Tensor, [from, to]: Range, skipped: number): void {
  const columns = columnsOf(x) - skipped;
  const teams = x.graph.traits.isGpu ? rowTeams(x, 2 * PANEL, 1) : loners(x);
  launcher(x, teams, [swaps, pivotsSource])('swap_rows', countOf(x) * columns, {
    n: rowsOf(x),
    from,
    to,
    columns,
    skipped,
    pivots,
    ...strided({ x }),
  });
}

/** For `lu-gpu.cl`, if a GPU's registers can hold a block of these matrices. */
function inRegisters(a: Tensor): Launcher | undefined {
  const { isGpu, group, registers } = a.graph.traits;
  const ROWS = powerAbove(rowsOf(a) / group);
  const fitting = BLOCK.bytes[registers >= MANY_REGISTERS ? 'many' : 'few'] / (ROWS * a.element.bytes);
  if (!isGpu || fitting < BLOCK.least) return undefined;
  return launcher(a, rowTeams(a, group, 1), [gpuSource], { ROWS, BLOCK: Math.min(fitting, BLOCK.most) });
}

function* factorLu(a: Tensor): Steps<Factored> {
  const n = rowsOf(a);
  const isWhole = n <= widestLeaf(a, LARGEST_SIDE, (side) => localTeams(a, side, side));
  const width = isWhole ? n : widestLeaf(a, PANEL);
  const teams = panelTeams(a, n, width);
  const launchTall = isWhole ? undefined : inRegisters(a);
  const factors = workFor(a, teams);
  const pivots = a.graph.empty(INDEX, [countOf(a), n]);
  if (!isWhole) copy(a, factors);
  if (n === 0) return { factors, pivots };

  function leaf([top, end]: Range): void {
    const panel = blockOf(factors, [top, n], [top, end]);
    const args = { n, top, columns: end - top, pivots, ...strided({ factors: panel }) };
    if (launchTall) launchTall('lu', countOf(a), args);
    else launcher(a, teams, [source])('lu', countOf(a), { ...args, ...strided({ a: isWhole ? a : panel }) });
    swapRows(factors, pivots, [top, end], launchTall ? 0 : end - top);
  }
  function* between(done: Range, next: Range): Steps {
    const upper = blockOf(factors, done, next);
    const below: Range = [next[0], n];
    yield* solveTriangular(UNIT_LOWER, blockOf(factors, done, done), upper);
    subtractProduct(blockOf(factors, below, next), blockOf(factors, below, done), upper);
  }
  yield* byHalves([0, n], width, leaf, between);
  return { factors, pivots };
}

/** Leaves the solution of `a @ x = b` in `x`. A null `b` is the identity. */
export function* solveByLu(a: Tensor, b: Tensor | null, x: Tensor): Steps {
  const n = rowsOf(a);
  const { factors, pivots } = yield* factorLu(a);
  if (n <= largestTriangle(a)) return substitute({ ...UNIT_LOWER, hasUpper: true }, { t: factors, b, x, pivots });
  if (b) copy(b, x);
  else fillIdentity(x);
  swapRows(x, pivots, [0, n], 0);
  yield* solveTriangular(UNIT_LOWER, factors, x);
  yield* solveTriangular(UPPER, factors, x);
}

/** Fills those that are given: the determinants, their signs, and the logarithms of their sizes. */
export function* determinants(a: Tensor, results: Partial<Record<'dets' | 'signs' | 'logs', Tensor>>): Steps {
  const { factors, pivots } = yield* factorLu(a);
  const args = { n: rowsOf(a), pivots, ...strided({ factors }), dets: null, signs: null, logs: null, ...results };
  launcher(a, loners(a), [swaps, pivotsSource])('determinant', countOf(a), args);
}
