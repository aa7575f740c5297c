const { assert, cl, SOURCE, opened } = require('../support');

const FIXED = 'kernel __attribute__((reqd_work_group_size(4, 1, 1))) void fixed(global float* x) { *x = 1; }';

describe("a newcomer's mistake is told its fix", () => {
  const mistakes = {
    'compile without await': [({ pending }) => pending.kernels, /write `await gpu\.compile/],
    'read without await': [
      ({ gpu, x }) => gpu.array(x.read(new Float32Array(0), 0)),
      /a promise, which needs an await/,
    ],
    'a local size that does not divide': [
      ({ scale, x }) => scale({ global: 10, local: 4 }, x, 1),
      /size \[4\] does not divide the global size \[10\]/,
    ],
    'a local size that is too large': [
      ({ scale, x }) => scale({ global: x.length, local: x.length }, x, 1),
      /1048576 work-items.*can have \d+/,
    ],
    'another local size than the required one': [({ fixed, x }) => fixed({ global: 8, local: 2 }, x), /is \[4, 1, 1\]/],
    'an array for its length': [({ scale, x }) => scale({ global: x }, x, 1), /such as x\.length/],
    'a misspelt global': [({ scale, x }) => scale({ globalSize: 1 }, x, 1), /has no "globalSize"; it takes global/],
    'a device array in the flat API': [({ scale, x }) => cl.setKernelArg(scale.kernel, 0, null, x), /its \.buffer/],
    'an event that was not asked for': [({ gpu }) => cl.waitForEvents([cl.enqueueBarrier(gpu.queue)]), /wantEvent/],
    'a constant with its prefix': [({ gpu }) => cl.createBuffer(gpu.context, cl.CL_MEM_READ_ONLY, 4), /no CL_ prefix/],
  };

  for (const [name, [make, advice]] of Object.entries(mistakes)) {
    it(
      name,
      opened(async (gpu) => {
        const pending = gpu.compile([SOURCE, FIXED]);
        const parts = { gpu, pending, x: gpu.zeros(Float32Array, 2 ** 20), ...(await pending).kernels };
        assert.throws(() => make(parts), advice);
      }),
    );
  }
});
