// The suites that measure the array operations. BENCH_OPERATIONS names some of them, with commas between.

const { NAMES } = require('./operations');
const { ROUNDS, isGpu, peers, hasModule, using, warmed, summary, ratio, table } = require('./tools');

const POWER = isGpu ? 26 : 22;

const SHAPED = `transposed minus-row minus-column sum-0 sum-1 argmax-0 argmax-1 thin-sum-0 thin-sum-1 thin-argmax-0
  thin-argmax-1 stencil gather counts sums-by-key top-10`.split(/\s+/);

/** Of these operations, pyopencl has only the gather. */
function shapes() {
  const library = isGpu && hasModule('cupy') ? 'CuPy' : 'NumPy';
  // The smaller square has a tenth of the elements.
  const [side, smaller] = isGpu ? [8192, 2592] : [4096, 1296];
  const running = [peers.node(), peers.python('shape-peer.py', [library.toLowerCase()]), peers.pyopencl()];
  return using(running, async ([ours, theirs, python]) => {
    const rows = [];
    for (const name of process.env.BENCH_OPERATIONS?.split(',') ?? SHAPED) {
      const count = isGpu ? (name === 'gather' || name === 'sums-by-key' ? 10 : 200) : 1;
      const [copy, device, tenth, peer, pyopencl] = await warmed(ROUNDS, [
        () => ours.time('shape', count, 'copy', side, 100_000),
        () => ours.time('shape', count, name, side, 100_000),
        () => ours.time('shape', count, name, smaller, 10_000),
        () => theirs.time('shape', library === 'CuPy' ? 3 : 1, name, side, 100_000),
        ...(name === 'gather' ? [() => python.time('operation', count, name, side * side)] : []),
      ]);
      const times = [device, peer, pyopencl].map((samples) => (samples ? summary(samples, 1e3) : ''));
      rows.push([name, ...times, ratio(device, copy), ratio(device, peer), ratio(device, tenth)]);
    }
    const against = ['a copy', library, 'a tenth of the size'].map((it) => `Against ${it}`);
    table(
      `Operations on ${side} x ${side} floats, in µs`,
      ['Operation', 'opencl-napi', library, 'pyopencl', ...against],
      rows,
    );
  });
}

module.exports = {
  shapes,
  arrays: () =>
    using([peers.node(), peers.pyopencl()], async ([ours, python]) => {
      const names = process.env.BENCH_OPERATIONS?.split(',') ?? NAMES;
      const rows = [];
      for (const [name, length] of [...names.map((name) => [name, 2 ** POWER]), ['sum', 1024]]) {
        const [isSmall, isSlow] = [length === 1024, name === 'sort'];
        const count = isSmall ? 1600 : isSlow ? 1 : isGpu ? 400 : 3;
        const measures = [
          () => ours.time('operation', count, 'copy', length),
          () => ours.time('operation', count, name, length),
          () => python.time('operation', count, name, length),
        ];
        const [copy, device, peer] = await warmed(isSlow ? Math.min(ROUNDS, 5) : ROUNDS, measures);
        // Sorting 2^26 floats takes JavaScript many seconds.
        const plain = isGpu ? [] : await warmed(3, [() => ours.time('operation', count, name, length, 'host')]);
        const times = [device, peer, ...plain].map((samples) => summary(samples, 1e3));
        rows.push([isSmall ? 'sum of 1,024' : name, ...times, ratio(device, copy), ratio(device, peer)]);
      }
      const heading = ['Operation', 'opencl-napi', 'pyopencl', ...(isGpu ? [] : ['JavaScript'])];
      table(`Operations on 2^${POWER} floats, in µs`, [...heading, 'Against a copy', 'Against pyopencl'], rows);
    }),
};
