// The suites that measure how long a server's thread is held up: beside a long kernel, and from a cold start.

const assert = require('node:assert/strict');
const { execFileSync, fork } = require('node:child_process');
const { once } = require('node:events');
const http = require('node:http');
const path = require('node:path');
const { buffer } = require('node:stream/consumers');
const { setTimeout: sleep } = require('node:timers/promises');
const cl = require('opencl-napi');
const { PNG } = require('pngjs');
const { longKernel } = require('./long-kernel');
const { UNCACHED, device, env, median, round, table } = require('./tools');

const CLIENTS = 8;
const LOAD_MS = 1500;
const MOST_REQUESTS = 20_000;
const SIDE = 512;
const MIB = 2 ** 20;

function loads() {
  const sum = { path: '/', body: JSON.stringify(Array(1000).fill(3)), check: (body) => assert.equal(`${body}`, '9') };
  const png = new PNG({ width: SIDE, height: SIDE });
  png.data.forEach((_, index) => (png.data[index] = (index * index) >> 12));
  const blur = {
    path: '/blur?passes=4',
    body: PNG.sync.write(png),
    check: (body) => assert.equal(body.readUInt32BE(16), SIDE),
  };
  return [
    ['control', 'No device in the handler', sum],
    ['recipe', 'The recipe', sum],
    ['example', 'examples/server.js', blur],
  ];
}

/** Keeps some clients posting while `goesOn`, and returns how many requests were answered. */
async function post(port, { path, body, check }, goesOn) {
  const agent = new http.Agent({ keepAlive: true });
  let count = 0;
  const client = async () => {
    for (; count < MOST_REQUESTS && goesOn(count); count++) {
      const request = http.request({ host: '127.0.0.1', port, path, method: 'POST', agent }).end(body);
      const [response] = await once(request, 'response');
      check(await buffer(response));
    }
  };
  await Promise.all(Array.from({ length: CLIENTS }, client)).finally(() => agent.destroy());
  return count;
}

async function serverRows(name, title, load) {
  const child = fork(path.join(__dirname, 'pause-server.js'), [name], {
    env,
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    timeout: 30_000,
    killSignal: 'SIGKILL',
  });
  const exited = once(child, 'exit');
  const next = async () => {
    const failed = exited.then(() => Promise.reject(new Error(`the server "${name}" ended early`)));
    return (await Promise.race([once(child, 'message'), failed]))[0];
  };
  try {
    const port = await next();
    // The first requests build the programs.
    await post(port, load, (count) => count === 0);
    const rows = [];
    for (const isWide of [false, true]) {
      let isRunning = true;
      child.send({ isWide, ms: LOAD_MS });
      const [{ all, own }, count] = await Promise.all([
        next().finally(() => (isRunning = false)),
        post(port, load, () => isRunning),
      ]);
      const usual = all.toSorted((a, b) => a - b)[Math.floor(0.99 * all.length)];
      rows.push([title, isWide ? 'all' : 'one', count, ...[usual, Math.max(...all), Math.max(...own)].map(round)]);
    }
    return rows;
  } finally {
    if (child.connected) child.disconnect();
    await exited;
  }
}

/** Times calls while a kernel fills the device. Each is made three times, and the first may have more to set up. */
async function callRows() {
  const gpu = cl.open({ device });
  const launch = await longKernel(gpu, gpu);
  const host = new Uint8Array(2 * MIB).fill(1);
  const x = gpu.zeros(Float32Array, 16 * MIB);
  const mapOnce = () => gpu.map('x + 1', { x }).release();
  const few = gpu.zeros(Float32Array, 1024);
  const mapOnStream = () => void gpu.stream().map('few + 1', { few });
  // The sum's programs are built, and its pinned memory is left for the row to make.
  gpu.reduce('sum', 'few', { few }, { out: gpu.empty(Float32Array, 1) });
  mapOnce();
  gpu.map('few + 1', { few }).release();
  const rows = [];
  for (const [title, call] of [
    ['gpu.array of 2 MiB', () => gpu.array(host)],
    ['gpu.pinned of 2 MiB', () => gpu.pinned(Uint8Array, 2 * MIB)],
    ['Starting a sum', () => few.sum()],
    ['gpu.stream()', () => gpu.stream()],
    ['A scope that maps on a new stream, and ends while that is busy', () => cl.scope(mapOnStream)],
    ['20 times map(...).release() on 64 MiB, with streams', () => Array.from({ length: 20 }, mapOnce)],
  ]) {
    await gpu.finish();
    launch(true);
    // The last write of `few` is now behind the kernel, and so is whatever reads it.
    few.fill(0);
    await sleep(10);
    const results = [];
    const times = [1, 2, 3].map(() => {
      const started = performance.now();
      results.push(call());
      return performance.now() - started;
    });
    await Promise.all(results);
    rows.push([title, round(times[0]), round(median(times))]);
  }
  await gpu.finish();
  gpu.release();
  return rows;
}

async function pauses() {
  const rows = [];
  for (const load of loads()) rows.push(...(await serverRows(...load)));
  table(
    `Gaps of a 1 ms timer in a server with ${CLIENTS} clients, beside kernels of 300 ms, in ms`,
    [
      'Server',
      "The kernel's compute units",
      'Requests',
      '99th percentile',
      'Longest',
      'Longest, less waits for a core',
    ],
    rows,
  );
  table('Calls beside a kernel on every compute unit, in ms', ['Call', 'First', 'Median'], await callRows());
}

function cold() {
  const run = (...args) => {
    const options = { env: { ...env, ...UNCACHED }, maxBuffer: Infinity };
    return JSON.parse(execFileSync(process.execPath, [path.join(__dirname, 'cold-service.js'), ...args], options));
  };
  const service = run();
  const row = (title, { requests, ms, all, own }) => {
    const longest = [all, own].map((gaps) => gaps.reduce((most, gap) => Math.max(most, gap)));
    return [title, requests, ...[ms / 1000, ...longest].map(round)];
  };
  table(
    "Gaps of a 1 ms timer from a cold start, with the driver's cache off",
    ['Service', 'Requests', 'Seconds', 'Longest, ms', 'Longest, less waits for a core'],
    [row('Every operation', service), row('Kernels of its own, by `compile`', run(service.ms))],
  );
}

module.exports = { pauses, cold };
