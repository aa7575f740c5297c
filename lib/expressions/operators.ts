// Chooses the rule for each of C's operators, by its operands.

import { branch, floatText, inPlace, variable, type Code } from './code.js';
import { binaryComplex, chooseComplex, refuseComplex, unaryComplex } from './complex.js';
import type { Context } from './context.js';
import { truthOf } from './convert.js';
import { chooseAsFloat, chooseFloat, compareFloats, floatArithmetic, negateFloat, toFloat } from './floats.js';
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
import { magnitude, onlyValue, RANGES } from './ranges.js';
import { settled, truthValue, type AnyNumber, type IntegerValue, type NumericValue, type Precision } from './values.js';

export function asInteger(context: Context, value: AnyNumber): IntegerValue {
  if (value.sort === 'complex') return refuseComplex(context);
  if (value.sort === 'integer') return context.settle(value, 'asInteger');
  throw context.refusal('needs an integer, and has a float; cast it, as in (int)x');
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
    const operands = [a, b].map((it) => toFloat(context, settled(it), widest));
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
  if (operator === '~') return invert(context, asInteger(context, value));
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

/** Whether this is C's division or a true one shows only in its use, so until then the result carries the question. */
function quotient(context: Context, link: ChainLink, a: IntegerValue, b: IntegerValue): NumericValue {
  if (context.trueDivisions.has(link)) return floatArithmetic(context, '/', a, b);
  const value = divide(context, '/', a, b);
  const dividend = onlyValue(a.range);
  const divisor = onlyValue(b.range);
  if (divisor === 1n || (dividend !== undefined && divisor && dividend % divisor === 0n)) return value;
  const text = context.textOf(context.part);
  const trueText = /^[1-9]\d*$/.test(context.textOf(link.operand)) ? `${text}.0` : `1.0 * ${text}`;
  const own = { link, code: value.code, text, trueText, hasNumber: value.flow.hasNumber };
  return { ...value, flow: { ...value.flow, quotients: [...value.flow.quotients, own] } };
}

export function binary(context: Context, link: ChainLink, a: AnyNumber, b: AnyNumber): AnyNumber {
  const { operator } = link;
  if (operator === '&&' || operator === '||')
    return truthValue(logical(operator, truthOf(context, a), truthOf(context, b)));
  if (a.sort === 'complex' || b.sort === 'complex') return binaryComplex(context, operator, a, b);
  if (/^[&|^]$/.test(operator)) return bitwise(context, operator, asInteger(context, a), asInteger(context, b));
  if (operator === '<<' || operator === '>>')
    return shift(context, operator, asInteger(context, a), asInteger(context, b));
  const isComparison = /[<>=]/.test(operator);
  if (a.sort === 'float' || b.sort === 'float')
    return isComparison ? truthValue(compareFloats(context, operator, a, b)) : floatArithmetic(context, operator, a, b);
  if (isComparison)
    return truthValue(compareIntegers(context, operator, context.settle(a, 'asItIs'), context.settle(b, 'asItIs')));
  if (operator === '%') return divide(context, operator, asInteger(context, a), asInteger(context, b));
  return operator === '/'
    ? quotient(context, link, a, b)
    : withFloat(context, operator, a, b, arithmetic(context, operator, a, b));
}

export function choose(context: Context, condition: Code, yes: AnyNumber, no: AnyNumber): AnyNumber {
  if (yes.sort === 'complex' || no.sort === 'complex') return chooseComplex(context, condition, yes, no);
  if (yes.sort === 'float' || no.sort === 'float') return chooseFloat(context, condition, yes, no);
  const value = chooseInteger(context, condition, yes, no);
  // The quotients are the choice's to settle now.
  const [first, second] = [yes, no].map(settled);
  const hasBetterFloat = value.isWeak || yes.asFloat || no.asFloat;
  return hasBetterFloat ? { ...value, asFloat: chooseAsFloat(context, condition, first, second) } : value;
}
