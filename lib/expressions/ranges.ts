// Ranges of integers. They say which width is enough for a value, and whether a division can fault.

import type { IntegerScalar } from './element-types.js';

export type Range = readonly [least: bigint, greatest: bigint];

const signed = (bits: bigint): Range => [-(2n ** (bits - 1n)), 2n ** (bits - 1n) - 1n];
const unsigned = (bits: bigint): Range => [0n, 2n ** bits - 1n];

export const RANGES: Readonly<Record<IntegerScalar, Range>> = {
  char: signed(8n),
  uchar: unsigned(8n),
  short: signed(16n),
  ushort: unsigned(16n),
  int: signed(32n),
  uint: unsigned(32n),
  long: signed(64n),
  ulong: unsigned(64n),
};

/** The integers that each type of float holds without a gap. */
export const EXACT_IN = {
  half: [-(2n ** 11n), 2n ** 11n],
  float: [-(2n ** 24n), 2n ** 24n],
  double: [-(2n ** 53n), 2n ** 53n],
} as const satisfies Record<string, Range>;

export const lesser = (a: bigint, b: bigint): bigint => (a < b ? a : b);
export const greater = (a: bigint, b: bigint): bigint => (a > b ? a : b);

export const isWithin = (inner: Range, outer: Range): boolean => inner[0] >= outer[0] && inner[1] <= outer[1];
export const includes = (range: Range, value: bigint): boolean => range[0] <= value && value <= range[1];
export const magnitude = (range: Range): bigint => greater(-range[0], range[1]);
export const onlyValue = (range: Range): bigint | undefined => (range[0] === range[1] ? range[0] : undefined);

export function hull(...ranges: Range[]): Range {
  return ranges.reduce((a, b) => [lesser(a[0], b[0]), greater(a[1], b[1])]);
}

/** The part of `range` that is within `bounds`, or the bound that is nearest. */
export function limit(range: Range, bounds: Range): Range {
  const clamp = (value: bigint): bigint => lesser(greater(value, bounds[0]), bounds[1]);
  return [clamp(range[0]), clamp(range[1])];
}

/** The range of a function that only rises or only falls along each of its operands. */
export function corners(a: Range, b: Range, compute: (a: bigint, b: bigint) => bigint): Range {
  const values = a.flatMap((left) => b.map((right) => compute(left, right)));
  return [values.reduce(lesser), values.reduce(greater)];
}

/** What becomes of a range in a type that wraps. */
export function wrapped(range: Range, type: IntegerScalar): Range {
  const [least, greatest] = RANGES[type];
  const count = greatest - least + 1n;
  const shift = least + ((((range[0] - least) % count) + count) % count) - range[0];
  return range[1] + shift <= greatest ? [range[0] + shift, range[1] + shift] : RANGES[type];
}

/** The narrowest type of 32 bits or more that holds all of these, if any does. */
export function typeHolding(...ranges: Range[]): IntegerScalar | undefined {
  const all = hull(...ranges);
  return (['int', 'uint', 'long', 'ulong'] as const).find((type) => isWithin(all, RANGES[type]));
}
