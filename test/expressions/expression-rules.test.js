// The rules of expressions, each by an example whose value is known.

const { assert, cl, device, has, inChild, opened, itWith } = require('../support');
const { checked, assertSame } = require('../support/arrays');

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
  parts.some((it) => it instanceof Float64Array || it === Float64Array || it === 'doubles') ? 'doubles' : [];

/** Each row is an expression, its inputs, the result or the refusal, and the options. */
function itMaps(rows) {
  for (const [text, inputs, expected, { needs, ...options } = {}] of rows) {
    const verdict = expected instanceof RegExp ? 'is refused' : `gives ${expected.constructor.name} ${expected}`;
    itWith(
      needsOf(...Object.values(inputs), expected, options.type, needs),
      `${text} of ${Object.values(inputs).map((it) => it.constructor.name)} ${verdict}`,
      checked((gpu) => {
        const given = send(gpu, inputs);
        for (const order of [given, reversed(given)]) {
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

describe('integer arithmetic', () => {
  itMaps([
    ['q * q', { q: i32(100000) }, i64(1e10), AS_LONGS],
    ['a * b', { a: i32(-2), b: u32(3) }, i64(-6), AS_LONGS],
    ['1 << n', { n: u8(40) }, i64(2 ** 40), AS_LONGS],
    ['abs(n) - 5', { n: i32(-MOST - 1, 2) }, i64(2 ** 31 - 5, -3), AS_LONGS],
    ['n / -1', { n: i64(-(2n ** 63n), 7) }, i64(-(2n ** 63n), -7)],
    ['(h ^ c) * 16777619 >> 16', { h: u32(2166136261), c: u8(97) }, u32(0xe40c)],
    ['h * k', { h: u32(7), k: 2654435761 }, i64(Math.imul(7, 2654435761) >>> 0), AS_LONGS],
    ['h * 2654435761', { h: u32(7) }, u32(Math.imul(7, 2654435761))],
    ['n * 2654435761u >> 16', { n: i32(-7) }, i32(Math.imul(-7, 2654435761) >>> 16)],
    ['n | 0xFF000000', { n: i32(1) }, i32(0xff000001)],
    ['h * 0x9E3779B97F4A7C15 >> 32', { h: u64(3) }, u64(BigInt.asUintN(64, 3n * 0x9e3779b97f4a7c15n) >> 32n)],
    ['h * 2654435761 >> 16', { h: u32(7) }, u32(Math.imul(7, 2654435761) >>> 16)],
    ['c * 2654435761 + h', { c: u8(7), h: u32(1) }, i64(7 * 2654435761 + 1), AS_LONGS],
    ['(h * 31 + n) % 7', { h: u32(7), n: i32(1) }, /cast it to \(uint\) to wrap it, or to \(long\)/],
    ['n << 24 >> 24', { n: i32(255) }, /cast it to \(int\) to wrap it/],
    ['(int)(n << 24) >> 24', { n: i32(255) }, i32(-1)],
    ['h * h >> 32', { h: u32(7) }, /not from 0 to 31; for more, cast to \(ulong\)/],
    ['h / n', { h: u64(7), n: i32(1) }, /cast one to the type of the other/],
    ['x & 1', { x: f32(1) }, /needs an integer/],
  ]);
});

describe('a division', () => {
  const BOTH = /x \/ 255 divides integers; write x \/ 255\.0 for the fraction, or \(int\)\(x \/ 255\) to drop it/;
  itMaps([
    ['n / 2', { n: i32(7, -7) }, i32(3, -3)],
    ['n / k', { n: i32(7, -7), k: 2 }, i32(3, -3)],
    ['n / k', { n: i32(7, -7), k: 2 }, f32(3.5, -3.5), AS_FLOATS],
    ['(n + k) / 2 / 2 * x', { n: i32(6), k: 1, x: f32(1) }, f32(1.75)],
    ['(int)(i / n * 10)', { x: f32(0, 0), n: 4 }, f32(0, 2)],
    ['n / 2 % 2 + (n / 2 & 1) + (int)(n / 2) + 8 / 4', { n: i32(7) }, f32(7), AS_FLOATS],
    ['x / 255', { x: u8(1) }, BOTH, AS_FLOATS],
    ['(float)(x / 255)', { x: u8(1) }, BOTH, AS_FLOATS],
    ['x / 255 > 0.5', { x: u8(1) }, BOTH],
    ['1 / 2 * x', { x: f32(1) }, /write 1 \/ 2\.0/],
    ['a / b', { a: i32(1), b: i32(2) }, /write 1\.0 \* a \/ b/, AS_FLOATS],
    ['n / k', { n: i32(7), k: 2n }, /divides integers/, AS_FLOATS],
    ['n / k * 2', { n: i32(7), k: [i32(2)] }, i32(6)],
  ]);

  for (const more of [0, 2 ** -20]) {
    // A divisor that is a little less gives a quotient that is a little more, which is cut to the same integer.
    describe(more ? 'by a JavaScript number that is nearly whole' : 'by a whole JavaScript number', () => {
      const [k, n] = [2 - more, i32(7, -7)];
      const AS_BYTES = { type: Uint8Array };
      itMaps([
        ['x / hi * 255', { x: u8(100), hi: 200 - more }, u8(127), AS_BYTES],
        ['x / hi * 255', { x: u8(100), hi: 200 - more }, /fractions; give a type/],
        ['n / k', { n, k }, i32(3, -3), AS_INTS],
        ['n / k', { n: i32(1000, -7), k }, u8(255, 0), AS_BYTES],
        ['n / k', { n: i32(11), k: 4 - more }, Uint8ClampedArray.of(3), { type: Uint8ClampedArray }],
        ['convert_int_rtp(n / k) * 10 + convert_int_sat(n / k)', { n, k }, i32(43, -33)],
        ['n / k % 2 + (n / k << 4) + (~(n / k) & 4)', { n, k }, i32(53, -49)],
        ['n / k / k % 5', { n: i32(31), k }, i32(2)],
        ['n % (k / 3)', { n, k: 7 + more }, i32(1, -1)],
        ['n % k / 2 * 10', { n: i32(7), k: 4 - more }, i32(15), AS_INTS],
        ['t[i / k]', { t: i32(5, 6), k }, i32(5, 5, 6, 6), { length: 4 }],
        ['t[(i + k) / 2]', { t: i32(5, 6), k: 1 + more }, i32(5, 6, 6), { length: 3 }],
        ['t[i / k + 1]', { t: i32(5, 6), k }, /cast each quotient of a JavaScript number/, { length: 1 }],
        ['ldexp(x, n / k) + pown(x, n / k)', { x: f32(2, 2), n, k }, f32(24, 0.375)],
        ['(int)(x / k % 2 * 10)', { x: f32(7), k }, f32(15)],
        ['(int)(x % (k / 2) * 10)', { x: f32(2), k: 3 - more }, f32(5)],
        ['k / d', { d: i32(0), k }, f32(Infinity), AS_FLOATS],
        ['k / d', { d: i32(0), k }, /divided an integer by zero/, AS_INTS],
        ['n / (k - k) % 2', { n, k }, /divided an integer by zero/, AS_INTS],
      ]);
      itReduces([['sum', 'n / k', { n: i32(3, 5), k }, 3, AS_INTS]]);

      it(
        'is cut as a key, is cut once in a sum, and means the same to every filter',
        checked(async (gpu) => {
          const inputs = { k: gpu.array(i32(2, 3, 4)), n: 3 - more };
          assertSame(await gpu.reduce('sum', 'k', inputs, { by: 'k / n', length: 2 }).read(), i64(2, 7));
          assert.ok(Math.abs((await gpu.reduce('sum', 'k / n', inputs)) - 3) < 1e-5);
          assert.equal(await gpu.reduce('sum', 'k / n', inputs, { out: gpu.empty(Int32Array, 1) }).at(0), 3);
          for (const of of [i32, f32, u8]) {
            const x = gpu.array(of(10, 20, 30));
            assertSame(await (await x.filter('x >= total / n', { total: 61, n: inputs.n })).read(), of(30));
            assertSame(await (await x.filter('k / d > 1', { k: inputs.k, d: 2 + more })).read(), of(20, 30));
          }
        }),
      );
    });
  }

  itMaps([
    ['n / k', { n: i64(2n ** 62n + 5n), k: 3 }, i64((2n ** 62n + 5n) / 3n)],
    ['n / k / 2 % 1000', { n: i64(2n ** 62n + 5n), k: 3 }, i64(((2n ** 62n + 5n) / 6n) % 1000n)],
    ['t[i / w] * 10 + i / w % 2', { t: i32(5, 6), w: 2.5 }, i32(50, 50, 50, 61, 61), { length: 5 }],
  ]);
  itReduces([['sum', 'k / n', { k: i32(2, 3, 4), n: 3 }, 3, { needs: 'doubles' }]]);

  it(
    'and a square root of floats are correctly rounded',
    checked(async (gpu) => {
      const { seeded } = require('../support/random');
      const random = seeded(24);
      const length = has('commands that run in the background') ? 200_000 : 2000;
      const draw = (_, i) => (i % 2 ? 1 + (i % 5000) : (1 + random.uint() / 2 ** 32) * 2 ** (random.below(100) - 50));
      const a = new Float32Array(length).map(draw);
      const b = a.map((value, i) => (i % 4 === 1 ? value : random.pick([1, -1]) * draw(0, i + 2)));
      const inputs = send(gpu, { a, b });
      assertSame(
        await gpu.map('a / b', inputs).read(),
        a.map((value, i) => value / b[i]),
      );
      assertSame(await gpu.map('sqrt(a)', inputs).read(), a.map(Math.sqrt));
      assert.equal(await gpu.reduce('min', 'floor(a / a)', inputs), 1);
    }),
  );
});

describe('a function', () => {
  itMaps([
    ['max(x, 0)', { x: f32(-1, 2, NaN) }, f32(0, 2, NaN)],
    ['clamp(x, 0, 1)', { x: f32(-1, 0.5, 2, NaN) }, f32(0, 0.5, 1, NaN)],
    ['fmax(x, 0) + abs(y)', { x: f32(NaN), y: f32(-2) }, f32(2)],
    ['min(a, b)', { a: u64(2n ** 64n - 1n, 1), b: i8(-1, 2) }, i64(-1, 1), AS_LONGS],
    ['max(c, 2) + (c < 3 ? c : 3)', { c: i8(-5, 9) }, i32(-3, 12), AS_INTS],
    ['clamp(n, 0, 2.5)', { n: i32(-1, 2, 3) }, f32(0, 2, 2.5), AS_FLOATS],
    ['sqrt(n)', { n: i32(9) }, f32(3), AS_FLOATS],
    ['pow(n, 2)', { n: i32(46341, -3) }, i64(46341 ** 2, 9), AS_LONGS],
    ['pow(3, n)', { n: u8(39, 0) }, i64(3n ** 39n, 1), AS_LONGS],
    ['pow(2, n)', { n: i8(-1, 100, 3) }, f32(0.5, 2 ** 100, 8), AS_FLOATS],
    ['x % 2', { x: f32(5.5, -3) }, f32(1.5, -1)],
    ['x * x - x * x', { x: f32(0.1) }, f32(0)],
    ['min(x)', { x: f32(1) }, /min\(x\) must have 2 arguments/],
    ['min(x, min)', { x: f32(1), min: 1 }, /calls min, which is an input/],
    ['M_PI + NAN + true_ + sin', { M_PI: f32(1), NAN: 2, true_: 3, sin: 4 }, f32(10)],
  ]);
});

describe('a NaN', () => {
  const calls =
    `sign(x); step(x, y); step(y, x); smoothstep(0, 1, x); smoothstep(x, 1, y); smoothstep(0, x, y); fdim(x, y);
    fdim(y, x); maxmag(x, y); minmag(y, x); mix(y, y, x); copysign(x, y); ldexp(x, 1); ldexp(y, x); rootn(x, 3); rootn(y, x);
    pown(x, 3); pown(y, x); clamp(y, x, 3); clamp(y, 0, x); nextafter(y, x); powr(y, x); logb(x); y % x; abs(complex(y, x));
    arg(complex(x, y)); arg(x); real(sqrt(complex(y, x))); real(exp(complex(y, x))); real(y / complex(x, 0))`.split(
      /;\s+/,
    );

  it(
    'is hidden by no function',
    checked((gpu) => {
      const inputs = send(gpu, { x: f32(...calls.map(() => NaN)), y: f32(2) });
      const text = `${calls.map((call, at) => `i == ${at} ? ${call} : `).join('')}0`;
      const values = gpu.map(text, inputs).readSync();
      assert.deepEqual(
        calls.filter((_, at) => !Number.isNaN(values[at])),
        [],
      );
    }),
  );
  itMaps([['sign(x)', { x: f32(NaN, -2, 0, 3) }, f32(NaN, -1, 0, 1)]]);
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

describe('a reduction into a narrower type', () => {
  const routes = (gpu, type) => [
    { type, axis: 0 },
    { type, by: '0', length: 1 },
    { out: gpu.empty(type, []), axis: 0 },
    { out: gpu.empty(type, 1), by: '0' },
    { out: gpu.empty(type, 1) },
  ];
  for (const [op, host, type, expected, awaited = expected] of [
    ['max', i32(300, 100), Uint8Array, 255],
    ['min', i32(-300, 100), Int8Array, -128],
    ['max', f32(5, NaN), Int8Array, 0],
    ['sum', i32(300, 100), Uint8Array, 144, 400],
  ]) {
    it(
      `gives ${expected} as the ${op} of ${host} in ${type.name}, by every route`,
      checked(async (gpu) => {
        const x = gpu.array(host);
        for (const options of routes(gpu, type))
          assertSame(await gpu.reduce(op, 'x', { x }, options).read(), type.of(expected));
        assert.equal(await gpu.reduce(op, 'x', { x }, { type }), awaited);
      }),
    );
  }

  it(
    "gives an empty key the end of the result's type",
    checked(async (gpu) => {
      const least = (host, options) =>
        gpu.reduce('min', 'x', { x: gpu.array(host) }, { by: '0', length: 2, ...options }).read();
      assertSame(await least(i8(5), AS_INTS), i32(5, MOST));
      assertSame(await least(f32(5.5), { out: gpu.empty(Int32Array, 2) }), i32(5, MOST));
      assertSame(await least(i8(5), AS_FLOATS), f32(5, Infinity));
    }),
  );
});

describe('what is not an expression, or does not mean what it seems to', () => {
  itMaps(
    Object.entries({
      'x // 2': /begins a comment/,
      '0 < x < 2': /write 0 < x && x < 2/,
      'x == 1 == 1': /do not chain/,
      'x = 2': /to compare, write ==/,
      'x += 2': /cannot assign/,
      'x++': /cannot assign/,
      '0,5 * x': /a comma only separates/,
      '(float)(x, 1)': /has a comma/,
      'x ** 2': /write pow/,
      'x === 1': /write ==/,
      'Math.sin(x)': /leave out "Math."/,
      'x.length': /member of a number/,
      'x /* 2': /has no end/,
      '09 + x': /'09' is not a number/,
      'x; 1': /a semicolon only ends a let/,
      '': /expected a value, found the end/,
    }).map(([text, message]) => [text, { x: f32(1) }, message]),
  );
  itMaps([['x // half\r\n / 2 /* of it */', { x: f32(1) }, f32(0.5)]]);
});

describe('a foreign part', () => {
  const preamble = `typedef float real; typedef struct { int count; float mean; } Pair;
    constant short TABLE[2][3] = {{1, 2, 3}, {4, 5, 6}};
    #define PRIME 16777619
    #define SQUARE(v) v * v
    #define SCALED (x * k)
    #define AS(type, v) ((type)(v))
    #define sqrt(v) (v)
    float half_of(float v) { return v / 2; }
    long exact(long v) { return v; }
    bool is_odd(int v) { return v & 1; }
    Pair pair(int count, float mean) { Pair p = {count, mean}; return p; }`;
  const row = (text, inputs, expected, options) => [text, inputs, expected, { preamble, ...options }];
  itMaps([
    row('half_of(n)', { n: i32(1) }, /fractions; give a type/),
    row('max(half_of(n), 0) + SQUARE(x + 1) + SCALED + sqrt(4)', { n: i32(1), x: f32(2), k: 0.25 }, f32(14)),
    row('exact(k) + exact(n * n)', { n: i32(100000), k: 16777217 }, i64(1e10 + 16777217), AS_LONGS),
    row('is_odd(n) + pair(n, 0.5).count + AS(int, 2.5)', { n: i32(3) }, i32(6)),
    row('h * PRIME >> 16', { h: u32(2166136261) }, u32(Math.imul(2166136261, 16777619) >>> 16)),
    row('(real)-n / 2 + (real)(n)', { n: i32(1) }, f32(0.5), AS_FLOATS),
    row('TABLE[n / 3][n % 3]', { n: i32(0, 5) }, i32(1, 6)),
    row('TABLE[0][n]', { n: i32(0, 3) }, /"TABLE\[0\]\[n\]" used an index that is out of range/),
    row('pair(1, x)', { x: f32(1) }, /is not one number/),
    ['dot((float2)(x, 1), (float2)(k, 0.5) * 2) + ((float4)(x) * k).w', { x: f32(3), k: 0.5 }, f32(5.5)],
    ['as_float(as_int(x) + 1) - x + sizeof(x) + sizeof(short)', { x: f32(2 ** 23) }, f32(7)],
    [
      'popcount(n) + clz(c) + rotate(h, 1) + add_sat(c, 255)',
      { n: i32(-1), c: u8(1), h: u32(2 ** 31) },
      i32(295),
      AS_INTS,
    ],
    ['((int2)(n) / n).x', { n: i32(1) }, /cannot be checked for a zero/],
  ]);
});

describe('an awaited reduce', () => {
  const LEAST = { combine: 'min(a, b)', identity: 'INFINITY' };
  itReduces([
    ['sum', '(int)x - 6', { x: u32(1, 2, 3) }, -12],
    ['sum', 'q * q', { q: new Int32Array(1000).fill(100000) }, 1e13],
    ['max', 'p * 2', { p: u8(100, 250) }, 500],
    ['sum', 'n * x', { n: i32(1, 1), x: f32(0.5, 0.75) }, 1.25],
    ['sum', 'n * x', { n: i32(1, 1), x: f32(0.5, 0.75) }, 0, AS_INTS],
    ['sum', 'n * 0.5', { n: i64(1, 2) }, 1.5],
    ['sum', 'n + 1', { n: i64(1, 2) }, 5n],
    ['sum', 'n > 1', { n: i64(1, 2) }, 1],
    ['sum', 'i', {}, 6, { length: 4 }],
    [LEAST, 'n', { n: i32(5, -3, 4) }, -3],
    [{ combine: 'a * b', identity: '1' }, 'n', { n: u8(200, 200) }, 40000],
    [{ combine: 'sqrt(a * a + b * b)', identity: '0' }, 'n', { n: i16(1, 1, 1, 1) }, 2],
    [{ combine: 'a & b', identity: '0xFFFFFFFF' }, 'n', { n: i32(-1, -2) }, -2],
    [{ combine: 'min(a, b)', identity: '~0' }, 'n', { n: u8(7, 9) }, 7],
    [{ combine: 'max(a, b)', identity: '-1' }, 'n', { n: u32(7) }, /in the identity, -1 is no uint.*0 for the least/],
    [{ combine: 'a = b', identity: '0' }, 'n', { n: i32(1) }, /the combine did not compile[^]*cannot assign/],
  ]);

  itWith(
    'a GiB of memory',
    'adds many floats as closely as a tree does, and counts exactly',
    checked(async (gpu) => {
      const tenth = Math.fround(0.1);
      for (const length of [1e6, 32768, 5e6 + 1]) {
        const x = gpu.empty(Float32Array, length).fill(0.1);
        const errors = [
          (await x.sum()) / tenth,
          (await x.dot(x)) / Math.fround(tenth ** 2),
          (await x.scan().at(-1)) / tenth,
        ].map((it) => Math.abs(it / length - 1));
        assert.ok(errors[0] < 1e-6 && errors[1] < 1e-6 && errors[2] < 1e-5, `${length}: ${errors}`);
      }
      assert.equal(await gpu.reduce('sum', 'x == 0', { x: gpu.zeros(Float32Array, 2 ** 24 + 3) }), 2 ** 24 + 3);
    }),
  );

  it(
    'is rounded once where it is left in an array',
    checked(async (gpu) => {
      const x = gpu.array(f32(0.5, 0.75, 1.5));
      assert.equal(await gpu.reduce('sum', 'x', { x }, { out: gpu.empty(Int32Array, 1) }).at(0), 2);
    }),
  );
});

describe('a scan', () => {
  it(
    'widens narrow sums, takes a type, and cuts no fraction that nobody asked it to',
    checked(async (gpu) => {
      const ones = gpu.empty(Uint8Array, 300).fill(1);
      assertSame(await ones.scan().subarray(-1).read(), u32(300));
      assertSame(await gpu.array(i8(-128, -128)).scan().read(), i32(-128, -256));
      assertSame(await gpu.array(i32(MOST, MOST)).scan(AS_LONGS).read(), i64(MOST, 2 * MOST));
      assertSame(
        await gpu
          .array(i16(9, 300, 7))
          .scan({ op: { combine: 'min(a, b)', identity: 'INT_MAX' }, exclusive: true })
          .read(),
        i16(32767, 9, 9),
      );
      assert.throws(
        () => ones.scan({ op: { combine: 'hypot(a, b)', identity: '0' } }),
        /^TypeError: scan: .*give a type/,
      );
    }),
  );
});

describe('numbers and literals past the range of a type', () => {
  const [x, n] = [f64(1), i32(-5, 5)];
  const TOO_LARGE = /out of range as an integer; begin it with 1\.0 \*/;
  itMaps([
    ['x * pow(10, 19)', { x }, f64(1e19)],
    ['x / pow(2, 64)', { x }, f64(2 ** -64)],
    ['x * (pow(2L, 70) * 1)', { x }, f64(2 ** 70)],
    ['x * (1000000000 * 1000000000 * 1000)', { x }, f64(1e21)],
    ['x * (4294967296 * 4294967296 * 2)', { x }, f64(2 ** 65)],
    ['2 * pow(2, k) * x', { x, k: 70 }, f64(2 ** 71)],
    ['-pow(2, k) * x', { x, k: 70 }, f64(-(2 ** 70))],
    ['x * (pow(3, k) + 1 - pow(3, k))', { x, k: 39 }, f64(1)],
    ['max(a, 1) * a * a * x', { x, a: 2 ** 30 }, f64(2 ** 90)],
    ['n % (a * a * a)', { n, a: 2 }, i32(-5, 5)],
    ['n < a * a', { n, a: 2 ** 32 }, TOO_LARGE, AS_INTS],
    ['n < 1.0 * a * a', { n, a: 2 ** 32 }, i32(1, 1), AS_INTS],
    ['n >= -a', { n, a: 2 ** 63 }, TOO_LARGE, AS_INTS],
    ['n < 4294967296 * 4294967296', { n }, TOO_LARGE, AS_INTS],
    ['h ^ 0x9E3779B97F4A7C15 * 3', { h: u64(0) }, u64(BigInt.asUintN(64, 0x9e3779b97f4a7c15n * 3n))],
    ['pow(u, 2) + pow(u, 2)', { u: u32(3, 2 ** 32 - 2 ** 20) }, f64(18, 2 * (2 ** 32 - 2 ** 20) ** 2), AS_DOUBLES],
    ['pow(u, 3) - 9', { u: u32(2, 2 ** 30) }, f64(-1, 2 ** 90), AS_DOUBLES],
    ['-pow(h, 2) * 2', { h: u64(3, 2 ** 40) }, f64(-18, -(2 ** 81)), AS_DOUBLES],
    ['pow(h, 2) + 1', { h: u64(2 ** 40) }, u64(1)],
    ['pow(n, 9) > m', { n: i32(256, -256, 3), m: i64(5, -5, 19683) }, i32(1, 0, 0), AS_INTS],
    ['pow(3, n) == m', { n: i32(39, 39), m: i64(3n ** 39n, 3n ** 39n + 1n) }, i32(1, 0), AS_INTS],
    ['pow(u, 4) < pow(u, 5) - 1', { u: u32(2 ** 16, 1000, 2) }, i32(1, 1, 1), AS_INTS],
    ['min(pow(n, 8), 1000)', { n: i32(256, 2) }, i32(1000, 256)],
    ['x % 2', { x: f32(-3) }, /needs OpenCL's own fmod.*another name/, { preamble: '#define fmod(a, b) (a)' }],
    ['pown(n, n)', { n: i32(3) }, /needs OpenCL's own pow,/, { preamble: '#define pow hypot', ...AS_FLOATS }],
    ['fmod(x, 2)', { x: f32(-3) }, f32(-3), { preamble: '#define fmod(a, b) (a)' }],
    ['pow(n, 9) > 1e20', { n: i32(300, 100) }, i32(1, 0), AS_INTS],
    ['x * max(-pow(2, k), 1) + abs(pow(-2, k))', { x, k: 71 }, f64(2 ** 71)],
    ['x * max(a * a, 1)', { x, a: 1e10 }, f64(1e20)],
    ['ldexp(x, k / 2.0)', { x, k: 4 }, f64(4)],
    ['ldexp(x, k / 2.0)', { x, k: 3 }, /needs an integer as its second argument, and has 1.5/],
    ['pown(x, 2.5)', { x }, /needs an integer as its second argument/],
  ]);
});

describe("a preamble's own names", () => {
  const same = { preamble: '#define SAME(v) (v)', ...AS_LONGS };
  itMaps([
    ['step(n, 1)', { n: i32(4) }, i32(5), { preamble: 'int step(int v, int by) { return v + by; }' }],
    ['sign(n)', { n: i32(-4) }, i32(-1), { preamble: 'float f(float v) { if (sign(v)) { return 1; } return 0; }' }],
    ['f(n) + i0', { n: i32(4, 4) }, i32(5, 6), { preamble: 'int f(int i0) { if (i0) { i0++; } return i0; }' }],
    ['n + i0', { n: i32(4, 4) }, i32(11, 11), { preamble: 'void f(void) { { } } enum { i0 = 7 };' }],
    ['n + i0', { n: i32(4, 4) }, i32(11, 11), { preamble: "int f(void) { return '{'; } constant int i0 = 7;" }],
    ['arg(-x) > f(3)', { x: f32(1) }, f32(1), { preamble: 'int f(int arg) { return arg; }', ...AS_FLOATS }],
    ['SAME(u + n)', { u: u32(3e9), n: i32(1) }, i64(3e9 + 1), same],
    ['SAME(max(u, n))', { u: u32(3e9), n: i32(1) }, i64(3e9), same],
    ['SAME(u / n)', { u: u32(3e9), n: i32(1) }, i64(3e9), same],
    ['SAME(pow(c, 5))', { c: u8(200) }, i64(200 ** 5), same],
  ]);
});

describe('a filter', () => {
  it(
    'goes by the same rules',
    checked(async (gpu) => {
      const kept = async (host, ...args) => (await gpu.array(host).filter(...args)).read();
      assertSame(await kept(u32(0, 1), 'x > -1'), u32(0, 1));
      assertSame(await kept(u8(100, 200), 'x / k > 0.5', { k: 255 }), u8(200));
      assertSame(await kept(f32(5, 6, 7), 'i / 2 == 1'), f32(7));
      await assert.rejects(kept(u8(1), 'x / 255 > 0.5'), /divides integers/);
      await assert.rejects(kept(u8(1), 'x = 2'), /cannot assign/);
    }),
  );
});
