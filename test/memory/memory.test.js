const {
  assert,
  cl,
  MIB,
  RW,
  device,
  has,
  rig,
  build,
  upload,
  download,
  spinFor,
  makers,
  sleep,
  eventually,
  reclaimUntil,
  throwsCode,
  inChild,
  itWith,
  driver,
  inWorker,
} = require('../support');

const LARGE = 'a GiB of memory';
// On a card the step grows for speed, and test/servers.test.js has the bound for that.
const SMALL_STEPS = [LARGE, "the host's memory"];

describe('a synchronous loop that drops everything', () => {
  for (const manner of ['untouched', 'filled', 'held by a closure', 'a kernel argument']) {
    itWith(SMALL_STEPS, `has at most three 64 MiB buffers that are ${manner}`, () => {
      const body = (manner) => {
        const { context, queue, scale } = rig();
        let last;
        for (let i = 0; i < 40; i++) {
          const buffer = cl.createBuffer(context, RW, 64 * MIB);
          if (manner === 'held by a closure') last = () => buffer;
          if (manner === 'a kernel argument') cl.setKernelArg(scale, 0, 'float*', buffer);
          if (manner === 'filled') cl.enqueueFillBuffer(queue, buffer, i, 0, 64 * MIB);
          if (manner === 'filled') cl.finish(queue);
        }
        assert.ok(!last?.().released);
      };
      const { driver } = inChild(body, { data: manner });
      assert.ok(driver.peak('mem') <= 3, `peaked at ${driver.peak('mem')}`);
    });
  }

  for (const layer of ['flat', 'compute']) {
    itWith(SMALL_STEPS, `frees the large buffers of the ${layer} API while they are young`, () => {
      const body = (layer) => {
        const gpu = cl.open({ device: device() });
        const make = () =>
          layer === 'flat' ? cl.createBuffer(gpu.context, RW, 64 * MIB) : gpu.empty(Int8Array, 64 * MIB);
        for (let i = 0; i < 40; i++) {
          const made = make();
          assert.equal(made.released, false);
        }
        // One may end V8's own marking.
        assert.ok(cl.memoryInfo().fullCollections <= 1, `${cl.memoryInfo().fullCollections} full collections`);
      };
      // A pooled buffer has the pool's reference beside its array's.
      const peak = inChild(body, { data: layer }).driver.peak('mem');
      assert.ok(peak <= 3 * (layer === 'flat' ? 1 : 2), `peaked at ${peak}`);
    });
  }

  for (const round of [0, 1, 20]) {
    itWith(SMALL_STEPS, `has at most three 64 MiB buffers if V8 collects by itself in round ${round}`, () => {
      const body = (round) => {
        require('node:v8').setFlagsFromString('--expose-gc');
        const gc = require('node:vm').runInNewContext('gc');
        const { context } = rig();
        let last;
        for (let i = 0; i < 40; i++) {
          last = cl.createBuffer(context, RW, 64 * MIB);
          if (i === round) gc({ type: 'minor' });
        }
        assert.ok(!last.released);
      };
      const { driver } = inChild(body, { data: round });
      assert.ok(driver.peak('mem') <= 3, `peaked at ${driver.peak('mem')}`);
    });
  }

  for (const [kind, rounds, most] of [
    ['context', 60, 8],
    ['program', 500, 64],
    ['event', 100_000, 10_000],
  ]) {
    it(`has at most ${most} of ${rounds} ${kind}s`, () => {
      const body = ([kind, rounds]) => {
        const make = makers(rig())[kind];
        for (let i = 0; i < rounds; i++) {
          const made = make();
          // NVIDIA slows to a crawl beside thousands of unset user events.
          if (kind === 'event' && i % 100 > 0) cl.setUserEventStatus(made, cl.COMPLETE);
        }
      };
      const { driver } = inChild(body, { data: [kind, rounds] });
      assert.ok(driver.count('create', kind) >= rounds && driver.peak(kind) <= most, `peaked at ${driver.peak(kind)}`);
    });
  }

  it('leaves no command waiting to keep a dropped device, but those of the last two', () => {
    inChild(() => {
      const useAndDrop = () => void cl.open({ device: device() }).map('2 * i', {}, { type: Int32Array, length: 4 });
      for (let round = 1; round <= 20; round++) {
        useAndDrop();
        assert.ok(driver.count('create', 'kernel') >= round - 2, `in round ${round}`);
      }
      reclaimUntil(() => driver.live('context') === 0);
    });
  });

  it('keeps the events of its launches bounded', () => {
    const { driver } = inChild(() => {
      const { context, queue, scale } = rig();
      cl.setKernelArg(scale, 0, 'float*', upload(context, Float32Array.of(1)));
      cl.setKernelArg(scale, 1, 'float', 1);
      for (let i = 0; i < 30_000; i++) cl.enqueueNDRangeKernel(queue, scale, 1, null, [1], null, null, true);
    });
    assert.ok(driver.count('create', 'event') >= 30_000 && driver.peak('event') <= 10_000);
  });

  itWith(LARGE, 'does not run away from a device that it never waits for', () => {
    const { driver } = inChild(() => {
      const parts = rig();
      for (let i = 0; i < 48; i++) {
        spinFor(parts, 20).release();
        cl.enqueueFillBuffer(
          parts.queue,
          cl.createBuffer(parts.context, RW, Math.ceil(cl.memoryInfo(device()).limits.trigger / 1024) * 64),
          0,
          0,
          4,
        );
      }
    });
    const size = driver.lines.findLast(({ verb, kind }) => verb === 'create' && kind === 'mem').bytes;
    assert.ok(driver.peak('bytes') <= 12 * size, `peaked at ${driver.peak('bytes') / size} buffers`);
  });

  for (const order of ['kernel first', 'program first', 'neither']) {
    it(`builds programs and takes their kernels in bounded number, releasing ${order}`, () => {
      const body = (order) => {
        const context = cl.createContext(null, [device()]);
        const binaries = cl.scope(() =>
          cl.getProgramInfo(build(context, 'kernel void k(global int* x) { *x = 1; }'), cl.PROGRAM_BINARIES),
        );
        for (let i = 0; i < 150; i++) {
          const program = cl.createProgramWithBinary(context, [device()], binaries);
          cl.buildProgram(program);
          const pair = [cl.createKernel(program, 'k'), program];
          if (order === 'program first') pair.reverse();
          if (order !== 'neither') pair.forEach((handle) => handle.release());
        }
      };
      const { driver } = inChild(body, { data: order });
      // Where the driver would not keep the program for its kernel, the library takes a reference first.
      const lent = order === 'program first' && !has('parents that outlive their last release');
      assert.ok(Math.max(driver.peak('program') - lent, driver.peak('kernel')) <= (order === 'neither' ? 64 : 1));
    });
  }

  itWith(LARGE, 'leaves no context behind from a function that makes one and computes', () => {
    const { driver } = inChild(() => {
      const { SOURCE, randomMatrix, onCpu, check } = require('../../examples/covariance');
      const data = randomMatrix(64, 8);
      const covariance = () => {
        const gpu = cl.open({ device: device() });
        const { kernels } = gpu.compileSync(SOURCE);
        const [input, output] = [gpu.empty(Float32Array, 16 * MIB), gpu.empty(Float32Array, 16 * MIB)];
        input.writeSync(data, 0);
        kernels.center({ global: 8 }, input, 64);
        kernels.covariance({ global: [8, 8] }, input, 64, output);
        return output.readSync(new Float32Array(64), 0);
      };
      for (let round = 0; round < 20; round++) check(covariance(), onCpu(data, 64, 8));
      cl.reclaim();
      assert.deepEqual(driver.balance, {});
    });
    assert.ok(
      driver.peak('context') <= 8 && driver.peak('bytes') <= 1024 * MIB,
      `${driver.peak('context')} contexts, ${driver.peak('bytes') / MIB} MiB`,
    );
  });

  for (const [habit, env] of Object.entries({
    'fails at the create': {},
    'fails at the enqueue': { LAYER_LAZY: '1' },
    'fails at the create, and frees late': { LAYER_LATE_FREE_MS: 50 },
    'fails at the enqueue, and frees late': { LAYER_LAZY: '1', LAYER_LATE_FREE_MS: 50 },
  })) {
    it(`runs a simulation whose results each fill much of a card that ${habit}`, () => {
      const body = () => {
        const { context, queue, add } = rig();
        const step = (before) => {
          const next = cl.createBuffer(context, RW, 4 * MIB);
          cl.enqueueFillBuffer(queue, next, 1, 0, 4);
          cl.setKernelArg(add, 0, 'int*', before);
          cl.setKernelArg(add, 1, 'int*', next);
          cl.enqueueTask(queue, add);
          return next;
        };
        let state = upload(context, Int32Array.of(0));
        for (let i = 0; i < 30; i++) state = step(state);
        // Each command ran exactly once.
        assert.deepEqual(download(queue, state, Int32Array, 1), [30]);
        assert.ok(cl.memoryInfo().retries > 0);
      };
      inChild(body, { env: { LAYER_CAPACITY: 13 * MIB, ...env } });
    });
  }
});

describe('a kernel that has run', () => {
  it('keeps no memory of a released argument in the driver', () => {
    inChild(async () => {
      cl.setCacheLimits({ poolBytes: 0 });
      const gpu = cl.open({ device: device() });
      cl.scope(() => void gpu.map('2 * x', { x: gpu.zeros(Float32Array, 4096) }).readSync());
      await gpu.finish();
      await eventually(() => driver.bytes < 4096);

      const { context, queue, scale } = rig();
      const buffer = upload(context, new Float32Array(4096));
      cl.setKernelArg(scale, 0, 'float*', buffer);
      cl.setKernelArg(scale, 1, 'float', 2);
      cl.enqueueNDRangeKernel(queue, scale, 1, null, [1]);
      cl.finish(queue);
      buffer.release();
      await eventually(() => driver.bytes < 4096);
      assert.throws(() => cl.enqueueNDRangeKernel(queue, scale, 1, null, [1]), /set as argument 0/);
    });
  });
});

describe('running out of memory', () => {
  it('spares the arguments of the call that is being retried', () => {
    inChild(() => {
      const { context, queue } = rig();
      const target = upload(context, Int32Array.of(0));
      const copy = () =>
        cl.enqueueCopyBuffer(queue, upload(context, Int32Array.of(5)), target, 0, 0, 4, [cl.enqueueMarker(queue)]);
      process.env.LAYER_FAIL = 'clEnqueueCopyBuffer 0 5 -4';
      copy();
      assert.deepEqual([download(queue, target, Int32Array), cl.memoryInfo().retries], [[5], 5]);
    });
  });

  it('clears the registered caches last, and no longer once that is undone', () => {
    const body = () => {
      const context = cl.createContext(null, [device()]);
      const cache = {
        name: 'theirs',
        held: cl.createBuffer(context, RW, 6 * MIB),
        clears: 0,
        clear() {
          this.clears += 1;
          this.held[Symbol.dispose]();
        },
      };
      const undo = cl.registerCache(cache);
      (() => void cl.createBuffer(context, RW, 3 * MIB))();
      const first = cl.createBuffer(context, RW, 3 * MIB);
      assert.deepEqual([cache.clears, cl.memoryInfo().caches.registered], [0, ['theirs']]);
      cl.createBuffer(context, RW, 6 * MIB);
      undo();
      cl.reclaim();
      assert.deepEqual([cache.clears, first.released], [1, false]);
    };
    inChild(body, { env: { LAYER_CAPACITY: 10 * MIB } });
  });

  for (const [cause, env] of Object.entries({
    driver: { LAYER_CAPACITY: 10 * MIB },
    limit: { OPENCL_NAPI_MEMORY_MAX: ' 10 mib ' },
  })) {
    it(`names the largest holders when the ${cause} says no, and lets the program go on`, () => {
      const body = async () => {
        const context = cl.createContext(null, [device()]);
        const held = [2, 6].map((size) =>
          Object.assign(cl.createBuffer(context, RW, size * MIB), { label: `${size} of them` }),
        );
        const expected = /4 MiB.*In use: 8 MiB in 2 buffers[^]*6 MiB mem "6 of them"\s+2 MiB mem "2 of them"/;
        throwsCode(() => cl.createBuffer(context, RW, 4 * MIB), 'MEM_OBJECT_ALLOCATION_FAILURE', expected);
        held[0].release();
        await eventually(() => driver.count('destroy', 'mem') === 1);
        assert.equal(cl.createBuffer(context, RW, 4 * MIB).released, held[1].released);
      };
      assert.equal(inChild(body, { env }).driver.peak('bytes'), 10 * MIB);
    });
  }

  it("counts other threads' memory against the limit", () => {
    inChild(async () => {
      const worker = inWorker(() => {
        globalThis.kept = cl.createBuffer(cl.createContext(null, [device()]), RW, 8 * MIB);
        require('node:worker_threads')
          .parentPort.on('message', () => {})
          .postMessage('ready');
      });
      await require('node:events').once(worker, 'message');
      cl.setMemoryLimits({ max: '10m' });
      const context = cl.createContext(null, [device()]);
      throwsCode(
        () => cl.createBuffer(context, RW, 4 * MIB),
        'MEM_OBJECT_ALLOCATION_FAILURE',
        /8 MiB in other threads/,
      );
      await worker.terminate();
      cl.createBuffer(context, RW, 4 * MIB);
    });
  });
});

describe('the memory policy', () => {
  it('acts below the step of a young collection when a limit says so', () => {
    const { driver } = inChild(() => {
      cl.setMemoryLimits({ trigger: '4m' });
      const context = cl.createContext(null, [device()]);
      for (let i = 0; i < 100; i++) cl.createBuffer(context, RW, MIB);
    });
    assert.ok(driver.peak('mem') <= 5);
  });

  it('runs few full collections for a live set above the trigger and high', () => {
    inChild(() => {
      cl.setMemoryLimits({ trigger: '1m', high: '2m' });
      const context = cl.createContext(null, [device()]);
      const live = Array.from({ length: 1000 }, () => cl.createBuffer(context, RW, 2 ** 16));
      for (let i = 0; i < 1000; i++) cl.createBuffer(context, RW, 2 ** 16).release();
      assert.ok(cl.memoryInfo().fullCollections <= 16, `${cl.memoryInfo().fullCollections} full collections`);
      assert.equal(driver.live('mem'), live.length);
    });
  });

  it('collects once more after a burst, without keeping the process alive', () => {
    inChild(async () => {
      const context = cl.createContext(null, [device()]);
      (() => Array.from({ length: 4 }, () => cl.createBuffer(context, RW, MIB)).length)();
      assert.ok(!process.getActiveResourcesInfo().includes('Timeout'));
      await eventually(() => driver.live('mem') === 0 && cl.memoryInfo().fullCollections === 1);
      assert.equal(context.released, false);
    });
  });

  it('asks for no collection with autoCollect off, but reclaim() still works', () => {
    inChild(() => {
      cl.configure({ autoCollect: false });
      const context = cl.createContext(null, [device()]);
      const held = Array.from({ length: 8 }, () => cl.createBuffer(context, RW, 8 * MIB));
      assert.equal(cl.memoryInfo().collections, 0);
      held.length = 0;
      assert.deepEqual(cl.reclaim(), { bytes: 64 * MIB, buffers: 8 });
      assert.deepEqual(driver.balance, { context: 1 });
      context.release();
    });
  });

  it('sweeps in the documented order', () => {
    inChild(() => {
      cl.configure({ autoCollect: false });
      const held = [rig()];
      const kinds = (() => Object.entries(makers(held[0])).map(([kind, make]) => held.push(make(), make()) && kind))();
      (() =>
        cl.setKernelArg(
          held[0].scale,
          0,
          'float*',
          held.find(({ kind }) => kind === 'mem'),
        ))();
      const start = driver.lines.length;
      held.length = 0;
      cl.reclaim();
      assert.deepEqual([driver.assertOrder(start), driver.balance], [kinds, {}]);
    });
  });

  it('leaves no gc behind, and works where the runtime keeps its collector', () => {
    inChild(() => {
      cl.createContext(null, [device()]);
      cl.reclaim();
      assert.deepEqual(
        [typeof globalThis.gc, require('node:vm').runInNewContext('typeof gc')],
        ['undefined', 'undefined'],
      );
    });
    inChild(async () => {
      let refusals = 0;
      require('node:v8').setFlagsFromString = () => assert.fail(`refusal ${++refusals}`);
      const context = cl.createContext(null, [device()]);
      const held = [cl.createBuffer(context, RW, MIB)];
      assert.deepEqual([cl.reclaim(), refusals], [{ bytes: 0, buffers: 0 }, 1]);
      held.length = 0;
      const litter = () => sleep(1).then(() => Array.from({ length: 1e6 }, () => ({})));
      await eventually(() => driver.live('mem') === 0, litter);
    });
  });

  it('counts each kind that holds memory once', () => {
    inChild(() => {
      const context = cl.createContext(null, [device()]);
      const buffer = cl.createBuffer(context, RW, 4096);
      const [part, others] = [cl.createSubBuffer(buffer, 0, 0, 64), []];
      if (has('images'))
        others.push(cl.createImage2D(context, RW, { channel_order: cl.RGBA, channel_data_type: cl.FLOAT }, 16, 16));
      if (has('SVM')) others.push(cl.SVMAlloc(context, RW, 4096));
      if (has('pipes')) others.push(cl.createPipe(context, 0, 4, 1024));
      buffer.release();
      const all = { bytes: 4096 * (1 + others.length), buffers: 1 + others.length };
      for (const { inUse, cached, allocated } of [cl.memoryInfo(), cl.memoryInfo(device())]) {
        assert.deepEqual([inUse, cached, allocated], [all, { bytes: 0, buffers: 0 }, all]);
      }
      [part, ...others].forEach((handle) => handle.release());
      assert.deepEqual([cl.memoryInfo().allocated.bytes, cl.memoryInfo().peakBytes], [0, all.bytes]);
    });
  });

  it('reads limits as people write them, and shows the forms for the rest', () => {
    inChild(() => {
      const context = cl.createContext(null, [device()]);
      const limits = () => cl.memoryInfo(device()).limits;
      assert.ok(limits().trigger > 0 && limits().high > limits().trigger);
      const forms = [
        [1000, 1000],
        ['512m', 512 * MIB],
        ['1.5 GiB', 1536 * MIB],
        [' 2 K B', 2048],
        ['7', 7],
        [null, null],
      ];
      for (const [high, bytes] of forms) {
        cl.setMemoryLimits({ high });
        assert.equal(limits().high, bytes);
      }
      cl.setMemoryLimits({ trigger: '25 %', max: '100%' }, device());
      assert.equal(limits().trigger, Math.floor(limits().max / 4));
      const before = limits();
      for (const max of ['lots', '', '-1', '1,5g', '101%', -1, NaN, true]) {
        assert.throws(() => cl.setMemoryLimits({ trigger: 1, max }), /max must be .*'512m'.*'75%'/);
      }
      assert.deepEqual(limits(), before);
      context.release();
    });
    const wrong = () =>
      assert.throws(() => cl.createBuffer(rig().context, RW, 4), /OPENCL_NAPI_MEMORY_MAX must be .*'512m'/);
    inChild(wrong, { env: { OPENCL_NAPI_MEMORY_MAX: 'lots' } });
  });
});
