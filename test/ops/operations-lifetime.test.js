// What the array operations hold, load and block.

const { assertNoLeaks } = require('opencl-napi/testing');
const { assert, cl, MIB, device, opened, inChild, itWith, driver, fullRun } = require('../support');

describe('the array operations', () => {
  it(
    'leak nothing, on their first use or later',
    opened(async (gpu) => {
      const x = gpu.zeros(Float32Array, 40_000).fill(1);
      for (let round = 0; round < 2; round++) {
        await assertNoLeaks(async () => {
          assert.deepEqual([await x.sum(), await x.dot(x), await x.max(), await x.argmin()], [40_000, 40_000, 1, 0]);
          const made = [
            gpu.map('x', { x }),
            x.scan(),
            x.slice(),
            await x.filter('x'),
            gpu.random(1).normal(Float32Array, 9),
          ];
          x.set(x.subarray(1));
          for (const array of made) array.release();
        });
      }
    }),
  );

  for (const [failing, plan] of [
    ['a build', 'clBuildProgram 0 99 -11'],
    ['the first launch', 'clEnqueueNDRangeKernel 0 99 -59'],
    ['the second launch', 'clEnqueueNDRangeKernel 1 99 -59'],
    ["a filter's last launch", 'clEnqueueNDRangeKernel 2 99 -59'],
  ]) {
    it(`name the call and give their scratch back when ${failing} fails`, () => {
      const body = async (plan) => {
        const gpu = cl.open({ device: device() });
        const x = gpu.zeros(Float32Array, 40_000).fill(1);
        const [calls, skipped] = [{ filter: () => x.filter('x') }, Number(plan.split(' ')[1])];
        if (skipped < 2) Object.assign(calls, { sum: () => x.sum(), argmin: () => x.argmin(), scan: () => x.scan() });
        if (skipped < 1) {
          calls.map = () => gpu.map('x', { x: x.subarray(1) }, { out: x.subarray(0, -1) });
          calls.normal = () => gpu.random(1).normal(Float32Array, 9);
        }
        for (const [index, [name, call]] of Object.entries(calls).entries()) {
          // The layer starts counting again when the text changes.
          process.env.LAYER_FAIL = plan + ' '.repeat(index);
          const expected = {
            status: Number(plan.split(' ')[3]),
            call: name,
            message: /^(?![^]*(opencl_napi_|combine))/,
          };
          const outcome = () => cl.scope(async () => void (await (await call()).read?.()));
          await require('opencl-napi/testing').assertNoLeaks(() => assert.rejects(outcome, expected));
          process.env.LAYER_FAIL = '';
          x.fill(1);
        }
        assert.equal(await x.sum(), 40_000);
        x.release();
        await gpu.finish();
        cl.reclaim();
        assert.equal(driver.live('mem'), 0);
        gpu.release();
      };
      inChild(body, { data: plan });
    });
  }

  itWith(['a GiB of memory', "the host's memory"], 'stay bounded in a loop that drops every temporary', () => {
    const body = async () => {
      const gpu = cl.open({ device: device() });
      const [generator, out] = [gpu.random(1), gpu.zeros(Float32Array, 1)];
      for (let round = 0; round < 40; round++) {
        const x = gpu.map('x', { x: generator.uniform(Float32Array, 4 * MIB) });
        gpu.reduce('sum', 'x', { x: x.scan().slice(1) }, { out });
      }
      assert.ok((await out.at(0)) > 0);
    };
    // llvmpipe takes two seconds for each round.
    const { driver } = inChild(body, { timeout: 600_000 });
    // The loop makes 2,560 MiB.
    assert.ok(driver.peak('bytes') <= 512 * MIB, `peaked at ${driver.peak('bytes') / MIB} MiB`);
  }).timeout(0);

  itWith(['a GiB of memory', "the host's memory", fullRun()], "stay bounded in loops of the examples' jobs", () => {
    const body = async () => {
      const [{ improve }, { equalise, sobel }, { bestShops }] = ['k-means', 'edges', 'group-by'].map((name) =>
        require(`../../examples/${name}`),
      );
      const gpu = cl.open({ device: device() });
      const [points, image] = [gpu.random(1).normal(Float32Array, [MIB, 2]), gpu.zeros(Uint8Array, [2048, 2048])];
      const column = () => gpu.zeros(Int32Array, 2 * MIB);
      const jobs = [
        () => improve(gpu, points, points.pick([0, 4])),
        () => sobel(gpu, equalise(gpu, image)),
        () => bestShops(gpu, { shop: column(), quantity: column(), price: column() }).values,
      ];
      for (const job of jobs) {
        for (let round = 0; round < 40; round++) job();
        assert.ok((await job().at(0)) > -9);
      }
    };
    const { driver } = inChild(body, { timeout: 600_000 });
    // Each loop makes over 800 MiB.
    assert.ok(driver.peak('bytes') <= 512 * MIB, `peaked at ${driver.peak('bytes') / MIB} MiB`);
  }).timeout(0);

  it('build without a word from the compiler', () => {
    const body = async () => {
      const x = cl.open({ device: device() }).array(Int32Array.of(2, 1));
      assert.deepEqual([await x.argmin(), await x.min(), await x.dot(x), await x.scan().at(1)], [1, 1, 5, 3]);
    };
    assert.equal(inChild(body, { env: { POCL_KERNEL_CACHE: '0' } }).stderr, '');
  });

  it('are not loaded by a program that uses none', () => {
    inChild(async () => {
      const isLoaded = () => Object.keys(require.cache).some((name) => /dist.ops\.js$/.test(name));
      const gpu = cl.open({ device: device() });
      const x = gpu.zeros(Float32Array, 4);
      x.set(x.subarray(1).slice());
      assert.deepEqual([await x.view(Int32Array).at(0), isLoaded()], [0, false]);
      gpu.random(1);
      assert.ok(isLoaded());
    });
  });

  it(
    'let timers run during a loop of awaited sums',
    opened(async (gpu) => {
      const x = gpu.array(Float32Array.of(1, 2));
      await x.sum();
      for (let round = 0; round < 5; round++) {
        let [hasRun, sums] = [false, 0];
        setTimeout(() => (hasRun = true), 0);
        for (; !hasRun && sums < 2000; sums++) assert.equal(await x.sum(), 3);
        assert.ok(hasRun, `no timer ran in ${sums} sums`);
      }
    }),
  );
});
