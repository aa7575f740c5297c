// Conversions to a type that is asked for: by a cast, or by the array that a value is stored in.

import { cast, floatText, fromHost, integerText, variable, type Code } from './code.js';
import { packed } from './complex.js';
import type { Context } from './context.js';
import {
  isComplexScalar,
  isFloatScalar,
  partOf,
  shortSpelling,
  type ElementType,
  type IntegerScalar,
  type Scalar,
} from './element-types.js';
import { knownAs, toFloat, withUnits } from './floats.js';
import { hostOperation, type Rounding } from './host-values.js';
import { extremeInteger, integerConstant } from './integers.js';
import { isWithin, RANGES, typeHolding, wrapped } from './ranges.js';
import {
  declaredInteger,
  type AnyNumber,
  type FloatValue,
  type IntegerValue,
  type NumericValue,
  type Precision,
} from './values.js';

/** Whether a value is other than zero, as 0 or 1. */
export function truthOf(context: Context, value: AnyNumber): Code {
  context.refuseDivisionForFloats(value);
  if (value.sort === 'complex')
    return variable('int', [value.re.code, value.im.code], (x, y) => `${x} != 0 || ${y} != 0`);
  if (value.sort === 'integer' && value.range[0] === 0n && value.range[1] === 1n) return cast(value.code, 'int');
  return variable('int', [value.code], (it) => `${it} != 0`);
}

/** C leaves a float that does not fit undefined. Here it saturates, and NaN is 0. */
function saturate(value: FloatValue, type: IntegerScalar, round?: Rounding): Code {
  const { type: from, known } = value;
  if (known) return fromHost(type, hostOperation({ kind: 'integer', of: known, type, round: round ?? 'trunc' }));
  const [least, greatest] = RANGES[type];
  const code = withUnits(value, RANGES[type]);
  const rounded = round ? variable(from, [code], (it) => `${round}(${it})`) : code;
  // Rusticl 22.3 crashes if this is done straight to a char.
  const wide = typeHolding(RANGES[type]) as IntegerScalar;
  const low = (it: string): string => `${it} <= ${floatText(Number(least), from)} ? ${integerText(least, wide)}`;
  const high = (it: string): string =>
    `${it} >= ${floatText(Number(greatest + 1n), from)} ? ${integerText(greatest, wide)}`;
  return cast(
    variable(wide, [rounded], (it) => `${it} != ${it} ? 0 : ${low(it)} : ${high(it)} : (${wide})${it}`),
    type,
  );
}

export interface ConversionOptions {
  /** An integer that does not fit is clamped, where it would wrap. */
  readonly clamps?: boolean;
  /** The function that rounds a float first. Without one it is cut toward zero. */
  readonly round?: Rounding | undefined;
}

/** As a `Uint8ClampedArray` stores. */
export const CLAMPED: ConversionOptions = { clamps: true, round: 'rint' };

export function toInteger(
  context: Context,
  value: NumericValue,
  type: IntegerScalar,
  { clamps, round }: ConversionOptions = {},
): IntegerValue {
  const flow = { arrays: value.flow.arrays, span: RANGES[type], hasNumber: false };
  if (value.sort === 'float' && value.quotient && !round)
    return toInteger(context, value.quotient.cut(type), type, { clamps: true });
  if (value.sort === 'float') return declaredInteger(type, saturate(value, type, round), flow);
  const [least, greatest] = RANGES[type].map(integerConstant);
  const { code, range } =
    clamps && !isWithin(value.range, RANGES[type])
      ? extremeInteger(context, 'min', extremeInteger(context, 'max', value, least), greatest)
      : value;
  return declaredInteger(type, cast(code, type), flow, wrapped(range, type));
}

/** A cast, or one of the `convert_` functions. */
export function castTo(
  context: Context,
  value: NumericValue,
  type: IntegerScalar | Precision,
  options?: ConversionOptions,
): NumericValue {
  if (!isFloatScalar(type)) return toInteger(context, value, type, options);
  const flow = { ...value.flow, hasNumber: false };
  return { sort: 'float', type, code: toFloat(context, value, type), flow };
}

/**
 * A float that rounds to the same half as the value does. A double's last bit is made odd if anything was lost, so that
 * the second rounding cannot take it for a tie.
 */
function forHalf(context: Context, value: NumericValue): Code {
  const nearest = toFloat(context, value, 'float');
  if (value.known)
    return knownAs(context, hostOperation({ kind: 'half', of: value.known, staysFinite: false }), 'float');
  if (value.sort === 'integer' || value.type === 'float') return nearest;
  const operands = [cast(value.code, 'float'), value.code];
  return variable('float', operands, (single, double) => {
    const towardZero = `as_uint(${single}) - (fabs((double)${single}) > fabs(${double}))`;
    return `(double)${single} == ${double} || ${double} != ${double} ? ${single} : as_float((${towardZero}) | 1)`;
  });
}

/** The value as a kernel holds an element of this type, rounded once. */
export function toElement(
  context: Context,
  value: AnyNumber,
  { scalar, isClamped }: Pick<ElementType, 'scalar' | 'isClamped'>,
): Code {
  if (isComplexScalar(scalar)) return packed(context, value, { type: partOf(scalar) });
  if (value.sort === 'complex')
    throw context.refusal('is complex, and the result is not; take its real(z), imag(z) or abs(z)');
  if (scalar === 'half') return forHalf(context, value);
  if (isFloatScalar(scalar)) return toFloat(context, value, scalar);
  return toInteger(context, value, scalar, isClamped ? CLAMPED : {}).code;
}

const OTHER_NAMES: Readonly<Record<string, Scalar>> = {
  size_t: 'ulong',
  uintptr_t: 'ulong',
  ptrdiff_t: 'long',
  intptr_t: 'long',
};

/** The scalar with this name in any of C's spellings. Halves need an extension, and so are left to the compiler. */
export function scalarNamed(spelling: string): IntegerScalar | Precision | undefined {
  const name = shortSpelling(spelling.replace(/\b(const|volatile)\b/g, '').trim());
  const scalar = Object.hasOwn(OTHER_NAMES, name) ? OTHER_NAMES[name] : name;
  return Object.hasOwn(RANGES, scalar) || scalar === 'float' || scalar === 'double'
    ? (scalar as IntegerScalar | Precision)
    : undefined;
}
