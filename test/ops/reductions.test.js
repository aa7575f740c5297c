// reduce and its shorthands, against plain JavaScript.

const { assert, cl, info, itWith, opened, fullRun } = require('../support');
const arrays = require('../support/arrays');
const { seeded } = require('../support/random');

const { isSimulated, isFloat, isBig, isSigned, checked, itForTypes } = arrays;
const { sizesFor, extremesOf, sample, sprinkle, viewOf, assertSame } = arrays;

/** The sum of `x`, or of its products with `y`. Integers wrap at 64 bits. */
function total(x, y) {
  const Type = x.constructor;
  if (isFloat(Type)) return x.reduce((sum, value, i) => sum + value * (y ? y[i] : 1), 0);
  const exact = x.reduce((sum, value, i) => sum + (y ? BigInt(value) * BigInt(y[i]) : BigInt(value)), 0n);
  const wrapped = isSigned(Type) ? BigInt.asIntN(64, exact) : BigInt.asUintN(64, exact);
  return isBig(Type) ? wrapped : Number(wrapped);
}

/** The least and the greatest element, and the first index of each. */
function extremes(host) {
  const picks = isBig(host.constructor) ? [(a, b) => (a < b ? a : b), (a, b) => (a > b ? a : b)] : [Math.min, Math.max];
  const values = picks.map((pick) => host.reduce((a, b) => pick(a, b)));
  return [...values, ...values.map((value) => host.findIndex((it) => it === value || Object.is(it, value)))];
}

describe('a reduction', () => {
  itForTypes('gives the sum and the dot product', async (gpu, Type) => {
    const random = seeded(4);
    for (const length of sizesFor(Type)) {
      await cl.scope(async () => {
        const hosts = [sample(random, Type, length), sample(random, Type, length)];
        const [x, y] = hosts.map((host) => viewOf(random, gpu, host));
        assert.deepEqual([length, await x.sum(), await x.dot(y)], [length, total(hosts[0]), total(...hosts)]);
      });
    }
    const edges = extremesOf(Type);
    const lists = isFloat(Type)
      ? [[1, NaN], [Infinity, 1], [Infinity, -Infinity], [-0]]
      : edges.map((it) => [it, it, it]);
    for (const list of lists) assert.equal(await gpu.array(Type.from(list)).sum(), total(Type.from(list)));
  });

  itForTypes('gives the least and the greatest, and the first index of each', async (gpu, Type) => {
    const [random, edges] = [seeded(5), extremesOf(Type)];
    const check = (host) =>
      cl.scope(async () => {
        const x = viewOf(random, gpu, host);
        const found = await Promise.all([x.min(), x.max(), x.argmin(), x.argmax()]);
        assert.deepEqual([host.length, ...found], [host.length, ...extremes(host)]);
      });
    for (const length of sizesFor(Type).slice(1)) {
      const special = random.pick([[], edges, [...edges, ...edges], isFloat(Type) ? [NaN, ...edges, NaN] : []]);
      await check(sprinkle(random, sample(random, Type, length), special));
    }
    for (const edge of edges.slice(0, 2)) await check(new Type(70).fill(edge));
    if (isFloat(Type)) for (const list of [[0, -0], [-0, 0], [1, NaN, NaN], [NaN]]) await check(Type.from(list));
  });

  it(
    'adds floats as a tree, to the same answer each time',
    checked(async (gpu) => {
      const random = seeded(6);
      const host = new Float32Array(isSimulated() ? 9000 : 4_000_000).map(() => random.uint() / 2 ** 32);
      const x = gpu.array(host);
      const sums = await Promise.all([x.sum(), x.sum(), x.sum()]);
      assert.equal(new Set(sums).size, 1);
      assert.ok(Math.abs(sums[0] / total(host) - 1) < 1e-6, `${sums[0]} is far from ${total(host)}`);
    }),
  );

  it(
    'never cuts its values to a type that nobody chose',
    checked(async (gpu) => {
      const [n, x, p] = [Int32Array.of(1, 1), Float32Array.of(0.5, 0.75), Uint8Array.of(100, 250)].map((it) =>
        gpu.array(it),
      );
      assert.equal(await gpu.reduce('sum', 'n * x', { n, x }), 1.25);
      assert.equal(await gpu.reduce('max', 'p / 255.0f', { p }), Math.fround(250 / 255));
      await assert.rejects(gpu.reduce('sum', 'n +', { n }), /the expression did not compile/);
      assert.equal(await gpu.reduce('sum', 'n * x', { n, x }, { type: Float32Array }), 1.25);
      assert.equal(await gpu.reduce('sum', 'n * x', { n, x }, { type: Int32Array }), 0);
      assert.equal(await gpu.reduce('sum', 'n * x > 0.6f', { n, x }), 1);
      assert.equal(await gpu.reduce('max', 'p * 2', { p }), 500);
      assert.equal(await gpu.reduce('sum', 'p - k', { p, k: 300 }), -250);
    }),
  );

  it(
    "takes the user's operator, and leaves its result in an out that is part of the input",
    checked(async (gpu) => {
      const [random, op] = [seeded(7), { combine: 'a * b', identity: '1' }];
      for (const length of sizesFor(Int32Array)) {
        const host = sample(random, Uint32Array, length + 1);
        const product = host.subarray(1).reduce((a, b) => Math.imul(a, b | 1) >>> 0, 1);
        const whole = gpu.array(host);
        const [inputs, out] = [{ x: whole.subarray(1), bit: 1 }, whole.subarray(-1)];
        assert.equal(await gpu.reduce(op, 'x | bit', inputs), product);
        assert.equal(gpu.reduce(op, 'x | bit', inputs, { out }), out);
        assertSame(whole.readSync(), host.fill(product, -1));
      }
    }),
  );

  it(
    'has the type that is asked for, and needs no array',
    checked(async (gpu) => {
      const x = gpu.array(Float32Array.of(0.25, 2, 3));
      assert.equal(await gpu.reduce('sum', 'x > 1', { x }, { type: Int32Array }), 2);
      const length = isSimulated() ? 9000 : 5_000_000;
      assert.equal(
        await gpu.reduce('sum', 'i', {}, { type: BigInt64Array, length }),
        BigInt((length * (length - 1)) / 2),
      );
    }),
  );
});

describe('an array of more than 2^32 elements', () => {
  const card = {
    name: 'a card with 32 GiB',
    missing: info(cl.DEVICE_HOST_UNIFIED_MEMORY) || info(cl.DEVICE_GLOBAL_MEM_SIZE) < 2 ** 35,
  };
  itWith(
    card,
    'is mapped, reduced, scanned, filtered and drawn to its end, and refused by sort',
    opened(async (gpu) => {
      const length = 2 ** 32 + 1000;
      const x = gpu.map(
        'i == last ? 2 : 1',
        { last: BigInt64Array.of(BigInt(length - 1)) },
        { type: Uint8Array, length },
      );
      assert.deepEqual(
        [
          await x.sum(),
          await x.argmax(),
          await x.scan({ op: { combine: 'a + b', identity: '0' }, type: Uint32Array }).at(-1),
        ],
        [length + 1, length - 1, (length + 1) % 2 ** 32],
      );
      await assert.rejects(
        cl.scope(() => x.scan().at(-1)),
        /overflowed its Uint32Array/,
      );
      const kept = await x.filter('i > 0');
      assert.deepEqual([kept.length, await kept.at(-1)], [length - 1, 2]);
      assert.ok(Math.abs((await gpu.random(1).uniform(Uint8Array, length).subarray(-1000).sum()) / 1000 - 127.5) < 10);
      assert.throws(() => x.sort(), RangeError);
    }),
  );
});

arrays.inEachForm('a total of another type', (form) => {
  for (const [op, values, Type, expected] of [
    ['sum', Float32Array.of(0.5, 0.5), Int32Array, 1],
    ['sum', Float32Array.of(200, 200), Uint8Array, 255],
    ['max', Int32Array.of(-5, 3), Uint32Array, 3],
    ['min', Int32Array.of(256, 5), Uint8Array, 5],
  ]) {
    itWith(
      fullRun(form === 'gpu'),
      `is stored once in an out of ${Type.name}, by a key as along an axis, for a ${op} of ${values}`,
      checked(async (gpu) => {
        for (const options of [{ axis: 0, keepDims: true }, { by: '0' }]) {
          const out = gpu.reduce(op, 'x', { x: gpu.array(values) }, { ...options, out: gpu.zeros(Type, 1) });
          assert.equal(await out.at(0), expected);
        }
      }),
    );
  }
});

describe('a result in out', () => {
  it(
    "is that type's end for a key without values",
    checked(async (gpu) => {
      const by = (op, Type) =>
        gpu.reduce(op, 'x + 1', { x: gpu.array(Int32Array.of(5)) }, { by: '0', out: gpu.zeros(Type, 2) }).read();
      assertSame(await by('min', Int16Array), Int16Array.of(6, 32767));
      assertSame(await by('max', Float32Array), Float32Array.of(6, -Infinity));
    }),
  );

  itWith(
    'doubles',
    'may pass 64 bits if it is of floats, and is rounded only at the end',
    checked(async (gpu) => {
      const n = gpu.array(BigInt64Array.of(2n ** 62n, 2n ** 62n, 2n ** 62n));
      assert.equal(await n.sum({ out: gpu.zeros(Float64Array, 1) }).at(0), 3 * 2 ** 62);
      const options = { by: '0', out: gpu.zeros(Float64Array, 1) };
      assert.equal(await gpu.reduce('sum', 'pow(n, 2)', { n }, options).at(0), 3 * 2 ** 124);
      const z = gpu.array(Float64Array.of(1e9 + 1, 1e39, -1e9, -1e39)).view(cl.complex128);
      assert.deepEqual(await z.mean({ out: gpu.zeros(cl.complex64, 1) }).at(0), { re: 0.5, im: 0 });
    }),
  );
});

describe('a sum with a type', () => {
  for (const [values, type, expected] of [
    [Float32Array.of(3e9, -1), Int32Array, 2 ** 31 - 2],
    [Float32Array.of(-5, 2), Uint32Array, 2],
    [Float32Array.of(-1.5, 300), Uint8Array, 255],
    [Float32Array.of(0.6, 0.6, -5, 3), Uint8ClampedArray, 5],
    [Int32Array.of(-5, 3), Uint8ClampedArray, 3],
  ]) {
    it(
      `converts each of ${values} as ${type.name} stores it`,
      checked(async (gpu) => {
        const x = gpu.array(values);
        assert.deepEqual([await x.sum({ type }), await x.sum({ type, axis: 0 }).at(0)], [expected, expected]);
      }),
    );
  }

  itWith(
    ['doubles', { name: 'Float16Array', missing: !globalThis.Float16Array }],
    'rounds a double to a half once',
    checked(async (gpu) => {
      const [x, type] = [gpu.array(Float64Array.of(2049.0000001)), globalThis.Float16Array];
      const results = [x.sum({ type, axis: 0 }), x.max({ type, axis: 0 }), x.scan({ type })];
      results.push(gpu.reduce('max', 'x', { x }, { type, by: '0', length: 1 }));
      for (const result of results) assert.equal(await result.at(0), 2050);
    }),
  );
});
