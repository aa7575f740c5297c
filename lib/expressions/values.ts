// What typing knows of each part of an expression.

import { variable, type Code, type Given } from './code.js';
import type { ElementType, IntegerScalar, RealScalar } from './element-types.js';
import { hull, limit, RANGES, type Range } from './ranges.js';

/** A type that floats are computed in. */
export type Precision = 'float' | 'double';

/** A division of integers that may yet turn out to have been meant as a true one. */
export interface Quotient {
  /** Its place in the tree. */
  readonly step: object;
  readonly code: Code;
  /** Whether a JavaScript number is among its operands. */
  readonly hasNumber: boolean;
  readonly text: string;
  /** The same as a true division. */
  readonly trueText: string;
}

/** What has flowed into a value. A condition, a shift's count and an index do not flow. */
export interface Flow {
  /** The types of the arrays, or of a complex one's parts. */
  readonly arrays: readonly ElementType[];
  /** The range of the integers themselves, without the growth that arithmetic brings. An array's type must hold it. */
  readonly span: Range | undefined;
  readonly hasNumber: boolean;
  readonly quotients: readonly Quotient[];
}

/** A value that the host can work out from literals and JavaScript numbers. */
export interface Known {
  readonly key: string;
  /** Whether it comes from literals alone. */
  readonly isConstant: boolean;
  readonly compute: (given: Given) => number;
}

interface Numeric {
  readonly code: Code;
  readonly flow: Flow;
  /** A value without a width takes the type of the operand that it meets. */
  readonly isWeak?: boolean;
  readonly known?: Known | undefined;
  /** A better way to a float than converting `code`. */
  readonly asFloat?: ((type: Precision) => Code) | undefined;
  /** It has no width, and is too large or too small for a float. */
  readonly needsDouble?: boolean;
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
  readonly followsC?: 'literal' | 'foreign';
  /**
   * Set where C computes in this type instead, and a program may have counted on that. The two agree in their low 32
   * bits, so only a use that shows more is refused. `long` is set before they can differ, and `wider` after.
   */
  readonly inC?: 'int' | 'uint' | 'long' | 'wider' | undefined;
}

export interface FloatValue extends Numeric {
  readonly sort: 'float';
  /** For a value without a width, the widest that the device has. */
  readonly type: Precision;
  /** It is an element of halves. */
  readonly isHalf?: boolean;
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

export const NO_FLOW: Flow = { arrays: [], span: undefined, hasNumber: false, quotients: [] };

export function flowOf(...values: Value[]): Flow {
  const flows = values.map(({ flow }) => flow);
  const spans = flows.flatMap(({ span }) => (span ? [span] : []));
  return {
    arrays: [...new Set(flows.flatMap(({ arrays }) => arrays))],
    span: spans.length > 0 ? hull(...spans) : undefined,
    hasNumber: flows.some(({ hasNumber }) => hasNumber),
    quotients: flows.flatMap(({ quotients }) => quotients),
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

/** For an operand whose quotients are its result's to settle. */
export const settled = (value: IntegerValue): IntegerValue => ({ ...value, flow: { ...value.flow, quotients: [] } });

export function truthValue(code: Code): IntegerValue {
  return { sort: 'integer', kind: 'natural', code, range: [0n, 1n], flow: { ...NO_FLOW, span: [0n, 1n] } };
}

const ARITHMETIC: Readonly<Record<string, (a: number, b: number) => number>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
};

export function knownConstant(value: number): Known {
  return { key: Object.is(value, -0) ? '-0' : String(value), isConstant: true, compute: () => value };
}

export function knownResult(operator: string, a: Known | undefined, b: Known | undefined): Known | undefined {
  const apply = ARITHMETIC[operator] as (typeof ARITHMETIC)[string] | undefined;
  if (!a || !b || !apply) return undefined;
  if (a.isConstant && b.isConstant) return knownConstant(apply(a.compute([]), b.compute([])));
  const compute = (given: Given): number => apply(a.compute(given), b.compute(given));
  return { key: `(${a.key} ${operator} ${b.key})`, isConstant: false, compute };
}
