// Complex numbers. Each is two floats, whose types follow the rules for any others.

import { alongWith, branch, variable, type Code } from './code.js';
import type { Context } from './context.js';
import { complexScalar } from './element-types.js';
import {
  commonType,
  compareFloats,
  floatArithmetic,
  floatOperation,
  negateFloat,
  toCommon,
  weakFloat,
  type CommonType,
} from './floats.js';
import { PREFIX } from './emit.js';
import { hostConstant } from './host-values.js';
import {
  flowOf,
  NO_FLOW,
  truthValue,
  type AnyNumber,
  type ComplexValue,
  type FloatValue,
  type Flow,
  type NumericValue,
  type Precision,
} from './values.js';

export function complexOf(re: FloatValue, im: FloatValue): ComplexValue {
  return { sort: 'complex', re, im, flow: flowOf(re, im) };
}

/** A real number as a part of a complex one, in the precision that it has beside `others`. */
function asPart(context: Context, value: NumericValue, ...others: AnyNumber[]): FloatValue {
  if (value.sort === 'float') return value;
  if (value.known) return weakFloat(context, value.known, value.flow);
  return floatOperation(context, [value], (it) => it, commonTypeOfAll(context, value, ...others));
}

function asComplex(context: Context, value: AnyNumber, ...others: AnyNumber[]): ComplexValue {
  if (value.sort === 'complex') return value;
  return complexOf(asPart(context, value, ...others), weakFloat(context, hostConstant(0), NO_FLOW));
}

const partsOf = (value: AnyNumber): NumericValue[] => (value.sort === 'complex' ? [value.re, value.im] : [value]);

export const commonTypeOfAll = (context: Context, ...values: AnyNumber[]): CommonType =>
  commonType(context, values.flatMap(partsOf));

/** The value as a kernel holds it: a vector of two. */
export function packed(context: Context, value: AnyNumber, common: CommonType): Code {
  const { type } = common;
  const parts = partsOf(value).map((it) => toCommon(context, it, common));
  return variable(complexScalar(type), parts, (x, y = '0') => `(${complexScalar(type)})(${x}, ${y})`);
}

export function unpacked(code: Code, type: Precision, flow: Flow, isWeak = false): ComplexValue {
  const part = (lane: string): FloatValue => ({
    sort: 'float',
    type,
    code: variable(type, [code], (it) => `${it}.${lane}`),
    flow,
    isWeak,
  });
  return complexOf(part('x'), part('y'));
}

/** Packs the operands in one precision, and unpacks what `combine` makes of them. */
function whole(
  context: Context,
  operands: readonly AnyNumber[],
  combine: (type: Precision, codes: Code[]) => Code,
): ComplexValue {
  const common = commonTypeOfAll(context, ...operands);
  const { type } = common;
  const parts = operands.flatMap(partsOf);
  const codes = operands.map((it) => packed(context, it, common));
  const isWeak = parts.every((it) => it.isWeak);
  return unpacked(combine(type, codes), type, flowOf(...parts), isWeak);
}

/** Calls a function of `ops/complex.cl`. */
function called(context: Context, name: string, ...operands: AnyNumber[]): ComplexValue {
  return whole(context, operands, (type, codes) =>
    variable(complexScalar(type), codes, (...texts) => `${PREFIX}${name}_${type}2(${texts.join(', ')})`),
  );
}

export function refuseComplex(context: Context): never {
  throw context.refusal('takes no complex number; use its real(z), imag(z) or abs(z)');
}

export function unaryComplex(context: Context, operator: string, z: ComplexValue): AnyNumber {
  if (operator === '+') return z;
  return operator === '-' ? complexOf(negateFloat(context, z.re), negateFloat(context, z.im)) : refuseComplex(context);
}

/** One of the two is complex. */
export function binaryComplex(context: Context, operator: string, a: AnyNumber, b: AnyNumber): AnyNumber {
  const apply = (sign: string, left: NumericValue, right: NumericValue): FloatValue =>
    floatArithmetic(context, sign, left, right);
  if (operator === '*' && a.sort !== 'complex') return binaryComplex(context, operator, b, a);
  const [x, y] = [a, b].map((it) => asComplex(context, it, a, b));
  if (b.sort !== 'complex' && /^[*/]$/.test(operator))
    return complexOf(apply(operator, x.re, b), apply(operator, x.im, b));
  switch (operator) {
    case '+':
    case '-':
      return complexOf(apply(operator, x.re, y.re), apply(operator, x.im, y.im));
    case '*':
      return complexOf(
        apply('-', apply('*', x.re, y.re), apply('*', x.im, y.im)),
        apply('+', apply('*', x.re, y.im), apply('*', x.im, y.re)),
      );
    case '/':
      return called(context, 'divide', a, b);
    case '==':
    case '!=': {
      const tests = (['re', 'im'] as const).map((part) => compareFloats(context, operator, x[part], y[part]));
      return truthValue(variable('int', tests, (re, im) => `${re} ${operator === '==' ? '&&' : '||'} ${im}`));
    }
    default:
      return refuseComplex(context);
  }
}

export function chooseComplex(context: Context, condition: Code, yes: AnyNumber, no: AnyNumber): ComplexValue {
  return whole(context, [yes, no], (type, codes) => branch(complexScalar(type), condition, codes[0], codes[1]));
}

/** A fault follows from the text, so the part that is dropped is still checked. */
function onlyPart(kept: FloatValue, dropped: FloatValue): FloatValue {
  const code = dropped.code.isRisky ? alongWith(kept.code, dropped.code) : undefined;
  return { ...kept, ...(code && { code, known: undefined, asFloat: undefined }), quotient: undefined };
}

type OfComplex = (context: Context, z: ComplexValue) => AnyNumber;

const FUNCTIONS: Readonly<Record<string, OfComplex | undefined>> = {
  real: (_, { re, im }) => onlyPart(re, im),
  imag: (_, { re, im }) => onlyPart(im, re),
  conj: (context, { re, im }) => complexOf(re, negateFloat(context, im)),
  arg: (context, { re, im }) => floatOperation(context, [im, re], (y, x) => `atan2(${y}, ${x})`),
  abs: (context, { re, im }) => floatOperation(context, [re, im], (x, y) => `hypot(${x}, ${y})`),
  exp: (context, z) => called(context, 'exp', z),
  log: (context, z) => called(context, 'log', z),
  sqrt: (context, z) => called(context, 'sqrt', z),
};

export function callComplex(context: Context, name: string, args: readonly AnyNumber[]): AnyNumber {
  const count = name === 'complex' || name === 'pow' ? 2 : 1;
  const apply = Object.hasOwn(FUNCTIONS, name) ? FUNCTIONS[name] : undefined;
  if (!apply && count === 1) return refuseComplex(context);
  if (args.length !== count) throw context.refusal(`must have ${count} argument${count > 1 ? 's' : ''}`);
  const [first, second] = args;
  if (name === 'pow') return called(context, 'pow', first, second);
  if (first.sort !== 'complex' && /^(conj|real)$/.test(name)) return first;
  const value = apply?.(context, asComplex(context, first));
  if (value) return value.sort === 'float' ? { ...value, isOfIntegers: false } : value;
  if (first.sort === 'complex' || second.sort === 'complex') return refuseComplex(context);
  return complexOf(asPart(context, first, second), asPart(context, second, first));
}

/** The functions that OpenCL C lacks, and so a preamble may have for purposes of its own. */
export const isComplexFunction = (name: string): boolean => /^(complex|real|imag|conj|arg)$/.test(name);
