// Times rows beside the peers, checks that all agree, and prints the worst first. BENCH_FILTER is a regular expression for
// the rows' titles.

const assert = require('node:assert/strict');
const cl = require('opencl-napi');
const { isGpu, platform, peers, hasModule, using, round, table } = require('../tools');
const { jobOf, spotsOf, milliseconds } = require('./rows');

/** A CPU's driver takes this long, in ms, to start and end a kernel. Rows that a peer finishes sooner are not counted. */
const LEAST_COUNTED = isGpu ? 0 : 0.2;
const LIBRARIES = { numpy: 'NumPy', cupy: 'CuPy', torch: 'PyTorch' };

/** The tolerance is for the peers, whose long sums of floats drift. */
function agrees({ isRandom, isUpToSign }, [length, ...ours], [theirLength, ...theirs]) {
  const tolerance = 0.01 * Math.max(...theirs.map(Math.abs));
  const compared = isUpToSign ? Math.abs : Number;
  if (length !== theirLength) return false;
  if (isRandom) return new Set(ours).size > 1 && ours.every((it) => Math.abs(it) < 7);
  return ours.every((it, at) => Math.abs(compared(it) - compared(theirs[at])) <= tolerance);
}

async function measure(gpu, peer, operation, row) {
  // Both sides build their kernels at once, and are then timed in turn.
  const expected = peer.ask(JSON.stringify(row));
  const job = jobOf(gpu, operation, row);
  const spots = await spotsOf(job, row.spots);
  const answers = Object.values(await expected);
  const isRight = answers.length === 0 || answers.some((theirs) => agrees(operation, spots, theirs));
  const mismatch = isRight ? [] : `${row.title} gave ${spots}, and the peers ${JSON.stringify(await expected)}`;
  const ours = await milliseconds(gpu, job, row.budget);
  const theirs = await peer.ask('');
  const best = Math.min(...Object.values(theirs));
  return { ...row, mismatch, ours, theirs, ratio: ours / best, isCounted: best >= LEAST_COUNTED && best < Infinity };
}

const librariesOf = (results) => [...new Set(results.flatMap(({ theirs }) => Object.keys(theirs)))];

function listRows(heading, results) {
  const libraries = librariesOf(results);
  table(
    `${heading}, in ms, worst first`,
    ['Row', 'opencl-napi', ...libraries.map((it) => LIBRARIES[it]), 'Against the quickest'],
    results
      .toSorted((a, b) => b.isCounted - a.isCounted || b.ratio - a.ratio)
      .map(({ title, ours, theirs, ratio, isCounted }) => [
        title,
        round(ours),
        ...libraries.map((it) => (it in theirs ? round(theirs[it]) : 'an error')),
        isCounted ? `${ratio.toFixed(2)}x` : 'not counted',
      ]),
  );
}

/** The geometric mean and the greatest of some ratios. */
function figuresOf(ratios) {
  return [Math.exp(ratios.reduce((sum, it) => sum + Math.log(it), 0) / ratios.length), Math.max(...ratios)];
}

function summarize(counted, target) {
  const ofRows = (rows) => figuresOf(rows.map(({ ratio }) => ratio));
  const against = (library) => counted.flatMap(({ ours, theirs }) => (library in theirs ? ours / theirs[library] : []));
  const names = [...new Set(counted.map(({ name }) => name))];
  const lines = [
    ...names.map((name) => [name, ...ofRows(counted.filter((it) => it.name === name))]),
    [`All ${counted.length} rows`, ...ofRows(counted)],
    ['The target', target.mean, target.worst],
    ...librariesOf(counted).map((it) => [`All, against ${LIBRARIES[it]} alone`, ...figuresOf(against(it))]),
  ];
  table(
    'Against the quickest peer',
    ['Operation', 'Geometric mean', 'Worst'],
    lines.map(([name, ...figures]) => [name, ...figures.map((it) => `${it.toFixed(2)}x`)]),
  );
}

/** Each group has a `heading`, its `rows`, and a `target` for the `mean` and the `worst` of our time over the quickest peer's. */
function compare(operations, groups) {
  const filter = new RegExp(process.env.BENCH_FILTER ?? '');
  const chosen = groups
    .map((group) => ({ ...group, rows: group.rows.filter(({ title }) => filter.test(title)) }))
    .filter(({ rows }) => rows.length > 0);
  if (chosen.length === 0) throw new Error(`no row matches ${filter}`);
  const peer = peers.python('shapes/peer.py', [platform.includes('NVIDIA') && hasModule('cupy') ? 'cuda' : 'cpu']);
  return using([peer], () =>
    cl.scope(async () => {
      const [gpu, mismatches] = [cl.open(), []];
      for (const { heading, rows, target } of chosen) {
        const results = [];
        for (const row of rows) results.push(await cl.scope(() => measure(gpu, peer, operations[row.name], row)));
        listRows(heading, results);
        summarize(
          results.filter(({ isCounted }) => isCounted),
          target,
        );
        mismatches.push(...results.flatMap(({ mismatch }) => mismatch));
      }
      assert.equal(mismatches.join('\n'), '');
    }),
  );
}

module.exports = { compare };
