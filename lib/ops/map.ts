import type { ArrayData } from '../compute/array-data.js';
import { PublicArray, usableArray } from '../compute/array.js';
import { elementFor, elementOf, type Element } from '../compute/elements.js';
import type { OpenDevice } from '../compute/open-device.js';
import type { OpenStream } from '../compute/open-stream.js';
import type { MapOptions } from '../compute/operation-types.js';
import { checkSameShape } from '../compute/shapes.js';
import { toElement } from '../expressions/convert.js';
import type { Scalar } from '../expressions/element-types.js';
import { naturalType } from '../expressions/result-type.js';
import type { Expression } from '../expressions/typing.js';
import { options } from '../errors/check.js';
import { current } from '../errors/errors.js';
import { Compiler } from './compiler.js';
import { BITS, storeMacro, writeFunctions, type Functions } from './functions.js';
import indexer from './indexer.cl';
import { RUN } from './indexer.js';
import { askedShape, named, Request } from './inputs.js';
import stridedSource from './map-strided.cl';
import source from './map.cl';
import { inputArguments, isFlat, tileArguments, tilesFor, tilesIn, withSafeInputs, type Domain } from './operands.js';
import { planFor, variantOf, type Blueprint, type Form, type Plan } from './programs.js';
import { place, run, type Job } from './run.js';

const OPTIONS = ['out', 'type', 'length', 'shape', 'preamble'];
const tile = ({ group }: Form): number => (group === 1 ? 16384 : 4 * group);

function inputType(expression: Expression): Element {
  const hasArray = expression.inputs.some(({ form }) => form === 'array');
  if (!hasArray)
    throw new TypeError(`${current.call}: no input is an array, so the options must give a type, such as Float32Array`);
  const { value, element } = naturalType(expression);
  if (element) return element as Element;
  const [what, example] = {
    integer: ['values', 'Int32Array'],
    float: ['fractions', 'Float32Array'],
    complex: ['complex numbers', `cl.complex${value.flow.arrays.some((it) => it.scalar === 'double') ? 128 : 64}`],
  }[value.sort];
  throw new TypeError(
    `${current.call}: no input's type holds the expression's ${what}; give a type, such as { type: ${example} }`,
  );
}

type Mapper = Plan<Blueprint & { functions: Functions; result: Element }>;

function planMap(owner: OpenDevice, request: Request, chosen?: Element): Mapper {
  return planFor(owner, `map ${chosen?.name} ${request.key}`, () => {
    const compiler = new Compiler(owner, request.preamble);
    const expression = request.parse(compiler);
    const result = chosen ?? inputType(expression);
    const values = expression.type({ type: result.scalar, isStored: true }, (context, value) =>
      toElement(context, value, result),
    );
    const functions = writeFunctions(compiler, request.given, result.scalar, { VALUE_AT: values });
    return { name: 'map', files: [source], macros: storeMacro(result.scalar), tile, functions, result };
  });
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
  const result = runMap(stream, plan, domain, out);
  return target ?? new PublicArray(result);
}

/** It moves bits, so one program serves all the types of a size, and a NaN keeps its payload. */
export function copyStrided(from: ArrayData, to: ArrayData): void {
  const bits = to.element.bytes > 8 ? to.element : elementFor({ scalar: BITS[to.element.bytes] as Scalar });
  const request = Request.of('x', { x: from.viewed(from.layout, bits) });
  const plan = planMap(to.stream.owner, request, bits);
  runMap(to.stream, plan, { functions: plan.functions, given: request.given, shape: to.shape }, to);
}
