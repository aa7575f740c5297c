// Blurs an image with a large kernel, by multiplying their spectra.
//
//   node examples/convolve.js [side]

const cl = require('opencl-napi');

/** The whole convolution of two real arrays of one rank. Padding keeps it from wrapping round. */
function convolve(gpu, a, b) {
  const sizes = a.shape.map((size, axis) => size + b.shape[axis] - 1);
  return gpu.map('x * y', { x: a.rfft({ sizes }), y: b.rfft({ sizes }) }).irfft({ sizes });
}

async function main(side) {
  const gpu = cl.open();
  const image = gpu.zeros(Float32Array, [side, side]);
  image.pick(10, 20).fill(1000);
  const disc = gpu.map('hypot(i0 - 12.0f, i1 - 12.0f) <= 12', {}, { shape: [25, 25], type: Float32Array });
  const blurred = convolve(gpu, image, gpu.map('disc / area', { disc, area: await disc.sum() }));
  const lit = await gpu.reduce('sum', 'blurred > 1', { blurred });
  console.log(`One bright pixel became ${lit} of ${(await blurred.at(22, 32)).toFixed(3)}`);
}

main(Number(process.argv[2] ?? 1000));
