// What shapes refuse, and what they do that NumPy cannot judge.

const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { inspect } = require('node:util');
const ndarray = require('ndarray');
const { assert, cl, has, itWith, opened, tempFolder } = require('../support');
const { checked, inEachForm, sortingIn, isSimulated } = require('../support/arrays');
const { blocksOf } = require('../support/manual');
const { numpy, python } = require('../support/numpy');

const counting = (gpu, shape) =>
  gpu.array(
    new Int32Array(shape.reduce((a, b) => a * b, 1)).map((_, at) => at),
    shape,
  );
const listOf = (array) => [...array.readSync()];

describe('shapes', () => {
  it(
    'are frozen, and are shown when an array is logged',
    opened((gpu) => {
      const x = gpu.zeros(Float32Array, [2, 3]);
      assert.ok(Object.isFrozen(x.shape));
      assert.deepEqual([x.length, gpu.empty(Int8Array, 5).shape, gpu.zeros(Int8Array, []).length], [6, [5], 1]);
      assert.equal(inspect(x.T), '[DeviceArray Float32Array(3, 2)]');
    }),
  );

  it(
    'that do not fit get an error that shows both',
    opened(async (gpu) => {
      const [x, y] = [counting(gpu, [2, 3]), counting(gpu, [2])];
      const calls = [
        () => gpu.map('x + y', { x, y }),
        () => gpu.map('x', { x }, { out: y }),
        () => gpu.map('x', { x }, { shape: [2] }),
        () => gpu.map('y', { y }, { shape: [2], out: x }),
        () => gpu.reduce('sum', 'x * y', { x, y }),
        () => gpu.reduce('sum', 'x', { x, y }, { by: 'y', length: 2 }),
        () => gpu.reduce('sum', 'y', { y }, { by: 'y', length: 2, out: x }),
        () => x.sum({ axis: 1, out: x.slice() }),
        () => x.filter('x > y', { y }),
        () => x.sort({ values: y }),
        () => y.dot(x),
        () => x.reshape([2]),
      ];
      for (const call of calls)
        await assert.rejects(
          async () => call(),
          { name: 'RangeError', message: /^(?=.*\[2, 3\])(?=.*\[2\])/ },
          String(call),
        );
      assert.throws(() => x.set(x.T), /\[3, 2\], which does not fit the \[2, 3\]/);
      assert.throws(() => counting(gpu, [2, 2, 3]).set(x.T), /\[3, 2\], which does not fit the \[2, 2, 3\]/);
    }),
  );

  it(
    'refuse what has no meaning, and name the cure',
    opened(async (gpu) => {
      const x = counting(gpu, [2, 3]);
      const many = Object.fromEntries(Array.from({ length: 41 }, (_, at) => [`a${at}`, x.T]));
      const refusals = [
        [() => x.T.reshape(6), /needs a copy.*slice\(\)/],
        [() => x.T.subarray(1), /not contiguous; call slice\(\)/],
        [() => x.T.buffer, /not contiguous/],
        [() => x.T.view(Uint8Array), /not contiguous/],
        [() => x.pick(2), /an index within the shape \[2, 3\]/],
        [() => x.pick(0, 0, 0), /one selection for each axis/],
        [() => x.pick([0, 2, 0]), /step for axis 0/],
        [() => x.transpose([0, 0]), /each axis once/],
        [() => gpu.zeros(Int8Array, Array(9).fill(1)), /at most 8/],
        [() => x.sum(0), /write sum\(\{ axis: 0 \}\)/],
        [() => x.sum({ axis: 2 }), /from -2 to 1 for the shape \[2, 3\]/],
        [() => x.sum({ keepDims: true }), /keepDims needs an axis/],
        [() => x.mean({ axis: 0, type: Int32Array }), /type must be of floats/],
        [() => x.pick([0, 0]).max({ axis: 0 }), /an empty axis of the shape \[0, 3\]/],
        [() => x.dot(x), /must have one axis/],
        [() => x.topk(4), /at most 3 for the shape \[2, 3\]/],
        [() => gpu.map('x[i]', { x }, { length: 6 }), /x\[i\] must have 2 subscripts/],
        [() => gpu.map('x[0][0.5]', { x }, { length: 6 }), /needs an integer/],
        [() => gpu.map('x[0][0]', { x }), /every array has a subscript, so the options must give/],
        [() => gpu.map('x + i2', { x }), /uses i2, but the shape \[2, 3\] has no such axis/],
        [() => gpu.map(Object.keys(many).join('+'), many), /more than 40 arrays/],
        [() => gpu.reduce('sum', 'x', { x }, { by: 'x' }), /by needs a length/],
        [() => gpu.reduce('sum', 'x', { x }, { by: 'x', length: 0 }), /length must be from 1/],
        [() => gpu.reduce('sum', 'x', { x }, { by: 'x * 0.5', length: 6 }), /in the option by, .* needs an integer/],
        [() => gpu.reduce('sum', 'x', { x }, { by: 'x', length: 6, axis: 0 }), /by takes no axis/],
      ];
      for (const [call, message] of refusals) await assert.rejects(async () => call(), message, String(call));
    }),
  );

  it(
    'count the elements of a strided view in row-major order',
    opened(async (gpu) => {
      const x = counting(gpu, [2, 3]);
      assert.deepEqual([await x.T.at(1), await x.T.at(-1, 0), await x.T.at(3, 0)], [3, 2, undefined]);
      assert.deepEqual(listOf(x.T.slice(1, 4)), [3, 1, 4]);
      await x.T.write(Int32Array.of(7, 8, 9), 1);
      x.T.set(Int32Array.of(-1), 5);
      assert.deepEqual(listOf(x), [0, 8, 2, 7, 9, -1]);
      assert.deepEqual([...(await x.T.read(new Int32Array(2), 3))], [9, 2]);
      assert.deepEqual([await x.T.sum(), await x.T.argmax(), await x.T.mean()], [25, 3, 25 / 6]);
    }),
  );

  it(
    "reach a user's kernel, which may change them",
    opened((gpu) => {
      const { add } = gpu.compileSync(`kernel void add(global int* to, global const int* from) {
      to[get_global_id(0)] += 10 * from[get_global_id(0)];
    }`).kernels;
      const x = counting(gpu, [3, 3]);
      add({ global: 3 }, x.pick(null, 0), x.pick(null, 2));
      add({ global: 2 }, x.subarray(1, 3), x.subarray(1, 3));
      assert.deepEqual(listOf(x), [20, 11, 22, 53, 4, 5, 86, 7, 8]);
    }),
  );

  it(
    "are refused by a user's kernel if copying one back could undo a write through another",
    opened((gpu) => {
      const { both } = gpu.compileSync(`kernel void both(global int* a, global int* b) {
      a[get_global_id(0)] += 10, b[get_global_id(0)] += 20;
    }`).kernels;
      const x = counting(gpu, [2, 2]);
      for (const args of [
        [x, x.T],
        [x.T, x],
        [x.pick(null, 0), x.pick(0)],
      ])
        assert.throws(() => both({ global: 2 }, ...args), /overlaps parameter "[ab]".* Declare one of them const/);
      both({ global: 2 }, x.pick(null, 0), x.pick(null, 1));
      assert.deepEqual(listOf(x), [10, 21, 12, 23]);
    }),
  );

  it(
    'give an empty product for batches without columns',
    opened((gpu) => {
      const [a, b] = [
        [3, 2],
        [2, 3, 0],
      ].map((shape) => gpu.zeros(Float32Array, shape));
      assert.deepEqual(gpu.matmul(a.T, b).shape, [2, 2, 0]);
    }),
  );

  it(
    "take a dtype in NumPy's own spelling",
    opened(async (gpu) => {
      const z = gpu.array({ data: Float32Array.of(1, 2, 3, 4), shape: [1], offset: 1, dtype: '<c8' });
      assert.deepEqual(
        [await z.at(0), await z.real.mean({ type: cl.complex64 })],
        [
          { re: 3, im: 4 },
          { re: 3, im: 0 },
        ],
      );
      await assert.rejects(z.mean({ type: Float32Array }), /is complex, and the result is not/);
      for (const dtype of ['<f2', 'float16'])
        assert.throws(() => gpu.array({ data: Uint16Array.of(1), shape: [1], dtype }), /must be of floats/);
    }),
  );

  it(
    'come from ndarray, with any strides',
    opened((gpu) => {
      const whole = ndarray(
        new Int32Array(120).map((_, at) => at),
        [4, 5, 6],
      );
      for (const view of [
        whole,
        whole.transpose(2, 0, 1),
        whole.step(-1, 2, -3),
        whole.pick(null, 3).lo(1, 2),
        whole.pick(1, 2, 3),
      ]) {
        const elements = (it) =>
          it.dimension === 0
            ? [it.get()]
            : Array.from({ length: it.shape[0] }, (_, at) => elements(it.pick(at))).flat();
        const x = gpu.array(view);
        assert.deepEqual([x.shape, listOf(x)], [view.shape, elements(view)]);
      }
      assert.throws(
        () => gpu.array({ data: whole.data, shape: [11, 11] }),
        /\[120\], which does not fit the \[11, 11\]/,
      );
      assert.throws(() => gpu.array({ data: whole.data, shape: [2], stride: [-1] }), /reach outside the 120 elements/);
    }),
  );

  itWith(
    numpy,
    "go to and from NumPy's files by the recipe, in both orders",
    opened(async (gpu) => {
      const folder = tempFolder();
      const at = (name) => path.join(folder, name);
      fs.symlinkSync(path.dirname(path.dirname(require.resolve('ndarray'))), at('node_modules'));
      fs.writeFileSync(
        at('npy.mjs'),
        blocksOf('docs/recipes.md').find(({ code }) => code.startsWith('// npy.mjs')).code,
      );
      const { loadArray, saveArray } = await import(pathToFileURL(at('npy.mjs')));
      const types = ['? i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 c8'.split(' '), has('doubles') ? 'c16' : []].flat();
      const files = types.flatMap((type) =>
        ['2,3,4', '24', '', '0,3'].flatMap((shape) => ['C', 'F'].map((order) => [type, shape, order].join('_'))),
      );
      const each = (line) => `import numpy as np, os, sys
os.chdir(sys.argv[1])
for name in sys.argv[2:]:
    kind, sizes, order = name.split('_')
    shape = [int(it) for it in sizes.split(',') if it]
    x = np.array(np.arange(np.prod(shape)).reshape(shape) * 3 - 7, order=order).astype(kind)
    ${line}`;
      const refused = ['>f4_3_C', 'U2_3_C'];
      python('-c', each('np.save(name, x)'), folder, ...files, ...refused);
      const { Float16Array: Halves } = globalThis;
      for (const name of files) {
        const x = (await loadArray(gpu, at(`${name}.npy`))).T;
        await saveArray(at(`${name}.back.npy`), Halves && name.startsWith('f2') ? x.astype(Halves) : x);
      }
      const saved = `{'?': 'u1', 'f2': '${Halves ? 'f2' : 'f4'}'}.get(kind, kind)`;
      const same = `y = np.load(name + '.back.npy').T; assert np.array_equal(x, y) and y.dtype == ${saved}, name`;
      python('-c', each(same), folder, ...files);
      for (const name of refused) await assert.rejects(loadArray(gpu, at(`${name}.npy`)), Error, name);
    }),
  );
});

inEachForm('operations on shapes', (form) => {
  itWith(
    sortingIn(form),
    'fault on a subscript or a key that is out of range, on any axis',
    checked(async (gpu) => {
      const table = counting(gpu, [2, 3]);
      const look = (row, column, from = table) =>
        gpu
          .map('from[row][column]', {
            from,
            row: gpu.array(Int32Array.of(0, row)),
            column: gpu.array(BigInt64Array.of(0n, column)),
          })
          .read();
      assert.deepEqual([...(await look(1, 2n))], [0, 5]);
      for (const args of [
        [0, 3n],
        [2, 0n],
        [-1, 0n],
        [1, -1n],
        [0, 2n ** 32n],
        [0, 0n, table.pick([0, 0])],
      ])
        await assert.rejects(look(...args), /used an index that is out of range/);
      for (const [by, length] of [
        ['table', 5],
        ['table - 1', 6],
        ['table * 9000', 40_000],
      ])
        await assert.rejects(
          gpu.reduce('sum', 'table', { table }, { by, length }).topk(1).indices.read(),
          /gave a key that is out of range/,
        );
    }),
  );

  it(
    'read a table as it was, where it is also the result',
    checked((gpu) => {
      const x = counting(gpu, [isSimulated() ? 3000 : 100_000]);
      gpu.map('i > 0 ? x + x[i - 1] : 0', { x }, { out: x });
      assert.deepEqual(
        listOf(x),
        Array.from(listOf(x).keys(), (at) => Math.max(2 * at - 1, 0)),
      );
    }),
  );

  if (isSimulated()) return;

  itWith(
    sortingIn(form),
    'add millions of floats to within 1e-6, and alike on every run',
    opened((gpu) => {
      const x = gpu.zeros(Float32Array, [2 ** 21, 2]).fill(0.1);
      const noise = gpu.random(1).normal(Float32Array, x.shape);
      const sums = (x) =>
        [
          x.sum({ axis: 0 }),
          x.reshape([2, -1]).sum({ axis: 1 }),
          ...[2, 10_000].map((length) => gpu.reduce('sum', 'x', { x }, { by: 'i1', length }).pick([0, 2])),
          x.scan({ axis: 0 }).pick(-1),
        ].flatMap(listOf);
      for (const sum of sums(x)) assert.ok(Math.abs(sum / (2 ** 21 * Math.fround(0.1)) - 1) < 1e-6, String(sum));
      assert.deepEqual(sums(noise), sums(noise));
    }),
  );
});
