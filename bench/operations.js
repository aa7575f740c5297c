// The array operations that the `arrays` suite times, on the device and in plain JavaScript.

const assert = require('node:assert/strict');

/** Each is given two arrays of uniform floats, and returns a number or an array. */
const onDevice = (gpu, random = gpu.random(1)) => ({
  copy: (x, y, spare) => (spare.set(x), spare.subarray()),
  map: (x, y) => gpu.map('a * x + y', { a: 2, x, y }),
  sum: (x) => x.sum(),
  dot: (x, y) => x.dot(y),
  scan: (x) => x.scan(),
  filter: (x) => x.filter('x > 0.5f'),
  uniform: (x) => random.uniform(Float32Array, x.length),
  sort: (x) => x.slice().sort(),
});

const plain = {
  copy: (x, y, spare) => (spare.set(x), spare),
  map(x, y) {
    const out = new Float32Array(x.length);
    for (let i = 0; i < x.length; i++) out[i] = 2 * x[i] + y[i];
    return out;
  },
  sum(x) {
    let total = 0;
    for (let i = 0; i < x.length; i++) total += x[i];
    return total;
  },
  dot(x, y) {
    let total = 0;
    for (let i = 0; i < x.length; i++) total += x[i] * y[i];
    return total;
  },
  scan(x) {
    const out = new Float32Array(x.length);
    for (let i = 0, total = 0; i < x.length; i++) out[i] = total += x[i];
    return out;
  },
  filter(x) {
    let count = 0;
    const out = new Float32Array(x.length);
    for (let i = 0; i < x.length; i++) if (x[i] > 0.5) out[count++] = x[i];
    return out.subarray(0, count);
  },
  uniform({ length }) {
    const out = new Float32Array(length);
    for (let i = 0; i < length; i++) out[i] = Math.random();
    return out;
  },
  sort: (x) => x.slice().sort(),
};

/** What a result, or the last element of one, must be near, for `n` uniform floats. */
const EXPECTED = { sum: (n) => n / 2, dot: (n) => n / 4, scan: (n) => n / 2, sort: () => 1 };

function check(name, length, value, resultLength) {
  if (name in EXPECTED) assert.ok(Math.abs(value / EXPECTED[name](length) - 1) < 0.1, `${name} gave ${value}`);
  else assert.ok(value >= 0 && value <= 3, `${name} gave ${value}`);
  if (name === 'filter') assert.ok(Math.abs(resultLength / length - 0.5) < 0.1);
}

/** Returns the peer's job, which times `count` runs of an operation, each to its end. */
function operationJob(gpu, cl) {
  const inputs = new Map();
  let operations;
  return async (count, name, length, where = 'device') => {
    operations ??= onDevice(gpu);
    const key = `${length} ${where}`;
    if (!inputs.has(key)) {
      const arrays = [1, 2, 3].map((seed) => gpu.random(seed).uniform(Float32Array, Number(length)));
      inputs.set(key, where === 'device' ? arrays : arrays.map((array) => array.readSync()));
    }
    const [arrays, run] = [inputs.get(key), (where === 'device' ? operations : plain)[name]];
    cl.finish(gpu.queue);
    let result;
    const started = performance.now();
    for (let i = 0; i < count; i++) {
      result?.release?.();
      result = await run(...arrays);
      if (result.release) cl.finish(gpu.queue);
    }
    const elapsed = performance.now() - started;
    check(name, Number(length), result.length ? await result.at(-1) : result, result.length);
    result.release?.();
    return elapsed * 1e6;
  };
}

module.exports = { operationJob, NAMES: Object.keys(plain) };
