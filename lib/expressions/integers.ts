// The operators of integers.

import {
  alongWith,
  branch,
  cast,
  check,
  floatText,
  fromHost,
  inPlace,
  integerText,
  variable,
  type Code,
} from './code.js';
import type { Context } from './context.js';
import type { IntegerScalar } from './element-types.js';
import { PREFIX } from './emit.js';
import { floatCode, mayPassAsFloat } from './floats.js';
import { hostArithmetic, hostConstant, hostOperation, type HostValue } from './host-values.js';
import {
  corners,
  greater,
  hull,
  includes,
  isWithin,
  lesser,
  limit,
  magnitude,
  onlyValue,
  RANGES,
  typeHolding,
  wrapped,
  type Range,
} from './ranges.js';
import { flowOf, narrowed, NO_FLOW, type Flow, type IntegerKind, type IntegerValue } from './values.js';

const EXACT: Readonly<Record<string, (a: bigint, b: bigint) => bigint>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
  '<<': (a, b) => a << b,
  '>>': (a, b) => a >> b,
};

export const isUnsigned = (kind: IntegerKind): kind is 'uint' | 'ulong' => kind === 'uint' || kind === 'ulong';
const mayBeNegative = ({ range }: IntegerValue): boolean => range[0] < 0n;
/** The type in which a kind wraps. */
const widthOf = (kind: IntegerKind): 'uint' | 'ulong' | 'long' => (isUnsigned(kind) ? kind : 'long');

/** The kind of a weak integer. */
export function kindOfRange(range: Range): IntegerKind {
  if (range[0] > RANGES.long[1]) return 'ulong';
  if (range[0] > RANGES.uint[1] || range[1] < RANGES.int[0]) return 'long';
  return range[0] < 0n ? 'int' : 'natural';
}

export function integerConstant(value: bigint): IntegerValue {
  const range: Range = [value, value];
  const type = typeHolding(range) as IntegerScalar;
  const code = inPlace(type, integerText(value, type));
  const known = Number.isSafeInteger(Number(value)) ? hostConstant(Number(value)) : undefined;
  return {
    sort: 'integer',
    kind: kindOfRange(range),
    code,
    range,
    known,
    isWeak: true,
    flow: { ...NO_FLOW, span: range },
  };
}

/** Completes the result of an operator. It is weak if all its operands are. */
function result(operands: IntegerValue[], value: Omit<IntegerValue, 'sort'>): IntegerValue {
  if (!operands.every(({ isWeak }) => isWeak)) return { sort: 'integer', ...value };
  const { range, flow, wrapsInC, code } = value;
  const constant = code.isRisky ? undefined : onlyValue(range);
  const staysWide = value.kind === 'ulong' || (value.kind === 'long' && isWithin(range, RANGES.long));
  const kind = staysWide ? value.kind : kindOfRange(range);
  if (constant === undefined) return { sort: 'integer', ...value, kind, isWeak: true };
  return { ...integerConstant(constant), kind, wrapsInC, flow: { ...flow, span: range } };
}

/** The kind that two integers meet in. It is `int` for a `uint` and an `int`, which then stay exact. */
function commonKind(a: IntegerValue, b: IntegerValue): IntegerKind {
  const fitsUint = (it: IntegerValue): boolean => it.isWeak === true && isWithin(it.range, RANGES.uint);
  const kinds = [a.kind, b.kind];
  if (kinds.includes('ulong')) return 'ulong';
  if (kinds.includes('uint') && [a, b].some((it) => fitsUint(it) || (it.followsC && it.kind === 'int'))) return 'uint';
  return (['long', 'int', 'uint'] as const).find((kind) => kinds.includes(kind)) ?? 'natural';
}

const isUintInC = ({ kind, wrapsInC }: IntegerValue): boolean => kind === 'uint' || wrapsInC === 'uint';

/** The type in which C would have wrapped a result of this kind, which is exact here. */
function wrappingInC(kind: IntegerKind, ...operands: IntegerValue[]): IntegerValue['wrapsInC'] {
  if (kind !== 'int' && kind !== 'natural') return undefined;
  return operands.some(isUintInC) ? 'uint' : operands.find(({ wrapsInC }) => wrapsInC)?.wrapsInC;
}

/** Converts operands to `type`, and applies an operator that cannot overflow there. */
function apply(type: IntegerScalar, operator: string, a: Code, b: Code, resultType: string = type): Code {
  return variable(resultType, [a, b], (left, right) => `(${type})${left} ${operator} (${type})${right}`);
}

/** A literal past 2^53 counts too, as the nearest double. */
function knownOf({ known, isWeak, range, code }: IntegerValue): HostValue | undefined {
  const constant = isWeak && !code.isRisky ? onlyValue(range) : undefined;
  return known ?? (constant === undefined ? undefined : hostConstant(Number(constant)));
}

/** What numbers and literals give may be too large for an integer, and still do for a float, which leaves `code` unused. */
function unlessTooLarge(context: Context, code: Code, of: HostValue, is: 'uint' | 'ulong' | 'long'): Code {
  const message = [
    `in the ${context.written.name}, ${context.textOf(context.part)} is `,
    ', which is out of range as an integer; begin it with 1.0 * for a float',
  ];
  return alongWith(code, fromHost('float', hostOperation({ kind: 'required', of, is, message })));
}

/** `+`, `-` and `*`. */
export function arithmetic(context: Context, operator: string, a: IntegerValue, b: IntegerValue): IntegerValue {
  let kind = commonKind(a, b);
  if (kind === 'int' && [a, b].some((it) => it.kind === 'uint' && it.followsC)) kind = 'uint';
  if (kind === 'natural' && operator === '-') kind = 'int';
  const exact = corners(a.range, b.range, EXACT[operator]);
  const areWeak = a.isWeak && b.isWeak;
  const width = areWeak && onlyValue(exact) !== undefined ? (typeHolding(exact) ?? widthOf(kind)) : widthOf(kind);
  const wraps = !isWithin(exact, RANGES[width]);
  const known = wraps ? hostArithmetic(operator, knownOf(a), knownOf(b)) : hostArithmetic(operator, a.known, b.known);
  // Only a literal that is a ulong in C is meant to wrap.
  const isChecked = wraps && known !== undefined && !(known.kind === 'constant' && kind === 'ulong');
  const range = isChecked ? RANGES[width] : wrapped(exact, width);
  // Signed overflow is undefined, so what may pass 64 bits is computed without a sign.
  const type = isUnsigned(kind) ? kind : isWithin(hull(exact, a.range, b.range), RANGES.int) ? 'int' : 'ulong';
  const code = cast(apply(type, operator, a.code, b.code), type === 'int' ? type : width);
  const flow = flowOf(a, b);
  const span = areWeak && a.flow.span && b.flow.span ? corners(a.flow.span, b.flow.span, EXACT[operator]) : flow.span;
  const wrapsInC = wrappingInC(kind, a, b);
  if (areWeak && kind === 'ulong' && range[0] < 0n) kind = 'long';
  const checked = isChecked ? unlessTooLarge(context, code, known, widthOf(kind)) : code;
  const value = result([a, b], { kind, code: checked, range, wrapsInC, flow: { ...flow, span }, known });
  return wraps ? { ...value, known } : value;
}

export function negate(context: Context, value: IntegerValue): IntegerValue {
  const negative = arithmetic(context, '-', integerConstant(0n), value);
  // A JavaScript 0 becomes -0 where it meets a float.
  return value.known && value.known.kind !== 'constant'
    ? { ...negative, known: hostArithmetic('*', hostConstant(-1), value.known) }
    : negative;
}

/** The least range of the form that a type has, with any number of bits, that holds `range`. */
function bitRange(range: Range): Range {
  const top = 2n ** BigInt(greater(range[1], -range[0] - 1n).toString(2).length);
  return [range[0] < 0n ? -top : 0n, top - 1n];
}

/** A flow that no longer counts as a number's, since no fraction could have stood in its place. */
const asBits = (flow: Flow, range: Range): Flow => narrowed({ ...flow, hasNumber: false }, range);

/** `&`, `|` and `^`. Bits have no sign, so a `uint` that meets an `int` stays a `uint`, as in C. */
export function bitwise(operator: string, a: IntegerValue, b: IntegerValue): IntegerValue {
  let kind = commonKind(a, b);
  if ((kind === 'int' || kind === 'natural') && [a, b].some(isUintInC)) kind = 'uint';
  if (kind === 'int' && operator === '&' && [a, b].some((it) => it.kind === 'natural')) kind = 'natural';
  const ranges = [a, b].map((it) => wrapped(it.range, widthOf(kind)));
  const [left, right] = ranges.map(onlyValue);
  const masks = operator === '&' ? ranges.filter(([least]) => least >= 0n) : [];
  let range = bitRange(hull(...ranges));
  if (masks.length > 0) range = [0n, masks.map(([, greatest]) => greatest).reduce(lesser)];
  if (operator === '|' && range[0] === 0n) range = [greater(ranges[0][0], ranges[1][0]), range[1]];
  if (left !== undefined && right !== undefined) range = corners(ranges[0], ranges[1], EXACT[operator]);
  const type = isUnsigned(kind) ? kind : isWithin(hull(...ranges), RANGES.int) ? 'int' : 'long';
  const wrapsInC = wrappingInC(kind, a, b);
  const value = {
    kind,
    code: apply(type, operator, a.code, b.code),
    range,
    wrapsInC,
    flow: asBits(flowOf(a, b), operator === '&' ? range : RANGES[widthOf(kind)]),
  };
  return kind === 'uint' ? { sort: 'integer', ...value } : result([a, b], value);
}

export function invert(value: IntegerValue): IntegerValue {
  const kind = isUintInC(value) ? 'uint' : value.kind === 'natural' ? 'int' : value.kind;
  const range = wrapped([-value.range[1] - 1n, -value.range[0] - 1n], widthOf(kind));
  const type = isUnsigned(kind) ? kind : isWithin(range, RANGES.int) ? 'int' : 'long';
  const code = variable(type, [value.code], (bits) => `~(${type})${bits}`);
  const flow = { ...value.flow, hasNumber: false };
  const inverse = { kind, code, range, wrapsInC: wrappingInC(kind, value), flow } as const;
  return kind === 'uint' ? { sort: 'integer', ...inverse } : result([value], inverse);
}

/** Refuses an operator whose result would show whether `value` had wrapped in 32 bits, where either may be meant. */
function checkUnwrapped(context: Context, { wrapsInC, range }: IntegerValue): void {
  if (!wrapsInC || isWithin(range, RANGES[wrapsInC])) return;
  throw context.refusal(
    `has a value that C would have wrapped in 32 bits; cast it to (${wrapsInC}) to wrap it, or to (long) to keep it exact`,
  );
}

/** A count is taken modulo the width, which is 32 for a `uint` and otherwise 64. */
export function shift(context: Context, operator: string, value: IntegerValue, count: IntegerValue): IntegerValue {
  const { kind } = value;
  const counts: Range = [0n, kind === 'uint' ? 31n : 63n];
  if (count.known?.kind === 'constant' && !isWithin(count.range, counts)) {
    const cure = kind === 'uint' ? '; for more, cast to (ulong) first' : '';
    throw context.refusal(`has a count that is not from 0 to ${counts[1]}${cure}`);
  }
  if (operator === '>>') checkUnwrapped(context, value);
  const by = isWithin(count.range, counts) ? count.range : counts;
  const exact = corners(value.range, by, EXACT[operator]);
  const range = wrapped(exact, widthOf(kind));
  const isSmall = isWithin(value.range, RANGES.int) && by[1] < 32n;
  const type = isUnsigned(kind) ? kind : operator === '<<' ? 'ulong' : isSmall ? 'int' : 'long';
  const shifted = variable(
    type,
    [value.code, count.code],
    (bits, n) => `(${type})${bits} ${operator} ((int)${n} & ${counts[1]})`,
  );
  const code = cast(shifted, isUnsigned(kind) ? kind : isWithin(range, RANGES.int) ? 'int' : 'long');
  const isCutInC = operator === '<<' && (kind === 'int' || kind === 'natural') && !value.isWeak && by[0] < 32n;
  const wrapsInC = wrappingInC(kind, value) ?? (isCutInC ? 'int' : undefined);
  const flow = operator === '>>' ? asBits(value.flow, range) : { ...value.flow, hasNumber: false };
  return result([value, count], { kind, code, range, wrapsInC, flow });
}

/** The kind of a result that is exact whatever the signs, and so may not fit the kind that the operands meet in. */
function kindHolding(a: IntegerValue, b: IntegerValue, range: Range): IntegerKind {
  const kind = commonKind(a, b);
  const hasUint = [a, b].some(isUintInC);
  const holder = isUnsigned(kind) ? kind : hasUint ? 'int' : 'long';
  return isWithin(range, RANGES[holder]) ? kind : 'long';
}

/** A foreign `int` that meets an unsigned integer becomes unsigned, as it does in C. */
function asInC(value: IntegerValue, kind: IntegerKind): IntegerValue {
  if (!value.followsC || !isUnsigned(kind)) return value;
  return { ...value, kind, code: cast(value.code, kind), range: wrapped(value.range, kind) };
}

/** `/`, which rounds toward zero, and `%`. */
export function divide(
  context: Context,
  operator: string,
  dividend: IntegerValue,
  divisor: IntegerValue,
): IntegerValue {
  const [a, b] = [dividend, divisor].map((it) => asInC(it, commonKind(dividend, divisor)));
  if (operator === '%' && a.wrapsInC === 'uint') checkUnwrapped(context, a);
  if (!typeHolding(a.range, b.range)) {
    throw context.refusal('has a ulong and an integer that may be negative; cast one to the type of the other');
  }
  const sides: Range[] = [[1n, greater(b.range[1], 1n)]];
  if (b.range[0] > 0n) sides[0] = b.range;
  if (b.range[0] < 0n) sides[b.range[1] < 0n ? 0 : 1] = [b.range[0], lesser(b.range[1], -1n)];
  const quotients = hull(...sides.map((side) => corners(a.range, side, (left, right) => left / right)));
  const type = typeHolding(a.range, b.range, quotients) ?? 'long';
  let safe = cast(b.code, type);
  if (includes(b.range, 0n))
    safe = check(
      safe,
      variable('int', [safe], (it) => `${it} == 0`),
      'divided an integer by zero',
      '1',
    );
  // The least long divided by -1 is the one quotient that overflows.
  const code = isWithin(quotients, RANGES[type])
    ? apply(type, operator, a.code, safe)
    : variable(
        type,
        [cast(a.code, type), safe],
        (left, right) =>
          `${right} == -1 ? ${operator === '/' ? `(long)(0 - (ulong)${left})` : '0'} : ${left} ${operator} (${right} == -1 ? 1 : ${right})`,
      );
  const most = greater(magnitude(b.range) - 1n, 0n);
  const [left, right] = [a, b].map((it) => onlyValue(it.range));
  const remainders =
    left !== undefined && right
      ? ([left % right, left % right] as const)
      : limit(hull(a.range, [0n, 0n]), [-most, most]);
  const range = operator === '/' ? wrapped(quotients, type) : remainders;
  const bound = b.flow.span && operator === '%' ? magnitude(b.flow.span) : undefined;
  const joined = { ...flowOf(a, b), span: a.flow.span && limit(a.flow.span, range) };
  const flow = bound === undefined ? joined : narrowed(joined, [-bound, bound]);
  return result([a, b], { kind: kindHolding(a, b, range), code, range, flow });
}

/** Exact, whatever the signs. A power that has passed 64 bits is compared as a float. */
export function compareIntegers(context: Context, operator: string, a: IntegerValue, b: IntegerValue): Code {
  const exact = compareWithin64Bits(operator, a, b);
  const mayPass = [a, b].filter((it) => it.asFloat && mayPassAsFloat(it));
  if (mayPass.length === 0) return exact;
  const { widest } = context;
  const rough = (it: IntegerValue): Code => floatCode(context, it, widest);
  const asFloats = variable('int', [a, b].map(rough), (left, right) => `${left} ${operator} ${right}`);
  // What has wrapped is out by 2^64 at least.
  const choose = (before: Code, it: IntegerValue): Code =>
    variable(
      'int',
      [before, asFloats, rough(it), cast(it.code, widest)],
      (fits, passed, whole, cut) => `fabs(${whole} - ${cut}) < ${floatText(2 ** 62, widest)} ? ${fits} : ${passed}`,
    );
  return mayPass.reduce(choose, exact);
}

function compareWithin64Bits(operator: string, a: IntegerValue, b: IntegerValue): Code {
  const type = typeHolding(a.range, b.range);
  if (type) return apply(type, operator, a.code, b.code, 'int');
  return variable('int', [a.code, b.code], (left, right) => {
    const [negative, ifSo] = mayBeNegative(a) ? [left, `0 ${operator} 1`] : [right, `1 ${operator} 0`];
    return `${negative} < 0 ? ${ifSo} : (ulong)${left} ${operator} (ulong)${right}`;
  });
}

export function extremeInteger(
  context: Context,
  name: 'min' | 'max',
  first: IntegerValue,
  second: IntegerValue,
): IntegerValue {
  const range = corners(first.range, second.range, name === 'min' ? lesser : greater);
  const type =
    first.code.type === second.code.type ? (first.code.type as string) : (typeHolding(range) as IntegerScalar);
  const isFirst = compareIntegers(context, name === 'min' ? '<' : '>', first, second);
  const code = variable(
    type,
    [isFirst, first.code, second.code],
    (test, a, b) => `${test} ? (${type})${a} : (${type})${b}`,
  );
  const spans = [first, second].map(({ flow, range }) => flow.span ?? range);
  const span = corners(spans[0], spans[1], name === 'min' ? lesser : greater);
  return result([first, second], {
    kind: kindHolding(first, second, range),
    code,
    range,
    flow: { ...flowOf(first, second), span },
  });
}

export function absoluteInteger(value: IntegerValue): IntegerValue {
  if (!mayBeNegative(value)) return value;
  const range = wrapped([0n, magnitude(value.range)], 'long');
  const type = typeHolding(range) as IntegerScalar;
  const code = variable(type, [value.code], (it) => `(${type})abs((long)${it})`);
  const flow =
    value.isWeak && value.flow.span ? { ...value.flow, span: [0n, magnitude(value.flow.span)] as const } : value.flow;
  return result([value], { kind: value.kind, code, range, flow });
}

/** Exact to 64 bits. A negative exponent is a fault. */
export function integerPower(base: IntegerValue, exponent: IntegerValue): IntegerValue {
  const most = greater(magnitude(base.range), 1n) ** lesser(greater(exponent.range[1], 0n), 65n);
  const isNatural = base.kind === 'natural' && most <= RANGES.int[1];
  const kind = isUnsigned(base.kind) ? 'ulong' : isNatural ? 'natural' : 'long';
  const isConstant =
    most <= RANGES.long[1] &&
    onlyValue(base.range) !== undefined &&
    onlyValue(exponent.range) !== undefined &&
    isWithin(exponent.range, [0n, 64n]);
  const exact: Range = isConstant
    ? corners(base.range, exponent.range, (a, b) => a ** b)
    : [mayBeNegative(base) ? -most : 0n, most];
  let times = exponent.code;
  if (mayBeNegative(exponent))
    times = check(
      times,
      variable('int', [times], (it) => `${it} < 0`),
      'raised an integer to a negative power',
      '0',
    );
  const code = variable(
    widthOf(kind),
    [base.code, times],
    (a, b) => `(${widthOf(kind)})${PREFIX}power((ulong)${a}, (ulong)${b})`,
  );
  const flow = { ...flowOf(base, exponent), span: base.flow.span };
  return result([base, exponent], { kind, code, range: wrapped(exact, widthOf(kind)), flow });
}

export function chooseInteger(condition: Code, yes: IntegerValue, no: IntegerValue): IntegerValue {
  const kind = commonKind(yes, no);
  const range = hull(...[yes, no].map((it) => wrapped(it.range, widthOf(kind))));
  const type =
    yes.code.type === no.code.type && isWithin(hull(yes.range, no.range), range)
      ? (yes.code.type as string)
      : (typeHolding(range) as IntegerScalar);
  const code = branch(type, condition, cast(yes.code, type), cast(no.code, type));
  return result([yes, no], { kind, code, range, wrapsInC: wrappingInC(kind, yes, no), flow: flowOf(yes, no) });
}
