// The LU factorization with partial pivoting, by recursion on halves of the columns, and what is done with it.

import { INDEX } from '../../compute/arrays/elements.js';
import type { Steps, Tensor } from '../core/capture.js';
import { copy } from '../map/copy.js';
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
import { LARGEST_SIDE, launcher, localTeams, loners, panelTeams, strided, type Launcher } from './teams.js';
import { largestTriangle, solveTriangular, substitute, UNIT_LOWER, UPPER } from './triangular.js';

/** The columns of a panel of a matrix that no team takes whole. */
const PANEL = 32;

interface Factored {
  /** L below the diagonal, and U on and above it. */
  readonly factors: Tensor;
  readonly pivots: Tensor;
}

const onPivots = (x: Tensor): Launcher => launcher(x, loners(x), [pivotsSource]);

/** Makes the swaps of these rows in all the columns of `x`, but for so many from the first of the rows on. */
function swapRows(x: Tensor, pivots: Tensor, [from, to]: Range, skipped: number): void {
  const columns = columnsOf(x) - skipped;
  onPivots(x)('swap_rows', countOf(x) * columns, {
    n: rowsOf(x),
    from,
    to,
    columns,
    skipped,
    pivots,
    ...strided({ x }),
  });
}

function* factorLu(a: Tensor): Steps<Factored> {
  const n = rowsOf(a);
  const isWhole = n <= widestLeaf(a, LARGEST_SIDE, (side) => localTeams(a, side, side));
  const width = isWhole ? n : widestLeaf(a, PANEL);
  const teams = panelTeams(a, n, width);
  const launch = launcher(a, teams, [source]);
  const factors = workFor(a, teams);
  const pivots = a.graph.empty(INDEX, [countOf(a), n]);
  if (!isWhole) copy(a, factors);
  if (n === 0) return { factors, pivots };

  function leaf([top, end]: Range): void {
    const panel = blockOf(factors, [top, n], [top, end]);
    const matrices = strided({ a: isWhole ? a : panel, factors: panel });
    launch('lu', countOf(a), { n, top, columns: end - top, pivots, ...matrices });
    swapRows(factors, pivots, [top, end], end - top);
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
  onPivots(a)('determinant', countOf(a), args);
}
