// Matrix products.

const fs = require('node:fs');
const {
  assert,
  cl,
  has,
  MIB,
  device,
  platformName,
  itWith,
  inChild,
  opened,
  driver,
  isFull,
  fullRun,
} = require('../support');
const { assertSame, checked, inEachForm, isSimulated } = require('../support/arrays');
const { layerTools, withLimits } = require('../support/limits');
const { agree, assertSameSums, numpy } = require('../support/numpy');

const halves = { name: 'a runtime with Float16Array', missing: !globalThis.Float16Array };
const filled = (gpu, type, shape, value = 1) => gpu.map('value', { value }, { type, shape });
/** Whether every element is within `share` of `value`, which is real. */
async function isAll(x, value, share = 0) {
  const isPair = x.type.name.startsWith('complex');
  return (await x.read()).every((it, at) => (isPair && at % 2 ? it === 0 : Math.abs(it / value - 1) <= share));
}

/** M, K and N that are thin, take one split, and take several. */
const ROUTES = [
  [1, 4, 1],
  [40, 32, 40],
  [32, 2048, 32],
];

inEachForm('matrix products', (form) => {
  for (const type of ['Float16Array', 'Float32Array', 'Float64Array', 'complex64', 'complex128']) {
    const needs = [
      numpy,
      { name: `a runtime with ${type}`, missing: !(globalThis[type] ?? cl[type]) },
      ...(/Float64|128/.test(type) ? ['doubles'] : []),
      fullRun(form === 'gpu' && /Float16|Float64|128/.test(type)),
    ];
    // A CPU takes seconds to build each of a GPU's kernels.
    const usualCount =
      { Float32Array: [40, isFull ? 16 : 6], complex128: [10, 3] }[type]?.[Number(form === 'gpu')] ??
      (form === 'cpu' ? 20 : isFull ? 5 : 2);
    itWith(
      needs,
      `agree with NumPy, for ${type}`,
      checked((gpu) => agree(gpu, 'products', type, { compare: assertSameSums, usualCount })),
    ).timeout(0);
  }

  it(
    'are exactly symmetric for an array and its transpose, and near the answer in doubles',
    checked(async (gpu) => {
      const [rows, columns] = isSimulated() ? [70, 20] : [20_000, 70];
      const x = gpu.random(1).uniform(Float32Array, [rows, columns]);
      const [host, product] = [await x.read(), gpu.matmul(x.T, x)];
      const values = await product.read();
      assertSame(await product.T.read(), values);
      values.forEach((value, at) => {
        let sum = 0;
        for (let row = 0; row < host.length; row += columns)
          sum += host[row + Math.floor(at / columns)] * host[row + (at % columns)];
        assert.ok(Math.abs(value / sum - 1) < 1e-5, `element ${at} is ${value}, not ${sum}`);
      });
    }),
  );

  for (const [name, element, alpha, old, beta, share] of [
    ['Float32Array', 1e15, 2e-38, 1e30, 2e-38, 1e-4],
    ['complex64', 1e15, 2e-38, 1e30, 2e-38, 1e-4],
    // Neither the factors nor the sums are within the range of halves.
    ['Float16Array', 1e4, 1e-13, 6e4, 1e-8, 2e-3],
  ]) {
    itWith(
      name === 'Float16Array' ? [halves] : [],
      `keep the digits of a tiny alpha and beta on every route, for ${name}`,
      checked(async (gpu) => {
        const type = globalThis[name] ?? cl[name];
        for (const [m, k, n] of ROUTES) {
          const [a, b] = [filled(gpu, type, [m, k], element), filled(gpu, type, [k, n], element)];
          const scaled = alpha * k * element ** 2;
          assert.ok(await isAll(gpu.matmul(a, b, { alpha }), scaled, share), `alpha, with K ${k}`);
          const out = filled(gpu, type, [m, n], old);
          assert.ok(
            await isAll(gpu.matmul(a, b, { alpha, beta, out }), scaled + beta * old, share),
            `beta, with K ${k}`,
          );
        }
      }),
    ).timeout(0);
  }

  it(
    'take batches of small matrices in any layout, with alpha and beta',
    checked(async (gpu) => {
      const whole = (seed, shape) =>
        gpu.map('x % 7 - 3', { x: gpu.random(seed).uniform(Uint8Array, shape) }, { type: Float32Array });
      for (const [m, n, k] of [
        [1, 1, 5],
        [3, 3, 3],
        [9, 10, 6],
        [30, 17, 33],
      ]) {
        const [a, old] = [whole(1, [2, 1, m, k]), whole(3, [2, 7, m, n])];
        const columns = whole(2, [7, n, 2 * k]).pick(null, null, [null, null, -2]);
        const terms = { a: a.reshape([2, 1, m, 1, k]), b: columns.slice().reshape([7, 1, n, k]) };
        const expected = await gpu
          .map('3 * sums - old', { sums: gpu.reduce('sum', 'a * b', terms, { axis: 4 }), old })
          .read();
        const { rows } = await gpu.profile(() =>
          gpu.matmul(a, columns.transpose([0, 2, 1]), { alpha: 3, beta: -1, out: old }),
        );
        assertSameSums(await old.read(), expected);
        assert.equal(
          rows.some(({ name }) => name.endsWith('multiply_small')),
          form === 'gpu' && has('kernels in the form for a GPU'),
        );
      }
    }),
  ).timeout(0);

  it(
    'update a block of a matrix in place, from its other blocks, and leave the rest',
    checked(async (gpu) => {
      for (const [n, k] of [
        [9, 2],
        [150, 37],
      ]) {
        for (const turn of [(x) => x, (x) => x.T]) {
          const x = turn(gpu.map('(7 * i0 + i1 * i1) % 5 - 2', {}, { type: Float32Array, shape: [n, n] }));
          const [a, b, out] = [x.pick([k], [0, k]), x.pick([0, k], [k]), x.pick([k], [k])];
          const expected = x.slice();
          gpu.map(
            'out - product',
            { out, product: gpu.matmul(a.slice(), b.slice()) },
            { out: expected.pick([k], [k]) },
          );
          gpu.matmul(a, b, { out, alpha: -1, beta: 1 });
          assertSameSums(await x.read(), await expected.read());
        }
      }
    }),
  ).timeout(0);

  it(
    'fold the batches of a narrow operand that share a matrix, on either side',
    checked(async (gpu) => {
      const whole = (seed, shape) =>
        gpu.map('x % 7 - 3', { x: gpu.random(seed).uniform(Uint8Array, shape) }, { type: Float32Array });
      const [shared, narrow, old] = [whole(1, [70, 65]), whole(2, [2, 5, 65, 3]), whole(3, [2, 5, 70, 3])];
      const terms = { a: shared.reshape([70, 65, 1]), b: narrow.reshape([2, 5, 1, 65, 3]) };
      const sums = gpu.reduce('sum', 'a * b', terms, { axis: 3 });
      const turned = (x) => x.transpose([0, 1, 3, 2]);
      assertSameSums(await gpu.matmul(shared, narrow).read(), await sums.read());
      assertSameSums(await gpu.matmul(turned(narrow), shared.T).read(), await turned(sums).read());
      const expected = await gpu.map('3 * sums - old', { sums, old }).read();
      assertSameSums(await gpu.matmul(shared, narrow, { alpha: 3, beta: -1, out: old }).read(), expected);
    }),
  ).timeout(0);

  itWith(
    [{ name: 'a device that is quicker than a simulator', missing: isSimulated() }],
    'take at most 4 times the arrays and 8 MiB of scratch memory',
    async () => {
      const everyOther = (x) => x.pick(...x.shape.slice(1).map(() => null), [null, null, 2]);
      const cases = [
        [Float32Array, [256, 256], [400, 256, 3]],
        [cl.complex64, [8, 128], [128, 20_000]],
        [Float32Array, [4, 1, 32, 20_000], [4, 20_000, 32]],
        // These are for a CPU's panels, and take a CPU long in the form for a GPU.
        [Float32Array, [40, 1, 24, 256], [40, 256, 24]],
        [Float32Array, [40, 1, 16, 4096], [40, 4096, 16]],
        [Float32Array, [2000, 2, 256], [2000, 256, 7]],
        [Float32Array, [200, 1, 1, 1024], [200, 1024, 2]],
        [Float32Array, [2000, 7, 256], [2000, 256, 6], everyOther],
        [cl.complex64, [1000, 7, 128], [1000, 128, 6], everyOther],
        ...(halves.missing ? [] : [[globalThis.Float16Array, [4000, 2, 256], [4000, 256, 7]]]),
      ];
      const { max } = cl.memoryInfo().limits;
      for (const [type, left, right, view = (x) => x] of form === 'cpu' ? cases : cases.slice(0, 3)) {
        await opened(async (gpu) => {
          const a = view(filled(gpu, type, view === everyOther ? left.with(-1, 2 * left.at(-1)) : left));
          const b = view(filled(gpu, type, right));
          const out = gpu.matmul(a, b);
          await gpu.finish();
          cl.reclaim();
          const bound = 4 * (a.byteLength + b.byteLength + out.byteLength) + 8 * MIB;
          cl.setMemoryLimits({ max: cl.memoryInfo().inUse.bytes + bound });
          try {
            gpu.matmul(a, b, { out, beta: 2 });
          } finally {
            cl.setMemoryLimits({ max });
          }
          assert.ok(await isAll(out, 3 * left.at(-1)), `[${left}] by [${right}]`);
        })();
      }
    },
  ).timeout(0);

  it(
    'build nothing for a new size of the same kind',
    checked(async (gpu) => {
      const ones = (...shape) => gpu.zeros(Float32Array, shape).fill(1);
      assert.equal(await gpu.matmul(ones(40, 50), ones(50, 60)).at(-1), 50);
      const { programs } = cl.memoryInfo().caches;
      assert.equal(await gpu.matmul(ones(2, 33, 77), ones(2, 77, 47)).at(-1), 77);
      assert.equal(cl.memoryInfo().caches.programs, programs);
    }),
  );
});

describe('a matrix product', () => {
  it(
    'shows both shapes or both types when they do not fit',
    opened((gpu) => {
      const floats = (...shape) => gpu.zeros(Float32Array, shape);
      const refusals = [
        [floats(2, 3), floats(4, 5), {}, /b has the shape \[4, 5\], .* \[2, 3\] of a/],
        [floats(2, 3, 3), floats(4, 3, 3), {}, /\[4, 3, 3\], .* \[2, 3, 3\]/],
        [floats(), floats(3), {}, /\[3\], .* \[\] of a/],
        [floats(3), floats(), {}, /\[\], .* \[3\] of a/],
        [floats(2, 3), floats(3), { out: floats(2, 1) }, /out has the shape \[2, 1\], .* \[2\] of the product/],
        [
          floats(3),
          gpu.zeros(Float64Array, 3),
          {},
          /one type, got a of Float32Array and b of Float64Array; .* x.astype/,
        ],
        [floats(3), floats(3), { out: gpu.zeros(Int32Array, []) }, /a of Float32Array and out of Int32Array/],
        [
          gpu.zeros(Int32Array, 3),
          gpu.zeros(Int32Array, 3),
          {},
          /integers cannot .* a of Int32Array and b of Int32Array; .*astype\(Float32Array\)/,
        ],
        [gpu.zeros(Uint8Array, 3), gpu.zeros(cl.complex64, 3), {}, /integers cannot .*astype\(cl.complex64\)/],
        [floats(3), floats(3), { beta: 1 }, /needs an out/],
      ];
      for (const [a, b, options, message] of refusals) assert.throws(() => gpu.matmul(a, b, options), { message });
    }),
  );

  it(
    'refuses a factor that single floats cannot hold',
    opened((gpu) => {
      for (const type of [Float32Array, cl.complex64, globalThis.Float16Array ?? []].flat()) {
        const [x, out] = [gpu.zeros(type, [2, 2]), gpu.zeros(type, [2, 2])];
        for (const name of ['alpha', 'beta'])
          for (const value of [1e-50, -1e-40, 1e39]) {
            const error = {
              name: 'RangeError',
              message: new RegExp(`${name} must be 0 or within the range of single floats`),
            };
            assert.throws(() => gpu.matmul(x, x, { out, [name]: value }), error);
          }
      }
    }),
  );

  itWith(
    'doubles',
    'of doubles takes any factor',
    opened(async (gpu) => {
      const x = filled(gpu, Float64Array, [1, 1], 1e15);
      assert.ok(await isAll(gpu.matmul(x, x, { alpha: 1e-50 }), 1e-20, 1e-15));
    }),
  );

  it(
    'keeps the faults of an out that it adds to, and of no other',
    opened(async (gpu) => {
      const x = filled(gpu, Float32Array, [2, 2]);
      const faulty = () => gpu.map('table[at]', { table: x.reshape([4]), at: filled(gpu, Int32Array, [2, 2], 9) });
      await assert.rejects(gpu.matmul(x, x, { out: faulty(), beta: 1 }).read(), /not valid/);
      assert.ok(await isAll(gpu.matmul(x, x, { out: faulty() }), 2));
    }),
  );

  itWith('commands that run in the background', 'leaks nothing when memory runs out at any of its steps', () => {
    const body = async () => {
      const gpu = cl.open({ device: device() });
      const x = gpu.zeros(Float32Array, [512, 1024]).fill(1);
      const view = x.pick(null, [0, null, 2]);
      const references = driver.live('mem');
      let failures = 0;
      for (let max = 2.25 * MIB; ; max += MIB / 2, failures++) {
        cl.setMemoryLimits({ max });
        try {
          gpu.matmul(view, view, { out: view });
          break;
        } catch (error) {
          assert.equal(error.code, 'CL_MEM_OBJECT_ALLOCATION_FAILURE');
        }
        await gpu.finish();
        cl.reclaim();
        assert.deepEqual([driver.live('mem'), x.readSync().every((it) => it === 1)], [references, true]);
      }
      assert.deepEqual([failures > 4, await view.at(-1)], [true, 512]);
    };
    inChild(body);
  });

  itWith(
    [numpy, ...layerTools, fullRun()],
    'agrees with NumPy on a GPU with 16 KiB of local memory and groups of 64',
    () => {
      const body = () =>
        require('./arrays').checked((gpu) =>
          require('./numpy').agree(gpu, 'products', 'Float32Array', {
            compare: require('./numpy').assertSameSums,
            usualCount: 6,
          }),
        )();
      withLimits(body, { LAYER_LOCAL_BYTES: 16384, LAYER_GROUP: 64 });
    },
  ).timeout(0);

  const imitation = { name: 'PoCL, for its imitation', missing: !/Portable/.test(platformName()) };
  for (const [registers, env] of [
    ['few', {}],
    ['many', { LAYER_PRELUDE: ' ', LAYER_CAPABILITY: 7 }],
  ]) {
    for (const kib of [16, 32]) {
      itWith(
        [imitation, ...layerTools, fullRun(kib === 32 || registers === 'few')],
        `fits ${kib} KiB of local memory at the first try, with ${registers} registers`,
        () => {
          const body = async () => {
            const gpu = cl.open({ device: device() });
            for (const Type of [Float32Array, Float64Array]) {
              const [m, n, k] = [510, 508, 100];
              const [a, b] = [m, n].map((rows) => new Type(rows * k).map((_, at) => (at * rows + (at >> 3)) % 7));
              const before = cl.referenceCounts().program.created;
              const product = await gpu.matmul(gpu.array(a, [m, k]), gpu.array(b, [n, k]).T).read();
              assert.equal(cl.referenceCounts().program.created - before, 1);
              const dot = (row, column) =>
                a.subarray(row * k, row * k + k).reduce((sum, it, at) => sum + it * b[column * k + at], 0);
              assert.ok(product.every((it, at) => it === dot(Math.floor(at / n), at % n)));
            }
          };
          withLimits(body, { LAYER_LOCAL_BYTES: kib * 1024, ...env });
        },
      ).timeout(0);
    }
  }

  itWith([imitation, fullRun()], "is cut into short launches on a GPU that shares the host's memory", () => {
    const body = async () => {
      const gpu = cl.open({ device: device() });
      const ones = (...shape) => gpu.zeros(Float32Array, shape).fill(1);
      const x = ones(2048, 2304);
      for (const [kernel, a, b] of [
        ['gemm', x.T, x],
        ['reduce', ones(301, 1, 1, 16384), ones(260, 16384, 1)],
      ]) {
        const { result, rows } = await gpu.profile(() => gpu.matmul(a, b));
        assert.equal(rows.find(({ name }) => name.endsWith(kernel)).calls, 2);
        assert.ok((await result.read()).every((it) => it === a.shape.at(-1)));
      }
    };
    inChild(body, { env: { OPENCL_NAPI_SHAPE: 'gpu' } });
  }).timeout(0);

  itWith([imitation, ...layerTools], 'of halves takes the portable method where tensor cores do not build', () => {
    const body = async () => {
      globalThis.Float16Array ??= class Float16Array extends Uint16Array {};
      const gpu = cl.open({ device: device() });
      const threes = (shape) => gpu.map('x', { x: gpu.zeros(Float32Array, shape).fill(3) }, { type: Float16Array });
      const operands = [70, 80].map((size) => [threes([size, 40]), threes([40, size])]);
      await gpu.finish();
      const before = cl.referenceCounts().program.created;
      const products = operands.map(([a, b]) => gpu.matmul(a, b));
      await gpu.finish();
      // The one that failed is not tried again for the second size.
      assert.equal(cl.referenceCounts().program.created - before, 2);
      for (const x of products) assert.equal(await gpu.reduce('sum', '(float)x != 360', { x }), 0);
    };
    withLimits(body, { LAYER_PRELUDE: '#define __asm__ no_such_instruction' });
  }).timeout(0);

  itWith(
    [imitation, ...layerTools, 'a compiler for imitated tensor cores'],
    'of halves and of doubles is right on imitated tensor cores',
    () => {
      const body = async () => {
        // No half comes to the host, so the name of their class is enough.
        globalThis.Float16Array ??= class Float16Array extends Uint16Array {};
        const gpu = cl.open({ device: device() });
        const [m, n, k] = [70, 130, 40];
        const whole = (shape) =>
          gpu.map(
            'x % 7 - 3',
            { x: gpu.random(1).uniform(Uint8Array, shape) },
            { type: globalThis[process.env.TEST_TYPE] },
          );
        for (const [a, b] of [
          [whole([m, k]), whole([k, n])],
          [whole([k, m]).T, whole([n, k]).T],
        ].slice(require('.').isFull ? 0 : 1)) {
          const terms = { a: a.transpose().slice().reshape([k, m, 1]), b: b.slice().reshape([k, 1, n]) };
          const expected = gpu.reduce('sum', 'a * b', terms, { axis: 0 });
          const before = cl.referenceCounts().program.created;
          const x = gpu.matmul(a, b);
          await gpu.finish();
          assert.equal(cl.referenceCounts().program.created - before, 1, 'the portable method took over');
          assert.equal(await gpu.reduce('sum', 'x != expected', { x, expected }), 0);
        }
      };
      const prelude = fs.readFileSync(require.resolve('../support/tensor-cores.cl'), 'utf8');
      // With 32 KiB, a stage has half the steps of K.
      for (const [name, kib] of [['Float16Array', 48], ['Float64Array', 48], ...(isFull ? [['Float16Array', 32]] : [])])
        withLimits(body, { LAYER_PRELUDE: prelude, LAYER_LOCAL_BYTES: kib * 1024, TEST_TYPE: name });
    },
  ).timeout(0);
});
