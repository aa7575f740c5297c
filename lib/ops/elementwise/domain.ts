// A *domain* is an evaluator with its inputs, broadcast to the shape that a kernel evaluates it over.

import { elementFor } from '../../compute/arrays/elements.js';
import { broadcast, isSameShape, Layout, rowMajor, type Shape } from '../../compute/arrays/layout.js';
import { misfit, shapeText } from '../../compute/arrays/shapes.js';
import { current } from '../../errors/errors.js';
import type { TableAxis } from '../../expressions/code.js';
import { LIMITS } from '../../expressions/refusals.js';
import type { Argument } from '../core/arguments.js';
import { Tensor, type Capture } from '../core/capture.js';
import type { Evaluator, Operand } from './evaluator.js';
import type { Asked, Formula } from './formula.js';
import { mergeAxes, stridesOf, type Axis, type Tiling } from './tiling.js';

export interface Domain {
  readonly graph: Capture;
  readonly evaluator: Evaluator;
  readonly given: readonly unknown[];
  readonly shape: Shape;
  /** The number of keys, if the evaluator has a `key_at`. */
  readonly keyCount?: number;
}

/**
 * The shape that the arrays broadcast to. One that is `asked` for does not stretch, and a table has no say. An array that
 * the text does not name must fit the others, but gives the shape only if nothing else does.
 */
function shapeOf({ named, tables }: Evaluator, { inputs, given }: Formula, asked?: Asked): Shape {
  const arrays = given.flatMap((it, at) => {
    const isElement = it instanceof Tensor && (named.includes(at) || !tables.includes(at));
    return isElement ? { name: `inputs.${inputs[at].name}`, own: it.shape, isNamed: named.includes(at) } : [];
  });
  const hasNamed = asked !== undefined || arrays.some(({ isNamed }) => isNamed);
  let shape = asked?.[1];
  for (const { name, own, isNamed } of arrays) {
    const both = broadcast(shape ?? own, own);
    if (asked && (!both || (isNamed && !isSameShape(both, asked[1])))) throw misfit(name, own, ...asked);
    const other = arrays.find((it) => !broadcast(it.own, own));
    if (other) throw misfit(other.name, other.own, name, own);
    if (isNamed || !hasNamed) shape = both;
  }
  if (shape) return shape;
  const which = tables.length > 0 ? 'every array has a subscript' : 'no input is an array';
  throw new TypeError(`${current.call}: ${which}, so the options must give a length or a shape`);
}

export function domainOf(graph: Capture, evaluator: Evaluator, formula: Formula, asked?: Asked): Domain {
  const given = formula.given.map((input, at) => {
    if (!(input instanceof Tensor)) return input;
    const isTable = evaluator.tables.includes(at);
    if (!isTable && !evaluator.named.includes(at)) graph.ignore(input);
    if (!isTable || input.length > 0) return input;
    // A subscript that is out of range reads the first element, so even an empty table needs one.
    const zero = graph.empty(input.element, [1]);
    graph.zero(zero);
    return zero.viewed(new Layout(input.shape, input.element.bytes));
  });
  return { graph, evaluator, given, shape: shapeOf(evaluator, formula, asked) };
}

/** Whether element `i` of each operand is `i` places from its first, so that no strides are needed. */
export function isFlat({ evaluator, given, shape }: Domain): boolean {
  return evaluator.operands.every((operand) => {
    if ('position' in operand) return operand.position === 'all' || operand.position === 'reduced';
    const { layout } = given[operand.arrayAt] as Tensor;
    return layout.isContiguous && isSameShape(layout.shape, shape);
  });
}

/** The row-major strides of the axes that are chosen, and 0 for the others. */
export function stridesAmong(shape: Shape, isChosen: (axis: number) => boolean): number[] {
  const strides = rowMajor(shape.map((size, axis) => (isChosen(axis) ? size : 1)));
  return strides.map((stride, axis) => (isChosen(axis) ? stride : 0));
}

function stridesOfOperand({ given, shape }: Domain, operand: Operand, reduced: readonly number[]): Shape {
  if ('arrayAt' in operand) return (given[operand.arrayAt] as Tensor).layout.stridesIn(shape);
  const { position } = operand;
  if (typeof position !== 'number') return stridesAmong(shape, (axis) => position === 'all' || reduced.includes(axis));
  if (shape[position] <= LIMITS.coordinate) return stridesAmong(shape, (axis) => axis === position);
  const why = position < shape.length ? `more than ${LIMITS.coordinate} elements on that axis` : 'no such axis';
  throw new RangeError(
    `${current.call}: the expression uses i${position}, but the shape ${shapeText(shape)} has ${why}`,
  );
}

/** Where the arrays are among an axis's strides, which begin with the result's. */
export const arraysOf = ({ operands }: Evaluator): number[] =>
  operands.flatMap((it, at) => ('arrayAt' in it ? at + 1 : []));

/** The merged axes, in the order of the result's strides. With `reduced` axes, they are in that of the arrays'. */
export function axesOf(domain: Domain, result: Shape, reduced?: readonly number[]): Axis[] {
  const { evaluator, shape } = domain;
  const strides = evaluator.operands.map((operand) => stridesOfOperand(domain, operand, reduced ?? []));
  const deciding = reduced ? arraysOf(evaluator) : [0];
  // An array that is broadcast is small, and stays in the cache whatever the order.
  const distance = (axis: Axis): number => deciding.reduce((most, at) => Math.max(most, Math.abs(axis.strides[at])), 0);
  return mergeAxes(shape, [result, ...strides], distance);
}

const firstByteOf = (table: Tensor): Tensor =>
  table.viewed(new Layout([1], 1, table.layout.byteOffset), elementFor({ scalar: 'uchar' }));

const sizeOf = ({ given, keyCount = 0 }: Domain, of: TableAxis | 'keys'): number =>
  of === 'keys' ? keyCount : (given[of.table] as Tensor).shape[of.axis];

/** One element stands in for an empty table, whichever of its subscripts are in range. */
function strideOf({ given }: Domain, { table, axis }: TableAxis): number {
  const { length, strides } = (given[table] as Tensor).layout;
  return length === 0 ? 0 : strides[axis];
}

function checkStridedOperands({ operands }: Evaluator): void {
  if (operands.length <= LIMITS.stridedInputs) return;
  throw new RangeError(
    `${current.call}: the expression has more than ${LIMITS.stridedInputs} arrays and coordinates, which is the most beside strides, broadcasts, axes or keys; split it`,
  );
}

/**
 * The arguments for `EVALUATOR_PARAMETERS`. A flat program takes no `tiling`. `shifts` move each operand's first element,
 * and like an axis's strides begin with the result's.
 */
export function evaluatorArguments(
  domain: Domain,
  tiling?: Tiling,
  shifts: readonly number[] = [],
): Record<string, Argument> {
  const { graph, evaluator, given } = domain;
  const { inputs, operands, userCode, firstCode } = evaluator;
  const args: Record<string, Argument> = userCode.meanings ? { firstCode } : {};
  if (tiling) checkStridedOperands(evaluator);
  operands.forEach((operand, at) => {
    const shift = shifts[at + 1] ?? 0;
    const array = 'arrayAt' in operand ? (given[operand.arrayAt] as Tensor) : undefined;
    args[array ? operand.name : `${operand.name}Start`] = array?.viewed(array.layout.shifted(shift)) ?? shift;
    if (tiling) args[`${operand.name}Strides`] = stridesOf(tiling, at + 1);
  });
  for (const input of inputs) {
    if ('tableAt' in input) args[input.name] = firstByteOf(given[input.tableAt] as Tensor);
    if ('sizeOf' in input) args[input.name] = Math.min(sizeOf(domain, input.sizeOf), input.most);
    if ('strideOf' in input) args[input.name] = strideOf(domain, input.strideOf);
  }
  const numbers = inputs.filter((it) => 'value' in it);
  const values = numbers.map(({ value }) => value);
  const variables = graph.derive({ values, given: given.map((it) => (it instanceof Tensor ? undefined : it)) });
  numbers.forEach(({ name }, at) => (args[name] = variables[at]));
  return args;
}
