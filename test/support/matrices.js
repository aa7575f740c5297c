// Matrices on the host, in doubles, for the tests of the solvers. A matrix is `{ m, n, data }`, and is row-major.

function matrix(m, n, entry) {
  const data = new Float64Array(m * n);
  for (let i = 0; i < m; i++) for (let j = 0; j < n; j++) data[i * n + j] = entry(i, j);
  return { m, n, data };
}

const at = ({ n, data }, i, j) => data[i * n + j];
const mapped = (a, entry) => matrix(a.m, a.n, (i, j) => entry(at(a, i, j), i, j));
const transposed = (a) => matrix(a.n, a.m, (i, j) => at(a, j, i));
const identity = (n) => matrix(n, n, (i, j) => Number(i === j));
const diagonal = (values, m = values.length, n = m) => matrix(m, n, (i, j) => (i === j ? values[i] : 0));
const minus = (a, b) => mapped(a, (x, i, j) => x - at(b, i, j));
const symmetric = (a) => mapped(a, (x, i, j) => (j <= i ? x : at(a, j, i)));

function times(a, b) {
  const data = new Float64Array(a.m * b.n);
  for (let i = 0; i < a.m; i++) {
    for (let k = 0; k < a.n; k++) {
      const factor = at(a, i, k);
      for (let j = 0; j < b.n; j++) data[i * b.n + j] += factor * b.data[k * b.n + j];
    }
  }
  return { m: a.m, n: b.n, data };
}

/** The greatest sum of a column's magnitudes, which is the norm of LAPACK's tests. */
function norm({ n, data }) {
  const sums = new Float64Array(n);
  data.forEach((x, index) => (sums[index % n] += Math.abs(x)));
  return sums.reduce((most, sum) => Math.max(most, sum), 0);
}

const uniform = (random) => random.uint() / 2 ** 31 - 1;
const dense = (random, m, n) => matrix(m, n, () => uniform(random));

/** Multiplies from the left by a Householder reflector. */
function reflected(v, a) {
  const products = times(transposed(v), a);
  const squares = v.data.reduce((sum, x) => sum + x * x, 0);
  return mapped(a, (x, i, j) => x - (2 * v.data[i] * products.data[j]) / squares);
}

const mirrors = (random, n) => [0, 1, 2].map(() => dense(random, n, 1));
const rotated = (vectors, a) => vectors.reduce((result, v) => reflected(v, result), a);
const fromBothSides = (left, a, right) => transposed(rotated(right, transposed(rotated(left, a))));

const withSingularValues = (random, m, n, values) =>
  fromBothSides(mirrors(random, m), diagonal(values, m, n), mirrors(random, n));

function withEigenvalues(random, values) {
  const vectors = mirrors(random, values.length);
  return symmetric(fromBothSides(vectors, diagonal(values), vectors));
}

module.exports = {
  ...{ matrix, at, mapped, transposed, identity, diagonal, minus, symmetric, times, norm },
  ...{ uniform, dense, withSingularValues, withEigenvalues },
};
