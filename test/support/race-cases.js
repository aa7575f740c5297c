// Small calls that reach each method of each operation in its form for a GPU, with their values checked.
// The sizes suit Oclgrind's device: groups of 256, 32 KiB of local memory and one compute unit.

const { assert, cl } = require('.');
const { assertSame, sample } = require('./arrays');
const { assertNear, assertSameSums } = require('./numpy');
const { seeded } = require('./random');
const { checkSolver } = require('./solver-checks');

const random = seeded(30);
const range = (length) => Array.from({ length }, (_, at) => at);
const sum = (values) => values.reduce((a, b) => a + b, 0);
const max = (values) => Math.max(...values);
const argmax = (values) => values.indexOf(max(values));

/** Small whole numbers, whose sums are exact in any order. */
const small = (Type, length) => Type.from(sample(random, Float32Array, length));

const rowsOf = (host, width) => range(host.length / width).map((row) => host.slice(row * width, (row + 1) * width));
const columnsOf = (host, width) => range(width).map((column) => host.filter((_, at) => at % width === column));
const joined = (lines) => lines[0].constructor.from(lines.flatMap((line) => [...line]));
const transposed = (host, width) => joined(columnsOf(host, width));
const orderOf = (keys, sign = 1) => Int32Array.from(keys.keys()).sort((i, j) => sign * (keys[i] - keys[j]) || i - j);

function runningSums(line) {
  let total = 0;
  return line.map((value) => (total += value));
}

function product(a, b, k) {
  const columns = columnsOf(b, b.length / k);
  const dots = (row) => columns.map((column) => row.reduce((total, value, at) => total + value * column[at], 0));
  return a.constructor.from(rowsOf(a, k).flatMap(dots));
}

/** The discrete Fourier transform of interleaved pairs, by its definition. */
function transform(pairs) {
  const n = pairs.length / 2;
  const [cos, sin] = [Math.cos, Math.sin].map((fn) => range(n).map((k) => fn((-2 * Math.PI * k) / n)));
  const result = new Float64Array(2 * n);
  for (let k = 0; k < n; k++) {
    for (let j = 0; j < n; j++) {
      const turn = (j * k) % n;
      result[2 * k] += pairs[2 * j] * cos[turn] - pairs[2 * j + 1] * sin[turn];
      result[2 * k + 1] += pairs[2 * j] * sin[turn] + pairs[2 * j + 1] * cos[turn];
    }
  }
  return result;
}

async function checkProduct(gpu, m, n, k) {
  const [a, b] = [small(Float32Array, m * k), small(Float32Array, k * n)];
  assertSameSums(await gpu.matmul(gpu.array(a, [m, k]), gpu.array(b, [k, n])).read(), product(a, b, k));
}

async function checkSymmetricProduct(gpu, n, k) {
  const host = small(Float32Array, k * n);
  const x = gpu.array(host, [k, n]);
  assertSameSums(await gpu.matmul(x.T, x).read(), product(transposed(host, n), host, k));
}

async function checkTransform(gpu, rows, length) {
  const host = small(Float32Array, 2 * rows * length);
  const z = gpu.array(host).view(cl.complex64).reshape([rows, length]);
  assertNear(await z.fft().read(), joined(rowsOf(host, 2 * length).map(transform)), `for ${length} points`);
}

async function checkRealTransform(gpu, rows, length) {
  const host = small(Float32Array, rows * length);
  const half = (row) => transform([...row].flatMap((it) => [it, 0])).slice(0, 2 * (length >> 1) + 2);
  const spectrum = gpu.array(host, [rows, length]).rfft();
  assertNear(await spectrum.read(), joined(rowsOf(host, length).map(half)), `for ${length} points`);
  assertNear(await spectrum.irfft({ sizes: length }).read(), host, `for ${length} points, undone`);
}

module.exports = {
  async 'a flat and a strided map'(gpu) {
    const host = small(Int32Array, 70 * 45);
    const x = gpu.array(host, [70, 45]);
    const expected = host.map((it) => 2 * it + 1);
    assertSame(await gpu.map('2 * x + 1', { x }).read(), expected);
    assertSame(await gpu.map('2 * x + 1', { x: x.T }).read(), transposed(expected, 45));
  },

  async 'a map of two results that may each have faulted'(gpu) {
    const x = gpu.array(Int32Array.of(1, 2, 3));
    const [a, b] = [12, 18].map((k) => gpu.map('k % x + k / x', { k, x }, { type: Int32Array }));
    assertSame(await gpu.map('a + b', { a, b }).read(), Int32Array.of(30, 15, 10));
  },

  async 'a flat reduction in one group and in several'(gpu) {
    for (const length of [300, 40_000]) {
      const host = small(Float32Array, length);
      assert.equal(await gpu.array(host).sum(), sum(host));
    }
  },

  async 'reductions along and across rows, in one pass and in two'(gpu) {
    for (const shape of [
      [37, 90],
      [300, 5],
      [280, 64],
      [2, 17_000],
    ]) {
      const host = small(Float32Array, shape[0] * shape[1]);
      const x = gpu.array(host, shape);
      assertSameSums(await x.sum({ axis: 1 }).read(), Float32Array.from(rowsOf(host, shape[1]), sum));
      if (shape[1] < 100)
        assertSameSums(await x.sum({ axis: 0 }).read(), Float32Array.from(columnsOf(host, shape[1]), sum));
    }
  },

  async 'argmax of a whole array and of each axis'(gpu) {
    const host = sample(random, Int32Array, 300 * 70);
    const x = gpu.array(host, [300, 70]);
    assert.equal(await x.argmax(), argmax(host));
    assertSame(await x.argmax({ axis: 1 }).read(), Int32Array.from(rowsOf(host, 70), argmax));
    assertSame(await x.argmax({ axis: 0 }).read(), Int32Array.from(columnsOf(host, 70), argmax));
  },

  async 'a group-by with atomics, for sums, and with a sort, for maxima'(gpu) {
    const keys = new Int32Array(2500).map(() => random.below(19));
    for (const [type, op, length] of [
      [Int32Array, 'sum', 19],
      [Float32Array, 'sum', 600],
      [Float32Array, 'max', 19],
    ]) {
      const host = small(type, keys.length);
      const inputs = { x: gpu.array(host), key: gpu.array(keys) };
      const expected = type.from(range(length), (key) => ({ sum, max })[op](host.filter((_, at) => keys[at] === key)));
      assertSameSums(await gpu.reduce(op, 'x', inputs, { by: 'key', length, type }).read(), expected);
    }
  },

  async 'a put with repeated indices, into a short array and a long one'(gpu) {
    const at = new Int32Array(1100).map(() => random.below(300));
    const values = small(Int32Array, at.length);
    for (const length of [300, 18_000]) {
      const expected = new Int32Array(length);
      at.forEach((index, k) => (expected[index] = values[k]));
      assertSame(await gpu.zeros(Int32Array, length).put(gpu.array(at), gpu.array(values)).read(), expected);
    }
  },

  async 'a binary search, and a variance'(gpu) {
    const [sorted, host] = [small(Float32Array, 37).sort(), small(Float32Array, 1100)];
    const expected = Int32Array.from(host, (value) => sorted.filter((it) => it < value).length);
    assertSame(await gpu.array(sorted).searchsorted(gpu.array(host)).read(), expected);
    const variance = sum(host.map((it) => it * it)) / host.length - (sum(host) / host.length) ** 2;
    assertNear(Float32Array.of(await gpu.array(host).var()), [variance]);
  },

  async 'scans of tiles and of lines'(gpu) {
    const host = small(Int32Array, 100 * 45);
    assertSame(await gpu.array(host).scan().read(), runningSums(host));
    const x = gpu.array(host, [100, 45]);
    assertSame(await x.scan({ axis: 1 }).read(), joined(rowsOf(host, 45).map(runningSums)));
    assertSame(await x.scan({ axis: 0 }).T.read(), joined(columnsOf(host, 45).map(runningSums)));
  },

  async 'a filter'(gpu) {
    const host = small(Int32Array, 4500);
    const expected = host.filter((it) => it > 0);
    assertSame(await (await gpu.array(host).filter('x > 0')).read(), expected);
  },

  async 'a radix sort, with values and without'(gpu) {
    const host = sample(random, Int16Array, 4500);
    const [keys, values] = [gpu.array(host), gpu.array(Int32Array.from(host.keys()))];
    assertSame(await keys.sort({ values }).read(), host.toSorted());
    assertSame(await values.read(), orderOf(host));
    const bytes = sample(random, Uint8Array, 2100);
    assertSame(await gpu.array(bytes).sort().read(), bytes.toSorted());
  },

  async 'a sort of short rows'(gpu) {
    const host = sample(random, Int16Array, 9 * 33);
    assertSame(await gpu.array(host, [9, 33]).argsort().read(), joined(rowsOf(host, 33).map((row) => orderOf(row))));
  },

  async 'a merge sort of several tiles'(gpu) {
    const host = sample(random, Int32Array, 2500);
    assertSame(await gpu.array(host).argsort().read(), orderOf(host));
  },

  async 'topk by blocks'(gpu) {
    const host = sample(random, Int32Array, 4500);
    const { values, indices } = gpu.array(host).topk(5);
    assertSame(await values.read(), host.toSorted().reverse().slice(0, 5));
    assertSame(await indices.read(), orderOf(host, -1).slice(0, 5));
  },

  async 'uniform and normal random numbers'(gpu) {
    for (const [kind, mean, variance] of [
      ['uniform', 1 / 2, 1 / 12],
      ['normal', 0, 1],
    ]) {
      const values = await gpu.random(1)[kind](Float32Array, 5001).read();
      const standard = values.map((it) => (it - mean) / Math.sqrt(variance));
      assert.ok(Math.abs(sum(standard) / values.length) < 0.05, `the mean of ${kind} numbers`);
      assert.ok(Math.abs(sum(standard.map((it) => it * it)) / values.length - 1) < 0.1, `their variance`);
    }
  },

  async 'a GEMM with small tiles and with large ones'(gpu) {
    await checkProduct(gpu, 70, 35, 20);
    const { programs } = cl.memoryInfo().caches;
    await checkProduct(gpu, 100, 230, 20);
    assert.equal(cl.memoryInfo().caches.programs, programs + 1, 'both sizes took the same tiles');
  },

  async 'products of small matrices'(gpu) {
    const [a, b] = [small(Float32Array, 30 * 5 * 3), small(Float32Array, 30 * 3 * 7)];
    const expected = joined(rowsOf(a, 15).map((left, at) => product(left, rowsOf(b, 21)[at], 3)));
    assertSameSums(await gpu.matmul(gpu.array(a, [30, 5, 3]), gpu.array(b, [30, 3, 7])).read(), expected);
  },

  async 'a GEMM with split-K'(gpu) {
    const { rows } = await gpu.profile(() => checkProduct(gpu, 24, 20, 270));
    assert.equal(rows.filter(({ bytes }) => bytes === 0).length, 2, 'no second kernel added the splits');
  },

  async 'a symmetric GEMM with small tiles and with large ones'(gpu) {
    await checkSymmetricProduct(gpu, 70, 20);
    const { programs } = cl.memoryInfo().caches;
    await checkSymmetricProduct(gpu, 500, 3);
    assert.equal(cl.memoryInfo().caches.programs, programs + 1, 'both sizes took the same tiles');
  },

  async 'solvers of small matrices, with one item and with a team for each'(gpu) {
    for (const name of ['solve', 'det and slogdet', 'cholesky', 'qr', 'eigh'])
      for (const n of [3, 9]) await checkSolver(gpu, random, name, { n, count: 5 });
  },

  async 'an LU factorization in panels, and a QR factorization that is too tall for local memory'(gpu) {
    await checkSolver(gpu, random, 'solve', { n: 65 });
    await checkSolver(gpu, random, 'qr', { m: 515, n: 9 });
  },

  async 'a tridiagonal reduction, and divide and conquer'(gpu) {
    const a = gpu.map('i0 == i1 ? 2 : i0 == i1 + 1 ? -1 : 0', {}, { type: Float32Array, shape: [65, 65] });
    const expected = range(65).map((k) => 2 - 2 * Math.cos(((k + 1) * Math.PI) / 66));
    assertNear(await (await gpu.eigh(a, { vectors: false })).values.read(), expected);
  },

  async 'an FFT in one pass and in several'(gpu) {
    await checkTransform(gpu, 3, 360);
    await checkTransform(gpu, 1, 4096);
  },

  async 'an FFT down columns'(gpu) {
    const host = small(Float32Array, 2 * 5 * 60);
    const z = gpu.array(host).view(cl.complex64).reshape([5, 60]);
    assertNear(await z.T.slice().fft({ axes: 0 }).T.read(), joined(rowsOf(host, 120).map(transform)));
  },

  async 'an FFT with prime radices'(gpu) {
    await checkTransform(gpu, 2, 2 * 17 * 19);
  },

  async "an FFT by Bluestein's method, in one pass and in several"(gpu) {
    await checkTransform(gpu, 2, 131);
    await checkTransform(gpu, 1, 1549);
  },

  async 'a real FFT of an even, an odd and a prime length, and in several passes'(gpu) {
    for (const length of [96, 45, 131]) await checkRealTransform(gpu, 3, length);
    await checkRealTransform(gpu, 1, 2 * 3375);
  },
};
