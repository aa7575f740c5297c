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

/** The least-squares problem, whose tensors are each a batch of one matrix. `rank` has one element. */
export interface Problem {
  readonly a: Tensor;
  readonly b: Tensor;
  readonly rcond: Variable;
  readonly x: Tensor;
  readonly rank: Tensor;
}

/** For a matrix that has been scaled, and is not wide. */
function* bySvd({ a, b, rcond, x, rank }: Problem): Steps {
  const { graph, element } = a;
  const [u, v] = a.shape.slice(1).map((size) => graph.empty(element, [1, size, columnsOf(a)]));
  const values = yield* decomposeScaled(a, { u, v });
  const s = transposed(values.reshaped([1, ...values.shape]));
  const cut = { s, rcond, greatest: blockOf(s, [0, 1]) };
  reduce(graph, 'sum', formula('s > rcond * greatest', cut), { type: INDEX, out: rank });
  yield;
  const c = matmul(transposed(u), b);
  matmul(v, map(graph, formula('s > rcond * greatest ? c / s : 0', { ...cut, c })), { out: x });
}

/** `a` is not empty. */
export function* leastSquares(problem: Problem): Steps {
  const { a, b, x } = problem;
  const { graph, element } = a;
  const [, m, n] = a.shape;
  const k = columnsOf(b);
  const ofA = scalesOf(a, 'matrix');
  yield;
  const ofB = scalesOf(b, 'column');
  const joined = graph.empty(element, [1, m, n + k]);
  const partsOf = (it: Tensor, rows: number): Pick<Problem, 'a' | 'b'> => ({
    a: blockOf(it, [0, rows], [0, n]),
    b: blockOf(it, [0, rows], [n, n + k]),
  });
  const parts = partsOf(joined, m);
  map(graph, scaled(a, ofA), { out: parts.a });
  map(graph, scaled(b, ofB), { out: parts.b });
  if (m < n) {
    // With A' = Q R, the solution is Q y, where y is that for R'.
    const { r, multiply } = yield* factorQr(transposed(parts.a));
    const y = graph.empty(element, b.shape);
    yield* bySvd({ ...problem, a: transposed(r), b: parts.b, x: y });
    yield* multiply(y, x);
  } else {
    // The triangle of [A b] has both R and Q' b, so a tall matrix needs no Q.
    yield* bySvd({ ...problem, ...(m > n && k <= n ? partsOf((yield* factorQr(joined)).r, n) : parts) });
  }
  map(graph, formula('x == 0 ? 0 : x * (up * down)', { x, up: ofB.powers, down: ofA.inverses }), { out: x });
}
