// What operations and transfers hold while many are under way.

const { assert, cl, MIB, SOURCE, device, driver, inChild, itWith, opened, fullRun } = require('../support');

const LARGE = ['a GiB of memory', 'commands that run in the background'];

describe('many operations at once', () => {
  for (const [where, data] of [
    ['on one queue', { max: null, streams: 0 }],
    ['on streams and under a max', { max: '256m', streams: 3 }],
  ]) {
    itWith(LARGE, `stay within five times the live set and 128 MiB, ${where}, and none is refused`, () => {
      const body = async ({ max, streams }) => {
        if (max) cl.setMemoryLimits({ max });
        const gpu = cl.open({ device: device() });
        const makers = streams > 0 ? Array.from({ length: streams }, () => gpu.stream()) : [gpu];
        const arrays = makers.map((maker) => maker.map('i', {}, { type: Int32Array, length: 4 * MIB }));
        const request = (k) =>
          cl.scope(async () => {
            const x = arrays[k % arrays.length];
            const [kept, greatest] = await Promise.all([x.filter('x == k', { k }), x.max()]);
            return [...(await kept.read()), greatest];
          });
        const requests = Array.from({ length: 60 }, (_, k) => request(k + 1));
        for (const x of arrays) x.fill(0);
        assert.deepEqual(
          await Promise.all(requests),
          requests.map((_, k) => [k + 1, 4 * MIB - 1]),
        );
        // On a card this frees the pinned memory of small reads.
        cl.setCacheLimits({ programs: 0 });
        assert.equal(cl.memoryInfo().inUse.buffers, arrays.length);
      };
      const peak = inChild(body, { data }).driver.peak('bytes') / MIB;
      assert.ok(peak <= 5 * 16 * Math.max(1, data.streams) + 128, `peaked at ${peak} MiB`);
    });
  }

  itWith(LARGE, 'each report their own fault, and do not wait for a user event', () => {
    inChild(async () => {
      const gpu = cl.open({ device: device() });
      const x = gpu.map('i', {}, { type: Int32Array, length: 4 * MIB });
      const lengths = (filters) =>
        Promise.all(
          filters.map((it) =>
            it.then(
              ({ length }) => length,
              ({ name }) => name,
            ),
          ),
        );
      const filters = () => Array.from({ length: 8 }, (_, k) => x.filter('x < (int)(8 / k)', { k: k % 3 }));
      const expected = ['RangeError', 8, 4, 'RangeError', 8, 4, 'RangeError', 8];
      assert.deepEqual(await lengths(filters()), expected);
      const gate = cl.createUserEvent(gpu.context);
      cl.enqueueBarrierWithWaitList(gpu.queue, [gate]);
      const blocked = filters();
      cl.setUserEventStatus(gate, cl.COMPLETE);
      assert.deepEqual(await lengths(blocked), expected);
    });
  });
});

describe('reads whose promises have yet to settle', () => {
  it(
    'count as pending, each array once, although their commands have ended',
    opened(async (gpu) => {
      const x = gpu.zeros(Uint8Array, MIB);
      const shared = new Uint8Array(MIB);
      const reads = [x.read(), x.read(), x.read(shared), x.read(shared)];
      cl.finish(gpu.queue);
      assert.equal(cl.memoryInfo(gpu.device).pending.bytes, 3 * MIB);
      await Promise.all(reads);
      assert.equal(cl.memoryInfo(gpu.device).pending.bytes, 0);
    }),
  );
});

describe('a set from the host behind a kernel', () => {
  for (const [way, wait] of Object.entries({
    "the device's finish": '(gpu) => gpu.finish()',
    "the flat API's finish": '(gpu, stream) => cl.finish(stream.queue)',
  })) {
    itWith(LARGE, `never waits for it, in a loop that ends each round with ${way}`, () => {
      const body = async (source) => {
        const wait = new Function('cl', `return ${source}`)(cl);
        const gpu = cl.open({ device: device() });
        const stream = gpu.stream();
        const { scale } = gpu.compileSync(SOURCE).kernels;
        const y = stream.zeros(Float32Array, 4 * MIB);
        const host = new Float32Array(4 * MIB);
        for (let round = 0; round < 12; round++) {
          // A call that waited for this launch would never return.
          process.env.LAYER_HOLD = 'clEnqueueNDRangeKernel';
          scale({ global: 1, stream }, y, 2);
          y.set(host.fill(round, 0, 1));
          process.env.LAYER_HOLD = '';
          await wait(gpu, stream);
        }
        assert.equal(await y.at(0), 11);
      };
      inChild(body, { data: wait, timeout: 30_000 });
    });
  }
});

describe("the operations' programs", () => {
  itWith(fullRun(), "outnumber the program's own in the cache, and evict none of those", () => {
    inChild(async () => {
      const gpu = cl.open({ device: device() });
      const own = gpu.compileSync(SOURCE);
      const x = gpu.zeros(Int32Array, 1);
      // A kernel's first launch would take most of the time.
      process.env.LAYER_FAIL = `clEnqueueNDRangeKernel 0 66 ${cl.INVALID_VALUE}`;
      for (let k = 1; k <= 66; k++) gpu.map(`x + ${k}`, { x }).release();
      await gpu.finish();
      assert.equal(await gpu.map('x + 1', { x }).at(0), 1);
      assert.deepEqual([driver.count('create', 'program'), gpu.compileSync(SOURCE)], [67, own]);
      cl.setCacheLimits({ programs: 2 });
      assert.equal(cl.memoryInfo().caches.programs, 3);
    });
  });
});
