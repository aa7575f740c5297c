import type { ArrayData } from '../../compute/arrays/array-data.js';
import { PublicArray, usableArray } from '../../compute/arrays/array.js';
import { elementFor, elementOf, type Element } from '../../compute/arrays/elements.js';
import { Layout } from '../../compute/arrays/layout.js';
import type { OpenDevice } from '../../compute/device/open-device.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import type { MapOptions } from '../../compute/operations/types.js';
import { checkSameShape } from '../../compute/arrays/shapes.js';
import { toElement } from '../../expressions/convert.js';
import type { Scalar } from '../../expressions/element-types.js';
import { naturalType } from '../../expressions/result-type.js';
import type { Expression } from '../../expressions/typing.js';
import { Windows, type Shift, type Window } from '../../expressions/windows.js';
import { options } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { Compiler } from '../elementwise/compiler.js';
import { BITS, storeMacro, writeFunctions, type Functions } from '../elementwise/functions.js';
import indexer from '../elementwise/indexer.cl';
import { RUN } from '../elementwise/indexer.js';
import { askedShape, named, Request } from '../elementwise/inputs.js';
import stridedSource from './map-strided.cl';
import source from './map.cl';
import {
  inputArguments,
  isFlat,
  tileArguments,
  tilesFor,
  tilesIn,
  withSafeInputs,
  type Domain,
} from '../elementwise/operands.js';
import { planFor, variantOf, type Blueprint, type Form, type Plan } from '../core/programs.js';
import { place, run, type Job } from '../core/run.js';

const OPTIONS = ['out', 'type', 'length', 'shape', 'preamble'];
const tile = ({ group }: Form): number => (group === 1 ? 16384 : 4 * group);

function inputType(expression: Expression): Element {
  const hasArray = expression.inputs.some(({ form }) => form === 'array');
  if (!hasArray)
    throw new TypeError(`${current.call}: no input is an array, so the options must give a type, such as Float32Array`);
  const { value, element } = naturalType(expression);
  if (element) return elementFor(element);
  const [what, example] = {
    integer: ['values', 'Int32Array'],
    float: ['fractions', 'Float32Array'],
    complex: ['complex numbers', `cl.complex${value.flow.arrays.some((it) => it.scalar === 'double') ? 128 : 64}`],
  }[value.sort];
  throw new TypeError(
    `${current.call}: no input's type holds the expression's ${what}; give a type, such as { type: ${example} }`,
  );
}

type Mapper = Plan<Blueprint & { functions: Functions; result: Element; windows: readonly Window[] }>;

/** Each takes a GPU's registers, so a larger stencil is better off with its checks. */
const MOST_WINDOWS = 12;

function planMap(owner: OpenDevice, request: Request, chosen?: Element, seeksWindows = false): Mapper {
  return planFor(owner, (seeksWindows ? 'windows ' : 'map ') + (chosen ? `${chosen.name} ` : ' ') + request.key, () => {
    const compiler = new Compiler(owner, request.preamble);
    const expression = request.parse(compiler);
    const result = chosen ?? inputType(expression);
    const finder = seeksWindows ? new Windows(request.given.length) : undefined;
    const goal = { type: result.scalar, isStored: true };
    const values = expression.type(goal, (context, value) => toElement(context, value, result), finder);
    const windows = finder?.found ?? [];
    const given = [...request.given, ...windows.map(({ tableAt }) => request.given[tableAt])];
    const functions = writeFunctions(compiler, given, result.scalar, { VALUE_AT: values });
    return { name: 'map', files: [source], macros: storeMacro(result.scalar), tile, functions, result, windows };
  });
}

/** The view that a window is over this shape, unless a subscript would be out of range. */
function viewThrough({ tableAt, shifts }: Window, { given, shape }: Domain): ArrayData | undefined {
  const table = given[tableAt] as ArrayData;
  const { strides, offset, elementBytes } = table.layout;
  const fits = ({ axis, by }: Shift, at: number): boolean =>
    by >= 0 && by + (axis === undefined ? 1 : shape[axis]) <= table.shape[at];
  if (!shifts.every(fits)) return undefined;
  const steps = shape.map((_, axis) => shifts.reduce((sum, it, at) => sum + (it.axis === axis ? strides[at] : 0), 0));
  const sizes = shape.map((size, axis) => (steps[axis] === 0 ? 1 : size));
  const first = shifts.reduce((sum, { by }, at) => sum + by * strides[at], offset);
  return table.viewed(new Layout(sizes, elementBytes, first, steps));
}

/** The same map with views in place of its windows, if it has any and they can be. */
function withViews(owner: OpenDevice, request: Request, plan: Mapper, domain: Domain): [Mapper, Domain] | undefined {
  const { tables, operands } = plan.functions;
  if (tables.length === 0 || operands.length > MOST_WINDOWS || domain.shape.includes(0)) return undefined;
  const other = planMap(owner, request, plan.result, true);
  const views = other.windows.map((window) => viewThrough(window, domain));
  if (views.length === 0 || views.length > MOST_WINDOWS || views.includes(undefined)) return undefined;
  return [other, { ...domain, functions: other.functions, given: [...domain.given, ...views] }];
}

/** What makes a plan store its `VALUE_AT` over any strides. */
export const STRIDED = {
  name: 'strided map',
  files: [indexer, stridedSource],
  tile: ({ group }: Form): number => (group === 1 ? 16384 : RUN * group),
};

export function launchStrided(job: Job, domain: Domain, out: ArrayData): void {
  if (out.length === 0) return;
  const tiles = tilesFor(job, domain, out.layout.strides);
  job.launch('map', tilesIn(tiles), tileArguments(tiles, out, inputArguments(domain)));
}

function launchFlat(job: Job, domain: Domain, out: ArrayData): void {
  job.launch('map', job.tiles(out.length), [out.length, ...place(out), ...inputArguments(domain)]);
}

function runMap(stream: OpenStream, plan: Mapper, given: Domain, out: ArrayData | undefined): ArrayData {
  return withSafeInputs(stream, given, out, (domain) => {
    const isStrided = !isFlat(domain) || out?.layout.isContiguous === false;
    const launch = isStrided ? launchStrided : launchFlat;
    return run(stream, isStrided ? variantOf(plan, STRIDED) : plan, (job) => {
      if (out) launch(job, domain, out);
      return out ?? job.newArray(plan.result, domain.shape, (array) => launch(job, domain, array));
    });
  });
}

/** Maps arrays of the library's own into `out`. */
export function mapInto(out: ArrayData, text: string, inputs: Record<string, ArrayData | number>): void {
  const wrapped = (it: ArrayData | number): unknown => (typeof it === 'number' ? it : new PublicArray(it, true));
  const named = Object.fromEntries(Object.entries(inputs).map(([name, it]) => [name, wrapped(it)]));
  map(out.stream, text, named, { out: wrapped(out) as never });
}

export function map(stream: OpenStream, text: unknown, inputs: unknown, settings: MapOptions = {}): object {
  const { owner } = stream;
  const { out: target, type, length, shape, preamble } = options(settings, 'the options', OPTIONS);
  const asked = askedShape(shape, length);
  const request = Request.read(owner, text, named(inputs, 'x'), preamble);
  const out = target === undefined ? undefined : usableArray(target, owner, 'out');
  if (out && asked) checkSameShape(...asked, 'out', out.shape);
  const typed = type === undefined ? undefined : elementOf(type);
  const plan = planMap(owner, request, out?.element ?? typed);
  const { functions } = plan;
  const domain = { functions, given: request.given, shape: request.shape(functions, out ? ['out', out.shape] : asked) };
  const result = runMap(stream, ...(withViews(owner, request, plan, domain) ?? [plan, domain]), out);
  return target ?? new PublicArray(result);
}

/** It moves bits, so one program serves all the types of a size, and a NaN keeps its payload. */
export function copyStrided(from: ArrayData, to: ArrayData): void {
  const bits = to.element.bytes > 8 ? to.element : elementFor({ scalar: BITS[to.element.bytes] as Scalar });
  const request = Request.of('x', { x: from.viewed(from.layout, bits) });
  const plan = planMap(to.stream.owner, request, bits);
  runMap(to.stream, plan, { functions: plan.functions, given: request.given, shape: to.shape }, to);
}
