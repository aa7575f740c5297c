import { asIs, integer, list, outOfRange, size } from '../errors/check.js';
import { failure } from '../errors/errors.js';

/** The pairs of a property list. A terminating 0 is allowed, and not needed. */
export function pairsOf(given: unknown): [name: number, value: unknown][] {
  const items = given == null ? [] : list(given, 'properties', asIs, 256);
  if (items.length % 2 === 1 && items.pop() !== 0) throw outOfRange('properties', 'pairs of a name and a value', given);
  return Array.from({ length: items.length / 2 }, (_, pair) => [
    integer(items[2 * pair], 'the names in properties', 1, 2 ** 32 - 1),
    items[2 * pair + 1],
  ]);
}

export function numericPairsOf(given: unknown): number[] {
  return pairsOf(given).flatMap(([name, value]) => [
    name,
    size(typeof value === 'boolean' ? Number(value) : value, 'properties'),
  ]);
}

/** The properties of extensions can hold pointers, which cannot be checked. */
export function expectNoProperties(given: unknown, refusal: number): void {
  if (pairsOf(given).length > 0) throw failure(refusal, 'properties must be null or empty');
}
