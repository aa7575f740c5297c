// Runs 3-D FFTs of volumes of many sizes, forward and back, and releases nothing. Each size needs plans, which are
// cached within limits, show in memoryInfo(), and go when they are asked to.
//
//   node examples/fft.js [divisor of the sizes]

const cl = require('opencl-napi');

const VOLUMES = [
  [206, 444, 444],
  [200, 420, 420],
  [181, 217, 181],
  [256, 256, 256],
];

/** Returns the error, by norm, of a transform and its inverse. */
async function thereAndBack(gpu, shape) {
  const volume = gpu.random(1).normal(cl.complex64, shape);
  const axes = [...shape.keys()];
  const spectrum = volume.fft({ axes });
  const back = spectrum.ifft({ axes, out: spectrum });
  const squares = await gpu.reduce('sum', 'pow(abs(back - volume), 2)', { back, volume });
  const error = Math.sqrt(squares / (2 * volume.length));
  if (!(error < 2e-6)) throw new Error(`the transform of ${shape.join(' x ')} is wrong by ${error}`);
  return error;
}

function held() {
  const { allocated, caches } = cl.memoryInfo();
  return `${caches.plans} plans of ${caches.planBytes} bytes, and ${Math.round(allocated.bytes / 2 ** 20)} MiB in all`;
}

async function main(divisor) {
  const gpu = cl.open();
  for (const volume of VOLUMES) {
    const shape = volume.map((size) => Math.ceil(size / divisor));
    console.log(`${shape.join(' x ')}: within ${(await thereAndBack(gpu, shape)).toExponential(1)}; ${held()}`);
  }
  cl.reclaim();
  console.log(`After reclaim(): ${held()}`);
}

module.exports = { thereAndBack };
if (require.main === module) main(Number(process.argv[2] ?? 1));
