// Each method that an operation may choose, at the sizes that make it choose that one.

const { assert, cl, has, info, itWith, fullRun } = require('../support');
const { assertSame, checked, inEachForm, fullRunFor, isSimulated, sortingIn } = require('../support/arrays');
const { seeded } = require('../support/random');

const QUICK = { name: 'a device that is not simulated', missing: isSimulated() };
const hasSubnormals = (info(cl.DEVICE_SINGLE_FP_CONFIG) & cl.FP_DENORM) !== 0;
const GPU_FORM = 'kernels in the form for a GPU';
const range = (length) => Array.from({ length }, (_, at) => at);
const needsOf = (Type) => (Type === Float64Array ? ['doubles'] : []);

/** The names of the kernels that `action` runs. */
async function kernelsOf(gpu, action) {
  const { rows } = await gpu.profile(action);
  return rows.map(({ name }) => name.replace(/^opencl_napi_/, ''));
}

function compare(a, b) {
  if (a < b) return -1;
  if (a > b) return 1;
  return Number.isNaN(a) - Number.isNaN(b) || Object.is(b, -0) - Object.is(a, -0);
}

/** Many are equal, and some are the least or the greatest that there can be. */
function keysOf(random, Type, length) {
  const pool = Type.name.startsWith('Float')
    ? Type.of(NaN, -NaN, 0, -0, Infinity, -Infinity, ...range(40).map(() => random.below(2000) - 1000))
    : new Type(Uint8Array.from(range(320), (at) => (at < 8 ? 0 : at < 16 ? 255 : random.below(256))).buffer);
  const used = pool.subarray(0, random.pick([4, pool.length, pool.length]));
  return Type.from({ length }, () => used[random.below(used.length)]);
}

/** The indices of each row's first `kept` keys in a stable sort, and those keys. */
function firstOfRows(host, length, kept, sign) {
  const places = range(host.length / length).flatMap((row) =>
    range(length)
      .map((at) => row * length + at)
      .sort((i, j) => sign * compare(host[i], host[j]) || i - j)
      .slice(0, kept),
  );
  return [Int32Array.from(places, (at) => at % length), host.constructor.from(places, (at) => host[at])];
}

const KEY_TYPES = [Float32Array, Float64Array, Int8Array, Uint16Array, BigInt64Array, BigUint64Array];

inEachForm('sorts of rows', (form) => {
  for (const Type of KEY_TYPES) {
    itWith(
      [QUICK, ...sortingIn(form), ...needsOf(Type), fullRunFor(Type.name)],
      `are stable on either side of each method's limit, for ${Type.name}`,
      checked(async (gpu) => {
        const random = seeded(1);
        const names = await kernelsOf(gpu, async () => {
          for (const length of [1, 2, 3, 15, 16, 17, 100, 511, 512, 513, 1024, 1025, 2047, 2048, 2049, 4097, 9000]) {
            for (const rows of [1, 2 + random.below(Math.ceil(5000 / length))]) {
              const [host, descending] = [keysOf(random, Type, rows * length), random.below(2) === 0];
              const [indices, keys] = firstOfRows(host, length, length, descending ? -1 : 1);
              const x = gpu.array(host, [rows, length]);
              const values = gpu.map('i1', {}, { shape: x.shape, type: Int32Array });
              assertSame(await x.argsort({ descending }).read(), indices, `${rows} x ${length}`);
              assertSame(await x.sort({ descending, values }).read(), keys, `${rows} x ${length}`);
              assertSame(await values.read(), indices, `${rows} x ${length}`);
            }
          }
        });
        assert.ok(
          names.includes('sort_tiles') && names.includes(form === 'gpu' && has(GPU_FORM) ? 'merge_runs' : 'move'),
          `${names}`,
        );
      }),
    );

    itWith(
      [QUICK, ...sortingIn(form), ...needsOf(Type), fullRunFor(Type.name)],
      `keep the first of equal keys in a selection by blocks, for ${Type.name}`,
      checked(async (gpu) => {
        const random = seeded(2);
        const least = 1024 * info(cl.DEVICE_MAX_COMPUTE_UNITS) + 1;
        for (const [length, k] of [
          [9, 1],
          [50, 5],
          [1000, 100],
          [4099, 1],
          [30_011, 70],
          [30_011, 3000],
        ]) {
          const [rows, smallest] = [Math.ceil(least / length), random.below(2) === 0];
          const host = keysOf(random, Type, rows * length);
          const [indices, values] = firstOfRows(host, length, k, smallest ? 1 : -1);
          const names = await kernelsOf(gpu, async () => {
            const found = gpu.array(host, [rows, length]).topk(k, { smallest });
            assertSame(await found.indices.read(), indices, `${k} of ${length}`);
            assertSame(await found.values.read(), values, `${k} of ${length}`);
          });
          assert.ok(names.includes('gather_blocks'), `${names}`);
        }
      }),
    );
  }
});

/** A finite double as a multiple of the least one. */
function multipleOf(value) {
  const [bits] = new BigUint64Array(Float64Array.of(Math.abs(value)).buffer);
  const [exponent, fraction] = [bits >> 52n, BigInt.asUintN(52, bits)];
  const size = exponent === 0n ? fraction : (fraction + 2n ** 52n) << (exponent - 1n);
  return value < 0 ? -size : size;
}

/** The exact sum, rounded to so many bits, with ties to even. */
function roundedSum(values, bits) {
  if (!values.every(Number.isFinite)) return values.filter((it) => !Number.isFinite(it)).reduce((a, b) => a + b);
  const sum = values.reduce((total, it) => total + multipleOf(it), 0n);
  const size = sum < 0n ? -sum : sum;
  const dropped = BigInt(Math.max(size.toString(2).length - bits, 0));
  const kept = dropped === 0n ? size : (size + 2n ** (dropped - 1n) - 1n + ((size >> dropped) & 1n)) >> dropped;
  return (sum < 0n ? -1 : 1) * Number(kept) * 2 ** (Number(dropped) - 1074);
}

inEachForm('sums by key', (form) => {
  const sumsOf = async (gpu, host, keys, length) =>
    gpu.reduce('sum', 'x', { x: gpu.array(host), key: gpu.array(keys) }, { by: 'key', length }).read();

  function groupsOf(host, keys, length) {
    const groups = range(length).map(() => []);
    keys.forEach((key, at) => groups[key].push(host[at]));
    return groups;
  }

  /** Half of them are one key. */
  const skewedKeys = (random, count, length) => new Int32Array(count).map(() => random.below(2) * random.below(length));

  itWith(
    QUICK,
    'wrap at 64 bits, for few keys and for many',
    checked(async (gpu) => {
      const random = seeded(3);
      for (const length of [1, 7, 2048, 2049, 100_000]) {
        const keys = skewedKeys(random, 70_000, length);
        const words = new Uint32Array(2 * keys.length).map(() => random.pick([0, -1, 2 ** 31, random.uint()]));
        const host = new BigInt64Array(words.buffer);
        const expected = BigInt64Array.from(groupsOf(host, keys, length), (it) => it.reduce((a, b) => a + b, 0n));
        assertSame(await sumsOf(gpu, host, keys, length), expected, `${length} keys`);
      }
    }),
  );

  for (const [Type, bits, least, most] of form === 'gpu'
    ? [
        [Float32Array, 24, hasSubnormals ? -149 : -60, 127],
        [Float64Array, 53, -1074, 1023],
      ]
    : []) {
    itWith(
      [QUICK, GPU_FORM, ...needsOf(Type)],
      `are exact and rounded once, for ${Type.name}`,
      checked(async (gpu) => {
        const random = seeded(4);
        const signed = (exponent) => (random.uint() / 2 ** 31 - 1 + random.uint() / 2 ** 63) * 2 ** exponent;
        const kinds = {
          'near 1': () => signed(0),
          'of any size': () => signed(least + random.below(most - least)),
          tiny: () => signed(least + random.below(bits + 4)),
          huge: () => signed(most),
          'that tie or cancel': () => random.pick([1, -1]) * 2 ** random.pick([least, 0, 1, bits, 100]),
          'not finite': () => (random.below(4) > 0 ? signed(0) : random.pick([Infinity, -Infinity, NaN, -0])),
        };
        for (const [kind, draw] of Object.entries(kinds)) {
          for (const length of [3, 5000]) {
            const [host, keys] = [Type.from({ length: 30_000 }, draw), skewedKeys(random, 30_000, length)];
            const expected = Type.from(groupsOf(host, keys, length), (values) => roundedSum(values, bits));
            assertSame(await sumsOf(gpu, host, keys, length), expected, `${length} keys, values ${kind}`);
          }
        }
      }),
    );
  }
});

inEachForm('built-in functions', (form) => {
  const UNARY = 'acos acosh asin asinh atan atanh cbrt cos cosh exp expm1 log log2 log10 log1p sin sinh tan tanh';
  const calls = [
    ...UNARY.split(' ').map((name) => `${name}(x)`),
    'atan2(x, 1.5)',
    'hypot(x, 1.5)',
    'pow(x, 1.5)',
    'pow(1.5, x)',
  ];
  for (const [Type, epsilon] of [
    [Float32Array, 2 ** -23],
    [Float64Array, 2 ** -52],
  ]) {
    itWith(
      [QUICK, ...needsOf(Type), fullRun(form === 'gpu' || Type === Float64Array)],
      `are within OpenCL's loosest bound whatever an element's neighbours are, for ${Type.name}`,
      checked(async (gpu) => {
        const random = seeded(5);
        const awkward = [1e30, -1e8, 2 ** 23, 2 ** 23 - 1, Infinity, NaN, 0, 1, -1];
        const usual = () => (random.uint() / 2 ** 32 - 0.3) * 2 ** (random.below(30) - 25);
        const host = Type.from({ length: 2003 }, () => (random.below(16) > 0 ? usual() : random.pick(awkward)));
        const x = gpu.array(host);
        for (const call of calls) {
          const expected = host.map(new Function('x', `return Math.${call}`));
          (await gpu.map(call, { x }).read()).forEach((value, at) => {
            const isNear = Math.abs(value - expected[at]) <= 16 * epsilon * Math.abs(expected[at]);
            assert.ok(isNear || Object.is(value, expected[at]), `${call} of ${host[at]} is ${value}`);
          });
        }
      }),
    );
  }

  it(
    'mix with branches, subscripts and faults, in lines of any length',
    checked(async (gpu) => {
      const text = 'exp2(x > 2 ? log2(x * x) : t[k]) + hypot(3 % n, 0.0f)';
      for (const [rows, columns] of [
        [1, 1],
        [40, 3],
        [3, 16],
        [5, 37],
      ]) {
        const host = Float32Array.from(range(rows * columns), (at) => 2 ** (at % 5));
        const inputs = { x: gpu.array(host, [rows, columns]), t: gpu.array(Float32Array.of(0, 3)), k: 1 };
        const run = (n) => gpu.map(text, { ...inputs, n: gpu.empty(Int32Array, [rows, 1]).fill(n) }).read();
        (await run(4)).forEach((value, at) =>
          assert.ok(Math.abs(value - (host[at] > 2 ? host[at] ** 2 : 8) - 3) < 1e-3),
        );
        await assert.rejects(
          gpu.map('log(x) + 12 % n', { x: inputs.x, n: gpu.zeros(Int32Array, 1) }).read(),
          /by zero/,
        );
      }
    }),
  );
});
