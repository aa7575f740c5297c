// The benchmark: `npm run bench -- [suite...]`. It prints Markdown tables. OPENCL_NAPI_DEVICE chooses the device.

const os = require('node:os');
const path = require('node:path');
const cl = require('opencl-napi');
const {
  ROOT,
  ROUNDS,
  using,
  warmed,
  device,
  platform,
  peers,
  workload,
  interleave,
  median,
  round,
  summary,
  ratio,
  table,
} = require('./tools');

/** Times an operation on each peer. */
function compare(running, name, count, rounds = ROUNDS, details = []) {
  return warmed(
    rounds,
    running.map((peer) => () => peer.time(name, count, ...details)),
  );
}

const CALLS = {
  scalarArgument: 'setKernelArg, scalar',
  bufferArgument: 'setKernelArg, buffer',
  retainRelease: 'retain + release',
  createBuffer: 'createBuffer + release',
  createUserEvent: 'createUserEvent + release',
  sizeQuery: 'MEM_SIZE query',
};

const JOBS = [
  ['launch', 'Kernel call with four arguments', 500],
  ['launchAndAwait', 'Launch and await', 200],
  ['simulation', 'Simulation of 10,000 launches, per launch', 10_000],
  ['covariance', 'Covariance of 8192 x 256', 2],
  ['writeSync', 'Write 256 MiB, ordinary', 1],
  ['readSync', 'Read 256 MiB, ordinary', 1],
  ['writePinnedSync', 'Write 256 MiB, pinned', 2],
  ['readPinnedSync', 'Read 256 MiB, pinned', 2],
  ['write', 'Write 256 MiB, ordinary, awaited', 1],
  ['read', 'Read 256 MiB, ordinary, awaited', 1],
  ['writePinned', 'Write 256 MiB, pinned, awaited', 2],
  ['readPinned', 'Read 256 MiB, pinned, awaited', 2],
  ['writeMediumSync', 'Write 16 MiB, ordinary', 4],
  ['readMediumSync', 'Read 16 MiB, ordinary', 4],
  ['writeMedium', 'Write 16 MiB, ordinary, awaited', 4],
  ['readMedium', 'Read 16 MiB, ordinary, awaited', 4],
  ['newArray', 'Read 256 MiB into a new array', 1],
];

const SUITES = {
  calls: () =>
    using([peers.c(), peers.node(), peers.pyopencl()], async (running) => {
      const rows = [];
      for (const [name, title] of Object.entries(CALLS)) {
        const [c, ours, python] = await compare(running, name, 100_000);
        rows.push([title, summary(c), summary(ours), summary(python), ratio(ours, c), ratio(python, c)]);
      }
      table('Calls, in ns', ['Operation', 'C', 'opencl-napi', 'pyopencl', 'opencl-napi / C', 'pyopencl / C'], rows);
    }),

  jobs: () =>
    using([peers.c(), peers.node()], async (running) => {
      const rows = [];
      for (const [name, title, count] of JOBS) {
        // Enough launches for V8 to have optimized them.
        if (name.startsWith('launch')) for (const peer of running) await peer.time(name, 10_000);
        const [c, ours] = await compare(running, name, count, name.startsWith('launch') ? 3 * ROUNDS : ROUNDS);
        rows.push([title, summary(c, 1e3), summary(ours, 1e3), ratio(ours, c)]);
      }
      table('Jobs, in µs', ['Operation', 'C', 'opencl-napi', 'opencl-napi / C'], rows);

      const own = (name, count) => () => running[1].time(name, count);
      const [pooled, unpooled] = await interleave(ROUNDS, [own('pooled', 100), own('unpooled', 100)]);
      const [reused, renewed] = await interleave(ROUNDS, [own('readIntoOld', 32), own('readIntoNew', 32)]);
      const stalls = [];
      for (const name of ['writeStall', 'firstStall', 'readStall', 'newStall', 'allocationStall'])
        stalls.push(...(await interleave(ROUNDS, [own(name, 1)])));
      const [write, first, read, fresh, allocation] = stalls.map(
        (samples) => `${round(median(samples) / 1e6)} ms, at worst ${round(Math.max(...samples) / 1e6)}`,
      );
      table(
        'The compute layer',
        ['Measure', 'Result'],
        [
          [
            'Allocate, fill and release 16 MiB',
            `${summary(pooled, 1e3)} µs with the pool, ${summary(unpooled, 1e3)} without: ${ratio(unpooled, pooled)}`,
          ],
          [
            'Read 4 MiB, awaited',
            `${summary(reused, 1e3)} µs into an old array, ${summary(renewed, 1e3)} into a new one: ${ratio(renewed, reused)}`,
          ],
          ['Longest pause of the event loop in a 256 MiB write', write],
          ['The same when the write has to start the staging threads', first],
          ['The same in a read into an existing array', read],
          ['The same in a read into a new array', fresh],
          ['The same with no read, when the program only makes such an array', allocation],
        ],
      );
    }),

  tracing: () =>
    using(
      [peers.node(), peers.node({ OPENCL_NAPI_TRACE: path.join(ROOT, 'build', 'bench-trace.json') })],
      async (running) => {
        const rows = [];
        for (const name of ['scalarArgument', 'retainRelease', 'createBuffer']) {
          rows.push([
            CALLS[name],
            ...(await compare(running, name, name === 'scalarArgument' ? 100_000 : 5000, 9)).map((samples) =>
              summary(samples),
            ),
          ]);
        }
        table('Tracing, in ns', ['Operation', 'Off', 'On'], rows);
      },
    ),

  ...require('./memory-suites'),
  ...require('./product-suite'),
  ...require('./transform-suite'),
  ...require('./array-suite'),
  ...require('./shapes/suite'),
  ...require('./shapes/solver-suite'),
  ...require('./stream-suite'),
  ...require('./pause-suite'),

  async scale() {
    const [few, many] = await interleave(
      3,
      [10_000, 1_000_000].map((live) => () => workload('scale', { live })),
    );
    const rows = Object.keys(few[0]).map((name) => {
      const [a, b] = [few, many].map((samples) => samples.map((sample) => sample[name]));
      return [name, summary(a), summary(b), ratio(b, a)];
    });
    table('Scale, in ns for each object', ['Operation', '10,000 live', '1,000,000 live', 'Ratio'], rows);
    console.log(`\nLoading the package takes ${summary((await interleave(ROUNDS, [() => workload('load')]))[0])} ms.`);
  },

  builds() {
    const rows = ['kernel first', 'program first', 'neither'].map((order) => [
      order,
      round(workload('builds', { order, rounds: 5000 })),
    ]);
    table('5,000 builds, each with its kernel', ['Released', 'Growth in MiB'], rows);
  },

  card() {
    const rows = ['card', 'cardJobs'].flatMap((name) => Object.entries(workload(name)));
    table("The card's used memory, from nvidia-smi", ['When', 'MiB'], rows);
  },
};

async function main(names) {
  const unknown = names.filter((name) => !Object.hasOwn(SUITES, name));
  if (unknown.length > 0)
    throw new Error(`no suite is named ${unknown[0]}; there are ${Object.keys(SUITES).join(', ')}`);
  const driver = `${platform} ${cl.getDeviceInfo(device, cl.DRIVER_VERSION)}`;
  console.log(
    `${cl.getDeviceInfo(device, cl.DEVICE_NAME)}, ${driver}; ${os.cpus().length} x ${os.cpus()[0].model}; Node ${process.version}`,
  );
  const usual = platform.includes('NVIDIA')
    ? ['jobs', 'arrays', 'shapes', 'solvers', 'products', 'transforms', 'streams', 'pauses', 'cold', 'chain', 'card']
    : [
        'calls',
        'tracing',
        'memory',
        'servers',
        'pauses',
        'cold',
        'scale',
        'arrays',
        'shapes',
        'solvers',
        'products',
        'transforms',
      ];
  for (const name of names.length > 0 ? names : usual) await SUITES[name]();
}

main(process.argv.slice(2));
