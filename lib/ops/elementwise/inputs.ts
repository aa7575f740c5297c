// Checks what a call gives for an expression, and describes it for typing.

import { identifier } from '../../api/struct.js';
import type { ArrayData } from '../../compute/arrays/array-data.js';
import { dataOf, usableArray } from '../../compute/arrays/array.js';
import { checkComplex, elementNamed, isComplex, type TypedArray } from '../../compute/arrays/elements.js';
import { broadcast, isSameShape, MOST_AXES, type Shape } from '../../compute/arrays/layout.js';
import type { OpenDevice } from '../../compute/device/open-device.js';
import { checkShape, misfit } from '../../compute/arrays/shapes.js';
import { PREFIX } from '../../expressions/emit.js';
import { rangeClassOf, type Input } from '../../expressions/inputs.js';
import { LIMITS, type Written } from '../../expressions/refusals.js';
import type { Operator } from '../../expressions/reduce-operator.js';
import { Expression, type Surroundings } from '../../expressions/typing.js';
import { options, outOfRange, text, viewName, wrongType } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import type { Functions } from './functions.js';
import { sourceOf, withHeaders, type Section } from './preamble-source.js';

const POSITIONS: readonly Input[] = [
  { form: 'position', name: 'i', position: 'all' },
  ...Array.from({ length: MOST_AXES }, (_, position) => ({
    form: 'position' as const,
    name: `i${position}`,
    position,
  })),
];

/** A shape that was asked for, and the option or the array that it is from. */
export type Asked = readonly [name: string, shape: Shape];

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
    readonly preamble: Section,
  ) {
    this.key = `${text}\0${sourceOf(preamble)}\0`;
  }

  static read(
    owner: OpenDevice,
    expression: unknown,
    inputs: Record<string, unknown>,
    preamble: unknown = '',
  ): Request {
    const request = new Request(
      text(expression, 'expression', Infinity),
      withHeaders(text(preamble, 'preamble', 2 ** 24)),
    );
    const names = Object.keys(inputs).sort();
    if (names.length > LIMITS.inputs)
      throw outOfRange('the number of inputs', `at most ${LIMITS.inputs}`, names.length);
    // Every getter runs before any array is checked, since one could release an array.
    const values = names.map((name) => {
      const value = inputs[name];
      return typeof value === 'object' && !dataOf(value) && isComplex(value)
        ? checkComplex(value, `inputs.${name}`)
        : value;
    });
    values.forEach((value, at) => request.#add(owner, names[at], value));
    return request;
  }

  /** One of the library's own. */
  static of(expression: string, arrays: Record<string, ArrayData>): Request {
    const request = new Request(expression, withHeaders(''));
    for (const name in arrays) request.#addArray(name, arrays[name]);
    return request;
  }

  #addArray(name: string, array: ArrayData): void {
    const rank = array.shape.length;
    this.#inputs.push({ form: 'array', name, element: array.element, rank });
    this.given.push(array);
    this.key += `${name}\0*${array.element.name}${rank}\0`;
  }

  #add(owner: OpenDevice, name: string, value: unknown): void {
    if (dataOf(value)) return this.#addArray(name, usableArray(value, owner, `inputs.${name}`));
    if (isComplex(value)) {
      this.#inputs.push({ form: 'complex', name });
      this.given.push(value);
      this.key += `${name}\0complex\0`;
      return;
    }
    const element = elementNamed(viewName(value));
    const number = element && (value as TypedArray).length === 1 ? (value as TypedArray)[0] : value;
    if (typeof number !== 'number' && typeof number !== 'bigint') {
      const hint = element || Array.isArray(value) ? ' (copy a longer one to the device with gpu.array first)' : '';
      throw wrongType(`inputs.${name}`, `a device array, a number, or a typed array of one element${hint}`, value);
    }
    const rangeClass = rangeClassOf(number);
    if (typeof number === 'bigint' && rangeClass < 0) throw outOfRange(`inputs.${name}`, 'within 64 bits', number);
    const form = typeof number === 'number' ? 'number' : 'bigint';
    this.#inputs.push(element ? { form: 'single', name, element, rangeClass } : { form, name, rangeClass });
    this.given.push(number);
    this.key += `${name}\0${element?.name ?? form}${rangeClass}\0`;
  }

  /** The shape that the arrays broadcast to, but for those that are only tables. One that is `asked` for does not stretch. */
  shape({ operands, tables }: Functions, asked?: Asked): Shape {
    let shape = asked?.[1];
    const isTable = (at: number): boolean =>
      tables.includes(at) && !operands.some((it) => 'arrayAt' in it && it.arrayAt === at);
    const shapeAt = (at: number): Shape | undefined =>
      this.#inputs[at].form === 'array' && !isTable(at) ? (this.given[at] as ArrayData).shape : undefined;
    for (let at = 0; at < this.#inputs.length; at++) {
      const own = shapeAt(at);
      if (!own) continue;
      const both = broadcast(shape ?? own, own);
      if (!both || (asked && !isSameShape(both, asked[1]))) {
        const other = this.#inputs.findIndex((_, earlier) => !broadcast(shapeAt(earlier) ?? own, own));
        const against = asked ?? ([`inputs.${this.#inputs[other].name}`, shapeAt(other) as Shape] as const);
        throw misfit(`inputs.${this.#inputs[at].name}`, own, ...against);
      }
      shape = both;
    }
    if (shape) return shape;
    const which = tables.length > 0 ? 'every array has a subscript' : 'no input is an array';
    throw new TypeError(`${current.call}: ${which}, so the options must give a length or a shape`);
  }

  /** A coordinate's name is free for an input, or for the preamble, to take. */
  parse(surroundings: Surroundings, written: Written = { name: 'expression', text: this.text }): Expression {
    const names = this.#inputs.map(({ name }) => name);
    names.forEach(checkName);
    const isFree = (name: string): boolean => !names.includes(name) && !surroundings.preamble.words.has(name);
    const positions = POSITIONS.filter(({ name }) => name === 'i' || isFree(name));
    return new Expression(written, [...this.#inputs, ...positions], surroundings);
  }
}

/** The options `shape` and `length` are two names for one thing. */
export function askedShape(shape: unknown, length: unknown): Asked | undefined {
  if (shape !== undefined && length !== undefined)
    throw new TypeError(`${current.call}: the options have both a shape and a length; give one`);
  const [name, given] = shape === undefined ? ['length', length] : ['shape', shape];
  return given === undefined ? undefined : [name, checkShape(given, name)];
}

export function checkOperator(op: unknown): Operator {
  if (op === 'sum' || op === 'min' || op === 'max') return op;
  if (Object(op) !== op) throw wrongType('op', "'sum', 'min', 'max' or { combine, identity }", op);
  const { combine, identity } = options(op as Record<string, unknown>, 'op', ['combine', 'identity']);
  return { combine: text(combine, 'op.combine', Infinity), identity: text(identity, 'op.identity', Infinity) };
}

export const operatorKey = (op: Operator): string => (typeof op === 'string' ? op : JSON.stringify(op));
