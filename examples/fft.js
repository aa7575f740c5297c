// An FFT at many sizes. Each size has a plan: a program compiled for it, and a scratch array.
//
//   node examples/fft.js [largest power of two]

const cl = require('opencl-napi');

// One radix-2 pass of a Stockham transform, which needs no bit reversal.
const SOURCE = `
kernel void pass(global const float2* from, global float2* to, uint span) {
  uint i = get_global_id(0), k = i & (span - 1);
  float angle = -(float)k / span, c = cospi(angle), s = sinpi(angle);
  float2 a = from[i], b = from[i + N / 2];
  b = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
  to[2 * i - k] = a + b;
  to[2 * i - k + span] = a - b;
}`;

/** Returns a function that transforms `n` complex numbers, each a real and an imaginary part. */
async function plan(gpu, n) {
  const { kernels } = await gpu.compile(SOURCE, { defines: { N: n } });
  const scratch = gpu.empty(Float32Array, 2 * n);
  return (signal) =>
    cl.scope(() => {
      let [from, to] = [gpu.array(signal), scratch];
      for (let span = 1; span < n; span *= 2) {
        kernels.pass({ global: n / 2 }, from, to, span);
        [from, to] = [to, from];
      }
      return from.read();
    });
}

/** A pure tone must come out as one peak. */
async function check(gpu, n) {
  const tone = Math.floor(n / 3);
  const signal = Float32Array.from({ length: 2 * n }, (_, at) =>
    Math[at % 2 ? 'sin' : 'cos']((2 * Math.PI * tone * (at >> 1)) / n),
  );
  const spectrum = await (await plan(gpu, n))(signal);
  const error = spectrum.reduce((most, value, at) => Math.max(most, Math.abs(value / n - Number(at === 2 * tone))), 0);
  if (!(error < 1e-5)) throw new Error(`the transform of ${n} points is wrong by ${error}`);
}

async function main(largest) {
  const gpu = cl.open();
  for (let power = 2; power <= largest; power++) {
    await check(gpu, 2 ** power);
    const { allocated, caches } = cl.memoryInfo();
    console.log(`${2 ** power} points: right; ${caches.programs} programs and ${allocated.bytes} bytes held`);
  }
  cl.reclaim();
  const { allocated, caches } = cl.memoryInfo();
  console.log(`After reclaim(): ${caches.programs} programs and ${allocated.bytes} bytes held`);
  gpu.release();
}

module.exports = { check };
if (require.main === module) main(Number(process.argv[2] ?? 16));
