// Views and copies of batches of matrices. Inside the solvers, a batch has three axes: matrices, rows and columns.

import { Layout, product, type Shape } from '../../compute/arrays/layout.js';
import type { Steps, Tensor } from '../core/capture.js';
import { formula } from '../elementwise/formula.js';
import { copyOf } from '../map/copy.js';
import { map } from '../map/map.js';
import { matmul } from '../matmul/matmul.js';
import { roundUp } from '../matmul/tiles.js';
import { CPU_WIDTH, type Teams } from './teams.js';

export type Range = readonly [begin: number, end: number];

export const rowsOf = ({ shape }: Tensor): number => shape.at(-2) as number;
export const columnsOf = ({ shape }: Tensor): number => shape.at(-1) as number;
export const countOf = ({ shape }: Tensor): number => product(shape.slice(0, -2));

export function blockOf(x: Tensor, rows: Range, columns: Range = [0, columnsOf(x)]): Tensor {
  return x.narrowed(x.shape.length - 2, ...rows).narrowed(x.shape.length - 1, ...columns);
}

/** The diagonal of each square matrix, as a matrix of one row. */
export function diagonalOf(x: Tensor): Tensor {
  const { shape, strides, elementBytes, offset } = x.layout;
  return x.viewed(new Layout(shape.with(1, 1), elementBytes, offset, [strides[0], 0, strides[1] + strides[2]]));
}

/** The same elements in another shape, as a view if strides describe that. */
export const inShape = (x: Tensor, shape: Shape): Tensor => (x.layout.reshape(shape) ? x : copyOf(x)).reshaped(shape);

/** With all the axes before the last two as one. */
export const asBatch = (x: Tensor): Tensor => inShape(x, [countOf(x), rowsOf(x), columnsOf(x)]);

/** An odd number of whole vectors, so that a row of a column-major matrix does not fall in one set of a cache. */
export const paddedLength = (length: number): number => roundUp(length + CPU_WIDTH, 2 * CPU_WIDTH) - CPU_WIDTH;

/** A new column-major batch of the shape of `x`, whose panels these teams can factor. */
export function workFor(x: Tensor, teams: Teams): Tensor {
  const rows = rowsOf(x);
  const pitch = teams.constants?.IS_LOCAL ? rows : paddedLength(rows);
  const whole = x.graph.empty(x.element, [countOf(x), columnsOf(x), pitch]);
  return whole.narrowed(2, 0, rows).withAxisLast(1);
}

export function fillIdentity(x: Tensor): void {
  const rank = x.shape.length;
  map(x.graph, formula(`i${rank - 2} == i${rank - 1}`), { out: x });
}

export function subtractProduct(out: Tensor, a: Tensor, b: Tensor): void {
  matmul(a, b, { out, alpha: -1, beta: 1 });
}

/**
 * Recursion on halves, which leaves most of the work to large products. `leaf` takes each range of at most `width`, in order.
 * `between` brings the second of two halves up to date with the first.
 */
export function* byHalves(
  [begin, end]: Range,
  width: number,
  leaf: (range: Range) => Steps | void,
  between: (first: Range, second: Range) => Steps | void,
): Steps {
  if (end - begin <= width) return yield* leaf([begin, end]) ?? [undefined];
  const middle = begin + roundUp((end - begin) / 2, width);
  yield* byHalves([begin, middle], width, leaf, between);
  yield* between([begin, middle], [middle, end]) ?? [];
  yield* byHalves([middle, end], width, leaf, between);
}

/** The widest of `most`, its half, and so on, that fits. A driver that cuts loops gets 8, which keeps them all short enough. */
export function widestLeaf({ graph }: Tensor, most: number, fits: (width: number) => unknown = () => true): number {
  let width = graph.traits.cutsLoops ? CPU_WIDTH : most;
  while (width > CPU_WIDTH && !fits(width)) width /= 2;
  return width;
}
