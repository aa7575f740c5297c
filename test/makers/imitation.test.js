// The imitations themselves, through the flat API. One that refused nothing would let every other test pass.

const { assert, cl, build, device, download, info, itWith, rig, upload, RW } = require('../support');
const { imitating, withLimits } = require('../support/limits');

const BUILD_FAILS = 'buildProgram CL_BUILD_PROGRAM_FAILURE';
const GPUS = {
  apple: {
    limits: { local: 32768, group: 256, argumentBytes: 4096, multiple: 32, align: 4096 },
    has: { doubles: false, subnormals: false, division: true, hostMemory: true },
    tooMuchLocal: 'createKernel CL_INVALID_KERNEL',
    tooManyItems: 'accepted',
  },
  amd: {
    limits: { local: 65536, group: 256, argumentBytes: 1024, multiple: 64, align: 256 },
    has: { doubles: true, subnormals: true, division: true, hostMemory: false },
    tooMuchLocal: BUILD_FAILS,
    tooManyItems: 'enqueueNDRangeKernel CL_INVALID_GLOBAL_WORK_SIZE',
  },
  intel: {
    limits: { local: 65536, group: 512, argumentBytes: 2048, multiple: 64, align: 128 },
    has: { doubles: false, subnormals: true, division: false, hostMemory: true },
    tooMuchLocal: 'buildProgram CL_OUT_OF_RESOURCES',
    tooManyItems: 'accepted',
  },
  minimum: {
    limits: { local: 32768, group: 1, argumentBytes: 1024, multiple: 1, align: 128 },
    has: { doubles: false, subnormals: false, division: false, hostMemory: false },
    tooMuchLocal: 'enqueueNDRangeKernel CL_OUT_OF_RESOURCES',
    tooManyItems: 'enqueueNDRangeKernel CL_INVALID_GLOBAL_WORK_SIZE',
  },
};

function reports({ limits, has }) {
  const { context, queue, scale } = rig();
  assert.equal(info(cl.DEVICE_TYPE), cl.DEVICE_TYPE_GPU);
  assert.deepEqual(cl.getDeviceIDs(info(cl.DEVICE_PLATFORM), cl.DEVICE_TYPE_GPU), [device()]);
  assert.deepEqual(limits, {
    local: info(cl.DEVICE_LOCAL_MEM_SIZE),
    group: info(cl.DEVICE_MAX_WORK_GROUP_SIZE),
    argumentBytes: info(cl.DEVICE_MAX_PARAMETER_SIZE),
    multiple: cl.getKernelWorkGroupInfo(scale, device(), cl.KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
    align: info(cl.DEVICE_MEM_BASE_ADDR_ALIGN) / 8,
  });
  assert.deepEqual(has, {
    doubles: info(cl.DEVICE_EXTENSIONS).includes('cl_khr_fp64'),
    subnormals: (info(cl.DEVICE_SINGLE_FP_CONFIG) & cl.FP_DENORM) !== 0,
    division: (info(cl.DEVICE_SINGLE_FP_CONFIG) & cl.FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) !== 0,
    hostMemory: info(cl.DEVICE_HOST_UNIFIED_MEMORY),
  });
  const least = upload(context, Float32Array.of(2 ** -126));
  cl.setKernelArg(scale, 0, 'float*', least);
  cl.setKernelArg(scale, 1, 'float', 0.5);
  cl.enqueueNDRangeKernel(queue, scale, 1, null, [1]);
  assert.deepEqual(download(queue, least, Float32Array), [has.subnormals ? 2 ** -127 : 0]);
}

function refuses({ limits, has, tooMuchLocal, tooManyItems, BUILD_FAILS }) {
  const { context, queue } = rig();
  const buffer = cl.createBuffer(context, RW, 8192);
  const outcome = (work) => {
    try {
      work();
      return 'accepted';
    } catch (error) {
      return `${error.message.split(':')[0]} ${error.code}`;
    }
  };
  const launch = (body, global = 1, local = 1) =>
    outcome(() => {
      const kernel = cl.createKernel(build(context, `kernel void f(global int* x) { ${body} }`), 'f');
      cl.setKernelArg(kernel, 0, 'int*', buffer);
      cl.enqueueNDRangeKernel(queue, kernel, 1, null, [global], [local]);
    });
  const withLocal = (bytes) => launch(`local volatile char a[${bytes}]; a[x[0]] = 1; x[1] = a[x[2]];`);
  assert.deepEqual([withLocal(limits.local), withLocal(limits.local + 4)], ['accepted', tooMuchLocal]);

  const [fits, tooLarge] = [1, 2].map((times) => launch('', 2 * limits.group, times * limits.group));
  assert.deepEqual([fits, tooLarge], ['accepted', 'enqueueNDRangeKernel CL_INVALID_WORK_GROUP_SIZE']);
  assert.deepEqual([launch('', 2 ** 32 - 1), launch('', 2 ** 32, limits.group)], ['accepted', tooManyItems]);
  assert.equal(launch('double a = x[0];'), has.doubles ? 'accepted' : BUILD_FAILS);

  const vectors = Array.from({ length: limits.argumentBytes / 64 }, (_, at) => `int16 a${at}`).join();
  const struct = `typedef struct { long a[${limits.argumentBytes / 8 - 1}]; } S; kernel void f(global int* x, S s`;
  for (const start of [`kernel void f(${vectors}`, struct]) {
    const outcomes = [') {}', ', char more) {}'].map((end) => outcome(() => build(context, start + end)));
    assert.deepEqual(outcomes, ['accepted', BUILD_FAILS]);
  }

  const from = (origin) => outcome(() => cl.createSubBuffer(buffer, RW, origin, 4));
  assert.deepEqual(
    [from(limits.align), from(limits.align / 2)],
    ['accepted', 'createSubBuffer CL_MISALIGNED_SUB_BUFFER_OFFSET'],
  );
}

for (const [name, gpu] of Object.entries(GPUS)) {
  describe(`the imitation '${name}'`, () => {
    itWith(imitating, 'reports its limits, and treats subnormals as it says', () => {
      withLimits(reports, { LAYER_IMITATE: name }, { data: gpu });
    });

    itWith(
      [...imitating, "a true size of a kernel's local memory"],
      'takes all that they allow, and refuses more at the step where the driver does',
      () => {
        withLimits(refuses, { LAYER_IMITATE: name, LAYER_DRY: '1' }, { data: { ...gpu, BUILD_FAILS } });
      },
    );
  });
}
