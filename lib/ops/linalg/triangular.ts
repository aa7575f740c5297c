// Triangular solves, by recursion on halves. `substitute.cl` or `substitute-gpu.cl` takes the leaves.

import type { Steps, Tensor } from '../core/capture.js';
import { blockOf, byHalves, columnsOf, countOf, rowsOf, subtractProduct, widestLeaf, type Range } from './matrices.js';
import gpuSource from './substitute-gpu.cl';
import source from './substitute.cl';
import swaps from './swaps.cl';
import {
  classOf,
  GPU_WIDTH,
  LARGEST_FOR_ONE,
  LARGEST_SIDE,
  launcher,
  localRoom,
  loners,
  rowTeams,
  strided,
} from './teams.js';

export interface Triangles {
  readonly hasLower: boolean;
  readonly hasUpper: boolean;
  /** Whether the diagonal of the first triangle counts as ones. */
  readonly isUnit: boolean;
}

export const LOWER: Triangles = { hasLower: true, hasUpper: false, isUnit: false };
export const UPPER: Triangles = { hasLower: false, hasUpper: true, isUnit: false };
export const UNIT_LOWER: Triangles = { ...LOWER, isUnit: true };
export const UNIT_UPPER: Triangles = { ...UPPER, isUnit: true };

/** The side of the largest triangle that `substitute` takes. */
export function largestTriangle(x: Tensor): number {
  const { isGpu, group } = x.graph.traits;
  return isGpu ? widestLeaf(x, group) : widestLeaf(x, LARGEST_SIDE, (side) => side * loners(x).width <= localRoom(x));
}

/** One launch. A null `b` is the identity. `side` is that of the largest triangle that is to share the program. */
export function substitute(
  triangles: Triangles,
  { t, b, x, pivots = null }: { t: Tensor; b: Tensor | null; x: Tensor; pivots?: Tensor | null },
  side = rowsOf(t),
): void {
  const SIDE = Math.min(classOf(t, side), largestTriangle(t));
  const isShared = t.graph.traits.isGpu && SIDE > LARGEST_FOR_ONE;
  const teams = isShared ? rowTeams(t, SIDE, GPU_WIDTH) : loners(t);
  const columns = columnsOf(x);
  const launch = launcher(t, teams, isShared ? [swaps, gpuSource] : [source], { SIDE });
  const count = countOf(x) * Math.ceil(columns / teams.width);
  launch('substitute', count, { n: rowsOf(t), columns, ...triangles, pivots, ...strided({ t, b, x }) });
}

/** Replaces the right-hand sides `x` by the solutions, for one triangle of `t`. */
export function solveTriangular(triangle: Triangles, t: Tensor, x: Tensor): Steps {
  const n = rowsOf(t);
  // An upper triangle is solved from its last row.
  const placed = ([begin, end]: Range): Range => (triangle.hasUpper ? [n - end, n - begin] : [begin, end]);
  const unknowns = (range: Range): Tensor => blockOf(x, placed(range));
  return byHalves(
    [0, n],
    largestTriangle(t),
    (it) => substitute(triangle, { t: blockOf(t, placed(it), placed(it)), b: unknowns(it), x: unknowns(it) }, n),
    (known, rest) => subtractProduct(unknowns(rest), blockOf(t, placed(rest), placed(known)), unknowns(known)),
  );
}
