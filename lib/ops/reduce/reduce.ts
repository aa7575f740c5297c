// Reductions: over all the elements, along axes, or by keys.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { usableArray } from '../../compute/arrays/array.js';
import { elementFor, elementOf, type Element } from '../../compute/arrays/elements.js';
import { product, type Shape } from '../../compute/arrays/layout.js';
import type { OpenDevice } from '../../compute/device/open-device.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import type { ReduceOptions } from '../../compute/operations/types.js';
import { checkAxes, checkSameShape, shapeText } from '../../compute/arrays/shapes.js';
import { isIntegerScalar } from '../../expressions/element-types.js';
import type { Operator } from '../../expressions/reduce-operator.js';
import { typeReduction, type ReductionOptions } from '../../expressions/accumulators.js';
import { boolean, options, outOfRange } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { awaitResult, type Total } from './await-result.js';
import { Compiler } from '../elementwise/compiler.js';
import { storeMacro, writeFunctions, type Functions } from '../elementwise/functions.js';
import { reduceGroups } from '../group-by/group-by.js';
import indexer from '../elementwise/indexer.cl';
import { askedShape, checkOperator, named, operatorKey, Request, type Asked } from '../elementwise/inputs.js';
import { deliver, inputArguments, isFlat, withSafeInputs, type Domain } from '../elementwise/operands.js';
import { planFor, variantOf, type Blueprint, type Form, type Plan } from '../core/programs.js';
import { LINES_FILES, reduceLines, withTotals } from './reduce-lines.js';
import source from './reduce.cl';
import { place, run, type Job } from '../core/run.js';

/** `result` is the type that the last total is stored as. */
export type Reducer = Plan<Blueprint & { functions: Functions; result: Element; isBig: boolean }>;

/** A reduction whose options have been checked. Without `axes`, it is of all the elements. */
export interface Reducing {
  readonly stream: OpenStream;
  readonly plan: Reducer;
  readonly domain: Domain;
  readonly axes: readonly number[] | undefined;
  /** The result's. */
  readonly shape: Shape;
}

const OPTIONS = ['out', 'type', 'length', 'shape', 'preamble', 'axis', 'keepDims', 'by'];
const tile = ({ group }: Form): number => (group === 1 ? 32768 : 8 * group);

export function planReduction(owner: OpenDevice, op: Operator, request: Request, wishes: ReductionOptions): Reducer {
  const { type, out, isNewArray } = wishes;
  return planFor(owner, `reduce ${operatorKey(op)} ${type?.name} ${out?.name} ${isNewArray} ${request.key}`, () => {
    const compiler = new Compiler(owner, request.preamble);
    const {
      accumulator: total,
      values,
      combine,
      identity,
      finish,
      result,
      isBig,
    } = typeReduction(op, request.parse(compiler), wishes, compiler);
    const parts = { VALUE_AT: values, COMBINE: combine, IDENTITY: identity, FINISH: finish };
    const macros = {
      ...storeMacro(result.scalar),
      TOTAL_BYTES: elementFor(total).bytes,
      IS_INEXACT: Number(!isIntegerScalar(total.scalar) && op !== 'min' && op !== 'max'),
    };
    const functions = writeFunctions(compiler, request.given, total.scalar, parts);
    return { name: 'reduce', files: [source], macros, tile, functions, result: elementFor(result), isBig };
  });
}

/** Checks the options `axis` and `keepDims` against the shape of the inputs. */
export function reducing(
  stream: OpenStream,
  op: Operator,
  plan: Reducer,
  request: Request,
  { axis, keepDims = false }: Pick<ReduceOptions, 'axis' | 'keepDims'>,
  asked?: Asked,
): Reducing {
  const { functions } = plan;
  const whole = request.shape(functions, asked);
  const axes = axis === undefined ? undefined : checkAxes(axis, whole);
  if (boolean(keepDims, 'keepDims') && !axes) throw new TypeError(`${current.call}: keepDims needs an axis`);
  if ((op === 'min' || op === 'max') && whole.some((size, at) => size === 0 && (axes?.includes(at) ?? true))) {
    const what = axes ? `an empty axis of the shape ${shapeText(whole)}` : 'an empty array';
    throw new RangeError(`${current.call}: ${what} has no least or greatest element`);
  }
  const shape = axes
    ? whole.map((size, at) => (axes.includes(at) ? 1 : size)).filter((_, at) => keepDims || !axes.includes(at))
    : [];
  return { stream, plan, domain: { functions, given: request.given, shape: whole }, axes, shape };
}

function reduceFlat(job: Job, domain: Domain, out: ArrayData): void {
  const args = inputArguments(domain);
  const length = product(domain.shape);
  const { tile, group, computeUnits } = job.program;
  // A GPU's groups each take several tiles, since combining a group's items costs as much as reading a few. With more
  // than 16, a sum of floats would be less exact.
  const reach = tile * (group === 1 ? 1 : Math.min(Math.max(4, Math.ceil(length / (tile * computeUnits * 32))), 16));
  const groups = Math.ceil(length / reach);
  if (groups <= 1) return job.launch('reduce', 1, [length, reach, ...place(out), ...args]);
  withTotals(job, groups, (totals) => {
    job.launch('reduce', groups, [length, reach, totals, 0, ...args]);
    job.launch('reduce_totals', 1, [groups, groups, ...place(out), totals]);
  });
}

/** Runs `work` with the job, and a function that reduces into a contiguous array that overlaps no input. */
export function runReduction<T>(
  { stream, plan, domain, axes }: Reducing,
  work: (job: Job, into: (out: ArrayData) => void) => T,
): T {
  const isWhole = plan.name === 'reduce' && !axes && isFlat(domain);
  const chosen =
    isWhole || plan.name !== 'reduce' ? plan : variantOf(plan, { name: 'lines', files: [indexer, ...LINES_FILES] });
  return withSafeInputs(stream, domain, undefined, (safe) =>
    run(stream, chosen, (job) =>
      work(job, (out) =>
        isWhole ? reduceFlat(job, safe, out) : reduceLines(job, safe, axes ?? [...domain.shape.keys()], out),
      ),
    ),
  );
}

/** `bytes` is what the reduction reads, or undefined if the user's code could make it take any time. */
export async function toHost(task: Reducing, bytes?: number): Promise<Total> {
  const { stream, plan } = task;
  const value = await awaitResult(stream, bytes, (read) =>
    runReduction(task, (job, into) =>
      job.withScratch(plan.result, [1], (out) => {
        into(out);
        return read(out);
      }),
    ),
  );
  return typeof value === 'object' ? value : plan.isBig ? BigInt(value) : Number(value);
}

export function checkOut({ axes, shape }: Reducing, out: ArrayData | undefined): void {
  if (out && axes) checkSameShape('out', out.shape, 'the result', shape);
  else if (out && out.length !== 1) throw outOfRange('out.length', '1', out.length);
}

/** `target` is the option `out`, which has been checked. */
export function toDevice(task: Reducing, target: unknown): object {
  return runReduction(task, (job, into) => deliver(job, task.domain, task.plan.result, task.shape, target, into));
}

export function reduce(
  stream: OpenStream,
  given: unknown,
  text: unknown,
  inputs: unknown,
  settings: ReduceOptions = {},
): object {
  const { owner } = stream;
  const { out: target, type, length, shape, preamble, axis, keepDims, by } = options(settings, 'the options', OPTIONS);
  const op = checkOperator(given);
  const request = Request.read(owner, text, named(inputs, 'x'), preamble);
  const out = target === undefined ? undefined : usableArray(target, owner, 'out');
  const typed = type === undefined ? undefined : elementOf(type);
  if (by !== undefined) {
    if (axis !== undefined || keepDims !== undefined)
      throw new TypeError(
        `${current.call}: by takes no axis; put a coordinate into the key, as in 'key * columns + i1'`,
      );
    return reduceGroups(stream, op, request, { by, length, shape, target, type: typed });
  }
  const plan = planReduction(owner, op, request, { type: typed, out: out?.element, isNewArray: axis !== undefined });
  const task = reducing(stream, op, plan, request, { axis, keepDims }, askedShape(shape, length));
  checkOut(task, out);
  return out || task.axes ? toDevice(task, target) : toHost(task);
}

/** Sums an expression of the library's own along its last axis. `out` is contiguous, and overlaps no input. */
export function reduceBroadcast(text: string, arrays: Record<string, ArrayData>, out: ArrayData): void {
  const request = Request.of(text, arrays);
  const plan = planReduction(out.stream.owner, 'sum', request, { out: out.element });
  const shape = request.shape(plan.functions);
  const domain = { functions: plan.functions, given: request.given, shape };
  runReduction({ stream: out.stream, plan, domain, axes: [shape.length - 1], shape: out.shape }, (_, into) =>
    into(out),
  );
}
