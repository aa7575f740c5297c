// NumPy, as the judge of operations on shapes.

const { execFileSync, spawnSync } = require('node:child_process');
const { join } = require('node:path');
const { assert, cl } = require('.');
const { assertSame, isSimulated } = require('./arrays');

// Finding NumPy takes a tenth of the time that importing it does.
const FIND = 'import importlib.util, sys; sys.exit(not importlib.util.find_spec("numpy"))';
const path = ['/usr/bin/python3', 'python3'].find((it) => spawnSync(it, ['-c', FIND]).status === 0);
const { FUZZ_RUNS, FUZZ_SEED = 1 } = process.env;

/** For `itWith`. */
const numpy = { name: 'NumPy', missing: !path };
const python = (...args) => execFileSync(path, args.map(String), { encoding: 'utf8', maxBuffer: 2 ** 29 });

function unpack({ type, data }) {
  return new (cl[type]?.pairs ?? globalThis[type])(new Uint8Array(Buffer.from(data, 'base64')).buffer);
}

const upload = (gpu, it) =>
  gpu
    .array(unpack(it))
    .view(cl[it.type] ?? globalThis[it.type])
    .reshape(it.shape);

async function check(gpu, { arrays, code, results }, compare) {
  const made = Object.values(arrays).map((it) => upload(gpu, it));
  const what = `${code}, with the shapes ${JSON.stringify(Object.values(arrays).map(({ shape }) => shape))}:`;
  const run = async () =>
    Promise.all(await new Function('cl', 'gpu', ...Object.keys(arrays), `return ${code}`)(cl, gpu, ...made));
  const actual = await run().catch((cause) => Promise.reject(new Error(`${what} ${cause.message}`, { cause })));
  assert.equal(actual.length, results.length);
  for (const [at, expected] of results.entries()) {
    assert.deepEqual(actual[at].shape, expected.shape, `${what} the shape of result ${at} is ${actual[at].shape}`);
    compare(await actual[at].read(), unpack(expected), `${what} in result ${at},`);
  }
}

/** The sign of a sum that is zero depends on the order of its terms. */
const assertSameSums = (actual, expected, what) =>
  assertSame(...[actual, expected].map((it) => it.map((x) => x + 0)), what);

/** The error by norm must be within what the manual states for transforms. */
function assertNear(actual, expected, what = '') {
  assert.equal(actual.length, expected.length, what);
  const norm = (term) => Math.sqrt(expected.reduce((sum, value, at) => sum + term(value, at) ** 2, 0));
  const error = norm((value, at) => value - actual[at]) / (norm((value) => value) || 1);
  assert.ok(error < (actual.BYTES_PER_ELEMENT === 4 ? 1e-6 : 1e-14), `${what} the error is ${error}`);
}

/** Runs cases of one kind from a script such as `numpy-cases.py`. */
async function runCases(gpu, kind, type, count, most, compare, script = 'numpy-cases.py') {
  for (const it of JSON.parse(python(join(__dirname, script), kind, type, FUZZ_SEED, count, most)))
    await cl.scope(() => check(gpu, it, compare));
}

/** Runs as many random ones as suit the device. */
function agree(gpu, kind, type, { compare = assertSame, usualCount = 60, script } = {}) {
  const [count, most] = isSimulated() ? [FUZZ_RUNS ?? 10, 5000] : [FUZZ_RUNS ?? usualCount, 100_000];
  return runCases(gpu, kind, type, count, most, compare, script);
}

module.exports = { numpy, python, agree, runCases, assertSameSums, assertNear };
