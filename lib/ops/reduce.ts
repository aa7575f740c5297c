import type { ArrayData } from '../compute/array-data.js';
import { usableArray } from '../compute/array.js';
import { elementNamed, elementOf, type Element } from '../compute/elements.js';
import type { OpenDevice } from '../compute/open-device.js';
import type { OpenStream } from '../compute/open-stream.js';
import type { ReduceOptions } from '../compute/operation-types.js';
import { ELEMENT_TYPES, isFloatScalar } from '../expressions/element-types.js';
import type { Operator } from '../expressions/total-operator.js';
import { typeReduction } from '../expressions/totals.js';
import { options, outOfRange, wrongType } from '../errors/check.js';
import { current } from '../errors/errors.js';
import { awaitResult } from './await-result.js';
import { Compiler } from './compiler.js';
import extremeSource from './extreme.cl';
import { storeMacro, writeFunctions } from './functions.js';
import { checkOperator, named, operatorKey, Request } from './inputs.js';
import { OPTIONS } from './map.js';
import { planFor, type Blueprint, type Form, type Plan } from './programs.js';
import source from './reduce.cl';
import { inputArguments, place, run, type Job } from './run.js';

type Total = number | bigint;
/** `result` is the type that the last total is stored as. */
type Reducer = Plan<Blueprint & { result: Element; isBig: boolean }>;

/** The most bytes that a total can have: those of an index with its value. */
const TOTAL_BYTES = 16;
const BYTE = elementNamed('Uint8Array') as Element;
const INDEX = elementNamed('BigInt64Array') as Element;
const tile = ({ group }: Form): number => (group === 1 ? 32768 : 8 * group);

function planReduction(owner: OpenDevice, op: Operator, request: Request, type?: Element, out?: Element): Reducer {
  return planFor(owner, `reduce ${operatorKey(op)} ${type?.name} ${out?.name} ${request.key}`, () => {
    const compiler = new Compiler(owner, request.preamble);
    const expression = request.parse(compiler);
    const { total, values, combine, identity, finish, isBig } = typeReduction(op, expression, type, out, compiler);
    const parts = { VALUE_AT: values, COMBINE: combine, IDENTITY: identity, FINISH: finish };
    const result = out ?? (elementNamed(ELEMENT_TYPES.find(({ scalar }) => scalar === total.scalar)?.name) as Element);
    const isInexact = isFloatScalar(total.scalar) && op !== 'min' && op !== 'max';
    const macros = { ...storeMacro(result.scalar), TOTAL_AT: 'VALUE_AT', IS_INEXACT: Number(isInexact) };
    const functions = writeFunctions(compiler, request.given, total.scalar, parts);
    return { name: 'reduce', files: [source], macros, tile, functions, result, isBig };
  });
}

function planIndex(owner: OpenDevice, op: Operator, request: Request): Reducer {
  return planFor(owner, `index of ${operatorKey(op)} ${request.key}`, () => {
    const compiler = new Compiler(owner);
    const { total, values, identity } = typeReduction(op, request.parse(compiler), undefined, undefined, compiler);
    const functions = writeFunctions(compiler, request.given, total.scalar, { VALUE_AT: values, IDENTITY: identity });
    const macros = { ...storeMacro('long'), ELEMENT: total.scalar, BEATS: op === 'min' ? '<' : '>', IS_INEXACT: 0 };
    return { name: 'index', files: [extremeSource, source], macros, tile, functions, result: INDEX, isBig: false };
  });
}

function launchReduction(job: Job, plan: Plan, request: Request, length: number, out: ArrayData): void {
  const args = inputArguments(plan, request.given);
  const { tile, group, computeUnits } = job.program;
  // A GPU's groups each take several tiles, since combining a group's items costs as much as reading a few. With more
  // than 16, a sum of floats would be less exact.
  const reach = tile * (group === 1 ? 1 : Math.min(Math.max(4, Math.ceil(length / (tile * computeUnits * 32))), 16));
  const groups = Math.ceil(length / reach);
  if (groups <= 1) return job.launch('reduce', 1, [length, reach, ...place(out), ...args]);
  job.withScratch(BYTE, groups * TOTAL_BYTES, (totals) => {
    job.launch('reduce', groups, [length, reach, totals, 0, ...args]);
    job.launch('reduce_totals', 1, [groups, groups, ...place(out), totals]);
  });
}

/** `bytes` is what the reduction reads, or undefined if the user's code could make it take any time. */
async function toHost(on: OpenStream, plan: Reducer, request: Request, length: number, bytes?: number): Promise<Total> {
  const value = await awaitResult(on, bytes, (read) =>
    run(on, plan, (job) =>
      job.withScratch(plan.result, 1, (out) => {
        launchReduction(job, plan, request, length, out);
        return read(out);
      }),
    ),
  );
  return plan.isBig ? BigInt(value) : Number(value);
}

function checkLength(op: Operator, length: number): number {
  if (length > 0 || (op !== 'min' && op !== 'max')) return length;
  throw new RangeError(`${current.call}: an empty array has no least or greatest element`);
}

export function reduce(
  stream: OpenStream,
  given: unknown,
  text: unknown,
  inputs: unknown,
  settings: ReduceOptions = {},
): object {
  const { owner } = stream;
  const { out: target, type, length: asked, preamble } = options(settings, 'the options', OPTIONS);
  const op = checkOperator(given);
  const request = Request.read(owner, text, named(inputs, 'x'), preamble);
  const out = target === undefined ? undefined : usableArray(target, owner, 'out');
  if (out && out.length !== 1) throw outOfRange('out.length', '1', out.length);
  const length = checkLength(op, request.length(asked));
  const plan = planReduction(owner, op, request, type === undefined ? undefined : elementOf(type), out?.element);
  if (!out) return toHost(stream, plan, request, length);
  run(stream, plan, (job) => launchReduction(job, plan, request, length, out));
  return target as object;
}

/** A reduction of the library's own, over `x` and perhaps a `y` like it. */
function own(op: Operator, text: string, arrays: Record<string, ArrayData>, plan = planReduction): Promise<Total> {
  const { stream, length, layout } = arrays.x;
  const request = Request.of(text, arrays);
  const bytes = request.given.length * layout.byteLength;
  return toHost(stream, plan(stream.owner, op, request), request, checkLength(op, length), bytes);
}

export const reduceArray = (x: ArrayData, op: Operator): Promise<Total> => own(op, 'x', { x });

export function indexOfExtreme(x: ArrayData, op: 'min' | 'max'): Promise<number> {
  return own(op, 'x', { x }, planIndex) as Promise<number>;
}

export function dot(x: ArrayData, y: ArrayData): Promise<Total> {
  if (y.element.scalar !== x.element.scalar)
    throw wrongType('y', `a device array of ${x.element.name}`, y.element.type);
  if (y.length !== x.length) throw outOfRange('y.length', `this array's ${x.length}`, y.length);
  // A product of two uints would wrap.
  return own('sum', x.element.scalar === 'uint' ? '(ulong)x * y' : 'x * y', { x, y });
}
