// The OpenCL C that typing makes: a graph of small pieces, each of which has one type and is defined for every operand.

import type { FloatScalar } from './element-types.js';
import type { Given, HostValue } from './host-values.js';

export type { Given };

/** What can go wrong on the device. The index in this list, from 1, is a part of a flag's code. */
export const FAULTS = [
  'divided an integer by zero',
  'used an index that is out of range',
  'raised an integer to a negative power',
  'gave a key that is out of range',
  'has an integer past 2^24 that needs doubles, which the device lacks (to round it, write (float)n, or an f after a literal)',
] as const;
export type Fault = (typeof FAULTS)[number];

/** An element's coordinate on one axis, or its index in row-major order among all the axes, or among the reduced ones. */
export type Position = number | 'all' | 'reduced';

/** `table` is a place in what a call gives. */
export interface TableAxis {
  readonly table: number;
  readonly axis: number;
}

/** Something that the kernel is given. Those with the same key and type are passed once. */
export type Parameter = { readonly key: string } & (
  | { readonly arrayAt: number }
  | { readonly position: Position }
  /** A pointer to a table's first element. */
  | { readonly tableAt: number }
  | { readonly value: HostValue }
  /** The end of an index, but no more than `most`. */
  | { readonly sizeOf: TableAxis | 'keys'; readonly most: number }
  | { readonly strideOf: TableAxis }
);

interface Piece {
  /** The type in OpenCL C. Only a piece that is written in place can lack one. */
  readonly type: string | undefined;
  readonly operands: readonly Code[];
  /** Whether it, or an operand, must run only in a branch that is taken. */
  readonly isRisky: boolean;
}

export type Code = Piece &
  (
    | { readonly form: 'inPlace' | 'variable'; readonly write: Write }
    /** Its operands are a condition and two branches. */
    | { readonly form: 'branch' }
    /** Its first operand, unless the second is true, which is a fault. It is then the third. */
    | { readonly form: 'check'; readonly fault: Fault }
    | { readonly form: 'parameter'; readonly parameter: Parameter }
  );

/** Gives the text from that of the operands, each of which is a name or is in brackets. */
export type Write = (...operands: string[]) => string;

const hasRisk = (operands: readonly Code[]): boolean => operands.some(({ isRisky }) => isRisky);

/** A piece with a variable of its own, which keeps the nesting of the program shallow. */
export function variable(type: string, operands: readonly Code[], write: Write): Code {
  return { form: 'variable', type, operands, write, isRisky: hasRisk(operands) };
}

export function inPlace(type: string | undefined, text: string): Code {
  return { form: 'inPlace', type, operands: [], write: () => text, isRisky: false };
}

/** A piece that is the compiler's business, and may do anything. */
export function passedThrough(operands: readonly Code[], write: Write): Code {
  return { form: 'inPlace', type: undefined, operands, write, isRisky: true };
}

export function branch(type: string, condition: Code, yes: Code, no: Code): Code {
  const operands = [condition, yes, no];
  return { form: 'branch', type, operands, isRisky: hasRisk(operands) };
}

export function check(value: Code, isWrong: Code, fault: Fault, instead: string): Code {
  return {
    form: 'check',
    type: value.type,
    operands: [value, isWrong, inPlace(value.type, instead)],
    fault,
    isRisky: true,
  };
}

export function parameter(type: string, parameter: Parameter): Code {
  return { form: 'parameter', type, operands: [], parameter, isRisky: false };
}

/** A literal if it is constant, and otherwise an argument of the kernel. */
export function fromHost(type: string, value: HostValue): Code {
  if (value.kind !== 'constant') return parameter(type, { key: value.key, value });
  const isFloat = type === 'float' || type === 'double';
  return inPlace(type, isFloat ? literalText(Number(value.value), type) : integerText(BigInt(value.value), type));
}

/** The same value, with the checks that `other` makes. */
export function alongWith(code: Code, other: Code): Code {
  return variable(code.type as string, [code, other], (it) => it);
}

/** C's own conversion, which is only for those that are defined for every value. */
export function cast(code: Code, type: string): Code {
  return code.type === type ? code : variable(type, [code], (value) => `(${type})${value}`);
}

export function integerText(value: bigint, type: string): string {
  // The least long has no literal of its own.
  return `((${type})${value < 0n ? `(${value + 1n}L - 1)` : `${value}UL`})`;
}

export function floatText(given: number, type: Exclude<FloatScalar, 'half'>): string {
  const value = type === 'float' ? Math.fround(given) : given;
  const sign = value < 0 || Object.is(value, -0) ? '-' : '';
  if (Number.isFinite(value)) return `(${sign}${Math.abs(value).toExponential()}${type === 'float' ? 'f' : ''})`;
  return `((${type})${sign}as_float(${Number.isNaN(value) ? '0x7fc00000' : '0x7f800000'}))`;
}

/**
 * A user's literal. PoCL's functions cast their operand to an `int` on the way, which its compiler takes as undefined if it
 * knows that the operand does not fit. So such a literal's bits are joined with a zero that only a launch knows.
 */
export function literalText(value: number, type: Exclude<FloatScalar, 'half'>): string {
  if (Math.abs(value) < 2 ** 30) return floatText(value, type);
  // A NaN that was computed may have any sign.
  const plain = [Number.isNaN(value) ? NaN : value];
  const bits =
    type === 'float'
      ? `${new Uint32Array(Float32Array.from(plain).buffer)[0]}U`
      : `${new BigUint64Array(Float64Array.from(plain).buffer)[0]}UL`;
  return `(as_${type}(${bits} | get_work_dim() >> 2))`;
}
