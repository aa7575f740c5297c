// Numbers that the host works out at each call, from literals and JavaScript numbers. They are plain data.

import { current } from '../errors/errors.js';
import type { IntegerScalar } from './element-types.js';
import { RANGES } from './ranges.js';

/** What a call gave for each input, in the order of their names. */
export type Given = readonly unknown[];

/** Each is named after the function of OpenCL C that does the same. */
const ROUNDINGS = {
  trunc: Math.trunc,
  floor: Math.floor,
  ceil: Math.ceil,
  rint: (value: number): number => (Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value)),
};
export type Rounding = keyof typeof ROUNDINGS;

/** What a number may be required to be. */
const REQUIREMENTS = {
  whole: Number.isInteger,
  float: (value: number): boolean => !Number.isFinite(value) || Number.isFinite(Math.fround(value)),
  /** Past 64 bits, a double would not have kept the units either. */
  floatWithUnits: (value: number): boolean =>
    !(Math.abs(value) > 2 ** 24 && Math.abs(value) < 2 ** 64) || Math.fround(value) === value,
  long: (value: number): boolean => Math.abs(value) < 2 ** 63,
  uint: (value: number): boolean => value >= 0 && value < 2 ** 32,
  ulong: (value: number): boolean => value >= 0 && value < 2 ** 64,
};
export type Requirement = keyof typeof REQUIREMENTS;

type Operation =
  | { readonly kind: '+' | '-' | '*' | '/'; readonly of: HostValue; readonly right: HostValue }
  /** The nearest half. With `staysFinite`, a number that is too large for one is left alone. */
  | { readonly kind: 'half'; readonly of: HostValue; readonly staysFinite: boolean }
  /** Rounded and saturated. NaN is 0. */
  | { readonly kind: 'integer'; readonly of: HostValue; readonly type: IntegerScalar; readonly round: Rounding }
  /** -1, 0, 1 or NaN, as `of` is below, at or above `right`. */
  | { readonly kind: 'order'; readonly of: HostValue; readonly right: HostValue }
  /** The number itself, or else an error whose message has it between each two of these parts. */
  | {
      readonly kind: 'required';
      readonly of: HostValue;
      readonly is: Requirement;
      readonly message: readonly string[];
    };

/** Two with the same key are equal. */
export type HostValue = { readonly key: string } & (
  | { readonly kind: 'constant'; readonly value: number | bigint }
  | { readonly kind: 'input'; readonly at: number }
  | { readonly kind: 'part'; readonly at: number; readonly part: 're' | 'im' }
  | Operation
);

function saturated(value: number, type: IntegerScalar): number | bigint {
  const [least, greatest] = RANGES[type];
  if (value === 0 || Number.isNaN(value)) return 0;
  if (value >= least && value <= greatest) return Number.isSafeInteger(value) ? value : BigInt(value);
  const end = value < 0 ? least : greatest;
  return type.endsWith('long') ? end : Number(end);
}

/** It is a bigint only for an input that is one, or for an integer past 2^53. */
export function evaluate(value: HostValue, given: Given): number | bigint {
  if (value.kind === 'input') return given[value.at] as number | bigint;
  if (value.kind === 'constant') return value.value;
  if (value.kind === 'part') return (given[value.at] as Record<'re' | 'im', number>)[value.part];
  const first = evaluate(value.of, given) as number;
  switch (value.kind) {
    case '+':
      return first + (evaluate(value.right, given) as number);
    case '-':
      return first - (evaluate(value.right, given) as number);
    case '*':
      return first * (evaluate(value.right, given) as number);
    case '/':
      return first / (evaluate(value.right, given) as number);
    case 'half': {
      // Only a runtime that has arrays of halves gets here.
      const half = (Math as unknown as { f16round(it: number): number }).f16round(first);
      return value.staysFinite && !Number.isFinite(half) ? first : half;
    }
    case 'integer':
      return saturated(ROUNDINGS[value.round](first), value.type);
    case 'order': {
      const right = evaluate(value.right, given);
      return Number.isNaN(first) ? first : Number(first > right) - Number(first < right);
    }
    case 'required':
      if (REQUIREMENTS[value.is](first)) return first;
      throw new (value.is === 'whole' ? TypeError : RangeError)(
        `${current.call}: ${value.message.join(String(first))}`,
      );
  }
}

export function hostConstant(value: number | bigint): HostValue {
  return { kind: 'constant', key: Object.is(value, -0) ? '-0' : String(value), value };
}

export const meets = (value: number, requirement: Requirement): boolean => REQUIREMENTS[requirement](value);

/** Constants are folded, unless one fails a requirement, which must throw only if the value is used. */
export function hostOperation(operation: Operation): HostValue {
  const { kind, of } = operation;
  const right = 'right' in operation ? operation.right : undefined;
  const settings = { ...operation, of: undefined, message: undefined };
  const key = right ? `(${of.key} ${kind} ${right.key})` : `${JSON.stringify(settings)} of ${of.key}`;
  const value = { ...operation, key };
  if (of.kind !== 'constant' || (right && right.kind !== 'constant')) return value;
  return kind === 'required' && !meets(Number(of.value), operation.is) ? value : hostConstant(evaluate(value, []));
}

export function hostArithmetic(operator: string, of?: HostValue, right?: HostValue): HostValue | undefined {
  const kind = (['+', '-', '*', '/'] as const).find((it) => it === operator);
  return kind && of && right && hostOperation({ kind, of, right });
}
