// Matrix products.

const fs = require('node:fs');
const { assert, cl, MIB, device, platformName, itWith, inChild, opened, driver } = require('../support');
const { assertSame, checked, inEachForm, isSimulated } = require('../support/arrays');
const { layerTools, withLimits } = require('../support/limits');
const { agree, assertSameSums, numpy } = require('../support/numpy');

inEachForm('matrix products', (form) => {
  for (const type of ['Float16Array', 'Float32Array', 'Float64Array', 'complex64', 'complex128']) {
    const needs = [
      numpy,
      { name: `a runtime with ${type}`, missing: !(globalThis[type] ?? cl[type]) },
      ...(/Float64|128/.test(type) ? ['doubles'] : []),
    ];
    // A CPU takes seconds to build each of a GPU's kernels.
    const usualCount =
      { Float32Array: [40, 16], complex128: [10, 3] }[type]?.[Number(form === 'gpu')] ?? (form === 'cpu' ? 20 : 5);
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
        [floats(3), gpu.zeros(Float64Array, 3), {}, /a of Float32Array and b of Float64Array/],
        [floats(3), floats(3), { out: gpu.zeros(Int32Array, []) }, /a of Float32Array and out of Int32Array/],
        [gpu.zeros(Int32Array, 3), gpu.zeros(Int32Array, 3), {}, /a of Int32Array and b of Int32Array/],
        [floats(3), floats(3), { beta: 1 }, /needs an out/],
      ];
      for (const [a, b, options, message] of refusals) assert.throws(() => gpu.matmul(a, b, options), { message });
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

  itWith([numpy, ...layerTools], 'agrees with NumPy on a GPU with 16 KiB of local memory and groups of 64', () => {
    const body = () =>
      require('./arrays').checked((gpu) =>
        require('./numpy').agree(gpu, 'products', 'Float32Array', {
          compare: require('./numpy').assertSameSums,
          usualCount: 6,
        }),
      )();
    withLimits(body, { LAYER_LOCAL_BYTES: 16384, LAYER_GROUP: 64 });
  }).timeout(0);

  const imitation = { name: 'PoCL, for its imitation', missing: !/Portable/.test(platformName()) };
  itWith([imitation, ...layerTools], 'of halves is right on imitated tensor cores, in each transposition', () => {
    const body = async () => {
      // No half comes to the host, so the name of their class is enough.
      globalThis.Float16Array ??= class Float16Array extends Uint16Array {};
      const gpu = cl.open({ device: device() });
      const [m, n, depth] = [70, 130, 40];
      const whole = (shape) =>
        gpu.map('x % 7 - 3', { x: gpu.random(1).uniform(Uint8Array, shape) }, { type: Float16Array });
      for (const [a, b] of [
        [whole([m, depth]), whole([depth, n])],
        [whole([depth, m]).T, whole([n, depth]).T],
      ]) {
        const terms = { a: a.transpose().slice().reshape([depth, m, 1]), b: b.slice().reshape([depth, 1, n]) };
        const expected = gpu.reduce('sum', 'a * b', terms, { axis: 0 });
        assert.equal(await gpu.reduce('sum', 'x != expected', { x: gpu.matmul(a, b), expected }), 0);
      }
    };
    const prelude = fs.readFileSync(require.resolve('../support/tensor-cores.cl'), 'utf8');
    withLimits(body, { LAYER_PRELUDE: prelude });
  }).timeout(0);
});
