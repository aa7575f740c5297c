// Quotients of floats, which OpenCL lets a device round wrongly unless the build asks otherwise.

const { assert, build, cl, device, itWith, opened } = require('../support');

const OPTION = '-cl-fp32-correctly-rounded-divide-sqrt';
const isOffered = (cl.getDeviceInfo(device(), cl.DEVICE_SINGLE_FP_CONFIG) & cl.FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) !== 0;

const SOURCE = `kernel void divide(global float* out, global const float* x, global const float* d) {
  size_t i = get_global_id(0);
  out[i] = floor(x[i] / d[i]);
}`;

const hasOption = (program) => cl.getProgramBuildInfo(program, device(), cl.PROGRAM_BUILD_OPTIONS).includes(OPTION);

describe('division of floats', () => {
  it(
    'is asked to be correctly rounded where the device offers it, except with relaxed maths and in the flat API',
    opened((gpu) => {
      const isAsked = (options) =>
        hasOption(cl.getKernelInfo(gpu.compileSync(SOURCE, { options }).kernels.divide.kernel, cl.KERNEL_PROGRAM));
      assert.equal(isAsked(''), isOffered);
      assert.equal(isAsked('-cl-mad-enable'), isOffered);
      assert.equal(isAsked('-w -cl-fast-relaxed-math'), false);
      assert.equal(isAsked('-cl-unsafe-math-optimizations -w'), false);
      assert.equal(hasOption(build(gpu.context, SOURCE)), false);
    }),
  );

  itWith(
    { name: 'correctly rounded division', missing: !isOffered },
    'gives whole quotients exactly, in a kernel and in an expression',
    opened((gpu) => {
      const divisors = Float32Array.from({ length: 4096 }, (_, at) => at + 1);
      const d = gpu.array(divisors);
      const out = gpu.zeros(Float32Array, divisors.length);
      for (const quotient of [1, 3, 33]) {
        const x = gpu.array(divisors.map((divisor) => divisor * quotient));
        const expected = new Float32Array(divisors.length).fill(quotient);
        gpu.compileSync(SOURCE).kernels.divide({ global: divisors.length }, out, x, d);
        assert.deepEqual(out.readSync(), expected);
        assert.deepEqual(gpu.map('floor(x / d)', { x, d }).readSync(), expected);
        assert.deepEqual(gpu.map('x / d', { x, d }).readSync(), expected);
      }
    }),
  );
});
