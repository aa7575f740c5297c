// New device arrays from what a program has on the host: a typed array, or an object that gives one a shape.

import { bytesOf } from '../../api/host.js';
import { boolean, list, outOfRange, viewName, wrongType } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { allocate, type ArrayData } from '../arrays/array-data.js';
import type { ComplexArray } from '../arrays/complex-array.js';
import type { DeviceArray } from '../arrays/device-array.js';
import { copyOf } from '../arrays/copies.js';
import {
  complex128,
  complex64,
  elementNamed,
  elementOf,
  isComplex,
  type ComplexType,
  type Element,
  type TypedArray,
  type Widened,
} from '../arrays/elements.js';
import { Layout, MOST_AXES, type Shape } from '../arrays/layout.js';
import { flatten } from '../arrays/nested.js';
import type { OpenStream } from '../device/open-stream.js';
import { checkNewShape, checkShape, index, misfit, shapeText } from '../arrays/shapes.js';
import { upload } from './transfers.js';

/** A typed array with a shape, as the npm packages `ndarray` and `npyjs` give it. */
export interface HostArray<T extends TypedArray = TypedArray> {
  readonly data: T;
  readonly shape: readonly number[];
  /** The distance between neighbours along each axis, in elements. The default is row-major order. */
  readonly stride?: readonly number[];
  /** The same as `stride`. */
  readonly strides?: readonly number[];
  /** The index in `data` of the first element. */
  readonly offset?: number;
  /** Whether the first axis changes fastest, if there are no strides. */
  readonly fortranOrder?: boolean;
  /** `'c8'` and `'c16'`, or `'complex64'` and `'complex128'`, say that `data` holds pairs. */
  readonly dtype?: string;
}

/** Fewer words are quicker to copy one by one. */
const LEAST_COPIED_ROW = 64;

const COMPLEX_DTYPES = new Map<unknown, ComplexType>(
  Object.entries({ c8: complex64, c16: complex128, complex64, complex128 }),
);

/** What a host array of this `dtype` becomes. */
export type FromHost<T extends TypedArray, Dtype> =
  | ([Dtype] extends [ComplexDtype] ? never : DeviceArray<Widened<T>>)
  | ([Dtype & ComplexDtype] extends [never] ? never : ComplexOf<T>);
type ComplexDtype = 'c8' | 'c16' | 'complex64' | 'complex128';
type ComplexOf<T> = T extends Float32Array
  ? ComplexArray<Float32Array>
  : T extends Float64Array
    ? ComplexArray<Float64Array>
    : never;

function elementIn(data: unknown, name: string): Element {
  const element = elementNamed(viewName(data));
  if (element) return element;
  throw wrongType(name, 'a typed array, such as Float32Array.from(numbers)', data);
}

/** The bytes of the layout's elements, in row-major order. They move as whole rows where they can, and else as words. */
function gather(bytes: Uint8Array, { shape, strides, offset, elementBytes, byteLength }: Layout): Uint8Array {
  const Words = elementBytes >= 4 ? Uint32Array : elementBytes === 2 ? Uint16Array : Uint8Array;
  const words = elementBytes / Words.BYTES_PER_ELEMENT;
  const from = new Words(
    bytes.buffer as ArrayBuffer,
    bytes.byteOffset,
    Math.floor(bytes.length / Words.BYTES_PER_ELEMENT),
  );
  const gathered = new Words(byteLength / Words.BYTES_PER_ELEMENT);
  const last = shape.length - 1;
  const step = strides[last] * words;
  const row = shape[last] * words;
  const copyRow = (first: number, to: number): void => {
    if (step === words && row >= LEAST_COPIED_ROW) return gathered.set(from.subarray(first, first + row), to);
    for (let word = 0; word < words; word++)
      for (let k = word, at = first + word; k < row; k += words, at += step) gathered[to + k] = from[at];
  };
  let rows = 0;
  const visit = (axis: number, at: number): void => {
    if (axis === last) copyRow(at * words, row * rows++);
    else for (let k = 0; k < shape[axis]; k++) visit(axis + 1, at + k * strides[axis]);
  };
  visit(0, offset);
  return new Uint8Array(gathered.buffer);
}

/** Uploads the bytes, which begin at the layout's first element in memory, and puts the elements in row-major order. */
function uploadReordered(stream: OpenStream, element: Element, bytes: Uint8Array, layout: Layout): ArrayData {
  if (layout.isContiguous) return upload(stream, element, bytes, layout.shape);
  const unordered = upload(stream, element, bytes, [bytes.length / element.bytes]);
  try {
    return copyOf(stream, unordered.viewed(layout));
  } finally {
    unordered.storage.release();
  }
}

function uploadLayout(stream: OpenStream, element: Element, bytes: Uint8Array, layout: Layout): ArrayData {
  const { shape, strides, offset, length } = layout;
  if (length === 0) return allocate(stream, element, shape);
  const [least, greatest] = layout.span;
  if (least < 0 || (greatest + 1) * element.bytes > bytes.length) {
    const place = `the shape ${shapeText(shape)}, the strides ${shapeText(strides)} and the offset ${offset}`;
    throw new RangeError(
      `${current.call}: ${place} reach outside the ${bytes.length / element.bytes} elements of data`,
    );
  }
  const spanned = bytes.subarray(least * element.bytes, (greatest + 1) * element.bytes);
  // The device reorders elements far sooner, but is not sent many that are not wanted.
  if (spanned.length <= 2 * layout.byteLength) return uploadReordered(stream, element, spanned, layout.shifted(-least));
  const outermostFirst = [...shape.keys()].sort((a, b) =>
    shape[b] === 1 ? 1 : shape[a] === 1 ? -1 : Math.abs(strides[b]) - Math.abs(strides[a]),
  );
  const inMemory = layout.transpose(outermostFirst);
  const gathered = new Layout(inMemory.shape, element.bytes).transpose(
    shape.map((_, axis) => outermostFirst.indexOf(axis)),
  );
  return uploadReordered(stream, element, gather(bytes, inMemory), gathered);
}

function uploadShaped(stream: OpenStream, source: HostArray): ArrayData {
  const { data: given, stride, strides = stride, offset, fortranOrder = false } = source;
  // NumPy's spelling begins with the order of the bytes, which a typed array has already settled.
  const dtype = typeof source.dtype === 'string' ? source.dtype.replace(/^[<>=|]/, '') : undefined;
  // npyjs gives booleans in a plain array.
  const data = (dtype === 'b1' || dtype === 'bool') && Array.isArray(given) ? Uint8Array.from(given) : given;
  const complex = COMPLEX_DTYPES.has(dtype) ? elementOf(COMPLEX_DTYPES.get(dtype)) : undefined;
  const element =
    complex ?? elementIn(data, typeof dtype === 'string' ? `source.data, of dtype ${dtype},` : 'source.data');
  if (complex && viewName(data) !== complex.host.name)
    throw wrongType('source.data', `pairs in a ${complex.host.name}, as its dtype is ${dtype}`, data);
  // npyjs can give halves as their bits.
  if ((dtype === 'f2' || dtype === 'float16') && element.scalar === 'ushort')
    throw wrongType('source.data', 'of floats, as its dtype is', data);
  const shape = checkShape(source.shape, 'source.shape');
  const start = offset === undefined ? 0 : index(offset, 'source.offset');
  let layout = new Layout(shape, element.bytes, start);
  if (strides !== undefined) {
    const steps: Shape = list(strides, 'source.stride', index, MOST_AXES);
    if (steps.length < shape.length || steps.length > Math.max(shape.length, 1))
      throw outOfRange('source.stride.length', `${shape.length} for the shape ${shapeText(shape)}`, steps.length);
    layout = new Layout(shape, element.bytes, start, steps);
  } else if (boolean(fortranOrder, 'source.fortranOrder')) {
    layout = new Layout(shape.toReversed(), element.bytes, start).transpose([...shape.keys()].reverse());
  }
  const bytes = bytesOf(data, 'source.data');
  if (strides === undefined && offset === undefined && bytes.length !== layout.byteLength)
    throw misfit('source.data', [bytes.length / element.bytes], 'source.shape', shape);
  return uploadLayout(stream, element, bytes, layout);
}

function uploadNested(stream: OpenStream, source: unknown, type: unknown): ArrayData {
  if (type === undefined)
    throw new TypeError(`${current.call}: a plain array needs a type, as in array([1, 2], Float32Array)`);
  const element = elementOf(type);
  const { bytes, shape } = flatten(source, element);
  return upload(stream, element, bytes, shape);
}

export function fromHost(stream: OpenStream, source: unknown, given: unknown): ArrayData {
  if (typeof source === 'object' && source !== null && !ArrayBuffer.isView(source) && 'data' in source) {
    if (given !== undefined) throw wrongType('shape', 'left out, since source has its own', given);
    return uploadShaped(stream, source as HostArray);
  }
  const isValue = typeof source === 'number' || typeof source === 'bigint' || isComplex(source);
  if (Array.isArray(source) || (isValue && given !== undefined)) return uploadNested(stream, source, given);
  const element = elementIn(source, 'source');
  if (given === complex64 || given === complex128)
    throw new TypeError(
      `${current.call}: the second argument is a shape; for complex numbers, write array(pairs).view(type)`,
    );
  const shape = given === undefined ? undefined : checkNewShape(given, [(source as TypedArray).length]);
  const bytes = bytesOf(source, 'source');
  if (shape) return uploadLayout(stream, element, bytes, new Layout(shape, element.bytes));
  return upload(stream, element, bytes, [bytes.length / element.bytes]);
}
