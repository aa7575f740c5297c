// Copies between any views. A strided one takes a `map`, and anything else the driver's own command.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { elementFor, type Element } from '../../compute/arrays/elements.js';
import type { Shape } from '../../compute/arrays/layout.js';
import type { Scalar } from '../../expressions/element-types.js';
import { Tensor } from '../core/capture.js';
import { BITS } from '../core/program.js';
import { run } from '../core/run.js';
import { domainOf, type Domain } from '../elementwise/domain.js';
import { formula } from '../elementwise/formula.js';
import { evaluateInto, typeMap } from './evaluate.js';

/** The same bytes as unsigned integers, so that one program moves all the types of a size, and a NaN keeps its payload. */
export const asBits = (x: Tensor): Tensor =>
  x.element.bytes > 8 ? x : x.viewed(x.layout, elementFor({ scalar: BITS[x.element.bytes] as Scalar }));

/** The two do not overlap. */
export function broadcastBits(from: Tensor, to: Tensor): void {
  const elements = formula('x', { x: asBits(from) });
  const out = asBits(to);
  const { evaluator } = typeMap(to.graph, elements, out.element, false);
  evaluateInto(domainOf(to.graph, evaluator, elements, ['the array', to.shape]), out);
}

/** `to` has the length of `from`, and may overlap it. Elements go in row-major order. */
export function copy(from: Tensor, to: Tensor): void {
  if (from.length === 0) return;
  if (from.overlaps(to)) return copy(copyOf(from), to);
  if (from.layout.isContiguous && to.layout.isContiguous) return to.graph.copyBytes(from, to);
  if (to.layout.isContiguous) return broadcastBits(from, to.reshaped(from.shape));
  const alike = from.layout.reshape(to.shape);
  if (alike) broadcastBits(from.viewed(alike), to);
  else copy(copyOf(from), to);
}

/** A new contiguous tensor. */
export function copyOf(x: Tensor): Tensor {
  const made = x.graph.empty(x.element, x.shape);
  copy(x, made);
  return made;
}

/** The tensor itself, or a copy if it is strided. */
export const contiguous = (x: Tensor): Tensor => (x.layout.isContiguous ? x : copyOf(x));

/** Runs `work` on a contiguous tensor that overlaps no input, and returns that, or `out` with a copy of it. */
export function deliver(
  { graph, given }: Domain,
  type: Element,
  shape: Shape,
  out: Tensor | undefined,
  work: (into: Tensor) => void,
): Tensor {
  const isDirect = out?.layout.isContiguous && !given.some((it) => it instanceof Tensor && it.overlaps(out));
  const into = isDirect ? out : graph.empty(type, shape);
  work(into);
  if (out && !isDirect) copy(into, out);
  return out ?? into;
}

/** Calls `visit` with each piece of `x` from `begin` on, and the part of the contiguous `flat` that matches it. */
function eachPiece(x: Tensor, begin: number, flat: Tensor, visit: typeof copy): void {
  let at = 0;
  for (const piece of x.pieces(begin, begin + flat.length)) visit(piece, flat.part(at, (at += piece.length)));
}

/** Copies `count` elements in row-major order, from and to the given indices. */
export function copyRun(source: ArrayData, target: ArrayData, count: number, fromIndex: number, toIndex: number): void {
  // A target that is changed in part keeps its faults.
  const inputs = [source, count < target.length ? target : undefined] as const;
  run(target.stream, { key: `copy ${count} ${fromIndex} ${toIndex}`, inputs, out: target }, (graph, [from], out) => {
    const to = out as Tensor;
    const sources = from.pieces(fromIndex, fromIndex + count);
    const targets = to.pieces(toIndex, toIndex + count);
    if (sources.length === 1 && targets.length === 1) return copy(sources[0], targets[0]);
    const isDirect = to.layout.isContiguous && !from.overlaps(to);
    const flat = isDirect ? targets[0] : graph.empty(from.element, [count]);
    eachPiece(from, fromIndex, flat, copy);
    if (!isDirect) eachPiece(to, toIndex, flat, (piece, part) => copy(part, piece));
  });
}

/** Broadcasts `source` to the elements from `begin` up to `end`. It has no axes unless those are all of `target`. */
export function broadcast(source: ArrayData, target: ArrayData, begin: number, end: number): void {
  const inputs = [source, end - begin < target.length ? target : undefined] as const;
  run(target.stream, { key: `broadcast ${begin} ${end}`, inputs, out: target }, (_, [from], out) => {
    const to = out as Tensor;
    const alike = from.reshaped(from.shape.slice(Math.max(0, from.shape.length - to.shape.length)));
    const apart = alike.overlaps(to) ? copyOf(alike) : alike;
    for (const piece of to.pieces(begin, end)) broadcastBits(apart, piece);
  });
}
