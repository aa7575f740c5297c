// A batch of Kalman filters, with no kernel. Each tracks a target's position and velocity in a plane, from noisy positions.
// The loop releases nothing: the arrays that it drops are reclaimed.
//
//   node examples/kalman.js [targets]

const assert = require('node:assert/strict');
const cl = require('opencl-napi');

const STEPS = 50;
const transposed = (x) => x.transpose([0, 2, 1]);

/** Predicts and updates the states `x` and their covariances `p`. The model moves by `f`, and measures by `h` with the noise `r`. */
function step(gpu, { f, h, r }, { x, p }, measured) {
  [x, p] = [gpu.matmul(f, x), gpu.matmul(gpu.matmul(f, p), f.T)];
  const hp = gpu.matmul(h, p);
  const gain = transposed(gpu.solve(gpu.map('seen + r', { seen: gpu.matmul(hp, h.T), r }), hp));
  const surprise = gpu.map('measured - expected', { measured, expected: gpu.matmul(h, x) });
  gpu.matmul(gain, surprise, { out: x, beta: 1 });
  gpu.matmul(gain, hp, { out: p, alpha: -1, beta: 1 });
  return { x, p };
}

async function main(targets) {
  const gpu = cl.open();
  const random = gpu.random(1);
  const matrix = (text, shape) => gpu.map(text, {}, { type: Float32Array, shape });
  const model = {
    f: matrix('i1 == i0 || i1 == i0 + 2', [4, 4]),
    h: matrix('i0 == i1', [2, 4]),
    r: gpu.eye(Float32Array, 2),
  };
  const velocity = random.normal(Float32Array, [targets, 2, 1]);
  let state = { x: matrix('0', [targets, 4, 1]), p: matrix('1000 * (i1 == i2)', [targets, 4, 4]) };
  for (let time = 1; time <= STEPS; time++) {
    const noise = random.normal(Float32Array, velocity.shape);
    state = step(gpu, model, state, gpu.map('velocity * time + noise', { velocity, time, noise }));
  }

  // The filter amounts to fitting a straight line, whose slope has this standard error.
  const known = Math.sqrt(12 / (STEPS ** 3 - STEPS));
  const claimed = Math.sqrt(await state.p.pick(0, 2).at(2));
  const actual = await gpu.map('found - velocity', { found: state.x.pick(null, [2]), velocity }).std();
  assert.ok(Math.abs(claimed / known - 1) < 0.01 && Math.abs(actual / known - 1) < 0.1);
  console.log(`The velocities are off by ${actual.toFixed(4)}, and the filters expect ${claimed.toFixed(4)}`);
}

module.exports = { step };
if (require.main === module) main(Number(process.argv[2] ?? 100_000));
