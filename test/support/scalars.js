// The manual's arithmetic and conversions of single values, in plain JavaScript.

const INTEGERS = {
  char: [Int8Array, 8, 'int'],
  uchar: [Uint8Array, 8, 'natural'],
  short: [Int16Array, 16, 'int'],
  ushort: [Uint16Array, 16, 'natural'],
  int: [Int32Array, 32, 'int'],
  uint: [Uint32Array, 32, 'uint'],
  long: [BigInt64Array, 64, 'long'],
  ulong: [BigUint64Array, 64, 'ulong'],
};

const scalarOf = (Type) =>
  Type === Uint8ClampedArray ? 'uchar' : Object.keys(INTEGERS).find((it) => INTEGERS[it][0] === Type);
const wrapTo = (scalar, value) => BigInt[scalar[0] === 'u' ? 'asUintN' : 'asIntN'](INTEGERS[scalar][1], value);
const wrap = (type, value) => wrapTo(type === 'uint' || type === 'ulong' ? type : 'long', value);

function clamp(scalar, value) {
  const top = 2n ** BigInt(INTEGERS[scalar][1] - (scalar[0] === 'u' ? 0 : 1));
  const least = scalar[0] === 'u' ? 0n : -top;
  return value >= top
    ? top - 1n
    : value <= least
      ? least
      : value === value
        ? BigInt(typeof value === 'bigint' ? value : Math.trunc(value))
        : 0n;
}

/** A bigint is rounded once, so the bits that a double would lose are first folded into one that it keeps. */
function toSingle(value) {
  if (typeof value !== 'bigint' || (value < 2n ** 53n && value > -(2n ** 53n))) return Math.fround(Number(value));
  const size = value < 0n ? -value : value;
  return Math.fround(Number(size % 4096n === 0n ? size : (size & ~4095n) | 2048n)) * (value < 0n ? -1 : 1);
}

/** What a value becomes in an array of `Type`. */
function stored(Type, value) {
  if (Type.name.startsWith('Float')) return Type === Float32Array ? toSingle(value) : Type.of(Number(value))[0];
  const scalar = scalarOf(Type);
  if (Type === Uint8ClampedArray) return Type.of(Number(value))[0];
  const whole = typeof value === 'bigint' ? wrapTo(scalar, value) : clamp(scalar, value);
  return INTEGERS[scalar][1] === 64 ? whole : Number(whole);
}

const COMPARE = {
  '<': (a, b) => a < b,
  '>': (a, b) => a > b,
  '<=': (a, b) => a <= b,
  '>=': (a, b) => a >= b,
  '==': (a, b) => a == b,
  '!=': (a, b) => a != b,
};
const COMPUTE = {
  ...{ '+': (a, b) => a + b, '-': (a, b) => a - b, '*': (a, b) => a * b, '/': (a, b) => a / b, '%': (a, b) => a % b },
  ...{
    '&': (a, b) => a & b,
    '|': (a, b) => a | b,
    '^': (a, b) => a ^ b,
    '<<': (a, b) => a << b,
    '>>': (a, b) => a >> b,
  },
};

module.exports = { INTEGERS, COMPARE, COMPUTE, scalarOf, wrapTo, wrap, clamp, toSingle, stored };
