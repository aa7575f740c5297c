// `concat` and `stack`. A long list is copied a few pieces at a time, so that one of any length reuses the same few graphs.

import { allocate, prepared, type ArrayData } from '../../compute/arrays/array-data.js';
import { usableArray } from '../../compute/arrays/array.js';
import { isSameShape, type Shape } from '../../compute/arrays/layout.js';
import { checkAxis, checkResultShape, checkSameShape, misfit } from '../../compute/arrays/shapes.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import type { AlongOptions } from '../../compute/operations/everyday-types.js';
import { asIs, list, options, outOfRange } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import type { Tensor } from '../core/capture.js';
import { run } from '../core/run.js';
import { arrayLike } from '../create/scalar.js';
import { copy } from '../map/copy.js';

const PIECES_PER_GRAPH = 4;

type SizeOf = (piece: { readonly shape: Shape }) => number;

function checkPieces({ owner }: OpenStream, given: unknown): ArrayData[] {
  const items = list(given, 'list', asIs);
  if (items.length === 0) throw outOfRange('list.length', 'at least 1', 0);
  const first = usableArray(items[0], owner, 'list[0]');
  return items.map((it, at) => arrayLike(first, it, `list[${at}]`));
}

/** `sizeOf` gives a piece's size along the axis, in the result's `shape`. */
function joined(stream: OpenStream, pieces: ArrayData[], shape: Shape, axis: number, sizeOf: SizeOf): ArrayData {
  const copyInto = (out: Tensor, given: readonly Tensor[]): Tensor => {
    let end = 0;
    for (const piece of given) copy(piece, out.narrowed(axis, end, (end += sizeOf(piece))));
    return out;
  };
  const [{ element }] = pieces;
  const key = `join ${axis} ${checkResultShape(shape).length}`;
  if (pieces.length <= PIECES_PER_GRAPH)
    return run(stream, { key, inputs: pieces }, (graph, given) => copyInto(graph.empty(element, shape), given))[0];
  return prepared(allocate(stream, element, shape), (whole) => {
    for (let at = 0, end = 0; at < pieces.length; at += PIECES_PER_GRAPH) {
      const inputs = pieces.slice(at, at + PIECES_PER_GRAPH);
      const out = whole.narrowed(axis, end, (end += inputs.reduce((sum, it) => sum + sizeOf(it), 0)));
      run(stream, { key, inputs, out }, (_, given, part) => copyInto(part as Tensor, given));
    }
  });
}

export function concat(stream: OpenStream, given: unknown, settings: AlongOptions = {}): ArrayData {
  const { axis: along = 0 } = options(settings, 'the options', ['axis']);
  const pieces = checkPieces(stream, given);
  const [{ shape }] = pieces;
  if (shape.length === 0) throw new RangeError(`${current.call}: list[0] has no axis to join along; use stack`);
  const axis = checkAxis(along, shape);
  const fits = (own: Shape): boolean => own.length === shape.length && isSameShape(own.with(axis, shape[axis]), shape);
  const odd = pieces.findIndex((it) => !fits(it.shape));
  if (odd >= 0) throw misfit(`list[${odd}]`, pieces[odd].shape, 'list[0]', shape);
  const sizeOf: SizeOf = (it) => it.shape[axis];
  const total = pieces.reduce((sum, it) => sum + sizeOf(it), 0);
  return joined(stream, pieces, shape.with(axis, total), axis, sizeOf);
}

export function stack(stream: OpenStream, given: unknown, settings: AlongOptions = {}): ArrayData {
  const { axis: along = 0 } = options(settings, 'the options', ['axis']);
  const pieces = checkPieces(stream, given);
  const [{ shape }] = pieces;
  pieces.forEach((it, at) => checkSameShape(`list[${at}]`, it.shape, 'list[0]', shape));
  const axis = checkAxis(along, [pieces.length, ...shape]);
  return joined(stream, pieces, shape.toSpliced(axis, 0, pieces.length), axis, () => 1);
}
