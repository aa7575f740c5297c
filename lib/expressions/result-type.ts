// Which of the inputs' types holds an expression's values.

import { complexScalar, ELEMENT_TYPES, isFloatScalar, partOf, realElement, type ElementType } from './element-types.js';
import type { Input } from './inputs.js';
import { isUnsigned } from './integers.js';
import { EXACT_IN, isWithin, RANGES } from './ranges.js';
import type { Expression } from './typing.js';
import type { AnyNumber, ComplexValue, NumericValue } from './values.js';

const BYTES = {
  char: 1,
  uchar: 1,
  short: 2,
  ushort: 2,
  half: 2,
  int: 4,
  uint: 4,
  float: 4,
  long: 8,
  ulong: 8,
  double: 8,
};

/** Wider first, and then in the reverse of the table's order, so that the order of the inputs never matters. */
function byWidth(a: ElementType, b: ElementType): number {
  const place = ({ name }: ElementType): number => ELEMENT_TYPES.findIndex((it) => it.name === name);
  return BYTES[partOf(b.scalar)] - BYTES[partOf(a.scalar)] || place(b) - place(a);
}

/** As in NumPy, a type holds what arithmetic makes of values that it holds, although that can overflow it. */
function holds(type: ElementType, value: NumericValue, doesFlow: boolean): boolean {
  const scalar = partOf(type.scalar);
  const { span, arrays } = value.flow;
  const hasIntegerArray = arrays.some((it) => !isFloatScalar(it.scalar));
  if (isFloatScalar(scalar)) {
    // Integers from an array must not be rounded by a type that nobody chose, unless they were floats along the way.
    const mayRound =
      !hasIntegerArray || !span || (value.sort === 'float' && scalar !== 'half') || (doesFlow && scalar !== 'half');
    return mayRound || isWithin(span, EXACT_IN[scalar]);
  }
  if (value.sort === 'float') return false;
  const { range, kind } = value;
  const hasLostSign = isUnsigned(kind) && span !== undefined && span[0] < 0n;
  if (isWithin(range, RANGES[scalar]) && !hasLostSign) return true;
  const fitsSign = doesFlow || range[0] >= 0n || RANGES[scalar][0] < 0n;
  return fitsSign && (span ? isWithin(span, RANGES[scalar]) : BYTES[scalar] >= 4);
}

/** The arrays that flow into the value come first, so that a mask or a condition does not choose. */
function inputTypeHolding(value: NumericValue, inputs: readonly Input[]): ElementType | undefined {
  const typesOf = (form: 'array' | 'single'): ElementType[] =>
    inputs.flatMap((it) => (it.form === form ? [realElement(it.element)] : []));
  const isOfFloats = ({ scalar }: ElementType): boolean => isFloatScalar(scalar);
  const arrays = typesOf('array');
  const singles = value.sort === 'float' && arrays.length > 0 && !arrays.some(isOfFloats) ? typesOf('single') : [];
  const find = (types: readonly ElementType[], doesFlow: boolean): ElementType | undefined => {
    const holding = types.filter((type) => holds(type, value, doesFlow)).sort(byWidth);
    // An integer keeps all its 32 bits only in an integer.
    const exact = holding.find(({ scalar }) => scalar === 'int' || scalar === 'uint');
    return holding[0]?.scalar === 'float' ? (exact ?? holding[0]) : holding[0];
  };
  return find(value.flow.arrays, true) ?? find([...arrays, ...singles], false);
}

/** A complex input, if it is as precise as the floats that flow into the value. */
function complexTypeHolding({ flow }: ComplexValue, inputs: readonly Input[]): ElementType | undefined {
  const find = (part: 'float' | 'double'): ElementType | undefined =>
    inputs.flatMap((it) => (it.form === 'array' && it.element.scalar === complexScalar(part) ? it.element : []))[0];
  return flow.arrays.some(({ scalar }) => scalar === 'double') ? find('double') : (find('float') ?? find('double'));
}

/**
 * The expression's value where no type is asked for, with the input type that holds it, if there is one. A quotient of
 * integers that `isStored` as it is counts as an integer.
 */
export function naturalType(
  expression: Expression,
  isStored = true,
): { value: AnyNumber; element: ElementType | undefined } {
  const { inputs } = expression;
  const arrays = inputs.flatMap((input) => (input.form === 'array' ? [realElement(input.element)] : [])).sort(byWidth);
  const guess = arrays.find(({ scalar }) => isFloatScalar(scalar))?.scalar ?? 'long';
  const { result: value } = expression.type({ type: guess, isStored: false, isGuess: true }, (_, it) =>
    isStored && it.sort === 'float' && it.quotient?.isExact ? it.quotient.cut('long') : it,
  );
  return {
    value,
    element: value.sort === 'complex' ? complexTypeHolding(value, inputs) : inputTypeHolding(value, inputs),
  };
}
