// `matmul`: brings a product to the form that GEMM takes, or to a reduction if it is thin.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { dataOf, usableArray } from '../../compute/arrays/array.js';
import { partsOf, type Element } from '../../compute/arrays/elements.js';
import { broadcast, isSameShape, MOST_AXES, product, type Shape } from '../../compute/arrays/layout.js';
import { checkSameShape, misfit } from '../../compute/arrays/shapes.js';
import { asType } from '../../compute/arrays/views.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import type { MatmulOptions } from '../../compute/operations/types.js';
import { options, outOfRange, wrongType } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { isComplexScalar, isIntegerScalar, partOf } from '../../expressions/element-types.js';
import { scratchBudget, type Tensor } from '../core/capture.js';
import { run } from '../core/run.js';
import { checkDoubles } from '../elementwise/evaluator.js';
import { formula } from '../elementwise/formula.js';
import { contiguous, copy, copyOf } from '../map/copy.js';
import { map } from '../map/map.js';
import { reduce } from '../reduce/reduce.js';
import {
  accumulatorOf,
  gemm,
  hasUnitStride,
  mostMultiplyAdds,
  multiplySmall,
  takesAsResult,
  type Product,
} from './gemm.js';
import { roundUp } from './tiles.js';

/** GEMM's smallest tile, and the share of it below which a reduction is quicker, on an H200 and on PoCL. */
const THIN = { gpu: { m: 64, n: 64, k: 16, share: 1 / 24 }, cpu: { m: 6, n: 16, k: 1, share: 1 / 8 } };
/** Batches that fill no more of a GPU's tile need none. With few columns for their K, items would not read side by side. */
const SMALL = { share: 1 / 5, k: 128, kPerColumn: 12 };
/** A reduction takes about this many times as long as GEMM for each multiply-add, since it loads both factors. */
const REDUCTION_COST = 8;
/** With a shared matrix of this many rows and columns, copying the other operand and the result costs little. */
const LEAST_SHARED = 64;
/** Partials and panels may take this multiple of the arrays' bytes. With copies of the operands, it comes to at most 4. */
const BUDGET_TIMES = { real: 2.5, complex: 1.5 };
const LEAST_NORMAL_FLOAT = 2 ** -126;

export const transposed = (x: Tensor): Tensor => x.withAxisLast(x.shape.length - 2);
const batchesOf = ({ shape }: Tensor): number => product(shape.slice(0, -2));
const thinLimits = ({ graph }: Tensor) => THIN[graph.traits.isGpu ? 'gpu' : 'cpu'];

function methodFor(whole: Product, { graph, element, length }: Tensor): (whole: Product, out: Tensor) => void {
  const { a, batchShape, batches, m, n, k } = whole;
  const tile = thinLimits(a);
  const share = (m * n * k) / (roundUp(m, tile.m) * roundUp(n, tile.n) * roundUp(k, tile.k));
  const isComplex = isComplexScalar(element.scalar);
  const isSmall = share <= SMALL.share && k <= Math.min(SMALL.k, SMALL.kPerColumn * n) && length < 2 ** 32;
  if (graph.traits.isGpu && batches > 1 && isSmall && !isComplex) return multiplySmall;
  const axes = [...batchShape, m, n, k].filter((size) => size > 1);
  if (k === 0 || ((Math.min(m, n) === 1 || share <= tile.share) && axes.length <= MOST_AXES)) return asReduction;
  return isComplex ? asRealProduct : asGemm;
}

/** Leaves `alpha * sums + beta * out` in `out`. Beside halves, an expression would round `beta` to a half. */
function scaleInto({ alpha, beta }: Product, sums: Tensor, out: Tensor): void {
  const old = out.element.scalar === 'half' ? '(float)old' : 'old';
  const text = beta === 0 ? 'alpha * sums' : `alpha * sums + beta * ${old}`;
  map(out.graph, formula(text, { sums, old: out, alpha, beta }), { out });
}

/** Sums `a * b` along the last axis, which reads each element of a large matrix only once. All have the same rank. */
function sumProducts(a: Tensor, b: Tensor, out: Tensor): void {
  const { graph, shape, length } = out;
  const axis = shape.findIndex((size) => size > 1);
  if (axis < 0 || length * (a.shape.at(-1) as number) * REDUCTION_COST <= mostMultiplyAdds(graph.traits))
    return void reduce(graph, 'sum', formula('a * b', { a, b }), { axis: -1, out });
  const middle = Math.floor(shape[axis] / 2);
  for (const [begin, end] of [
    [0, middle],
    [middle, shape[axis]],
  ]) {
    const half = (x: Tensor): Tensor => (x.shape[axis] > 1 ? x.narrowed(axis, begin, end) : x);
    sumProducts(half(a), half(b), half(out));
  }
}

function asReduction({ a, b, batchShape, m, n, k }: Product, out: Tensor): void {
  const batchesIn = ({ shape }: Tensor): Shape => batchShape.map((_, at) => shape.at(at - batchShape.length - 2) ?? 1);
  sumProducts(a.reshaped([...batchesIn(a), m, 1, k]), b.reshaped([...batchesIn(b), 1, n, k]), out);
}

/**
 * The pairs of a complex `a` and of the result are rows of real matrices. Each element of `b` becomes two rows of a third:
 * itself, and itself times i.
 */
function asRealProduct(whole: Product, out: Tensor): void {
  const { graph, element } = out;
  const { batches, n, k, isSymmetric } = whole;
  const pairs = (x: Tensor): Tensor => asType(x, partsOf(element));
  const b = transposed(whole.b);
  const rows = graph.empty(element, b.shape.with(-2, 2 * k));
  ['b', 'complex(-imag(b), real(b))'].forEach((text, begin) => {
    const everyOther = [...b.shape.slice(0, -2).map(() => undefined), { begin, step: 2, count: k }];
    map(graph, formula(text, { b }), { out: rows.viewed(rows.layout.pick(everyOther)) });
  });
  const operands = { a: pairs(contiguous(whole.a)), b: transposed(pairs(rows)) };
  gemm({ ...whole, ...operands, n: 2 * n, k: 2 * k, isSymmetric: false, alpha: 1, beta: 0 }, pairs(out));
  if (!isSymmetric) return;
  const x = out.reshaped([batches, n, n]);
  map(graph, formula('i1 <= i2 ? x : mirrored', { x, mirrored: transposed(x) }), { out: x });
}

function asGemm(whole: Product, out: Tensor): void {
  const a = hasUnitStride(whole.a) ? whole.a : copyOf(whole.a);
  const b = whole.isSymmetric ? a : hasUnitStride(whole.b) ? whole.b : copyOf(whole.b);
  gemm({ ...whole, a, b }, out);
}

/** Batches that share one `b` are the rows of one taller product. This is that, if strides describe it or a copy pays. */
function folded(whole: Product): Product {
  const { a, b, batches, m, n, k } = whole;
  if (batches === 1 || batchesOf(b) > 1) return whole;
  const tall = a.layout.reshape([batches * m, k]) ? a : isWorthFolding(a, b) ? copyOf(a) : undefined;
  if (!tall) return whole;
  return {
    ...whole,
    a: tall.reshaped([batches * m, k]),
    b: b.reshaped([n, k]),
    batchShape: [],
    batches: 1,
    m: batches * m,
  };
}

/** Whether the matrices of `x` would each fill little of a tile, and all meet one large matrix. */
function isWorthFolding(x: Tensor, shared: Tensor): boolean {
  const isNarrow = 2 * (x.shape.at(-2) as number) <= thinLimits(x).n;
  return isNarrow && batchesOf(x) > 1 && batchesOf(shared) === 1 && Math.min(...shared.shape.slice(-2)) >= LEAST_SHARED;
}

/** `out` has the shape (..., M, N), and any strides. */
function multiply(given: Product, out: Tensor): void {
  const { graph, element, shape } = out;
  const { a, b, alpha, beta } = given;
  const isColumnMajor = out.layout.strides.at(-2) === 1 && out.layout.strides.at(-1) !== 1;
  if (isWorthFolding(b, a) || (isColumnMajor && !isWorthFolding(a, b)))
    return multiply({ ...given, a: b, b: a, m: given.n, n: given.m }, transposed(out));
  const whole = folded(given);
  const method = methodFor(whole, out);
  // `asGemm` and `multiplySmall` apply alpha and beta themselves.
  const isScaledAfter = (method === asReduction || method === asRealProduct) && (alpha !== 1 || beta !== 0);
  const isTaken = method === asGemm ? takesAsResult(whole, out) : out.layout.isContiguous;
  const isInPlace = !isScaledAfter && isTaken && !out.overlaps(a) && !out.overlaps(b);
  const into = isInPlace ? out : graph.empty(isScaledAfter ? accumulatorOf(element) : element, shape);
  if (!isInPlace && !isScaledAfter && beta !== 0) copy(out, into);
  method(whole, into.reshaped([...whole.batchShape, whole.m, whole.n]));
  if (isScaledAfter) scaleInto(whole, into, out);
  else if (!isInPlace) copy(into, out);
}

/**
 * Gives `alpha * (left @ right) + beta * out`, by NumPy's rules for shapes. The tensors are of one type of float or of complex
 * number. `out` may overlap the operands, and is not read if `beta` is the number 0.
 */
export function matmul(
  left: Tensor,
  right: Tensor,
  { out, alpha = 1, beta = 0 }: { out?: Tensor | undefined } & Partial<Pick<Product, 'alpha' | 'beta'>> = {},
): Tensor {
  const { graph, element } = left;
  checkDoubles(graph.traits, partOf(element.scalar) === 'double');
  // A vector is a row on the left and a column on the right, and that axis is not in the result.
  const a = left.shape.length === 1 ? left.reshaped([1, left.length]) : left;
  const b = right.shape.length > 1 ? transposed(right) : right.reshaped([1, ...right.shape]);
  const batchShape = broadcast(a.shape.slice(0, -2), b.shape.slice(0, -2));
  const [m, k] = a.shape.slice(-2);
  const [n, theirK] = b.shape.slice(-2);
  if (!batchShape || k === undefined || k !== theirK) throw misfit('b', right.shape, 'a', left.shape);
  const shape = [...batchShape, ...(left.shape.length > 1 ? [m] : []), ...(right.shape.length > 1 ? [n] : [])];
  if (out) checkSameShape('out', out.shape, 'the product', shape);
  const result = out ?? graph.empty(element, shape);
  if (result.length === 0) return result;
  const isSymmetric = a.storage === b.storage && isSameShape(a.shape, b.shape) && a.layout.hasSameBytes(b.layout);
  const times = BUDGET_TIMES[isComplexScalar(element.scalar) ? 'complex' : 'real'];
  const budget = scratchBudget([a, b, result], times);
  const whole = { a, b, batchShape, batches: product(batchShape), m, n, k, isSymmetric, alpha, beta, budget };
  multiply(whole, result.reshaped([...batchShape, m, n]));
  return result;
}

function checkTypes(a: ArrayData, b: ArrayData, out: ArrayData | undefined): void {
  const other = [b, out].find((it) => it && it.element !== a.element);
  const integers = [a, b].find(({ element }) => isIntegerScalar(element.scalar));
  if (!other && !integers) return;
  const got = `a of ${a.element.name} and ${other && other !== b ? 'out' : 'b'} of ${(other ?? b).element.name}`;
  const mistake = integers ? 'integers cannot be multiplied as matrices' : 'the arrays must have one type';
  const floats = [a, b].find(({ element }) => !isIntegerScalar(element.scalar))?.element.name ?? 'Float32Array';
  const type = floats.startsWith('complex') ? `cl.${floats}` : floats;
  throw new TypeError(
    `${current.call}: ${mistake}, got ${got}; convert ${integers ? 'them to floats' : 'one'} first, as in x.astype(${type})`,
  );
}

/** Single floats would round a tiny factor to 0 or to a few digits, although the result may be well within their range. */
function checkFactor(name: string, value: unknown, { scalar }: Element): void {
  if (typeof value !== 'number') throw wrongType(name, 'a number', value);
  if (partOf(scalar) === 'double' || value === 0 || !Number.isFinite(value)) return;
  const size = Math.abs(Math.fround(value));
  if (size < LEAST_NORMAL_FLOAT || size === Infinity)
    throw outOfRange(name, '0 or within the range of single floats, 1.2e-38 to 3.4e38 in size', value);
}

export function matmulCall(stream: OpenStream, left: unknown, right: unknown, settings: MatmulOptions = {}): ArrayData {
  const { owner } = stream;
  if (dataOf(settings)) throw new TypeError(`${current.call}: the third argument is the options; write { out }`);
  const { out: target, alpha = 1, beta = 0 } = options(settings, 'the options', ['out', 'alpha', 'beta']);
  const a = usableArray(left, owner, 'a');
  const b = usableArray(right, owner, 'b');
  const out = target === undefined ? undefined : usableArray(target, owner, 'out').writable('out');
  checkTypes(a, b, out);
  checkFactor('alpha', alpha, a.element);
  checkFactor('beta', beta, a.element);
  if (beta !== 0 && !out) throw new TypeError(`${current.call}: beta multiplies what out holds, so it needs an out`);
  // An `out` that is added to is an input too, and so keeps its faults.
  const inputs = [
    a,
    b,
    alpha === 1 ? undefined : alpha,
    beta === 0 ? undefined : beta,
    beta === 0 ? undefined : out,
  ] as const;
  return run(stream, { key: 'matmul', inputs, out }, (_, [a, b, alpha, beta], out) =>
    matmul(a, b, { out, alpha, beta }),
  )[0];
}
