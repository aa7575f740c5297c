// `concat` and `stack`. Each piece is a copy of its own, so a list of any length reuses the same few graphs.

import { allocate, prepared, type ArrayData } from '../../compute/arrays/array-data.js';
import { usableArray } from '../../compute/arrays/array.js';
import { copy } from '../../compute/arrays/copies.js';
import { isSameShape, type Shape } from '../../compute/arrays/layout.js';
import { checkAxis, checkResultShape, checkSameShape, misfit } from '../../compute/arrays/shapes.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import type { AlongOptions } from '../../compute/operations/everyday-types.js';
import { asIs, list, options, outOfRange } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { arrayLike } from '../create/scalar.js';

function checkPieces({ owner }: OpenStream, given: unknown): ArrayData[] {
  const items = list(given, 'list', asIs);
  if (items.length === 0) throw outOfRange('list.length', 'at least 1', 0);
  const first = usableArray(items[0], owner, 'list[0]');
  return items.map((it, at) => arrayLike(first, it, `list[${at}]`));
}

function joined(stream: OpenStream, pieces: readonly ArrayData[], axis: number): ArrayData {
  const [{ element, shape }] = pieces;
  const total = pieces.reduce((sum, it) => sum + it.shape[axis], 0);
  return prepared(allocate(stream, element, checkResultShape(shape.with(axis, total))), (out) => {
    let end = 0;
    for (const piece of pieces) copy(piece, out.narrowed(axis, end, (end += piece.shape[axis])));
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
  return joined(stream, pieces, axis);
}

export function stack(stream: OpenStream, given: unknown, settings: AlongOptions = {}): ArrayData {
  const { axis: along = 0 } = options(settings, 'the options', ['axis']);
  const pieces = checkPieces(stream, given);
  const [{ shape }] = pieces;
  pieces.forEach((it, at) => checkSameShape(`list[${at}]`, it.shape, 'list[0]', shape));
  const axis = checkAxis(along, [pieces.length, ...shape]);
  const layers = pieces.map((it) => it.reshaped(shape.toSpliced(axis, 0, 1)));
  return joined(stream, layers, axis);
}
