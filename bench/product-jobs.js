// The matrix products that the `products` suite times. `product-peer.py` has the same ones.

const assert = require('node:assert/strict');

/** `x` has a row for each sample. */
function covariance(gpu, x) {
  const centred = gpu.map('x - mean', { x, mean: x.mean({ axis: 0 }) });
  return gpu.matmul(centred.T, centred, { alpha: 1 / (x.shape[0] - 1) });
}

/** Each gives a function that makes a result, with the value that its first element must be near. */
function jobsFor(gpu, cl) {
  const random = gpu.random(1);
  const uniform = (Type, ...shape) => random.uniform(Type, shape);
  return {
    product(Type, m, n, k) {
      const [a, b] = [uniform(Type, m, k), uniform(Type, k, n)];
      return [() => gpu.matmul(a, b), k / 4];
    },
    vector(Type, m, n, k) {
      const [a, b] = [uniform(Type, m, k), uniform(Type, k)];
      return [() => gpu.matmul(a, b), k / 4];
    },
    copy(Type, m, n, k) {
      const a = gpu.zeros(Type, [m, k]).fill(1);
      return [() => a.slice(), 1];
    },
    symmetric(Type, m, n, k) {
      const x = uniform(Type, k, n);
      return [() => gpu.matmul(x.T, x), k / 3];
    },
    covariance(Type, m, n, k) {
      const host = uniform(Type, k, n).readSync();
      return [() => cl.scope(() => covariance(gpu, gpu.array(host, [k, n])).readSync()), 1 / 12];
    },
  };
}

/** Returns the peer's job, which times `count` runs of a product, each to its end. */
function productJob(gpu, cl) {
  const [jobs, made] = [jobsFor(gpu, cl), new Map()];
  return async (count, name, bits, ...sizes) => {
    const key = [name, bits, ...sizes].join();
    if (!made.has(key)) made.set(key, jobs[name](globalThis[`Float${bits}Array`], ...sizes.map(Number)));
    const [run, expected] = made.get(key);
    cl.finish(gpu.queue);
    let result;
    const started = performance.now();
    for (let i = 0; i < count; i++) {
      result?.release?.();
      result = run();
      cl.finish(gpu.queue);
    }
    const elapsed = performance.now() - started;
    const first = await result.at(0);
    assert.ok(Math.abs(first / expected - 1) < 0.2, `${key} gave ${first}`);
    result.release?.();
    return elapsed * 1e6;
  };
}

module.exports = { productJob, covariance };
