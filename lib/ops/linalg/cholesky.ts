// The Cholesky factorization, by recursion on halves of the columns.

import type { Steps, Tensor } from '../core/capture.js';
import { formula } from '../elementwise/formula.js';
import { copy } from '../map/copy.js';
import { map } from '../map/map.js';
import { transposed } from '../matmul/matmul.js';
import source from './cholesky.cl';
import { blockOf, byHalves, countOf, rowsOf, subtractProduct, widestLeaf, type Range } from './matrices.js';
import { LARGEST_SIDE, launcher, localTeams, strided, type Teams } from './teams.js';
import { LOWER, solveTriangular } from './triangular.js';

export function* factorCholesky(a: Tensor, lower: Tensor): Steps {
  const n = rowsOf(a);
  const width = widestLeaf(a, LARGEST_SIDE, (side) => localTeams(a, side, side));
  const launch = launcher(a, localTeams(a, Math.min(n, width), Math.min(n, width)) as Teams, [source]);
  const factor = (from: Tensor, to: Tensor): void =>
    launch('cholesky', countOf(a), { n: rowsOf(to), ...strided({ a: from, lower: to }) });
  if (n <= width) return factor(a, lower);

  copy(a, lower);
  function* leaf(columns: Range): Steps {
    const corner = blockOf(lower, columns, columns);
    factor(corner, corner);
    yield* solveTriangular(LOWER, corner, transposed(blockOf(lower, [columns[1], n], columns)));
  }
  yield* byHalves([0, n], width, leaf, (done, next) => {
    const below: Range = [next[0], n];
    subtractProduct(blockOf(lower, below, next), blockOf(lower, below, done), transposed(blockOf(lower, next, done)));
  });
  map(a.graph, formula('i2 <= i1 ? lower : 0', { lower }), { out: lower });
}
