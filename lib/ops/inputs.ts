// Checks what a call gives for an expression, and describes it for typing.

import { identifier } from '../api/struct.js';
import type { ArrayData } from '../compute/array-data.js';
import { dataOf, usableArray } from '../compute/array.js';
import { elementNamed, type TypedArray } from '../compute/elements.js';
import type { OpenDevice } from '../compute/open-device.js';
import { PREFIX } from '../expressions/emit.js';
import { bracketOf, type Input } from '../expressions/inputs.js';
import { RANGES } from '../expressions/ranges.js';
import { LIMITS } from '../expressions/refusals.js';
import type { Operator } from '../expressions/total-operator.js';
import { Expression, type Surroundings } from '../expressions/typing.js';
import { options, outOfRange, size, text, viewName, wrongType } from '../errors/check.js';
import { current } from '../errors/errors.js';

/** No array is long enough to pass 2^53. Like a number that fits, the index suits any type of 32 bits. */
const INDEX: Input = {
  form: 'variable',
  name: 'i',
  scalar: 'long',
  variable: `${PREFIX}i`,
  range: [0n, 2n ** 53n],
  span: [0n, RANGES.int[1]],
};

/** Checks that the inputs are an object of names. The message offers `example` as one. */
export function named(inputs: unknown, example: string): Record<string, unknown> {
  if (!dataOf(inputs)) return options(inputs as Record<string, unknown>, 'inputs');
  throw new TypeError(
    `${current.call}: inputs must be an object that names each, such as { ${example} }, got a device array`,
  );
}

function checkName(name: string): void {
  const what = 'the name of each input';
  if (identifier(name, what) === 'i') throw outOfRange(what, 'other than i, which is the index', name);
  if (name.startsWith(PREFIX)) throw outOfRange(what, `one that does not begin with ${PREFIX}`, name);
}

/** An expression with what one call gives for it. The inputs are in the order of their names, so no other order matters. */
export class Request {
  readonly #inputs: Input[] = [];
  /** For each input, its array or its number. */
  readonly given: unknown[] = [];
  /** It is the same for two calls only if their expressions mean the same. */
  key: string;

  private constructor(
    readonly text: string,
    readonly preamble: string,
  ) {
    this.key = `${text}\0${preamble}\0`;
  }

  static read(
    owner: OpenDevice,
    expression: unknown,
    inputs: Record<string, unknown>,
    preamble: unknown = '',
  ): Request {
    const request = new Request(text(expression, 'expression', Infinity), text(preamble, 'preamble', 2 ** 24));
    const names = Object.keys(inputs).sort();
    if (names.length > LIMITS.inputs)
      throw outOfRange('the number of inputs', `at most ${LIMITS.inputs}`, names.length);
    // Every getter runs before any array is checked, since one could release an array.
    names.map((name) => inputs[name]).forEach((value, at) => request.#add(owner, names[at], value));
    return request;
  }

  /** One of the library's own. */
  static of(expression: string, arrays: Record<string, ArrayData>): Request {
    const request = new Request(expression, '');
    for (const name in arrays) request.#addArray(name, arrays[name]);
    return request;
  }

  #addArray(name: string, array: ArrayData): void {
    this.#inputs.push({ form: 'array', name, element: array.element });
    this.given.push(array);
    this.key += `${name}\0*${array.element.name}\0`;
  }

  #add(owner: OpenDevice, name: string, value: unknown): void {
    if (dataOf(value)) return this.#addArray(name, usableArray(value, owner, `inputs.${name}`));
    const element = elementNamed(viewName(value));
    const number = element && (value as TypedArray).length === 1 ? (value as TypedArray)[0] : value;
    if (typeof number !== 'number' && typeof number !== 'bigint') {
      const hint = element || Array.isArray(value) ? ' (copy a longer one to the device with gpu.array first)' : '';
      throw wrongType(`inputs.${name}`, `a device array, a number, or a typed array of one element${hint}`, value);
    }
    const bracket = bracketOf(number);
    if (typeof number === 'bigint' && bracket < 0) throw outOfRange(`inputs.${name}`, 'within 64 bits', number);
    const form = typeof number === 'number' ? 'number' : 'bigint';
    this.#inputs.push(element ? { form: 'single', name, element, bracket } : { form, name, bracket });
    this.given.push(number);
    this.key += `${name}\0${element?.name ?? form}${bracket}\0`;
  }

  /** The number of elements, which the arrays and any length that is given must agree on. */
  length(given?: unknown, source = 'length'): number {
    let length = given === undefined ? undefined : size(given, source);
    this.#inputs.forEach(({ form, name }, at) => {
      if (form !== 'array') return;
      const own = (this.given[at] as ArrayData).length;
      if (length === undefined) source = `inputs.${name}.length`;
      else if (own !== length) throw outOfRange(`inputs.${name}.length`, `${length}, as ${source} is`, own);
      length = own;
    });
    if (length !== undefined) return length;
    throw new TypeError(`${current.call}: no input is an array, so the options must give a length`);
  }

  parse(surroundings: Surroundings): Expression {
    for (const { name } of this.#inputs) checkName(name);
    return new Expression({ name: 'expression', text: this.text }, [...this.#inputs, INDEX], surroundings);
  }
}

export function checkOperator(op: unknown): Operator {
  if (op === 'sum' || op === 'min' || op === 'max') return op;
  if (Object(op) !== op) throw wrongType('op', "'sum', 'min', 'max' or { combine, identity }", op);
  const { combine, identity } = options(op as Record<string, unknown>, 'op', ['combine', 'identity']);
  return { combine: text(combine, 'op.combine', Infinity), identity: text(identity, 'op.identity', Infinity) };
}

export const operatorKey = (op: Operator): string => (typeof op === 'string' ? op : JSON.stringify(op));
