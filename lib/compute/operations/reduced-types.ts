// The type of a reduction's new array, as far as the text of its expression tells. Where that leaves a doubt, it is a union.

import type { ComplexArray } from '../arrays/complex-array.js';
import type { DeviceArray } from '../arrays/device-array.js';
import type { Pairs, TypedArray, Widened } from '../arrays/elements.js';
import type { Floats, TypeOfMeans, TypeOfTotals } from './types.js';

type Unsigned = Extract<TypedArray, { [Symbol.toStringTag]: `${string}Uint${string}` }>;

type Has<Text extends string, Part extends string> = string extends Text
  ? true
  : Text extends `${string}${Part}${string}`
    ? true
    : never;
type Gap = ' ' | '\t' | '\n' | '+' | '-' | '*' | '/' | '%' | ',' | '?' | ':' | '<' | '>' | '=' | '&' | '|' | '^' | ';';
type Names<Text extends string, Name extends string> = string extends Text | Name
  ? true
  : Has<` ${Text} `, `${Gap | '(' | ')' | '[' | '!' | '~'}${Name}${Gap | ')' | '[' | ']' | '!'}`>;

/** `Then`, unless `Condition` is `never`. */
type If<Condition, Then, Else = never> = [Condition] extends [never] ? Else : Then;

type TypeOf<Input> =
  Input extends DeviceArray<infer T>
    ? T
    : Input extends ComplexArray<infer T>
      ? T
      : Input extends TypedArray
        ? Widened<Input>
        : Input;

/** The types of the inputs that the text names. */
type Named<Text extends string, Given> = {
  [Name in keyof Given & string]: If<Names<Text, Name>, TypeOf<Given[Name]>>;
}[keyof Given & string];

/** What may make an integer of floats, or change their precision. */
type Converts<Text extends string> = Has<
  Text,
  | '<'
  | '>'
  | '=='
  | '!'
  | '&&'
  | '||'
  | '?'
  | 'signbit'
  | `is${'nan' | 'inf' | 'finite' | 'normal'}`
  | '_'
  | 'logb'
  | `${'int' | 'long' | 'short' | 'char' | 'bool' | 'double'})`
>;
/** What may make a fraction of integers. */
type Fractions<Text extends string, Types> =
  Has<Text, '.' | '(' | 'M_' | 'INF' | 'NAN' | `${number}${'e' | 'E'}`> | Extract<Types, number>;
type NamedIntegers<Text extends string, Types> =
  Exclude<Extract<Types, TypedArray>, Floats> | Names<Text, 'i' | `i${0 | 1 | 2 | 3 | 4 | 5 | 6 | 7}`>;

type OfIntegers<Op, Text extends string, Types> = Op extends 'mean'
  ? Pairs
  : Op extends 'sum'
    ? | BigInt64Array
      | If<
          Extract<Types, Unsigned | bigint | number> | Has<Text, '(u' | '_u' | `${number}${'u' | 'U'}`>,
          BigUint64Array
        >
    : Op extends 'min' | 'max'
      ? Exclude<TypedArray, Floats>
      : TypedArray;

type OfExpression<Op, Text extends string, Types> = If<
  Extract<Types, Floats>,
  | Extract<Types, Floats>
  | If<NamedIntegers<Text, Types>, Float32Array | If<Fractions<Text, Types>, Float64Array>>
  | If<Converts<Text>, OfIntegers<Op, Text, Types> | If<Fractions<Text, Types>, Pairs>>
  | If<Has<Text, 'float)'>, Float32Array>,
  OfIntegers<Op, Text, Types> | If<Fractions<Text, Types>, Pairs>
>;

type OfArray<Op, T extends TypedArray> = Op extends 'sum' ? TypeOfTotals<T> : Op extends 'mean' ? TypeOfMeans<T> : T;

/** The elements of a reduction along an axis or by a key. */
export type TypeOfReduced<Op, Text extends string, Given> = Extract<
  [Op, Text] extends [string, keyof Given]
    ? Given[Text & keyof Given] extends DeviceArray<infer T>
      ? OfArray<Op, T>
      : OfExpression<Op, Text, Named<Text, Given>>
    : OfExpression<Op, Text, Named<Text, Given>>,
  TypedArray
>;
