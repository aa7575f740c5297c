import { exchangeView } from '../addon/exchange.js';
import { shortSpelling } from '../expressions/element-types.js';
import libraries from '../runtime/libraries.js?lazy';
import { asIs, integer, list, outOfRange, uint, wrongType } from '../errors/check.js';

const LITTLE_ENDIAN = true;

/** Checks a number and writes it to the exchange array. */
type Write = (value: unknown, at: number, name: string) => void;

/** A scalar or vector type of OpenCL C. */
export interface ValueType {
  /** The scalar type's name, and how many there are of it. */
  element: string;
  lanes: number;
  size: number;
  write: Write;
}

function float(value: unknown, name: string, limit: number, type: string): number {
  if (typeof value !== 'number') throw wrongType(name, 'a number', value);
  if (Math.abs(value) >= limit && Number.isFinite(value)) throw outOfRange(name, `within the range of ${type}`, value);
  return value;
}

function wide(value: unknown, name: string, signed: boolean): bigint {
  const expected = `a bigint or a safe integer within the range of ${signed ? 'long' : 'ulong'}`;
  if (typeof value !== 'bigint' && typeof value !== 'number') throw wrongType(name, expected, value);
  const exact = typeof value === 'bigint' || Number.isSafeInteger(value) ? BigInt(value) : undefined;
  if (exact === undefined || (signed ? BigInt.asIntN(64, exact) : BigInt.asUintN(64, exact)) !== exact) {
    throw outOfRange(name, expected, value);
  }
  return exact;
}

function writeWide(value: unknown, at: number, name: string, signed: boolean): void {
  // Most are lengths and indices, which need no bigint.
  if (typeof value === 'number' && value >>> 0 === value) {
    exchangeView.setUint32(at, value, LITTLE_ENDIAN);
    exchangeView.setUint32(at + 4, 0, LITTLE_ENDIAN);
  } else {
    exchangeView.setBigInt64(at, wide(value, name, signed), LITTLE_ENDIAN);
  }
}

/** The least magnitudes that round to infinity. */
const HALF_LIMIT = 65520;
const FLOAT_LIMIT = 2 ** 128 - 2 ** 103;

const SCALARS = new Map<string, [size: number, write: Write]>([
  ['char', [1, (value, at, name) => exchangeView.setInt8(at, integer(value, name, -0x80, 0x7f))]],
  ['uchar', [1, (value, at, name) => exchangeView.setUint8(at, integer(value, name, 0, 0xff))]],
  ['short', [2, (value, at, name) => exchangeView.setInt16(at, integer(value, name, -0x8000, 0x7fff), LITTLE_ENDIAN)]],
  ['ushort', [2, (value, at, name) => exchangeView.setUint16(at, integer(value, name, 0, 0xffff), LITTLE_ENDIAN)]],
  [
    'int',
    [4, (value, at, name) => exchangeView.setInt32(at, integer(value, name, -0x80000000, 0x7fffffff), LITTLE_ENDIAN)],
  ],
  ['uint', [4, (value, at, name) => exchangeView.setUint32(at, uint(value, name), LITTLE_ENDIAN)]],
  ['long', [8, (value, at, name) => writeWide(value, at, name, true)]],
  ['ulong', [8, (value, at, name) => writeWide(value, at, name, false)]],
  [
    'half',
    [
      2,
      (value, at, name) =>
        libraries().setFloat16(exchangeView, at, float(value, name, HALF_LIMIT, 'half'), LITTLE_ENDIAN),
    ],
  ],
  [
    'float',
    [4, (value, at, name) => exchangeView.setFloat32(at, float(value, name, FLOAT_LIMIT, 'float'), LITTLE_ENDIAN)],
  ],
  [
    'double',
    [8, (value, at, name) => exchangeView.setFloat64(at, float(value, name, Infinity, 'double'), LITTLE_ENDIAN)],
  ],
]);

export const SCALAR_NAMES: readonly string[] = [...SCALARS.keys()];

const READERS: Readonly<Record<string, (view: DataView, at: number) => number | bigint>> = {
  char: (view, at) => view.getInt8(at),
  uchar: (view, at) => view.getUint8(at),
  short: (view, at) => view.getInt16(at, LITTLE_ENDIAN),
  ushort: (view, at) => view.getUint16(at, LITTLE_ENDIAN),
  int: (view, at) => view.getInt32(at, LITTLE_ENDIAN),
  uint: (view, at) => view.getUint32(at, LITTLE_ENDIAN),
  long: (view, at) => view.getBigInt64(at, LITTLE_ENDIAN),
  ulong: (view, at) => view.getBigUint64(at, LITTLE_ENDIAN),
  half: (view, at) => libraries().getFloat16(view, at, LITTLE_ENDIAN),
  float: (view, at) => view.getFloat32(at, LITTLE_ENDIAN),
  double: (view, at) => view.getFloat64(at, LITTLE_ENDIAN),
};

/** A scalar, or the list of a vector's lanes. */
export function readValue({ element, lanes, size }: ValueType, view: DataView, at: number): unknown {
  const read = READERS[element];
  const stride = size / (lanes === 3 ? 4 : lanes);
  return lanes === 1 ? read(view, at) : Array.from({ length: lanes }, (_, lane) => read(view, at + lane * stride));
}

/** The type with this name, in any of C's spellings, or undefined if it is not a built-in scalar or vector. */
export function valueType(spelling: string): ValueType | undefined {
  const canonical = shortSpelling(spelling);
  const [, word, count = '1'] = /^([a-z]+)(2|3|4|8|16)?$/.exec(canonical) ?? [];
  // The table's own string, which V8 compares by address at each launch.
  const [element, scalar] = [...SCALARS].find(([name]) => name === word) ?? [];
  if (!element || !scalar) return undefined;
  const [stride, writeLane] = scalar;
  const lanes = Number(count);
  if (lanes === 1) return { element, lanes, size: stride, write: writeLane };
  // A vector of three takes the room of four.
  const room = lanes === 3 ? 4 : lanes;
  const write: Write = (value, at, name) => {
    const items = list(value, name, asIs, 16);
    if (items.length !== lanes) throw outOfRange(name, `${lanes} numbers long for ${canonical}`, items.length);
    for (let lane = 0; lane < room; lane++) writeLane(lane < lanes ? items[lane] : 0, at + lane * stride, name);
  };
  return { element, lanes, size: room * stride, write };
}
