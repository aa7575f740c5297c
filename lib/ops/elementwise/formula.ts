// Checks what a call gives for an expression, and describes it for typing.

import { identifier } from '../../api/struct.js';
import { dataOf, usableArray } from '../../compute/arrays/array.js';
import { checkComplex, elementNamed, isComplex, type TypedArray } from '../../compute/arrays/elements.js';
import { MOST_AXES, type Shape } from '../../compute/arrays/layout.js';
import { checkShape } from '../../compute/arrays/shapes.js';
import { View } from '../../compute/arrays/view.js';
import type { OpenDevice } from '../../compute/device/open-device.js';
import { options, outOfRange, text, viewName, wrongType } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { PREFIX } from '../../expressions/emit.js';
import { rangeClassOf, type Input } from '../../expressions/inputs.js';
import type { Operator } from '../../expressions/reduce-operator.js';
import { LIMITS, type Written } from '../../expressions/refusals.js';
import { Expression } from '../../expressions/typing.js';
import type { Capture } from '../core/capture.js';
import { Compiler } from '../core/compiler.js';
import { Variable } from '../core/graph.js';
import { memoized } from '../core/memo.js';
import { sourceOf, withHeaders, type Section } from '../core/preamble-source.js';

/** An expression with what it is given. The inputs are in the order of their names, so no other order matters. */
export interface Formula {
  readonly text: string;
  readonly preamble: Section;
  readonly inputs: readonly Input[];
  /** It is the same for two formulas only if their expressions mean the same. */
  readonly key: string;
  /** For each input, its array or its number. In a capture, those are tensors and variables. */
  readonly given: readonly unknown[];
  /** The function that a fault's message names, in place of a text that the program did not write. */
  readonly caller?: string;
}

/** A shape that was asked for, and the option or the array that it is from. */
export type Asked = readonly [name: string, shape: Shape];

const NO_PREAMBLE = withHeaders('');
const POSITIONS: readonly Input[] = [
  { form: 'position', name: 'i', position: 'all' },
  ...Array.from({ length: MOST_AXES }, (_, position): Input => ({ form: 'position', name: `i${position}`, position })),
];

function keyOf(input: Input): string {
  if (input.form === 'array') return `${input.name}\0*${input.element.name}${input.rank}\0`;
  const type = input.form === 'single' ? input.element.name : input.form;
  return `${input.name}\0${type}${'rangeClass' in input ? input.rangeClass : ''}\0`;
}

function formulaOf(text: string, preamble: Section, inputs: readonly Input[], given: readonly unknown[]): Formula {
  return {
    text,
    preamble,
    inputs,
    given,
    key: inputs.reduce((key, it) => key + keyOf(it), `${text}\0${sourceOf(preamble)}\0`),
  };
}

const arrayInput = (name: string, { element, shape }: View): Input => ({
  form: 'array',
  name,
  element,
  rank: shape.length,
});

/** One of the library's own. A variable counts as a fraction. */
export function formula(text: string, given: Readonly<Record<string, View | Variable | number>> = {}): Formula {
  const inputs = Object.keys(given).map((name): Input => {
    const it = given[name];
    if (it instanceof View) return arrayInput(name, it);
    return { form: 'number', name, rangeClass: rangeClassOf(it instanceof Variable ? 0.5 : it) };
  });
  return formulaOf(text, NO_PREAMBLE, inputs, Object.values(given));
}

export const onBehalfOf = (caller: string, own: Formula): Formula => ({ ...own, caller, key: `${caller}\0${own.key}` });

/** Checks that the inputs are an object of names. The message offers `example` as one. */
export function checkInputs(inputs: unknown, example: string): Record<string, unknown> {
  if (!dataOf(inputs)) return options(inputs as Record<string, unknown>, 'inputs');
  throw new TypeError(
    `${current.call}: inputs must be an object that names each, such as { ${example} }, got a device array`,
  );
}

function describeInput(owner: OpenDevice, name: string, value: unknown): Input {
  if (dataOf(value)) return arrayInput(name, usableArray(value, owner, `inputs.${name}`));
  if (isComplex(value)) return { form: 'complex', name };
  const element = elementNamed(viewName(value));
  const number = element && (value as TypedArray).length === 1 ? (value as TypedArray)[0] : value;
  if (typeof number !== 'number' && typeof number !== 'bigint') {
    const hint = element || Array.isArray(value) ? ' (copy a longer one to the device with gpu.array first)' : '';
    throw wrongType(`inputs.${name}`, `a device array, a number, or a typed array of one element${hint}`, value);
  }
  const rangeClass = rangeClassOf(number);
  if (typeof number === 'bigint' && rangeClass < 0) throw outOfRange(`inputs.${name}`, 'within 64 bits', number);
  const form = typeof number === 'number' ? 'number' : 'bigint';
  return element ? { form: 'single', name, element, rangeClass } : { form, name, rangeClass };
}

/** The program's own. */
export function readFormula(
  owner: OpenDevice,
  expression: unknown,
  inputs: Record<string, unknown>,
  preamble?: unknown,
): Formula {
  const written = text(expression, 'expression', Infinity);
  const section = preamble === undefined ? NO_PREAMBLE : withHeaders(text(preamble, 'preamble', 2 ** 24));
  const names = Object.keys(inputs).sort();
  if (names.length > LIMITS.inputs) throw outOfRange('the number of inputs', `at most ${LIMITS.inputs}`, names.length);
  // Every getter runs before any array is checked, since one could release an array.
  const values = names.map((name) => {
    const value = inputs[name];
    const isPair = typeof value === 'object' && !dataOf(value) && isComplex(value);
    return isPair ? checkComplex(value, `inputs.${name}`) : value;
  });
  const described = names.map((name, at) => describeInput(owner, name, values[at]));
  const given = values.map((it, at) => (described[at].form === 'single' ? (it as TypedArray)[0] : (dataOf(it) ?? it)));
  return formulaOf(written, section, described, given);
}

function checkName(name: string): void {
  const what = 'the name of each input';
  if (identifier(name, what) === 'i') throw outOfRange(what, 'other than i, which is the index', name);
  if (name.startsWith(PREFIX)) throw outOfRange(what, `one that does not begin with ${PREFIX}`, name);
}

/** A coordinate's name is free for an input, or for the preamble, to take. */
export function parse(
  { text, inputs, caller }: Formula,
  compiler: Compiler,
  written: Written = { name: 'expression', text, caller },
): Expression {
  const names = inputs.map(({ name }) => name);
  names.forEach(checkName);
  const isFree = (name: string): boolean => !names.includes(name) && !compiler.preamble.words.has(name);
  const positions = POSITIONS.filter(({ name }) => name === 'i' || isFree(name));
  return new Expression(written, [...inputs, ...positions], compiler);
}

/** What `type` makes of a formula, which is worked out once for its types and `purpose`. */
export function typed<T extends object>(
  { owner }: Pick<Capture, 'owner'>,
  purpose: string,
  formula: Formula,
  type: (expression: Expression, compiler: Compiler) => T,
): T {
  return memoized(owner, `typed ${purpose}\0${formula.key}`, () => {
    const compiler = new Compiler(owner, formula.preamble);
    return type(parse(formula, compiler), compiler);
  });
}

/** The options `shape` and `length` are two names for one thing. */
export function askedShape(shape: unknown, length: unknown): Asked | undefined {
  if (shape !== undefined && length !== undefined)
    throw new TypeError(`${current.call}: the options have both a shape and a length; give one`);
  const [name, given] = shape === undefined ? ['length', length] : ['shape', shape];
  return given === undefined ? undefined : [name, checkShape(given, name)];
}

/** `others` begins the message's list with what else the caller takes. */
export function checkOperator(op: unknown, others = ''): Operator {
  if (op === 'sum' || op === 'min' || op === 'max') return op;
  if (Object(op) !== op) throw wrongType('op', `${others}'sum', 'min', 'max' or { combine, identity }`, op);
  const { combine, identity } = options(op as Record<string, unknown>, 'op', ['combine', 'identity']);
  return { combine: text(combine, 'op.combine', Infinity), identity: text(identity, 'op.identity', Infinity) };
}

export const operatorKey = (op: Operator): string => (typeof op === 'string' ? op : JSON.stringify(op));
