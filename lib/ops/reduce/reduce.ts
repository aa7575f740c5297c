// Reductions of an expression, over all its elements or along axes. `passes.ts` has the algorithm.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { elementFor, type Element } from '../../compute/arrays/elements.js';
import { MOST_AXES, type Shape } from '../../compute/arrays/layout.js';
import { checkAxes, checkSameShape, shapeText } from '../../compute/arrays/shapes.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { asIs, boolean, list, outOfRange } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { typeReduction } from '../../expressions/accumulators.js';
import { heldAs } from '../../expressions/element-types.js';
import type { Operator } from '../../expressions/reduce-operator.js';
import type { Capture, Tensor } from '../core/capture.js';
import type { ProgramOptions } from '../core/program.js';
import { run } from '../core/run.js';
import { domainOf, isFlat, type Domain } from '../elementwise/domain.js';
import { evaluatingProgram, writeEvaluator } from '../elementwise/evaluator.js';
import type { Asked, Formula } from '../elementwise/formula.js';
import { operatorKey, typed } from '../elementwise/formula.js';
import tiling from '../elementwise/tiling.cl';
import { deliver } from '../map/copy.js';
import { awaitResult, type Awaitable, type Scalar } from './await-result.js';
import partials from './partials.cl';
import { reduceAxes } from './passes.js';
import cpuSource from './reduce-cpu.cl';
import gpuSource from './reduce-gpu.cl';
import accumulators from './accumulators.cl';
import { CPU, GPU } from './tiles.js';

/** The option `axis` as the program gave it, which is checked against the shape. Without it, all the elements are reduced. */
export interface Along {
  readonly axis?: number | readonly number[] | undefined;
  readonly keepDims?: boolean | undefined;
}

export interface CheckedAlong extends Along {
  /** The part of a call's key that stands for the axes. */
  readonly key: string;
}

export interface ReductionOptions extends Along {
  /** The type of the values. */
  readonly type?: Element | undefined;
  readonly out?: Tensor | undefined;
  readonly shape?: Asked | undefined;
}

/** What differs from one operator to another. `files` begins with the one that has the accumulators. */
export interface Accumulating extends Pick<ProgramOptions, 'files' | 'types' | 'constants'> {
  readonly accumulatorBytes: number;
  readonly result: Element;
  /** Whether an empty input is an error, as it is for `min` and `max`. */
  readonly needsElements: boolean;
}

/** Copies the options, since a list's owner may change it. */
export function readAlong({ axis: given, keepDims = false }: Along): CheckedAlong {
  const axis = typeof given === 'object' && given !== null ? (list(given, 'axis', asIs, MOST_AXES) as number[]) : given;
  // Anything but numbers is refused against any shape.
  const areNumbers = Array.isArray(axis) ? axis.every((it) => typeof it === 'number') : typeof axis === 'number';
  if (axis !== undefined && !areNumbers) checkAxes(axis, [1]);
  if (boolean(keepDims, 'keepDims') && axis === undefined)
    throw new TypeError(`${current.call}: keepDims needs an axis`);
  return { axis, keepDims, key: `${String(axis)} ${keepDims}` };
}

export function checkOut(out: Tensor | undefined, shape: Shape, { axis }: Along): void {
  if (out && axis !== undefined) checkSameShape('out', out.shape, 'the result', shape);
  else if (out && out.length !== 1) throw outOfRange('out.length', '1', out.length);
}

export function reduceDomain(domain: Domain, accumulating: Accumulating, settings: ReductionOptions): Tensor {
  const { graph, evaluator, shape: whole } = domain;
  const { axis, keepDims, out } = settings;
  const { files, types, constants, accumulatorBytes, result, needsElements } = accumulating;
  const axes = axis === undefined ? [...whole.keys()] : checkAxes(axis, whole);
  if (needsElements && axes.some((at) => whole[at] === 0)) {
    const what = axis === undefined ? 'an empty array' : `an empty axis of the shape ${shapeText(whole)}`;
    throw new RangeError(`${current.call}: ${what} has no least or greatest element`);
  }
  const shape = whole.flatMap((size, at) => (axes.includes(at) ? (keepDims ? 1 : []) : size));
  checkOut(out, shape, settings);
  const flat = axis === undefined && isFlat(domain);
  const { isGpu } = graph.traits;
  const program = evaluatingProgram(graph, evaluator, {
    files: [tiling, ...files, partials, isGpu ? gpuSource : cpuSource],
    types: { ...types },
    constants: {
      ...constants,
      ACCUMULATORS: isGpu ? GPU.accumulators : flat ? CPU.width : CPU.accumulators,
      WIDTH: CPU.width,
      TURNS: CPU.turns,
    },
    isFlat: flat,
    stored: result,
  });
  const reducer = { domain, program, isFlat: flat, accumulatorBytes };
  return deliver(domain, result, shape, out, (into) => reduceAxes(reducer, axes, into));
}

export function typeReduce(
  graph: Pick<Capture, 'owner'>,
  op: Operator,
  formula: Formula,
  { type, out, axis }: ReductionOptions,
) {
  const wanted = { type, out: out?.element, isNewArray: axis !== undefined };
  const purpose = `reduce ${operatorKey(op)} ${type?.name} ${wanted.out?.name} ${wanted.isNewArray}`;
  return typed(graph, purpose, formula, (expression, compiler) => {
    const { accumulator, values, combine, identity, finish, result, isBig } = typeReduction(
      op,
      expression,
      wanted,
      compiler,
    );
    const parts = { value_at: values, combine, identity, finish };
    const evaluator = writeEvaluator(compiler, formula.inputs, parts, {
      accumulator: accumulator.scalar,
      takesLanes: !graph.owner.traits.isGpu,
    });
    return {
      evaluator,
      accumulator: elementFor({ scalar: heldAs(accumulator.scalar) }),
      result: elementFor(result),
      isBig,
    };
  });
}

/** Without `axis`, `type` or `out`, the result has the type that the values were accumulated in. */
export function reduce(graph: Capture, op: Operator, formula: Formula, settings: ReductionOptions = {}): Tensor {
  const { evaluator, accumulator, result } = typeReduce(graph, op, formula, settings);
  const accumulating = {
    files: [accumulators],
    types: { Value: accumulator.scalar, Accumulator: accumulator.scalar },
    accumulatorBytes: accumulator.bytes,
    result,
    needsElements: op === 'min' || op === 'max',
  };
  return reduceDomain(domainOf(graph, evaluator, formula, settings.shape), accumulating, settings);
}

const asBigInt = (value: Scalar): Scalar => BigInt(value as number | bigint);
const asNumber = (value: Scalar): Scalar => (typeof value === 'object' ? value : Number(value));

export function reduceFormula(
  stream: OpenStream,
  op: Operator,
  formula: Formula,
  along: CheckedAlong,
  { type, shape, out }: Pick<ReductionOptions, 'type' | 'shape'> & { out?: ArrayData | undefined },
): ArrayData | Awaitable {
  const key = `reduce ${operatorKey(op)} ${type?.name} ${along.key} ${shape?.[1].join()} ${formula.key}`;
  const call = { key, inputs: formula.given, out };
  const operation = (graph: Capture, given: readonly unknown[], out: Tensor | undefined): Tensor =>
    reduce(graph, op, { ...formula, given }, { ...along, type, shape, out });
  if (out || along.axis !== undefined) return run(stream, call, operation)[0];
  const { isBig } = typeReduce(stream, op, formula, { type });
  return awaitResult(stream, call, operation, isBig ? asBigInt : asNumber);
}
