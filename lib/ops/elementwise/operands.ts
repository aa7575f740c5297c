// Hands an expression's inputs to its kernels.

import { allocate, prepared, SCRATCH, type ArrayData } from '../../compute/arrays/array-data.js';
import { dataOf, PublicArray } from '../../compute/arrays/array.js';
import { copy, copyOf, fill } from '../../compute/arrays/copies.js';
import type { Element } from '../../compute/arrays/elements.js';
import { isSameShape, Layout, product, rowMajor, type Shape } from '../../compute/arrays/layout.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { shapeText } from '../../compute/arrays/shapes.js';
import { current } from '../../errors/errors.js';
import type { Given } from '../../expressions/code.js';
import { evaluate } from '../../expressions/host-values.js';
import { LIMITS } from '../../expressions/refusals.js';
import type { Functions, Operand } from './functions.js';
import { mergeAxes, stridesOf, tileCounts, tileEach, type Axis, type Tiling } from './indexer.js';
import { place, type Argument, type Job } from '../core/run.js';

/** What a kernel evaluates an expression over. */
export interface Domain {
  readonly functions: Functions;
  readonly given: Given;
  readonly shape: Shape;
}

const arrayOf = (given: Given, operand: Operand): ArrayData | undefined =>
  'arrayAt' in operand ? (given[operand.arrayAt] as ArrayData) : undefined;

/** Whether element `i` of each operand is `i` places from its first, so that no strides are needed. */
export function isFlat({ functions, given, shape }: Domain): boolean {
  for (const operand of functions.operands) {
    const layout = arrayOf(given, operand)?.layout;
    if (layout ? !layout.isContiguous || !isSameShape(layout.shape, shape) : operand.key !== 'inputs.i') return false;
  }
  return true;
}

/** The arguments for `INPUTS`. */
export function inputArguments({ functions, given }: Domain): Argument[] {
  const args: Argument[] = [];
  for (const parameter of functions.parameters) {
    if ('arrayAt' in parameter) args.push(...place(given[parameter.arrayAt] as ArrayData));
    else if ('tableAt' in parameter) args.push(given[parameter.tableAt] as ArrayData);
    else if ('value' in parameter) args.push(evaluate(parameter.value, given));
    else args.push('compute' in parameter ? parameter.compute(given) : 0);
  }
  return args;
}

/** The row-major strides of the axes that are chosen, and 0 for the others. */
export function stridesAmong(shape: Shape, isChosen: (axis: number) => boolean): number[] {
  const strides = rowMajor(shape.map((size, axis) => (isChosen(axis) ? size : 1)));
  return strides.map((stride, axis) => (isChosen(axis) ? stride : 0));
}

/** Refuses a coordinate that the shape lacks, and more operands than a kernel can be given. */
function checkOperands({ functions, shape }: Domain): void {
  for (const operand of functions.operands) {
    const axis = 'position' in operand ? operand.position : undefined;
    if (typeof axis !== 'number' || shape[axis] <= LIMITS.coordinate) continue;
    const why = axis < shape.length ? `more than ${LIMITS.coordinate} elements on that axis` : 'no such axis';
    throw new RangeError(`${current.call}: the expression uses i${axis}, but the shape ${shapeText(shape)} has ${why}`);
  }
  if (functions.operands.length <= LIMITS.stridedInputs) return;
  throw new RangeError(
    `${current.call}: the expression has more than ${LIMITS.stridedInputs} arrays and coordinates, which is the most beside strides, broadcasts, axes or keys; split it`,
  );
}

/** Where the arrays are among an axis's strides, which begin with the result's. */
const arraysOf = ({ operands }: Functions): number[] =>
  operands.map((it, at) => ('arrayAt' in it ? at + 1 : 0)).filter(Boolean);

/** The merged axes, in the order of the result's strides. With `reduced` axes, they are in that of the arrays'. */
export function axesOf(domain: Domain, result: Shape, reduced?: readonly number[]): Axis[] {
  checkOperands(domain);
  const { functions, given, shape } = domain;
  const strides = functions.operands.map((operand) => {
    if ('arrayAt' in operand) return (given[operand.arrayAt] as ArrayData).layout.stridesIn(shape);
    const { position } = operand;
    return stridesAmong(shape, (axis) =>
      position === 'reduced' ? !!reduced?.includes(axis) : position === 'all' || position === axis,
    );
  });
  const deciding = reduced ? arraysOf(functions) : [0];
  // An array that is broadcast is small, and stays in the cache whatever the order.
  const distance = (axis: Axis): number => deciding.reduce((most, at) => Math.max(most, Math.abs(axis.strides[at])), 0);
  return mergeAxes(shape, [result, ...strides], distance);
}

/** Tiles for a kernel that visits each element once, where the result has these strides. */
export function tilesFor({ program }: Job, domain: Domain, result: Shape): Tiling {
  const { functions } = domain;
  return tileEach(
    axesOf(domain, result),
    functions.operands.length + 1,
    arraysOf(functions),
    program.group,
    program.tile,
  );
}

export const tilesIn = (tiles: Tiling): number => product(tileCounts(tiles));

/** The arguments for `TILING, OUT INPUTS STRIDES`. */
export function tileArguments(tiles: Tiling, out: ArrayData, inputs: readonly Argument[]): Argument[] {
  const { line, across, length, breadth, lanes, isAcross } = tiles;
  const args: Argument[] = [
    tileCounts(tiles),
    line.size,
    across.size,
    length,
    breadth,
    Math.log2(lanes),
    Number(isAcross),
  ];
  args.push(out, out.layout.offset, stridesOf(tiles, 0), ...inputs);
  for (let operand = 1; operand < line.strides.length; operand++) args.push(stridesOf(tiles, operand));
  return args;
}

/** An input that is `out` itself is safe, since each element is read by the work-item that writes it. */
function isSpoiltBy(out: ArrayData, input: ArrayData, isTable: boolean): boolean {
  if (!input.overlaps(out)) return false;
  return isTable || input.element.bytes !== out.element.bytes || !input.layout.hasSameBytes(out.layout);
}

/** Runs `work` with a copy of each input that writing `out` would spoil, and with an element behind each empty table. */
export function withSafeInputs<T>(
  stream: OpenStream,
  domain: Domain,
  out: ArrayData | undefined,
  work: (domain: Domain) => T,
): T {
  const { parameters, tables } = domain.functions;
  const standIns = new Map<number, ArrayData>();
  try {
    for (const parameter of parameters) {
      const at = 'arrayAt' in parameter ? parameter.arrayAt : 'tableAt' in parameter ? parameter.tableAt : -1;
      if (at < 0 || standIns.has(at)) continue;
      const input = domain.given[at] as ArrayData;
      const { element, shape, length } = input;
      if (length === 0 && tables.includes(at)) {
        const zero = prepared(allocate(stream, element, [1], SCRATCH), (it) => fill(it, 0));
        standIns.set(at, zero.viewed(new Layout(shape, element.bytes)));
      } else if (out && isSpoiltBy(out, input, tables.includes(at))) standIns.set(at, copyOf(stream, input, SCRATCH));
    }
    return work(
      standIns.size > 0 ? { ...domain, given: domain.given.map((it, at) => standIns.get(at) ?? it) } : domain,
    );
  } finally {
    for (const { storage } of standIns.values()) storage.release();
  }
}

/** Gives the result of `into` to the program: in a new array, or in `target`, which may be strided or among the inputs. */
export function deliver(
  job: Job,
  { given }: Domain,
  type: Element,
  shape: Shape,
  target: unknown,
  into: (out: ArrayData) => void,
): object {
  const out = dataOf(target)?.on(job.stream);
  if (!out) return new PublicArray(job.newArray(type, shape, into));
  if (out.layout.isContiguous && !given.some((it) => typeof it === 'object' && out.overlaps(it as ArrayData)))
    into(out);
  else
    job.withScratch(type, shape, (between) => {
      into(between);
      copy(between, out);
    });
  return target as object;
}
