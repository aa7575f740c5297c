// One value of the program's, where an operation takes an array.

import { VALUE_AT } from '../../addon/exchange.js';
import { withScratch, type ArrayData } from '../../compute/arrays/array-data.js';
import { dataOf, usableArray } from '../../compute/arrays/array.js';
import { fill } from '../../compute/arrays/copies.js';
import { checkComplex, isComplex, type Element } from '../../compute/arrays/elements.js';
import { wrongType } from '../../errors/check.js';
import { current } from '../../errors/errors.js';

/** Refuses a value that `fill` would. */
export function checkValue({ encoding }: Element, given: unknown, name: string): unknown {
  const value = isComplex(given) ? checkComplex(given, name) : given;
  encoding.write(value, VALUE_AT, name);
  return value;
}

/** Runs `work` with an array of no axes that holds the value, in the type of `like`. */
export function withScalar<T>(like: ArrayData, given: unknown, name: string, work: (scalar: ArrayData) => T): T {
  const value = checkValue(like.element, given, name);
  return withScratch(like.stream, like.element, [], (scalar) => {
    fill(scalar, value);
    return work(scalar);
  });
}

/** Checks that `given` is a device array of the type of `like`. */
export function arrayLike(like: ArrayData, given: unknown, name: string): ArrayData {
  const array = usableArray(given, like.storage.owner, name);
  if (array.element.scalar === like.element.scalar) return array;
  throw new TypeError(
    `${current.call}: ${name} must be a device array of ${like.element.name}, got one of ${array.element.name}; convert one with astype`,
  );
}

/** Runs `work` with a device array of the type of `like`, or with one value as such an array. */
export function withOperand<T>(like: ArrayData, given: unknown, name: string, work: (operand: ArrayData) => T): T {
  if (dataOf(given)) return work(arrayLike(like, given, name));
  if (typeof given === 'number' || typeof given === 'bigint' || isComplex(given))
    return withScalar(like, given, name, work);
  throw wrongType(name, 'a device array or one number (gpu.array copies a list to the device)', given);
}
