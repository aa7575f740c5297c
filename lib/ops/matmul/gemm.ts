// Launches GEMM, the product of real matrices. `gemm-gpu.cl` and `gemm-cpu.cl` say how it works.

import { elementFor, type Element } from '../../compute/arrays/elements.js';
import { product, type Shape } from '../../compute/arrays/layout.js';
import type { Traits } from '../../compute/device/traits.js';
import { heldAs } from '../../expressions/element-types.js';
import type { Tensor } from '../core/capture.js';
import type { Variable } from '../core/graph.js';
import leadingAxes from '../core/leading-axes.cl';
import { CPU_VECTOR_BYTES } from '../core/limits.js';
import { program, type Program, type ProgramOptions } from '../core/program.js';
import store from '../core/store.cl';
import { onEightAxes } from '../elementwise/tiling.js';
import cpuSource from './gemm-cpu.cl';
import gpuSource from './gemm-gpu.cl';
import common from './gemm.cl';
import outerProducts from './outer-products.cl';
import smallSource from './small-gpu.cl';
import tensorCores from './tensor-cores.cl';
import { chooseTile, mayIndex, roundUp, type Sizes } from './tiles.js';

/** `a` has the shape (..., M, K), and `b` is transposed to (..., N, K). */
export interface Product extends Sizes {
  readonly a: Tensor;
  readonly b: Tensor;
  /** What the operands' batches are broadcast to. */
  readonly batchShape: Shape;
  readonly alpha: number | Variable;
  readonly beta: number | Variable;
  /** The bytes of scratch memory for partials and panels. */
  readonly budget: number;
}

/** The sizes of `gemm-cpu.cl`, tuned on PoCL. KC steps of a panel of B fill half of a first-level cache of 32 KiB. */
const CPU = { MR: 6, KC: 256, BLOCK_ROWS: 96, PACKED_STEPS: 64 };
/** A small result has several splits in each slab, up to these limits, so that each launch has enough to do. */
const CPU_SLAB = { splits: 128, partials: 2 ** 18 };
const FINISHED_PER_GROUP = 256;

/** A GPU in the host's memory also draws the screen, so a watchdog ends a long launch. This is 0.2 s at 100 GFLOP/s. */
export const mostMultiplyAdds = ({ isGpu, sharesHostMemory }: Traits): number =>
  isGpu && sharesHostMemory ? 1e10 : Infinity;

export const accumulatorOf = ({ scalar }: Element): Element => elementFor({ scalar: heldAs(scalar) });
const isKMajor = ({ layout }: Tensor): boolean => layout.strides.at(-1) === 1 || layout.shape.at(-1) === 1;
/** Whether the kernels can read an operand in place. */
export const hasUnitStride = (x: Tensor): boolean => isKMajor(x) || x.layout.strides.at(-2) === 1;

const countsOf = (batchShape: Shape): number[] => onEightAxes([...batchShape, 1, 1], 1);
const stridesOf = (x: Tensor): number[] => onEightAxes(x.layout.stridesIn(x.shape), 0);

function gemmProgram({ graph, element }: Tensor, options: ProgramOptions): Program {
  const IS_HALF = element.scalar === 'half';
  const Real = heldAs(element.scalar);
  return program(graph, {
    ...options,
    files: [store, leadingAxes, common, ...options.files],
    types: { Element: IS_HALF ? 'ushort' : Real, Real, Result: Real, ...options.types },
    constants: { IS_HALF, FINISHED_PER_GROUP, ...options.constants },
  });
}

/** Whether the kernel can write the result itself. It cannot add `beta * out` to halves. */
const isDirect = ({ a, beta, isSymmetric }: Product, splits: number): boolean =>
  splits === 1 && !isSymmetric && (beta === 0 || a.element.scalar !== 'half');

/** The elements that lie after each matrix of a result, and after each of its rows. */
function gapsOf({ batches, m, n }: Product, { layout }: Tensor): number[] | undefined {
  const strides = layout.reshape([batches, m, n])?.strides;
  if (!strides || (n > 1 && strides[2] !== 1)) return undefined;
  const pitch = m > 1 ? strides[1] : n;
  return [batches > 1 ? strides[0] - m * pitch : 0, pitch - n];
}

/** Whether GEMM can write to this view. */
export const takesAsResult = (whole: Product, out: Tensor): boolean => gapsOf(whole, out) !== undefined;

/** A kernel's arguments for where its sums go, which is `out` itself or contiguous partials. */
const gapsFor = (whole: Product, out: Tensor, isOut: boolean): number[] =>
  isOut ? (gapsOf(whole, out) as number[]) : [0, 0];

function finish(kernels: Program, whole: Product, partials: Tensor, out: Tensor): void {
  const { m, n, isSymmetric, alpha, beta } = whole;
  const { graph, length } = out;
  const args = {
    length,
    m,
    n,
    splits: partials.shape[0],
    isSymmetric,
    alpha,
    beta,
    partials,
    out,
    gaps: gapsFor(whole, out, true),
  };
  graph.launch(kernels, 'finish', Math.ceil(length / FINISHED_PER_GROUP), args);
}

function gemmOnGpu(whole: Product, out: Tensor): void {
  const { a, b, batchShape, batches, m, n, k, isSymmetric, alpha, beta, budget } = whole;
  const { graph, element, length } = out;
  const real = accumulatorOf(element);
  const mostSplits = Math.max(Math.floor(Math.min(budget, graph.traits.largestBuffer) / (length * real.bytes)), 1);
  const { tile, splitLength } = chooseTile(whole, element, graph.traits, mostSplits);
  const RUN = tile.usesTensorCores ? 2 : tile.width;
  const kernels = gemmProgram(out, {
    files: [tile.usesTensorCores ? tensorCores : outerProducts, gpuSource],
    group: tile.group,
    types: {
      Run: real.scalar + RUN,
      Vector: tile.usesTensorCores && element.scalar === 'half' ? 'uint4' : real.scalar + tile.width,
    },
    constants: {
      ...{ TILE_M: tile.m, TILE_N: tile.n, TILE_K: tile.k, BLOCK_M: tile.block[0], BLOCK_N: tile.block[1] },
      ...{ WIDTH: tile.width, RUN, A_IS_K_MAJOR: isKMajor(a), B_IS_K_MAJOR: isKMajor(b) },
      UPDATES: beta !== 0 && element.scalar !== 'half',
      EDGE_LOOP: mayIndex(tile, real, graph.traits) ? 'ROLLED' : 'UNROLLED',
    },
  });
  const isAligned = (x: Tensor): boolean =>
    stridesOf(x)
      .with(isKMajor(x) ? -1 : -2, x.layout.offset)
      .every((it) => it % tile.width === 0);
  const splits = Math.ceil(k / splitLength);
  const partials = isDirect(whole, splits) ? null : graph.empty(real, [splits, length]);
  const args = {
    ...{ m, n, k, splitLength, batches, batchShape: countsOf(batchShape), isSymmetric },
    ...{ a, aStrides: stridesOf(a), aIsAligned: isAligned(a) },
    ...{ b, bStrides: stridesOf(b), bIsAligned: isAligned(b) },
    ...(partials ? { out: null, scale: 1, kept: 0 } : { out, scale: alpha, kept: beta }),
    ...{ partials, gaps: gapsFor(whole, out, !partials) },
  };
  const groups = splits * batches * Math.ceil(m / tile.m) * Math.ceil(n / tile.n);
  const mostAtOnce = Math.ceil(mostMultiplyAdds(graph.traits) / (tile.m * tile.n * splitLength));
  graph.launch(kernels, 'gemm', groups, args, mostAtOnce);
  if (partials) finish(kernels, whole, partials, out);
}

/** The results that an item of `small-gpu.cl` makes. */
const SMALL_ROWS = 4;

/** For a GPU, and fewer than 2^32 results. */
export function multiplySmall({ a, b, batchShape, batches, m, n, k, alpha, beta }: Product, out: Tensor): void {
  const { graph } = out;
  const { group } = graph.traits;
  const items = batches * Math.ceil(m / SMALL_ROWS) * n;
  const kernels = gemmProgram(out, { files: [smallSource], constants: { ROWS: SMALL_ROWS } });
  const operands = { a, aStrides: stridesOf(a), b, bStrides: stridesOf(b) };
  const args = { items, m, n, k, alpha, beta, batchShape: countsOf(batchShape), ...operands, out };
  const mostAtOnce = Math.ceil(mostMultiplyAdds(graph.traits) / (group * SMALL_ROWS * k));
  graph.launch(kernels, 'multiply_small', Math.ceil(items / group), args, mostAtOnce);
}

/** The panels of an operand that are `width` rows each. One that is broadcast is packed only for its own batches. */
const panelsShape = ({ shape }: Tensor, width: number): Shape => shape.with(-2, roundUp(shape.at(-2) as number, width));

function pack(kernels: Program, kernel: string, x: Tensor, width: number): Tensor {
  const { graph, element, shape } = x;
  const [rows, k] = shape.slice(-2);
  const batchShape = shape.slice(0, -2);
  const panels = graph.empty(accumulatorOf(element), panelsShape(x, width));
  const groups = product(batchShape) * Math.ceil(rows / CPU.BLOCK_ROWS) * Math.ceil(k / CPU.PACKED_STEPS);
  graph.launch(kernels, kernel, groups, {
    rows,
    k,
    batchShape: countsOf(batchShape),
    x,
    strides: stridesOf(x),
    panels,
  });
  return panels;
}

/** K is cut into slabs whose panels fit the budget, and each slab into splits of KC. Later slabs add to the same sums. */
function gemmOnCpu(whole: Product, out: Tensor): void {
  const { a, b, batchShape, batches, m, n, k, isSymmetric, alpha, beta, budget } = whole;
  const { graph, element, length } = out;
  const { MR, KC, BLOCK_ROWS } = CPU;
  const real = accumulatorOf(element);
  const NR = CPU_VECTOR_BYTES / real.bytes;
  const kernels = gemmProgram(out, {
    files: [cpuSource],
    types: { Vector: real.scalar + NR },
    constants: { ...CPU, NR },
  });
  const mostSplits = Math.max(Math.min(Math.floor(CPU_SLAB.partials / length), CPU_SLAB.splits), 1);
  const panelsPerStep = (product(panelsShape(a, MR)) + product(panelsShape(b, NR))) / k;
  const mayBeDirect = (splits: number): boolean => isDirect(whole, splits) && element.bytes === real.bytes;
  const mostPartials = mayBeDirect(mostSplits) ? 0 : mostSplits * length;
  const panelBytes = Math.min(budget - mostPartials * real.bytes, graph.traits.largestBuffer);
  const stepsWithRoom = Math.floor(panelBytes / (panelsPerStep * real.bytes));
  const slab = Math.max(Math.min(k, mostSplits * KC, stepsWithRoom), 1);
  const splits = Math.ceil(slab / KC);
  const sums = mayBeDirect(splits) ? out : graph.empty(real, [splits, length]);
  // Alone, the sums are scaled once they are whole. Beside what `out` held, each slab's must be.
  const factorsOfSlab = (from: number, to: number): Record<'scale' | 'kept', number | Variable> => {
    if (sums === out && beta !== 0) return { scale: alpha, kept: from === 0 ? beta : 1 };
    const scale = sums === out && to === k ? alpha : 1;
    return { scale, kept: from === 0 ? 0 : scale };
  };
  for (let from = 0; from < k; from += slab) {
    const to = Math.min(from + slab, k);
    const aPanels = pack(kernels, 'pack_a', a.narrowed(a.shape.length - 1, from, to), MR);
    const bPanels = pack(kernels, 'pack_b', b.narrowed(b.shape.length - 1, from, to), NR);
    const groups = Math.ceil((to - from) / KC) * batches * Math.ceil(m / BLOCK_ROWS) * Math.ceil(n / NR);
    graph.launch(kernels, 'gemm', groups, {
      ...{ m, n, k: to - from, batches, batchShape: countsOf(batchShape), isSymmetric },
      ...{ a: aPanels, aStrides: stridesOf(aPanels), b: bPanels, bStrides: stridesOf(bPanels) },
      ...{ sums, gaps: gapsFor(whole, out, sums === out) },
      ...factorsOfSlab(from, to),
    });
  }
  if (sums !== out) finish(kernels, whole, sums, out);
}

/** The operands have unit strides, and K is not 0. `out` is a view that it takes as a result, and overlaps neither. */
export const gemm = (whole: Product, out: Tensor): void => (out.graph.traits.isGpu ? gemmOnGpu : gemmOnCpu)(whole, out);
