// Least squares, by the singular value decomposition: x = V inv(S) U' b, without the singular values that are cut off.

import { INDEX, type Element } from '../../compute/arrays/elements.js';
import type { Steps, Tensor } from '../core/capture.js';
import type { Variable } from '../core/graph.js';
import { formula } from '../elementwise/formula.js';
import { map } from '../map/map.js';
import { matmul, transposed } from '../matmul/matmul.js';
import { reduce } from '../reduce/reduce.js';
import { blockOf, columnsOf } from './matrices.js';
import { factorQr } from './qr.js';
import { scaled, scalesOf } from './scales.js';
import { decomposeScaled } from './svd.js';

/** The rounding errors of the singular values stay below this many times the precision, until the matrix is wider. */
const LEAST_NOISE = 64;

/**
 * NumPy's is the precision of doubles times the longer side. With that of single floats, 100,000 rows would lose every
 * singular value below 1% of the greatest, so theirs grows only with the shorter side.
 */
export function defaultCutoff({ scalar }: Element, m: number, n: number): number {
  const longer = Math.max(m, n);
  return scalar === 'double' ? 2 ** -52 * longer : 2 ** -23 * Math.min(longer, Math.max(Math.min(m, n), LEAST_NOISE));
}

/** Each is a batch of one matrix, and `a` is not empty. `rank` has one element. */
export function* leastSquares(a: Tensor, b: Tensor, rcond: Variable, x: Tensor, rank: Tensor): Steps {
  const { graph, element } = a;
  const [, m, n] = a.shape;
  const k = columnsOf(b);
  const ofA = scalesOf(a, 'matrix');
  const ofB = scalesOf(b, 'column');
  let joined = graph.empty(element, [1, m, n + k]);
  map(graph, scaled(a, ofA), { out: blockOf(joined, [0, m], [0, n]) });
  map(graph, scaled(b, ofB), { out: blockOf(joined, [0, m], [n, n + k]) });
  // The triangle of [A b] has both R and Q' b, so a tall matrix needs no Q.
  const isReduced = m > n && k <= n;
  if (isReduced) joined = (yield* factorQr(joined)).r;
  const rows = isReduced ? n : m;

  const [u, v] = [rows, n].map((size) => graph.empty(element, [1, size, Math.min(m, n)]));
  const values = yield* decomposeScaled(blockOf(joined, [0, rows], [0, n]), { u, v });
  const s = transposed(values.reshaped([1, ...values.shape]));
  const cut = { s, rcond, greatest: blockOf(s, [0, 1]) };
  reduce(graph, 'sum', formula('s > rcond * greatest', cut), { type: INDEX, out: rank });
  const c = matmul(transposed(u), blockOf(joined, [0, rows], [n, n + k]));
  matmul(v, map(graph, formula('s > rcond * greatest ? c / s : 0', { ...cut, c })), { out: x });
  map(graph, formula('x == 0 ? 0 : x * (up * down)', { x, up: ofB.powers, down: ofA.inverses }), { out: x });
}
