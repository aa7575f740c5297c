// map, and the expressions and inputs that it shares with the other operations.

const { assertNoLeaks } = require('opencl-napi/testing');
const { assert, cl, has, device, opened, itWith } = require('../support');
const arrays = require('../support/arrays');
const { seeded } = require('../support/random');

const { isSimulated, isFloat, cast, reportsOf, checked, itForTypes } = arrays;
const { sizesFor, extremesOf, sample, sprinkle, viewOf, assertSame } = arrays;

describe('map', () => {
  itForTypes('agrees with JavaScript, and writes nothing beside out', (gpu, Type) => {
    const random = seeded(2);
    const special = [...extremesOf(Type), ...(isFloat(Type) ? [NaN] : [])];
    for (const length of sizesFor(Type)) {
      cl.scope(() => {
        const x = sprinkle(random, sample(random, Type, length), special);
        const y = new Type(length).map(() => cast(Type, random.below(100)));
        const a = cast(Type, 3);
        const expected = x.map((value, i) => (i % 3 === 2 ? a * y[i] + a : value));
        const inputs = { a, x: viewOf(random, gpu, x), y: viewOf(random, gpu, y) };
        const text = 'i % 3 == 2 ? a * y + a : x';
        assertSame(gpu.map(text, inputs).readSync(), expected);
        const [whole, padded] = [gpu.zeros(Type, length + 2), new Type(length + 2)];
        const out = whole.subarray(1, length + 1);
        assert.equal(gpu.map(text, inputs, { out }), out);
        padded.set(expected, 1);
        assertSame(whole.readSync(), padded);
      });
    }
  });

  it(
    'reads its inputs as they were, when out is one or overlaps one',
    checked((gpu) => {
      const [random, length] = [seeded(3), isSimulated() ? 2500 : 100_000];
      for (const starts of [
        [0, 0, 0],
        [1, 0, 2],
        [0, 1, 0],
        [1500, 0, 1500],
        [0, 1500, 7],
      ]) {
        const host = sample(random, Uint32Array, length + 1500);
        const whole = gpu.array(host);
        const [out, x, y] = starts.map((start) => whole.subarray(start, start + length));
        assertNoLeaks(() => gpu.map('x + y', { x, y }, { out }));
        host.set(
          new Uint32Array(length).map((_, i) => host[starts[1] + i] + host[starts[2] + i]),
          starts[0],
        );
        assertSame(whole.readSync(), host, `from ${starts}:`);
      }
    }),
  );

  it(
    'takes its type from out, and then from type',
    checked((gpu) => {
      const [x, n] = [gpu.array(Float32Array.of(0.5, 1.5, 300, -2, NaN)), gpu.array(Int16Array.of(1, 2, 3, 4, 5))];
      const out = gpu.empty(Uint8ClampedArray, 5);
      assertSame(gpu.map('x', { x }, { out, type: Int32Array }).readSync(), Uint8ClampedArray.from(x.readSync()));
      assertSame(
        gpu.map('n * k', { k: Float32Array.of(2.5), n }, { type: Int16Array }).readSync(),
        Int16Array.of(2, 5, 7, 10, 12),
      );
      const big = gpu.map('k + i', { k: 2n ** 62n }, { type: BigInt64Array, length: 2 });
      assertSame(big.readSync(), BigInt64Array.of(2n ** 62n, 2n ** 62n + 1n));
    }),
  );

  it(
    "lets inputs and the preamble have the names that the library's kernels use",
    checked(async (gpu) => {
      const names = 'T N TILE GROUP TOTAL INPUTS STORE RUN LANES min step out length start in0 first a b'.split(' ');
      const x = gpu.array(Int32Array.of(1, 2));
      const inputs = Object.fromEntries(names.map((name, at) => [name, at % 2 ? x : 1]));
      const [text, preamble] = [`COMBINE(${names.join(' + ')}) /* twice */`, 'int COMBINE(int n) { return 2 * n; }'];
      assertSame(gpu.map(text, inputs, { preamble }).readSync(), Int32Array.of(36, 54));
      assert.equal(await gpu.reduce('max', text, inputs, { preamble }), 54);
      assertSame((await x.filter(`${names.join(' + ')} > 18`, inputs)).readSync(), Int32Array.of(2));
    }),
  );

  // PoCL 7.1 can run part of a kernel twice if a choice leads to loops that all items share.
  it(
    "runs a preamble's loops once for each element",
    checked(async (gpu) => {
      const preamble = `int f(int x, int k) {
        if (k > 5) for (int j = 0; j < k; j++) x = 2 * x + j;
        else for (int j = 0; j < k * k; j++) x = 3 * x - j;
        return x;
      }`;
      for (const [k, value] of [
        [6, 121],
        [2, 63],
      ]) {
        const ones = () => gpu.zeros(Int32Array, [4, 5]).fill(1);
        for (const x of [ones(), ones().T])
          assertSame(await gpu.map('f(x, k)', { x, k }, { preamble, out: x }).read(), new Int32Array(20).fill(value));
        assert.equal(await gpu.reduce('sum', 'f(x, k)', { x: ones(), k }, { preamble }), 20 * value);
      }
    }),
  );

  it(
    'builds once for all values of its numbers',
    opened((gpu) => {
      const x = gpu.array(Float32Array.of(1));
      gpu.map('a * x', { a: 1, x }).readSync();
      const { programs } = cl.memoryInfo().caches;
      assert.ok(programs >= 1);
      for (const a of [-0, NaN, Infinity, 2.5]) assertSame(gpu.map('a * x', { a, x }).readSync(), Float32Array.of(a));
      assert.equal(cl.memoryInfo().caches.programs, programs);
    }),
  );
});

describe('bad input to an operation', () => {
  const CASES = [
    [({ gpu, x }) => gpu.map((it) => it, { x }), /^map: expression must be a string/],
    [({ gpu }) => gpu.map('x'), /^map: inputs must be an object/],
    [({ gpu }) => gpu.map('x', { x: new Float32Array(2) }), /^map: inputs.x .*gpu.array/],
    [({ gpu, x }) => gpu.map('x', { x, y: '1' }), /^map: inputs.y must be/],
    [({ gpu, x }) => gpu.map('x', { x, 'a;b': 1 }), /^map: the name of each input must be an identifier/],
    [({ gpu, x }) => gpu.map('x', { x, global: 1 }), /^map: the name of each input must be an identifier/],
    [({ gpu, x }) => gpu.map('x', { x, i: 1 }), /^map: .*which is the index/],
    [({ gpu, x }) => gpu.map('x', { x, y: x.subarray(1) }), /^map: inputs.y has the shape \[3\], .* \[4\] of inputs.x/],
    [
      ({ gpu, x }) => gpu.map('x', { x }, { out: x.subarray(1) }),
      /^map: inputs.x has the shape \[4\], .* \[3\] of out/,
    ],
    [({ gpu, x }) => gpu.map('x', { x }, { out: new Float32Array(4) }), /^map: out must be a device array/],
    [({ gpu, x }) => gpu.map('x', { x }, { output: x }), /^map: the options has no "output"/],
    [({ gpu, x }) => gpu.map('x', { x }, { type: 'float' }), /^map: type must be the class/],
    [({ gpu }) => gpu.map('i', {}, { type: Int32Array }), /^map: .*must give a length/],
    [({ gpu }) => gpu.map('i', {}, { length: 1 }), /^map: .*must give a type/],
    [({ gpu, n }) => gpu.map('a * n', { a: 0.5, n }), /^map: no input's type holds the expression's fractions/],
    [({ gpu, n }) => gpu.map('a * n', { a: 2 ** 31, n }), /^map: no input's type holds the expression's values/],
    [({ gpu, x }) => gpu.map('x', x), /^map: inputs must be an object that names each.*got a device array/],
    [({ gpu, x }) => gpu.map('x ** 2', { x }), /^map: .*write pow/],
    [({ gpu, x }) => gpu.map('x[i + 1]', { x }), /^map: every array has a subscript/],
    [({ gpu, foreign }) => gpu.map('foreign', { foreign }), /^map: .*inputs.foreign is an array of another context/],
    [({ gpu, x, gone }) => gpu.map('x + gone', { x, gone }), /^map: .*inputs.gone has been released/],
    [({ gpu, x }) => gpu.reduce('median', 'x', { x }), /^reduce: op must be 'mean', 'sum'/],
    [({ gpu, x }) => gpu.reduce({ combine: 'a * b' }, 'x', { x }), /^reduce: op.identity must be a string/],
    [({ gpu, x }) => gpu.reduce('sum', 'x', { x }, { out: x }), /^reduce: out.length must be 1/],
    [({ x }) => x.subarray(4).min(), /^min: an empty array/],
    [({ x }) => x.subarray(4).argmax(), /^argmax: an empty array/],
    [({ x, n }) => x.dot(n), /^dot: y must be a device array of Float32Array, got .*Int32Array/],
    [({ x }) => x.dot(x.subarray(1)), /^dot: y has the shape \[3\]/],
    [({ x }) => x.scan('max'), /^scan: the options must be an object/],
    [({ x }) => x.scan({ exclusive: 'yes' }), /^scan: exclusive must be/],
    [({ x }) => x.filter((it) => it > 0), /^filter: expression must be a string/],
    [({ x, n }) => x.filter('x > 0', { x: n }), /^filter: .*other than x/],
    [({ x, n }) => x.filter('n > 0', n), /^filter: inputs must be an object that names each/],
    [({ gpu }) => gpu.random(-1), /^random: seed must be/],
    [({ gpu }) => gpu.random('1'), /^random: seed must be/],
    [({ gpu }) => gpu.random(1).normal(Int32Array, 1), /^normal: type must be a class of floats.*got .*Int32Array/],
    [({ gpu }) => gpu.random(1).uniform(Float32Array), /^uniform: length must be/],
  ];
  for (const [call, message] of CASES) {
    it(
      `is refused by name, and leaks nothing: ${String(call).replace(/^.*? => /, '')}`,
      opened(async (gpu) => {
        const [x, n, gone] = [Float32Array, Int32Array, Float32Array].map((Type) => gpu.zeros(Type, 4));
        const foreign = cl.open({ device: device() }).zeros(Float32Array, 4);
        gone.release();
        await assertNoLeaks(() => assert.rejects(async () => call({ gpu, x, n, gone, foreign }), { message }));
      }),
    );
  }

  it(
    "shows the faulty code and the compiler's words, and not the generated kernel",
    opened(async (gpu) => {
      const x = gpu.zeros(Float32Array, 4);
      const warns = '#warning "just a warning"';
      for (const [call, message] of [
        [() => gpu.map('x + OOPS', { x }), /^map: .*the expression did not compile: x \+ OOPS\n[^]*undeclared.*OOPS/],
        [() => gpu.map('x + oops', { x }, { preamble: warns }), /^map: .*the expression did not compile/],
        [() => gpu.map('x', { x }, { preamble: 'oops f;' }), /^map: .*the preamble did not compile: oops f;/],
        [() => gpu.reduce('sum', 'x +', { x }), /^reduce: .*the expression did not compile: x \+/],
        [() => gpu.reduce('sum', 'oops(x)', { x }), /^reduce: .*the expression did not compile: oops\(x\)/],
        [() => x.scan({ op: { combine: 'a + c', identity: '0' } }), /^scan: .*the combine did not compile: a \+ c/],
        [() => x.filter('x > y'), /^filter: .*the expression did not compile: x > y/],
      ]) {
        const check = (error) => {
          assert.equal(error.code, 'CL_BUILD_PROGRAM_FAILURE');
          assert.match(error.message, message);
          assert.doesNotMatch(error.message, /opencl_napi_|<generated>/);
          return true;
        };
        await assertNoLeaks(() => assert.rejects(async () => call(), check));
      }
    }),
  );

  itWith(
    { name: 'a device without doubles', missing: has('doubles') },
    'says that the device has no doubles',
    opened(async (gpu) => {
      const x = gpu.zeros(Float64Array, 4);
      for (const call of [
        () => gpu.map('x', { x }),
        () => x.sum(),
        () => x.scan(),
        () => gpu.random(1).uniform(Float64Array, 1),
      ])
        await assert.rejects(async () => call(), /the device has no doubles; use Float32Array/);
    }),
  );
});

describe('the check for races', () => {
  itWith({ name: 'Oclgrind', missing: !isSimulated() }, 'sees one', async () => {
    const source = 'kernel void race(global int* x) { x[0] = get_global_id(0); }';
    const race = (gpu) => {
      const x = gpu.zeros(Int32Array, 1);
      gpu.compileSync(source).kernels.race({ global: 2, local: 2 }, x);
      x.readSync();
    };
    assert.match(await reportsOf(opened(race)), /data race/);
  });
});
