// node-opencl's info queries, which differ from the main API's in a few results.

import * as api from '../index.js';
import { isHandle } from '../lifetime/handle.js';
import { legacyError } from './errors.js';
import {
  adapt,
  context,
  device,
  event,
  handle,
  kernel,
  mem,
  NOTHING,
  platform,
  program,
  queue,
  word,
  type LegacyFunction,
  type Reader,
} from './signature.js';
import { addressToShow, wrapRetained } from './wrappers.js';

const HIGH_AND_LOW = new Set<number>([
  api.DEVICE_GLOBAL_MEM_SIZE,
  api.DEVICE_GLOBAL_MEM_CACHE_SIZE,
  api.DEVICE_LOCAL_MEM_SIZE,
  api.DEVICE_MAX_CONSTANT_BUFFER_SIZE,
  api.DEVICE_MAX_MEM_ALLOC_SIZE,
  api.KERNEL_LOCAL_MEM_SIZE,
  api.KERNEL_PRIVATE_MEM_SIZE,
]);

/** An item of `PROGRAM_BINARIES`. */
export class ProgramBinary {
  constructor(readonly buffer: Uint8Array) {}

  toString(): string {
    return '[object CLProgramBinary]';
  }
}

/** The main API tidies line ends before the driver sees a source, and programs expect their own text back. */
export const givenSources = new WeakMap<api.Program, string>();

function programInfo(subject: api.Program, name: keyof api.ProgramInfo): unknown {
  const result = api.getProgramInfo(subject, name);
  return name === api.PROGRAM_SOURCE ? (givenSources.get(subject) ?? result) : result;
}

function convert(name: number, result: unknown): unknown {
  switch (name) {
    case api.MEM_HOST_PTR:
    case api.SAMPLER_CONTEXT:
      return NOTHING;
    case api.DEVICE_GPU_OVERLAP_NV:
    case api.DEVICE_KERNEL_EXEC_TIMEOUT_NV:
    case api.DEVICE_INTEGRATED_MEMORY_NV:
      return Number(result);
    case api.IMAGE_FORMAT:
      return Object.assign(new Array(2), result);
    case api.PROGRAM_BINARIES:
      return (result as Uint8Array[]).map((binary) => new ProgramBinary(binary));
    case api.CONTEXT_PROPERTIES:
      return (result as unknown[]).map((item) => (isHandle(item) ? Number(addressToShow(item)) : item));
    case api.MEM_ASSOCIATED_MEMOBJECT:
      if (result === null) throw legacyError(api.INVALID_MEM_OBJECT);
  }
  if (typeof result === 'bigint' || HIGH_AND_LOW.has(name)) {
    const wide = BigInt(result as number | bigint);
    return [Number(wide >> 32n), Number(wide & 0xffffffffn)];
  }
  return typeof result === 'number' && result < 0 ? result >>> 0 : wrapRetained(result);
}

/** The parameter's name is the last argument. */
function query(ask: (...args: never[]) => unknown, ...subject: Reader<unknown>[]): LegacyFunction {
  return adapt<unknown[]>([...subject, word], (...args) => convert(args.at(-1) as number, ask(...(args as never[]))));
}

export const queries = {
  getPlatformInfo: query(api.getPlatformInfo, platform),
  getDeviceInfo: query(api.getDeviceInfo, device),
  getContextInfo: query(api.getContextInfo, context),
  getCommandQueueInfo: query(api.getCommandQueueInfo, queue),
  getMemObjectInfo: query(api.getMemObjectInfo, mem),
  getImageInfo: query(api.getImageInfo, mem),
  getPipeInfo: query(api.getPipeInfo, mem),
  getSamplerInfo: query(api.getSamplerInfo, handle('sampler')),
  getProgramInfo: query(programInfo, program),
  getProgramBuildInfo: query(api.getProgramBuildInfo, program, device),
  getKernelInfo: query(api.getKernelInfo, kernel),
  getKernelArgInfo: query(api.getKernelArgInfo, kernel, word),
  getKernelWorkGroupInfo: query(api.getKernelWorkGroupInfo, kernel, device),
  getEventInfo: query(api.getEventInfo, event),
  getEventProfilingInfo: query(api.getEventProfilingInfo, event),
};
