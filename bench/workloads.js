// Measurements that need a process of their own: `node workloads.js NAME SETTINGS` prints the result as JSON.

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');

const [MIB, GIB] = [2 ** 20, 2 ** 30];
const rss = () => process.memoryUsage.rss() / MIB;
const cardMib = () =>
  parseInt(execFileSync('nvidia-smi', ['--query-gpu=memory.used', '--format=csv,noheader,nounits']));

const loadStarted = performance.now();
const cl = require('opencl-napi');
const loadMs = performance.now() - loadStarted;

const open = () => cl.open({ device: process.env.BENCH_PLATFORM });

function filled({ context, queue }, bytes, value = 1) {
  const buffer = cl.createBuffer(context, cl.MEM_READ_WRITE, bytes);
  cl.enqueueFillBuffer(queue, buffer, value, 0, bytes);
  const last = new Int32Array(1);
  cl.enqueueReadBuffer(queue, buffer, true, bytes - 4, 4, last);
  assert.equal(last[0], value);
  return buffer;
}

function timed(count, action) {
  const started = performance.now();
  action();
  return ((performance.now() - started) * 1e6) / count;
}

/** Makes a context, a queue and two big buffers, computes a covariance matrix, and releases nothing. */
function covarianceRounds(rounds, bytes, each) {
  const { SOURCE, randomMatrix, onCpu, check } = require('../examples/covariance');
  const data = randomMatrix(1024, 64);
  const expected = onCpu(data, 1024, 64);
  const compute = () => {
    const gpu = open();
    const { kernels } = gpu.compileSync(SOURCE);
    const [input, output] = [0, 1].map(() => gpu.zeros(Float32Array, bytes / 4));
    input.writeSync(data, 0);
    kernels.center({ global: 64 }, input, 1024);
    kernels.covariance({ global: [64, 64] }, input, 1024, output);
    return output.readSync(new Float32Array(64 * 64), 0);
  };
  for (let round = 0; round < rounds; round++) {
    check(compute(), expected);
    each(round);
  }
}

const WORKLOADS = {
  load: () => loadMs,

  /** `fate` is what happens to each buffer: 'drop', 'release' or 'keep'. */
  loop({ fate, bytes = 64 * MIB, rounds = 60, autoCollect = true, heap = 0 }) {
    const kept = Array.from({ length: heap }, (_, index) => ({ index }));
    cl.configure({ autoCollect });
    const gpu = open();
    filled(gpu, 4).release();
    const [before, growth] = [rss(), []];
    const ns = timed(rounds, () => {
      for (let round = 0; round < rounds; round++) {
        const buffer = filled(gpu, bytes, round);
        if (rounds <= 100) growth.push(Math.round(rss() - before));
        if (fate === 'release') buffer.release();
        if (fate === 'keep') kept.push(buffer);
      }
    });
    return { ns, growth, kept: kept.length };
  },

  /** Handlers that each make an array, sleep, await a read and drop it. `litter` is their JavaScript garbage in MiB.
   * With `mib` at 0 the memory policy has nothing to do, and V8 is made to mark the heap once, by a large ArrayBuffer. That
   * shows what V8 pauses for by itself. */
  async server({ handlers, mib, heap, requests, litter = 0, pauseMs = 20, autoCollect = true }) {
    const { setTimeout: sleep } = require('node:timers/promises');
    globalThis.ballast = Array.from({ length: 5 * heap }, () =>
      Array.from({ length: 4000 }, (_, i) => ({ i, j: i, k: i })),
    );
    cl.configure({ autoCollect });
    const gpu = open();
    await gpu.zeros(Int32Array, 1).read();
    await sleep(1000);
    const [before, growth, delays] = [rss(), [], require('node:perf_hooks').monitorEventLoopDelay({ resolution: 1 })];
    let started = 0;
    const handle = async (number) => {
      const x = gpu.empty(Int32Array, Math.max(1, (mib * MIB) / 4)).fill(number);
      for (let i = 0; i < 128 * litter; i++) globalThis.litter = new Array(1024).fill(i);
      await sleep(Math.min(pauseMs, 20));
      assert.equal((await x.read(new Int32Array(1), 0))[0], number);
    };
    const client = async () => {
      while (started < requests) {
        if (mib === 0 && started === handlers) globalThis.external = new ArrayBuffer(128 * MIB);
        await handle(started++);
        growth.push(Math.round(rss() - before));
        if (pauseMs > 20) await sleep(pauseMs);
      }
    };
    delays.enable();
    await Promise.all(Array.from({ length: handlers }, client));
    return { growth, fullCollections: cl.memoryInfo().fullCollections, longestPauseMs: delays.max / 1e6 };
  },

  /** Enqueues faster than the device can follow. With `waits` it finishes the queue now and then, for comparison. */
  neverWaits({ what, max, waits }) {
    if (max) cl.setMemoryLimits({ max });
    const gpu = open();
    const [{ spin }, x, data] = [
      gpu.compileSync(require('./kernels')).kernels,
      gpu.zeros(Float32Array, MIB),
      new Uint8Array(8 * MIB).fill(1),
    ];
    spin({ global: 1 }, x, 1);
    x.readSync();
    const [before, rounds, between] = [rss(), ...(what === 'launches' ? [1e6, 10_000] : [600, 10])];
    let growth = 0;
    const ns = timed(rounds, () => {
      for (let round = 0; round < rounds; round++) {
        const buffer = what === 'buffers' && cl.createBuffer(gpu.context, cl.MEM_COPY_HOST_PTR, 8 * MIB, data);
        if (what === 'writes')
          cl.enqueueWriteBuffer(gpu.queue, x.buffer, false, 0, 4 * MIB, new Float32Array(MIB).fill(1));
        spin({ global: 1 }, buffer || x, what === 'launches' ? 3000 : 5e6);
        if (buffer) buffer.release();
        if (round % between > 0) continue;
        growth = Math.max(growth, rss() - before);
        if (waits) cl.finish(gpu.queue);
      }
      cl.finish(gpu.queue);
    });
    return { growth, ns };
  },

  /** The CPU time of each of `count` operations, beside `count` things that are waiting. */
  async backlogs({ count }) {
    const [{ context, queue }, other] = [open(), open()];
    const [gate, otherGate] = [context, other.context].map((it) => cl.createUserEvent(it));
    const [buffer, otherBuffer] = [context, other.context].map((it) => cl.createBuffer(it, cl.MEM_READ_WRITE, 64));
    const many = (action) => Array.from({ length: count }, action);
    const cpuTime = async (action) => {
      const started = process.cpuUsage();
      for (let i = 0; i < count; i++) await action();
      return process.cpuUsage(started).user / count;
    };
    const lent = many(() => cl.createBuffer(context, cl.MEM_USE_HOST_PTR, 4, new Int32Array(1)));
    const results = { 'An await, beside lent buffers': await cpuTime(() => cl.finishAsync(queue)) };
    many(() => cl.enqueueWriteBuffer(other.queue, otherBuffer, false, 0, 4, new Int32Array(1), [otherGate]));
    results["A blocking read, beside another context's commands"] = await cpuTime(() =>
      cl.enqueueReadBuffer(queue, lent[0], true, 0, 4, new Int32Array(1)),
    );
    cl.enqueueMarkerWithWaitList(queue, [gate]);
    const map = () => cl.enqueueMapBuffer(queue, buffer, false, cl.MAP_READ, 0, 64).buffer;
    results['A map and an unmap, behind a user event'] = await cpuTime(() =>
      cl.enqueueUnmapMemObject(queue, buffer, map()),
    );
    for (const event of [gate, otherGate]) cl.setUserEventStatus(event, cl.COMPLETE);
    return results;
  },

  /** How long the library's own releases take while a long kernel runs. */
  besideKernel() {
    const gpu = open();
    const [{ spin }, cell] = [gpu.compileSync(require('./kernels')).kernels, gpu.zeros(Float32Array, 1)];
    const large = () => gpu.zeros(Uint8Array, 512 * MIB);
    const [released, dropped] = [large(), [large(), large()]];
    cl.finish(gpu.queue);
    const ms = (action) => timed(1, action) / 1e6;
    spin({ global: 1 }, cell, 2.5e8);
    cl.flush(gpu.queue);
    const times = { 'release() of 512 MiB': ms(() => released.release()) };
    dropped.length = 0;
    times['reclaim() of two dropped arrays, with its full collection'] = ms(() =>
      assert.equal(cl.reclaim().buffers, 2),
    );
    return { ...times, 'The rest of the kernel': ms(() => cl.finish(gpu.queue)) };
  },

  builds({ order, rounds }) {
    const { context } = open();
    const once = () => {
      const program = cl.createProgramWithSource(context, 'kernel void k(global int* x) { *x = 1; }');
      cl.buildProgram(program);
      const pair = [cl.createKernel(program, 'k'), program];
      if (order === 'program first') pair.reverse();
      if (order !== 'neither') pair.forEach((handle) => handle.release());
    };
    // The first build loads the compiler.
    once();
    const before = rss();
    for (let round = 0; round < rounds; round++) once();
    const growth = rss() - before;
    cl.reclaim();
    const { program, kernel } = cl.referenceCounts();
    assert.deepEqual([program.live, kernel.live, context.released], [0, 0, false]);
    return growth;
  },

  contexts() {
    const [before, growth] = [rss(), []];
    covarianceRounds(100, 64 * MIB, () => growth.push(rss() - before));
    return { growth: Math.max(...growth), peakMib: cl.memoryInfo().peakBytes / MIB };
  },

  events() {
    const gpu = open();
    const { advance } = gpu.compileSync(require('./kernels')).kernels;
    const cell = gpu.zeros(Float32Array, 1);
    [cell.buffer, cell.buffer, 1, 1].forEach((value, index) => cl.setKernelArg(advance.kernel, index, null, value));
    let peak = 0;
    const tenths = Array.from({ length: 10 }, () => {
      const ns = timed(10_000, () => {
        for (let i = 0; i < 10_000; i++)
          cl.enqueueNDRangeKernel(gpu.queue, advance.kernel, 1, null, [1], null, null, true);
        cl.finish(gpu.queue);
      });
      peak = Math.max(peak, cl.referenceCounts().event.live);
      return ns;
    });
    assert.equal(cell.readSync()[0], 100_000);
    return { peak, second: tenths[1], last: tenths[9] };
  },

  /** Nanoseconds per object with `live` handles. The collection before a sweep is V8's, and is timed apart. */
  scale({ live }) {
    cl.configure({ autoCollect: false });
    const collect = (require('node:v8').setFlagsFromString('--expose-gc'), require('node:vm').runInNewContext('gc'));
    const measure = () => {
      const context = cl.createContext(null, [cl.scope(() => open().device)]);
      const handles = [];
      const fill = () => {
        handles.length = 0;
        for (let i = 0; i < live; i++) handles.push(cl.createBuffer(context, cl.MEM_READ_WRITE, 64));
      };
      const create = timed(live, fill);
      const release = timed(live, () => handles.forEach((handle) => handle.release()));
      fill();
      handles.length = 0;
      collect();
      const idle = timed(live, collect);
      const sweep = timed(live, () => assert.equal(cl.reclaim().buffers, live)) - idle;
      fill();
      return {
        create,
        release,
        sweep,
        releaseAll: timed(live, () => assert.equal(cl.releaseAll().mem, handles.length)),
      };
    };
    // The first pass grows the tables and warms the code.
    measure();
    return measure();
  },

  /** Each step's result is the card's used memory in MiB, as nvidia-smi gives it. */
  async card() {
    const device = cl.scope(() => open().device);
    const capacity = cl.getDeviceInfo(device, cl.DEVICE_GLOBAL_MEM_SIZE);
    const steps = { 'at the start': cardMib() };
    const gpu = open();
    const pause = require('node:timers/promises').setTimeout;
    const dropTenCards = () => {
      for (let round = 0; round * 4 * GIB < 10 * capacity; round++) filled(gpu, 4 * GIB, round);
      return cardMib();
    };
    steps['with a context'] = (filled(gpu, 4).release(), cardMib());
    const cache = Array.from({ length: 50 }, () => gpu.zeros(Uint8Array, 16 * MIB));
    await gpu.finish();
    await pause(5000);
    steps['with 800 MiB of arrays that are 5 s old'] = cardMib();
    cache.length = 0;
    await pause(20_000);
    steps['20 s after dropping them, with no other call'] = cardMib();
    steps['after dropping ten times its memory'] = dropTenCards();
    const held = Array.from({ length: Math.floor((0.9 * capacity) / GIB) }, () => filled(gpu, GIB));
    steps['after doing so again with 90% held'] = dropTenCards();
    const holdMore = () => {
      for (;;) held.push(Object.assign(filled(gpu, 2 * GIB), { label: 'too much' }));
    };
    assert.throws(holdMore, { code: 'CL_MEM_OBJECT_ALLOCATION_FAILURE', message: /Largest holders:[^]*"too much"/ });
    steps['when really full'] = cardMib();
    held.splice(0).forEach((buffer) => buffer.release());
    filled(gpu, 4 * GIB).release();
    cl.releaseAll();
    return { ...steps, 'after releaseAll()': cardMib() };
  },

  /** The same, for transforms of many sizes, and for a covariance matrix in a new context each time. */
  async cardJobs({ rows = 100_000, columns = 3600, rounds = 100, sizes = 200 }) {
    const gpu = open();
    const { thereAndBack } = require('../examples/fft');
    await cl.scope(() => thereAndBack(gpu, [64]));
    cl.reclaim();
    const steps = { 'before the transforms': cardMib() };
    // Each is a prime, or nearly, and so has large tables.
    for (let at = 0; at < sizes; at++) await thereAndBack(gpu, [40_009 + 30 * at]);
    steps[`after transforms of ${sizes} sizes`] = cardMib();
    cl.setCacheLimits({ plans: 0 });
    cl.reclaim();
    steps['with no plans, after reclaim()'] = cardMib();
    gpu.release();

    const { covariance } = require('./product-jobs');
    const used = [];
    for (let round = 0; round < rounds; round++) {
      const own = open();
      const variance = covariance(own, own.random(round).uniform(Float32Array, [rows, columns])).readSync(
        new Float32Array(1),
        0,
      );
      assert.ok(Math.abs(12 * variance[0] - 1) < 0.05);
      if (round % 5 === 4) used.push(cardMib());
    }
    steps[`at most, in the first half of ${rounds} covariance matrices with dropped contexts`] = Math.max(
      ...used.splice(0, used.length / 2),
    );
    return { ...steps, 'at most, in the second half': Math.max(...used) };
  },
};

Promise.resolve(WORKLOADS[process.argv[2]](JSON.parse(process.argv[3]))).then((result) =>
  console.log(JSON.stringify(result)),
);
