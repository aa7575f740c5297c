// Finds the centres of clusters, with no kernel, and checks them against those that the points were scattered round.
//
//   node examples/k-means.js [points]

const assert = require('node:assert/strict');
const cl = require('opencl-napi');

/** One step: each point goes to its nearest centre, and each centre to the mean of its points. */
function improve(gpu, points, centres) {
  const [k, d] = centres.shape;
  const distances = gpu.reduce('sum', 'pown(p - centres, 2)', { p: points.reshape([-1, 1, d]), centres }, { axis: 2 });
  const label = distances.argmin({ axis: 1, keepDims: true });
  const sums = gpu.reduce('sum', 'points', { points, label, d }, { by: 'label * d + i1', length: [k, d] });
  const counts = gpu.reduce('sum', '1', { label }, { by: 'label', length: [k, 1] });
  return gpu.map('counts ? sums / counts : centres', { sums, counts, centres });
}

async function main(count) {
  const gpu = cl.open();
  const truth = Float32Array.of(0, 0, 0, 9, 0, 1, 0, 9, 2, 9, 9, 3);
  const noise = gpu.random(1).normal(Float32Array, [count, 3]);
  const points = gpu.map('truth[i0 % 4][i1] + noise', { truth: gpu.array(truth, [4, 3]), noise });

  let centres = points.pick([0, 4]);
  for (let step = 0; step < 10; step++) centres = improve(gpu, points, centres);

  const found = await centres.read();
  found.forEach((value, at) => assert.ok(Math.abs(value - truth[at]) < 10 / Math.sqrt(count)));
  console.log(`The centres of ${count} points are at ${Array.from(found, (value) => value.toFixed(2)).join(' ')}`);
}

module.exports = { improve };
if (require.main === module) cl.scope(() => main(Number(process.argv[2] ?? 1_000_000)));
