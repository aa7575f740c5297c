// The operations on shapes that the `shapes` suite times. `shape-peer.py` has the same ones.

const assert = require('node:assert/strict');

const BINS = 1000;
const STENCIL = 'u[i0][i1 + 1] + u[i0 + 2][i1 + 1] + u[i0 + 1][i1] + u[i0 + 1][i1 + 2] - 4 * u[i0 + 1][i1 + 1]';

/** Each gives a new array, with the mean that it must be near. The inputs are `side` squared uniform floats. */
function jobsFor(gpu, side, scoreCount) {
  const length = side * side;
  const x = gpu.random(1).uniform(Float32Array, length);
  const bits = gpu.random(2).uniform(Uint32Array, length);
  const [at, key] = [length, BINS].map((n) => gpu.map('bits % n', { bits, n }, { type: Int32Array }));
  bits.release();
  const [square, thin, spare] = [x.reshape([side, side]), x.reshape([-1, 4]), gpu.empty(Float32Array, length)];
  const [row, column] = [square.pick(0).slice(), square.pick(null, [0, 1]).slice()];
  const scores = gpu.random(3).uniform(Float32Array, [64, scoreCount]);
  const byKey = (values) => gpu.reduce('sum', values, { x, key }, { by: 'key', length: BINS });
  return {
    copy: [() => (spare.set(x), spare.subarray()), 0.5],
    transposed: [() => square.T.slice(), 0.5],
    'minus-row': [() => gpu.map('square - row', { square, row }), 0],
    'minus-column': [() => gpu.map('square - column', { square, column }), 0],
    'sum-0': [() => square.sum({ axis: 0 }), side / 2],
    'sum-1': [() => square.sum({ axis: 1 }), side / 2],
    'argmax-0': [() => square.argmax({ axis: 0 }), side / 2],
    'argmax-1': [() => square.argmax({ axis: 1 }), side / 2],
    'thin-sum-0': [() => thin.sum({ axis: 0 }), length / 8],
    'thin-sum-1': [() => thin.sum({ axis: 1 }), 2],
    'thin-argmax-0': [() => thin.argmax({ axis: 0 })],
    'thin-argmax-1': [() => thin.argmax({ axis: 1 }), 1.5],
    stencil: [() => gpu.map(STENCIL, { u: square }, { shape: [side - 2, side - 2] }), 0],
    gather: [() => gpu.map('x[at]', { x, at }), 0.5],
    counts: [() => byKey('1'), length / BINS],
    'sums-by-key': [() => byKey('x'), length / BINS / 2],
    'top-10': [
      () => {
        const { values, indices } = scores.topk(10);
        indices.release();
        return values;
      },
      1,
    ],
  };
}

/** Returns the peer's job, which times `count` runs of an operation, each to its end. */
function shapeJob(gpu, cl) {
  const jobs = new Map();
  return async (count, name, side, scoreCount) => {
    if (!jobs.has(side)) jobs.set(side, jobsFor(gpu, Number(side), Number(scoreCount)));
    const [run, expected] = jobs.get(side)[name];
    cl.finish(gpu.queue);
    let result;
    const started = performance.now();
    for (let i = 0; i < count; i++) {
      result?.release();
      result = run();
      cl.finish(gpu.queue);
    }
    const elapsed = performance.now() - started;
    const mean = await result.mean();
    if (expected !== undefined) assert.ok(Math.abs(mean - expected) < 0.1 * (expected || 1), `${name} gave ${mean}`);
    result.release();
    return elapsed * 1e6;
  };
}

module.exports = { shapeJob };
