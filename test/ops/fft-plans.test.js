// What the plans of Fourier transforms hold, judged at the driver.

const { assertNoLeaks } = require('opencl-napi/testing');
const { assert, cl, MIB, device, opened, sleep, eventually, inChild, itWith, driver } = require('../support');

const BACKGROUND = 'commands that run in the background';

describe('the plans of transforms', () => {
  it(
    'are no leak, and count as cached',
    opened(async (gpu) => {
      const x = gpu.zeros(cl.complex64, 131);
      const { inUse } = cl.memoryInfo();
      await assertNoLeaks(() => x.fft({ out: x }));
      const { caches, cached, ...after } = cl.memoryInfo();
      assert.deepEqual([after.inUse, cached.bytes], [inUse, caches.poolBytes + caches.planBytes]);
      assert.ok(caches.planBytes > 131 * 8);
    }),
  );

  itWith(BACKGROUND, 'stay within their limits over 200 sizes, show every byte, and all go when asked', () => {
    const body = async () => {
      const gpu = cl.open({ device: device() });
      const before = { ...driver.balance };
      cl.setCacheLimits({ plans: 16, planBytes: '256k' });
      const seen = { plans: 0, planBytes: 0 };
      const loop = async () => {
        for (let length = 20; length <= 4000; length += 20) {
          assert.ok(Math.abs(gpu.zeros(cl.complex64, length).fill(1).fft().readSync()[0] / length - 1) < 1e-5);
          const { caches } = cl.memoryInfo();
          for (const name in seen) seen[name] = Math.max(seen[name], caches[name]);
        }
      };
      await loop();
      assert.ok(seen.plans === 16 && seen.planBytes > 200_000 && seen.planBytes <= 2 ** 18, JSON.stringify(seen));
      await gpu.finish();
      await eventually(() => driver.bytes === cl.memoryInfo().allocated.bytes);
      cl.setCacheLimits({ plans: 0 });
      assert.deepEqual([cl.memoryInfo().caches.plans, cl.memoryInfo().caches.planBytes], [0, 0]);
      cl.reclaim();
      assert.deepEqual(driver.balance, before);
    };
    inChild(body, { env: { OPENCL_NAPI_SHAPE: 'cpu' } });
  });

  it('stay within their limits if the driver refuses a reference to a new one', () => {
    inChild(() => {
      const x = cl.open({ device: device() }).zeros(cl.complex64, 64);
      cl.setCacheLimits({ plans: 0 });
      x.fft({ out: x }).readSync();
      process.env.LAYER_FAIL = `clRetainMemObject 0 99 ${cl.INVALID_VALUE}`;
      assert.throws(() => x.fft({ out: x }), { code: 'CL_INVALID_VALUE' });
      process.env.LAYER_FAIL = '';
      assert.equal(cl.memoryInfo().caches.plans, 0);
    });
  });

  it('go least recently used first, and one that is too large pushes none out', () => {
    inChild(() => {
      const gpu = cl.open({ device: device() });
      const use = (length) => (
        cl.scope(() => void gpu.zeros(cl.complex64, length).fft()),
        cl.memoryInfo().caches.planBytes
      );
      cl.setCacheLimits({ plans: 2, planBytes: 4096 });
      const [first, both] = [use(16), use(128)];
      assert.deepEqual([use(16), use(1009)], [both, both]);
      cl.setCacheLimits({ plans: 1 });
      assert.equal(cl.memoryInfo().caches.planBytes, first);
    });
  });

  itWith(BACKGROUND, 'may be evicted while their commands wait, and be shared between streams', () => {
    const body = async () => {
      const gpu = cl.open({ device: device() });
      const streams = [gpu.stream(), gpu.stream()];
      const inputs = streams.map((stream) => stream.zeros(cl.complex64, 131).fill(1));
      await gpu.finish();
      process.env.LAYER_HOLD = 'clEnqueueNDRangeKernel';
      const first = inputs[0].fft();
      // The second stream's kernels would run at once, were they not to wait for the tables that the first makes.
      process.env.LAYER_HOLD = 'no more launches';
      const second = inputs[1].fft();
      cl.setCacheLimits({ plans: 0 });
      const sums = Promise.all([second, first].map((it) => it.read()));
      await sleep(300);
      process.env.LAYER_HOLD = '';
      for (const [sum] of await sums) assert.ok(Math.abs(sum - 131) < 1e-3, String(sum));
    };
    inChild(body);
  });

  itWith(BACKGROUND, 'outlast a lack of memory that evicts them midway, and leak nothing if that stays', () => {
    const body = async () => {
      const gpu = cl.open({ device: device() });
      const x = gpu.zeros(cl.complex64, [8, 8191]).fill(1);
      const references = driver.live('mem');
      cl.setMemoryLimits({ max: MIB });
      assert.throws(() => x.fft({ out: x }), { code: 'CL_MEM_OBJECT_ALLOCATION_FAILURE' });
      await gpu.finish();
      cl.reclaim();
      assert.equal(driver.live('mem'), references);

      // The second axis's tables are the last that a call asks for, and only they do not fit.
      cl.setMemoryLimits({ max: 64 * MIB });
      x.T.fft({ axes: [0, 1], out: x.T });
      await gpu.finish();
      const { peakBytes } = cl.memoryInfo();
      x.fill(1);
      cl.reclaim();
      const ballast = gpu.empty(Uint8Array, MIB);
      cl.setMemoryLimits({ max: peakBytes + MIB - 2 ** 16 });
      cl.registerCache({ name: 'ballast', clear: () => ballast.release() });
      x.T.fft({ axes: [0, 1], out: x.T });
      assert.deepEqual([ballast.released, cl.memoryInfo().caches.plans], [true, 1]);
      assert.ok(Math.abs(x.readSync()[0] - 8 * 8191) < 0.1);
    };
    inChild(body);
  });
});
