// The staged route of large transfers, forced on whatever device is under test.

const { assert, cl, MIB, SOURCE, device, eventually, sleep, driver, inChild, inWorker, itWith } = require('../support');

const BACKGROUND = 'commands that run in the background';
const staged = (body, { env, ...options } = {}) =>
  inChild(body, { env: { OPENCL_NAPI_STAGING: '1', ...env }, ...options });

describe('staged transfers', () => {
  itWith(BACKGROUND, 'move odd sizes at odd offsets, between views, and nothing else', () =>
    staged(async () => {
      const gpu = cl.open({ device: device() });
      const noise = require('node:crypto').randomBytes(10 * MIB);
      const [x, model] = [gpu.zeros(Uint8Array, 10 * MIB), new Uint8Array(10 * MIB)];
      const sizes = [4095, 4096, 4097, MIB / 2 + 1, MIB - 1, 2 * MIB, 4 * MIB + 3, 9 * MIB + 12345];
      for (const [index, size] of sizes.entries()) {
        for (const manner of ['', 'Sync']) {
          const [from, at] = [index * 7 + manner.length, index * 1001 + 1];
          const source = new Uint8Array(noise.buffer, from, size);
          await x.subarray(3)[`write${manner}`](source, at);
          model.set(source, at + 3);
          const into = new Uint8Array(size + 2).fill(9);
          await x[`read${manner}`](into.subarray(1, -1), at + 3);
          assert.ok(Buffer.concat([Buffer.of(9), source, Buffer.of(9)]).equals(into), `${size} bytes ${manner}`);
          assert.equal(Buffer.compare(await x[`read${manner}`](), model), 0);
        }
      }
      assert.ok(driver.live('queue') > 1);
    }),
  );

  itWith(BACKGROUND, 'keep their place among kernels and each other', () =>
    staged(async () => {
      const gpu = cl.open({ device: device() });
      const { scale } = gpu.compileSync(SOURCE).kernels;
      const [x, pending] = [gpu.empty(Float32Array, MIB), []];
      for (let round = 1; round <= 12; round++) {
        pending.push(x.write(new Float32Array(MIB).fill(round)));
        scale({ global: MIB }, x, 2);
        pending.push(x.read().then((all) => assert.ok(all.every((it) => it === 2 * round))));
        x.fill(-1);
        if (round % 4 === 0) assert.ok(x.readSync().every((it) => it === -1));
      }
      x.release();
      await Promise.all(pending);
    }),
  );

  itWith(BACKGROUND, 'wait for a running kernel, and outlast the release of their device', () =>
    staged(async () => {
      const gpu = cl.open({ device: device() });
      const { scale } = gpu.compileSync(SOURCE).kernels;
      const x = gpu.array(new Float32Array(MIB).fill(3));
      process.env.LAYER_HOLD = 'clEnqueueNDRangeKernel';
      scale({ global: MIB }, x, 2);
      const reading = x.read();
      assert.equal(await Promise.race([reading, sleep(50)]), undefined);
      gpu.release();
      process.env.LAYER_HOLD = '';
      assert.ok((await reading).every((it) => it === 6));
      await eventually(() => Object.keys(driver.balance).length === 0 && cl.memoryInfo().pending.bytes === 0);
    }),
  );

  itWith(BACKGROUND, 'reject when a call fails, and leave the queue working', () =>
    staged(async () => {
      const gpu = cl.open({ device: device() });
      const [x, host] = [gpu.empty(Uint8Array, 6 * MIB), new Uint8Array(6 * MIB).fill(5)];
      const plans = [
        ['clCreateCommandQueue 0 99', 'write', 'writeSync'],
        ['clEnqueueWriteBuffer 1 1', 'write', 'writeSync'],
        ['clEnqueueReadBuffer 2 1', 'read', 'readSync'],
        ['clWaitForEvents 2 99', 'write', 'readSync'],
        ['clCreateUserEvent 0 1', 'read'],
        ['clRetainEvent 1 1', 'read'],
        ['clEnqueueMarkerWithWaitList 0 1', 'write', 'readSync'],
        ['clEnqueueBarrierWithWaitList 0 1', 'write'],
      ];
      for (const [plan, ...calls] of plans) {
        for (const call of calls) {
          cl.reclaim();
          process.env.LAYER_FAIL = `${plan} ${cl.INVALID_VALUE}`;
          await assert.rejects(async () => x[call](host.slice()), { name: 'OpenCLError' }, `${plan} in ${call}`);
          process.env.LAYER_FAIL = '';
          await x.write(host);
          assert.equal(Buffer.compare(await x.read(), host), 0);
        }
      }
    }),
  );

  itWith(BACKGROUND, 'succeed when no memory can be pinned, or their end is refused at first', () =>
    staged(async () => {
      const gpu = cl.open({ device: device() });
      const x = gpu.empty(Uint8Array, 3 * MIB);
      const plans = ['clCreateBuffer 0 99', 'clEnqueueMapBuffer 0 99', 'clSetUserEventStatus 0 2'];
      // A write that has not ended shows only now and then, on a busy machine.
      for (let round = 1; round <= 120; round++) {
        cl.reclaim();
        process.env.LAYER_FAIL = `${plans[round % plans.length]} ${cl.OUT_OF_HOST_MEMORY}`;
        const host = new Uint8Array(3 * MIB).fill(round);
        await x.write(host);
        assert.equal(Buffer.compare(await x.read(), host), 0);
      }
    }),
  );

  itWith(BACKGROUND, 'make room when the driver allocates a new array only at its first use', () =>
    staged(async () => {
      const gpu = cl.open({ device: device() });
      const [x, host] = [gpu.empty(Uint8Array, MIB), new Uint8Array(MIB).fill(5)];
      process.env.LAYER_FAIL = `clEnqueueFillBuffer 0 1 ${cl.MEM_OBJECT_ALLOCATION_FAILURE}`;
      await x.write(host);
      assert.equal(driver.count('fail', 'clEnqueueFillBuffer'), 1);
      assert.equal(Buffer.compare(x.readSync(), host), 0);
    }),
  );

  itWith(BACKGROUND, 'count their memory, which goes on reclaim(), when idle and with the device', () =>
    staged(async () => {
      const gpu = cl.open({ device: device() });
      const x = gpu.empty(Uint8Array, 4 * MIB);
      const isGone = () => cl.memoryInfo().cached.bytes === 0 && driver.live('mapping') === 0;
      // Waiting frees it too, but only after 4 s.
      for (const [free, isAtOnce] of [
        [cl.reclaim, true],
        [() => {}, false],
        [() => gpu.release(), true],
      ]) {
        await x.read();
        const { bytes } = cl.memoryInfo().cached;
        assert.ok(bytes >= driver.live('mapping') * 2 * MIB && bytes > 0 && bytes <= 64 * MIB);
        const started = Date.now();
        free();
        await eventually(isGone);
        assert.equal(Date.now() - started < 3000, isAtOnce);
      }
    }),
  );

  itWith(BACKGROUND, 'pin at most 64 MiB, however many devices are open', () =>
    staged(() => {
      const arrays = Array.from({ length: 9 }, () => cl.open({ device: device() }).array(new Uint8Array(MIB).fill(1)));
      assert.ok(arrays.every((x) => x.readSync()[MIB - 1] === 1));
      assert.ok(cl.memoryInfo().cached.bytes <= 64 * MIB);
    }),
  );

  it('are not used when switched off, under a tight cap, or for pinned arrays', () => {
    const body = async (isPinned) => {
      const gpu = cl.open({ device: device() });
      await gpu.empty(Uint8Array, 16 * MIB).read(isPinned ? gpu.pinned(Uint8Array, 16 * MIB) : undefined);
      assert.equal(driver.peak('queue'), 1);
    };
    staged(body, { env: { OPENCL_NAPI_STAGING: '0', LAYER_CARD: String(2 ** 30) } });
    staged(body, { env: { OPENCL_NAPI_MEMORY_MAX: '18m' } });
    staged(body, { data: true });
  });

  itWith(BACKGROUND, 'end before the process does', () =>
    staged(
      () => {
        const x = cl.open({ device: device() }).zeros(Uint8Array, 32 * MIB);
        for (let i = 0; i < 3; i++) void x.read();
        process.exit(7);
      },
      { code: 7 },
    ),
  );

  itWith(BACKGROUND, 'end, with their threads, when a worker is terminated', () =>
    staged(async () => {
      for (let round = 0; round < 3; round++) {
        const worker = inWorker(async () => {
          const x = cl.open({ device: device() }).zeros(Uint8Array, 32 * MIB);
          for (;;) {
            const transfers = [x.read(), x.write(new Uint8Array(32 * MIB))];
            require('node:worker_threads').parentPort.postMessage('moving');
            await Promise.all(transfers);
          }
        });
        await require('node:events').once(worker, 'message');
        await sleep(5 * round);
        await worker.terminate();
        assert.deepEqual(driver.balance, {});
      }
    }),
  );
});
