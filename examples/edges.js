// Equalises the histogram of a faint image and finds its edges with a Sobel filter, with no kernel.
//
//   node examples/edges.js [side]

const assert = require('node:assert/strict');
const cl = require('opencl-napi');

/** Spreads the grey levels so that each is about as common as any other. */
function equalise(gpu, image) {
  const atMost = gpu.reduce('sum', '1', { image }, { by: 'image', length: 256 }).scan();
  return gpu.map('atMost[image] * 255 / n', { atMost, image, n: image.length }, { type: Uint8Array });
}

/** The strength of the edge at each pixel that has eight neighbours. */
function sobel(gpu, u) {
  const across =
    'u[i0][i1 + 2] + 2 * u[i0 + 1][i1 + 2] + u[i0 + 2][i1 + 2] - u[i0][i1] - 2 * u[i0 + 1][i1] - u[i0 + 2][i1]';
  const down =
    'u[i0 + 2][i1] + 2 * u[i0 + 2][i1 + 1] + u[i0 + 2][i1 + 2] - u[i0][i1] - 2 * u[i0][i1 + 1] - u[i0][i1 + 2]';
  const shape = u.shape.map((size) => size - 2);
  return gpu.map(`hypot((float)(${across}), (float)(${down}))`, { u }, { shape, type: Float32Array });
}

async function main(side) {
  const gpu = cl.open();
  // The right half is one level brighter than the left, so the two become 127 and 255.
  const image = gpu.map('100 + (2 * i1 >= side)', { side }, { shape: [side, side], type: Uint8Array });
  const edges = sobel(gpu, equalise(gpu, image));

  const columns = await edges.mean({ axis: 0 }).read();
  const isBeside = (column) => column === side / 2 - 2 || column === side / 2 - 1;
  columns.forEach((mean, column) => assert.equal(Math.round(mean), isBeside(column) ? 4 * (255 - 127) : 0));
  console.log(`The strongest edge is ${Math.round(await edges.max())}, at column ${(await edges.argmax()) + 1}`);
}

module.exports = { equalise, sobel };
if (require.main === module) cl.scope(() => main(2 * Math.ceil((process.argv[2] ?? 4096) / 2)));
