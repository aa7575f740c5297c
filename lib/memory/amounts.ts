// Amounts of memory, as people write and read them.

import { outOfRange, wrongType } from '../errors/check.js';

/** Bytes, a size such as `'512m'` or `'1.5 GiB'`, a share of the device such as `'75%'`, or null for no limit. */
export type MemoryLimit = number | string | null;

/** Gives the bytes for a device of this capacity, or `Infinity`. */
export type Amount = (capacity: number) => number;

const UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
const FORMS = "a number of bytes, a size such as '512m' or '1.5 GiB', a share such as '75%', or null";

export function parseAmount(value: unknown, name: string): Amount {
  if (value === null) return () => Infinity;
  if (typeof value === 'number') {
    if (!(value >= 0)) throw outOfRange(name, FORMS, value);
    return () => Math.floor(value);
  }
  if (typeof value !== 'string') throw wrongType(name, FORMS, value);
  const compact = value.length > 100 ? '' : value.replace(/\s/g, '').toLowerCase();
  const match = /^(\d+\.?\d*|\.\d+)(?:(%)|([kmgt])(?:i?b|i)?|b)?$/.exec(compact);
  const number = Number(match?.[1]);
  if (!match || (match[2] && number > 100)) throw outOfRange(name, FORMS, value);
  if (match[2]) return (capacity) => Math.floor((capacity * number) / 100);
  return () => Math.floor(number * 1024 ** ' kmgt'.indexOf(match[3] ?? ' '));
}

export function formatBytes(bytes: number): string {
  const power = Math.min(UNITS.length - 1, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${UNITS[power]}`;
}
