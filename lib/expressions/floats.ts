// The operators of floats, and how an integer or a number without a width becomes one.

import { current } from '../errors/errors.js';
import {
  branch,
  cast,
  floatText,
  inPlace,
  integerText,
  parameter,
  variable,
  type Code,
  type Given,
  type Write,
} from './code.js';
import type { Context } from './context.js';
import { isIntegerScalar, type IntegerScalar } from './element-types.js';
import { PREFIX } from './emit.js';
import { EXACT_IN, isWithin, RANGES, typeHolding, type Range } from './ranges.js';
import {
  flowOf,
  knownConstant,
  knownResult,
  type FloatValue,
  type Flow,
  type IntegerValue,
  type Known,
  type NumericValue,
  type Precision,
} from './values.js';

const overflowsFloat = (value: number): boolean => Number.isFinite(value) && !Number.isFinite(Math.fround(value));

/** Only a runtime that has arrays of halves gets here. */
export const roundToHalf = (value: number): number =>
  (Math as unknown as { f16round(it: number): number }).f16round(value);

/** A literal if it is constant, and otherwise an argument of the kernel. `adjust` may round it to a half first. */
export function knownAs(known: Known, type: Precision, adjust?: (value: number) => number): Code {
  const adjusted = (given: Given): number => (adjust ? adjust(known.compute(given)) : known.compute(given));
  if (known.isConstant) return inPlace(type, floatText(adjusted([]), type));
  const compute = (given: Given): number => {
    const value = adjusted(given);
    if (type === 'double' || !overflowsFloat(value)) return value;
    throw new RangeError(
      `${current.call}: ${known.key} is ${value}, which is too large for the floats that it meets; give it as in Float64Array.of(${value})`,
    );
  };
  return parameter(type, { key: `${adjust ? 'half of ' : ''}${known.key}`, compute });
}

export function weakFloat(context: Context, known: Known, flow: Flow): FloatValue {
  const value = known.isConstant ? known.compute([]) : 0;
  const needsDouble = overflowsFloat(value) || (value !== 0 && Math.abs(value) < 2 ** -126);
  return {
    sort: 'float',
    type: context.widest,
    code: knownAs(known, context.widest),
    flow,
    known,
    isWeak: true,
    needsDouble,
  };
}

export function toFloat(context: Context, value: NumericValue, type: Precision): Code {
  if (value.sort === 'integer') context.whole(context.settle(value, 'asFloat'));
  return value.known ? knownAs(value.known, type) : (value.asFloat?.(type) ?? cast(value.code, type));
}

/** Whether an integer may be past 64 bits, and still be right as a float. */
export const mayPassAsFloat = ({ asFloat, known, range }: IntegerValue): boolean =>
  (asFloat ?? known) !== undefined && range[0] <= 0n && range[1] >= RANGES.long[1];

const hasFewBits = (range: Range): boolean => isWithin(range, [RANGES.short[0], RANGES.ushort[1]]);

/** Whether an integer comes from those of under 32 bits, and has not outgrown a float. */
function isSmall({ declared, range, flow: { span, arrays } }: IntegerValue): boolean {
  if (declared) return hasFewBits(RANGES[declared]);
  const areArraysSmall = arrays.every(({ scalar }) => isIntegerScalar(scalar) && hasFewBits(RANGES[scalar]));
  return areArraysSmall && hasFewBits(span ?? range) && isWithin(range, EXACT_IN.float);
}

/** The type in which these meet as floats. */
export function precisionOf(context: Context, values: readonly NumericValue[]): Precision {
  const typed = values.filter(({ isWeak }) => !isWeak);
  const floats = typed.filter((value) => value.sort === 'float');
  if (typed.length === 0) return context.widest;
  if (floats.some(({ type }) => type === 'double') || values.some(({ needsDouble }) => needsDouble)) return 'double';
  if (floats.length > 0) return 'float';
  // A float holds small integers exactly, and is as precise as a result that has no more bits than it.
  const areSmall = typed.every((value) => value.sort === 'integer' && isSmall(value));
  return areSmall && (context.goal.type === 'float' || context.goal.type === 'half') ? 'float' : context.widest;
}

function floatResult(operands: readonly NumericValue[], type: Precision, code: Code): FloatValue {
  const isWeak = operands.every((it) => it.isWeak);
  const needsDouble = isWeak && operands.some((it) => it.needsDouble);
  return { sort: 'float', type, code, isWeak, needsDouble, flow: { ...flowOf(...operands), quotients: [] } };
}

/** Converts the operands to one type of float, and gives the result of `write` in that type. */
export function floatOperation(
  context: Context,
  operands: readonly NumericValue[],
  write: Write,
  type = precisionOf(context, operands),
): FloatValue {
  return floatResult(
    operands,
    type,
    variable(
      type,
      operands.map((it) => toFloat(context, it, type)),
      write,
    ),
  );
}

/** `+`, `-`, `*`, `/` and `%`. */
export function floatArithmetic(context: Context, operator: string, a: NumericValue, b: NumericValue): FloatValue {
  const call =
    operator === '%' ? 'fmod' : operator === '/' && precisionOf(context, [a, b]) === 'float' && `${PREFIX}divide`;
  const value = floatOperation(context, [a, b], (left, right) =>
    call ? `${call}(${left}, ${right})` : `${left} ${operator} ${right}`,
  );
  const known = knownResult(operator, a.known, b.known);
  return known ? weakFloat(context, known, value.flow) : value;
}

export function negateFloat(context: Context, value: FloatValue): FloatValue {
  const known = knownResult('*', knownConstant(-1), value.known);
  if (known) return weakFloat(context, known, value.flow);
  return { ...floatOperation(context, [value], (it) => `-${it}`), isHalf: value.isHalf === true };
}

/** As in `Math.min` and `Math.max`, a NaN wins, and -0 is below 0. */
export function extremeFloat(
  context: Context,
  name: 'min' | 'max',
  first: NumericValue,
  second: NumericValue,
): FloatValue {
  return floatOperation(context, [first, second], (a, b) => {
    const [wins, lower] = name === 'min' ? ['<', a] : ['>', b];
    return `${a} ${wins} ${b} || ${a} != ${a} || (${a} == ${b} && signbit(${lower})) ? ${a} : ${b}`;
  });
}

/** Gives the choice in any type, by converting each branch. */
export function chooseAsFloat(
  context: Context,
  condition: Code,
  yes: NumericValue,
  no: NumericValue,
): (type: Precision) => Code {
  return (type) => branch(type, condition, toFloat(context, yes, type), toFloat(context, no, type));
}

export function chooseFloat(context: Context, condition: Code, yes: NumericValue, no: NumericValue): FloatValue {
  const type = precisionOf(context, [yes, no]);
  const asFloat = chooseAsFloat(context, condition, yes, no);
  const value = floatResult([yes, no], type, asFloat(type));
  return value.isWeak ? { ...value, asFloat } : value;
}

/** The host splits the number into the integer at or below it and what is left over, so no float has to hold either. */
function compareWithKnown(operator: string, integer: IntegerValue, known: Known): Code {
  const type = typeHolding(integer.range) as IntegerScalar;
  const [least, greatest] = RANGES[type];
  const below = (given: Given): bigint => {
    const value = known.compute(given);
    return value >= greatest ? greatest : value > least ? BigInt(Math.floor(value)) : least;
  };
  const rest = (given: Given): number => {
    const value = known.compute(given);
    return Number.isNaN(value) ? value : Number(value > below(given)) - Number(value < below(given));
  };
  const parts = known.isConstant
    ? [inPlace(type, integerText(below([]), type)), inPlace('float', floatText(rest([]), 'float'))]
    : [
        parameter(type, {
          key: `below ${known.key}`,
          compute: (given) => (type.endsWith('long') ? below(given) : Number(below(given))),
        }),
        parameter('float', { key: `rest of ${type} ${known.key}`, compute: rest }),
      ];
  return variable(
    'int',
    [cast(integer.code, type), ...parts],
    (it, whole, over) =>
      `${it} == ${whole} || ${over} != ${over} ? 0.0f ${operator} ${over} : ${it} ${operator} ${whole}`,
  );
}

/** Rounding keeps the order, so only an integer that rounds to the float itself needs a closer look. */
function compareWithInteger(context: Context, operator: string, integer: IntegerValue, float: FloatValue): Code {
  const { type } = float;
  const rounded = toFloat(context, integer, type);
  if (float.known) return compareWithKnown(operator, integer, float.known);
  if (isWithin(integer.range, EXACT_IN[type]))
    return variable('int', [rounded, float.code], (a, b) => `${a} ${operator} ${b}`);
  const whole = typeHolding(integer.range) as IntegerScalar;
  const tooLarge = floatText(Number(RANGES[whole][1] + 1n), type);
  return variable(
    'int',
    [cast(integer.code, type), float.code, cast(integer.code, whole)],
    (a, b, exact) =>
      `${a} != ${b} ? ${a} ${operator} ${b} : ${b} >= ${tooLarge} ? 0 ${operator} 1 : ${exact} ${operator} (${whole})${b}`,
  );
}

function compareWithAnySize(context: Context, operator: string, integer: IntegerValue, float: FloatValue): Code {
  const exact = compareWithInteger(context, operator, integer, float);
  if (!mayPassAsFloat(integer)) return exact;
  const [rough, other] = [integer, float].map((it) => toFloat(context, it, context.widest));
  const most = floatText(2 ** 63, context.widest);
  return variable(
    'int',
    [rough, other, exact],
    (a, b, fits) => `fabs(${a}) <= ${most} ? ${fits} : ${a} ${operator} ${b}`,
  );
}

const mirrored = (operator: string): string => operator.replace(/[<>]/, (it) => (it === '<' ? '>' : '<'));

/** One of the two is a float. */
export function compareFloats(context: Context, operator: string, a: NumericValue, b: NumericValue): Code {
  // An integer without a width takes the type of a float that has one.
  const isExact = (it: NumericValue, other: NumericValue): boolean =>
    !it.isWeak || (other.isWeak === true && !it.known);
  if (a.sort === 'integer' && isExact(a, b)) return compareWithAnySize(context, operator, a, b as FloatValue);
  if (b.sort === 'integer' && isExact(b, a)) return compareWithAnySize(context, mirrored(operator), b, a as FloatValue);
  const type = precisionOf(context, [a, b]);
  const hasHalf = type === 'float' && [a, b].some((it) => it.sort === 'float' && it.isHalf);
  const nearestHalf = (value: number): number => (Number.isFinite(roundToHalf(value)) ? roundToHalf(value) : value);
  const operands = [a, b].map((it) => {
    const code = toFloat(context, it, type);
    return hasHalf && it.known ? knownAs(it.known, type, nearestHalf) : code;
  });
  return variable('int', operands, (left, right) => `${left} ${operator} ${right}`);
}
