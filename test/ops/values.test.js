// Calls whose shapes, faults or memory are easy to get wrong, each with its right value.

const { assert, cl, MIB, device, driver, inChild, itWith, opened } = require('../support');
const { assertSame, checked, inEachForm } = require('../support/arrays');

const F = Float32Array;
const makerOf = (gpu) => (Type, values, shape) => gpu.array(Type.from(values), shape);

describe('set without an offset', () => {
  it(
    'broadcasts a device array over an array of several axes, or refuses it',
    checked((gpu) => {
      const of = makerOf(gpu);
      const after = (shape, source, ...offset) => {
        const y = gpu.zeros(F, shape);
        y.set(source, ...offset);
        return [...y.readSync()];
      };
      const x = gpu.zeros(F, [2, 2, 3]);
      x.pick(1).set(of(F, [1, 2, 3]));
      assert.deepEqual([...x.readSync()], [0, 0, 0, 0, 0, 0, 1, 2, 3, 1, 2, 3]);
      assert.deepEqual(after([2, 3], of(F, [1, 2], [2, 1])), [1, 1, 1, 2, 2, 2]);
      assert.deepEqual(after([2, 2], of(F, [1, 2], [1, 1, 2])), [1, 2, 1, 2]);
      assert.deepEqual(after([2, 2], of(F, [1, 2, 3, 4])), [1, 2, 3, 4]);
      assert.deepEqual(after([2, 2], of(F, [7])), [7, 7, 7, 7]);
      assert.throws(
        () => after([3, 2], of(F, [1, 2, 3])),
        /source has the shape \[3\], which does not fit the \[3, 2\]/,
      );
      assert.throws(() => after([3, 2], of(F, [1, 2, 3, 4], [2, 2])), /does not fit/);
      assert.throws(() => after([2, 2], of(F, [])), /does not fit/);
      assert.throws(
        () => after([2, 3], F.of(1, 2, 3)),
        /source.length must be the array's 6, unless an offset is given/,
      );
      assert.deepEqual(after([2, 2], of(F, [1, 2, 3]), 0), [1, 2, 3, 0]);
      assert.deepEqual(after([2, 2], F.of(1, 2, 3), 0), [1, 2, 3, 0]);
    }),
  );

  it(
    "keeps the typed array's rule on one axis, but for a source of no axes, and reads an overlapping source first",
    checked((gpu) => {
      const of = makerOf(gpu);
      const y = gpu.zeros(F, 3);
      y.set(of(F, [7]));
      assertSame(y.readSync(), F.of(7, 0, 0));
      y.set(of(F, [5], []));
      assertSame(y.readSync(), F.of(5, 5, 5));
      const square = of(F, [1, 2, 3, 4], [2, 2]);
      square.set(square.pick(null, 0));
      assertSame(square.readSync(), F.of(1, 3, 1, 3));
    }),
  );
});

inEachForm('a running sum of integers', () => {
  const OVERFLOW = { name: 'RangeError', message: /running sum of scan overflowed its \w+.*\{ type: \w+ \}/ };

  it(
    'is a fault where it would wrap, in any tile and along any axis',
    checked(async (gpu) => {
      const of = makerOf(gpu);
      await assert.rejects(of(Int32Array, [2e9, 2e9]).scan().read(), OVERFLOW);
      await assert.rejects(of(Int32Array, [-2e9, -2e9, 2e9]).scan().sum(), OVERFLOW);
      await assert.rejects(gpu.zeros(Int16Array, 70_000).fill(32767).scan().read(), OVERFLOW);
      await assert.rejects(
        of(BigUint64Array, [2n ** 63n, 2n ** 63n])
          .scan()
          .read(),
        OVERFLOW,
      );
      await assert.rejects(gpu.zeros(Int32Array, [99, 2]).fill(22e6).scan({ axis: 0 }).read(), OVERFLOW);
      await assert.rejects(of(Int32Array, [300]).scan({ type: Uint8Array }).read(), OVERFLOW);
      await assert.rejects(of(Int32Array, [1, -2]).scan({ type: Uint32Array }).read(), OVERFLOW);
      await assert.rejects(of(F, [2e9, 2e9]).scan({ type: Int32Array }).read(), OVERFLOW);
    }),
  );

  it(
    'is no fault where every stored sum fits',
    checked(async (gpu) => {
      const of = makerOf(gpu);
      assertSame(await of(Int32Array, [2e9, 2e9]).scan({ exclusive: true }).read(), Int32Array.of(0, 2e9));
      assertSame(await of(Int32Array, [200, -100]).scan({ type: Uint8Array }).read(), Uint8Array.of(200, 100));
      assertSame(
        await of(Int32Array, [2e9, 2e9, -1e9]).scan({ type: Uint32Array }).read(),
        Uint32Array.of(2e9, 4e9, 3e9),
      );
      // The sum of the second tile does not fit by itself.
      const swing = gpu.zeros(Int32Array, 40_000).fill(-2e9, 0, 1).fill(2e9, 20_000, 20_002);
      assert.equal(await swing.scan().at(-1), 2e9);
    }),
  );
});

describe("an expression's shape and faults", () => {
  it(
    'follow from its text, and not from the code that is left of it',
    checked(async (gpu) => {
      const of = makerOf(gpu);
      const z = of(F, [0, 1, 0, 2], [2, 2]).view(cl.complex64);
      const t = of(F, [1, 2, 3]);
      const total = (...keys) => gpu.reduce('sum', 'imag(z - t[k])', { z, t, k: of(Int32Array, keys, [2, 1]) });
      assert.equal(await total(0, 2), 3);
      await assert.rejects(total(0, 3), /index that is out of range/);
      assert.deepEqual(gpu.map('imag(z - t)', { z, t }).shape, [2, 3]);
      await assert.rejects(
        gpu.map('imag(z - n)', { z, n: gpu.map('1 / d', { d: of(Int32Array, [0]) }) }).read(),
        /by zero/,
      );
    }),
  );

  it(
    'owe nothing to an array that it does not name, unless no other gives the shape',
    checked(async (gpu) => {
      const of = makerOf(gpu);
      const x = of(F, [1, 2, 3]);
      const k = gpu.map('1 / d', { d: of(Int32Array, [0, 1], [2, 1]) });
      assert.equal(await gpu.reduce('sum', 'x', { x, k }), 6);
      assertSame(await gpu.map('x', { x, k }).read(), F.of(1, 2, 3));
      assertSame(await gpu.reduce('sum', 'x', { x, k }, { by: '0', length: 1 }).read(), F.of(6));
      assert.equal(await gpu.reduce('sum', '1', { x, k }), 6);
    }),
  );
});

describe('a fault in an array that is ordered', () => {
  it(
    'goes from keys to values and indices, whatever their size, and never from values to keys',
    checked(async (gpu) => {
      const of = makerOf(gpu);
      const faulty = (shape) => gpu.map('1 / d', { d: gpu.zeros(Int32Array, shape) });
      const values = faulty(2);
      assertSame(await of(F, [2, 1]).sort({ values }).read(), F.of(1, 2));
      await assert.rejects(values.read(), /by zero/);
      const follower = gpu.zeros(F, [2, 1]);
      faulty([2, 1]).sort({ values: follower });
      for (const result of [
        follower,
        faulty([2, 1]).argsort(),
        faulty([2, 1]).topk(1).indices,
        faulty(1).argmax({ axis: 0 }),
      ])
        await assert.rejects(result.read(), /by zero/);
    }),
  );
});

describe('an empty ndarray', () => {
  it(
    'is an empty array, wherever it says that it begins',
    opened((gpu) => {
      const ndarray = require('ndarray');
      assert.deepEqual(gpu.array(ndarray(new F(0), [0]).step(-1)).shape, [0]);
      assert.deepEqual(gpu.array(ndarray(new F(0), [3, 0]).step(-1, -1)).shape, [3, 0]);
      assert.throws(() => gpu.array({ data: F.of(1), shape: [1], offset: -1 }), /reach outside/);
    }),
  );
});

describe('on a device without doubles', () => {
  it('the mean of 64-bit integers loses nothing before it is rounded', () => {
    const body = async () => {
      const gpu = cl.open({ device: device() });
      const of = (Type, ...values) => gpu.array(Type.from(values));
      assert.equal(await of(BigInt64Array, 1700000000123n, 1700000000125n).mean(), 1700000000124);
      assert.equal(await of(BigUint64Array, 2n ** 64n - 1n, 2n ** 64n - 1n).mean(), 2 ** 64);
      const along = (...values) =>
        of(BigInt64Array, ...values)
          .mean({ axis: 0 })
          .at(0);
      assert.equal(await along(2n ** 60n + 1n, -(2n ** 60n) - 6n), -2.5);
      assert.equal(await along(-(2n ** 63n), -(2n ** 63n)), -(2 ** 63));
    };
    inChild(body, { env: { LAYER_NO_DOUBLES: '1' } });
  });
});

describe('scratch memory, at the driver', () => {
  const JOBS = {
    // Each gives the MiB that it may take beside its inputs and result, and the call.
    'distances between transposed rows': (gpu) => {
      const [a, b] = [
        [1024, 1, 500],
        [1024, 2000],
      ].map((shape) => gpu.zeros(Float32Array, shape).T);
      return [8, () => gpu.reduce('sum', 'fabs(a - b)', { a, b }, { axis: 2 })];
    },
    'sums of complex numbers by many keys': (gpu) => {
      const [z, k] = [cl.complex64, Int32Array].map((type) => gpu.zeros(type, MIB));
      return [26, () => gpu.reduce('sum', 'z', { z, k }, { by: 'k', length: 9000 })];
    },
    'counts of bytes into 8,192 keys': (gpu) => {
      const k = gpu.zeros(Uint8Array, 64 * MIB);
      return [8, () => gpu.reduce('sum', '1', { k }, { by: 'k', length: 8192 })];
    },
  };
  for (const [title, job] of Object.entries(JOBS)) {
    itWith(['a GiB of memory', "the host's memory"], `is in proportion for ${title}`, () => {
      const body = (source) => {
        cl.setCacheLimits({ poolBytes: 0 });
        const [most, call] = new Function('cl', 'MIB', `return ${source}`)(cl, MIB)(cl.open({ device: device() }));
        const before = driver.bytes;
        const { byteLength } = call();
        const flagBytes = 64;
        const scratch = (driver.peak('bytes') - before - byteLength - flagBytes) / MIB;
        assert.ok(scratch <= most, `${scratch} MiB`);
      };
      inChild(body, { data: String(job), env: { OPENCL_NAPI_SHAPE: 'cpu' } });
    });
  }
});
