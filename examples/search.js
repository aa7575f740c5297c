// Finds the embeddings that are nearest to each of some queries, by the cosine of their angle.
//
//   node examples/search.js [items]

const cl = require('opencl-napi');

/** Scales each row to a length of 1, so that a product of two rows is their cosine. */
function normalised(gpu, x) {
  const squares = gpu.reduce('sum', 'x * x', { x }, { axis: 1, keepDims: true });
  return gpu.map('x / sqrt(squares)', { x, squares });
}

/** `items` is normalised already. */
const nearest = (gpu, items, queries, k) => gpu.matmul(normalised(gpu, queries), items.T).topk(k);

async function main(count) {
  const gpu = cl.open();
  const random = gpu.random(1);
  const items = normalised(gpu, random.normal(Float32Array, [count, 384]));
  const queries = gpu.map('x + noise / 20', { x: items.pick([0, 4]), noise: random.normal(Float32Array, [4, 384]) });
  const { values, indices } = nearest(gpu, items, queries, 3);
  for (let query = 0; query < 4; query++) {
    const [found, cosine] = [await indices.pick(query).read(), await values.at(query, 0)];
    console.log(`Query ${query} is nearest to ${found.join(', ')}; the best cosine is ${cosine.toFixed(2)}`);
  }
}

main(Number(process.argv[2] ?? 100_000));
