// The rules of integers and of division, each by an example.

const { assert, has } = require('../support');
const { checked, assertSame } = require('../support/arrays');
const { u8, u32, i32, f32, f64, i64, u64 } = require('../support/expression-rows');
const {
  MOST,
  AS_FLOATS,
  AS_DOUBLES,
  AS_INTS,
  AS_LONGS,
  send,
  itMaps,
  itReduces,
} = require('../support/expression-rows');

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
