// The benchmark's operations in this package. Reads "name count" lines, and answers each with the nanoseconds per operation.

const assert = require('node:assert/strict');
const { createInterface } = require('node:readline');
const { setTimeout } = require('node:timers/promises');
const cl = require('opencl-napi');

const [ITEMS, ROWS, COLUMNS, MEDIUM, LARGE] = [1024, 8192, 256, 2 ** 24, 2 ** 28];
const RW = cl.MEM_READ_WRITE;

globalThis.ballast = Array.from({ length: Number(process.env.BENCH_HEAP ?? 0) }, (_, index) => ({ index }));
const gpu = cl.open({ device: process.env.BENCH_PLATFORM });
const { context, queue } = gpu;
const { advance, center, covariance, increment } = gpu.compileSync(require('./kernels')).kernels;
const { kernel } = advance;
const arrays = [0, 1].map(() => gpu.empty(Float32Array, ITEMS));
const pair = [0, 1].map(() => cl.createBuffer(context, RW, 4 * ITEMS));
const matrix = Float32Array.from({ length: ROWS * COLUMNS }, (_, at) => (Math.floor(at / COLUMNS) % 2) * (at % 3));
const result = new Float32Array(COLUMNS * COLUMNS);
const now = () => performance.now() * 1e6;

const launch = (step) =>
  advance({ global: ITEMS }, arrays[step % 2], arrays[1 - (step % 2)], step % 2, ITEMS + (step % 2));

/** Times `count` launches, with or without the wait for their result. */
async function launches(count, loop, wholeJob) {
  arrays[0].fill(0);
  cl.finish(queue);
  const started = now();
  await loop();
  const enqueued = now();
  assert.equal(arrays[0].readSync(new Float32Array(1), 0)[0], count / 2);
  return (wholeJob ? now() : enqueued) - started;
}

function launchAll(count) {
  for (let step = 0; step < count; step++) launch(step);
}

async function awaitEach(count) {
  for (let step = 0; step < count; step++) {
    launch(step);
    await gpu.finish();
  }
}

let large;

function largeArrays() {
  const hosts = () => [new Uint8Array(LARGE).fill(7), gpu.pinned(Uint8Array, LARGE).fill(7)];
  return (large ??= { hosts: hosts(), array: gpu.empty(Uint8Array, LARGE).fill(7) });
}

async function transfers(count, pinned, way, bytes = LARGE) {
  const { hosts, array } = largeArrays();
  const host = hosts[pinned].subarray(0, bytes);
  host[bytes - 1] = way.startsWith('read') ? 0 : 7;
  cl.finish(queue);
  const started = now();
  for (let i = 0; i < count; i++) await array[way](host, 0);
  assert.equal(host[bytes - 1], 7);
  return now() - started;
}

/** The longest time between two turns of the event loop during a transfer. */
async function stall(transfer) {
  const { hosts, array } = largeArrays();
  let [longest, last, running] = [0, now(), true];
  const turn = () => {
    [longest, last] = [Math.max(longest, now() - last), now()];
    if (running) setImmediate(turn);
  };
  setImmediate(turn);
  await transfer(array, hosts[0]);
  running = false;
  turn();
  return longest;
}

function fills(count, poolBytes) {
  cl.setCacheLimits({ poolBytes });
  const started = now();
  for (let i = 0; i < count; i++) {
    const array = gpu.empty(Int32Array, 2 ** 22).fill(i);
    if (i === count - 1) assert.equal(array.readSync(new Int32Array(1), 9)[0], i);
    array.release();
  }
  const elapsed = now() - started;
  cl.setCacheLimits({ poolBytes: '256m' });
  return elapsed;
}

/** Each returns its own total time, or nothing if all of it counts. */
const OPERATIONS = {
  scalarArgument(count) {
    for (let i = 0; i < count; i++) cl.setKernelArg(kernel, 2, 'float', i & 1023);
  },
  bufferArgument(count) {
    for (let i = 0; i < count; i++) cl.setKernelArg(kernel, 0, 'float*', pair[i & 1]);
  },
  retainRelease(count) {
    for (let i = 0; i < count; i++) {
      cl.retainMemObject(pair[i & 1]);
      cl.releaseMemObject(pair[i & 1]);
    }
  },
  createBuffer(count) {
    for (let i = 0; i < count; i++) cl.releaseMemObject(cl.createBuffer(context, RW, 1024 + (i & 1)));
  },
  createUserEvent(count) {
    for (let i = 0; i < count; i++) cl.releaseEvent(cl.createUserEvent(context));
  },
  sizeQuery(count) {
    for (let i = 0; i < count; i++) if (cl.getMemObjectInfo(pair[i & 1], cl.MEM_SIZE) !== 4096) assert.fail();
  },
  launch: (count) => launches(count, () => launchAll(count), false),
  simulation: (count) => launches(count, () => launchAll(count), true),
  launchAndAwait: (count) => launches(count, () => awaitEach(count), false),
  covariance(count) {
    for (let i = 0; i < count; i++) {
      const [input, output] = [gpu.array(matrix), gpu.empty(Float32Array, result.length)];
      center({ global: COLUMNS }, input, ROWS);
      covariance({ global: [COLUMNS, COLUMNS] }, input, ROWS, output);
      const variance = output.readSync(result)[COLUMNS + 1];
      assert.ok(variance > 0.3 && variance < 1);
      input.release();
      output.release();
    }
  },
  write: (count) => transfers(count, 0, 'write'),
  read: (count) => transfers(count, 0, 'read'),
  writePinned: (count) => transfers(count, 1, 'write'),
  readPinned: (count) => transfers(count, 1, 'read'),
  writeSync: (count) => transfers(count, 0, 'writeSync'),
  readSync: (count) => transfers(count, 0, 'readSync'),
  writePinnedSync: (count) => transfers(count, 1, 'writeSync'),
  readPinnedSync: (count) => transfers(count, 1, 'readSync'),
  writeMedium: (count) => transfers(count, 0, 'write', MEDIUM),
  readMedium: (count) => transfers(count, 0, 'read', MEDIUM),
  writeMediumSync: (count) => transfers(count, 0, 'writeSync', MEDIUM),
  readMediumSync: (count) => transfers(count, 0, 'readSync', MEDIUM),
  readIntoOld: (count) => transfers(count, 0, 'read', 2 ** 22),
  async readIntoNew(count) {
    const part = largeArrays().array.subarray(0, 2 ** 22);
    for (let i = 0; i < count; i++) assert.equal((await part.read()).at(-1), 7);
  },
  newArray(count) {
    for (let i = 0; i < count; i++) assert.equal(largeArrays().array.readSync()[LARGE - 1], 7);
  },
  writeStall: () => stall((array, host) => array.write(host)),
  async firstStall() {
    // This stops the staging threads and frees their memory.
    cl.reclaim();
    await setTimeout(100);
    return OPERATIONS.writeStall();
  },
  readStall: () => stall((array, host) => array.read(host)),
  newStall: () => stall((array) => array.read()),
  allocationStall: () => stall(() => setTimeout(40, new Uint8Array(LARGE))),
  /** `y = step(y)`, where each step makes an array with one kernel. */
  chain(count, mib, fate) {
    const step = (from) => {
      const to = gpu.empty(Float32Array, from.length);
      increment({ global: from.length / 4 }, from, to);
      if (fate === 'release') from.release();
      return to;
    };
    let y = gpu.zeros(Float32Array, mib * 2 ** 18);
    cl.finish(queue);
    const started = now();
    for (let i = 0; i < count; i++) y = step(y);
    assert.equal(y.readSync(new Float32Array(1), 5)[0], count);
    const elapsed = now() - started;
    if (fate === 'release') y.release();
    return elapsed;
  },
  operation: require('./operations').operationJob(gpu, cl),
  transform: require('./transform-jobs').transformJob(gpu, cl),
  product: require('./product-jobs').productJob(gpu, cl),
  peakBytes: () => cl.memoryInfo().peakBytes,
  pooled: (count) => fills(count, 2 ** 28),
  unpooled: (count) => fills(count, 0),
};

async function serve() {
  for await (const line of createInterface({ input: process.stdin })) {
    const [name, count, ...details] = line.split(' ');
    const started = now();
    const elapsed = (await OPERATIONS[name](Number(count), ...details)) ?? now() - started;
    assert.ok(pair.every((buffer) => cl.getMemObjectInfo(buffer, cl.MEM_REFERENCE_COUNT) === 1));
    console.log(elapsed / count);
  }
}

serve();
