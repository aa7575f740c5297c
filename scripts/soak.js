// A server-like load: concurrent scopes with streams and array operations, some of which fail or forget, and workers that come and go.
// It fails if the last third of the run takes more memory than the middle third.
//
//   npm run soak -- [minutes]

const assert = require('node:assert/strict');
const { once } = require('node:events');
const { setTimeout: sleep } = require('node:timers/promises');
const { isMainThread, parentPort, Worker } = require('node:worker_threads');
const cl = require('opencl-napi');

const MIB = 2 ** 20;
const ALLOWED_GROWTH = 1.1;
const SOURCE = 'kernel void add(global int* x, int n) { x[get_global_id(0)] += n; }';

class Rejected extends Error {}

/** Workers leave this out, since they live too briefly to build its programs. */
async function operate(gpu, x, number) {
  const head = x.subarray(0, 1024);
  assert.equal(await gpu.map('head - number', { head, number }).sum(), 1024);
  if (number % 4 === 0) assert.equal(await gpu.map('head > 0', { head }).scan().at(-1), 1024);
  if (number % 13 === 0)
    assert.equal((await gpu.random(number).uniform(Float32Array, 999).sort().filter('x < 1')).length, 999);
  if (number % 101 === 0) assert.ok((await gpu.profile(() => head.max())).rows.length > 0);
}

function request(gpu, number) {
  return cl
    .scope(async () => {
      const { kernels } = await gpu.compile(SOURCE);
      const stream = number % 3 === 0 ? gpu : gpu.stream();
      const x = stream.array(new Int32Array(1024 * (1 + (number % 64))).fill(1));
      kernels.add({ global: 1024, local: 1, stream }, x, number);
      if (number % 5 === 0) cl.keep(cl.createBuffer(gpu.context, cl.MEM_COPY_HOST_PTR, MIB, new Uint8Array(MIB)));
      if (number % 7 === 0) cl.enqueueMapBuffer(stream.queue, x.buffer, false, cl.MAP_READ, 0, 64);
      if (number % 11 === 0) throw new Rejected();
      assert.equal((await x.read())[0], number + 1);
      if (isMainThread) await operate(gpu, x, number);
    })
    .catch((error) => assert.ok(error instanceof Rejected, error));
}

/** Returns the number of requests. */
async function serve(clients, isOver) {
  const gpu = cl.open();
  let requests = 0;
  const client = async () => {
    while (!isOver()) await Promise.all([request(gpu, requests++), sleep(20)]);
  };
  await Promise.all(Array.from({ length: clients }, client));
  gpu.release();
  return requests;
}

async function churnWorkers(isOver) {
  let workers = 0;
  for (; !isOver(); workers++) {
    const worker = new Worker(__filename);
    const exited = once(worker, 'exit');
    await once(worker, 'message');
    await sleep(300 + 700 * Math.random());
    if (workers % 2) await worker.terminate();
    await exited;
  }
  return workers;
}

async function main(minutes) {
  const [end, samples] = [Date.now() + minutes * 60_000, []];
  const isOver = () => Date.now() > end;
  const sampler = setInterval(() => samples.push(process.memoryUsage.rss() / MIB), minutes * 200);
  const [requests, workers] = await Promise.all([serve(8, isOver), churnWorkers(isOver)]);
  clearInterval(sampler);
  cl.reclaim();
  const third = Math.floor(samples.length / 3);
  const medians = [0, 1, 2].map(
    (part) => samples.slice(part * third, (part + 1) * third).sort((a, b) => a - b)[third >> 1],
  );
  console.log(
    `${requests} requests and ${workers} workers; median MiB in each third: ${medians.map(Math.round).join(', ')}`,
  );
  assert.deepEqual(cl.liveObjects(), []);
  assert.ok(medians[2] <= ALLOWED_GROWTH * medians[1], 'memory grew');
}

if (isMainThread) {
  main(Number(process.argv[2] ?? 20));
} else {
  const end = Date.now() + 1200;
  serve(2, () => Date.now() > end);
  parentPort.postMessage('started');
}
