import { isMap, isSet } from 'node:util/types';

/** An array that is longer is taken to have nothing but its items, since listing its keys costs far more than a loop. */
const LONGEST_WITH_FIELDS = 1000;

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;

function addItems(array: readonly unknown[], found: object[]): boolean {
  for (let index = 0; index < array.length; index++) {
    const item = array[index];
    if (isObject(item)) found.push(item);
    // One with holes may be billions long.
    else if (item === undefined && !(index in array)) return false;
  }
  return true;
}

function addContents(value: object, found: object[]): void {
  // A socket or a stream leads to most of the program.
  if (ArrayBuffer.isView(value) || '_events' in value) return;
  if (Array.isArray(value) && value.length > LONGEST_WITH_FIELDS && addItems(value, found)) return;
  const add = (...items: unknown[]): unknown => found.push(...items.slice(0, 2).filter(isObject));
  if (isMap(value)) Map.prototype.forEach.call(value, add);
  else if (isSet(value)) Set.prototype.forEach.call(value, add);
  for (const key of Reflect.ownKeys(value)) {
    const item: unknown = Object.getOwnPropertyDescriptor(value, key)?.value;
    if (isObject(item)) found.push(item);
  }
}

/** Visits the objects within `root`, through arrays, maps, sets and fields. It calls no getter of a field. */
export function walk(root: unknown, visit: (value: object) => 'enter' | 'skip' | 'stop'): void {
  const waiting = isObject(root) ? [root] : [];
  // Only an object that holds others can be part of a circle.
  const holders = new Set<object>();
  for (let value = waiting.pop(); value; value = waiting.pop()) {
    const next = holders.has(value) ? 'skip' : visit(value);
    if (next === 'stop') return;
    const before = waiting.length;
    if (next === 'enter') addContents(value, waiting);
    if (waiting.length > before) holders.add(value);
  }
}
