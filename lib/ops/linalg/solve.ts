// Brings a system of any batches to the form that the solvers take, in which each matrix has right-hand sides of its own.

import { broadcast, product, type Shape } from '../../compute/arrays/layout.js';
import { misfit } from '../../compute/arrays/shapes.js';
import type { Steps, Tensor } from '../core/capture.js';
import { stretched } from '../indexing/moves.js';
import { copy } from '../map/copy.js';
import { solveByLu } from './lu.js';
import { asBatch, columnsOf, countOf, inShape, rowsOf } from './matrices.js';
import { solveTriangular, type Triangles } from './triangular.js';

/** A vector is a matrix of one column. */
export const asColumns = (x: Tensor, isVector: boolean): Tensor => (isVector ? x.reshaped([...x.shape, 1]) : x);

export function solutionShape(a: Shape, b: Shape): Shape {
  const batches = broadcast(a.slice(0, -2), b.slice(0, -2));
  if (batches && b.at(b.length > 1 ? -2 : -1) === a.at(-2))
    return [...batches, a.at(-1) as number, ...b.slice(-2).slice(1)];
  throw misfit('b', b, 'a', a);
}

function* solveEach(a: Tensor, b: Tensor, x: Tensor, triangle: Triangles | undefined): Steps {
  if (!triangle) return yield* solveByLu(a, b, x);
  copy(b, x);
  yield* solveTriangular(triangle, a, x);
}

/** The batches of `b` that meet the same matrix become more columns, so that the matrix is factored once. */
export function* solveBroadcast(a: Tensor, b: Tensor, x: Tensor, triangle: Triangles | undefined): Steps {
  const { graph, element, shape } = x;
  const rows = shape.length - 2;
  const isShared = (axis: number): boolean => shape[axis] > 1 && (a.shape.at(axis - shape.length) ?? 1) === 1;
  const batchAxes = [...shape.keys()].slice(0, rows);
  const shared = batchAxes.filter(isShared);
  const axes = [...batchAxes.filter((it) => !isShared(it)), rows, ...shared, rows + 1];
  const moved = (it: Tensor): Tensor => it.viewed(it.layout.transpose(axes));
  const sizes = [countOf(a), rowsOf(a), product(shared.map((it) => shape[it])) * columnsOf(x)];
  const solutions = shared.length === 0 ? asBatch(x) : graph.empty(element, sizes);
  yield* solveEach(asBatch(a), inShape(moved(stretched(b, shape)), sizes), solutions, triangle);
  if (shared.length > 0) copy(solutions, moved(x));
}
