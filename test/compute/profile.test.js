const fs = require('node:fs');
const path = require('node:path');
const support = require('../support');
const { seeded } = require('../support/random');

const { assert, cl, RW, SOURCE, device, rig, build, upload, spinFor, stall, sleep, platformName, throwsCode } = support;
const { tempFolder, inChild, itWith, opened, driver, inWorker, eventually, has, collect, MIB } = support;

const BACKGROUND = 'commands that run in the background';
const QUICK = { name: 'launches by the hundred thousand', missing: platformName() === 'rusticl' };
const ONE_PLATFORM = { name: 'a single platform', missing: cl.getPlatformIDs().length > 1 };
const WHOLE = { version: 1, dropped: 0, failed: 0, unfinished: 0, untimed: 0 };

const counts = (rows) => Object.fromEntries(rows.map(({ name, calls, bytes }) => [name, [calls, bytes]]));
const commands = (trace) => trace.traceEvents.filter(({ ph }) => ph === 'X');
const tracks = (trace) => trace.traceEvents.filter(({ name, ph }) => ph === 'M' && name === 'thread_name');
const timeOf = (event, name) => BigInt(cl.getEventProfilingInfo(event, name));
const startOf = (event) => timeOf(event, cl.PROFILING_COMMAND_START);
const lengthOf = (event) => Number(timeOf(event, cl.PROFILING_COMMAND_END) - startOf(event));

describe('gpu.profile', () => {
  itWith(
    [BACKGROUND, 'queues that reorder'],
    'puts commands that overlap on tracks of their own',
    opened(async (gpu) => {
      const queue = cl.createCommandQueue(
        gpu.context,
        gpu.device,
        cl.QUEUE_PROFILING_ENABLE | cl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
      );
      const spin = cl.createKernel(build(gpu.context, SOURCE), 'spin');
      const { trace } = await gpu.profile(() => {
        for (let launch = 0; launch < 40; launch++) {
          cl.setKernelArg(spin, 0, 'float*', upload(gpu.context, new Float32Array(1)));
          cl.setKernelArg(spin, 1, 'uint', 1e6 + 1e5 * launch);
          cl.enqueueTask(queue, spin);
        }
      });
      const ends = new Map(tracks(trace).map(({ tid }) => [tid, 0]));
      for (const { tid, ts, dur } of commands(trace)) {
        assert.ok(ends.get(tid) <= ts + 1e-4, `a command at ${ts} overlaps the one before it`);
        ends.set(tid, ts + dur);
      }
      assert.deepEqual([commands(trace).length, trace.metadata], [40, WHOLE]);
    }),
  );

  itWith(ONE_PLATFORM, "switches the driver's timing off outside a profile, where that has a cost", () => {
    const body = () => assert.ok(cl.open() && driver.count('timing', 'off') === 1);
    for (const name of ['NVIDIA CUDA', 'AMD Accelerated Parallel Processing'])
      inChild(body, { env: { LAYER_PLATFORM_NAME: name, OPENCL_NAPI_DEVICE: undefined } });
  });

  it(
    "agrees to the nanosecond with the driver's times for the same commands",
    opened(async (gpu) => {
      const { context, queue } = gpu;
      const scale = cl.createKernel(build(context, SOURCE), 'scale');
      const host = new Float32Array(1024);
      const [x, y] = [upload(context, host), upload(context, host)];
      cl.setKernelArg(scale, 0, 'float*', x);
      cl.setKernelArg(scale, 1, 'float', 2);
      const launch = () => cl.enqueueNDRangeKernel(queue, scale, 1, null, [1024], null, null, true);
      launch();
      const { result, rows, trace } = await gpu.profile(() => [
        ['write buffer', cl.enqueueWriteBuffer(queue, x, false, 0, 4096, host, null, true)],
        ['scale', launch()],
        ['scale', launch()],
        ['copy buffer', cl.enqueueCopyBuffer(queue, x, y, 0, 0, 2048, null, true)],
        ['read buffer', cl.enqueueReadBuffer(queue, y, true, 0, 1024, host, null, true)],
      ]);
      assert.deepEqual(counts(rows), {
        'write buffer': [1, 4096],
        scale: [2, 0],
        'copy buffer': [1, 2048],
        'read buffer': [1, 1024],
      });
      for (const [index, { name, ms }] of rows.entries()) {
        const lengths = result.filter((it) => it[0] === name).map(([, event]) => lengthOf(event));
        assert.equal(ms, lengths.reduce((a, b) => a + b) / 1e6);
        assert.ok(index === 0 || ms <= rows[index - 1].ms);
      }
      const origin = result.map(([, event]) => startOf(event)).reduce((a, b) => (a < b ? a : b));
      assert.deepEqual(
        commands(trace)
          .map(({ name, ts, dur }) => [name, ts, dur])
          .sort(),
        result.map(([name, event]) => [name, Number(startOf(event) - origin) / 1e3, lengthOf(event) / 1e3]).sort(),
      );
      assert.deepEqual(trace.metadata, WHOLE);
    }),
  );

  it(
    "shows the compute layer's transfers and operations, and nothing of another device",
    opened(async (gpu) => {
      const other = cl.open({ device: device() });
      const { result, rows } = await gpu.profile(async () => {
        other.zeros(Int32Array, 8);
        return gpu.map('x + 1', { x: gpu.array(Int32Array.of(1, 2, 3)) }).read();
      });
      assert.deepEqual([...result], [2, 3, 4]);
      assert.deepEqual(counts(rows), { 'write buffer': [1, 12], map: [1, 0], 'read buffer': [1, 12] });
      assert.deepEqual((await gpu.profile(() => 7)).rows, []);
    }),
  );

  it(
    'gives each queue a track, whose label stays text',
    opened(async (gpu) => {
      const label = '"},{\\ </script>\n\u0001\u2028 é😀 %s';
      const [second, third] = [1, 2].map(() =>
        cl.createCommandQueue(gpu.context, gpu.device, cl.QUEUE_PROFILING_ENABLE),
      );
      second.label = label;
      const { trace } = await gpu.profile(() => {
        [gpu.queue, second, third].forEach((queue, index) => {
          const host = new Uint8Array(index + 1);
          cl.enqueueWriteBuffer(queue, cl.createBuffer(gpu.context, RW, 4), true, 0, host.length, host);
        });
        second.release();
        gpu.queue.label = '__proto__';
      });
      assert.deepEqual(JSON.parse(JSON.stringify(trace)), trace);
      assert.deepEqual(trace.metadata, WHOLE);
      const names = new Map(tracks(trace).map(({ pid, tid, args }) => [`${pid} ${tid}`, args.name]));
      const placed = commands(trace).map(({ pid, tid, cat, args }) => [args.bytes, cat, names.get(`${pid} ${tid}`)]);
      assert.deepEqual(placed.sort(), [
        [1, 'transfer', '__proto__'],
        [2, 'transfer', label],
        [3, 'transfer', 'queue 3'],
      ]);
      assert.deepEqual(trace.traceEvents[0], {
        name: 'process_name',
        ph: 'M',
        pid: 1,
        tid: 0,
        args: { name: gpu.name },
      });
    }),
  );

  it('counts a command for which the driver has no times', () => {
    inChild(async () => {
      const gpu = cl.open({ device: device() });
      const queue = cl.createCommandQueue(gpu.context, gpu.device);
      const buffer = cl.createBuffer(gpu.context, RW, 4);
      const { result, rows, trace } = await gpu.profile(() =>
        cl.enqueueWriteBuffer(queue, buffer, true, 0, 4, new Uint8Array(4), null, true),
      );
      // Oclgrind and Rusticl time the commands of every queue.
      const isTimed = /Oclgrind|rusticl/.test(platformName());
      const ask = () => cl.getEventProfilingInfo(result, cl.PROFILING_COMMAND_END);
      if (!isTimed) throwsCode(ask, 'PROFILING_INFO_NOT_AVAILABLE');
      assert.deepEqual([rows.length, trace.metadata.untimed], isTimed ? [1, 0] : [0, 1]);
    });
  });

  it(
    'gives nested and overlapping profiles the commands of their own time',
    opened(async (gpu) => {
      const x = gpu.empty(Int32Array, 4);
      let end, overlapping;
      const outer = await gpu.profile(async () => {
        x.fill(1);
        const inner = await gpu.profile(() => void x.fill(2));
        overlapping = gpu.profile(() => new Promise((resolve) => (end = resolve)));
        x.fill(3);
        return inner;
      });
      x.fill(4).fill(5).fill(6);
      end();
      assert.deepEqual(
        [outer.result, outer, await overlapping].map(({ rows }) => counts(rows)),
        [{ 'fill buffer': [1, 16] }, { 'fill buffer': [3, 48] }, { 'fill buffer': [4, 64] }],
      );
    }),
  );

  it(
    'rejects what is not a function, and a released device',
    opened(async (gpu) => {
      await assert.rejects(gpu.profile(Promise.resolve()), {
        name: 'TypeError',
        message: /^profile: callback .*function/,
      });
      gpu.release();
      await assert.rejects(gpu.profile(assert.fail), { code: 'CL_INVALID_CONTEXT', message: /has been released/ });
    }),
  );

  it('asks the driver for no event outside a profile, even after a callback has thrown', () => {
    inChild(async () => {
      const gpu = cl.open({ device: device() });
      const { kernels } = gpu.compileSync(SOURCE);
      const x = gpu.zeros(Float32Array, 4);
      const eventsOfLaunches = () => {
        const before = driver.count('create', 'event');
        for (let i = 0; i < 10; i++) kernels.scale({ global: 4 }, x, 1);
        cl.finish(gpu.queue);
        return driver.count('create', 'event') - before;
      };
      assert.equal(eventsOfLaunches(), 0);
      assert.equal((await gpu.profile(eventsOfLaunches)).result, 10);
      assert.equal(eventsOfLaunches(), 0);
      const error = new Error('mine');
      const throwing = () => {
        x.fill(1);
        throw error;
      };
      for (const callback of [throwing, async () => throwing()]) {
        await assert.rejects(gpu.profile(callback), (thrown) => thrown === error);
        assert.equal(eventsOfLaunches(), 0);
        // Rusticl can show a command as running for a moment after its queue has been finished.
        if (platformName() === 'rusticl') await eventually(() => driver.live('event') === 0);
        assert.equal(driver.live('event'), 0);
      }
    });
  });

  itWith(BACKGROUND, 'waits for running commands without blocking, and their events are no leaks', () => {
    inChild(async () => {
      const gpu = cl.open({ device: device() });
      const spin = cl.createKernel(build(gpu.context, SOURCE), 'spin');
      let resume;
      let hasEnded = false;
      const profile = gpu.profile(async () => {
        resume = stall({ context: gpu.context, queue: gpu.queue, spin });
        gpu.zeros(Int32Array, 1);
      });
      profile.then(() => (hasEnded = true));
      await sleep(50);
      assert.equal(hasEnded, false);
      assert.ok(driver.live('event') >= 2);
      assert.deepEqual(
        cl.liveObjects().filter(({ kind }) => kind === 'event'),
        [],
      );
      resume();
      const { rows, trace } = await profile;
      assert.deepEqual([rows.map(({ name }) => name).sort(), trace.metadata.unfinished], [['fill buffer', 'spin'], 0]);
    });
  });

  it('leaves out commands that a user event blocks or fails, and does not wait for them', () => {
    inChild(async () => {
      const gpu = cl.open({ device: device() });
      const [x, y] = [1, 2].map(() => cl.createBuffer(gpu.context, RW, 16));
      const copyAfter = (waits) => cl.enqueueCopyBuffer(gpu.queue, x, y, 0, 0, 16, waits);
      const [late, bad] = [1, 2].map(() => cl.createUserEvent(gpu.context));
      const blocked = await gpu.profile(() => {
        copyAfter(null);
        cl.finish(gpu.queue);
        copyAfter([late]);
        copyAfter(null);
      });
      assert.deepEqual([blocked.rows[0].calls, blocked.trace.metadata.unfinished], [1, 2]);
      cl.setUserEventStatus(late, cl.COMPLETE);
      await gpu.finish();
      const failed = await gpu.profile(() => {
        copyAfter([bad]);
        cl.setUserEventStatus(bad, -1);
      });
      assert.deepEqual([failed.rows, failed.trace.metadata.failed], [[], 1]);
    });
  });

  it('has its rows after the device was released in it, and keeps nothing at the driver', () => {
    inChild(async () => {
      const gpu = cl.open({ device: device() });
      const { kernels } = gpu.compileSync(SOURCE);
      const x = gpu.zeros(Float32Array, 4);
      const { rows } = await gpu.profile(() => {
        gpu.pinned(Float32Array, 4);
        for (let i = 0; i < 5; i++) kernels.scale({ global: 4 }, x, 1);
        gpu.release();
      });
      assert.equal(rows.find(({ name }) => name === 'scale').calls, 5);
      cl.reclaim();
      assert.deepEqual(driver.balance, {});
    });
  });

  itWith(
    [BACKGROUND, QUICK],
    'keeps few events and a bounded trace in a long loop, and still counts every launch',
    () => {
      const { driver } = inChild(async () => {
        const gpu = cl.open({ device: device() });
        const { kernels } = gpu.compileSync(SOURCE);
        const x = gpu.zeros(Float32Array, 1);
        const { rows, trace } = await gpu.profile(() => {
          for (let i = 0; i < 100_500; i++) kernels.scale({ global: 1 }, x, 1);
        });
        const kept = trace.traceEvents.filter(({ ph }) => ph === 'X').length;
        assert.deepEqual([rows[0].calls, kept, trace.metadata.dropped], [100_500, 100_000, 500]);
      });
      assert.ok(driver.peak('event') < 20_000, `${driver.peak('event')} events at once`);
    },
  );
});

describe('many profiles', () => {
  it(
    'each have the commands of their own time, however they overlap and their streams interleave',
    opened(async (gpu) => {
      const random = seeded(5);
      const arrays = [gpu, gpu.stream(), gpu.stream()].map((stream) => stream.empty(Uint8Array, 4096));
      const sizes = [];
      const open = [];
      const ended = [];
      const endOne = async () => {
        const [{ first, end, profile }] = open.splice(random.below(open.length), 1);
        end();
        ended.push({ profile, expected: sizes.slice(first) });
        await new Promise(setImmediate);
      };
      for (let round = 0; round < 400; round++) {
        if (open.length > 0 && random.below(open.length + 6) > 4) await endOne();
        else {
          let end;
          const profile = gpu.profile(() => new Promise((resolve) => (end = resolve)));
          open.push({ first: sizes.length, end, profile });
        }
        for (let count = random.pick([0, 1, 30]); count > 0; count--) {
          sizes.push(1 + (sizes.length % 4096));
          random.pick(arrays).fill(1, 0, sizes.at(-1));
        }
      }
      while (open.length > 0) await endOne();
      for (const { profile, expected } of ended) {
        const { rows, trace } = await profile;
        const bytes = expected.reduce((a, b) => a + b, 0);
        assert.deepEqual(counts(rows), bytes > 0 ? { 'fill buffer': [expected.length, bytes] } : {});
        const traced = commands(trace).map(({ args }) => args.bytes);
        assert.deepEqual([traced.sort(), trace.metadata], [expected.sort(), WHOLE]);
      }
    }),
  );

  itWith(BACKGROUND, 'take memory and calls to the driver in proportion to their number', () => {
    const body = async () => {
      const gpu = cl.open({ device: device() });
      const x = gpu.empty(Int32Array, 1);
      const run = async (length) => {
        await collect();
        const heap = process.memoryUsage().heapUsed;
        const before = driver.count('call', 'clGetEventInfo') + driver.count('call', 'clGetCommandQueueInfo');
        const all = Array.from({ length }, () => gpu.profile(() => void x.fill(1)));
        cl.finish(gpu.queue);
        const profiles = await Promise.all(all);
        await collect();
        const bytes = process.memoryUsage().heapUsed - heap;
        const calls = driver.count('call', 'clGetEventInfo') + driver.count('call', 'clGetCommandQueueInfo') - before;
        assert.ok(profiles.every(({ rows }, index) => rows[0].calls === length - index));
        assert.equal(profiles[1].trace.traceEvents.filter(({ ph }) => ph === 'X').length, length - 1);
        assert.ok(bytes < 8192 * length && calls < 10 * length, `${bytes} bytes and ${calls} calls`);
      };
      await run(1500);
    };
    inChild(body, { env: { LAYER_CALLS: '1' } });
  });

  itWith([BACKGROUND, QUICK], 'that never settle share one record, and end when they are collected', () => {
    inChild(async () => {
      const gpu = cl.open({ device: device() });
      const x = gpu.empty(Int32Array, 1);
      const fill = (times) => {
        for (let i = 0; i < times; i++) x.fill(1);
        cl.finish(gpu.queue);
      };
      const resolvers = [];
      for (let i = 0; i < 200; i++) gpu.profile(() => new Promise((resolve) => resolvers.push(resolve)));
      const before = process.memoryUsage.rss();
      fill(101_000);
      const growth = process.memoryUsage.rss() - before;
      assert.ok(growth < 200 * MIB, `${growth} bytes`);
      // The oldest profiles are full by now, and a later one still gets its own commands.
      const { trace } = await gpu.profile(() => fill(3));
      assert.equal(trace.traceEvents.filter(({ ph }) => ph === 'X').length, 3);
      resolvers.length = 0;
      const isProfiling = () => {
        const events = driver.count('create', 'event');
        fill(1);
        return driver.count('create', 'event') > events;
      };
      assert.ok(isProfiling());
      await eventually(() => !isProfiling(), collect);
    });
  });

  it('are ended by releaseAll, and reject once their callbacks settle', () => {
    inChild(async () => {
      const gpu = cl.open({ device: device() });
      let end;
      const profile = gpu.profile(() => (gpu.zeros(Int32Array, 1), new Promise((resolve) => (end = resolve))));
      cl.releaseAll();
      end();
      await assert.rejects(profile, { code: 'CL_INVALID_OPERATION', message: /^profile: .*releaseAll/ });
    });
  });
});

describe('OPENCL_NAPI_PROFILE', () => {
  const run = (value, body, options) => inChild(body, { env: { OPENCL_NAPI_PROFILE: value }, ...options });

  /** Leaves its launches running, and all its objects to the release at exit. */
  const flatProgram = () => {
    const { context, queue, scale } = rig();
    queue.label = 'the "flat" queue';
    assert.equal(cl.getCommandQueueInfo(queue, cl.QUEUE_PROPERTIES), 0);
    const x = cl.createBuffer(context, RW, 64);
    cl.enqueueWriteBuffer(queue, x, true, 0, 64, new Float32Array(16));
    cl.setKernelArg(scale, 0, 'float*', x);
    cl.setKernelArg(scale, 1, 'float', 2);
    for (let i = 0; i < 3; i++) cl.enqueueNDRangeKernel(queue, scale, 1, null, [16]);
  };

  it("prints the flat API's rows to stderr at exit", () => {
    const { stdout, stderr } = run('1', flatProgram);
    assert.equal(stdout, '');
    assert.match(stderr, /^opencl-napi: device time\n +name +calls +ms +bytes\n.*\n.*\n$/);
    assert.match(stderr, /scale +3 +\d+\.\d{3} +0\n/);
    assert.match(stderr, /write buffer +1 +\d+\.\d{3} +64\n/);
  });

  it("prints the driver's time, and keeps the exit code", () => {
    const body = () => {
      const parts = rig(cl.QUEUE_PROFILING_ENABLE);
      assert.equal(cl.getCommandQueueInfo(parts.queue, cl.QUEUE_PROPERTIES), cl.QUEUE_PROFILING_ENABLE);
      const event = spinFor(parts, 0.01);
      cl.finish(parts.queue);
      const time = (name) => BigInt(cl.getEventProfilingInfo(event, name));
      console.log((Number(time(cl.PROFILING_COMMAND_END) - time(cl.PROFILING_COMMAND_START)) / 1e6).toFixed(3));
      process.exit(3);
    };
    const { stdout, stderr } = run('1', body, { code: 3 });
    assert.equal(/spin +1 +(\S+)/.exec(stderr)[1], stdout.trim());
  });

  itWith('OpenCL 2.0', 'times queues that are made from a list of properties', () => {
    const { stderr } = run('1', () => {
      const context = cl.createContext(null, [device()]);
      for (const properties of [null, [cl.QUEUE_PROPERTIES, 0]]) {
        const queue = cl.createCommandQueueWithProperties(context, device(), properties);
        assert.equal(cl.getCommandQueueInfo(queue, cl.QUEUE_PROPERTIES), 0);
        cl.enqueueWriteBuffer(queue, cl.createBuffer(context, RW, 4), true, 0, 4, new Uint8Array(4));
      }
    });
    assert.match(stderr, /write buffer +2 +\S+ +8\n$/);
  });

  it('writes a trace for each thread', () => {
    const folder = path.join(tempFolder(), 'new');
    const body = async (source) => {
      cl.open({ device: device() }).zeros(Int32Array, 2);
      await require('node:events').once(inWorker(source), 'exit');
    };
    run(path.join(folder, 'run.json'), body, { data: String(flatProgram) });
    const [main, worker] = ['run.json', 'run.worker-1.json'].map((name) =>
      JSON.parse(fs.readFileSync(path.join(folder, name), 'utf8')),
    );
    assert.deepEqual(
      [main, worker].map((trace) => [trace.metadata, tracks(trace)[0].args.name, commands(trace).map((it) => it.name)]),
      [
        [WHOLE, 'queue 1', ['fill buffer']],
        [WHOLE, 'the "flat" queue', ['write buffer', 'scale', 'scale', 'scale']],
      ],
    );
  });

  itWith(BACKGROUND, 'says what was still running when the wait at exit gave up', () => {
    const body = () => {
      cl.configure({ exitTimeoutMs: 20 });
      stall(rig());
    };
    assert.match(run('1', body, { balanced: false }).stderr, /left out: 1 unfinished\n/);
  });

  it('falls back to stderr if the file cannot be written', () => {
    const file = path.join(tempFolder(), 'file');
    fs.writeFileSync(file, '');
    assert.match(run(path.join(file, 'run.json'), flatProgram).stderr, /could not be written[^]*scale +3/);
  });

  it('changes nothing when it is off or wrong', () => {
    const body = () => {
      const { context, queue } = rig();
      cl.enqueueWriteBuffer(queue, cl.createBuffer(context, RW, 4), true, 0, 4, new Uint8Array(4));
      assert.equal(driver.count('create', 'event'), has('blocking writes that are known to wait') ? 0 : 1);
    };
    assert.equal(run('0', body).stderr, '');
    assert.match(run('run.txt', body).stderr, /OPENCL_NAPI_PROFILE must be .*"run\.txt"/);
  });
});
