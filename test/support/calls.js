// A right call of every function, on fresh objects, for the tests that spoil one argument or one driver call.

const { cl, RW, SOURCE, device, info, has } = require('./kit');

const FORMAT = { channel_order: cl.RGBA, channel_data_type: cl.UNSIGNED_INT8 };
const SHAPE = { type: cl.MEM_OBJECT_IMAGE2D, width: 4, height: 4 };
const ignore = () => {};

/** Each entry gives the arguments. `built` is a built program of `context`, which the calls share. */
function callsIn(context, built) {
  const d = device();
  const p = info(cl.DEVICE_PLATFORM);
  const ctx = () => context.retain();
  const queue = () => cl.createCommandQueue(context, d);
  const buffer = () => cl.createBuffer(context, RW, 64);
  const image = () => (has('images') ? cl.createImage(context, RW, FORMAT, SHAPE) : buffer());
  const svm = () => (has('SVM') ? cl.SVMAlloc(context, RW, 64) : host());
  const sampler = () => cl.createSampler(context, false, cl.ADDRESS_NONE, cl.FILTER_NEAREST);
  const host = () => new Uint8Array(64);
  const event = () => cl.enqueueMarker(queue());
  const program = () => cl.createProgramWithSource(context, SOURCE);
  const kernel = () => {
    const made = cl.createKernel(built, 'scale');
    // Room for the largest launch that a spoilt size can ask for.
    cl.setKernelArg(made, 0, 'float*', cl.createBuffer(context, RW, 4096));
    cl.setKernelArg(made, 1, 'float', 1);
    return made;
  };
  const command = (...args) => [queue(), ...args, [event()], true];
  const rectangle = [[0, 0, 0], [0, 0, 0], [4, 2, 2], 0, 0, 0, 0];
  const part = [
    [0, 0],
    [2, 2],
  ];
  const counted = {
    Device: () => d,
    Context: () => cl.createContext(null, [d]),
    CommandQueue: queue,
    MemObject: buffer,
    Sampler: sampler,
    Program: program,
    Kernel: kernel,
    Event: event,
  };

  return {
    ...Object.fromEntries(
      Object.entries(counted).flatMap(([name, make]) =>
        ['retain', 'release'].map((verb) => [verb + name, () => [make()]]),
      ),
    ),
    ...Object.fromEntries(
      ['getPlatformIDs', 'unloadCompiler', 'referenceCounts', 'liveObjects', 'reclaim'].map((name) => [name, () => []]),
    ),
    ...Object.fromEntries(
      ['VERSION_MAJOR', 'VERSION_MINOR', 'VERSION_PATCH', 'MAKE_VERSION'].map((name) => [name, () => [1, 2, 3]]),
    ),
    ...Object.fromEntries(
      ['flush', 'finish', 'finishAsync', 'enqueueMarker', 'enqueueBarrier'].map((name) => [name, () => [queue()]]),
    ),
    ...Object.fromEntries(['getDeviceAndHostTimer', 'getHostTimer', 'memoryInfo'].map((name) => [name, () => [d]])),
    getPlatformInfo: () => [p, cl.PLATFORM_NAME],
    unloadPlatformCompiler: () => [p],
    getDeviceIDs: () => [p, cl.DEVICE_TYPE_ALL],
    getPlatformInfoBytes: () => [p, cl.PLATFORM_NAME],
    getDeviceInfoBytes: () => [d, cl.DEVICE_NAME],
    devices: () => [],
    getDeviceInfo: () => [d, cl.DEVICE_NAME],
    createSubDevices: () => [d, [cl.DEVICE_PARTITION_BY_COUNTS, 1]],
    createContext: () => [[cl.CONTEXT_PLATFORM, p], [d], ignore, 0],
    createContextFromType: () => [[cl.CONTEXT_PLATFORM, p], cl.DEVICE_TYPE_ALL, ignore, 0],
    getContextInfo: () => [ctx(), cl.CONTEXT_DEVICES],
    setContextDestructorCallback: () => [counted.Context(), ignore, 0],
    createCommandQueue: () => [ctx(), d, 0],
    createCommandQueueWithProperties: () => [ctx(), d, [cl.QUEUE_PROPERTIES, 0]],
    setDefaultDeviceCommandQueue: () => [ctx(), d, queue()],
    getCommandQueueInfo: () => [queue(), cl.QUEUE_CONTEXT],
    createBuffer: () => [ctx(), cl.MEM_USE_HOST_PTR, 64, host()],
    createBufferWithProperties: () => [ctx(), [], cl.MEM_COPY_HOST_PTR, 64, host()],
    createSubBuffer: () => [buffer(), RW, 0, 16],
    createImage: () => [ctx(), cl.MEM_COPY_HOST_PTR, FORMAT, SHAPE, host()],
    createImageWithProperties: () => [ctx(), [], RW, FORMAT, SHAPE, null],
    createImage2D: () => [ctx(), cl.MEM_COPY_HOST_PTR, FORMAT, 4, 4, 0, host()],
    createImage3D: () => [ctx(), cl.MEM_COPY_HOST_PTR, FORMAT, 4, 2, 2, 0, 0, host()],
    createPipe: () => [ctx(), 0, 4, 4, null],
    getSupportedImageFormats: () => [ctx(), RW, SHAPE.type],
    getMemObjectInfo: () => [buffer(), cl.MEM_CONTEXT],
    getImageInfo: () => [image(), cl.IMAGE_FORMAT],
    getPipeInfo: () => [buffer(), cl.PIPE_MAX_PACKETS],
    setMemObjectDestructorCallback: () => [buffer(), ignore, 0],
    createSampler: () => [ctx(), false, cl.ADDRESS_NONE, cl.FILTER_NEAREST],
    createSamplerWithProperties: () => [ctx(), [cl.SAMPLER_FILTER_MODE, cl.FILTER_NEAREST]],
    getSamplerInfo: () => [sampler(), cl.SAMPLER_CONTEXT],
    createProgramWithSource: () => [ctx(), [SOURCE]],
    // Only the list is spoilt here: what a binary holds is code, which the driver trusts.
    createProgramWithBinary: () => [ctx(), [d], Object.freeze(cl.getProgramInfo(built, cl.PROGRAM_BINARIES))],
    createProgramWithBuiltInKernels: () => [ctx(), [d], ['pocl.add.i8']],
    createProgramWithIL: () => [ctx(), require('../fixtures/spirv')],
    setProgramSpecializationConstant: () => [program(), 1, new Uint32Array(1)],
    setProgramReleaseCallback: () => [program(), ignore, 0],
    ...Object.fromEntries(['buildProgram', 'buildProgramAsync'].map((name) => [name, () => [program(), [d], '']])),
    ...Object.fromEntries(
      ['compileProgram', 'compileProgramAsync'].map((name) => [name, () => [program(), [d], '', [program()], ['a.h']]]),
    ),
    ...Object.fromEntries(
      ['linkProgram', 'linkProgramAsync'].map((name) => [name, () => [ctx(), [d], '', [program()]]]),
    ),
    getProgramInfo: () => [program(), cl.PROGRAM_BINARIES],
    getProgramBuildInfo: () => [program(), d, cl.PROGRAM_BUILD_LOG],
    createKernel: () => [built.retain(), 'scale'],
    createKernelsInProgram: () => [built.retain()],
    cloneKernel: () => [kernel()],
    setKernelArg: () => [kernel(), 0, 'float*', buffer()],
    setKernelArgSVMPointer: () => [kernel(), 0, svm()],
    setKernelExecInfo: () => [kernel(), cl.KERNEL_EXEC_INFO_SVM_PTRS, [svm()]],
    getKernelInfo: () => [kernel(), cl.KERNEL_PROGRAM],
    getKernelArgInfo: () => [kernel(), 0, cl.KERNEL_ARG_NAME],
    getKernelWorkGroupInfo: () => [kernel(), d, cl.KERNEL_WORK_GROUP_SIZE],
    getKernelSubGroupInfo: () => [kernel(), d, cl.KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, [8]],
    createUserEvent: () => [ctx()],
    setUserEventStatus: () => [cl.createUserEvent(context), cl.COMPLETE],
    setEventCallback: () => [event(), cl.COMPLETE, ignore, 0],
    waitForEvents: () => [[event()]],
    waitForEventsAsync: () => [[event()]],
    getEventInfo: () => [event(), cl.EVENT_COMMAND_QUEUE],
    getEventProfilingInfo: () => [event(), cl.PROFILING_COMMAND_END],
    enqueueReadBuffer: () => command(buffer(), false, 0, 64, host()),
    enqueueWriteBuffer: () => command(buffer(), true, 0, 64, host()),
    enqueueReadBufferRect: () => command(buffer(), true, ...rectangle, host()),
    enqueueWriteBufferRect: () => command(buffer(), false, ...rectangle, host()),
    enqueueFillBuffer: () => command(buffer(), new Uint8Array(4), 0, 64),
    enqueueCopyBuffer: () => command(buffer(), buffer(), 0, 0, 64),
    enqueueCopyBufferRect: () => command(buffer(), buffer(), ...rectangle),
    enqueueReadImage: () => command(image(), false, ...part, 0, 0, host()),
    enqueueWriteImage: () => command(image(), true, ...part, 0, 0, host()),
    enqueueFillImage: () => command(image(), new Uint32Array(4), ...part),
    enqueueCopyImage: () => command(image(), image(), [0], ...part),
    enqueueCopyImageToBuffer: () => command(image(), buffer(), ...part, 0),
    enqueueCopyBufferToImage: () => command(buffer(), image(), 0, ...part),
    enqueueMapBuffer: () => command(buffer(), false, cl.MAP_READ, 0, 64),
    enqueueMapImage: () => command(image(), true, cl.MAP_READ, ...part),
    enqueueUnmapMemObject: (mapped = buffer()) =>
      command(mapped, cl.enqueueMapBuffer(queue(), mapped, true, cl.MAP_READ, 0, 64).buffer),
    enqueueMigrateMemObjects: () => command([buffer()], 0),
    // Where a launch goes is the kernel's business, so its sizes are spoilt only as a whole.
    enqueueNDRangeKernel: () => command(kernel(), 2, Object.freeze([0, 0]), Object.freeze([1, 1]), [1, 1]),
    enqueueTask: () => command(kernel()),
    enqueueMarkerWithWaitList: () => command(),
    enqueueBarrierWithWaitList: () => command(),
    enqueueWaitForEvents: () => [queue(), [event()]],
    SVMAlloc: () => [ctx(), RW, 64, 0],
    SVMFree: () => [ctx(), svm()],
    enqueueSVMFree: () => command([svm()], ignore, 0),
    enqueueSVMMemcpy: () => command(false, svm(), host(), 64),
    enqueueSVMMemFill: () => command(svm(), 0, 64),
    enqueueSVMMap: () => command(true, cl.MAP_READ, svm(), 64),
    enqueueSVMUnmap: () => command(svm()),
    enqueueSVMMigrateMem: () => command([svm()], [64], 0),
    nativeHandle: () => [buffer()],
    keep: () => [buffer()],
    scope: () => [ignore],
    struct: () => ['Pair', { a: 'int' }],
    open: () => [{ device: d }],
    configure: () => [{ autoCollect: true, check: false }],
    registerCache: () => [{ name: 'cache', clear: ignore }],
    setCacheLimits: () => [{ programs: 64, plans: 64, planBytes: '128m' }],
    setMemoryLimits: () => [{ trigger: '25%' }, d],
  };
}

module.exports = { callsIn };
