// What the operations plan, for random devices and shapes that no test could run. FUZZ_RUNS tries more of them.

const { assert, cl, MIB, device, build, itWith, platformName, isFull } = require('../support');
const { loadPlanner } = require('../support/planner');
const { seeded } = require('../support/random');

const RUNS = Number(process.env.FUZZ_RUNS ?? (isFull ? 30 : 12));

/** From the least that OpenCL allows up, as `traitsOf` gives them. */
function randomTraits(random, isGpu = random.below(4) > 0) {
  return {
    isGpu,
    group: isGpu ? random.pick([64, 128, 256]) : 1,
    localBytes: 1024 * random.pick(isGpu ? [16, 24, 32, 48] : [32, 512]),
    argumentBytes: random.pick([1024, 2048, 4096]),
    computeUnits: random.pick([1, 2, 8, 96, 132]),
    registers: random.pick([128, 255]),
    widest: random.pick(['float', 'double']),
    roundsCorrectly: random.below(2) === 0,
    hasTensorCores: false,
    largestBuffer: Infinity,
    sharesHostMemory: random.below(2) === 0,
  };
}

/** Makes the arrays of one call, of up to 2^bits elements each, and counts their bytes. */
class Drawer {
  bytes = 0;

  constructor(random, gpu, traits, bits) {
    Object.assign(this, { random, gpu, bits });
    const doubles = traits.widest === 'double' ? ['Float64Array'] : [];
    this.float = random.pick(['Float32Array', ...doubles]);
    this.real = random.pick(['Uint8Array', 'Int16Array', 'Int32Array', 'BigInt64Array', this.float]);
    this.inexact = random.pick([this.float, 'complex64']);
  }

  /** Sizes whose logarithms are spread evenly, so that many are thin. */
  shape(rank = 1 + this.random.below(4), bits = this.bits) {
    const { random } = this;
    const cuts = [0, ...Array.from({ length: rank - 1 }, () => random.below(1000)), 1000].sort((a, b) => a - b);
    const whole = bits - random.below(6);
    const sizes = cuts.slice(1).map((cut, at) => 2 ** ((whole * (cut - cuts[at])) / 1000));
    return sizes.map((size) => (random.below(3) === 0 ? 2 ** Math.floor(Math.log2(size)) : Math.floor(size)));
  }

  /** Contiguous, transposed or with gaps. An element counts as 4 bytes at least. */
  array(type, shape) {
    const { random, gpu } = this;
    const order = [...shape.keys()].map((axis) => [random.uint(), axis]).sort(([a], [b]) => a - b);
    const axes = order.map(([, axis]) => axis);
    const views = [
      () => gpu.empty(type, shape),
      () =>
        gpu
          .empty(
            type,
            axes.map((axis) => shape[axis]),
          )
          .transpose(shape.map((_, axis) => axes.indexOf(axis))),
      () => gpu.empty(type, shape.with(0, 2 * shape[0])).pick([null, null, random.pick([2, -2])]),
    ];
    const array = random.pick(views)();
    this.bytes += Math.max(array.byteLength, 4 * array.length);
    return array;
  }

  /** One that is broadcast to `shape`. */
  stretched(type, shape) {
    return this.array(
      type,
      shape.map((size) => (this.random.below(3) === 0 ? 1 : size)),
    );
  }

  /** A batch of floats. A solver has commands for each column, so the shorter side is at most 2^9. */
  matrices(isSquare, [count, m, n] = this.shape(3)) {
    const side = Math.min(m, n, 2 ** 9);
    return this.array(this.float, isSquare ? [count, side, side] : m > n ? [count, m, side] : [count, side, n]);
  }

  axis({ length }) {
    return this.random.below(length);
  }
}

/** Each gives a method's name, its receiver and its arguments. */
const CALLS = {
  map: (it, shape = it.shape()) => [
    'map',
    it.gpu,
    'a * b + i0',
    { a: it.stretched(it.real, shape), b: it.stretched(it.real, shape) },
    { out: it.array(it.float, shape) },
  ],
  'a stencil': (it, [m, n] = it.shape(2)) => [
    'map',
    it.gpu,
    [0, 1, 2].flatMap((i) => [0, 1, 2].map((j) => `u[i0 + ${i}][i1 + ${j}]`)).join(' + '),
    { u: it.array(it.float, [m + 2, n + 2]) },
    { shape: [m, n] },
  ],
  reduce: (it, shape = it.shape()) => [
    'reduce',
    it.gpu,
    'sum',
    'abs(a - b)',
    { a: it.stretched(it.real, shape), b: it.stretched(it.real, shape) },
    { shape, axis: [...new Set([it.axis(shape), it.axis(shape)])] },
  ],
  sum: (it) => ['sum', it.array(it.real, it.shape())],
  mean: (it, shape = it.shape()) => ['mean', it.array(it.real, shape), { axis: it.axis(shape) }],
  argmax: (it, shape = it.shape()) => ['argmax', it.array(it.real, shape), { axis: it.axis(shape) }],
  'reduce by key': (it, shape = it.shape()) => [
    'reduce',
    it.gpu,
    it.random.pick(['sum', { combine: 'a * b', identity: '1' }]),
    'x',
    { x: it.stretched(it.random.pick([it.real, it.inexact]), shape), key: it.array('Uint8Array', shape) },
    { by: 'key', length: it.random.pick([1, 200, 2048, 8192, 8193, 1e6]) },
  ],
  scan: (it, shape = it.shape()) => ['scan', it.array(it.real, shape), { axis: it.axis(shape) }],
  filter: (it, shape = it.shape()) => [
    'filter',
    it.array(it.real, shape),
    'x > y',
    { y: it.stretched(it.real, shape) },
  ],
  sort: (it, shape = it.shape()) => [
    'sort',
    it.array(it.real, shape),
    { axis: it.axis(shape), values: it.random.below(2) ? it.array(it.inexact, shape) : undefined },
  ],
  argsort: (it, shape = it.shape()) => ['argsort', it.array(it.real, shape), { axis: it.axis(shape) }],
  topk: (it, shape = it.shape(), axis = it.axis(shape)) => [
    'topk',
    it.array(it.real, shape),
    Math.min(it.random.pick([1, 10, 64, 65]), shape[axis]),
    { axis },
  ],
  matmul: (it, [batches, m, n, k] = it.shape(4, it.bits + 4)) => [
    'matmul',
    it.gpu,
    it.array(it.inexact, [it.random.pick([1, batches]), m, k]),
    it.array(it.inexact, [it.random.pick([1, batches]), k, n]),
  ],
  fft: (it, shape = it.shape()) => [
    'fft',
    it.array(it.inexact, shape),
    { axes: [...new Set([it.axis(shape), it.axis(shape)])] },
  ],
  astype: (it) => ['astype', it.array(it.real, it.shape()), Float32Array],
  arange: (it) => ['arange', it.gpu, it.random.pick([Float32Array, BigInt64Array]), it.shape(1)[0]],
  linspace: (it) => ['linspace', it.gpu, Float32Array, 0, 1, it.shape(1)[0]],
  pad: (it) => ['pad', it.array(it.real, it.shape()), 2, { mode: it.random.pick(['constant', 'reflect', 'wrap']) }],
  take: (it, [m, n, count] = it.shape(3)) => [
    'take',
    it.array(it.real, [m, n]),
    it.array('Int32Array', [count]),
    { axis: it.random.below(2) },
  ],
  put: (it, [m, n] = it.shape(2), count = Math.ceil(m * it.random.pick([0.01, 0.9, 2]))) => [
    'put',
    it.array(it.real, [m, n]),
    it.array('Int32Array', [count]),
    it.array(it.real, [count, n]),
    { op: it.random.pick([undefined, 'sum', 'max']) },
  ],
  var: (it, shape = it.shape()) => ['var', it.array(it.real, shape), { axis: it.axis(shape) }],
  quantile: (it, shape = it.shape()) => ['quantile', it.array(it.real, shape), [0.1, 0.5], { axis: it.axis(shape) }],
  'a mean by key': (it, shape = it.shape()) => [
    'reduce',
    it.gpu,
    'mean',
    'x',
    { x: it.array(it.real, shape), key: it.array('Uint8Array', shape) },
    { by: 'key', length: it.random.pick([200, 1e6]) },
  ],
  histogram: (it) => ['histogram', it.array(it.real, it.shape()), { bins: it.random.pick([10, 1e5]), range: [0, 1] }],
  unique: (it) => ['unique', it.array(it.real, it.shape()), { inverse: it.random.below(2) === 0 }],
  searchsorted: (it) => ['searchsorted', it.array(it.real, it.shape(1)), it.array(it.real, it.shape())],
  nonzero: (it) => ['nonzero', it.gpu, 'x > 0', { x: it.array(it.real, it.shape()) }],
  rfft: (it, shape = it.shape()) => ['rfft', it.array(it.float, shape), { axes: [it.axis(shape)] }],
  ...Object.fromEntries(['inv', 'det', 'cholesky'].map((name) => [name, (it) => [name, it.gpu, it.matrices(true)]])),
  qr: (it) => ['qr', it.gpu, it.matrices(false)],
  eigh: (it) => ['eigh', it.gpu, it.matrices(true), { vectors: it.random.below(2) === 0 }],
  svd: (it) => ['svd', it.gpu, it.matrices(it.random.below(2) === 0), { vectors: it.random.below(2) === 0 }],
  solve: (it, a = it.matrices(true)) => [
    'solve',
    it.gpu,
    a,
    it.array(it.float, a.shape.with(-1, it.random.pick([1, 100]))),
  ],
  lstsq: (it, [m, n] = it.shape(2)) => [
    'lstsq',
    it.gpu,
    it.array(it.float, m > n ? [m, Math.min(n, 2 ** 9)] : [Math.min(m, 2 ** 9), n]),
    it.array(it.float, [m > n ? m : Math.min(m, 2 ** 9)]),
  ],
};

/** The limits that the manual states, each of which has a refusal of ours. */
const STATED_LIMIT = /at most (4294967295|2147483648|42949\d{5})|more than (2000000000 elements|1073741824 points)/;

describe('the planners', function () {
  this.timeout(0);
  let planner;
  before(async () => (planner = await loadPlanner()));

  /** Calls `check` with the graph of each of some random calls. */
  async function eachGraph(name, salt, { bits, isGpu, runs = RUNS }, check) {
    const random = seeded(salt);
    let planned = 0;
    for (let run = 0; run < runs; run++) {
      const traits = randomTraits(random, isGpu);
      const gpu = planner.deviceWith(traits);
      const drawer = new Drawer(random, gpu, traits, random.pick(bits));
      const args = CALLS[name](drawer);
      const graph = await planner
        .graphOf(() => gpu.call(...args))
        .catch((error) => assert.match(error.stack, STATED_LIMIT));
      const shown = require('node:util').inspect([args.filter((it) => it !== gpu), traits], {
        depth: 3,
        breakLength: 200,
      });
      if (graph) planned++;
      if (graph) check(graph, { traits, bytes: drawer.bytes, shown });
    }
    assert.ok(planned >= runs / 2, `only ${planned} calls of ${runs} were planned`);
  }

  for (const name of Object.keys(CALLS)) {
    const times = ['eigh', 'svd', 'lstsq'].includes(name) ? 20 : 4;
    it(`keep the scratch memory of ${name} within ${times} times its inputs and result, and 8 MiB`, () =>
      eachGraph(name, 36, { bits: [20, 24, 28] }, ({ slots, results }, { bytes, shown }) => {
        const scratch = slots.reduce((sum, it) => sum + (it.kind === 'scratch' ? it.bytes : 0), 0);
        const made = results.reduce((sum, { layout }) => sum + Math.max(layout.byteLength, 4 * layout.length), 0);
        assert.ok(scratch <= times * (bytes + made) + 8 * MIB, `${scratch} bytes beside ${bytes + made}: ${shown}`);
      }));

    it(`pass no limit of the device in a launch of ${name}, and use no new memory once an array has changed`, () =>
      eachGraph(
        name,
        38,
        { bits: [8, 16, 26, 33] },
        ({ slots, commands, programs, firstChange }, { traits, shown }) => {
          const used = new Set();
          commands.forEach((command, at) => {
            const places = command.args?.buffers ?? [command.to, command.from ?? command.to];
            for (const { slot } of places) {
              const isLate = at > firstChange && !used.has(slot) && slots[slot].kind === 'scratch';
              assert.ok(!isLate || traits.sharesHostMemory, shown);
              used.add(slot);
            }
            if (command.kind !== 'launch') return;
            const { group } = programs[command.program];
            assert.ok(group <= traits.group && command.groups * group < 2 ** 31, shown);
            assert.ok(command.firstGroup + command.groups < 2 ** 32, shown);
            assert.ok(command.args.values.length + 8 * command.args.buffers.length <= traits.argumentBytes, shown);
          });
        },
      ));
  }

  // Only a compiler can add up a kernel's declarations.
  const compiler = {
    name: 'PoCL, which reports local memory as it is declared',
    missing: !/Portable/.test(platformName()),
  };
  for (const name of ['reduce by key', 'scan', 'sort', 'topk', 'matmul', 'fft', 'inv', 'svd']) {
    itWith(compiler, `give ${name} no more local memory than the device has`, () =>
      cl.scope(async () => {
        const context = cl.createContext(null, [device()]);
        await eachGraph(
          name,
          39,
          { bits: [26], isGpu: true, runs: Math.ceil(RUNS / 15) },
          ({ programs }, { traits, shown }) => {
            for (const { files, ...rest } of programs.filter((it) =>
              it.files.some((file) => /^ +local /m.test(file)),
            )) {
              for (const kernel of cl.createKernelsInProgram(
                build(context, planner.sourceOf({ files, ...rest }), '-w'),
              )) {
                const bytes = cl.getKernelWorkGroupInfo(kernel, device(), cl.KERNEL_LOCAL_MEM_SIZE);
                assert.ok(bytes <= traits.localBytes, `${bytes} bytes: ${shown}`);
              }
            }
          },
        );
      }),
    );
  }
});
