// Chooses the rule for each of C's operators, by its operands.

import { branch, check, floatText, inPlace, variable, type Code } from './code.js';
import { binaryComplex, chooseComplex, refuseComplex, unaryComplex } from './complex.js';
import type { Context } from './context.js';
import { toInteger, truthOf } from './convert.js';
import type { IntegerScalar } from './element-types.js';
import { chooseAsFloat, chooseFloat, compareFloats, floatArithmetic, floatCode, negateFloat } from './floats.js';
import {
  arithmetic,
  bitwise,
  chooseInteger,
  compareIntegers,
  divide,
  integerConstant,
  invert,
  isUnsigned,
  negate,
  shift,
} from './integers.js';
import type { ChainLink } from './parse.js';
import { includes, magnitude, onlyValue, RANGES } from './ranges.js';
import {
  cutIfQuotient,
  isOfIntegers,
  truthValue,
  type FloatValue,
  type AnyNumber,
  type IntegerValue,
  type NumericValue,
  type Precision,
} from './values.js';

export function asInteger(context: Context, given: AnyNumber): IntegerValue {
  if (given.sort === 'complex') return refuseComplex(context);
  const value = cutIfQuotient(given);
  if (value.sort === 'integer') return value;
  const hint = value.isOfIntegers ? ', or cast each quotient of a JavaScript number in it, as in (int)(i / k)' : '';
  throw context.refusal(`needs an integer, and has a float; cast it, as in (int)x${hint}`);
}

/** Taken as a float, arithmetic on numbers or on a power may pass 64 bits. Below that it stays exact. */
function withFloat(
  context: Context,
  operator: string,
  a: IntegerValue,
  b: IntegerValue,
  value: IntegerValue,
): IntegerValue {
  // Other unsigned arithmetic is meant to wrap.
  const hasUnsignedPower = [a, b].some((it) => it.kind === 'ulong' && it.asFloat && !it.isWeak);
  const mayPass = hasUnsignedPower || (!isUnsigned(value.kind) && magnitude(value.range) >= RANGES.long[1]);
  if (value.known || !mayPass || !(value.isWeak || a.asFloat || b.asFloat)) return value;
  const asFloat = (type: Precision): Code => {
    const { widest } = context;
    const operands = [a, b].map((it) => floatCode(context, it, widest));
    const rough = variable(widest, operands, (left, right) => `${left} ${operator} ${right}`);
    const choice = (it: string, exact: string): string =>
      `fabs(${it}) < ${floatText(2 ** 62, widest)} ? (${type})(long)${exact} : (${type})${it}`;
    return variable(type, [rough, value.code], choice);
  };
  return { ...value, asFloat };
}

export function unary(context: Context, operator: string, value: AnyNumber): AnyNumber {
  if (operator === '!') return truthValue(variable('int', [truthOf(context, value)], (it) => `!${it}`));
  if (value.sort === 'complex') return unaryComplex(context, operator, value);
  if (operator === '~') return invert(asInteger(context, value));
  if (value.sort === 'float') return operator === '-' ? negateFloat(context, value) : value;
  return operator === '-'
    ? withFloat(context, '-', integerConstant(0n), value, negate(context, value))
    : { ...value, declared: undefined };
}

/** `&&` and `||`. A second operand that can do no harm is computed in any case, which spares a branch. */
function logical(operator: string, a: Code, b: Code): Code {
  if (!b.isRisky) return variable('int', [a, b], (left, right) => `${left} ${operator[0]} ${right}`);
  return operator === '&&' ? branch('int', a, b, inPlace('int', '0')) : branch('int', a, inPlace('int', '1'), b);
}

/** C's division. It is noted in the flow, so that a use as a float can be refused. */
function integerQuotient(context: Context, link: ChainLink, a: IntegerValue, b: IntegerValue): IntegerValue {
  const value = divide(context, '/', a, b);
  const dividend = onlyValue(a.range);
  const divisor = onlyValue(b.range);
  if (divisor === 1n || (dividend !== undefined && divisor && dividend % divisor === 0n)) return value;
  const text = context.textOf(context.part);
  const trueText = /^[1-9]\d*$/.test(context.textOf(link.operand)) ? `${text}.0` : `1.0 * ${text}`;
  return { ...value, flow: { ...value.flow, division: value.flow.division ?? { text, trueText } } };
}

/** Cuts a quotient that has a fraction among its operands. A zero divisor is a fault, as it is between integers. */
function cutFraction(context: Context, value: FloatValue, divisor: NumericValue, type: IntegerScalar): IntegerValue {
  const cut = toInteger(context, value, type);
  // A JavaScript number that is 0 is an integer.
  if (divisor.sort === 'integer' ? !includes(divisor.range, 0n) : divisor.known?.kind === 'input') return cut;
  const isZero = variable('int', [divisor.code], (it) => `${it} == 0`);
  return { ...cut, code: check(cut.code, isZero, 'divided an integer by zero', '0') };
}

/** A true division. With a JavaScript number and no floats among its operands, it can also be cut to an integer. */
function trueQuotient(context: Context, a: NumericValue, b: NumericValue): FloatValue {
  const value = floatArithmetic(context, '/', a, b);
  if (!value.isOfIntegers || !value.flow.hasNumber) return value;
  // To cut the first quotient of i / w / h as well changes nothing.
  const isExact = b.sort === 'integer' && (a.sort === 'integer' || a.quotient?.isExact === true);
  const cut = (type: IntegerScalar): IntegerValue => {
    const whole = isExact ? divide(context, '/', asInteger(context, a), b) : cutFraction(context, value, b, type);
    const span = isExact ? whole.flow.span : a.flow.span;
    return { ...whole, declared: undefined, flow: { ...whole.flow, span, hasNumber: false } };
  };
  return { ...value, quotient: { isExact, cut } };
}

/** Beside a float it is `fmod`, which is no use as an integer. */
function remainder(context: Context, ...operands: NumericValue[]): NumericValue {
  const [a, b] = operands.every(isOfIntegers) ? operands.map(cutIfQuotient) : operands;
  if (a.sort === 'integer' && b.sort === 'integer') return divide(context, '%', a, b);
  return floatArithmetic(context, '%', a, b);
}

export function binary(context: Context, link: ChainLink, a: AnyNumber, b: AnyNumber): AnyNumber {
  const { operator } = link;
  if (operator === '&&' || operator === '||')
    return truthValue(logical(operator, truthOf(context, a), truthOf(context, b)));
  if (a.sort === 'complex' || b.sort === 'complex') return binaryComplex(context, operator, a, b);
  if (/^[&|^]$/.test(operator)) return bitwise(operator, asInteger(context, a), asInteger(context, b));
  if (operator === '<<' || operator === '>>')
    return shift(context, operator, asInteger(context, a), asInteger(context, b));
  if (operator === '%') return remainder(context, a, b);
  const areIntegers = a.sort === 'integer' && b.sort === 'integer';
  if (operator === '/') {
    const hasNumber = a.flow.hasNumber || b.flow.hasNumber;
    return areIntegers && !hasNumber ? integerQuotient(context, link, a, b) : trueQuotient(context, a, b);
  }
  if (/[<>=]/.test(operator)) {
    if (!areIntegers) return truthValue(compareFloats(context, operator, a, b));
    for (const operand of [a, b]) context.refuseDivisionForFloats(operand);
    return truthValue(compareIntegers(context, operator, a, b));
  }
  if (!areIntegers) return floatArithmetic(context, operator, a, b);
  return withFloat(context, operator, a, b, arithmetic(context, operator, a, b));
}

export function choose(context: Context, condition: Code, yes: AnyNumber, no: AnyNumber): AnyNumber {
  if (yes.sort === 'complex' || no.sort === 'complex') return chooseComplex(context, condition, yes, no);
  if (yes.sort === 'float' || no.sort === 'float') return chooseFloat(context, condition, yes, no);
  const value = chooseInteger(condition, yes, no);
  const hasBetterFloat = value.isWeak || yes.asFloat || no.asFloat;
  return hasBetterFloat ? { ...value, asFloat: chooseAsFloat(context, condition, yes, no) } : value;
}
