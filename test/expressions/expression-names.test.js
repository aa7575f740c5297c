// The functions and other names that an expression may use, and what it may not say, each by an example.

const { assert } = require('../support');
const { checked } = require('../support/arrays');
const { u8, i8, u32, i32, f32, i64, u64 } = require('../support/expression-rows');
const { AS_FLOATS, AS_INTS, AS_LONGS, send, itMaps } = require('../support/expression-rows');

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
  itMaps([
    ['sign(x)', { x: f32(NaN, -2, 3) }, f32(NaN, -1, 1)],
    ['sign(x)', { x: f32(0) }, f32(0), { needs: 'a sign of 0 that is 0' }],
  ]);
});

describe("a literal that no int holds, as a function's operand", () => {
  const x = f32(2, 3);
  const AS_CLAMPED = { type: Uint8ClampedArray };
  itMaps([
    ['i ? floor(NAN - x) : exp(x * NAN)', { x }, f32(NaN, NaN)],
    ['i ? rint(INFINITY) : rint(-1e30f)', { x }, f32(-1e30, Infinity)],
    ['NAN - x', { x }, Uint8ClampedArray.of(0, 0), AS_CLAMPED],
    ['1e30f', { x }, Uint8ClampedArray.of(255, 255), AS_CLAMPED],
  ]);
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
