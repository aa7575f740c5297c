// The values of numbers as C writes them, and of the constants that OpenCL C names.

export type Literal =
  | {
      readonly sort: 'integer';
      readonly value: bigint;
      readonly isUnsigned: boolean;
      readonly isLong: boolean;
      readonly isDecimal: boolean;
    }
  | { readonly sort: 'float'; readonly value: number; readonly isSingle: boolean };

const INTEGER = /^(0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)(u?l{0,2}|l{1,2}u)$/i;
const DECIMAL = /^((?:\d+\.\d*|\.\d+)(?:e[+-]?\d+)?|\d+e[+-]?\d+)(f?)$/i;
const HEXADECIMAL = /^0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)(f?)$/i;
const LONGEST = 1000;

/** Undefined if it is no number, or is too large for any type. */
export function parseLiteral(text: string): Literal | undefined {
  if (text.length > LONGEST) return undefined;
  const [, digits, suffix] = INTEGER.exec(text) ?? [];
  if (digits !== undefined) {
    const value = BigInt(digits.replace(/^0(?=\d)/, '0o'));
    if (value >= 2n ** 64n) return undefined;
    return {
      sort: 'integer',
      value,
      isUnsigned: /u/i.test(suffix),
      isLong: /l/i.test(suffix),
      isDecimal: digits[0] !== '0',
    };
  }
  const decimal = DECIMAL.exec(text);
  if (decimal) return { sort: 'float', value: Number(decimal[1]), isSingle: decimal[2] !== '' };
  const [, whole, fraction = '', exponent, single] = HEXADECIMAL.exec(text) ?? [];
  if (whole === undefined) return undefined;
  // In two steps, since the power alone may be too small for a double.
  const power = Number(exponent) - 4 * fraction.length;
  const half = Math.trunc(power / 2);
  return {
    sort: 'float',
    value: Number(`0x${whole}${fraction}`) * 2 ** half * 2 ** (power - half),
    isSingle: single !== '',
  };
}

const MATHEMATICS = {
  E: Math.E,
  LOG2E: Math.LOG2E,
  LOG10E: Math.LOG10E,
  LN2: Math.LN2,
  LN10: Math.LN10,
  PI: Math.PI,
  PI_2: Math.PI / 2,
  PI_4: Math.PI / 4,
  '1_PI': 1 / Math.PI,
  '2_PI': 2 / Math.PI,
  '2_SQRTPI': 2 / Math.sqrt(Math.PI),
  SQRT2: Math.SQRT2,
  SQRT1_2: Math.SQRT1_2,
};

const float = (value: number, isSingle = false): Literal => ({ sort: 'float', value, isSingle });
const integer = (value: bigint, suffix = ''): Literal => ({
  sort: 'integer',
  value,
  isUnsigned: suffix.includes('u'),
  isLong: suffix.includes('l'),
  isDecimal: true,
});

export const CONSTANTS: ReadonlyMap<string, Literal> = new Map([
  ...Object.entries(MATHEMATICS).flatMap(([name, value]): [string, Literal][] => [
    [`M_${name}`, float(value)],
    [`M_${name}_F`, float(value, true)],
  ]),
  ...Object.entries({
    true: integer(1n),
    false: integer(0n),
    INFINITY: float(Infinity),
    NAN: float(NaN),
    MAXFLOAT: float(2 ** 128 - 2 ** 104, true),
    FLT_MAX: float(2 ** 128 - 2 ** 104, true),
    FLT_MIN: float(2 ** -126, true),
    FLT_EPSILON: float(2 ** -23, true),
    CHAR_MIN: integer(-128n),
    CHAR_MAX: integer(127n),
    UCHAR_MAX: integer(255n),
    SHRT_MIN: integer(-32768n),
    SHRT_MAX: integer(32767n),
    USHRT_MAX: integer(65535n),
    INT_MIN: integer(-(2n ** 31n)),
    INT_MAX: integer(2n ** 31n - 1n),
    UINT_MAX: { ...integer(2n ** 32n - 1n), isDecimal: false },
    LONG_MIN: integer(-(2n ** 63n), 'l'),
    LONG_MAX: integer(2n ** 63n - 1n, 'l'),
    ULONG_MAX: integer(2n ** 64n - 1n, 'ul'),
  }),
]);
