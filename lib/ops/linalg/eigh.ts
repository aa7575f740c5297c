// The symmetric eigenproblem. A small matrix goes by Jacobi's method, and any other is made tridiagonal for divide and conquer.

import type { Steps, Tensor } from '../core/capture.js';
import { formula } from '../elementwise/formula.js';
import { map } from '../map/map.js';
import { transposed } from '../matmul/matmul.js';
import { divideAndConquer } from './divide-and-conquer.js';
import { jacobi, suitsJacobi } from './jacobi.js';
import { countOf, rowsOf } from './matrices.js';
import { scaled, scalesOf } from './scales.js';
import { tridiagonalise } from './tridiagonal.js';

/** Reads the lower triangles. `values` has a row for each matrix. */
export function* decomposeSymmetric(a: Tensor, values: Tensor, vectors: Tensor | undefined): Steps {
  const { graph } = a;
  const n = rowsOf(a);
  const symmetric = map(graph, formula('i2 <= i1 ? a : mirrored', { a, mirrored: transposed(a) }));
  const scales = scalesOf(symmetric, 'matrix');
  yield;
  const fill = (out: Tensor): Tensor => map(graph, scaled(symmetric, scales), { out });
  let found = values;
  if (suitsJacobi(a, true)) jacobi(fill(symmetric), true, { values, right: vectors });
  else found = yield* divideAndConquer(yield* tridiagonalise(a, n, fill), { kept: n, isDescending: false, vectors });
  map(graph, formula('found * powers', { found, powers: scales.powers.reshaped([countOf(a), 1]) }), { out: values });
}
