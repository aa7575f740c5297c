// The transforms that the `transforms` suite times. `transform-peer.py` has the same ones.

const assert = require('node:assert/strict');

/** Returns the peer's job, which times `count` transforms of the last so many axes, each to its end. */
function transformJob(gpu, cl) {
  const inputs = new Map();
  return async (count, name, rank, ...sizes) => {
    const [shape, key] = [sizes.map(Number), [name, ...sizes].join()];
    if (!inputs.has(key)) inputs.set(key, gpu.random(1).uniform(name === 'rfft' ? Float32Array : cl.complex64, shape));
    const [x, axes] = [inputs.get(key), [...shape.keys()].slice(-rank)];
    const out = gpu.empty(cl.complex64, name === 'rfft' ? shape.with(-1, (shape.at(-1) >> 1) + 1) : shape);
    cl.finish(gpu.queue);
    const started = performance.now();
    for (let i = 0; i < count; i++) {
      x[name]({ axes, out });
      cl.finish(gpu.queue);
    }
    const elapsed = performance.now() - started;
    const mean = (await out.at(0)).re / axes.reduce((points, axis) => points * shape[axis], 1);
    assert.ok(Math.abs(mean - 0.5) < 0.05, `${key} gave ${mean}`);
    out.release();
    return elapsed * 1e6;
  };
}

module.exports = { transformJob };
