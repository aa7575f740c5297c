// The solvers' values, by LAPACK's kind of test. FUZZ_RUNS tries more cases of each.

const { assert, cl, has, itWith, fullRun } = require('../support');
const { checked, inEachForm, isSimulated, sortingIn } = require('../support/arrays');
const { seeded } = require('../support/random');
const { SOLVERS, LAYOUTS, checkSolver } = require('../support/solver-checks');

/** On both sides of a vector's, a team's, a panel's and a block's size. */
const SIDES = [0, 1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 31, 32, 33, 63, 64, 65, 96, 127, 129, 200];
/** The powers of two that bring entries of about 1 near the ends of the range. */
const EXPONENTS = { Float32Array: [0, 0, -90, 100], Float64Array: [0, 0, -940, 960] };

/** The others use the same kernels. */
const IN_SHORT_RUN = {
  cpu: (name, type) => type === Float32Array || name === 'cholesky',
  gpu: (name) => ['solve', 'cholesky', 'svd'].includes(name),
};

function randomCase(random, name, type, sides) {
  const { kinds, isOblong } = SOLVERS[name];
  const n = random.pick(sides);
  const m = isOblong && random.below(3) > 0 ? random.pick(sides) : n;
  return {
    ...{ type, m, n, kind: random.pick(kinds), layout: random.pick(Object.keys(LAYOUTS)) },
    count: random.pick(Math.max(m, n) > 17 || isSimulated() ? [1, 1, 2] : [0, 1, 3, 70]),
    columns: random.pick([0, 1, 1, 9, 40]),
    exponent: random.pick(EXPONENTS[type.name]),
  };
}

inEachForm('the solvers', (form) => {
  // A CPU takes seconds to build a GPU's kernels, of which each class of size has its own.
  const isBrief = !process.env.FUZZ_RUNS && (form === 'gpu' || isSimulated());
  const sides = isBrief ? [3, 65] : SIDES.filter((side) => side < (isSimulated() ? 70 : Infinity));
  const types = isBrief ? [Float32Array] : [Float32Array, Float64Array];

  for (const [at, name] of Object.keys(SOLVERS).entries()) {
    for (const type of types) {
      itWith(
        [
          ...(type === Float64Array ? ['doubles'] : []),
          ...(/eigh|svd|lstsq/.test(name) ? sortingIn(form) : []),
          fullRun(!IN_SHORT_RUN[form](name, type)),
        ],
        `pass LAPACK's test of ${name}, for ${type.name}`,
        checked(async (gpu) => {
          const random = seeded(42 + at);
          const runs = Number(process.env.FUZZ_RUNS ?? (isBrief ? 3 : type === Float32Array ? 20 : 6));
          for (let run = 0; run < runs; run++)
            await cl.scope(() => checkSolver(gpu, random, name, randomCase(random, name, type, sides)));
        }),
      ).timeout(0);
    }
  }

  itWith(
    [{ name: 'a device that is not simulated', missing: isSimulated() }, fullRun(form === 'gpu')],
    'take one matrix whose last panel or block has a single row or column',
    checked(async (gpu) => {
      for (const [name, { isOblong }] of Object.entries(SOLVERS))
        for (const n of [9, 33, 65, 97])
          for (const m of isOblong ? [n, n + 1, 32] : [n])
            await cl.scope(() => checkSolver(gpu, seeded(n), name, { m, n, columns: 1 }));
    }),
  ).timeout(0);

  itWith(
    ['doubles', { name: 'a device that is not simulated', missing: isSimulated() }, fullRun()],
    "solve systems whose panels take several rows for each of a GPU's items, or do not fit its registers",
    checked(async (gpu) => {
      for (const n of has('long loops') ? [300, 2100] : [300]) {
        const [a, x] = [[n, n], [n]].map((shape, seed) => gpu.random(seed).normal(Float64Array, shape));
        const found = gpu.solve(a, gpu.matmul(a, x));
        assert.ok((await gpu.reduce('max', 'abs(found - x)', { found, x })) < 1e-8);
      }
    }),
  ).timeout(0);

  itWith(
    [{ name: 'a device that is not simulated', missing: isSimulated() }, fullRun(form === 'gpu')],
    'take matrices that are tall or wide enough to go in chunks',
    checked(async (gpu) => {
      for (const [name, m, n] of [
        ['qr', 2051, 5],
        ['qr', 9001, 40],
        ['svd', 3, 4100],
        ['lstsq', 5000, 6],
      ])
        await checkSolver(gpu, seeded(m), name, { m, n, count: 2, kind: 'deficient' });
    }),
  ).timeout(0);
});
