// What the solvers accept, refuse and report.

const { assert, cl, device, driver, sleep, collect, eventually, inChild, itWith, opened } = require('../support');
const { isSimulated } = require('../support/arrays');
const { assertNear } = require('../support/numpy');

const floats = (gpu, rows) => gpu.array(rows, Float32Array);
/** Symmetric and positive definite, with one entry changed. */
const withEntry = (gpu, n, [row, column], value) =>
  gpu.map(
    'i0 == row && i1 == column ? value : (i0 == i1) * 3 + 1.0 / (1 + i0 + i1)',
    { row, column, value },
    { type: Float32Array, shape: [n, n] },
  );
const arraysOf = (result) => (result.read ? [result] : Object.values(result));
const SIDES = isSimulated() ? [3] : [3, 70];

describe('the solvers', () => {
  it(
    'take a vector, and broadcast batches',
    opened(async (gpu) => {
      const a = gpu.map('(i0 + 2) * (i2 == i3) + (i3 > i2)', {}, { type: Float32Array, shape: [2, 1, 3, 3] });
      for (const [shape, expected] of [
        [[3], [2, 1, 3]],
        [
          [3, 2],
          [2, 1, 3, 2],
        ],
        [
          [4, 3, 2],
          [2, 4, 3, 2],
        ],
        [
          [5, 1, 4, 3, 1],
          [5, 2, 4, 3, 1],
        ],
      ]) {
        const b = gpu.random(1).normal(Float32Array, shape);
        for (const triangular of [undefined, 'upper']) {
          const x = gpu.solve(a, b, { triangular });
          assert.deepEqual(x.shape, expected);
          const back = gpu.matmul(a, shape.length > 1 ? x : x.reshape([...x.shape, 1])).reshape(expected);
          assertNear(await back.read(), await gpu.map('b', { b }, { shape: expected }).read());
        }
      }
      assert.deepEqual(await gpu.det(a).toArray(), [[8], [27]]);
      assert.deepEqual((await gpu.svd(a)).s.shape, [2, 1, 3]);
    }),
  );

  it(
    'leave their inputs as they were',
    opened(async (gpu) => {
      for (const n of SIDES) {
        const a = withEntry(gpu, n, [0, 0], 5);
        const before = await a.read();
        for (const name of ['inv', 'det', 'cholesky', 'qr', 'eigh', 'svd']) await gpu[name](a);
        for (const name of ['solve', 'lstsq']) await gpu[name](a, a);
        assert.deepEqual(await a.read(), before);
      }
    }),
  );

  it(
    'report a singular or indefinite matrix where the result is read, and spare other arrays',
    opened(async (gpu) => {
      for (const n of SIDES) {
        const [ones, good] = [gpu.full(Float32Array, [n, n], 1), withEntry(gpu, n, [0, 0], 5)];
        const zeroPivot = withEntry(gpu, n, [n - 1, n - 1], 0);
        const singular = [gpu.inv(ones), gpu.solve(ones, good), gpu.solve(zeroPivot, good, { triangular: 'lower' })];
        const [indefinite, spared] = [gpu.cholesky(withEntry(gpu, n, [n - 1, n - 1], -1)), gpu.inv(good)];
        for (const x of singular) await assert.rejects(x.read(), /^RangeError: .*the matrix is singular/);
        await assert.rejects(indefinite.sum(), /^RangeError: .*not positive definite/);
        assertNear(await gpu.matmul(spared, good).read(), await gpu.eye(Float32Array, n).read());
        const { sign, logAbsDet } = gpu.slogdet(ones);
        assert.deepEqual(await Promise.all([gpu.det(ones), sign, logAbsDet].map((x) => x.at(0))), [0, 0, -Infinity]);
      }
    }),
  );

  it(
    'give no finite answer for a NaN or an infinity',
    opened(async (gpu) => {
      const isFinite = async (result) => {
        const values = await Promise.all(arraysOf(result).map((x) => x.read().catch(() => [NaN])));
        return values.every((it) => it.every(Number.isFinite));
      };
      for (const n of SIDES) {
        const good = withEntry(gpu, n, [0, 0], 5);
        for (const value of [NaN, Infinity, -Infinity]) {
          for (const place of [
            [0, 0],
            [n - 1, 0],
            [n - 1, n - 1],
          ]) {
            const a = withEntry(gpu, n, place, value);
            const results = ['inv', 'det', 'slogdet', 'cholesky', 'qr'].map((name) => gpu[name](a));
            results.push(gpu.solve(a, good), gpu.solve(good, a), gpu.solve(a, good, { triangular: 'lower' }));
            for (const [at, it] of results.entries())
              assert.ok(!(await isFinite(it)), `${at}, ${n}, ${value} at ${place}`);
            for (const call of [
              () => gpu.eigh(a),
              () => gpu.svd(a),
              () => gpu.lstsq(a, good),
              () => gpu.lstsq(good, a),
            ])
              await assert.rejects(call, /^RangeError: .*a NaN or an infinity/);
          }
        }
      }
    }),
  );

  it(
    'cut off singular values at rcond, and by default only rounding errors',
    opened(async (gpu) => {
      const [a, b] = [
        floats(gpu, [
          [1, 0],
          [0, 2 ** -10],
          [0, 0],
        ]),
        floats(gpu, [1, 1, 1]),
      ];
      const solved = async (...args) => gpu.lstsq(...args).then(async ({ x, rank }) => [await x.toArray(), rank]);
      assert.deepEqual(await solved(a, b), [[1, 1024], 2]);
      assert.deepEqual(await solved(a, b, { rcond: 0.01 }), [[1, 0], 1]);
      assert.deepEqual(await solved(gpu.zeros(Float32Array, [3, 2]), b), [[0, 0], 0]);
      const tall = gpu.map('i1 == 2 ? i0 + 1 : i1 ? 1 : i0', {}, { type: Float32Array, shape: [300, 3] });
      assert.equal((await gpu.lstsq(tall, tall.pick(null, 0))).rank, 2);
    }),
  );

  it(
    'refuse other types, shapes and options, and show them',
    opened(async (gpu) => {
      const of = (...shape) => gpu.zeros(Float32Array, shape);
      for (const [call, pattern] of [
        [() => gpu.inv(gpu.zeros(Int32Array, [2, 2])), /TypeError: inv: .*got Int32Array; .*a\.astype\(Float32Array\)/],
        [() => gpu.qr(gpu.zeros(cl.complex64, [2, 2])), /TypeError: qr: .*complex matrices are not supported/],
        [() => gpu.qr(of(3)), /RangeError: qr: .*at least two axes, got the shape \[3\]/],
        [() => gpu.eigh(of(2, 3)), /RangeError: eigh: a must be square.*\[2, 3\]/],
        [() => gpu.solve(of(2, 2), of(3)), /RangeError: solve: .*\[3\].*\[2, 2\]/],
        [() => gpu.solve(of(2, 2, 2), of(3, 2, 1)), /RangeError: solve: .*\[3, 2, 1\].*\[2, 2, 2\]/],
        [() => gpu.solve(of(2, 2), of()), /RangeError: solve: .*\[\].*\[2, 2\]/],
        [() => gpu.solve(of(2, 2), of(2), { triangular: true }), /TypeError: solve: triangular must be 'lower' or/],
        [() => gpu.svd(of(2, 2), { full: true }), /TypeError: svd: .*full/],
        [() => gpu.lstsq(of(1, 2, 2), of(2)), /RangeError: lstsq: a must be one matrix/],
        [() => gpu.lstsq(of(2, 2), of(2), { rcond: -1 }), /RangeError: lstsq: rcond must be at least 0/],
      ])
        await assert.rejects(async () => call(), pattern);
    }),
  );

  it('are loaded only by a program that calls one', () => {
    inChild(async () => {
      const isLoaded = () => Object.keys(require.cache).some((file) => file.endsWith('linalg.js'));
      const gpu = cl.open({ device: device() });
      const a = gpu.eye(Float32Array, 2);
      await gpu.matmul(a, a).sum();
      assert.ok(!isLoaded());
      gpu.det(a);
      assert.ok(isLoaded());
    });
  });
});

describe('a solver of very many commands', () => {
  const FAST = 'commands that run in the background';

  itWith([FAST, 'long loops'], 'returns before it has given them, and keeps its order with later commands', () => {
    inChild(async () => {
      const gpu = cl.open({ device: device() });
      const a = gpu.map('(i0 == i1) * (1 + i0)', {}, { type: Float32Array, shape: [1200, 1200] });
      for (let round = 0; round < 2; round++) {
        await gpu.finish();
        const input = a.slice();
        const decomposed = [gpu.eigh(input)];
        // Each has a command for every column.
        assert.ok(cl.memoryInfo().pending.commands < 1200);
        decomposed.push(gpu.stream().eigh(input));
        input.fill(0).release();
        for (const { values } of await Promise.all(decomposed)) assert.equal(await values.sum(), 720_600);
      }
    });
  });

  itWith(FAST, 'ends cleanly, wherever the device is released or the driver refuses a command', () => {
    inChild(async () => {
      cl.setCacheLimits({ poolBytes: 0 });
      const start = (gpu, n) => gpu.svd(gpu.random(1).normal(Float32Array, [n, n]));
      const kept = cl.open({ device: device() });
      await start(kept, 150);
      for (const skipped of [3, 100, 200, 400]) {
        process.env.LAYER_FAIL = `clEnqueueNDRangeKernel ${skipped} 1 ${cl.INVALID_VALUE}`;
        await assert.rejects(start(kept, 150), { code: 'CL_INVALID_VALUE' });
      }
      process.env.LAYER_FAIL = '';
      await eventually(() => driver.live('mem') <= 1, collect);
      for (const ms of [0, 5]) {
        const ending = start(kept, 151 + ms).catch((error) => assert.match(error.message, /released/));
        await sleep(ms);
        if (ms > 0) kept.release();
        await ending;
      }
      start(cl.open({ device: device() }), 170);
      process.exit();
    });
  });
});
