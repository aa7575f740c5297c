// node-opencl's info queries, which differ from the main API's in a few results.

import * as api from '../index.js';
import { queries as asking, string, u32 } from '../api/info.js';
import { idOf, isHandle } from '../lifetime/handle.js';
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

const NV_ATTRIBUTES = {
  DEVICE_COMPUTE_CAPABILITY_MAJOR_NV: 0x4000,
  DEVICE_COMPUTE_CAPABILITY_MINOR_NV: 0x4001,
  DEVICE_REGISTERS_PER_BLOCK_NV: 0x4002,
  DEVICE_WARP_SIZE_NV: 0x4003,
  DEVICE_GPU_OVERLAP_NV: 0x4004,
  DEVICE_KERNEL_EXEC_TIMEOUT_NV: 0x4005,
  DEVICE_INTEGRATED_MEMORY_NV: 0x4006,
};

/** The parameters of extensions that node-opencl has and the main API does not. */
export const extensionConstants = { ...NV_ATTRIBUTES, PLATFORM_ICD_SUFFIX_KHR: 0x0920 };

const NV_ATTRIBUTE_INFO = Object.fromEntries(Object.values(NV_ATTRIBUTES).map((name) => [name, u32]));
const askNvAttribute = asking('device', NV_ATTRIBUTE_INFO);
const askLoader = asking('platform', { [extensionConstants.PLATFORM_ICD_SUFFIX_KHR]: string });

function platformInfo(subject: api.Platform, name: keyof api.PlatformInfo): unknown {
  const isSuffix = name === extensionConstants.PLATFORM_ICD_SUFFIX_KHR;
  return isSuffix ? askLoader(idOf(subject, 'platform'), name) : api.getPlatformInfo(subject, name);
}

function deviceInfo(subject: api.Device, name: keyof api.DeviceInfo): unknown {
  return name in NV_ATTRIBUTE_INFO ? askNvAttribute(idOf(subject, 'device'), name) : api.getDeviceInfo(subject, name);
}

function programInfo(subject: api.Program, name: keyof api.ProgramInfo): unknown {
  const result = api.getProgramInfo(subject, name);
  return name === api.PROGRAM_SOURCE ? (givenSources.get(subject) ?? result) : result;
}

function convert(name: number, result: unknown): unknown {
  switch (name) {
    case api.MEM_HOST_PTR:
    case api.SAMPLER_CONTEXT:
      return NOTHING;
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
  getPlatformInfo: query(platformInfo, platform),
  getDeviceInfo: query(deviceInfo, device),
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
