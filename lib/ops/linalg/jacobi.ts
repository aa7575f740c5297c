// The eigenvalues or the singular values of small square matrices, by `jacobi.cl`.

import type { Tensor } from '../core/capture.js';
import source from './jacobi.cl';
import { countOf, rowsOf, widestLeaf } from './matrices.js';
import { classOf, LARGEST_SIDE, launcher, localTeams, strided, type Teams } from './teams.js';

/** The rows of a pair of columns that each of a GPU's members takes, if the group is large enough. */
const ROWS_PER_MEMBER = 8;

/** A team has a member, or several, for each pair of columns. Its panel is W and V side by side. */
function teamsFor(a: Tensor, n: number): Teams | undefined {
  const side = classOf(a, n);
  return localTeams(a, n, 2 * side, (side / 2) * Math.max(side / ROWS_PER_MEMBER, 1));
}

/** Past this side, eigenvalues are found sooner from a tridiagonal matrix. */
const LARGEST_SYMMETRIC = { gpu: 32, cpu: 16 };

export function suitsJacobi(a: Tensor, isSymmetric = false): boolean {
  const most = isSymmetric ? LARGEST_SYMMETRIC[a.graph.traits.isGpu ? 'gpu' : 'cpu'] : LARGEST_SIDE;
  return rowsOf(a) <= widestLeaf(a, most, (side) => teamsFor(a, side));
}

export interface Results {
  readonly values: Tensor;
  readonly right?: Tensor | undefined;
  /** Its columns are orthogonal only as far as their singular values are above the rounding errors. */
  readonly left?: Tensor | undefined;
}

/** `a` has been scaled. The results are whole tensors. */
export function jacobi(a: Tensor, isSymmetric: boolean, { values, right, left }: Results): void {
  const n = rowsOf(a);
  const teams = teamsFor(a, n) as Teams;
  const SHARERS = Math.max((2 * teams.members) / classOf(a, n), 1);
  const launch = launcher(a, teams, [source], { IS_SYMMETRIC: isSymmetric, SHARERS });
  launch('jacobi', countOf(a), { n, ...strided({ a }), values, right: right ?? null, left: left ?? null });
}
