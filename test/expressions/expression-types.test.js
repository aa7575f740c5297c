// The types that results, numbers and comparisons take, each by an example.

const { assert, cl, device, inChild, opened, itWith } = require('../support');
const { checked, assertSame } = require('../support/arrays');
const { u8, i8, i16, u32, i32, f32, f64, i64, u64 } = require('../support/expression-rows');
const { MOST, AS_FLOATS, AS_INTS, AS_LONGS, itMaps } = require('../support/expression-rows');

describe("an array's type", () => {
  itMaps([
    ['qty * price', { qty: i16(1000), price: f32(99.5) }, f32(99500)],
    ['mask ? x : 0', { mask: f32(1, 0), x: i16(300, 300) }, i16(300, 0)],
    ['mask * x', { mask: u8(1, 0), x: i16(300, 300) }, i16(300, 0)],
    ['x > 1', { x: f32(1, 2) }, f32(0, 1)],
    ['x * 2', { x: u8(100, 200) }, u8(200, 144)],
    ['(r * 299 + g * 701) / 1000', { r: u8(255), g: u8(255) }, u8(255)],
    ['n * k', { n: i16(1, 3), k: [f32(2.5)] }, f32(2.5, 7.5)],
    ['i % w', { x: f32(0, 0, 0, 0), w: 3 }, f32(0, 1, 2, 0)],
    ['x / 255.0f', { x: u8(1) }, /no input's type holds the expression's fractions; give a type/],
    ['x * k', { x: i32(1), k: 0.5 }, /fractions; give a type/],
    ['a + b', { a: i8(1), b: u8(1) }, /holds the expression's values; give a type/],
    ['a + b', { a: i32(1), b: u32(1) }, /give a type/],
    ['a + b', { a: i32(1), b: u64(1) }, /give a type/],
    ['x ? 1000 : 0', { x: u8(1) }, /give a type/],
    ['x + k', { x: u8(1), k: 256 }, /give a type/],
    ['(int)x - 128', { x: u8(1) }, /give a type/],
    ['(x > 5) - (x < 2)', { x: u8(1) }, /give a type/],
    ...['INFINITY', 'NAN', '1e10'].map((text) => [text, { x: i32(1) }, /give a type/]),
  ]);
});

describe('storing', () => {
  itMaps([
    [
      'i == 0 ? INFINITY : i == 1 ? NAN : i == 2 ? 1e10 : -1e10',
      { x: i32(0, 0, 0, 0) },
      i32(MOST, 0, MOST, -MOST - 1),
      AS_INTS,
    ],
    ['INFINITY', { x: i32(0) }, i32(MOST), AS_INTS],
    ['x', { x: f32(-1, 300, 2.9, NaN) }, u8(0, 255, 2, 0), { type: Uint8Array }],
    ['x', { x: f32(2 ** 63, -Infinity, 2 ** 62) }, i64(2n ** 63n - 1n, -(2n ** 63n), 2n ** 62n), AS_LONGS],
    ['x', { x: i32(-1, 300) }, Uint8ClampedArray.of(0, 255), { type: Uint8ClampedArray }],
    ['(uchar)x + convert_int_rtp(x)', { x: f32(300.5, -1.5) }, f32(556, -1)],
  ]);

  itWith(
    [{ name: 'a runtime with Float16Array', missing: !globalThis.Float16Array }, 'doubles'],
    'rounds a double or a number to a half once',
    checked(async (gpu) => {
      const { Float16Array } = globalThis;
      const host = f64(
        2049 + 2 ** -20,
        2051 - 2 ** -30,
        2049,
        -(2049 + 2 ** -20),
        65520 - 2 ** -30,
        1e300,
        NaN,
        2 ** -25 + 2 ** -70,
      );
      const x = gpu.array(host);
      const options = { type: Float16Array };
      assertSame(await gpu.map('x', { x }, options).read(), Float16Array.from(host));
      assert.equal(await gpu.map('k', { k: host[0] }, { ...options, length: 1 }).at(0), 2050);
      assert.equal(
        await gpu.reduce('sum', 'x', { x: x.subarray(0, 1) }, { out: gpu.empty(Float16Array, 1) }).at(0),
        2050,
      );
      assert.equal((await gpu.array(Float16Array.of(0.1, 0.2)).filter('x == k', { k: 0.1 })).length, 1);
    }),
  );
});

describe('a number', () => {
  itMaps([
    ['x > t', { x: f32(0.25, 0.75), t: 0.5 }, u8(0, 1), { type: Uint8Array }],
    ['x == 0.1', { x: f32(0.1) }, f32(1)],
    ['time - t', { time: f64(1700000040), t: 1700000030.5 }, f32(9.5), AS_FLOATS],
    ['(t1 - t0) * x', { x: f32(2), t0: 1700000000.25, t1: 1700000030 }, f32(59.5)],
    ['n * 0.1', { n: i32(16777217) }, f64(16777217 * 0.1), { type: Float64Array }],
    ['n / 255.0', { n: u8(1) }, f64(1 / 255), { type: Float64Array }],
    ['x * 1e300 * 1e-300', { x: f32(2) }, f32(2), { needs: 'doubles' }],
    ['x * k', { x: f32(1), k: 1e300 }, /inputs.k is 1e\+300.*Float64Array.of/, { needs: 'doubles' }],
    ['x + k', { x: i64(1), k: 2n ** 64n }, /inputs.k must be within 64 bits/],
    ["010 + 0x10 + 0b11 + 'a' + 0x1.8p1 + 1.e1 + true", { x: f32(0) }, f32(8 + 16 + 3 + 97 + 3 + 10 + 1)],
  ]);

  itWith(
    'doubles',
    "is compared as the operand's type, and not as the result's",
    checked(async (gpu) => {
      const time = gpu.array(f64(1700000000, 1700000020, 1700000040));
      assertSame(await (await gpu.array(f32(1, 2, 3)).filter('time > t', { time, t: 1700000030 })).read(), f32(3));
    }),
  );

  it(
    'builds nothing more when it changes',
    opened((gpu) => {
      const x = gpu.array(f32(2));
      const n = gpu.array(i32(2));
      const mix = (t) => gpu.map('x > t ? (1 - t) * x : t / 2', { x, t }).readSync()[0];
      const times = (k) => gpu.map('k * n', { n, k }).readSync()[0];
      assert.deepEqual([mix(0.5), times(1)], [1, 2]);
      const { programs } = cl.memoryInfo().caches;
      assert.deepEqual([0, 1, -3, 1000, 2 ** 40].map(mix), [2, 0, 8, 500, 2 ** 39]);
      assert.deepEqual([0, -1, 300, 100_000].map(times), [0, -2, 600, 200_000]);
      assert.equal(cl.memoryInfo().caches.programs, programs);
    }),
  );
});

describe('a comparison', () => {
  itMaps([
    ['x > -1', { x: u32(0, 2 ** 32 - 1) }, u32(1, 1)],
    ['a < b', { a: i64(-1, 5), b: u64(2n ** 64n - 1n, 4) }, i32(1, 0), AS_INTS],
    ['x < k', { x: i64(2n ** 53n, 2n ** 53n + 1n), k: 2 ** 53 + 2 }, i64(1, 1)],
    ['x > k', { x: i32(16777216, 16777217), k: 16777216.5 }, i32(0, 1)],
    ['(x < k) + 2 * (x != k)', { x: i32(MOST), k: NaN }, i32(2)],
    ['n == x', { n: i32(16777216, 16777217, MOST), x: f32(16777216, 16777216, 2 ** 31) }, i32(1, 0, 0)],
  ]);
});

describe('a device without doubles', () => {
  it('gives the right integer, or refuses with a cure that works there', () => {
    const body = () => {
      const gpu = cl.open({ device: device() });
      const LACKS = /needs doubles.*\(float\)/;
      for (const [text, n, k, expected, type = Int32Array] of [
        ['floor(n / 10.0)', 123456789, 0, LACKS],
        ['floor(n / 10.0)', 12345678, 0, 1234567],
        ['floor((float)n / 10.0)', 123456789, 0, 12345679],
        ['floor(n / 10.0f)', 123456789, 0, 12345679],
        ['n * 1.0', 2 ** 24 + 1, 0, LACKS, Float32Array],
        ['n * 1.0', -(2 ** 24), 0, -(2 ** 24)],
        ['n / k', 123456789, 10, 12345678],
        ['n / k > 12345678', 123456781, 10, LACKS],
        ['n * 3.0', 2 ** 24 - 1, 0, LACKS],
        ['n * 3.0 % 2', 2 ** 24 - 1, 0, LACKS],
        ['i * 0.5 + n - n', 123456789, 0, LACKS],
        ['i ? 0.5 : n', 123456789, 0, LACKS],
        ['clamp(n, 0.5, 1e9)', 123456789, 0, LACKS],
        ['n + k', 1, 123456789.5, LACKS],
        ['(n + 123456789.0) % 10', 1, 0, LACKS],
        ['n + (int)k', 1, 123456789.5, 123456790],
        ['n + (int)(k * 10)', 1, 12345678.5, 123456786],
        ['n > k', 123456789, 123456788.5, 1],
        ['(float)n * 1e-40', 1, 0, /no doubles; scale it, or write an f/, Float32Array],
        ['(float)n * 1e-40f < 1', 1, 0, 1],
        ['(float)n * k', 1, 1e300, /no doubles, so scale it down/, Float32Array],
      ]) {
        const read = () => gpu.map(text, { n: gpu.array(Int32Array.of(n)), k }, { type }).readSync()[0];
        if (expected instanceof RegExp) assert.throws(read, expected, text);
        else assert.equal(read(), expected, text);
      }
      gpu.release();
    };
    inChild(body, { env: { LAYER_NO_DOUBLES: '1' } });
  });
});
