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
    const dropTenCards = () => {
      for (let round = 0; round * 4 * GIB < 10 * capacity; round++) filled(gpu, 4 * GIB, round);
      return cardMib();
    };
    steps['with a context'] = (filled(gpu, 4).release(), cardMib());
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

    for (let power = 2; power <= 22; power++) await require('../examples/fft').check(gpu, 2 ** power);
    steps['after FFT plans at 21 sizes'] = cardMib();
    cl.reclaim();
    assert.equal(cl.memoryInfo().allocated.bytes, 0);
    steps['after reclaim()'] = cardMib();
    let most = 0;
    covarianceRounds(100, 2 * GIB, (round) => round % 5 || (most = Math.max(most, cardMib())));
    steps['at most, over 100 dropped contexts with 4 GiB each'] = most;
    cl.releaseAll();
    return { ...steps, 'after releaseAll()': cardMib() };
  },
};

Promise.resolve(WORKLOADS[process.argv[2]](JSON.parse(process.argv[3]))).then((result) =>
  console.log(JSON.stringify(result)),
);
