// Sorting on the device, against plain JavaScript. Elements are compared as bits, so no type needs an extension.

const { assert, cl, device, info, itWith, opened } = require('../support');
const { NAMES, fullRunFor } = require('../support/arrays');
const { seeded } = require('../support/random');

const TYPES = NAMES.map((name) => globalThis[`${name}Array`]).filter(Boolean);
const isSimulated = () => /oclgrind/i.test(info(cl.DEVICE_NAME));
const bytesOf = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);

function randomBits(random, Type, length) {
  const words = new Uint32Array(Math.ceil((length * Type.BYTES_PER_ELEMENT) / 4)).map(random.uint);
  return new Type(words.buffer, 0, length);
}

/** The elements at `indices`, bit for bit. */
function gather(array, indices) {
  const [size, from] = [array.BYTES_PER_ELEMENT, bytesOf(array)];
  const to = new Uint8Array(indices.length * size);
  for (let at = 0; at < indices.length; at++) {
    for (let byte = 0; byte < size; byte++) to[at * size + byte] = from[indices[at] * size + byte];
  }
  return new array.constructor(to.buffer);
}

const drawFrom = (random, pool, length) =>
  gather(
    pool,
    new Uint32Array(length).map(() => random.below(pool.length)),
  );

/** Zeros, infinities and the limits of the integers, with the bits on either side: subnormals, extremes and NaNs. */
function edges(Type) {
  const size = Type.BYTES_PER_ELEMENT;
  const Bits = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: BigUint64Array }[size];
  const centres = [0n, 1n << BigInt(8 * size - 1)];
  if (/Float/.test(Type.name)) centres.push(...[...new Bits(Type.of(Infinity, -Infinity, NaN).buffer)].map(BigInt));
  const near = centres.flatMap((bits) => [-1n, 0n, 1n].map((step) => BigInt.asUintN(8 * size, bits + step)));
  return new Type(Bits.from(near, size === 8 ? BigInt : Number).buffer);
}

const KINDS = {
  random: randomBits,
  edges: (random, Type, length) => drawFrom(random, edges(Type), length),
  few: (random, Type, length) => drawFrom(random, randomBits(random, Type, 1 + random.below(4)), length),
};

function compare(a, b) {
  if (a < b) return -1;
  if (a > b) return 1;
  return Number.isNaN(a) - Number.isNaN(b) || Object.is(b, -0) - Object.is(a, -0);
}

function assertSameBits(actual, expected, what) {
  const [got, wanted] = [bytesOf(actual), bytesOf(expected)];
  if (got.equals(wanted)) return;
  const at = Math.floor(got.findIndex((byte, i) => byte !== wanted[i]) / actual.BYTES_PER_ELEMENT);
  assert.fail(`${what}: element ${at} is ${actual[at]}, not ${expected[at]}`);
}

/** Puts `host` on the device between random neighbours. `expect` checks its new order, and that those are untouched. */
function embed(gpu, random, host) {
  const [before, after] = [random.below(8), random.below(8)];
  const all = randomBits(random, host.constructor, before + host.length + after);
  const inner = bytesOf(all.subarray(before, before + host.length));
  inner.set(bytesOf(host));
  const whole = gpu.array(all);
  return {
    view: whole.subarray(before, before + host.length),
    expect(order, what) {
      inner.set(bytesOf(gather(host, order)));
      assertSameBits(whole.readSync(), all, `${what}, from element ${before}`);
      whole.release();
    },
  };
}

function check(gpu, random, { Type, length, kind, descending, Values }) {
  const host = KINDS[kind](random, Type, length);
  const sign = descending ? -1 : 1;
  const order = new Uint32Array(length).map((_, i) => i).sort((i, j) => sign * compare(host[i], host[j]) || i - j);
  const keys = embed(gpu, random, host);
  const values = Values && embed(gpu, random, randomBits(random, Values, length));
  assert.equal(keys.view.sort({ values: values?.view, descending }), keys.view);
  const what = `${Type.name}(${length}), ${kind}, ${descending ? 'descending' : 'ascending'}`;
  keys.expect(order, `the keys of ${what}`);
  values?.expect(order, `the ${Values.name} values of ${what}`);
}

describe('sort', () => {
  NAMES.forEach((name) => {
    const Type = globalThis[`${name}Array`];
    itWith(
      [{ name: `a runtime with ${name}Array`, missing: !Type }, fullRunFor(name)],
      `orders ${name}Array stably in both directions, alone or with values`,
      opened((gpu) => {
        const at = TYPES.indexOf(Type);
        const random = seeded(at);
        for (const Values of [undefined, TYPES[(5 * at + 7) % TYPES.length]]) {
          for (const kind of Object.keys(KINDS)) {
            for (const descending of isSimulated() ? [random.pick([false, true])] : [false, true]) {
              const length = 2 + random.below(isSimulated() ? 300 : random.pick([300, 20_000, 70_000]));
              check(gpu, random, { Type, length, kind, descending, Values });
            }
          }
        }
      }),
    );
  });

  it(
    'agrees with TypedArray.prototype.sort when given no options',
    opened((gpu) => {
      const host = Float32Array.of(NaN, 1, 0, -0, Infinity, -1, 0, -Infinity, -0, 1e-45, NaN, -1e-45);
      assert.deepEqual([...gpu.array(host).sort().readSync()], [...host.sort()]);
    }),
  );

  it(
    'takes lengths on either side of a group and of a tile',
    opened((gpu) => {
      const random = seeded(20);
      // A tile is an odd number of groups on a GPU, and a power of two on a CPU.
      const tiles = [...Array.from({ length: 16 }, (_, at) => 256 * (2 * at + 1)), 2 ** 15, 2 ** 16];
      const lengths = (isSimulated() ? [256] : tiles).flatMap((tile) => [tile - 1, tile, tile + 1]);
      for (const length of [0, 1, 2, 3, ...lengths, 12_000]) {
        for (const Values of [undefined, Uint32Array]) {
          const [kind, descending] = [random.pick(Object.keys(KINDS)), random.pick([false, true])];
          check(gpu, random, { Type: Float32Array, length, kind, descending, Values });
        }
      }
    }),
  );

  it(
    'sorts two million keys',
    opened((gpu) => {
      const [random, length] = [seeded(21), isSimulated() ? 7000 : 2_000_003];
      check(gpu, random, { Type: Int32Array, length, kind: 'random', descending: false });
      check(gpu, random, { Type: Float32Array, length, kind: 'edges', descending: true, Values: Uint32Array });
      check(gpu, random, { Type: Float64Array, length: length >> 3, kind: 'random', Values: Float64Array });
      check(gpu, random, { Type: Uint8Array, length: length >> 3, kind: 'few', Values: Uint16Array });
    }),
  );

  it(
    'takes keys and values that are neighbours in one array',
    opened((gpu) => {
      const both = gpu.array(Float32Array.of(3, 1, 2, 30, 10, 20));
      both.subarray(0, 3).sort({ values: both.subarray(3) });
      assert.deepEqual([...both.readSync()], [1, 2, 3, 10, 20, 30]);
    }),
  );

  it(
    'refuses bad values and options, and leaves the keys as they were',
    opened((gpu) => {
      const whole = gpu.array(Int32Array.of(4, 3, 2, 1));
      const [keys, released] = [whole.subarray(0, 3), gpu.zeros(Int32Array, 3)];
      released.release();
      const foreign = cl.open({ device: device() }).zeros(Int32Array, 3);
      for (const [settings, message] of [
        [{ values: keys }, /sort: values overlaps the array/],
        [{ values: whole.subarray(1) }, /sort: values overlaps the array/],
        [{ values: whole.view(Uint8Array).subarray(11, 14) }, /sort: values overlaps the array/],
        [{ values: gpu.zeros(Int32Array, 2) }, /sort: values has the shape \[2\], .* \[3\] of the array/],
        [{ values: foreign }, /values is an array of another context/],
        [{ values: released }, /has been released/],
        [{ values: new Int32Array(3) }, /sort: values must be a device array/],
        [{ values: null }, /sort: values must be a device array/],
        [{ descending: 'yes' }, /sort: descending must be/],
        [{ reverse: true }, /sort: .*reverse/],
        [(a, b) => a - b, /sort: the options must be/],
      ]) {
        assert.throws(() => keys.sort(settings), message);
      }
      assert.deepEqual([...whole.readSync()], [4, 3, 2, 1]);
      assert.throws(() => released.sort(), /has been released/);
    }),
  );

  it('refuses a length that its places cannot hold', function () {
    if (info(cl.DEVICE_MAX_MEM_ALLOC_SIZE) < 2 ** 32 || !(info(cl.DEVICE_TYPE) & cl.DEVICE_TYPE_GPU)) this.skip();
    return opened((gpu) => {
      assert.throws(() => gpu.empty(Uint8Array, 2 ** 32).sort(), /sort: the array's length must be at most 4294967295/);
    })();
  });
});
