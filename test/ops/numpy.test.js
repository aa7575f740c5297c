// Random chains of views, broadcasts, subscripts and reductions, against NumPy itself. Each kind of case takes one of
// the types, in turn, unless FUZZ_RUNS is set. It then takes them all, with that many cases each.

const path = require('node:path');
const { assert, cl, itWith, ROOT } = require('../support');
const { assertSame, checked, inEachForm, isSimulated, NAMES } = require('../support/arrays');
const { numpy, python } = require('../support/numpy');

const KINDS = 'views broadcasts subscripts sums means expressions extremes groups scans orders filters'.split(' ');
const CASES = path.join(ROOT, 'test/support/numpy-cases.py');
const { FUZZ_RUNS, FUZZ_SEED = 1 } = process.env;

function unpack({ type, data }) {
  return new globalThis[type](Uint8Array.from(Buffer.from(data, 'base64')).buffer);
}

async function check(gpu, { arrays, code, results }) {
  const made = Object.values(arrays).map((it) => gpu.array(unpack(it), it.shape));
  const what = `${code}, with the shapes ${JSON.stringify(Object.values(arrays).map(({ shape }) => shape))}:`;
  const run = async () => Promise.all(new Function('gpu', ...Object.keys(arrays), `return ${code}`)(gpu, ...made));
  const actual = await run().catch((cause) => Promise.reject(new Error(`${what} ${cause.message}`, { cause })));
  assert.equal(actual.length, results.length);
  for (const [at, expected] of results.entries()) {
    assert.deepEqual(actual[at].shape, expected.shape, `${what} the shape of result ${at} is ${actual[at].shape}`);
    assertSame(await actual[at].read(), unpack(expected), `${what} in result ${at},`);
  }
}

inEachForm('arrays with shapes agree with NumPy', (form) => {
  for (const [turn, kind] of KINDS.entries()) {
    const first = turn + (form === 'gpu' ? NAMES.length / 2 : 0);
    for (const name of FUZZ_RUNS ? NAMES : [NAMES[first % NAMES.length]]) {
      const type = `${name}Array`;
      const needsDoubles = name === 'Float64' || (kind === 'means' && !name.startsWith('Float'));
      const needs = [
        numpy,
        { name: `a runtime with ${type}`, missing: !globalThis[type] },
        ...(needsDoubles ? ['doubles'] : []),
      ];
      const body = async (gpu) => {
        const [count, most] = isSimulated() ? [FUZZ_RUNS ?? 10, 5000] : [FUZZ_RUNS ?? 60, 100_000];
        for (const it of JSON.parse(python(CASES, kind, type, FUZZ_SEED, count, most)))
          await cl.scope(() => check(gpu, it));
      };
      itWith(needs, `in ${kind} of ${type}`, checked(body));
    }
  }
});
