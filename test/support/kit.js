// What tests build with, in the test process and in its children alike.

const assert = require('node:assert/strict');
const v8 = require('node:v8');
const vm = require('node:vm');
const cl = require('opencl-napi');

const MIB = 2 ** 20;
const RW = cl.MEM_READ_WRITE;

const SOURCE = `
kernel void scale(global float* x, float k) { x[get_global_id(0)] *= k; }
kernel void add(global const int* from, global int* to) { to[get_global_id(0)] += from[get_global_id(0)]; }
kernel void spin(global float* x, uint rounds) {
  float a = x[0];
  for (uint i = 0; i < rounds; i++) a = a * 0.999f + 1.0f;
  x[0] = a;
}`;

let chosen;

/** The device under test: the best one, or the one that OPENCL_NAPI_DEVICE names. */
function device() {
  if (chosen) return chosen;
  const wanted = process.env.OPENCL_NAPI_DEVICE?.toLowerCase() ?? '';
  const platforms = cl
    .getPlatformIDs()
    .filter((it) => cl.getPlatformInfo(it, cl.PLATFORM_NAME).toLowerCase().includes(wanted));
  return (chosen = platforms.length === 1 ? cl.getDeviceIDs(platforms[0])[0] : cl.scope(() => cl.open().device));
}

const info = (name) => cl.getDeviceInfo(device(), name);
const platformName = () => cl.getPlatformInfo(info(cl.DEVICE_PLATFORM), cl.PLATFORM_NAME);
// Wine's OpenCL library has only the functions of 1.2, whatever the driver behind it says.
const IS_WINE = process.env.TEST_WINE === '1';
const version = () => Math.min(info(cl.DEVICE_VERSION).split(' ')[1], IS_WINE ? 1.2 : Infinity);

const poclMajor = () =>
  Number(/PoCL (\d+)\./.exec(cl.getPlatformInfo(info(cl.DEVICE_PLATFORM), cl.PLATFORM_VERSION))?.[1] ?? 0);

const FEATURES = {
  'OpenCL 2.0': () => version() >= 2,
  'OpenCL 2.1': () => version() >= 2.1,
  'OpenCL 3.0': () => version() >= 3,
  'callbacks from the driver': () => !IS_WINE,
  images: () => info(cl.DEVICE_IMAGE_SUPPORT),
  doubles: () => info(cl.DEVICE_DOUBLE_FP_CONFIG) !== 0,
  'subnormal floats': () => (info(cl.DEVICE_SINGLE_FP_CONFIG) & cl.FP_DENORM) !== 0,
  // Oclgrind interprets each work-item.
  'the speed for millions of elements': () => platformName() !== 'Oclgrind',
  // Oclgrind gives -0.
  'a sign of 0 that is 0': () => platformName() !== 'Oclgrind',
  SVM: () => version() >= 2 && info(cl.DEVICE_SVM_CAPABILITIES) !== 0,
  pipes: () => version() >= 2 && info(cl.DEVICE_MAX_PIPE_ARGS) > 0,
  'SPIR-V': () => version() >= 2.1 && info(cl.DEVICE_IL_VERSION).includes('SPIR-V'),
  'sub-groups': () => version() >= 2.1 && info(cl.DEVICE_MAX_NUM_SUB_GROUPS) > 0,
  'on-device queues': () => version() >= 2 && info(cl.DEVICE_MAX_ON_DEVICE_QUEUES) > 0,
  'a host timer': () =>
    version() >= 2.1 && cl.getPlatformInfo(info(cl.DEVICE_PLATFORM), cl.PLATFORM_HOST_TIMER_RESOLUTION) > 0,
  'sub-devices': () =>
    info(cl.DEVICE_PARTITION_PROPERTIES).includes(cl.DEVICE_PARTITION_EQUALLY) && info(cl.DEVICE_MAX_COMPUTE_UNITS) > 1,
  'built-in kernels': () => info(cl.DEVICE_BUILT_IN_KERNELS).includes('pocl.add.i8'),
  'buffers over 4 GiB': () => info(cl.DEVICE_MAX_MEM_ALLOC_SIZE) > 4100 * MIB,
  'a GiB of memory': () => info(cl.DEVICE_GLOBAL_MEM_SIZE) >= 1024 * MIB,
  // Oclgrind runs a command on the thread that flushes or waits for it.
  'commands that run in the background': () => platformName() !== 'Oclgrind',
  // Oclgrind can crash if a context is used during a build, so the library waits for each.
  'builds that run in the background': () => platformName() !== 'Oclgrind',
  'parents that outlive their last release': () => /Portable|NVIDIA/.test(platformName()),
  // Oclgrind's linker ends the process.
  'a linker that reports duplicate symbols': () => platformName() !== 'Oclgrind',
  // Elsewhere the library takes an event for each, and waits for it.
  'blocking writes that are known to wait': () => /Portable|NVIDIA/.test(platformName()),
  'buffers after SVM in one argument': () => !/NVIDIA/.test(platformName()),
  'warnings in the log of a good build': () => platformName() !== 'rusticl',
  'true times for commands': () => platformName() !== 'rusticl',
  // llvmpipe ends a work-item's loops after 65,535 rounds.
  'long loops': () => platformName() !== 'rusticl',
  // Rusticl 22.3 takes their origins and regions for bytes, so they are refused.
  'commands on 1D buffer images': () => platformName() !== 'rusticl' || parseInt(info(cl.DRIVER_VERSION)) >= 25,
  'maps that need no wait': () => /Portable/.test(platformName()),
  'unmaps ahead of their maps': () => platformName() !== 'rusticl',
  // llvmpipe takes about 90 ms to make a buffer of 64 MiB.
  'buffers that cost nothing until they are used': () => platformName() !== 'rusticl',
  // PoCL 7 destroys a buffer later, on a thread of its own, which a loop on a busy machine outruns.
  'buffers that are freed within their release': () => poclMajor() < 7,
  'views that go to a kernel without a copy': () => platformName() !== 'Oclgrind',
  // On Oclgrind each array has its exact size.
  'a pool that rounds sizes up': () => platformName() !== 'Oclgrind',
  // PoCL 5 gives 0.
  "a count of a kernel's most sub-groups": () => poclMajor() !== 5,
  // PoCL 5 gives 0 for what a kernel declares.
  "a true size of a kernel's local memory": () => poclMajor() !== 5,
  // Only a test gives PoCL that form. It is right on 5.0 with -cl-opt-disable, and on 7.1 with POCL_WORK_GROUP_METHOD=cbs.
  "a compiler for the sort's form for a GPU": () => ![5, 7].includes(poclMajor()),
  'a compiler for imitated tensor cores': () => poclMajor() !== 5,
  // Rusticl 22.3 allows a kernel 32 items to a group, so the operations fall back to their form for a CPU.
  'kernels in the form for a GPU': () => platformName() !== 'rusticl' && info(cl.DEVICE_MAX_WORK_GROUP_SIZE) >= 64,
  'images over host memory with gaps': () => platformName() !== 'Oclgrind',
  'images over host memory with gaps between slices': () => !/Oclgrind|NVIDIA/.test(platformName()),
  // Whether a command that is merely enqueued after a failed one fails too is left to the driver.
  'failures that spread along a queue': () => /Portable|NVIDIA/.test(platformName()),
  "the host's memory": () => info(cl.DEVICE_HOST_UNIFIED_MEMORY),
  'user events by the thousand': () => !/NVIDIA/.test(platformName()),
  'queues that reorder': () => /Portable|Intel/.test(platformName()),
};

const has = (feature) => FEATURES[feature]();

/** A context, a queue, and a built program with its three kernels. */
function rig(properties = 0) {
  const context = cl.createContext(null, [device()]);
  const queue = cl.createCommandQueue(context, device(), properties);
  const program = build(context, SOURCE);
  const [scale, add, spin] = ['scale', 'add', 'spin'].map((name) => cl.createKernel(program, name));
  return { context, queue, program, scale, add, spin };
}

function build(context, source, options) {
  const program = cl.createProgramWithSource(context, source);
  cl.buildProgram(program, null, options);
  return program;
}

const upload = (context, data) => cl.createBuffer(context, RW | cl.MEM_COPY_HOST_PTR, data.byteLength, data);

function download(queue, buffer, Type, length = cl.getMemObjectInfo(buffer, cl.MEM_SIZE) / Type.BYTES_PER_ELEMENT) {
  const data = new Type(length);
  cl.enqueueReadBuffer(queue, buffer, true, 0, data.byteLength, data);
  return [...data];
}

/** Starts a kernel that runs for roughly `ms` on one core, and returns its event. */
function spinFor({ context, queue, spin }, ms, waitList) {
  const cell = upload(context, new Float32Array(1));
  cl.setKernelArg(spin, 0, 'float*', cell);
  cl.setKernelArg(spin, 1, 'uint', Math.min(ms * 400_000, 2 ** 32 - 1));
  const event = cl.enqueueNDRangeKernel(queue, spin, 1, null, [1], null, waitList, true);
  cl.flush(queue);
  // The cell is left to the collector: NVIDIA's release of a buffer in use waits for the kernel.
  return event;
}

/** Enqueues a read and returns at once. NVIDIA makes the caller wait for it, unless it is held up at first. */
function readLater({ context, queue }, buffer, host) {
  const gate = cl.createUserEvent(context);
  cl.enqueueReadBuffer(queue, buffer, false, 0, host.byteLength, host, [gate]);
  cl.setUserEventStatus(gate, cl.COMPLETE);
  gate.release();
}

/** One maker for each counted kind that the device has. */
function makers({ context, program }) {
  return {
    event: () => cl.createUserEvent(context),
    kernel: () => cl.createKernel(program, 'scale'),
    program: () => cl.createProgramWithSource(context, SOURCE),
    ...(has('images') && { sampler: () => cl.createSampler(context, false, cl.ADDRESS_NONE, cl.FILTER_NEAREST) }),
    mem: () => cl.createBuffer(context, RW, 256),
    ...(has('SVM') && { svm: () => cl.SVMAlloc(context, RW, 256) }),
    queue: () => cl.createCommandQueue(context, device()),
    context: () => cl.createContext(null, [device()]),
    ...(has('sub-devices') && { device: () => subDevices()[0] }),
  };
}

const subDevices = () => cl.createSubDevices(device(), [cl.DEVICE_PARTITION_BY_COUNTS, 1]);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Resolves once every callback that the driver has made so far has run, since they are delivered in order. */
async function delivered(context) {
  const last = cl.createUserEvent(context);
  cl.setUserEventStatus(last, cl.COMPLETE);
  await new Promise((resolve) => cl.setEventCallback(last, cl.COMPLETE, resolve));
  last.release();
}

/** Fills V8's heap with about this many MiB of small live objects, which makes a full collection slow. */
function fillHeap(mib) {
  globalThis.ballast = Array.from({ length: 5 * mib }, () =>
    Array.from({ length: 4000 }, (_, i) => ({ i, j: i, k: i })),
  );
}

/** Under the test layer, starts a launch that runs until the returned function is called. */
function stall(parts) {
  process.env.LAYER_HOLD = 'clEnqueueNDRangeKernel';
  spinFor(parts, 0).release();
  return () => void (process.env.LAYER_HOLD = '');
}

let gc;

/** A full collection that the library knows nothing of. */
function collectNow() {
  if (!gc && !globalThis.Bun) v8.setFlagsFromString('--expose-gc');
  gc ??= globalThis.Bun ? () => globalThis.Bun.gc(true) : vm.runInNewContext('gc');
  gc();
}

/** Such collections, and time for the finalizers. */
async function collect() {
  for (let round = 0; round < 3; round++) {
    await sleep(1);
    collectNow();
  }
  await sleep(5);
}

/** Reclaims until something is true, since commands may still be running. The event loop never turns. */
function reclaimUntil(condition) {
  for (const deadline = Date.now() + 120_000; !condition(); cl.reclaim())
    assert.ok(Date.now() < deadline, `never came true: ${condition}`);
}

/** Waits for something that must come true, and fails if it takes very long. */
async function eventually(condition, between = () => sleep(10)) {
  for (const deadline = Date.now() + 20_000; !condition(); await between()) {
    assert.ok(Date.now() < deadline, `never came true: ${condition}`);
  }
}

function throwsCode(action, code, message = /./) {
  assert.throws(action, { name: 'OpenCLError', code: `CL_${code}`, status: cl[code], message });
}

module.exports = {
  ...{ assert, cl, MIB, RW, SOURCE, device, info, platformName, version, has, rig, build, upload, download },
  ...{ spinFor, readLater, makers, subDevices, sleep, fillHeap, stall, delivered, throwsCode },
  ...{ collect, collectNow, eventually, reclaimUntil },
};
