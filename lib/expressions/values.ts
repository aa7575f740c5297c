// What typing knows of each part of an expression.

import { variable, type Code } from './code.js';
import type { ElementType, IntegerScalar, RealScalar } from './element-types.js';
import type { HostValue } from './host-values.js';
import { hull, limit, RANGES, type Range } from './ranges.js';

/** A type that floats are computed in. */
export type Precision = 'float' | 'double';

/** What has flowed into a value. A condition, a shift's count and an index do not flow. */
export interface Flow {
  /** The types of the arrays, or of a complex one's parts. */
  readonly arrays: readonly ElementType[];
  /** The range of the integers themselves, without the growth that arithmetic brings. An array's type must hold it. */
  readonly span: Range | undefined;
  /** Whether a JavaScript number has, which makes a division of it a true one. */
  readonly hasNumber: boolean;
  /** C's division of two integers, whose fraction may have been meant: its text, and that of the true division. */
  readonly division?: { readonly text: string; readonly trueText: string } | undefined;
}

interface Numeric {
  readonly code: Code;
  readonly flow: Flow;
  /** A weak value takes the type of the operand that it meets, as in NumPy's NEP 50. */
  readonly isWeak?: boolean;
  /** Set if it comes from literals and JavaScript numbers alone. */
  readonly known?: HostValue | undefined;
  /** A better way to a float than converting `code`. */
  readonly asFloat?: ((type: Precision) => Code) | undefined;
}

/**
 * How an integer's arithmetic goes. `uint` and `ulong` wrap. The rest are exact to 64 bits, and differ in what they do on
 * meeting a `uint`: a `natural`, which is never negative, joins it, and the other two stay exact. `int` is what C would
 * compute in 32 bits.
 */
export type IntegerKind = 'natural' | 'int' | 'long' | 'uint' | 'ulong';

export interface IntegerValue extends Numeric {
  readonly sort: 'integer';
  readonly kind: IntegerKind;
  readonly range: Range;
  /** The type of an input or a cast, which a function that is passed through may depend on. */
  readonly declared?: IntegerScalar | undefined;
  /** Set where C's own rule holds for a `uint` that meets an `int`: for a literal with a `u`, and for a foreign value. */
  readonly followsC?: boolean;
  /** Set where it is exact, and C would have wrapped it in this type. A use that shows the difference is refused. */
  readonly wrapsInC?: 'int' | 'uint' | undefined;
}

export interface FloatValue extends Numeric {
  readonly sort: 'float';
  /** For a weak value, the widest that the device has. */
  readonly type: Precision;
  /** It is an element of halves. */
  readonly isHalf?: boolean;
  /** It is weak, and too large or too small for a float. */
  readonly needsDouble?: boolean;
  /** It would be a double, if the device had them. */
  readonly lacksDouble?: boolean;
  /** Only JavaScript numbers and their quotients keep it from being an integer. */
  readonly isOfIntegers?: boolean;
  /** Set for a quotient of such values: the same, cut toward zero. One that `isExact` divides two integers. */
  readonly quotient?: { readonly isExact: boolean; readonly cut: (type: IntegerScalar) => IntegerValue } | undefined;
}

export interface ComplexValue {
  readonly sort: 'complex';
  readonly re: FloatValue;
  readonly im: FloatValue;
  readonly flow: Flow;
}

/** A vector, a struct, a pointer or an array, which only the compiler understands. */
export interface ForeignValue {
  readonly sort: 'foreign';
  readonly code: Code;
  readonly flow: Flow;
  readonly vector?: { readonly scalar: RealScalar; readonly lanes: number };
  /** The compiler has not said what it is. */
  readonly isUnknown?: boolean;
}

export type NumericValue = IntegerValue | FloatValue;
export type AnyNumber = NumericValue | ComplexValue;
export type Value = NumericValue | ForeignValue;

export const NO_FLOW: Flow = { arrays: [], span: undefined, hasNumber: false };

export function flowOf(...values: Value[]): Flow {
  const flows = values.map(({ flow }) => flow);
  const spans = flows.flatMap(({ span }) => (span ? [span] : []));
  return {
    arrays: [...new Set(flows.flatMap(({ arrays }) => arrays))],
    span: spans.length > 0 ? hull(...spans) : undefined,
    hasNumber: flows.some(({ hasNumber }) => hasNumber),
    division: flows.find(({ division }) => division)?.division,
  };
}

/** For an operator that makes values smaller, such as `%`. */
export function narrowed(flow: Flow, range: Range): Flow {
  return { ...flow, span: flow.span && limit(flow.span, range) };
}

const KINDS: Readonly<Record<IntegerScalar, IntegerKind>> = {
  uchar: 'natural',
  ushort: 'natural',
  char: 'int',
  short: 'int',
  int: 'int',
  uint: 'uint',
  long: 'long',
  ulong: 'ulong',
};

/** An integer of a type that the user chose. */
export function declaredInteger(type: IntegerScalar, code: Code, flow: Flow, range = RANGES[type]): IntegerValue {
  // Rusticl 22.3 crashes where it sees that a char is compared with a constant and chosen. Others see through this.
  const held = type === 'char' ? variable('int', [code], (it) => `((uchar)${it} ^ 128) - 128`) : code;
  return { sort: 'integer', kind: KINDS[type], declared: type, code: held, range, flow };
}

export const isOfIntegers = (value: NumericValue): boolean => value.sort === 'integer' || value.isOfIntegers === true;

/** For a use that takes an integer, if it is given one. */
export function cutIfQuotient(value: NumericValue): NumericValue {
  if (value.sort === 'float') return value.quotient?.cut('long') ?? value;
  return { ...value, flow: { ...value.flow, division: undefined } };
}

export function truthValue(code: Code): IntegerValue {
  return { sort: 'integer', kind: 'natural', code, range: [0n, 1n], flow: { ...NO_FLOW, span: [0n, 1n] } };
}
