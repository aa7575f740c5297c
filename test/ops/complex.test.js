// Arrays of complex numbers, but for their transforms and matrix products.

const { assert, cl, itWith, opened, fullRun } = require('../support');
const { checked, inEachForm } = require('../support/arrays');
const { agree, assertSameSums, numpy, python } = require('../support/numpy');

const complex = (gpu, ...parts) => gpu.array(Float32Array.from(parts)).view(cl.complex64);
const pairsOf = async (array) => Array.from(await array.read(), (it) => it + 0);

inEachForm('complex arrays agree with NumPy', (form) => {
  for (const [turn, kind] of ['views', 'subscripts', 'sums', 'scans'].entries()) {
    const type = (turn + (form === 'gpu')) % 2 ? 'complex128' : 'complex64';
    itWith(
      [numpy, ...(type === 'complex128' ? ['doubles', fullRun()] : [])],
      `in ${kind} of ${type}`,
      checked((gpu) => agree(gpu, kind, type, { compare: assertSameSums, usualCount: 20 })),
    );
  }
});

describe('a complex array', () => {
  it(
    'is pairs on the host, and has views of its parts',
    opened(async (gpu) => {
      const z = gpu.zeros(cl.complex64, [2, 2]).fill({ re: 1, im: 2 }).fill(7, 3);
      assert.deepEqual([z.type, z.length, z.byteLength], [cl.complex64, 4, 32]);
      assert.deepEqual(await z.read(), Float32Array.of(1, 2, 1, 2, 1, 2, 7, 0));
      await z.T.write(Float32Array.of(3, 4), 1);
      z.imag.pick(0).fill(-1);
      assert.deepEqual(
        [await z.at(1, 0), await pairsOf(z.T.real), await z.imag.sum()],
        [{ re: 3, im: 4 }, [1, 3, 1, 7], 2],
      );
      assert.deepEqual(
        [await z.sum(), await z.mean()],
        [
          { re: 12, im: 2 },
          { re: 3, im: 0.5 },
        ],
      );
      assert.deepEqual(await pairsOf(z.mean({ axis: 0 })), [2, 1.5, 4, -0.5]);
      assert.deepEqual(await z.pick(0).dot(z.pick(1)), { re: 14, im: -6 });
      assert.deepEqual(await pairsOf(await z.filter('abs(x) > 2')), [3, 4, 7, 0]);
      assert.deepEqual(await pairsOf(gpu.reduce('sum', 'z', { z }, { by: 'i1', length: 2 })), [4, 3, 8, -1]);
      assert.deepEqual(await gpu.reduce({ combine: 'a * b', identity: '1' }, 'z', { z: z.pick(0) }), { re: 0, im: -2 });
      gpu.array(Int32Array.of(2, 1)).sort({ values: z.pick(1) });
      assert.deepEqual(await pairsOf(z.pick(1)), [7, 0, 3, 4]);
      assert.match(require('node:util').inspect(z), /complex64\(2, 2\)/);
      assert.equal(gpu.pinned(cl.complex64, 3).length, 6);
    }),
  );

  it(
    'goes to a kernel as vectors of two, and comes from npyjs in either order',
    opened(async (gpu) => {
      const { kernels } = gpu.compileSync(
        'kernel void swap(global float2* z) { z[get_global_id(0)] = z[get_global_id(0)].yx; }',
      );
      const z = gpu.array({
        data: Float32Array.of(1, 2, 3, 4, 5, 6, 7, 8),
        shape: [2, 2],
        dtype: 'c8',
        fortranOrder: true,
      });
      kernels.swap({ global: 2 }, z.pick(null, 1));
      assert.deepEqual(await pairsOf(z), [1, 2, 6, 5, 3, 4, 8, 7]);
    }),
  );

  it(
    'chooses the type of a result, or asks for one',
    opened(async (gpu) => {
      const [z, x] = [complex(gpu, 3, 4), gpu.array(Float32Array.of(2))];
      const typeOf = (text, inputs) => gpu.map(text, inputs).type.name;
      assert.deepEqual(
        ['z * x', 'abs(z)', 'z + w'].map((it) => typeOf(it, { z, x, w: { re: 1, im: 0.1 } })),
        ['complex64', 'Float32Array', 'complex64'],
      );
      assert.throws(() => gpu.map('complex(x, 1)', { x }), /give a type, such as { type: cl.complex64 }/);
      assert.throws(() => gpu.map('z * d', { z, d: gpu.zeros(Float64Array, 1) }), /cl.complex128/);
      assert.deepEqual(
        await pairsOf(gpu.map('complex(i, 1) / 2', {}, { length: 2, type: cl.complex64 })),
        [0, 0.5, 0.5, 0.5],
      );
      assert.deepEqual(await gpu.reduce('sum', 'x * w', { x, w: { re: 0, im: 1 } }), { re: 0, im: 2 });
      const preamble = 'typedef float real; float conj(float x) { return x + 1; }';
      assert.equal(await gpu.map('conj((real)x)', { x }, { preamble }).at(0), 3);
    }),
  );

  it(
    'refuses whatever would drop a part, or needs an order',
    opened(async (gpu) => {
      const [z, x] = [complex(gpu, 3, 4), gpu.array(Float32Array.of(2))];
      for (const text of [
        'z > 0',
        'min(z, 1)',
        'sin(z)',
        '(float)z',
        'z % 2',
        'z & 1',
        '~z',
        'x[z]',
        'z.x',
        'length(z)',
        'z * (float2)(1)',
        'complex(z, 1)',
      ])
        assert.throws(() => gpu.map(text, { z, x }), /takes no complex number/, text);
      assert.throws(() => gpu.map('SQUARE', { z }, { preamble: '#define SQUARE (z * z).x' }));
      assert.throws(() => gpu.map('z', { z }, { out: x }), /is complex, and the result is not/);
      assert.throws(() => z.sum({ out: x }), /is complex, and the result is not/);
      assert.throws(() => z.mean({ out: x }), /is complex, and the result is not/);
      for (const call of ['sort', 'argsort', 'min', 'max', 'argmax'])
        await assert.rejects(async () => z[call](), /have no order/);
      assert.throws(() => z.topk(1), /have no order/);
      assert.throws(() => z.writeSync(Float32Array.of(1)), /even, since it holds pairs/);
      assert.throws(() => z.set(x), /source must be a complex64/);
      assert.throws(() => z.fill({ re: 1, im: '2' }), /value.im must be a number/);
      assert.throws(() => x.imag, /only a complex one has parts/);
    }),
  );

  for (const [type, most, tolerance] of [
    ['complex64', 1e30, 2e-6],
    ['complex128', 1e300, 4e-15],
  ]) {
    itWith(
      [numpy, ...(type === 'complex128' ? ['doubles', fullRun()] : [])],
      `has NumPy's arithmetic and functions, from tiny values to huge ones, for ${type}`,
      opened(async (gpu) => {
        const parts = [0, 1, -1, 0.3, -7.5, 40, most, -most, 1 / most];
        const z = gpu.array(cl[type].pairs.from(parts.flatMap((re) => parts.flatMap((im) => [re, im])))).view(cl[type]);
        const calls = {
          ...Object.fromEntries(
            ['z + w', 'w - z', '-z * w', '3 * z', 'z / w', 'w / z', '2 / z', 'z / z', 'z == 1', 'z != w'].map((it) => [
              it,
              it,
            ]),
          ),
          ...Object.fromEntries(['abs', 'conj', 'real', 'imag', 'sqrt'].map((it) => [`${it}(z)`, `np.${it}(z)`])),
          'arg(z)': 'np.angle(z)',
          'abs(z) < 99 ? exp(z) : w': 'np.where(abs(z) < 99, np.exp(z), w)',
        };
        const script = `import json, sys, numpy as np; np.seterr(all='ignore'); z, w = np.array(json.loads(sys.argv[1]), 'f8').view('c16'), 2 - 0.5j
print(json.dumps([np.array(eval(it), 'c16').view('f8').astype(str).tolist() for it in sys.argv[2:]]))`;
        const all = JSON.parse(python('-c', script, JSON.stringify([...(await z.read())]), ...Object.values(calls)));
        for (const [at, text] of Object.keys(calls).entries()) {
          const actual = await gpu.map(text, { z, w: { re: 2, im: -0.5 } }, { type: cl[type] }).read();
          const expected = all[at].map((it) => Number(it.replace('inf', 'Infinity')));
          expected.forEach((value, k) => {
            const size = Math.hypot(expected[k & ~1], expected[k | 1]);
            const isRight =
              Object.is(actual[k], value) || Math.abs(actual[k] - value) <= tolerance * size + 1e-10 / most;
            assert.ok(isRight, `part ${k} of ${text} is ${actual[k]}, not ${value}`);
          });
        }
      }),
    );
  }
});
