// The suite that times every operation at random shapes, beside the quickest of NumPy, CuPy and PyTorch. BENCH_SEED chooses
// the shapes, and BENCH_FILTER is a regular expression for the rows' titles.

const assert = require('node:assert/strict');
const cl = require('opencl-napi');
const { isGpu, platform, peers, hasModule, using, round, table } = require('../tools');
const { OPERATIONS } = require('./operations');
const { drawRows, jobOf, spotsOf, milliseconds } = require('./rows');

const ELEMENTS = isGpu ? [2 ** 12, 2 ** 26] : [2 ** 17, 2 ** 22];
/** Our time over the quickest peer's: its geometric mean, and its greatest. */
const TARGETS = { mean: 0.9, worst: isGpu ? 2 : 4 };
/** A CPU's driver takes this long, in ms, to start and end a kernel. Rows that a peer finishes sooner are not counted. */
const LEAST_COUNTED = isGpu ? 0 : 0.2;
const LIBRARIES = { numpy: 'NumPy', cupy: 'CuPy', torch: 'PyTorch' };

const geometricMean = (values) => Math.exp(values.reduce((sum, it) => sum + Math.log(it), 0) / values.length);

/** The tolerance is for the peers, whose long sums of floats drift. */
function agrees({ name }, [length, ...ours], [theirLength, ...theirs]) {
  const tolerance = 0.01 * Math.max(...theirs.map(Math.abs));
  if (length !== theirLength) return false;
  if (OPERATIONS[name].isRandom) return new Set(ours).size > 1 && ours.every((it) => Math.abs(it) < 7);
  return ours.every((it, at) => Math.abs(it - theirs[at]) <= tolerance);
}

async function measure(gpu, peer, row) {
  // Both sides build their kernels at once, and are then timed in turn.
  const expected = peer.ask(JSON.stringify(row));
  const job = jobOf(gpu, row);
  const spots = await spotsOf(job, row.spots);
  const isRight = Object.values(await expected).some((theirs) => agrees(row, spots, theirs));
  const mismatch = isRight ? [] : `${row.title} gave ${spots}, and the peers ${JSON.stringify(await expected)}`;
  const ours = await milliseconds(gpu, job, row.budget);
  const theirs = await peer.ask('');
  const best = Math.min(...Object.values(theirs));
  return { ...row, mismatch, ours, theirs, ratio: ours / best, isCounted: best >= LEAST_COUNTED };
}

function report(seed, results) {
  const libraries = Object.keys(results[0].theirs).map((it) => LIBRARIES[it]);
  const sorted = results.toSorted((a, b) => b.isCounted - a.isCounted || b.ratio - a.ratio);
  table(
    `Random shapes from seed ${seed}, in ms, worst first`,
    ['Row', 'opencl-napi', ...libraries, 'Against the quickest'],
    sorted.map(({ title, ours, theirs, ratio, isCounted }) => [
      title,
      ...[ours, ...Object.values(theirs)].map(round),
      isCounted ? `${ratio.toFixed(2)}x` : 'not counted',
    ]),
  );
  const counted = sorted.filter(({ isCounted }) => isCounted);
  const figuresOf = (rows, ratios = rows.map(({ ratio }) => ratio)) => [geometricMean(ratios), Math.max(...ratios)];
  const names = [...new Set(counted.map(({ name }) => name))];
  const lines = [
    ...names.map((name) => [name, ...figuresOf(counted.filter((it) => it.name === name))]),
    [`All ${counted.length} rows`, ...figuresOf(counted)],
    ['The target', TARGETS.mean, TARGETS.worst],
  ];
  table(
    'Against the quickest peer',
    ['Operation', 'Geometric mean', 'Worst'],
    lines.map(([name, ...figures]) => [name, ...figures.map((it) => `${it.toFixed(2)}x`)]),
  );
}

function shapes() {
  const { BENCH_SEED: seed = '1', BENCH_FILTER: filter = '' } = process.env;
  const rows = drawRows(seed, ELEMENTS).filter(({ title }) => new RegExp(filter).test(title));
  if (rows.length === 0) throw new Error(`no row matches ${filter}`);
  return using(
    [peers.python('shapes/peer.py', [platform.includes('NVIDIA') && hasModule('cupy') ? 'cuda' : 'cpu'])],
    ([peer]) =>
      cl.scope(async () => {
        const [gpu, results] = [cl.open(), []];
        for (const row of rows) results.push(await cl.scope(() => measure(gpu, peer, row)));
        report(seed, results);
        assert.equal(results.flatMap(({ mismatch }) => mismatch).join('\n'), '');
      }),
  );
}

module.exports = { shapes };
