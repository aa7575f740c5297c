// The suite that measures array operations beside pyopencl's. BENCH_OPERATIONS names some of them, with commas between.

const { NAMES } = require('./operations');
const { ROUNDS, isGpu, peers, using, warmed, summary, ratio, table } = require('./tools');

const POWER = isGpu ? 26 : 22;

module.exports = {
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
