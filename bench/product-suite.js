// The suite that measures matrix products.

const { setTimeout: sleep } = require('node:timers/promises');
const {
  ROUNDS,
  UNCACHED,
  isGpu,
  peers,
  hasModule,
  using,
  warmed,
  median,
  round,
  summary,
  ratio,
  table,
} = require('./tools');

const SHAPES = [
  [1024, 1024, 1024],
  [4096, 4096, 4096],
  [1000, 1001, 999],
  [64, 100_000, 384],
];

/** Each is a job, the bits of its floats, and m, n and k. */
const ON_GPU = [
  ...[32, 64].flatMap((bits) => SHAPES.map((shape) => ['product', bits, ...shape])),
  ...(globalThis.Float16Array ? [['product', 16, 4096, 4096, 4096]] : []),
  ['product', 32, 64, 64, 1_000_000],
  ['vector', 32, 8192, 1, 8192],
  ['symmetric', 32, 3600, 3600, 100_000],
  ['covariance', 32, 3600, 3600, 100_000],
];
const ON_CPU = [
  ...[32, 64].map((bits) => ['product', bits, ...SHAPES[0]]),
  ['product', 32, ...SHAPES[2]],
  ['product', 32, 64, 10_000, 384],
  ['product', 32, 64, 64, 100_000],
  ['vector', 32, 4096, 1, 4096],
  ['symmetric', 32, 256, 256, 8192],
  ['covariance', 32, 256, 256, 8192],
];

function products() {
  const library = isGpu && hasModule('cupy') ? 'CuPy' : 'NumPy';
  const running = [
    peers.node(UNCACHED),
    peers.python('product-peer.py', ['clblast'], UNCACHED),
    peers.python('product-peer.py', [library.toLowerCase()]),
  ];
  return using(running, async ([ours, clblast, theirs]) => {
    const jobs = isGpu ? ON_GPU : ON_CPU;
    const first = [await ours.time('product', 1, ...jobs[0]), await clblast.time('product', 1, ...jobs[0])];
    const rows = [];
    for (const job of jobs) {
      const [name, bits, m, n, k] = job;
      const count = isGpu ? Math.min(100, Math.ceil(1e12 / (m * n * k))) : 3;
      // NumPy's threads spin for a while after their work, on the cores that a CPU's driver needs.
      const timer =
        (peer, times = count, what = name) =>
        async () => {
          if (!isGpu) await sleep(150);
          return peer.time('product', times, what, ...job.slice(1));
        };
      const measures = {
        device: timer(ours),
        peer: timer(theirs),
        // CLBlast is a hundred times slower at a depth of a million, so it runs once there.
        ...(bits > 16 && name !== 'covariance' && { blast: timer(clblast, isGpu && k < 1e6 ? count : 1) }),
        ...(name === 'vector' && { copy: timer(ours, count, 'copy') }),
      };
      const samples = await warmed(ROUNDS, Object.values(measures));
      const { device, peer, blast, copy } = Object.fromEntries(
        Object.keys(measures).map((key, at) => [key, samples[at]]),
      );
      const times = [device, blast, peer].map((it) => (it ? summary(it, 1e6) : ''));
      const rate = copy
        ? `${ratio(device, copy)} a copy`
        : m === n && name !== 'product'
          ? ''
          : round((2 * m * n * k) / median(device) / 1e3);
      rows.push([
        name,
        bits,
        `${m} x ${n} x ${k}`,
        ...times,
        blast ? ratio(device, blast) : '',
        ratio(device, peer),
        rate,
      ]);
    }
    const heading = [
      'Job',
      'Bits',
      'm x n x k',
      'opencl-napi',
      'CLBlast',
      library,
      'Against CLBlast',
      `Against ${library}`,
      'TFLOP/s',
    ];
    table('Matrix products, in ms', heading, rows);
    console.log(`\nThe first call takes ${round(first[0] / 1e6)} ms, and CLBlast's ${round(first[1] / 1e6)}.`);
  });
}

module.exports = { products };
