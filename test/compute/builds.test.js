// A held build never ends by itself, so a call that waited for it would hang.

const {
  assert,
  cl,
  driver,
  MIB,
  SOURCE,
  device,
  sleep,
  collect,
  eventually,
  inChild,
  inWorker,
} = require('../support');
const { itWith, tempFolder } = require('../support');

const FAST = 'the speed for millions of elements';
const IN_HOST = "the host's memory";
const BACKGROUND = 'builds that run in the background';

describe('while builds stall', () => {
  itWith(BACKGROUND, 'every method that is not named Sync returns, and ends once they go on', () => {
    const body = async (folder) => {
      const { methodsOn, variantsOn } = require('./methods');
      const gpu = cl.open({ device: device() });
      const calls = Object.entries({ ...methodsOn(gpu, folder), ...variantsOn(gpu) })
        .filter(([title]) => !/Sync|release/.test(title))
        .map(([title, make]) => [title.split('.')[1], ...make()]);
      await gpu.finish();
      cl.reclaim();
      process.env.LAYER_HOLD = 'clBuildProgram';
      const results = calls.map(([name, owner, ...args]) => owner[name](...args));
      await sleep(50);
      assert.ok(cl.memoryInfo().pending.commands > 30);
      process.env.LAYER_HOLD = '';
      await Promise.all(results);
      await gpu.finish();
    };
    inChild(body, { data: tempFolder() });
  });

  itWith(
    [BACKGROUND, IN_HOST],
    'work that does not depend on them goes ahead, and the rest keeps its order and its arguments',
    () => {
      inChild(async () => {
        const gpu = cl.open({ device: device() });
        const { scale } = gpu.compileSync(SOURCE).kernels;
        const [x, other] = [gpu.array(Float32Array.of(1, 2)), gpu.array(Float32Array.of(5, 6))];
        await other.sum();
        process.env.LAYER_HOLD = 'clBuildProgram';
        const [host, k] = [Float32Array.of(7, 8), Float32Array.of(10)];
        const y = gpu.map('x + k', { x, k });
        scale({ global: 2 }, y, 2);
        x.set(host);
        const z = gpu.stream().map('x + k', { x: y, k });
        [host[0], k[0]] = [0, 0];
        y.release();
        const reading = Promise.all([z.read(), x.read()]);
        assert.equal(await other.sum(), 11);
        process.env.LAYER_HOLD = '';
        assert.deepEqual(await reading, [Float32Array.of(32, 34), Float32Array.of(7, 8)]);
      });
    },
  );

  itWith(BACKGROUND, 'a card is given no command, and no kernel is made for it', () => {
    const body = async () => {
      const gpu = cl.open({ device: device() });
      const x = gpu.array(Int32Array.of(1, 2));
      await x.sum();
      const calls = () => driver.lines.filter(({ kind }) => /^clEnqueue|^clCreateKernel/.test(kind)).length;
      const [before, first] = [calls(), gpu.map('x + 1', { x })];
      // The first build ends while this thread is busy, and the second is held.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
      process.env.LAYER_HOLD = 'clBuildProgram';
      const sums = Promise.all([gpu.map('x + 2', { x }).sum(), first.sum(), x.sum()]);
      await sleep(200);
      assert.equal(calls(), before);
      process.env.LAYER_HOLD = '';
      assert.deepEqual(await sums, [7, 5, 3]);
    };
    inChild(body, { env: { LAYER_CARD: 1000 * MIB, LAYER_CALLS: '1' } });
  });

  for (const manner of ['readSync', 'a checked launch', 'the queue', 'the buffer']) {
    it(`${manner} finishes what waits`, () => {
      const body = async (manner) => {
        const gpu = cl.open({ device: device() });
        const { scale } = gpu.compileSync(SOURCE).kernels;
        const x = gpu.map('i + 1', {}, { type: Float32Array, length: 2 });
        const host = new Float32Array(2);
        if (manner === 'a checked launch') cl.configure({ check: true });
        scale({ global: 2 }, x, 3);
        if (manner === 'the queue') cl.finish(gpu.queue);
        if (manner === 'the buffer') void x.buffer;
        if (manner.startsWith('the')) {
          gpu.map('x * x', { x }, { out: x });
          cl.enqueueReadBuffer(gpu.queue, x.buffer, true, 0, 8, host);
          assert.deepEqual(host, Float32Array.of(9, 36));
        } else {
          assert.deepEqual(x.readSync(), Float32Array.of(3, 6));
        }
      };
      inChild(body, { data: manner, env: { LAYER_BUILD_MS: '100' } });
    });
  }

  it('a profile has the commands that were given inside it, and no others', () => {
    const body = async () => {
      const gpu = cl.open({ device: device() });
      const x = gpu.map('i', {}, { type: Int32Array, length: 9 });
      const { rows } = await gpu.profile(() => void gpu.map('x * 2', { x: x.scan() }));
      assert.equal(rows.find(({ name }) => name === 'map').calls, 1);
      assert.ok(rows.some(({ name }) => name.includes('scan')));
    };
    inChild(body, { env: { LAYER_BUILD_MS: '100' } });
  });

  itWith(BACKGROUND, 'arrays that are released or dropped are pending, and go once the builds have ended', () => {
    inChild(async () => {
      cl.setCacheLimits({ poolBytes: 0 });
      const gpu = cl.open({ device: device() });
      process.env.LAYER_HOLD = 'clBuildProgram';
      gpu.map('i', {}, { type: Uint8Array, length: MIB }).release();
      const { inUse, pending } = cl.memoryInfo();
      assert.deepEqual([inUse.bytes, pending.bytes, pending.commands], [0, MIB, 1]);
      gpu.map('i', {}, { type: Uint8Array, length: MIB });
      process.env.LAYER_HOLD = '';
      await gpu.finish();
      await eventually(() => driver.live('mem') === 0, collect);
    });
  });

  itWith(FAST, 'a loop that never awaits stays within the bound on pending memory', () => {
    const body = async () => {
      cl.setMemoryLimits({ max: 256 * MIB });
      const gpu = cl.open({ device: device() });
      let x = gpu.zeros(Int32Array, MIB);
      for (let round = 0; round < 200; round++) {
        const before = x;
        x = gpu.map('x + 1', { x });
        before.release();
      }
      assert.equal(await x.at(-1), 200);
      assert.ok(cl.memoryInfo().peakBytes < 80 * MIB, `${cl.memoryInfo().peakBytes / MIB} MiB`);
    };
    inChild(body, { env: { LAYER_BUILD_MS: '500' } });
  });

  itWith([BACKGROUND, IN_HOST], 'requests that need no build may take any amount of memory meanwhile', () => {
    inChild(async () => {
      cl.setMemoryLimits({ max: 256 * MIB });
      const gpu = cl.open({ device: device() });
      const table = gpu.zeros(Int32Array, 16 * MIB);
      process.env.LAYER_HOLD = 'clBuildProgram';
      const [started, sum] = [performance.now(), gpu.map('table + 1', { table }, { out: table }).at(0)];
      for (let round = 0; round < 50; round++) await cl.scope(() => gpu.zeros(Int32Array, MIB).at(0));
      // A wait for the build would have ended only with the library's patience.
      assert.ok(performance.now() - started < 5000);
      process.env.LAYER_HOLD = '';
      assert.equal(await sum, 1);
    });
  });

  itWith(FAST, 'a call that lacks memory waits for the commands that hold it, and one that cannot fit throws', () => {
    const body = async () => {
      cl.setMemoryLimits({ max: 64 * MIB });
      const gpu = cl.open({ device: device() });
      const ones = (length) => gpu.map('1', {}, { type: Uint8Array, length });
      const [small, large] = [ones(4), ones(40 * MIB)];
      large.release();
      assert.equal(await ones(40 * MIB).at(-1), 1);
      assert.throws(() => gpu.map('2', {}, { type: Uint8Array, length: 65 * MIB }), /ALLOCATION_FAILURE/);
      assert.equal(await small.at(0), 1);
    };
    inChild(body, { env: { LAYER_BUILD_MS: '200' } });
  });
});

describe('a build that fails after its call has returned', () => {
  it('makes its results and theirs throw its error, spares other arrays, and is tried again', () => {
    inChild(async () => {
      const gpu = cl.open({ device: device() });
      const x = gpu.array(Int32Array.of(1, 2));
      await x.sum();
      process.env.LAYER_FAIL = `clBuildProgram 0 999 ${cl.OUT_OF_HOST_MEMORY}`;
      const y = gpu.map('x * 3', { x });
      const copy = y.slice();
      for (const read of [() => y.read(), () => copy.sum(), async () => copy.readSync()])
        await assert.rejects(read, { code: 'CL_OUT_OF_HOST_MEMORY' });
      process.env.LAYER_FAIL = '';
      assert.equal(await x.sum(), 3);
      assert.equal(await gpu.map('x * 3', { x }, { out: y }).sum(), 9);
    });
  });

  it('gives way to a more portable method', () => {
    const body = async () => {
      const gpu = cl.open({ device: device() });
      const x = gpu.array(Int32Array.from({ length: 5000 }, (_, at) => 5000 - at));
      process.env.LAYER_FAIL = `clBuildProgram 0 1 ${cl.BUILD_PROGRAM_FAILURE}`;
      const sums = x.scan();
      assert.equal(await sums.at(-1), 2500 * 5001);
    };
    inChild(body, { env: { OPENCL_NAPI_SHAPE: 'gpu' } });
  });
});

describe('with commands that wait for builds', () => {
  const ENDINGS = {
    'gpu.release()': 0,
    'a scope': 0,
    'releaseAll()': 0,
    'the end of the program': 0,
    'process.exit()': 3,
    "a worker's end": 0,
  };
  for (const [ending, code] of Object.entries(ENDINGS)) {
    it(`${ending} leaves nothing at the driver, and no promise unsettled`, () => {
      const body = async (ending) => {
        const begin = () => {
          const gpu = cl.open({ device: device() });
          const x = gpu.stream().map('i', {}, { type: Int32Array, length: 100 });
          const answers = Promise.allSettled([x.scan().read(gpu.pinned(Int32Array, 100)), x.sum(), gpu.finish()]);
          require('node:worker_threads').parentPort?.postMessage('waiting');
          return { gpu, answers };
        };
        if (ending === "a worker's end") {
          const worker = inWorker(begin).on('message', () => worker.terminate());
          return;
        }
        let begun;
        if (ending === 'a scope') cl.scope(() => void (begun = begin()));
        else begun = begin();
        if (ending === 'process.exit()') process.exit(3);
        if (ending === 'gpu.release()') begun.gpu.release();
        if (ending === 'releaseAll()') cl.releaseAll();
        const [, sum] = await begun.answers;
        if (ending === 'releaseAll()') assert.match(sum.reason?.message ?? String(sum.value), /releaseAll|^4950$/);
        else assert.equal(sum.value, 4950, sum.reason?.stack);
        if (ending !== 'the end of the program') await eventually(() => Object.keys(driver.balance).length === 0);
        console.log('settled');
      };
      const { stdout } = inChild(body, { data: ending, code, env: { LAYER_BUILD_MS: '200' } });
      assert.equal(stdout.includes('settled'), !/exit|worker/.test(ending));
    });
  }
});
