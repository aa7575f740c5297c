// `map`: one kernel that evaluates an expression for each element.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { usableArray } from '../../compute/arrays/array.js';
import { elementFor, elementOf, type Element } from '../../compute/arrays/elements.js';
import { Layout } from '../../compute/arrays/layout.js';
import { checkSameShape } from '../../compute/arrays/shapes.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import type { MapOptions } from '../../compute/operations/types.js';
import { options } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { toElement } from '../../expressions/convert.js';
import { naturalType } from '../../expressions/result-type.js';
import type { Expression } from '../../expressions/typing.js';
import { Windows, type Shift, type Window } from '../../expressions/windows.js';
import { Tensor, type Capture } from '../core/capture.js';
import { CPU_TILE } from '../core/cpu-limits.js';
import { run } from '../core/run.js';
import { arraysOf, axesOf, domainOf, evaluatorArguments, isFlat, type Domain } from '../elementwise/domain.js';
import { evaluatingProgram, writeEvaluator, type Evaluator } from '../elementwise/evaluator.js';
import { askedShape, checkInputs, readFormula, typed, type Asked, type Formula } from '../elementwise/formula.js';
import tilingSource from '../elementwise/tiling.cl';
import { stridesOf, tileEach, tilesIn, tilingArgument } from '../elementwise/tiling.js';
import { copyOf } from './copy.js';
import source from './map.cl';

const OPTIONS = ['out', 'type', 'length', 'shape', 'preamble'];
/** The elements that each item of a GPU's group takes. Finding a strided tile takes longer, so it has more. */
export const GPU_RUN = { flat: 4, strided: 8 };
/** Each takes a GPU's registers, so a larger stencil is better off with its checks. */
const MOST_WINDOWS = 12;

function inputType(expression: Expression): Element {
  const hasArray = expression.inputs.some(({ form }) => form === 'array');
  if (!hasArray)
    throw new TypeError(`${current.call}: no input is an array, so the options must give a type, such as Float32Array`);
  const { value, element } = naturalType(expression, true);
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

function typeMap(
  graph: Capture,
  formula: Formula,
  chosen: Element | undefined,
  seeksWindows: boolean,
): { evaluator: Evaluator; result: Element; windows: readonly Window[] } {
  return typed(graph, `map ${chosen?.name} ${seeksWindows}`, formula, (expression, compiler) => {
    const { inputs } = formula;
    const result = chosen ?? inputType(expression);
    const finder = seeksWindows ? new Windows(inputs.length) : undefined;
    const goal = { type: result.scalar, isStored: true };
    const values = expression.type(goal, (context, value) => toElement(context, value, result), finder);
    const windows = finder?.found ?? [];
    const described = [...inputs, ...windows.map(({ tableAt }) => inputs[tableAt])];
    return { evaluator: writeEvaluator(compiler, described, { value_at: values }), result, windows };
  });
}

/** The view that a window is over this shape, unless a subscript would be out of range. */
function viewThrough({ tableAt, shifts }: Window, { given, shape }: Domain): Tensor | undefined {
  const table = given[tableAt] as Tensor;
  const { strides, offset, elementBytes } = table.layout;
  const fits = ({ axis, by }: Shift, at: number): boolean =>
    by >= 0 && by + (axis === undefined ? 1 : shape[axis]) <= table.shape[at];
  if (!shifts.every(fits)) return undefined;
  const steps = shape.map((_, axis) => shifts.reduce((sum, it, at) => sum + (it.axis === axis ? strides[at] : 0), 0));
  const sizes = shape.map((size, axis) => (steps[axis] === 0 ? 1 : size));
  const first = shifts.reduce((sum, { by }, at) => sum + by * strides[at], offset);
  return table.viewed(new Layout(sizes, elementBytes, first, steps));
}

/** The same domain with views in place of its windows, if it has any and they can be. */
function withViews(domain: Domain, formula: Formula, result: Element): Domain {
  const { tables, operands } = domain.evaluator;
  if (tables.length === 0 || operands.length > MOST_WINDOWS || domain.shape.includes(0)) return domain;
  const { evaluator, windows } = typeMap(domain.graph, formula, result, true);
  const views = windows.map((window) => viewThrough(window, domain));
  if (views.length === 0 || views.length > MOST_WINDOWS || views.includes(undefined)) return domain;
  return { ...domain, evaluator, given: [...domain.given, ...views] };
}

/**
 * The same domain with a copy of each input that writing `out` would spoil. One that is `out` itself is safe, since each
 * element is read by the work-item that writes it.
 */
function apartFrom(out: Tensor, domain: Domain): Domain {
  const { named, tables } = domain.evaluator;
  const given = domain.given.map((input, at) => {
    if (!(input instanceof Tensor && input.overlaps(out) && [...named, ...tables].includes(at))) return input;
    const isOut = input.element.bytes === out.element.bytes && input.layout.hasSameBytes(out.layout);
    return isOut && !tables.includes(at) ? input : copyOf(input);
  });
  return { ...domain, given };
}

/** Stores a domain's values in `out`, which has its shape. */
export function evaluateInto(domain: Domain, out: Tensor): void {
  const { graph, evaluator } = domain;
  const flat = isFlat(domain) && out.layout.isContiguous;
  const axes = axesOf(domain, out.layout.strides);
  if (out.length === 0) return;
  const { isGpu, group } = graph.traits;
  const RUN = isGpu ? GPU_RUN[flat ? 'flat' : 'strided'] : CPU_TILE;
  const files = [tilingSource, source];
  const program = evaluatingProgram(graph, evaluator, { files, isFlat: flat, stored: out.element, constants: { RUN } });
  const tiling = tileEach(axes, evaluator.operands.length + 1, arraysOf(evaluator), group, RUN);
  graph.launch(program, 'map', tilesIn(tiling), {
    tiling: tilingArgument(tiling),
    out,
    outStrides: stridesOf(tiling, 0),
    ...evaluatorArguments(domain, flat ? undefined : tiling),
  });
}

/** Returns `out`, which may overlap the inputs, or else a new tensor. */
export function map(
  graph: Capture,
  formula: Formula,
  { out, type, shape }: { out?: Tensor | undefined; type?: Element | undefined; shape?: Asked | undefined } = {},
): Tensor {
  const { evaluator, result } = typeMap(graph, formula, out?.element ?? type, false);
  const domain = domainOf(graph, evaluator, formula, out ? ['out', out.shape] : shape);
  const target = out ?? graph.empty(result, domain.shape);
  evaluateInto(withViews(apartFrom(target, domain), formula, result), target);
  return target;
}

export function mapCall(stream: OpenStream, text: unknown, inputs: unknown, settings: MapOptions = {}): ArrayData {
  const { owner } = stream;
  const { out: target, type: named, length, shape: sizes, preamble } = options(settings, 'the options', OPTIONS);
  const shape = askedShape(sizes, length);
  const formula = readFormula(owner, text, checkInputs(inputs, 'x'), preamble);
  const out = target === undefined ? undefined : usableArray(target, owner, 'out');
  if (out && shape) checkSameShape(...shape, 'out', out.shape);
  const type = named === undefined ? undefined : elementOf(named);
  const call = { key: `map ${type?.name} ${shape?.[1].join()} ${formula.key}`, inputs: formula.given, out };
  return run(stream, call, (graph, given, out) => map(graph, { ...formula, given }, { out, type, shape }))[0];
}
