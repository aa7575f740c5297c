// The solvers as a program calls them. Each returns its results at once, and leaves the commands to `graph.steps`.

import { SCRATCH, type ArrayData } from '../../compute/arrays/array-data.js';
import { INDEX } from '../../compute/arrays/elements.js';
import type { Shape } from '../../compute/arrays/layout.js';
import { misfit } from '../../compute/arrays/shapes.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import type { DecompositionOptions, LstsqOptions, SolveOptions } from '../../compute/operations/linalg-types.js';
import { readElement } from '../../compute/transfers/transfers.js';
import { boolean, options, outOfRange, wrongType } from '../../errors/check.js';
import type { Tensor } from '../core/capture.js';
import { run } from '../core/run.js';
import { finite } from '../create/create.js';
import { transposed } from '../matmul/matmul.js';
import { checkMatrices, checkOneMatrix, checkRightSides, checkSquares } from './arguments.js';
import { factorCholesky } from './cholesky.js';
import { decomposeSymmetric } from './eigh.js';
import { MEANINGS } from './faults.js';
import { defaultCutoff, leastSquares } from './lstsq.js';
import { determinants, solveByLu } from './lu.js';
import { asBatch, countOf } from './matrices.js';
import { decomposeQr } from './qr.js';
import { asColumns, solutionShape, solveBroadcast } from './solve.js';
import { decomposeSingular } from './svd.js';
import { LOWER, UPPER } from './triangular.js';

const TRIANGLES = { lower: LOWER, upper: UPPER };

/** A result with the type and the batches of `a`. */
const resultLike = (a: Tensor, ...sizes: Shape): Tensor =>
  a.graph.empty(a.element, [...a.shape.slice(0, -2), ...sizes]);

/** Waits for the first result, and so throws the call's fault. The results are then released. */
async function checked(results: readonly ArrayData[], first = results[0]): Promise<number> {
  try {
    return first.length === 0 ? 0 : Number(await readElement(first.reshaped([first.length]).part(0, 1)));
  } catch (error) {
    for (const { storage } of results) storage.release();
    throw error;
  }
}

function wantsVectors(settings: DecompositionOptions): boolean {
  const { vectors = true } = options(settings, 'the options', ['vectors']);
  return boolean(vectors, 'vectors');
}

export function solve(stream: OpenStream, matrices: unknown, sides: unknown, settings: SolveOptions = {}): ArrayData {
  const { triangular } = options(settings, 'the options', ['triangular']);
  if (triangular !== undefined && triangular !== 'lower' && triangular !== 'upper')
    throw wrongType('triangular', "'lower' or 'upper'", triangular);
  const given = checkSquares(stream, matrices);
  return run(
    stream,
    { key: `solve ${triangular}`, inputs: [given, checkRightSides(stream, sides, given)] },
    (graph, [a, b]) => {
      const isVector = b.shape.length === 1;
      const x = graph.empty(a.element, solutionShape(a.shape, b.shape));
      graph.mayFault(MEANINGS);
      if (x.length > 0)
        graph.steps = solveBroadcast(
          a,
          asColumns(b, isVector),
          asColumns(x, isVector),
          triangular && TRIANGLES[triangular],
        );
      return x;
    },
  )[0];
}

export function inv(stream: OpenStream, matrices: unknown): ArrayData {
  return run(stream, { key: 'inv', inputs: [checkSquares(stream, matrices)] }, (graph, [a]) => {
    const x = graph.empty(a.element, a.shape);
    graph.mayFault(MEANINGS);
    if (a.length > 0) graph.steps = solveByLu(asBatch(a), null, asBatch(x));
    return x;
  })[0];
}

export function det(stream: OpenStream, matrices: unknown): ArrayData {
  return run(stream, { key: 'det', inputs: [checkSquares(stream, matrices)] }, (graph, [a]) => {
    const dets = resultLike(a);
    if (dets.length > 0) graph.steps = determinants(asBatch(a), { dets });
    return dets;
  })[0];
}

export function slogdet(stream: OpenStream, matrices: unknown): Record<string, ArrayData> {
  const [sign, logAbsDet] = run(stream, { key: 'slogdet', inputs: [checkSquares(stream, matrices)] }, (graph, [a]) => {
    const [signs, logs] = [0, 1].map(() => resultLike(a));
    if (signs.length > 0) graph.steps = determinants(asBatch(a), { signs, logs });
    return [signs, logs];
  });
  return { sign, logAbsDet };
}

export function cholesky(stream: OpenStream, matrices: unknown): ArrayData {
  return run(stream, { key: 'cholesky', inputs: [checkSquares(stream, matrices)] }, (graph, [a]) => {
    const lower = graph.empty(a.element, a.shape);
    graph.mayFault(MEANINGS);
    if (a.length > 0) graph.steps = factorCholesky(asBatch(a), asBatch(lower));
    return lower;
  })[0];
}

export function qr(stream: OpenStream, matrices: unknown): Record<string, ArrayData> {
  const [q, r] = run(stream, { key: 'qr', inputs: [checkMatrices(stream, matrices)] }, (graph, [a]) => {
    const [m, n] = a.shape.slice(-2);
    const factors = [resultLike(a, m, Math.min(m, n)), resultLike(a, Math.min(m, n), n)];
    if (a.length > 0) graph.steps = decomposeQr(asBatch(a), asBatch(factors[0]), asBatch(factors[1]));
    return factors;
  });
  return { q, r };
}

export async function eigh(
  stream: OpenStream,
  matrices: unknown,
  settings: DecompositionOptions = {},
): Promise<Record<string, ArrayData>> {
  const hasVectors = wantsVectors(settings);
  const results = run(stream, { key: `eigh ${hasVectors}`, inputs: [checkSquares(stream, matrices)] }, (graph, [a]) => {
    const n = a.shape.at(-1) as number;
    const values = resultLike(a, n);
    const vectors = hasVectors ? resultLike(a, n, n) : undefined;
    graph.mayFault(MEANINGS);
    if (a.length > 0)
      graph.steps = decomposeSymmetric(asBatch(a), values.reshaped([countOf(a), n]), vectors && asBatch(vectors));
    return vectors ? [values, vectors] : values;
  });
  await checked(results);
  return { values: results[0], ...(hasVectors && { vectors: results[1] }) };
}

export async function svd(
  stream: OpenStream,
  matrices: unknown,
  settings: DecompositionOptions = {},
): Promise<Record<string, ArrayData>> {
  const hasVectors = wantsVectors(settings);
  const results = run(stream, { key: `svd ${hasVectors}`, inputs: [checkMatrices(stream, matrices)] }, (graph, [a]) => {
    const [m, n] = a.shape.slice(-2);
    const k = Math.min(m, n);
    const s = resultLike(a, k);
    const factors = hasVectors ? [resultLike(a, m, k), resultLike(a, k, n)] : [];
    const vectors = hasVectors ? { u: asBatch(factors[0]), v: transposed(asBatch(factors[1])) } : undefined;
    graph.mayFault(MEANINGS);
    if (a.length > 0) graph.steps = decomposeSingular(asBatch(a), s.reshaped([countOf(a), k]), vectors);
    return [s, ...factors];
  });
  await checked(results);
  return hasVectors ? { u: results[1], s: results[0], vh: results[2] } : { s: results[0] };
}

export async function lstsq(
  stream: OpenStream,
  matrix: unknown,
  sides: unknown,
  settings: LstsqOptions = {},
): Promise<{ x: ArrayData; rank: number }> {
  const { rcond: asked } = options(settings, 'the options', ['rcond']);
  if (asked !== undefined && finite(asked, 'rcond') < 0) throw outOfRange('rcond', 'at least 0', asked);
  const given = checkOneMatrix(stream, matrix);
  const inputs = [
    given,
    checkRightSides(stream, sides, given),
    asked ?? defaultCutoff(given.element, given.shape[0], given.shape[1]),
  ] as const;
  const results = run(stream, { key: 'lstsq', inputs, leases: [SCRATCH] }, (graph, [a, b, rcond]) => {
    if (b.shape.length > 2) throw misfit('b', b.shape, 'a', a.shape);
    const x = graph.empty(a.element, solutionShape(a.shape, b.shape));
    const rank = graph.empty(INDEX, []);
    const batchOf = (it: Tensor): Tensor => asBatch(asColumns(it, b.shape.length === 1));
    graph.mayFault(MEANINGS);
    if (a.length > 0) graph.steps = leastSquares({ a: asBatch(a), b: batchOf(b), rcond, x: batchOf(x), rank });
    else for (const it of [rank, x]) graph.zero(it);
    return [rank, x];
  });
  const rank = await checked(results);
  results[0].storage.release();
  return { x: results[1], rank };
}
