// NumPy, as the judge of operations on shapes.

const { execFileSync, spawnSync } = require('node:child_process');
const { join } = require('node:path');
const { assert, cl } = require('.');
const { assertSame, isSimulated } = require('./arrays');

const path = ['/usr/bin/python3', 'python3'].find((it) => spawnSync(it, ['-c', 'import numpy']).status === 0);
const { FUZZ_RUNS, FUZZ_SEED = 1 } = process.env;

/** For `itWith`. */
const numpy = { name: 'NumPy', missing: !path };
const python = (...args) => execFileSync(path, args.map(String), { encoding: 'utf8', maxBuffer: 2 ** 29 });

function unpack({ type, data }) {
  return new globalThis[type](Uint8Array.from(Buffer.from(data, 'base64')).buffer);
}

async function check(gpu, { arrays, code, results }, tidy) {
  const made = Object.values(arrays).map((it) => gpu.array(unpack(it), it.shape));
  const what = `${code}, with the shapes ${JSON.stringify(Object.values(arrays).map(({ shape }) => shape))}:`;
  const run = async () => Promise.all(new Function('gpu', ...Object.keys(arrays), `return ${code}`)(gpu, ...made));
  const actual = await run().catch((cause) => Promise.reject(new Error(`${what} ${cause.message}`, { cause })));
  assert.equal(actual.length, results.length);
  for (const [at, expected] of results.entries()) {
    assert.deepEqual(actual[at].shape, expected.shape, `${what} the shape of result ${at} is ${actual[at].shape}`);
    assertSame(tidy(await actual[at].read()), tidy(unpack(expected)), `${what} in result ${at},`);
  }
}

/** Runs random cases of one kind from `numpy-cases.py`. Both sides' results go through `tidy`. */
async function agree(gpu, kind, type, { tidy = (it) => it, usualCount = 60 } = {}) {
  const [count, most] = isSimulated() ? [FUZZ_RUNS ?? 10, 5000] : [FUZZ_RUNS ?? usualCount, 100_000];
  for (const it of JSON.parse(python(join(__dirname, 'numpy-cases.py'), kind, type, FUZZ_SEED, count, most)))
    await cl.scope(() => check(gpu, it, tidy));
}

module.exports = { numpy, python, agree };
