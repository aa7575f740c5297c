// An array's values as text, laid out as NumPy does.

import { withScratch, type ArrayData } from './array-data.js';
import { copy } from './copies.js';
import { hostArray, type Element, type TypedArray } from './elements.js';
import { product, type Shape } from './layout.js';
import { valueAt, type ElementValue } from './nested.js';

/** An array of more elements shows only so many at each end of an axis. */
const MOST_SHOWN = 1000;
const EDGE = 3;
const LINE_WIDTH = 80;

const shownShape = (shape: Shape): Shape =>
  product(shape) > MOST_SHOWN ? shape.map((size) => Math.min(size, 2 * EDGE)) : shape;

/** Runs `work` with the elements that are shown, so that no others come to the host. */
export function withShown<T>(x: ArrayData, work: (shown: ArrayData) => T, shown = shownShape(x.shape)): T {
  const size = Math.max(...x.shape.filter((it, axis) => it > shown[axis]));
  const axis = x.shape.indexOf(size);
  if (axis < 0) return work(x);
  return withScratch(x.stream, x.element, x.shape.with(axis, 2 * EDGE), (ends) => {
    copy(x.narrowed(axis, 0, EDGE), ends.narrowed(axis, 0, EDGE));
    copy(x.narrowed(axis, size - EDGE, size), ends.narrowed(axis, EDGE, 2 * EDGE));
    return withShown(ends, work, shown);
  });
}

/** The fewest digits that give the same element. `probe` is an array of its type. */
function numberText(value: number, probe: TypedArray): string {
  if (Object.is(value, -0)) return '-0';
  for (let digits = 1; !Number.isSafeInteger(value) && digits < 10; digits++) {
    const short = (probe[0] = Number(value.toPrecision(digits)));
    if (probe[0] === value) return String(short);
  }
  return String(value);
}

function valueText(value: ElementValue, probe: TypedArray): string {
  if (typeof value !== 'object') return typeof value === 'bigint' ? String(value) : numberText(value, probe);
  return `${numberText(value.re, probe)}${numberText(value.im, probe).replace(/^(?!-)/, '+')}i`;
}

/** `host` has the elements that are shown of an array of this shape. */
export function textOf(element: Element, host: TypedArray, shape: Shape): string {
  if (shape.includes(0)) return '[]';
  const shown = shownShape(shape);
  const probe = hostArray(element, 1);
  const texts = Array.from({ length: product(shown) }, (_, at) => valueText(valueAt(element, host, at), probe));
  const width = texts.reduce((most, { length }) => Math.max(most, length), 0);
  const perLine = Math.max(Math.floor((LINE_WIDTH - 2 * shape.length) / (width + 2)), 1);
  let at = 0;
  const build = (depth: number): string => {
    if (depth === shape.length) return texts[at++].padStart(width);
    const items = Array.from({ length: shown[depth] }, () => build(depth + 1));
    if (shown[depth] < shape[depth]) items.splice(EDGE, 0, '...');
    const inner = shape.length - 1 - depth;
    const newLine = `,${'\n'.repeat(Math.min(Math.max(inner, 1), 2))}${' '.repeat(depth + 1)}`;
    return `[${items.reduce((text, it, k) => text + (inner > 0 || k % perLine === 0 ? newLine : ', ') + it)}]`;
  };
  return build(0);
}
