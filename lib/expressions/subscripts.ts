// A *table* is an array that an expression reaches into with subscripts. Every subscript is checked.

import { cast, check, parameter, variable, type Code, type Fault, type Given } from './code.js';
import type { Context } from './context.js';
import { heldAs, loadText, realElement } from './element-types.js';
import { typedValue, type Input } from './inputs.js';
import { asInteger } from './operators.js';
import { isWithin, RANGES } from './ranges.js';
import { NO_FLOW, type AnyNumber, type NumericValue } from './values.js';

/** What a call gives for a table. */
interface Table {
  readonly layout: { readonly offset: number; readonly shape: readonly number[]; readonly strides: readonly number[] };
}

/** An integer from 0 up to a size that the host knows. Any other is a fault, and counts as 0. */
export function checkedIndex(
  context: Context,
  given: AnyNumber,
  size: { key: string; compute: (given: Given) => number },
  fault: Fault,
): Code {
  const { code, range } = asInteger(context, given);
  // Without its sign, a negative index is a very large one. A GPU takes twice the time over 64 bits.
  const [type, most] = isWithin(range, RANGES.int) ? ['uint', 2 ** 31] : ['ulong', Infinity];
  const index = cast(code, type);
  const end = parameter(type, { key: size.key, compute: (it) => Math.min(size.compute(it), most) });
  const isOutside = variable('int', [index, end], (at, bound) => `${at} >= ${bound}`);
  return check(index, isOutside, fault, '0');
}

/** `at` is the table's place in what a call gives. */
export function lookUp(
  context: Context,
  { name, element, rank }: Input & { form: 'array' },
  at: number,
  indices: readonly NumericValue[],
): AnyNumber {
  if (indices.length !== rank) {
    const needed = rank === 1 ? 'one subscript' : `${rank} subscripts`;
    throw context.refusal(`must have ${needed}, one for each axis of ${name}; reshape gives it other axes`);
  }
  const fact = (key: string, read: (layout: Table['layout']) => number) => ({
    key: `inputs.${name}.${key}`,
    compute: (given: Given): number => read((given[at] as Table).layout),
  });
  let place = parameter(
    'long',
    fact('offset', ({ offset }) => offset),
  );
  indices.forEach((given, axis) => {
    const size = fact(`shape[${axis}]`, ({ shape }) => shape[axis]);
    // One element stands in for an empty table, whichever of its subscripts are in range.
    const stride = parameter(
      'long',
      fact(`strides[${axis}]`, ({ shape, strides }) => (shape.includes(0) ? 0 : strides[axis])),
    );
    const index = checkedIndex(context, given, size, 'used an index that is out of range');
    place = variable('long', [place, index, stride], (before, it, step) => `${before} + (long)${it} * ${step}`);
  });
  const table = parameter('global const void*', { key: `inputs.${name}`, tableAt: at });
  const code = variable(heldAs(element.scalar), [table, place], (array, it) => loadText(element.scalar, array, it));
  return typedValue(element.scalar, code, { ...NO_FLOW, arrays: [realElement(element)] });
}
