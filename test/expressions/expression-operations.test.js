// What an expression means to a reduction, a scan and a filter, each by an example.

const { assert, itWith } = require('../support');
const { checked, assertSame } = require('../support/arrays');
const { u8, i8, i16, u32, i32, f32, i64 } = require('../support/expression-rows');
const { MOST, AS_FLOATS, AS_INTS, AS_LONGS, itReduces } = require('../support/expression-rows');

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
    [{ combine: 'sqrt(a * a + b * b)', identity: '0' }, 'n', { n: i16(1, 1, 1, 1) }, 2, { needs: 'doubles' }],
    [{ combine: 'a + b + 0.25 * (a != 0 && b != 0)', identity: '0' }, 'n', { n: i16(1, 1, 1, 1) }, 4.75],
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
