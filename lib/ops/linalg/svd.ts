// The singular value decomposition. QR first makes a tall matrix square. A small one then goes by Jacobi's method. For any
// other, the symmetric matrix [0 A; A' 0] has the singular values as its greatest eigenvalues, with (u; v) as their vectors.
//
// Either way, the vectors of singular values near the rounding errors are not yet orthogonal. Another QR makes them so, in
// descending order, which changes each one's part of A by no more than a rounding error.

import type { Steps, Tensor } from '../core/capture.js';
import { formula } from '../elementwise/formula.js';
import { copy } from '../map/copy.js';
import { map } from '../map/map.js';
import { transposed } from '../matmul/matmul.js';
import { divideAndConquer } from './divide-and-conquer.js';
import { jacobi, suitsJacobi } from './jacobi.js';
import { blockOf, columnsOf, countOf, rowsOf } from './matrices.js';
import { factorQr, orthonormalised } from './qr.js';
import { scaled, scalesOf } from './scales.js';
import { tridiagonalise } from './tridiagonal.js';

/** Where the singular vectors go, as columns. */
export interface Vectors {
  readonly u: Tensor;
  readonly v: Tensor;
}

function* ofSmall(a: Tensor, vectors: Vectors | undefined): Steps<Tensor> {
  const { graph, element, shape } = a;
  const values = graph.empty(element, shape.slice(0, 2));
  const [left, right] = vectors ? [0, 1].map(() => graph.empty(element, shape)) : [];
  jacobi(a, false, { values, left, right });
  if (!vectors) return values;
  copy(yield* orthonormalised(left), vectors.u);
  copy(right, vectors.v);
  return values;
}

function* ofLarge(a: Tensor, vectors: Vectors | undefined): Steps<Tensor> {
  const { graph, element } = a;
  const [count, n] = a.shape;
  const reduced = yield* tridiagonalise(a, 2 * n, (matrices) => {
    copy(a, blockOf(matrices, [0, n], [n, 2 * n]));
    copy(transposed(a), blockOf(matrices, [n, 2 * n], [0, n]));
  });
  const pairs = vectors && graph.empty(element, [count, 2 * n, n]);
  const values = yield* divideAndConquer(reduced, { kept: n, isDescending: true, vectors: pairs });
  if (vectors && pairs) {
    const both = (yield* orthonormalised(pairs.reshaped([2 * count, n, n]))).reshaped(pairs.shape);
    copy(blockOf(both, [0, n]), vectors.u);
    copy(blockOf(both, [n, 2 * n]), vectors.v);
  }
  return values;
}

/** For matrices that have been scaled. Returns a row of singular values for each, in which a 0 may be just below 0. */
export function* decomposeScaled(a: Tensor, vectors: Vectors | undefined): Steps<Tensor> {
  if (rowsOf(a) < columnsOf(a)) return yield* decomposeScaled(transposed(a), vectors && { u: vectors.v, v: vectors.u });
  if (rowsOf(a) === columnsOf(a)) return yield* (suitsJacobi(a) ? ofSmall : ofLarge)(a, vectors);
  const { r, multiply } = yield* factorQr(a);
  const inner = vectors && { u: a.graph.empty(a.element, r.shape), v: vectors.v };
  const values = yield* decomposeScaled(r, inner);
  if (vectors) yield* multiply(inner?.u, vectors.u);
  return values;
}

export function* decomposeSingular(a: Tensor, values: Tensor, vectors: Vectors | undefined): Steps {
  const { graph } = a;
  const scales = scalesOf(a, 'matrix');
  yield;
  const found = yield* decomposeScaled(map(graph, scaled(a, scales)), vectors);
  const powers = scales.powers.reshaped([countOf(a), 1]);
  map(graph, formula('found > 0 ? found * powers : 0', { found, powers }), { out: values });
}
