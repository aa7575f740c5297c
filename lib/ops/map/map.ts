// `map`: one kernel that evaluates an expression for each element.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { usableArray } from '../../compute/arrays/array.js';
import { elementOf, type Element } from '../../compute/arrays/elements.js';
import { Layout } from '../../compute/arrays/layout.js';
import { checkSameShape } from '../../compute/arrays/shapes.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import type { MapOptions } from '../../compute/operations/types.js';
import { options } from '../../errors/check.js';
import { type Shift, type Window } from '../../expressions/windows.js';
import { Tensor, type Capture } from '../core/capture.js';
import { run } from '../core/run.js';
import { domainOf, type Domain } from '../elementwise/domain.js';
import { askedShape, checkInputs, readFormula, type Asked, type Formula } from '../elementwise/formula.js';
import { copyOf } from './copy.js';
import { evaluateInto, typeMap } from './evaluate.js';

const OPTIONS = ['out', 'type', 'length', 'shape', 'preamble'];
/** Each takes a GPU's registers, so a larger stencil is better off with its checks. */
const MOST_WINDOWS = 12;
/** What a strided map's arguments take at most: for its tiles and result, for each operand's strides, and for each input. */
const ARGUMENT_BYTES = { fixed: 256, operand: 64, input: 16 };

/** The view that a window is over this shape, unless a shift would be out of range. With other subscripts, it is the table. */
function viewThrough({ tableAt, shifts: all }: Window, { given, shape }: Domain): Tensor | undefined {
  const table = given[tableAt] as Tensor;
  const { strides, offset, elementBytes } = table.layout;
  const fits = ({ axis, by }: Shift, at: number): boolean =>
    by >= 0 && by + (axis === undefined ? 1 : shape[axis]) <= table.shape[at];
  if (!all.every((it, at) => !it || fits(it, at))) return undefined;
  const shifts = all.filter((it) => it !== undefined);
  if (shifts.length < all.length) return table;
  const steps = shape.map((_, axis) => shifts.reduce((sum, it, at) => sum + (it.axis === axis ? strides[at] : 0), 0));
  const sizes = shape.map((size, axis) => (steps[axis] === 0 ? 1 : size));
  const first = shifts.reduce((sum, { by }, at) => sum + by * strides[at], offset);
  return table.viewed(new Layout(sizes, elementBytes, first, steps));
}

/** The same domain with views in place of its windows, if it has any and they can be. */
function withViews(domain: Domain, formula: Formula, result: Element): Domain {
  const { graph, shape, given } = domain;
  const { tables, operands } = domain.evaluator;
  if (tables.length === 0 || operands.length > MOST_WINDOWS || shape.includes(0)) return domain;
  const { evaluator, windows } = typeMap(graph, formula, result, true);
  const views = windows.map((window) => viewThrough(window, domain));
  const bytes =
    ARGUMENT_BYTES.fixed +
    ARGUMENT_BYTES.operand * evaluator.operands.length +
    ARGUMENT_BYTES.input * evaluator.inputs.length;
  const fits = views.length <= MOST_WINDOWS && bytes <= graph.traits.argumentBytes;
  return views.length > 0 && fits && !views.includes(undefined)
    ? { ...domain, evaluator, given: [...given, ...views] }
    : domain;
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
  const out = target === undefined ? undefined : usableArray(target, owner, 'out').writable('out');
  if (out && shape) checkSameShape(...shape, 'out', out.shape);
  const type = named === undefined ? undefined : elementOf(named);
  const call = {
    key: `map${type?.name ?? ''}${shape ? `[${shape[1].join()}]` : ''} ${formula.key}`,
    inputs: formula.given,
    out,
  };
  return run(stream, call, (graph, given, out) => map(graph, { ...formula, given }, { out, type, shape }))[0];
}
