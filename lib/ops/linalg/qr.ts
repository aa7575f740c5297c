// The blocked Householder QR factorization. Q is kept as reflectors, and applied a block of them at a time, in the UT
// transform: with T = I + triu(V' V, 1), the product of the reflectors in the columns of V is I - V inv(T) V'.
//
// A tall matrix goes by TSQR: chunks of its rows are factored side by side, and then their triangles, stacked.

import type { Steps, Tensor } from '../core/capture.js';
import { formula } from '../elementwise/formula.js';
import { copy } from '../map/copy.js';
import { map } from '../map/map.js';
import { matmul, transposed } from '../matmul/matmul.js';
import source from './householder.cl';
import {
  asBatch,
  blockOf,
  byHalves,
  columnsOf,
  countOf,
  diagonalOf,
  fillIdentity,
  rowsOf,
  subtractProduct,
  widestLeaf,
  workFor,
  type Range,
} from './matrices.js';
import reflectorSource from './reflector.cl';
import { scalesOf } from './scales.js';
import { launcher, panelTeams, strided } from './teams.js';
import { solveTriangular, UNIT_LOWER, UNIT_UPPER } from './triangular.js';

/** The reflectors of a panel, and those that are applied at once to the rest of the matrix. */
const PANEL = 32;
const BLOCK = 64;
/** A chunk of TSQR has at least so many rows, and so many times its columns. */
const CHUNK = { rows: 1024, ratio: 4 };

export interface Factored {
  readonly r: Tensor;
  /** Leaves `q @ top` in `out`. Without `top` it leaves `q` itself. */
  multiply(top: Tensor | undefined, out: Tensor): Steps;
}

/** Multiplies `x`, in place, by the product of the reflectors in `v` or by its transpose. */
function* reflect(v: Tensor, x: Tensor, isTransposed: boolean): Steps {
  if (x.length === 0) return;
  const products = matmul(transposed(v), x);
  yield;
  const triangle = isTransposed ? UNIT_LOWER : UNIT_UPPER;
  yield* solveTriangular(triangle, asBatch(matmul(transposed(v), v)), asBatch(products));
  yield subtractProduct(x, v, products);
}

function blocksOf(count: number): Range[] {
  return Array.from({ length: Math.ceil(count / BLOCK) }, (_, at) => [at * BLOCK, Math.min((at + 1) * BLOCK, count)]);
}

/**
 * Multiplies `x` in place by the product of the reflectors, each of which is 0 from the top of its block to the diagonal.
 * Where `x` begins as the identity, a block changes no earlier column.
 */
export function* applyReflectors(reflectors: Tensor, x: Tensor, isIdentity = false): Steps {
  for (const block of blocksOf(columnsOf(reflectors)).reverse()) {
    const below: Range = [block[0], rowsOf(x)];
    yield* reflect(
      blockOf(reflectors, below, block),
      blockOf(x, below, [isIdentity ? block[0] : 0, columnsOf(x)]),
      false,
    );
  }
}

/** `a` may have more axes of batches, and so may what is multiplied. `r` has three axes. */
function* factorDirectly(a: Tensor): Steps<Factored> {
  const { graph, element, shape } = a;
  const [m, n] = shape.slice(-2);
  const k = Math.min(m, n);
  const width = Math.min(widestLeaf(a, PANEL), k);
  const teams = panelTeams(a, m, width);
  const launch = launcher(a, teams, [reflectorSource, source]);
  const work = workFor(a, teams);
  const r = graph.empty(element, [countOf(a), k, n]);
  yield copy(a, work.reshaped(shape));

  const update = (done: Range, next: Range): Steps =>
    reflect(blockOf(work, [done[0], m], done), blockOf(work, [done[0], m], next), true);
  for (const block of blocksOf(k)) {
    const leaf = ([top, end]: Range): void => {
      const columnsIn = (x: Tensor): Tensor => blockOf(x, [block[0], rowsOf(x)], [top, end]);
      const views = strided({ work: columnsIn(work), r: columnsIn(r) });
      launch('householder', countOf(a), { rows: m - top, columns: end - top, above: top - block[0], ...views });
    };
    yield* byHalves(block, width, leaf, update);
    yield* update(block, [block[1], n]);
  }
  // The kernel has written the blocks on the diagonal of R. The rest of it is still in `work`.
  const text = `i1 > i2 ? 0 : i1 >= i2 - i2 % ${BLOCK} && i2 < k ? r : work`;
  map(graph, formula(text, { r, work: blockOf(work, [0, k]), k }), { out: r });

  function multiply(top: Tensor | undefined, out: Tensor): Steps {
    if (top) {
      map(graph, formula('0'), { out });
      copy(top, blockOf(out, [0, k]));
    } else {
      fillIdentity(out);
    }
    return applyReflectors(blockOf(work, [0, m], [0, k]).reshaped([...shape.slice(0, -1), k]), out, !top);
  }
  return { r, multiply };
}

/** No entry of `a` is far above 1, and no column that matters is far below. */
export function* factorQr(a: Tensor): Steps<Factored> {
  const { graph, element } = a;
  const [count, m, n] = a.shape;
  const chunks = Math.floor(m / Math.max(CHUNK.rows, CHUNK.ratio * n));
  if (chunks < 2) return yield* factorDirectly(a);

  // The rows that are left over join the triangles as they are.
  const rows = Math.floor(m / chunks);
  const chunksOf = (x: Tensor, each: number): Tensor =>
    blockOf(x, [0, chunks * each]).reshaped([count, chunks, each, columnsOf(x)]);
  const restOf = (x: Tensor, each: number): Tensor => blockOf(x, [chunks * each, rowsOf(x)]);
  const parts = yield* factorDirectly(chunksOf(a, rows));
  const stacked = graph.empty(element, [count, m - chunks * (rows - n), n]);
  copy(parts.r, chunksOf(stacked, n));
  copy(restOf(a, rows), restOf(stacked, n));
  const whole = yield* factorQr(stacked);

  function* multiply(top: Tensor | undefined, out: Tensor): Steps {
    const tops = graph.empty(element, stacked.shape.with(-1, columnsOf(out)));
    yield* whole.multiply(top, tops);
    copy(restOf(tops, n), restOf(out, rows));
    yield* parts.multiply(chunksOf(tops, n), chunksOf(out, rows));
  }
  return { r: whole.r, multiply };
}

/** For any entries. */
export function* decomposeQr(a: Tensor, q: Tensor, r: Tensor): Steps {
  const { graph } = a;
  const { powers, inverses } = scalesOf(a, 'column');
  yield;
  const factored = yield* factorQr(map(graph, formula('a * inverses', { a, inverses })));
  yield void map(graph, formula('i1 > i2 ? 0 : r * powers', { r: factored.r, powers }), { out: r });
  yield* factored.multiply(undefined, q);
}

/** A new batch whose columns are orthonormal. Each is as near to that of `x` as the columns before it allow. */
export function* orthonormalised(x: Tensor): Steps<Tensor> {
  const { graph, element, shape } = x;
  const { r, multiply } = yield* factorQr(x);
  const q = graph.empty(element, shape);
  yield* multiply(undefined, q);
  return map(graph, formula('diagonal < 0 ? -q : q', { q, diagonal: diagonalOf(r) }), { out: q });
}
