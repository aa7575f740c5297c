const cl = require('opencl-napi');

const SOURCE = `kernel void grind(global float* x, uint rounds) {
  float a = x[get_global_id(0)];
  for (uint i = 0; i < rounds; i++) a = a * 0.999f + 1.0f;
  x[get_global_id(0)] = a;
}`;
const KERNEL_MS = 300;

/** Returns a function that starts a kernel of about 300 ms, on one compute unit or, if `isWide`, on every one. */
async function longKernel(gpu, stream) {
  const { grind } = gpu.compileSync(SOURCE).kernels;
  const units = cl.getDeviceInfo(gpu.device, cl.DEVICE_MAX_COMPUTE_UNITS);
  const x = stream.zeros(Float32Array, units);
  const launch = (isWide, rounds) => {
    grind({ global: isWide ? units : 1, local: 1, stream }, x, rounds);
    cl.flush(stream.queue);
  };
  // A driver may build a kernel again for each shape of launch.
  for (const isWide of [true, false]) launch(isWide, 1);
  await stream.finish();
  const trial = 1e7;
  const { rows } = await gpu.profile(() => launch(false, trial));
  const rounds = Math.min(Math.ceil((trial * KERNEL_MS) / rows[0].ms), 2 ** 32 - 1);
  return (isWide) => launch(isWide, rounds);
}

module.exports = { longKernel };
