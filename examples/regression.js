// Principal components, and then a regression on them, with no kernel. Forty sensors measure three hidden causes.
//
//   node examples/regression.js [rows]

const assert = require('node:assert/strict');
const cl = require('opencl-napi');

/** Fits `y` to the first `k` principal components of `x`. */
async function fit(gpu, x, y, k) {
  const centred = gpu.map('x - mean', { x, mean: x.mean({ axis: 0 }) });
  const { values, vectors } = await gpu.eigh(gpu.matmul(centred.T, centred));
  const components = vectors.pick(null, [-k]); // the eigenvalues ascend
  const scores = gpu.matmul(centred, components);
  const { x: slopes } = await gpu.lstsq(scores, gpu.map('y - mean', { y, mean: await y.mean() }));
  const explained = (await values.pick([-k]).sum()) / (await values.sum());
  return { weights: gpu.matmul(components, slopes), explained };
}

async function main(rows) {
  const gpu = cl.open();
  const random = gpu.random(1);
  const [causes, mixing] = [random.normal(Float32Array, [rows, 3]), random.normal(Float32Array, [3, 40])];
  const noise = random.normal(Float32Array, [rows, 40]);
  const x = gpu.map('5 + mixed + 0.01 * noise', { mixed: gpu.matmul(causes, mixing), noise });
  const y = gpu.matmul(causes, gpu.array([2, -1, 0.5], Float32Array));

  const { weights, explained } = await fit(gpu, x, y, 3);
  const effects = await gpu.matmul(mixing, weights).toArray();
  assert.ok(explained > 0.999 && [2, -1, 0.5].every((known, at) => Math.abs(effects[at] - known) < 0.01));
  console.log(`3 components explain ${(100 * explained).toFixed(1)}% of the variance`);
  console.log(`The causes' effects are ${effects.map((it) => it.toFixed(2)).join(', ')}`);
}

module.exports = { fit };
if (require.main === module) cl.scope(() => main(Number(process.argv[2] ?? 100_000)));
