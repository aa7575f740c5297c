// Tests of expressions as rows of a table, and short ways to write their values.

const { assert, itWith, isFull } = require('.');
const { checked, assertSame } = require('./arrays');

const [u8, i8, i16, u32, i32, f32, f64] = [
  Uint8Array,
  Int8Array,
  Int16Array,
  Uint32Array,
  Int32Array,
  Float32Array,
  Float64Array,
].map(
  (Type) =>
    (...values) =>
      Type.from(values),
);
const [i64, u64] = [BigInt64Array, BigUint64Array].map(
  (Type) =>
    (...values) =>
      Type.from(values, BigInt),
);
const MOST = 2 ** 31 - 1;

/** A typed array goes to the device, unless it is in a list, which stands for a typed array of one element. */
const send = (gpu, inputs) =>
  Object.fromEntries(
    Object.entries(inputs).map(([name, it]) => [name, ArrayBuffer.isView(it) ? gpu.array(it) : (it[0] ?? it)]),
  );
const reversed = (inputs) => Object.fromEntries(Object.entries(inputs).reverse());
const needsOf = (...parts) =>
  parts.flatMap((it) =>
    it instanceof Float64Array || it === Float64Array ? 'doubles' : typeof it === 'string' ? it : [],
  );

/** Each row is an expression, its inputs, the result or the refusal, and the options. */
function itMaps(rows) {
  for (const [text, inputs, expected, { needs, ...options } = {}] of rows) {
    const verdict = expected instanceof RegExp ? 'is refused' : `gives ${expected.constructor.name} ${expected}`;
    itWith(
      needsOf(...Object.values(inputs), expected, options.type, needs),
      `${text} of ${Object.values(inputs).map((it) => it.constructor.name)} ${verdict}`,
      checked((gpu) => {
        const given = send(gpu, inputs);
        for (const order of isFull ? [given, reversed(given)] : [given]) {
          const read = () => gpu.map(text, order, options).readSync();
          if (expected instanceof RegExp) assert.throws(read, { message: expected });
          else assertSame(read(), expected);
        }
      }),
    );
  }
}

/** Each row is an operator, and then as for `itMaps`. */
function itReduces(rows) {
  for (const [op, text, inputs, expected, { needs, ...options } = {}] of rows) {
    itWith(
      needsOf(...Object.values(inputs), needs),
      `${JSON.stringify(op)} of ${text} gives ${expected}`,
      checked(async (gpu) => {
        const result = gpu.reduce(op, text, send(gpu, inputs), options);
        if (expected instanceof RegExp) await assert.rejects(result, { message: expected });
        else assert.equal(await result, expected);
      }),
    );
  }
}

const AS_FLOATS = { type: Float32Array };
const AS_DOUBLES = { type: Float64Array };
const AS_INTS = { type: Int32Array };
const AS_LONGS = { type: BigInt64Array };

module.exports = {
  ...{ u8, i8, i16, u32, i32, f32, f64, i64, u64, MOST },
  ...{ AS_FLOATS, AS_DOUBLES, AS_INTS, AS_LONGS, send, itMaps, itReduces },
};
