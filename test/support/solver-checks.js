// LAPACK's kind of test for each solver: residuals and orthogonality, as multiples of the size times the precision.
//
// A *case* is `{ type, m, n, count, kind, exponent, layout }`: a batch of `count` matrices of one kind, times 2^exponent.

const { assert } = require('.');
const { matrix, mapped, transposed, identity, diagonal, minus, symmetric, times, norm } = require('./matrices');
const { uniform, dense, withSingularValues, withEigenvalues } = require('./matrices');

/** LAPACK's own tests allow 30. */
const THRESHOLD = 10;

const precisionOf = (type) => (type === Float32Array ? 2 ** -23 : 2 ** -52);
const listOf = (length, value) => Array.from({ length }, (_, index) => value(index, index / Math.max(length - 1, 1)));

/** Each gives `k` singular values. The least that is not 0 is `least`. */
const SPECTRA = {
  graded: (k, least) => listOf(k, (_, share) => least ** share),
  'one small': (k, least) => listOf(k, (index) => (index === k - 1 && k > 1 ? least : 1)),
  'one large': (k, least) => listOf(k, (index) => (index === 0 ? 1 : least)),
  repeated: (k) => listOf(k, (index) => 1 + (index % 3)),
  clustered: (k, least) => listOf(k, (index) => 1 + index * least),
  deficient: (k) => listOf(k, (index, share) => (index < k / 2 ? 1 + share : 0)),
};

/** Each gives an entry of a symmetric matrix. */
const PATTERNS = {
  zero: () => 0,
  ones: () => 1,
  identity: (i, j) => Number(i === j),
  laplacian: (i, j) => [2, -1][Math.abs(i - j)] ?? 0,
  // Wilkinson's matrices of 21 rows, glued, have tight clusters of eigenvalues.
  glued: (i, j) => [Math.abs((i % 21) - 10), Math.max(i, j) % 21 ? 1 : 1e-7][Math.abs(i - j)] ?? 0,
};

const REGULAR = ['dense', 'graded', 'one small', 'one large', 'repeated', 'identity', 'laplacian'];
const ANY = ['dense', ...Object.keys(SPECTRA), ...Object.keys(PATTERNS)];

/** The conditions go as far as leaves a matrix regular once it has been rounded. */
const spectrumOf = ({ type, m, n, kind }) => SPECTRA[kind](Math.min(m, n), 16 * precisionOf(type));

function general(random, it) {
  const { m, n, kind } = it;
  if (kind in PATTERNS) return matrix(m, n, PATTERNS[kind]);
  return kind === 'dense' ? dense(random, m, n) : withSingularValues(random, m, n, spectrumOf(it));
}

/** Every other eigenvalue is negative, so that many are opposite. */
function indefinite(random, it) {
  if (!(it.kind in SPECTRA)) return symmetric(general(random, it));
  const values = spectrumOf(it).map((value, index) => (index % 2 ? -value : value));
  return withEigenvalues(random, values);
}

function definite(random, it) {
  if (it.kind in SPECTRA) return withEigenvalues(random, spectrumOf(it));
  const a = general(random, it);
  return it.kind === 'dense' ? mapped(times(a, transposed(a)), (x, i, j) => x + Number(i === j)) : a;
}

const LAYOUTS = {
  plain: (x) => x,
  transposed: (x) => x.transpose([0, 2, 1]).slice().transpose([0, 2, 1]),
  strided(x, gpu) {
    const spread = gpu.full(
      x.type,
      x.shape.map((size) => 2 * size + 1),
      NaN,
    );
    const view = spread.pick([1, null, 2], [1, null, 2], [1, null, 2]).pick(null, [null, null, -1]);
    view.set(x);
    return view;
  },
};

/** Draws a batch. `hosts` has it as it was rounded, without the exponent. `shown` makes what the device gets of each. */
function batchOf(gpu, { type, count = 1, exponent = 0, layout = 'plain' }, [m, n], draw, shown = (a) => a) {
  const hosts = listOf(count, () => mapped(draw(), (x) => type.of(x * 2 ** exponent)[0] / 2 ** exponent));
  const data = new type(count * m * n);
  hosts.forEach((a, index) => data.set(mapped(shown(a), (x) => x * 2 ** exponent).data, index * m * n));
  return { hosts, array: LAYOUTS[layout](gpu.array(data, [count, m, n]), gpu) };
}

/** The matrices of a result, which must have this shape, with the exponent taken out. */
async function readBatch(x, { type, count = 1 }, shape, exponent = 0) {
  assert.deepEqual([x.type, x.shape], [type, [count, ...shape]]);
  const [data, [m, n = 1]] = [await x.read(), shape];
  return listOf(count, (index) => matrix(m, n, (i, j) => data[(index * m + i) * n + j] / 2 ** exponent));
}

function assertSmall({ type, m, n }, what, residual, scale = 1) {
  const ratio = norm(residual) === 0 ? 0 : norm(residual) / (scale * Math.max(m, n) * precisionOf(type));
  assert.ok(ratio < THRESHOLD, `${what} is ${ratio} times the size times the precision`);
}

const assertOrthonormal = (it, what, q) =>
  assertSmall(it, `the loss of orthogonality of ${what}`, minus(times(transposed(q), q), identity(q.n)));
const assertProduct = (it, a, ...factors) => assertSmall(it, 'the residual', minus(factors.reduce(times), a), norm(a));
const assertSolves = (it, a, x, b) => assertSmall(it, 'the residual', minus(times(a, x), b), norm(a) * norm(x));

function assertZeros(a, isInside, what) {
  assert.equal(norm(mapped(a, (x, i, j) => (isInside(i, j) ? 0 : x))), 0, `${what} is not a triangle`);
}

const keeping = (isKept, other) => (a) => mapped(a, (x, i, j) => (isKept(i, j) ? x : other));
const TRIANGLES = { lower: (i, j) => j <= i, upper: (i, j) => j >= i };

/** The determinant's sign and logarithm, by Gaussian elimination. */
function slogdetOf({ n, data }) {
  const rows = listOf(n, (i) => data.slice(i * n, (i + 1) * n));
  let [sign, log] = [1, 0];
  for (let j = 0; j < n; j++) {
    const best = rows.reduce((top, row, i) => (i > j && Math.abs(row[j]) > Math.abs(rows[top][j]) ? i : top), j);
    [rows[j], rows[best]] = [rows[best], rows[j]];
    sign *= Math.sign(rows[j][j]) * (best === j ? 1 : -1);
    log += Math.log(Math.abs(rows[j][j]));
    for (let i = j + 1; i < n; i++) rows[i] = rows[i].map((x, k) => x - (rows[i][j] / rows[j][j]) * rows[j][k]);
  }
  return { sign, log };
}

/** `kinds` are those that it takes. Unless it `isOblong`, `m` and `n` are equal. `columns` is that of the right-hand sides. */
const SOLVERS = {
  solve: {
    kinds: REGULAR,
    async check(gpu, random, it, { n, columns = 2, exponent = 0 } = it) {
      const a = batchOf(gpu, it, [n, n], () => general(random, it));
      const b = batchOf(gpu, { ...it, exponent: exponent / 2 }, [n, columns], () => dense(random, n, columns));
      const xs = await readBatch(gpu.solve(a.array, b.array), it, [n, columns], -exponent / 2);
      xs.forEach((x, index) => assertSolves(it, a.hosts[index], x, b.hosts[index]));
    },
  },

  'a triangular solve': {
    kinds: ['dense'],
    async check(gpu, random, it, { n, columns = 2 } = it) {
      for (const [triangular, isInside] of Object.entries(TRIANGLES)) {
        const draw = () => matrix(n, n, (i, j) => (i === j ? 2 + uniform(random) : uniform(random) / Math.sqrt(n)));
        const a = batchOf(gpu, it, [n, n], () => keeping(isInside, 0)(draw()), keeping(isInside, NaN));
        const b = batchOf(gpu, it, [n, columns], () => dense(random, n, columns));
        const xs = await readBatch(gpu.solve(a.array, b.array, { triangular }), it, [n, columns]);
        xs.forEach((x, index) => assertSolves(it, a.hosts[index], x, b.hosts[index]));
      }
    },
  },

  inv: {
    kinds: REGULAR,
    async check(gpu, random, it, { n, exponent = 0 } = it) {
      const { hosts, array } = batchOf(gpu, it, [n, n], () => general(random, it));
      const xs = await readBatch(gpu.inv(array), it, [n, n], -exponent);
      xs.forEach((x, index) => assertSolves(it, hosts[index], x, identity(n)));
    },
  },

  'det and slogdet': {
    kinds: ['repeated', 'identity', 'clustered'],
    async check(gpu, random, it, { type, n, exponent = 0 } = it) {
      const { hosts, array } = batchOf(gpu, it, [n, n], () => general(random, it));
      const { sign, logAbsDet } = gpu.slogdet(array);
      const [signs, logs, dets] = await Promise.all([sign, logAbsDet, gpu.det(array)].map((x) => x.read()));
      hosts.map(slogdetOf).forEach(({ sign, log }, index) => {
        const expected = log + n * exponent * Math.LN2;
        const bound = THRESHOLD * precisionOf(type) * (n + Math.abs(expected));
        assert.equal(signs[index], sign);
        assert.ok(Math.abs(logs[index] - expected) <= bound, `the logarithm is ${logs[index]}, not ${expected}`);
        const det = type.of(sign * Math.exp(expected))[0];
        const isNear =
          Math.abs(dets[index] - det) <= bound * Math.abs(det) + 2 ** (type === Float32Array ? -126 : -1022);
        assert.ok(dets[index] === det || isNear, `the determinant is ${dets[index]}, not ${det}`);
      });
    },
  },

  cholesky: {
    kinds: REGULAR,
    async check(gpu, random, it, { n, exponent = 0 } = it) {
      const { hosts, array } = batchOf(gpu, it, [n, n], () => definite(random, it), keeping(TRIANGLES.lower, NaN));
      (await readBatch(gpu.cholesky(array), it, [n, n], exponent / 2)).forEach((l, index) => {
        assertZeros(l, TRIANGLES.lower, 'the factor');
        assertProduct(it, symmetric(hosts[index]), l, transposed(l));
      });
    },
  },

  qr: {
    kinds: ANY,
    isOblong: true,
    async check(gpu, random, it, { m, n, exponent } = it, k = Math.min(m, n)) {
      const { hosts, array } = batchOf(gpu, it, [m, n], () => general(random, it));
      const { q, r } = gpu.qr(array);
      const [qs, rs] = [await readBatch(q, it, [m, k]), await readBatch(r, it, [k, n], exponent)];
      hosts.forEach((a, index) => {
        assertZeros(rs[index], TRIANGLES.upper, 'r');
        assertOrthonormal(it, 'q', qs[index]);
        assertProduct(it, a, qs[index], rs[index]);
      });
    },
  },

  eigh: {
    kinds: ANY,
    async check(gpu, random, it, { n, exponent } = it) {
      const { hosts, array } = batchOf(gpu, it, [n, n], () => indefinite(random, it), keeping(TRIANGLES.lower, NaN));
      const [whole, alone] = [await gpu.eigh(array), await gpu.eigh(array, { vectors: false })];
      const [ws, only] = await Promise.all([whole, alone].map(({ values }) => readBatch(values, it, [n], exponent)));
      (await readBatch(whole.vectors, it, [n, n])).forEach((v, index) => {
        const [a, w] = [hosts[index], ws[index]];
        assert.deepEqual(
          [...w.data],
          [...w.data].sort((x, y) => x - y),
        );
        assertOrthonormal(it, 'the vectors', v);
        assertProduct(it, a, v, diagonal(w.data), transposed(v));
        assertSmall(it, 'the change without vectors', transposed(minus(only[index], w)), norm(a));
      });
    },
  },

  svd: {
    kinds: ANY,
    isOblong: true,
    async check(gpu, random, it, { m, n, exponent } = it, k = Math.min(m, n)) {
      const { hosts, array } = batchOf(gpu, it, [m, n], () => general(random, it));
      const [whole, alone] = [await gpu.svd(array), await gpu.svd(array, { vectors: false })];
      const [ss, only] = await Promise.all([whole, alone].map(({ s }) => readBatch(s, it, [k], exponent)));
      const [us, vhs] = [await readBatch(whole.u, it, [m, k]), await readBatch(whole.vh, it, [k, n])];
      hosts.forEach((a, index) => {
        const s = ss[index];
        assert.deepEqual(
          [...s.data],
          [...s.data].map(Math.abs).sort((x, y) => y - x),
        );
        assertOrthonormal(it, 'u', us[index]);
        assertOrthonormal(it, 'v', transposed(vhs[index]));
        assertProduct(it, a, us[index], diagonal(s.data), vhs[index]);
        assertSmall(it, 'the change without vectors', transposed(minus(only[index], s)), norm(a));
      });
    },
  },

  // The solution has the least norm since it is drawn from the span of the rows. What is added to `b` is outside that of the columns.
  lstsq: {
    kinds: ['repeated', 'deficient', 'clustered'],
    isOblong: true,
    async check(gpu, random, given, it = { ...given, count: 1 }, { m, n, columns = 2 } = it) {
      const spectrum = spectrumOf(it);
      const [u, v] = [m, n].map((size) =>
        withSingularValues(
          random,
          size,
          spectrum.length,
          spectrum.map(() => 1),
        ),
      );
      const a = batchOf(gpu, it, [m, n], () => [u, diagonal(spectrum), transposed(v)].reduce(times));
      const expected = times(transposed(a.hosts[0]), dense(random, m, columns));
      const noise = dense(random, m, columns);
      const inside = times(u, times(diagonal(spectrum.map(Math.sign)), times(transposed(u), noise)));
      const b = batchOf(gpu, it, [m, columns], () => minus(times(a.hosts[0], expected), minus(inside, noise)));
      const { x, rank } = await gpu.lstsq(a.array.pick(0), b.array.pick(0), { rcond: 1e-3 });
      assert.equal(rank, spectrum.filter(Boolean).length);
      const [found] = await readBatch(x.reshape([1, ...x.shape]), it, [n, columns]);
      assertSmall(it, 'the error', minus(found, expected), norm(expected) + norm(noise));
    },
  },
};

/** Runs one case, and shows it if that fails. */
async function checkSolver(gpu, random, name, given) {
  const it = { type: Float32Array, kind: SOLVERS[name].kinds[0], m: given.n, ...given };
  await SOLVERS[name].check(gpu, random, it).catch((cause) => {
    throw new Error(`${name} of ${JSON.stringify({ ...it, type: it.type.name })}: ${cause.message}`, { cause });
  });
}

module.exports = { SOLVERS, LAYOUTS, checkSolver };
