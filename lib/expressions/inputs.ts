// What an expression's names and literals stand for.

import { inPlace, fromHost, integerText, literalText, parameter, type Code, type Position } from './code.js';
import { complexOf, unpacked } from './complex.js';
import type { Context } from './context.js';
import {
  heldAs,
  isComplexScalar,
  isFloatScalar,
  partOf,
  realElement,
  type ElementType,
  type Scalar,
} from './element-types.js';
import { weakFloat } from './floats.js';
import { hostConstant, hostOperation } from './host-values.js';
import { integerConstant, kindOfRange } from './integers.js';
import type { Literal } from './literals.js';
import { LIMITS } from './refusals.js';
import { includes, isWithin, limit, RANGES, type Range } from './ranges.js';
import { declaredInteger, NO_FLOW, type AnyNumber, type Flow, type NumericValue } from './values.js';

/** All that an expression's meaning may depend on. */
export type Input = { readonly name: string } & (
  | { readonly form: 'array'; readonly element: ElementType; readonly rank: number }
  /** A typed array of one element. */
  | { readonly form: 'single'; readonly element: ElementType; readonly rangeClass: number }
  | { readonly form: 'number' | 'bigint'; readonly rangeClass: number }
  /** An object `{ re, im }`. */
  | { readonly form: 'complex' }
  | { readonly form: 'position'; readonly position: Position }
  /** A variable of the function that the expression becomes, such as an accumulator. */
  | { readonly form: 'variable'; readonly scalar: Scalar; readonly variable: string }
);

/**
 * A number's *range class* is the first of these that includes it, or -1 if it is no integer of 64 bits. Only that matters to
 * typing, so that a new value is seldom typed again.
 */
const RANGE_CLASSES: readonly Range[] = [
  [0n, 0n],
  ...[7n, 8n, 15n, 16n, 31n, 32n, 63n, 64n].map((bits, at, all): Range => [
    at === 0 ? 1n : 2n ** all[at - 1],
    2n ** bits - 1n,
  ]),
  ...[7n, 15n, 31n, 63n].map((bits, at, all): Range => [-(2n ** bits), at === 0 ? -1n : -(2n ** all[at - 1]) - 1n]),
];
const SMALL_CLASSES = RANGE_CLASSES.map(([least, greatest]) => [Number(least), Number(greatest)]);

export function rangeClassOf(value: number | bigint): number {
  if (typeof value === 'number' && !Number.isInteger(value)) return -1;
  if (Number.isSafeInteger(value)) return SMALL_CLASSES.findIndex((it) => it[0] <= value && value <= it[1]);
  return RANGE_CLASSES.findIndex((rangeClass) => includes(rangeClass, BigInt(value)));
}

/** The range that code is made for. It is wider than the class, so that a new value seldom needs a new program. */
function rangeOfClass(rangeClass: Range): Range {
  if (!isWithin(rangeClass, RANGES.int)) return rangeClass;
  return limit(RANGES.int, rangeClass[0] < 0n ? [RANGES.int[0], -1n] : [rangeClass[0] === 0n ? 0n : 1n, RANGES.int[1]]);
}

export function typedValue(scalar: Scalar, code: Code, flow: Flow, range?: Range): AnyNumber {
  if (isComplexScalar(scalar)) return unpacked(code, partOf(scalar), flow);
  if (isFloatScalar(scalar)) return { sort: 'float', type: heldAs(scalar), code, flow, isHalf: scalar === 'half' };
  return declaredInteger(scalar, code, { ...flow, span: flow.span ?? RANGES[scalar] }, range);
}

export function elementOfArray(element: ElementType, array: { key: string; arrayAt: number }): AnyNumber {
  const flow = { ...NO_FLOW, arrays: [realElement(element)] };
  return typedValue(element.scalar, parameter(heldAs(element.scalar), array), flow);
}

/** `at` is the input's place in what a call gives. */
export function valueOfInput(context: Context, input: Input, at: number): AnyNumber {
  const key = `inputs.${input.name}`;
  if (input.form === 'variable') return typedValue(input.scalar, inPlace(input.scalar, input.variable), NO_FLOW);
  if (input.form === 'position') {
    const { position } = input;
    // No array is long enough to pass 2^53. Like a number that fits, a position suits any type of 32 bits.
    const [scalar, most] = position === 'all' ? (['long', 2 ** 53] as const) : (['int', LIMITS.coordinate] as const);
    const flow: Flow = { ...NO_FLOW, span: [0n, RANGES.int[1]] };
    return typedValue(scalar, parameter(scalar, { key, position }), flow, [0n, BigInt(most)]);
  }
  if (input.form === 'array') return elementOfArray(input.element, { key, arrayAt: at });
  if (input.form === 'complex') {
    const [re, im] = (['re', 'im'] as const).map((part) =>
      weakFloat(context, { kind: 'part', key: `${key}.${part}`, at, part }, { ...NO_FLOW, hasNumber: true }),
    );
    return complexOf(re, im);
  }
  const given = { kind: 'input', key, at } as const;
  const span = RANGE_CLASSES[input.rangeClass] as Range | undefined;
  if (input.form === 'single') {
    const { scalar } = input.element;
    const flow = { ...NO_FLOW, span: isFloatScalar(scalar) ? undefined : span };
    return typedValue(scalar, fromHost(heldAs(scalar), given), flow);
  }
  const flow = { ...NO_FLOW, span, hasNumber: input.form === 'number' };
  if (!span) return { ...weakFloat(context, given, flow), isOfIntegers: true };
  const range = rangeOfClass(span);
  const kind = kindOfRange(range);
  const type = kind === 'ulong' ? kind : 'long';
  const known = input.form === 'number' ? given : undefined;
  // A kernel takes an integer past 2^53 only as a bigint.
  const isLarge = known && !isWithin(range, RANGES.int);
  const code = fromHost(type, isLarge ? hostOperation({ kind: 'integer', of: known, type, round: 'trunc' }) : given);
  return { sort: 'integer', kind, code, range, flow, known, isWeak: true };
}

export function valueOfLiteral(context: Context, literal: Literal): NumericValue {
  if (literal.sort === 'float') {
    if (!literal.isSingle) return weakFloat(context, hostConstant(literal.value), NO_FLOW);
    return { sort: 'float', type: 'float', code: inPlace('float', literalText(literal.value, 'float')), flow: NO_FLOW };
  }
  const { value, isUnsigned, isLong, isDecimal } = literal;
  const constant = integerConstant(value);
  const isHigh = (type: 'int' | 'long'): boolean => value > RANGES[type][1] && value <= RANGES[`u${type}`][1];
  // A pattern of bits, such as 0xFF000000, suits the signed type of its width as well.
  const isPattern = isUnsigned || !isDecimal;
  const span =
    isPattern && isHigh('int')
      ? limit(constant.range, RANGES.int)
      : isPattern && isHigh('long')
        ? limit(constant.range, RANGES.long)
        : constant.range;
  const flow = { ...NO_FLOW, span };
  // As in C, a decimal literal that no int holds is a long, and any other is a uint.
  if (!isUnsigned && !isLong)
    return { ...constant, flow, ...(isHigh('int') && (isDecimal ? { kind: 'long' } : { wrapsInC: 'uint' })) };
  const type =
    isUnsigned && !isLong && value <= RANGES.uint[1] ? 'uint' : isUnsigned || isHigh('long') ? 'ulong' : 'long';
  return {
    ...declaredInteger(type, inPlace(type, integerText(value, type)), flow, constant.range),
    followsC: true,
  };
}
