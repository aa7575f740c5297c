// The four transforms. A call that is like a recent one is not checked or scheduled again.

import { allocate, prepared, type ArrayData } from '../../compute/arrays/array-data.js';
import { PublicArray, usableArray } from '../../compute/arrays/array.js';
import { elementFor, partsOf, type Element } from '../../compute/arrays/elements.js';
import type { FftOptions } from '../../compute/operations/fft-types.js';
import { isSameShape, Layout, MOST_AXES } from '../../compute/arrays/layout.js';
import type { OpenDevice } from '../../compute/device/open-device.js';
import type { Transform } from '../../compute/operations/loader.js';
import { checkSameShape, checkShape } from '../../compute/arrays/shapes.js';
import { asIs, list, options } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { complexScalar, heldAs, isComplexScalar, isFloatScalar, partOf } from '../../expressions/element-types.js';
import { Compiler } from '../elementwise/compiler.js';
import { checkDoubles } from '../elementwise/functions.js';
import { Frame, type Operand, type Schedule } from './schedule.js';
import { scheduleSteps, shapeAfter, stepsFor } from './steps.js';

/** Where the result goes. */
const enum Target {
  newArray,
  apart,
  inPlace,
  overlapping,
}

/** A call's arguments but for its arrays. The options have not been checked. */
interface Request extends FftOptions {
  readonly name: Transform;
  readonly target: Target;
}

/** It holds nothing of the device's. */
interface Scheduled {
  readonly request: Request;
  readonly x: Operand;
  readonly out: Operand;
  readonly schedule: Schedule;
}

const OPTIONS = ['axes', 'sizes', 'norm', 'out'];
const X = Symbol();
const OUT = Symbol();
const MOST_RECENT = 64;

/** A search of these is quicker than writing a key. */
const recent = new WeakMap<OpenDevice, readonly Scheduled[]>();

function complexFor({ storage, element }: ArrayData): Element {
  const part = partOf(element.scalar);
  if (part === 'double') checkDoubles(new Compiler(storage.owner), true);
  return elementFor({ scalar: complexScalar(isFloatScalar(part) ? heldAs(part) : new Compiler(storage.owner).widest) });
}

function targetOf(x: ArrayData, out: ArrayData | undefined): Target {
  if (!out) return Target.newArray;
  if (!x.overlaps(out)) return Target.apart;
  const isSame = x.element === out.element && isSameShape(x.shape, out.shape) && x.layout.hasSameBytes(out.layout);
  return isSame ? Target.inPlace : Target.overlapping;
}

function scheduleCall(request: Request, x: ArrayData, given: ArrayData | undefined): Scheduled {
  const { name, target } = request;
  const steps = stepsFor(x.shape, name, request);
  if (name === 'rfft' && isComplexScalar(x.element.scalar))
    throw new TypeError(`rfft: the array must be real, got one of ${x.element.name}; use fft, or x.real.rfft()`);
  const element = complexFor(x);
  const result = name === 'irfft' ? partsOf(element) : element;
  const shape = checkShape(shapeAfter(x.shape, steps));
  if (given && given.element !== result)
    throw new TypeError(
      `${current.call}: out must be of ${result.name} for an array of ${x.element.name}, got ${given.element.name}`,
    );
  if (given) checkSameShape('out', given.shape, 'the result', shape);
  const from = { slot: X, element: x.element, layout: x.layout };
  const layout = given?.layout ?? new Layout(shape, result.bytes);
  const out = { slot: target === Target.inPlace ? X : OUT, element: result, layout };
  const schedule = scheduleSteps(x.storage.owner, steps, element, from, out, target === Target.overlapping);
  return { request, x: from, out, schedule };
}

/** A list is copied, since its owner may change it. */
const own = <T>(option: T, name: string): T =>
  typeof option === 'object' && option !== null ? (list(option, name, asIs, MOST_AXES) as T) : option;

const isSameOption = (a: unknown, b: unknown): boolean =>
  a === b || (Array.isArray(a) && Array.isArray(b) && isSameShape(a, b));

function isSameRequest(a: Request, b: Request): boolean {
  const isSameKind = a.name === b.name && a.target === b.target && a.norm === b.norm;
  return isSameKind && isSameOption(a.axes, b.axes) && isSameOption(a.sizes, b.sizes);
}

/** Reals are taken as pairs only from an even place. */
function isAlike({ element, layout }: Operand, { element: its, layout: other }: ArrayData): boolean {
  if (element !== its || layout.offset % 2 !== other.offset % 2) return false;
  return layout === other || (isSameShape(layout.shape, other.shape) && isSameShape(layout.strides, other.strides));
}

export function fft(x: ArrayData, name: Transform, settings: FftOptions = {}): object {
  const { stream, storage } = x;
  const { owner } = storage;
  const { axes, sizes, norm, out: given } = options(settings, 'the options', OPTIONS);
  const ownAxes = own(axes, 'axes');
  const ownSizes = own(sizes, 'sizes');
  storage.checkLive('the array');
  const out = given === undefined ? undefined : usableArray(given, owner, 'out').on(stream);
  const request = { name, target: targetOf(x, out), axes: ownAxes, sizes: ownSizes, norm };
  const all = recent.get(owner) ?? [];
  let found = all.find(
    (it) => isAlike(it.x, x) && isSameRequest(it.request, request) && (!out || isAlike(it.out, out)),
  );
  if (!found) recent.set(owner, [(found = scheduleCall(request, x, out)), ...all.slice(0, MOST_RECENT - 1)]);
  const { schedule, out: result } = found;
  const into = (array: ArrayData): void => schedule(new Frame(stream).set(X, x).set(OUT, array));
  if (!out) return new PublicArray(prepared(allocate(stream, result.element, result.layout.shape), into));
  into(out);
  return given as object;
}
