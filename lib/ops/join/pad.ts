// `pad` copies the array to the middle of the result. The margins of each axis in turn are then copied from what is there.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import type { Shape } from '../../compute/arrays/layout.js';
import { checkResultShape, shapeText } from '../../compute/arrays/shapes.js';
import type { PadOptions } from '../../compute/operations/everyday-types.js';
import { asIs, list, oneOf, options, outOfRange, size } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import type { Tensor } from '../core/capture.js';
import { run } from '../core/run.js';
import { withScalar } from '../create/scalar.js';
import { formula } from '../elementwise/formula.js';
import { asBits, broadcastBits, copy } from '../map/copy.js';
import { map } from '../map/map.js';

const MODES = ['constant', 'edge', 'reflect', 'symmetric', 'wrap'] as const;
type Mode = (typeof MODES)[number];
type Widths = readonly (readonly number[])[];
/** To fill this many elements takes about as long as a launch. */
const FILLED_PER_LAUNCH = { gpu: 2 ** 21, cpu: 2 ** 16 };

function fillWith(value: Tensor | undefined, x: Tensor): void {
  if (value) broadcastBits(value, x);
  else if (x.layout.isContiguous) x.graph.zero(x);
  else map(x.graph, formula('0'), { out: asBits(x) });
}

function reversed(x: Tensor, axis: number): Tensor {
  const backward = (count: number, at: number) => (at === axis ? { begin: count - 1, step: -1, count } : undefined);
  return x.viewed(x.layout.pick(x.shape.map(backward)));
}

/** Fills `x` along an axis, from the `n` indices that it begins with. */
function extend(x: Tensor, axis: number, n: number, mode: Mode, value: Tensor | undefined): void {
  const end = x.shape[axis];
  const part = (begin: number, count: number): Tensor => x.narrowed(axis, begin, begin + count);
  if (end === n) return;
  if (mode === 'constant') return fillWith(value, part(n, end - n));
  if (mode === 'edge' || n === 1) return broadcastBits(part(n - 1, 1), part(n, end - n));
  const skipped = Number(mode === 'reflect');
  const mirrored = mode === 'wrap' ? 0 : Math.min(n - 2 * skipped, end - n);
  if (mirrored > 0) broadcastBits(reversed(part(n - skipped - mirrored, mirrored), axis), part(n, mirrored));
  // One whole period is there now, and each copy doubles it.
  for (let filled = n + mirrored; filled < end; filled *= 2) {
    const count = Math.min(filled, end - filled);
    broadcastBits(part(0, count), part(filled, count));
  }
}

function padded(x: Tensor, shape: Shape, widths: Widths, mode: Mode, value: Tensor | undefined): Tensor {
  const { graph, element } = x;
  const out = graph.empty(element, shape);
  const middleFrom = (first: number): Tensor =>
    widths.reduce((it, [before], axis) => (axis < first ? it : it.narrowed(axis, before, before + x.shape[axis])), out);
  const margins = widths.flat().filter((width) => width > 0).length;
  const isFilledWhole =
    mode === 'constant' && x.length < (margins - 1) * FILLED_PER_LAUNCH[graph.traits.isGpu ? 'gpu' : 'cpu'];
  if (isFilledWhole) fillWith(value, out);
  copy(x, middleFrom(0));
  if (isFilledWhole) return out;
  widths.forEach(([before, after], axis) => {
    const slab = middleFrom(axis + 1);
    if (slab.length === 0) return;
    extend(slab.narrowed(axis, before, shape[axis]), axis, x.shape[axis], mode, value);
    extend(reversed(slab, axis).narrowed(axis, after, shape[axis]), axis, x.shape[axis], mode, value);
  });
  return out;
}

function checkWidths(given: unknown, shape: Shape): Widths {
  const width = (it: unknown): number => size(it, 'each of widths') + 0;
  const pair = (it: unknown): number[] => {
    const both = list(it, 'each pair in widths', width);
    if (both.length === 2) return both;
    throw new RangeError(`${current.call}: each pair in widths must be [before, after], got ${shapeText(both)}`);
  };
  const items = typeof given === 'object' ? list(given, 'widths', asIs) : [width(given), given];
  if (items.length > 0 && typeof items[0] !== 'object') return new Array<number[]>(shape.length).fill(pair(items));
  if (items.length === shape.length) return items.map(pair);
  throw outOfRange('widths.length', `${shape.length} for the shape ${shapeText(shape)}`, items.length);
}

export function pad(x: ArrayData, given: unknown, settings: PadOptions<unknown> = {}): ArrayData {
  const { mode: named = 'constant', value } = options(settings, 'the options', ['mode', 'value']);
  const mode = oneOf(named, 'mode', MODES);
  const widths = checkWidths(given, x.shape);
  const shape = checkResultShape(x.shape.map((it, axis) => it + widths[axis][0] + widths[axis][1]));
  if (mode !== 'constant' && value !== undefined) throw outOfRange('mode', "'constant' beside a value", mode);
  if (mode !== 'constant' && x.shape.some((it, axis) => it === 0 && shape[axis] > 0))
    throw outOfRange('mode', `'constant' to pad an empty axis of the shape ${shapeText(x.shape)}`, mode);
  const padWith = (scalar?: ArrayData): ArrayData =>
    run(x.stream, { key: `pad ${mode} ${widths.join()}`, inputs: [x, scalar] }, (_, [it, constant]) =>
      padded(it, shape, widths, mode, constant),
    )[0];
  return value === undefined ? padWith() : withScalar(x, value, 'value', padWith);
}
