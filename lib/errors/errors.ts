import { howToInstall } from './install-advice.js';
import * as statuses from './status.js';

/** A failure that OpenCL reported, or that was caught before it could reach the driver. */
export class OpenCLError extends Error {
  /** The status's C name, such as `'CL_INVALID_VALUE'`. */
  readonly code: string;
  /** The status, such as -30, which equals `cl.INVALID_VALUE`. */
  readonly status: number;
  /** The function that failed, such as `'createBuffer'`. */
  readonly call: string;
  /** The compiler's log, after a failed build, compile or link. */
  declare readonly buildLog?: string;

  constructor(call: string, status: number, explanation?: string, buildLog?: string) {
    const code = codeOf(status);
    const why = explanation || ADVICE[status];
    super(`${call}: ${code}${why ? `: ${why}` : ''}${buildLog ? `\n${buildLog}` : ''}`);
    this.code = code;
    this.status = status;
    this.call = call;
    if (buildLog !== undefined) this.buildLog = buildLog;
  }
}
Object.defineProperty(OpenCLError.prototype, 'name', { value: 'OpenCLError', writable: true, configurable: true });

export function codeOf(status: number): string {
  const name = Object.entries(statuses).find(([, value]) => value === status)?.[0];
  return name ? `CL_${name}` : `CL_UNKNOWN_ERROR_${Math.abs(status)}`;
}

/** What to do about a status that came from the driver with no word of explanation. */
const ADVICE: Readonly<Record<number, string>> = {
  [statuses.PLATFORM_NOT_FOUND_KHR]: `no OpenCL driver was found. ${howToInstall()}`,
  [statuses.DEVICE_NOT_FOUND]: 'the platform has no device of that type; try DEVICE_TYPE_ALL or another platform',
  [statuses.DEVICE_NOT_AVAILABLE]: 'the device is busy, switched off or out of reach',
  [statuses.COMPILER_NOT_AVAILABLE]: 'the device has no compiler; load a binary instead',
  [statuses.MEM_OBJECT_ALLOCATION_FAILURE]: 'the device is out of memory; release something or ask for less',
  [statuses.OUT_OF_RESOURCES]:
    'the device ran out of resources, or a kernel went out of bounds; check sizes and indices',
  [statuses.OUT_OF_HOST_MEMORY]: 'the driver is out of host memory; release something',
  [statuses.PROFILING_INFO_NOT_AVAILABLE]: 'make the queue with QUEUE_PROFILING_ENABLE, and wait for the event first',
  [statuses.MEM_COPY_OVERLAP]: 'the source and the destination overlap; copy through another buffer',
  [statuses.IMAGE_FORMAT_MISMATCH]: 'the images must have the same format',
  [statuses.IMAGE_FORMAT_NOT_SUPPORTED]: 'choose a format from getSupportedImageFormats',
  [statuses.BUILD_PROGRAM_FAILURE]: 'the program did not build',
  [statuses.COMPILE_PROGRAM_FAILURE]: 'the program did not compile',
  [statuses.LINK_PROGRAM_FAILURE]: 'the programs did not link',
  [statuses.MISALIGNED_SUB_BUFFER_OFFSET]: 'the origin must be a multiple of DEVICE_MEM_BASE_ADDR_ALIGN, given in bits',
  [statuses.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST]: 'an event that was waited for has failed',
  [statuses.KERNEL_ARG_INFO_NOT_AVAILABLE]:
    'the driver kept no argument names or types for this program; name the type',
  [statuses.INVALID_VALUE]:
    'the driver refused a size, a name, or flags that exclude each other or that it does not know',
  [statuses.INVALID_DEVICE_TYPE]: 'use the DEVICE_TYPE_* constants',
  [statuses.INVALID_QUEUE_PROPERTIES]: 'the device does not offer these properties; see DEVICE_QUEUE_PROPERTIES',
  [statuses.INVALID_IMAGE_SIZE]: "the image is larger than the device's DEVICE_IMAGE*_MAX_* limits",
  [statuses.INVALID_BINARY]: 'the binary was not built for this device and driver; build from source again',
  [statuses.INVALID_BUILD_OPTIONS]: 'the compiler does not know one of the options',
  [statuses.INVALID_PROGRAM_EXECUTABLE]: 'the program has not been built for this device; call buildProgram first',
  [statuses.INVALID_ARG_SIZE]:
    "the size of the value does not match the kernel's parameter; pass null as the type to use its own",
  [statuses.INVALID_KERNEL_ARGS]:
    'the driver finds an argument unset. Some do when a buffer or null follows SVM; use a kernel for each',
  [statuses.INVALID_WORK_GROUP_SIZE]:
    'the local size must divide the global size, stay within KERNEL_WORK_GROUP_SIZE and match any ' +
    'reqd_work_group_size; leave it out to let the driver choose',
  [statuses.INVALID_WORK_ITEM_SIZE]: 'a local size is above DEVICE_MAX_WORK_ITEM_SIZES',
  [statuses.INVALID_OPERATION]: 'the device does not support this, or the flags or state of an object forbid it',
  [statuses.INVALID_BUFFER_SIZE]: 'the size must be from 1 to DEVICE_MAX_MEM_ALLOC_SIZE; split the data',
};

/** The public function that is running. Errors name it. */
export const current = { call: '' };

export function begin(call: string): void {
  current.call = call;
}

/** Runs `work`, which calls public functions, in the middle of another. */
export function keepingCall<T>(work: () => T): T {
  const { call } = current;
  try {
    return work();
  } finally {
    current.call = call;
  }
}

export function failure(status: number, explanation?: string): OpenCLError {
  return new OpenCLError(current.call, status, explanation);
}
