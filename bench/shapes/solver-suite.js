// The suite that times the solvers beside the quickest of NumPy, CuPy and PyTorch, and beside ml-matrix. Each has some fixed
// shapes, and some that BENCH_SEED chooses. `operations.py` has the same names.

const matrices = require('ml-matrix');
const cl = require('opencl-napi');
const { isGpu, round, table } = require('../tools');
const { compare } = require('./compare');
const { Drawer, rowOf, inputsOf, milliseconds } = require('./rows');

const general = (it, shape, type) => it.array(shape, type);
const definite = (it, shape, type) => ({ ...it.array(shape, type), isDefinite: true });
const side = (it, shape, type) => it.array(shape.with(-1, 1), type);

/** `inputs` has what makes each. `plain` is the same in ml-matrix. */
const SOLVERS = {
  cholesky: { inputs: [definite], run: (gpu, a) => gpu.cholesky(a), plain: (a) => new matrices.CHO(a) },
  solve: { inputs: [definite, side], run: (gpu, a, b) => gpu.solve(a, b), plain: matrices.solve },
  inv: { inputs: [definite], run: (gpu, a) => gpu.inv(a), plain: matrices.inverse },
  qr: {
    inputs: [general],
    run: (gpu, a) => gpu.qr(a).r,
    isUpToSign: true,
    plain: (a) => new matrices.QR(a).orthogonalMatrix,
  },
  eigh: { inputs: [definite], run: async (gpu, a) => (await gpu.eigh(a)).values, plain: (a) => new matrices.EVD(a) },
  svd: { inputs: [general], run: async (gpu, a) => (await gpu.svd(a)).s, plain: (a) => new matrices.SVD(a) },
  lstsq: { inputs: [general, side], run: async (gpu, a, b) => (await gpu.lstsq(a, b)).x },
};
const SQUARE = ['cholesky', 'solve', 'inv', 'qr', 'eigh', 'svd'];
const TALL = ['qr', 'svd', 'lstsq'];
/** The peers on a card factor a batch by QR one matrix at a time, which would take minutes. */
const MOST_BY_QR = isGpu ? 1000 : Infinity;

/** `shapeOf` is given a Drawer. */
function rowsOf(label, names, shapeOf, type = 'float32') {
  const draw =
    (name) =>
    (it, shape = shapeOf(it)) => ({ inputs: SOLVERS[name].inputs.map((make) => make(it, shape, type)) });
  return names
    .map((name) => rowOf(name, draw(name), new Drawer(`${label} ${name}`, 1, 1)))
    .filter(({ name, inputs: [{ shape }] }) => name !== 'qr' || shape.length === 2 || shape[0] <= MOST_BY_QR);
}

const fixed = (names, shapes, type) => shapes.flatMap((shape) => rowsOf(shape, names, () => shape, type));
const square = (n) => [n, n];

function groupsOf(seed) {
  const [sides, elements] = isGpu ? [[256, 1024, 4096], 2 ** 22] : [[512], 2 ** 18];
  const batch = (it, n = it.size(2, 64)) => [Math.ceil(it.size(elements / 16, elements) / n ** 2), n, n];
  const batches = [
    ...fixed(SQUARE, [
      [100_000, 3, 3],
      [10_000, 16, 16],
      [1000, 64, 64],
    ]),
    ...rowsOf(`${seed} batch`, SQUARE, batch),
  ];
  const singles = [
    ...fixed(SQUARE, sides.map(square)),
    ...fixed(SQUARE, [square(isGpu ? 1024 : 512)], 'float64'),
    ...fixed(TALL, [isGpu ? [100_000, 256] : [20_000, 64]]),
    ...rowsOf(`${seed} single`, SQUARE, (it) => square(it.size(100, sides.at(-1) / 2))),
  ];
  const targets = isGpu
    ? [
        [0.5, 1.5],
        [1.5, 4],
      ]
    : [
        [1, 1],
        [2, 5],
      ];
  return Object.entries({ Batches: batches, 'Single matrices': singles }).map(([heading, rows], at) => ({
    heading: `${heading}, with seed ${seed}`,
    rows,
    target: { mean: targets[at][0], worst: targets[at][1] },
  }));
}

/** ml-matrix has only doubles, and takes seconds, so it is timed once. */
async function besidePlain(gpu, row) {
  const { run, plain } = SOLVERS[row.name];
  const arrays = inputsOf(gpu, row);
  await run(gpu, ...arrays);
  await gpu.finish();
  const ours = await milliseconds(gpu, () => run(gpu, ...arrays), row.budget);
  const hosts = await Promise.all(arrays.map(async (it) => new matrices.Matrix(await it.toArray())));
  const started = performance.now();
  plain(...hosts);
  return [row.title, round(ours), round(performance.now() - started)];
}

async function solvers(seed = process.env.BENCH_SEED ?? '1') {
  await compare(SOLVERS, groupsOf(seed));
  if (isGpu || process.env.BENCH_FILTER) return;
  const lines = [];
  for (const row of fixed(SQUARE, [square(512)], 'float64'))
    lines.push(await cl.scope(() => besidePlain(cl.open(), row)));
  table('Beside plain JavaScript, in ms', ['Row', 'opencl-napi', 'ml-matrix'], lines);
}

module.exports = { solvers };
