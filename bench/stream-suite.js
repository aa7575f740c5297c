// The suite that measures streams. It needs a device that copies while it computes.

const assert = require('node:assert/strict');
const cl = require('opencl-napi');
const { ROUNDS, device, warmed, round, summary, ratio, table } = require('./tools');

const SOURCE = `${require('./kernels')}
kernel void grind(global float* x, uint rounds) {
  float a = x[get_global_id(0)];
  for (uint i = 0; i < rounds; i++) a = a * 0.5f + 1.0f;
  x[get_global_id(0)] = a;
}`;
const [LENGTH, FRAMES] = [2 ** 24, 24];

async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

async function streams() {
  const gpu = cl.open({ device });
  const { grind, spin } = gpu.compileSync(SOURCE).kernels;
  const lanes = [0, 1, 2].map(() => ({ stream: gpu.stream(), host: gpu.pinned(Float32Array, LENGTH) }));
  const x = gpu.zeros(Float32Array, LENGTH);
  const compute = (rounds) => timed(() => (grind({ global: LENGTH }, x, rounds), gpu.finish()));
  const [[upload], [trial]] = await warmed(1, [() => timed(() => x.write(lanes[0].host)), () => compute(2000)]);
  const rounds = Math.ceil((2000 * upload) / trial);
  const pipeline = (makerOf) => () =>
    timed(async () => {
      const work = async (lane) => {
        const [{ host }, stream] = [lane, makerOf(lane)];
        const frame = stream.empty(Float32Array, LENGTH);
        for (let done = 0; done < FRAMES; done += lanes.length) {
          host[0] = 0;
          const written = frame.write(host);
          grind({ global: LENGTH, stream }, frame, rounds);
          await Promise.all([written, frame.read(host)]);
          assert.ok(host[0] >= 1);
        }
        frame.release();
      };
      await Promise.all(lanes.map(work));
    });
  const [one, three] = await warmed(ROUNDS, [pipeline(() => gpu), pipeline(({ stream }) => stream)]);
  const rows = [
    ['An upload, and the kernel', `${round(upload)} and ${round(await compute(rounds))}`],
    [`${FRAMES} frames of 64 MiB on one queue`, summary(one)],
    ['The same on three streams', `${summary(three)}: ${ratio(three, one)}`],
  ];

  const [{ stream }, host] = [lanes[0], new Float32Array(2 * LENGTH)];
  const shortJob = async () => assert.equal(await stream.zeros(Float32Array, 1024).fill(1).sum(), 1024);
  await shortJob();
  spin({ global: 1 }, x, 2e8);
  for (const [title, work] of [
    ['A short job on a stream, beside a long kernel', shortJob],
    ['gpu.array of 128 MiB beside it', () => gpu.array(host)],
    ['gpu.pinned of 16 MiB beside it', () => gpu.pinned(Uint8Array, 2 ** 24)],
    ['The rest of that kernel', () => gpu.finish()],
  ]) {
    rows.push([title, round(await timed(work))]);
  }
  table('Streams, in ms', ['Work', 'Time'], rows);
  gpu.release();
  // A context that is still pending would count against the suites that follow.
  cl.releaseAll();
}

module.exports = { streams };
