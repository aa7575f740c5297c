// The types in which reductions and scans work, and their operators.

import { current } from '../errors/errors.js';
import type { Code } from './code.js';
import { commonTypeOfAll } from './complex.js';
import type { Context, Goal } from './context.js';
import { CLAMPED, toElement, toInteger } from './convert.js';
import {
  complexScalar,
  heldAs,
  isComplexScalar,
  isFloatScalar,
  isIntegerScalar,
  type ElementType,
  type IntegerScalar,
  type Scalar,
} from './element-types.js';
import { PREFIX } from './emit.js';
import type { Input } from './inputs.js';
import { isUnsigned } from './integers.js';
import type { Operator } from './reduce-operator.js';
import { isWithin, magnitude, RANGES } from './ranges.js';
import { naturalType } from './result-type.js';
import { Expression, type Surroundings, type Typed } from './typing.js';
import type { AnyNumber, IntegerValue } from './values.js';

/** The type of a running total. Halves are added as floats. */
export type AccumulatorType = Pick<ElementType, 'scalar' | 'isClamped'>;

export interface TypedOperator {
  readonly combine: Typed<Code>;
  readonly identity: Typed<Code>;
}

const OURS = {
  sum: { combine: 'a + b', identity: '0' },
  min: { combine: 'min(a, b)', identity: 'INFINITY' },
  max: { combine: 'max(a, b)', identity: '-INFINITY' },
};

const held = ({ scalar, isClamped = false }: AccumulatorType): AccumulatorType => ({
  scalar: heldAs(scalar),
  isClamped,
});
const storedIn = ({ scalar }: AccumulatorType): Goal => ({ type: scalar, isStored: true });
const operand = (name: string, { scalar }: AccumulatorType): Input => ({
  form: 'variable',
  name,
  scalar,
  variable: PREFIX + name,
});

function combination(op: Operator, accumulator: AccumulatorType, surroundings: Surroundings): Expression {
  const written = { name: 'combine', text: (typeof op === 'string' ? OURS[op] : op).combine };
  return new Expression(written, [operand('a', accumulator), operand('b', accumulator)], surroundings);
}

/** What `combine` gives for two accumulators of this type. */
function combined(op: Operator, accumulator: AccumulatorType, surroundings: Surroundings): Typed<AnyNumber> {
  return combination(op, accumulator, surroundings).type(
    { ...storedIn(accumulator), isGuess: true },
    (_, value) => value,
  );
}

/** An identity beyond the values' type means that type's end, unless it is a pattern of bits. */
function identityAs(
  context: Context,
  value: AnyNumber,
  combine: string,
  accumulator: AccumulatorType,
  own: Scalar,
): Code {
  if (
    value.sort !== 'integer' ||
    !isIntegerScalar(own) ||
    !isIntegerScalar(accumulator.scalar) ||
    isWithin(value.range, RANGES[own])
  )
    return toElement(context, value, accumulator);
  if (/^\s*[ab]\s*[&|^]\s*[ab]\s*$/.test(combine) || context.written.text.trim().startsWith('~'))
    return toElement(context, toInteger(context, value, own), accumulator);
  const [least, greatest] = RANGES[own];
  if (least === 0n ? value.range[1] < 0n : value.wrapsInC === 'uint' || isUnsigned(value.kind)) {
    const readings = least === 0n ? `0 for the least, or ${greatest} for the greatest` : 'it in decimal, with its sign';
    throw context.refusal(`is no ${own}, as the values are; write ${readings}`);
  }
  return toInteger(context, value, accumulator.scalar, { clamps: true }).code;
}

export function checkOrdered(scalar: Scalar): void {
  if (isIntegerScalar(scalar) || isFloatScalar(scalar)) return;
  throw new TypeError(`${current.call}: complex numbers have no order; use their real parts, or a map of abs(z)`);
}

/** `own` is the type of the values themselves, which may be narrower than that of their accumulator. */
function typeOperator(op: Operator, accumulator: AccumulatorType, own: Scalar, given: Surroundings): TypedOperator {
  if (op === 'min' || op === 'max') checkOrdered(accumulator.scalar);
  // A preamble's macro must not change what `min` means to us.
  const surroundings = typeof op === 'string' ? given.withoutPreamble : given;
  const { combine, identity } = typeof op === 'string' ? OURS[op] : op;
  return {
    combine: combination(op, accumulator, surroundings).type(storedIn(accumulator), (context, value) =>
      toElement(context, value, accumulator),
    ),
    identity: new Expression({ name: 'identity', text: identity }, [], surroundings).type(
      storedIn(accumulator),
      (context, value) => identityAs(context, value, combine, accumulator, own),
    ),
  };
}

export interface Accumulation extends TypedOperator {
  readonly accumulator: AccumulatorType;
  /** Each value, as a accumulator. */
  readonly values: Typed<Code>;
}

export function typeScan(
  op: Operator,
  x: Expression,
  result: ElementType,
  isChosen: boolean,
  surroundings: Surroundings,
): Accumulation {
  const accumulator = held(result);
  if (
    !isChosen &&
    isIntegerScalar(accumulator.scalar) &&
    combined(op, accumulator, surroundings).result.sort === 'float'
  ) {
    throw new TypeError(
      `${current.call}: combine gives fractions, which ${result.name} would cut; give a type, such as { type: Float32Array }`,
    );
  }
  const values = x.type(storedIn(accumulator), (context, value) => toElement(context, value, result));
  return { accumulator, values, ...typeOperator(op, accumulator, accumulator.scalar, surroundings) };
}

const isLong = (scalar: Scalar): boolean => scalar === 'long' || scalar === 'ulong';

const sumType = ({ kind, declared }: IntegerValue): Scalar =>
  isUnsigned(kind) || declared?.startsWith('u') ? 'ulong' : 'long';

/** The type in which nothing of `value` is cut. */
function naturalAccumulator(context: Context, op: Operator, value: AnyNumber, surroundings: Surroundings): Scalar {
  if (value.sort === 'complex') return complexScalar(commonTypeOfAll(context, value).type);
  if (value.sort === 'float') return value.type;
  if (op === 'min' || op === 'max') return value.declared ?? (value.code.type as Scalar);
  if (op === 'sum') return sumType(value);
  const scalar: IntegerScalar = isUnsigned(value.kind) ? value.kind : 'long';
  const { result, foreign } = combined(op, { scalar }, surroundings);
  if (result.sort === 'float') return result.type;
  // A function such as `add_sat` or `rotate` goes by the width of its arguments.
  return foreign && value.declared ? value.declared : scalar;
}

/** The values of a reduction, as they are combined, and the type that they are combined in. */
type Terms = readonly [value: AnyNumber, accumulator: AccumulatorType];

/**
 * The true least or greatest is found, and then saturates. For integers it is the same to convert each first, which
 * gives an empty key the end of the result's type. Floats wait, so that a NaN wins.
 */
function termsOfExtreme(context: Context, given: AnyNumber, result: ElementType): Terms | undefined {
  const { scalar, isClamped } = result;
  if (given.sort === 'complex') return undefined;
  if (!isIntegerScalar(scalar)) return given.sort === 'integer' ? [given, held(result)] : undefined;
  const isInteger = given.sort === 'integer' || (given.quotient !== undefined && !isClamped);
  return isInteger ? [toInteger(context, given, scalar, { clamps: true }), held(result)] : undefined;
}

/** `type` converts each value first, but wraps none. Integers that could pass 64 bits on their way to floats are added as floats. */
function termsOfSum(context: Context, given: AnyNumber, { type, out }: ReductionOptions): Terms | undefined {
  if (out) {
    const mayPass = given.sort === 'integer' && magnitude(given.range) >= RANGES.long[1];
    return mayPass && !isIntegerScalar(out.scalar) ? [given, { scalar: context.widest }] : undefined;
  }
  if (!type) return undefined;
  if (!isIntegerScalar(type.scalar) || isLong(type.scalar) || given.sort === 'complex') return [given, held(type)];
  const isConverted = given.sort === 'float' || type.isClamped;
  const value = isConverted ? toInteger(context, given, type.scalar, type.isClamped ? CLAMPED : {}) : given;
  return [value, { scalar: sumType(value) }];
}

export interface Reduction extends Accumulation {
  /** The type that the result is stored as. */
  readonly result: AccumulatorType;
  /** Makes the stored result of the last accumulator. */
  readonly finish: Typed<Code>;
  /** Whether an awaited result is a bigint. */
  readonly isBig: boolean;
}

export interface ReductionOptions {
  /** The type of the values. */
  readonly type?: ElementType | undefined;
  /** The type of the array that the result is left in. */
  readonly out?: ElementType | undefined;
  /** The result is a new array, and so is no wider than `type`, or than the arrays of floats that it comes from. */
  readonly isNewArray?: boolean;
  /** Floats are added as doubles. */
  readonly addsDoubles?: boolean;
}

export function typeReduction(
  op: Operator,
  expression: Expression,
  options: ReductionOptions,
  surroundings: Surroundings,
): Reduction {
  const { type, out, isNewArray, addsDoubles } = options;
  const isExtreme = op === 'min' || op === 'max';
  const stored = out ?? type;
  if (isExtreme && stored) checkOrdered(stored.scalar);
  const termsOf = (context: Context, value: AnyNumber): Terms | undefined => {
    if (op === 'sum') return termsOfSum(context, value, options);
    // An operator of the user's may depend on its operands' width, so there `out` gives their type too.
    return stored && (isExtreme ? termsOfExtreme(context, value, stored) : [value, held(stored)]);
  };
  const natural = stored ? undefined : naturalType(expression, false);
  const guess = natural?.value.sort === 'complex' ? natural.value.re : natural?.value;
  const scalar = natural?.element?.scalar ?? (guess?.sort === 'float' ? guess.type : 'long');
  const values = expression.type(stored ? storedIn(stored) : { type: scalar, isStored: false }, (context, given) => {
    context.refuseDivisionForFloats(given);
    const terms = termsOf(context, given);
    const [value, usual] = terms ?? [given, { scalar: naturalAccumulator(context, op, given, surroundings) }];
    const widens = (addsDoubles || out?.scalar.startsWith('double')) && usual.scalar.startsWith('float');
    const accumulator: AccumulatorType = widens ? { scalar: usual.scalar === 'float' ? 'double' : 'double2' } : usual;
    const isHalf = terms && stored?.scalar === 'half' && !(op === 'sum' && out);
    const own = (!terms && value.sort === 'integer' && value.declared) || accumulator.scalar;
    return { value, usual, accumulator, own, code: toElement(context, value, isHalf ? stored : accumulator) };
  });
  const { value, usual, accumulator, own, code } = values.result;
  const alike = natural?.element && heldAs(natural.element.scalar) === usual.scalar ? natural.element : usual;
  const result = out ?? (isNewArray ? (type ?? alike) : isExtreme && type ? type : accumulator);
  if (isComplexScalar(accumulator.scalar) && !isComplexScalar(result.scalar))
    throw new TypeError(`${current.call}: the total is complex, and the result is not; give it a complex type`);
  const last = new Expression({ name: 'result', text: 'a' }, [operand('a', accumulator)], surroundings.withoutPreamble);
  const isOfLongs = isIntegerScalar(accumulator.scalar) && value.flow.arrays.some((array) => isLong(array.scalar));
  return {
    accumulator,
    values: { ...values, result: code },
    ...typeOperator(op, accumulator, own, surroundings),
    result,
    finish: last.type(storedIn(result), (context, it) => toElement(context, it, result)),
    isBig: type ? isLong(type.scalar) : isOfLongs,
  };
}
