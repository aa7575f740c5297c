// `opencl-napi`. Every name here is a promise for good, so each is listed.

import './wiring.js';
import { configureFromEnvironment } from './diagnostics/configure.js';

export * from './api/constants.js';
export * from './errors/status.js';

export { OpenCLError } from './errors/errors.js';
export type {
  CountedKind,
  Kind,
  Handle,
  Platform,
  Device,
  Context,
  Queue,
  Mem,
  Sampler,
  Program,
  Kernel,
  Event,
  Svm,
} from './lifetime/handle.js';
export { referenceCounts, liveObjects, releaseAll, type ReferenceCount, type LiveObject } from './lifetime/registry.js';
export { scope, keep } from './lifetime/scope.js';
export type { Settings } from './lifetime/settings.js';

export type { MemoryLimit } from './memory/amounts.js';
export { registerCache, type ExternalCache, type CacheLimits } from './memory/caches.js';
export { memoryInfo, reclaim, setCacheLimits, type MemoryInfo } from './memory/control.js';
export { setMemoryLimits, type MemoryLimits } from './memory/limits.js';
export type { MemoryAmount } from './memory/usage.js';

export { setKernelArg, setKernelArgSVMPointer, setKernelExecInfo, type KernelArgument } from './api/arguments.js';
export {
  createBuffer,
  createBufferWithProperties,
  createSubBuffer,
  enqueueReadBuffer,
  enqueueWriteBuffer,
  enqueueReadBufferRect,
  enqueueWriteBufferRect,
  enqueueFillBuffer,
  enqueueCopyBuffer,
  enqueueCopyBufferRect,
  enqueueMapBuffer,
} from './api/buffer.js';
export {
  getProgramBuildInfo,
  buildProgram,
  buildProgramAsync,
  compileProgram,
  compileProgramAsync,
  linkProgram,
  linkProgramAsync,
  type BuildCallback,
  type BuildDevices,
  type ProgramBuildInfo,
} from './api/build.js';
export type { WaitList, EventIf, Flag, Coordinates } from './api/command.js';
export {
  getContextInfo,
  createContext,
  createContextFromType,
  setContextDestructorCallback,
  retainContext,
  releaseContext,
  type ContextProperties,
  type ContextInfo,
  type ContextCallback,
} from './api/context.js';
export type { DestructorCallback } from './api/destructors.js';
export {
  getDeviceInfo,
  getDeviceInfoBytes,
  getDeviceIDs,
  createSubDevices,
  getDeviceAndHostTimer,
  getHostTimer,
  retainDevice,
  releaseDevice,
  type DeviceInfo,
} from './api/device.js';
export {
  getEventInfo,
  getEventProfilingInfo,
  createUserEvent,
  setUserEventStatus,
  waitForEvents,
  waitForEventsAsync,
  setEventCallback,
  enqueueMarkerWithWaitList,
  enqueueBarrierWithWaitList,
  enqueueMarker,
  enqueueBarrier,
  enqueueWaitForEvents,
  retainEvent,
  releaseEvent,
  type EventInfo,
  type EventProfilingInfo,
} from './api/event.js';
export type { HostData } from './api/host.js';
export {
  getImageInfo,
  createImage,
  createImageWithProperties,
  createImage2D,
  createImage3D,
  getSupportedImageFormats,
  enqueueReadImage,
  enqueueWriteImage,
  enqueueFillImage,
  enqueueCopyImage,
  enqueueCopyImageToBuffer,
  enqueueCopyBufferToImage,
  enqueueMapImage,
  type ImageFormat,
  type ImageDescription,
  type ImageMapping,
  type ImageInfo,
} from './api/image.js';
export type { NameVersion } from './api/info.js';
export { nativeHandle, fromNativeHandle } from './api/interop.js';
export {
  getKernelInfo,
  getKernelArgInfo,
  getKernelWorkGroupInfo,
  getKernelSubGroupInfo,
  createKernel,
  createKernelsInProgram,
  cloneKernel,
  retainKernel,
  releaseKernel,
  type KernelInfo,
  type KernelArgInfo,
  type KernelWorkGroupInfo,
  type KernelSubGroupInfo,
} from './api/kernel.js';
export { enqueueNDRangeKernel, enqueueTask } from './api/launch.js';
export {
  getMemObjectInfo,
  enqueueUnmapMemObject,
  enqueueMigrateMemObjects,
  setMemObjectDestructorCallback,
  retainMemObject,
  releaseMemObject,
  type MemObjectInfo,
  type Mapping,
} from './api/memory.js';
export { getPipeInfo, createPipe, type PipeInfo } from './api/pipe.js';
export {
  getPlatformInfo,
  getPlatformInfoBytes,
  getPlatformIDs,
  unloadPlatformCompiler,
  unloadCompiler,
  VERSION_MAJOR,
  VERSION_MINOR,
  VERSION_PATCH,
  MAKE_VERSION,
  type PlatformInfo,
} from './api/platform.js';
export {
  getProgramInfo,
  createProgramWithSource,
  createProgramWithBinary,
  createProgramWithBuiltInKernels,
  createProgramWithIL,
  setProgramSpecializationConstant,
  setProgramReleaseCallback,
  retainProgram,
  releaseProgram,
  type ProgramInfo,
} from './api/program.js';
export {
  getCommandQueueInfo,
  createCommandQueue,
  createCommandQueueWithProperties,
  setDefaultDeviceCommandQueue,
  flush,
  finish,
  finishAsync,
  retainCommandQueue,
  releaseCommandQueue,
  type CommandQueueInfo,
} from './api/queue.js';
export {
  getSamplerInfo,
  createSampler,
  createSamplerWithProperties,
  retainSampler,
  releaseSampler,
  type SamplerInfo,
} from './api/sampler.js';
export {
  SVMAlloc,
  SVMFree,
  enqueueSVMFree,
  enqueueSVMMemcpy,
  enqueueSVMMemFill,
  enqueueSVMMap,
  enqueueSVMUnmap,
  enqueueSVMMigrateMem,
  type SvmPointer,
} from './api/svm.js';

export type { DeviceArray, Selection } from './compute/arrays/device-array.js';
export type { HostArray } from './compute/transfers/host-arrays.js';
export type {
  ShapeOrLength,
  AxisOptions,
  ArgsortOptions,
  TopkOptions,
  Inputs,
  MapOptions,
  MatmulOptions,
  ReduceOptions,
  ScanOptions,
  SortOptions,
  RandomGenerator,
} from './compute/operations/types.js';
export type {
  AlongOptions,
  HistogramOptions,
  PadOptions,
  PutOptions,
  SearchOptions,
  UniqueOptions,
  VarianceOptions,
  WindowsOptions,
} from './compute/operations/everyday-types.js';
export type { DecompositionOptions, LstsqOptions, SolveOptions } from './compute/operations/linalg-types.js';
export type { Nested } from './compute/arrays/nested.js';
export type { Operator } from './expressions/reduce-operator.js';
export { devices, type DeviceChoice, type ListedDevice } from './compute/device/devices.js';
export {
  complex64,
  complex128,
  type Complex,
  type ComplexType,
  type TypedArray,
  type TypedArrayClass,
} from './compute/arrays/elements.js';
export type { ComplexArray } from './compute/arrays/complex-array.js';
export type { FftOptions } from './compute/operations/fft-types.js';
export { open, type OpenOptions, type Gpu } from './compute/device/gpu.js';
export type { Sizes, LaunchRange, KernelFunction } from './compute/kernels/kernel-function.js';
export type { Stream } from './compute/device/stream.js';
export type { PinnedArray } from './compute/transfers/pinned.js';
export type { Profile, ProfileRow, ProfileTrace } from './compute/device/profile.js';
export type { CompiledProgram, KernelSignatures, TypedProgram } from './compute/kernels/programs.js';
export type { CompileOptions, FileUrl } from './source/recipe.js';
export {
  struct,
  type Struct,
  type StructFields,
  type StructInput,
  type StructValue,
  type FieldType,
} from './api/struct.js';

export { configure } from './diagnostics/configure.js';

configureFromEnvironment();
