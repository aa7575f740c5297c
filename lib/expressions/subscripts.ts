// A *table* is an array that an expression reaches into with subscripts. Every subscript is checked, here or on the host.

import { cast, check, inPlace, parameter, variable, type Code, type Fault, type TableAxis } from './code.js';
import type { Context } from './context.js';
import { heldAs, loadText, realElement } from './element-types.js';
import { typedValue, type Input } from './inputs.js';
import { asInteger } from './operators.js';
import { isWithin, RANGES } from './ranges.js';
import { NO_FLOW, type AnyNumber, type NumericValue } from './values.js';
import type { Window } from './windows.js';

/** An integer from 0 up to a size that the host knows. Any other is a fault, and counts as 0. */
export function checkedIndex(context: Context, given: AnyNumber, sizeOf: TableAxis | 'keys', fault: Fault): Code {
  if (given.sort === 'float' && !given.isOfIntegers) {
    const what = sizeOf === 'keys' ? 'key' : 'subscript';
    const cure = sizeOf === 'keys' ? '(int)k' : 't[(int)k]';
    throw context.refusal(`needs an integer, and has a float as its ${what}; cast the ${what}, as in ${cure}`);
  }
  const { code, range } = asInteger(context, given);
  // Without its sign, a negative index is a very large one. A GPU takes twice the time over 64 bits.
  const [type, most] = isWithin(range, RANGES.int) ? ['uint', 2 ** 31] : ['ulong', Infinity];
  const index = cast(code, type);
  const end = parameter(type, { key: `size of ${JSON.stringify(sizeOf)}`, sizeOf, most });
  const isOutside = variable('int', [index, end], (at, bound) => `${at} >= ${bound}`);
  return check(index, isOutside, fault, '0');
}

/** `at` is the table's place in what a call gives. The host checks the subscripts that have `shifts`. */
export function lookUp(
  context: Context,
  { name, element, rank }: Input & { form: 'array' },
  at: number,
  indices: readonly NumericValue[],
  shifts: Window['shifts'] = [],
): AnyNumber {
  if (indices.length !== rank) {
    const needed = rank === 1 ? 'one subscript' : `${rank} subscripts`;
    throw context.refusal(`must have ${needed}, one for each axis of ${name}; reshape gives it other axes`);
  }
  let place = inPlace('long', '0');
  indices.forEach((given, axis) => {
    const stride = parameter('long', { key: `inputs.${name}.strides[${axis}]`, strideOf: { table: at, axis } });
    const index = shifts[axis]
      ? cast(asInteger(context, given).code, 'long')
      : checkedIndex(context, given, { table: at, axis }, 'used an index that is out of range');
    place = variable('long', [place, index, stride], (before, it, step) => `${before} + (long)${it} * ${step}`);
  });
  const table = parameter('global const void*', { key: `inputs.${name}`, tableAt: at });
  const code = variable(heldAs(element.scalar), [table, place], (array, it) => loadText(element.scalar, array, it));
  return typedValue(element.scalar, code, { ...NO_FLOW, arrays: [realElement(element)] });
}
