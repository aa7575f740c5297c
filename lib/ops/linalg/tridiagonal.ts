// Reduces symmetric matrices to tridiagonal ones, with a launch of `tridiagonal.cl` for each column.

import type { Steps, Tensor } from '../core/capture.js';
import { powerAbove } from '../elementwise/tiling.js';
import { transposed } from '../matmul/matmul.js';
import { blockOf, countOf, paddedLength } from './matrices.js';
import reflectorSource from './reflector.cl';
import { CPU_WIDTH, GPU_WIDTH, launcher } from './teams.js';
import source from './tridiagonal.cl';

/** The rows of the kernel's `work` that come before the matrix. The reflectors begin in the last of them. */
const EXTRA_ROWS = 4;
/** Each team works out the reflector anew, which costs as much as two rows. A GPU needs many teams all the same. */
const ROWS_PER_TEAM = { gpu: 4, cpu: 32 };
const LEAST_MEMBERS = 32;

export interface Tridiagonal {
  /** Both have a row for each matrix. `beside` has the entries beside the diagonal, and then a 0. */
  readonly diagonal: Tensor;
  readonly beside: Tensor;
  /** The matrix is Q T Q', where Q is the product of these. */
  readonly reflectors: Tensor;
}

/** `fill` is given matrices of zeros with `n` rows, as many as `like` has. It makes them symmetric, with entries of about 1. */
export function* tridiagonalise(like: Tensor, n: number, fill: (matrices: Tensor) => void): Steps<Tridiagonal> {
  const { graph, element } = like;
  const { isGpu, group } = graph.traits;
  const count = countOf(like);
  const width = isGpu ? GPU_WIDTH : CPU_WIDTH;
  const members = Math.min(Math.max(powerAbove(n / width), LEAST_MEMBERS), group);
  const launch = launcher(like, { members, perGroup: 1, width }, [reflectorSource, source]);
  const work = graph.empty(element, [count, EXTRA_ROWS + n, paddedLength(n)]);
  const [diagonal, beside] = [0, 1].map(() => graph.empty(element, [count, n]));
  graph.zero(work);
  fill(blockOf(work, [EXTRA_ROWS, EXTRA_ROWS + n], [0, n]));
  const rowsPerTeam = ROWS_PER_TEAM[isGpu ? 'gpu' : 'cpu'];
  const args = { n, pitch: paddedLength(n) / width, rowsPerTeam, work, diagonal, beside };
  for (let j = 0; j < n; j++)
    yield launch('reduce_column', count * Math.max(Math.ceil((n - j - 1) / rowsPerTeam), 1), { ...args, j });
  return { diagonal, beside, reflectors: transposed(blockOf(work, [EXTRA_ROWS - 1, EXTRA_ROWS - 1 + n], [0, n])) };
}
