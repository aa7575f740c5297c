// The operators of floats, and how an integer or a weak number becomes one.

import { branch, cast, check, FAULTS, floatText, fromHost, variable, type Code, type Write } from './code.js';
import type { Context } from './context.js';
import { isIntegerScalar, type IntegerScalar } from './element-types.js';
import { PREFIX } from './emit.js';
import { hostArithmetic, hostConstant, hostOperation, meets, type HostValue } from './host-values.js';
import { EXACT_IN, isWithin, RANGES, typeHolding, type Range } from './ranges.js';
import {
  flowOf,
  isOfIntegers,
  type FloatValue,
  type Flow,
  type IntegerValue,
  type NumericValue,
  type Precision,
} from './values.js';

const NEEDS_DOUBLES = FAULTS[4];

/** `name` is what a message calls it. */
export function knownAs({ widest }: Context, of: HostValue, type: Precision, name = of.key): Code {
  if (type === 'double' || of.kind === 'constant') return fromHost(type, of);
  const cure =
    widest === 'double' ? ['give it as in Float64Array.of(', ')'] : ['the device has no doubles, so scale it down'];
  const message = [`${name} is `, `, which is too large for the floats that it meets; ${cure[0]}`, ...cure.slice(1)];
  return fromHost(type, hostOperation({ kind: 'required', of, is: 'float', message }));
}

export function weakFloat(context: Context, known: HostValue, flow: Flow): FloatValue {
  const value = known.kind === 'constant' ? Number(known.value) : 0;
  const needsDouble = !meets(value, 'float') || (value !== 0 && Math.abs(value) < 2 ** -126);
  const type = context.widest;
  return { sort: 'float', type, code: knownAs(context, known, type), flow, known, isWeak: true, needsDouble };
}

/** For an operand of something that has been through `toFloat`, or that only estimates. */
export function floatCode(context: Context, value: NumericValue, type: Precision): Code {
  return value.known ? knownAs(context, value.known, type) : (value.asFloat?.(type) ?? cast(value.code, type));
}

export function toFloat(context: Context, value: NumericValue, type: Precision): Code {
  if (value.sort === 'integer') context.refuseDivision(value);
  return floatCode(context, value, type);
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

/** The type in which some values meet as floats. */
export type CommonType = Pick<FloatValue, 'type' | 'lacksDouble'>;

const needsDouble = (value: NumericValue): boolean => value.sort === 'float' && value.needsDouble === true;

export function commonType(context: Context, values: readonly NumericValue[]): CommonType {
  const { widest, goal } = context;
  const wide = { type: widest, lacksDouble: widest === 'float' };
  const typed = values.filter(({ isWeak }) => !isWeak);
  const floats = typed.filter((value) => value.sort === 'float');
  if (typed.length === 0) return wide;
  if (floats.some(({ type }) => type === 'double')) return { type: 'double' };
  if (wide.lacksDouble && values.some(needsDouble))
    throw context.refusal(
      'has a literal that is out of the range of floats, and the device has no doubles; scale it, or write an f after it to round it',
    );
  if (values.some(needsDouble) || floats.some(({ lacksDouble }) => lacksDouble)) return wide;
  if (floats.length > 0) return { type: 'float' };
  // A float holds small integers exactly, and is as precise as a result that has no more bits than it.
  const areSmall = typed.every((value) => value.sort === 'integer' && isSmall(value));
  return areSmall && (goal.type === 'float' || goal.type === 'half') ? { type: 'float' } : wide;
}

/** Where a float stands in for a double, it must not lose the units of an operand. */
export function toCommon(context: Context, value: NumericValue, { type, lacksDouble }: CommonType): Code {
  const code = toFloat(context, value, type);
  if (!lacksDouble) return code;
  if (value.known) {
    const { key, kind } = value.known;
    const start = kind === 'constant' ? `a literal in the ${context.written.name}` : key;
    const message = [`${start} is `, ', which needs doubles, and the device has none; to round it, cast it to (float)'];
    const of = hostOperation({ kind: 'required', of: value.known, is: 'floatWithUnits', message });
    return knownAs(context, of, type, key);
  }
  if (value.sort === 'float' || isWithin(value.range, EXACT_IN.float)) return code;
  // 2^24 + 1 is rounded to 2^24, so the float alone cannot tell.
  const isPast = variable(
    'int',
    [code, value.code],
    (it, exact) => `fabs(${it}) > 0x1p24f || abs((long)${exact}) == 0x1000001`,
  );
  return check(code, isPast, NEEDS_DOUBLES, '0');
}

/** For a use that shows the units of a value within `bounds`, which a float that stands in for a double may have lost. */
export function withUnits({ code, lacksDouble }: FloatValue, bounds: readonly (number | bigint)[]): Code {
  if (!lacksDouble || bounds[1] <= EXACT_IN.float[1]) return code;
  const [low, high] = bounds.map((end) => floatText(Number(end), 'float'));
  const isPast = variable('int', [code], (it) => `fabs(${it}) > 0x1p24f && ${it} >= ${low} && ${it} <= ${high}`);
  return check(code, isPast, NEEDS_DOUBLES, '0');
}

function floatResult(operands: readonly NumericValue[], common: CommonType, code: Code): FloatValue {
  const isWeak = operands.every((it) => it.isWeak);
  return {
    sort: 'float',
    ...common,
    code,
    isWeak,
    needsDouble: isWeak && operands.some(needsDouble),
    isOfIntegers: operands.every(isOfIntegers),
    flow: flowOf(...operands),
  };
}

/** Converts the operands to one type of float, and gives the result of `write` in that type. */
export function floatOperation(
  context: Context,
  operands: readonly NumericValue[],
  write: Write,
  common = commonType(context, operands),
): FloatValue {
  const codes = operands.map((it) => toCommon(context, it, common));
  return floatResult(operands, common, variable(common.type, codes, write));
}

/** `+`, `-`, `*`, `/` and `%`. */
export function floatArithmetic(context: Context, operator: string, a: NumericValue, b: NumericValue): FloatValue {
  const isSingle = commonType(context, [a, b]).type === 'float';
  const call = operator === '%' ? 'fmod' : operator === '/' && isSingle && `${PREFIX}divide`;
  const dividend = operator === '%' && a.sort === 'float' ? { ...a, code: withUnits(a, [-Infinity, Infinity]) } : a;
  const value = floatOperation(context, [dividend, b], (left, right) =>
    call ? `${call}(${left}, ${right})` : `${left} ${operator} ${right}`,
  );
  const known = hostArithmetic(operator, a.known, b.known);
  return known ? { ...value, ...weakFloat(context, known, value.flow) } : value;
}

export function negateFloat(context: Context, value: FloatValue): FloatValue {
  const negative = floatOperation(context, [value], (it) => `-${it}`);
  const known = hostArithmetic('*', hostConstant(-1), value.known);
  return { ...negative, ...(known && weakFloat(context, known, value.flow)), isHalf: value.isHalf === true };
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
  ...branches: NumericValue[]
): (type: Precision) => Code {
  return (type) =>
    branch(type, condition, floatCode(context, branches[0], type), floatCode(context, branches[1], type));
}

export function chooseFloat(context: Context, condition: Code, yes: NumericValue, no: NumericValue): FloatValue {
  const common = commonType(context, [yes, no]);
  const code = branch(common.type, condition, toCommon(context, yes, common), toCommon(context, no, common));
  const value = floatResult([yes, no], common, code);
  return value.isWeak ? { ...value, asFloat: chooseAsFloat(context, condition, yes, no) } : value;
}

/** The host splits the number into the integer at or below it and what is left over, so no float has to hold either. */
function compareWithKnown(operator: string, integer: IntegerValue, of: HostValue): Code {
  const type = typeHolding(integer.range) as IntegerScalar;
  const below = hostOperation({ kind: 'integer', of, type, round: 'floor' });
  const parts = [fromHost(type, below), fromHost('float', hostOperation({ kind: 'order', of, right: below }))];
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
  // A weak integer takes the type of a float that is not weak.
  const isExact = (it: NumericValue, other: NumericValue): boolean =>
    !it.isWeak || (other.isWeak === true && !it.known);
  if (a.sort === 'integer' && isExact(a, b)) return compareWithAnySize(context, operator, a, b as FloatValue);
  if (b.sort === 'integer' && isExact(b, a)) return compareWithAnySize(context, mirrored(operator), b, a as FloatValue);
  const common = commonType(context, [a, b]);
  const hasHalf = common.type === 'float' && [a, b].some((it) => it.sort === 'float' && it.isHalf);
  const operands = [a, b].map((it) => {
    const code = toCommon(context, it, common);
    const half = hasHalf && it.known && hostOperation({ kind: 'half', of: it.known, staysFinite: true });
    return half ? knownAs(context, half, 'float', it.known.key) : code;
  });
  return variable('int', operands, (left, right) => `${left} ${operator} ${right}`);
}
