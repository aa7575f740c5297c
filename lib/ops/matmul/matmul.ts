// `matmul`: checks its arguments, and brings them to the form that the kernels take.

import { allocate, prepared, withScratch, type ArrayData } from '../../compute/arrays/array-data.js';
import { dataOf, PublicArray, usableArray } from '../../compute/arrays/array.js';
import { copy, withContiguous, withCopy } from '../../compute/arrays/copies.js';
import { elementFor, partsOf } from '../../compute/arrays/elements.js';
import { broadcast, isSameShape, MOST_AXES, product, type Shape } from '../../compute/arrays/layout.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import type { MatmulOptions } from '../../compute/operations/types.js';
import { checkSameShape, misfit } from '../../compute/arrays/shapes.js';
import { asType, withAxisLast } from '../../compute/arrays/views.js';
import { options, outOfRange, wrongType } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { heldAs, isComplexScalar, isIntegerScalar, partOf } from '../../expressions/element-types.js';
import { Compiler } from '../elementwise/compiler.js';
import { checkDoubles } from '../elementwise/functions.js';
import { mapInto } from '../map/map.js';
import { formOf } from '../core/programs.js';
import { reduceBroadcast } from '../reduce/reduce.js';
import { isThin } from './choice.js';
import { isDense, multiply, type Product } from './product.js';

function checkTypes(a: ArrayData, b: ArrayData, out: ArrayData | undefined): void {
  const other = [b, out].find((it) => it && it.element !== a.element);
  if (!other && !isIntegerScalar(a.element.scalar)) return;
  const got = `a of ${a.element.name} and ${other && other !== b ? 'out' : 'b'} of ${(other ?? b).element.name}`;
  throw new TypeError(
    `${current.call}: the arrays must be of one type of float, got ${got}; gpu.map converts between types`,
  );
}

/** NumPy's rules: a vector is a row on the left and a column on the right, and that axis is not in the result. */
function arrange(left: ArrayData, right: ArrayData, alpha: number, beta: number): [Product, Shape] {
  const [a, b] = [left, right].map((x) => (x.shape.length === 1 ? x.reshaped([1, x.length]) : x));
  const turned = right.shape.length > 1 ? withAxisLast(b, b.shape.length - 2) : b;
  const batchShape = broadcast(a.shape.slice(0, -2), turned.shape.slice(0, -2));
  const [m, depth] = a.shape.slice(-2);
  const [n, theirs] = turned.shape.slice(-2);
  if (!batchShape || depth === undefined || depth !== theirs) throw misfit('b', right.shape, 'a', left.shape);
  const shape = [...batchShape, ...(left.shape.length > 1 ? [m] : []), ...(right.shape.length > 1 ? [n] : [])];
  const isSymmetric =
    a.storage === b.storage && isSameShape(a.shape, turned.shape) && a.layout.hasSameBytes(turned.layout);
  const whole = { a, b: turned, batchShape, batches: product(batchShape), m, n, depth, isSymmetric, alpha, beta };
  // Batches that share one `b` are the rows of one taller product, if strides can describe that.
  const tall =
    whole.batches > 1 && product(turned.shape.slice(0, -2)) === 1 && a.layout.reshape([whole.batches * m, depth]);
  if (!tall) return [whole, shape];
  return [
    { ...whole, a: a.viewed(tall), b: turned.reshaped([n, depth]), batchShape: [], batches: 1, m: tall.shape[0] },
    shape,
  ];
}

/** Applies `alpha` and `beta` to the plain product, which `into` leaves in a contiguous array. */
function scaledInto({ alpha, beta }: Product, out: ArrayData, into: (totals: ArrayData) => void): void {
  if (alpha === 1 && beta === 0) return into(out);
  withScratch(out.stream, elementFor({ scalar: heldAs(out.element.scalar) }), out.shape, (totals) => {
    into(totals);
    mapInto(out, beta === 0 ? 'alpha * totals' : 'alpha * totals + beta * old', { totals, old: out, alpha, beta });
  });
}

const spread = (x: ArrayData, at: number): ArrayData => x.reshaped(x.shape.toSpliced(at, 0, 1));

/** Totals the products of the operands' elements along the depth, which reads each of a large matrix's only once. */
function asReduction(whole: Product, out: ArrayData): void {
  const { a, b, batchShape, m, n } = whole;
  scaledInto(whole, out, (totals) =>
    reduceBroadcast('a * b', { a: spread(a, -1), b: spread(b, -2) }, totals.reshaped([...batchShape, m, n])),
  );
}

/**
 * The pairs of a complex `a` and of the result are rows of real matrices. Each element of `b` becomes two rows of a third:
 * itself, and itself times i.
 */
function asRealProduct(whole: Product, out: ArrayData): void {
  const { stream, element } = out;
  const { batchShape, m, n, depth, isSymmetric } = whole;
  const pairs = (x: ArrayData): ArrayData => asType(x, partsOf(element));
  const turned = (x: ArrayData): ArrayData => withAxisLast(x, x.shape.length - 2);
  const b = turned(whole.b);
  withScratch(stream, element, [...b.shape.slice(0, -2), 2 * depth, n], (rows) => {
    ['b', 'complex(-imag(b), real(b))'].forEach((text, begin) => {
      const every = [...b.shape.slice(0, -2).map(() => undefined), { begin, step: 2, count: depth }];
      mapInto(rows.viewed(rows.layout.pick(every)), text, { b });
    });
    const real = {
      ...whole,
      b: turned(pairs(rows)),
      n: 2 * n,
      depth: 2 * depth,
      isSymmetric: false,
      alpha: 1,
      beta: 0,
    };
    withContiguous(whole.a.on(stream), (a) => multiply({ ...real, a: pairs(a) }, pairs(out.reshaped([out.length]))));
  });
  if (!isSymmetric) return;
  const square = out.reshaped([product(batchShape), m, n]);
  mapInto(square, 'i1 <= i2 ? x : mirrored', { x: square, mirrored: turned(square) });
}

function compute(whole: Product, out: ArrayData): void {
  const { stream } = out;
  if (out.length === 0) return;
  if (!out.layout.isContiguous || out.overlaps(whole.a) || out.overlaps(whole.b)) {
    return withScratch(stream, out.element, out.shape, (between) => {
      if (whole.beta !== 0) copy(out, between);
      compute(whole, between);
      copy(between, out);
    });
  }
  // The reduction has three axes beside the batches.
  const isReduced = isThin(whole, formOf(stream.owner).group === 1) && whole.batchShape.length + 3 <= MOST_AXES;
  if (isReduced || whole.depth === 0) return asReduction(whole, out);
  if (isComplexScalar(out.element.scalar)) return scaledInto(whole, out, (totals) => asRealProduct(whole, totals));
  if (!isDense(whole.a))
    return withCopy(stream, whole.a, (a) => compute({ ...whole, a, b: whole.isSymmetric ? a : whole.b }, out));
  if (!isDense(whole.b)) return withCopy(stream, whole.b, (b) => compute({ ...whole, b }, out));
  multiply(whole, out);
}

export function matmul(stream: OpenStream, left: unknown, right: unknown, settings: MatmulOptions = {}): object {
  const { owner } = stream;
  if (dataOf(settings)) throw new TypeError(`${current.call}: the third argument is the options; write { out }`);
  const { out: target, alpha = 1, beta = 0 } = options(settings, 'the options', ['out', 'alpha', 'beta']);
  const a = usableArray(left, owner, 'a');
  const b = usableArray(right, owner, 'b');
  const out = target === undefined ? undefined : usableArray(target, owner, 'out').on(stream);
  checkTypes(a, b, out);
  if (partOf(a.element.scalar) === 'double') checkDoubles(new Compiler(owner), true);
  for (const [name, value] of Object.entries({ alpha, beta })) {
    if (typeof value !== 'number') throw wrongType(name, 'a number', value);
    if (partOf(a.element.scalar) !== 'double' && Number.isFinite(value) && !Number.isFinite(Math.fround(value)))
      throw outOfRange(name, 'within the range of single floats', value);
  }
  if (beta !== 0 && !out) throw new TypeError(`${current.call}: beta multiplies what out holds, so it needs an out`);
  const [whole, shape] = arrange(a, b, alpha, beta);
  if (!out) return new PublicArray(prepared(allocate(stream, a.element, shape), (made) => compute(whole, made)));
  checkSameShape('out', out.shape, 'the product', shape);
  compute(whole, out);
  return target as object;
}
