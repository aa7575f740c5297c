// The eigenvalues and eigenvectors of symmetric tridiagonal matrices, by Cuppen's divide and conquer from single rows up.
// Each level doubles the size of the blocks, and the last block of a level may be short. `merge.cl` has the arithmetic.

import { INDEX } from '../../compute/arrays/elements.js';
import type { Steps, Tensor } from '../core/capture.js';
import { contiguous } from '../map/copy.js';
import { matmul } from '../matmul/matmul.js';
import { sortRows } from '../sort/sort.js';
import { blockOf, columnsOf, type Range } from './matrices.js';
import source from './merge.cl';
import { applyReflectors } from './qr.js';
import { launcher, loners } from './teams.js';
import type { Tridiagonal } from './tridiagonal.js';

export interface Wanted {
  /** How many of the least eigenvalues, or of the greatest if they are to descend. */
  readonly kept: number;
  readonly isDescending: boolean;
  /** Where their eigenvectors go, as columns. */
  readonly vectors: Tensor | undefined;
}

/** Multiplies the eigenvectors of each half by its rows of U. Row `i` of each tensor has only the columns of its own block. */
function combine(halves: Tensor, u: Tensor, out: Tensor): void {
  const [count, n, halfSize] = halves.shape;
  const rest: Range = [n - (n % halfSize), n];
  const paired: Range = [0, n - (n % (2 * halfSize))];
  const multiply = (rows: Range, size: number, columns: number): void => {
    const split = (x: Tensor, width: number): Tensor =>
      blockOf(x, rows, [0, width]).reshaped([count, (rows[1] - rows[0]) / size, size, width]);
    if (rows[1] > rows[0]) matmul(split(halves, size), split(u, columns), { out: split(out, columns) });
  };
  const lastColumns = Math.min(n - paired[1], columnsOf(u));
  multiply(paired, halfSize, columnsOf(u));
  multiply([paired[1], rest[0]], halfSize, lastColumns);
  multiply(rest, n - rest[0], lastColumns);
}

/** Returns the eigenvalues of the matrices that were reduced, which have at least two rows. */
export function* divideAndConquer({ diagonal, beside, reflectors }: Tridiagonal, wanted: Wanted): Steps<Tensor> {
  const { graph, element } = diagonal;
  const [count, n] = diagonal.shape;
  const teams = loners(diagonal);
  const launch = launcher(diagonal, teams, [source]);
  const empty = (...sizes: number[]): Tensor => graph.empty(element, [count, n, ...sizes]);
  const [values, weights, roots, sorted, poles] = [[], [], [2], [4], [4]].map((sizes) => empty(...sizes));
  const origins = graph.empty(INDEX, [count, n]);
  let vectors = empty(1);
  launch('tear', count * n, { n, diagonal, beside, values, vectors });

  for (let halfSize = 1; ; halfSize *= 2) {
    const level = { n, halfSize, beside };
    const itemsFor = (places: number): number => count * Math.ceil(places / Math.min(2 * halfSize, teams.width));
    const merge = (out: Tensor, order: Tensor | null): void => {
      const columns = columnsOf(out);
      const u = empty(columns);
      launch('reweigh', itemsFor(n), { ...level, poles, roots, weights });
      launch('eigenvectors', itemsFor(order ? columns : n), {
        ...level,
        columns,
        poles,
        origins,
        roots,
        weights,
        order,
        u,
      });
      combine(vectors, u, out);
      vectors = out;
    };
    launch('sort_poles', itemsFor(n), { ...level, values, vectors, sorted, origins });
    launch('deflate', count * Math.ceil(n / (2 * halfSize)), { ...level, sorted, poles });
    launch('find_roots', itemsFor(n), { ...level, poles, roots, values });
    if (2 * halfSize < n) {
      yield merge(empty(2 * halfSize), null);
      continue;
    }
    const inOrder = sortRows({ keys: values }, { ...wanted, isIndexed: true });
    if (wanted.vectors) {
      merge(wanted.vectors, contiguous(inOrder.values as Tensor));
      yield* applyReflectors(reflectors, wanted.vectors);
    }
    return inOrder.keys;
  }
}
