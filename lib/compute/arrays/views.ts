// The views that a program asks for, with their arguments checked.

import { integer, options, outOfRange, refuseSurplus, size } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import type { WindowsOptions } from '../operations/everyday-types.js';
import { ArrayData } from './array-data.js';
import { partsOf, type Element } from './elements.js';
import { Layout } from './layout.js';
import { checkAxes, checkAxis, checkNewShape, checkResultShape, checkSelection, index, shapeText } from './shapes.js';
import type { View } from './view.js';

export function contiguous<V extends View>(array: V, call: string): V {
  if (array.layout.isContiguous) return array;
  throw new TypeError(`${call}: the array is a view whose elements are not contiguous; call slice() first, for a copy`);
}

export function asType<V extends View>(array: V, element: Element): V {
  const { layout, shape } = contiguous(array, 'view');
  const other = layout.withElementBytes(element.bytes);
  if (other) return array.viewed(other, element);
  const expected = `a multiple of ${element.bytes} for ${element.name}`;
  if (layout.byteOffset % element.bytes !== 0) throw outOfRange("the array's byteOffset", expected, layout.byteOffset);
  const name = shape.length > 1 ? 'the bytes of each row' : "the array's byteLength";
  throw outOfRange(name, expected, (shape.at(-1) ?? 1) * layout.elementBytes);
}

/** The real or the imaginary parts. */
export function parts(array: ArrayData, which: 0 | 1): ArrayData {
  const element = partsOf(array.element);
  if (element !== array.element) return array.viewed(array.layout.halves(which), element);
  throw new TypeError(`${current.call}: the array is of ${element.name}, and only a complex one has parts`);
}

export function reshape(array: ArrayData, given: unknown): ArrayData {
  const shape = checkNewShape(given, array.shape);
  const layout = array.layout.reshape(shape);
  if (layout) return array.viewed(layout);
  throw new RangeError(
    `reshape: this view of the shape ${shapeText(array.shape)} needs a copy to become ${shapeText(shape)}; call slice() first`,
  );
}

export function transpose(array: ArrayData, given: unknown): ArrayData {
  const { shape, layout } = array;
  const axes = given === undefined ? [...shape.keys()].reverse() : checkAxes(given, shape, 'axes');
  if (axes.length === shape.length) return array.viewed(layout.transpose(axes));
  throw new RangeError(`transpose: axes must name every axis of the shape ${shapeText(shape)}, got ${shapeText(axes)}`);
}

export function windows(array: ArrayData, given: unknown, settings: WindowsOptions = {}): ArrayData {
  const { axis: along = -1, step: by = 1 } = options(settings, 'the options', ['axis', 'step']);
  const { stream, storage, element, shape, layout } = array;
  if (shape.length === 0) throw new RangeError('windows: the array has no axis; reshape(1) gives it one');
  const axis = checkAxis(along, shape);
  const width = size(given, 'size') + 0;
  const step = integer(by, 'step', 1, Number.MAX_SAFE_INTEGER);
  if (width > shape[axis]) throw outOfRange('size', `at most ${shape[axis]} for the shape ${shapeText(shape)}`, width);
  const count = Math.floor((shape[axis] - width) / step) + 1;
  const stride = layout.strides[axis];
  const sizes = checkResultShape([...shape.with(axis, count), width]);
  const strides = [...layout.strides.with(axis, count > 1 ? step * stride : stride), stride];
  return new ArrayData(stream, storage, element, new Layout(sizes, element.bytes, layout.offset, strides), true);
}

function tooMany(what: string, { shape }: ArrayData, count: number): TypeError {
  return new TypeError(`${current.call}: the shape ${shapeText(shape)} takes ${what}, got ${count} arguments`);
}

export function pick(array: ArrayData, given: readonly unknown[]): ArrayData {
  const { shape, layout } = array;
  if (given.length > shape.length) throw tooMany('at most one selection for each axis', array, given.length);
  return array.viewed(layout.pick(given.map((it, axis) => checkSelection(it, shape, axis))));
}

/** The element at one index in row-major order, or at one for each axis, if there is one. */
export function elementAt(array: ArrayData, given: readonly unknown[]): ArrayData | undefined {
  const { shape, length } = array;
  const isFlat = given.length !== shape.length;
  if (isFlat && shape.length < 2) refuseSurplus(given.slice(1));
  else if (isFlat && given.length !== 1) throw tooMany('one index, or one for each axis', array, given.length);
  const sizes = isFlat ? [length] : shape;
  const indices = sizes.map((size, axis) => index(given[axis], 'index') + ((given[axis] as number) < 0 ? size : 0));
  if (indices.some((at, axis) => at < 0 || at >= sizes[axis])) return undefined;
  return isFlat ? array.pieces(indices[0], indices[0] + 1)[0] : array.viewed(array.layout.pick(indices));
}
