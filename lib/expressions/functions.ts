// The functions of OpenCL C that take any mix of types here.

import { branch, cast, floatText, variable, type Code, type Write } from './code.js';
import type { Context } from './context.js';
import { castTo, scalarNamed, toInteger } from './convert.js';
import { isFloatScalar } from './element-types.js';
import { PREFIX } from './emit.js';
import { commonType, extremeFloat, floatCode, floatOperation, mayPassAsFloat, toFloat } from './floats.js';
import { hostOperation, type Rounding } from './host-values.js';
import { absoluteInteger, extremeInteger, integerConstant, integerPower } from './integers.js';
import {
  cutIfQuotient,
  truthValue,
  type FloatValue,
  type IntegerValue,
  type NumericValue,
  type Precision,
} from './values.js';

export interface BuiltIn {
  readonly count: number;
  readonly apply: (context: Context, ...args: NumericValue[]) => NumericValue;
}

const BUILT_INS = new Map<string, BuiltIn>();

function define(
  names: string,
  count: number,
  apply: (name: string, context: Context, ...args: NumericValue[]) => NumericValue,
): void {
  for (const name of names.trim().split(/\s+/))
    BUILT_INS.set(name, { count, apply: (...args) => apply(name, ...args) });
}

/** OpenCL C lets these give a number for a NaN. */
const HIDES_NAN = /^(sign|step|smoothstep|fdim|maxmag|minmag)$/;
/** These give an integer for integers. */
const KEEPS_INTEGERS = /^(abs|sign|pow|ceil|floor|rint|round|trunc)$/;

function ofFloats(name: string, context: Context, ...args: NumericValue[]): FloatValue {
  const common = /^(native|half)_/.test(name) ? ({ type: 'float' } as const) : commonType(context, args);
  const call = name === 'sqrt' && common.type === 'float' ? `${PREFIX}sqrt` : name === 'abs' ? 'fabs' : name;
  const write: Write = (...operands) => {
    const guards = HIDES_NAN.test(name) ? operands.map((it) => `${it} != ${it} ? ${it} : `) : [];
    return `${guards.join('')}${call}(${operands.join(', ')})`;
  };
  const value = floatOperation(context, args, write, common);
  return {
    ...value,
    isWeak: value.isWeak === true && common.type === context.widest,
    isOfIntegers: value.isOfIntegers === true && KEEPS_INTEGERS.test(name),
  };
}

const quick = (names: string): string => names.replace(/\w+/g, 'native_$& half_$&');

define(
  `acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt cos cosh cospi degrees erf erfc exp exp2 exp10 expm1 fabs
  lgamma log log2 log10 log1p logb radians rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma
  ${quick('cos exp exp2 exp10 log log2 log10 recip rsqrt sin sqrt tan')}`,
  1,
  ofFloats,
);
define(
  `atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter powr remainder step ${quick('divide powr')}`,
  2,
  ofFloats,
);
define('fma mad mix smoothstep', 3, ofFloats);

define('ceil floor rint round trunc', 1, (name, context, value) => {
  if (value.sort === 'float') return ofFloats(name, context, value);
  context.refuseDivision(value);
  return value;
});

define('isfinite isinf isnan isnormal signbit', 1, (name, context, value) => {
  const code = toFloat(context, value, value.sort === 'float' ? value.type : 'float');
  return truthValue(variable('int', [code], (it) => `${name}(${it}) != 0`));
});

/** An operand that may pass 64 bits as a float gives a result that may too. `write` is the function for floats. */
function keepingLarge(context: Context, value: IntegerValue, operands: IntegerValue[], write: Write): IntegerValue {
  if (!operands.some(mayPassAsFloat)) return value;
  const codes = (type: Precision): Code[] => operands.map((it) => floatCode(context, it, type));
  return { ...value, asFloat: (type) => variable(type, codes(type), write) };
}

function extreme(name: string, context: Context, a: NumericValue, b: NumericValue): NumericValue {
  const which = name as 'min' | 'max';
  if (a.sort === 'float' || b.sort === 'float') return extremeFloat(context, which, a, b);
  const value = extremeInteger(context, which, a, b);
  return keepingLarge(context, value, [a, b], (left, right) => `f${which}(${left}, ${right})`);
}

define('min max', 2, extreme);
define('clamp', 3, (_, context, ...args) => {
  // With a float among the three, all are floats, so an integer is not first clamped as one.
  const asFloat = (arg: NumericValue): NumericValue => ({
    ...floatOperation(context, [arg], (it) => it, commonType(context, args)),
    isWeak: args.every(({ isWeak }) => isWeak),
  });
  const [value, least, greatest] = args.every(({ sort }) => sort === 'integer') ? args : args.map(asFloat);
  return extreme('min', context, extreme('max', context, value, least), greatest);
});
define('abs', 1, (name, context, value) =>
  value.sort === 'integer'
    ? keepingLarge(context, absoluteInteger(value), [value], (it) => `fabs(${it})`)
    : ofFloats(name, context, value),
);
define('sign', 1, (name, context, value) =>
  value.sort === 'float'
    ? ofFloats(name, context, value)
    : extreme('min', context, extreme('max', context, value, integerConstant(-1n)), integerConstant(1n)),
);

/** As a float, a power of integers may be a fraction, or be too large for 64 bits. Otherwise it is the exact one. */
function powerAsFloat(
  context: Context,
  base: IntegerValue,
  exponent: IntegerValue,
  exact: Code,
  type: Precision,
): Code {
  const operands = [base, exponent].map((it) => floatCode(context, it, type));
  // A large exponent that is rounded to a float becomes even.
  const rough = variable(
    type,
    [...operands, exponent.code],
    (a, b, n) => `pow(fabs(${a}), ${b}) * (${a} < 0 && (${n} & 1) ? -1 : 1)`,
  );
  const isExact = variable(
    'int',
    [rough, operands[1]],
    (it, n) => `${n} >= 0 && fabs(${it}) < ${floatText(2 ** 62, type)}`,
  );
  return branch(type, isExact, cast(exact, type), rough);
}

function power(name: string, context: Context, base: NumericValue, exponent: NumericValue): NumericValue {
  if (base.sort === 'integer' && exponent.sort === 'integer' && exponent.range[1] >= 0n) {
    const value = integerPower(base, exponent);
    const isAlwaysExact = exponent.range[0] >= 0n && value.range[1] < 2n ** 63n - 1n;
    if (isAlwaysExact) return value;
    // The branch that is taken for a negative exponent leaves the exact power alone, which so cannot fault.
    const exact = integerPower(base, { ...exponent, range: [0n, exponent.range[1]] }).code;
    return { ...value, known: undefined, asFloat: (type) => powerAsFloat(context, base, exponent, exact, type) };
  }
  if (exponent.known?.kind === 'constant' && exponent.known.value === 2)
    return floatOperation(context, [base, exponent], (it) => `${it} * ${it}`);
  return name === 'pow' ? ofFloats(name, context, base, exponent) : withCount(name, context, base, exponent);
}

/** A function of a float and an int. */
function withCount(name: string, context: Context, value: NumericValue, given: NumericValue): NumericValue {
  const count = cutIfQuotient(given);
  const message = [
    `in the ${context.written.name}, ${context.textOf(context.part)} needs an integer as its second argument, and has `,
    '',
  ];
  const of = count.sort === 'float' ? count.known : undefined;
  const known = of && hostOperation({ kind: 'required', of, is: 'whole', message });
  const times = toInteger(context, { ...count, known }, 'int', { clamps: true }).code;
  const float = floatOperation(context, [value], (it) => it);
  let code = variable(float.type, [float.code, times], (a, n) => `${name}(${a}, ${n})`);
  // A NaN would count as 0.
  if (count.sort === 'float' && !known)
    code = variable(float.type, [code, count.code], (it, n) => `${n} != ${n} ? (${float.type})${n} : ${it}`);
  return { ...float, code, needsDouble: false, isOfIntegers: name === 'pown' && float.isOfIntegers === true };
}

define('pow', 2, power);
define('pown', 2, (name, context, base, count) =>
  power(name, context, base, count.sort === 'float' ? cutIfQuotient(count) : count),
);
define('ldexp rootn', 2, withCount);

const ROUNDINGS: Readonly<Record<string, Rounding>> = { _rte: 'rint', _rtp: 'ceil', _rtn: 'floor' };

function conversion(name: string): BuiltIn | undefined {
  const [, word = '', saturates, rounding = ''] = /^convert_([a-z]+)(_sat)?(_rt[ezpn])?$/.exec(name) ?? [];
  const type = scalarNamed(word);
  if (!type || (isFloatScalar(type) && (saturates || rounding))) return undefined;
  const options = { clamps: saturates !== undefined, round: ROUNDINGS[rounding] };
  return { count: 1, apply: (context, value) => castTo(context, value, type, options) };
}

export function builtInNamed(name: string): BuiltIn | undefined {
  return BUILT_INS.get(name) ?? conversion(name);
}
