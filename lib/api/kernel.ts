import { native } from '../addon/addon.js';
import { describe, integer, list, text, uint } from '../errors/check.js';
import { begin, failure, OpenCLError } from '../errors/errors.js';
import {
  adopted,
  blankHandle,
  created,
  idOf,
  NO_ID,
  release,
  retain,
  type Device,
  type Kernel,
  type Program,
} from '../lifetime/handle.js';
import * as status from '../errors/status.js';
import * as cl from './constants.js';
import { object, queries, string, u32, u64, words, wordsIn, type Results } from './info.js';
import { getProgramInfo } from './program.js';

const KERNEL_INFO = {
  [cl.KERNEL_FUNCTION_NAME]: string,
  [cl.KERNEL_ATTRIBUTES]: string,
  [cl.KERNEL_NUM_ARGS]: u32,
  [cl.KERNEL_REFERENCE_COUNT]: u32,
  [cl.KERNEL_CONTEXT]: object('context'),
  [cl.KERNEL_PROGRAM]: object('program'),
};
export const askKernel = queries('kernel', KERNEL_INFO);

/** The result of each `getKernelInfo` parameter. */
export type KernelInfo = Results<typeof KERNEL_INFO>;

/** `clGetKernelInfo`. */
export function getKernelInfo<Name extends keyof KernelInfo>(kernel: Kernel, name: Name): KernelInfo[Name] {
  begin('getKernelInfo');
  return askKernel(idOf(kernel, 'kernel'), name);
}

const ARGUMENT_INFO = {
  [cl.KERNEL_ARG_ADDRESS_QUALIFIER]: u32,
  [cl.KERNEL_ARG_ACCESS_QUALIFIER]: u32,
  [cl.KERNEL_ARG_TYPE_QUALIFIER]: u64,
  [cl.KERNEL_ARG_TYPE_NAME]: string,
  [cl.KERNEL_ARG_NAME]: string,
};
const askKernelArg = queries('argument', ARGUMENT_INFO);

/** The result of each `getKernelArgInfo` parameter. */
export type KernelArgInfo = Results<typeof ARGUMENT_INFO>;

/** `clGetKernelArgInfo`. */
export function getKernelArgInfo<Name extends keyof KernelArgInfo>(
  kernel: Kernel,
  index: number,
  name: Name,
): KernelArgInfo[Name] {
  begin('getKernelArgInfo');
  return askKernelArg(idOf(kernel, 'kernel'), name, uint(index, 'index'));
}

const WORK_GROUP_INFO = {
  [cl.KERNEL_WORK_GROUP_SIZE]: u64,
  [cl.KERNEL_LOCAL_MEM_SIZE]: u64,
  [cl.KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE]: u64,
  [cl.KERNEL_PRIVATE_MEM_SIZE]: u64,
  [cl.KERNEL_COMPILE_WORK_GROUP_SIZE]: words,
  [cl.KERNEL_GLOBAL_WORK_SIZE]: words,
};
export const askKernelWorkGroup = queries('workGroup', WORK_GROUP_INFO);

/** The result of each `getKernelWorkGroupInfo` parameter. */
export type KernelWorkGroupInfo = Results<typeof WORK_GROUP_INFO>;

/** `clGetKernelWorkGroupInfo`. */
export function getKernelWorkGroupInfo<Name extends keyof KernelWorkGroupInfo>(
  kernel: Kernel,
  device: Device | null,
  name: Name,
): KernelWorkGroupInfo[Name] {
  begin('getKernelWorkGroupInfo');
  return askKernelWorkGroup(idOf(kernel, 'kernel'), name, device == null ? 0 : idOf(device, 'device'));
}

/** The result of each `getKernelSubGroupInfo` parameter. */
export interface KernelSubGroupInfo {
  [cl.KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE]: number;
  [cl.KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE]: number;
  [cl.KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT]: number[];
  [cl.KERNEL_MAX_NUM_SUB_GROUPS]: number;
  [cl.KERNEL_COMPILE_NUM_SUB_GROUPS]: number;
}

/** `clGetKernelSubGroupInfo`. `input` is a local size for the `*_FOR_NDRANGE` parameters, and a count for `*_FOR_SUB_GROUP_COUNT`. */
export function getKernelSubGroupInfo<Name extends keyof KernelSubGroupInfo>(
  kernel: Kernel,
  device: Device | null,
  name: Name,
  input?: readonly number[] | number | null,
): KernelSubGroupInfo[Name] {
  begin('getKernelSubGroupInfo');
  const id = idOf(kernel, 'kernel');
  const deviceId = device == null ? NO_ID : idOf(device, 'device');
  const ask = (takesInput: boolean, count: number): number[] => {
    const sizes = takesInput
      ? list(typeof input === 'number' ? [input] : input, 'input', (n) => integer(n, 'input', 1, 2 ** 20), 3)
      : [];
    if (takesInput && sizes.length === 0) throw failure(status.INVALID_VALUE, 'input is empty');
    return wordsIn(native.subGroupInfo(id, deviceId, name, sizes, count));
  };
  switch (uint(name, 'name')) {
    case cl.KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
      return ask(true, 3) as KernelSubGroupInfo[Name];
    case cl.KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
    case cl.KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
      return ask(true, 1)[0] as KernelSubGroupInfo[Name];
    case cl.KERNEL_MAX_NUM_SUB_GROUPS:
    case cl.KERNEL_COMPILE_NUM_SUB_GROUPS:
      return ask(false, 1)[0] as KernelSubGroupInfo[Name];
    default:
      throw failure(status.INVALID_VALUE, `0x${name.toString(16)} is not a parameter of this query`);
  }
}

/** `clCreateKernel`. */
export function createKernel(program: Program, name: string): Kernel {
  begin('createKernel');
  const kernel = blankHandle('kernel');
  try {
    return created(kernel, native.createKernel(kernel, idOf(program, 'program'), text(name, 'name', 1024)));
  } catch (error) {
    if (!(error instanceof OpenCLError) || error.status !== status.INVALID_KERNEL_NAME) throw error;
    const why = `the program has no kernel ${describe(name)}; it has ${kernelNames(program) || 'none'}`;
    throw new OpenCLError('createKernel', error.status, why);
  }
}

function kernelNames(program: Program): string {
  try {
    return getProgramInfo(program, cl.PROGRAM_KERNEL_NAMES).replaceAll(';', ', ');
  } catch {
    return 'none until it has been built';
  }
}

/** `clCreateKernelsInProgram`. Each kernel owns a reference. */
export function createKernelsInProgram(program: Program): Kernel[] {
  begin('createKernelsInProgram');
  return native.createKernels(idOf(program, 'program')).map((id) => adopted('kernel', id));
}

/** `clCloneKernel`. The clone starts with the same arguments. */
export function cloneKernel(kernel: Kernel): Kernel {
  begin('cloneKernel');
  const clone = blankHandle('kernel');
  return created(clone, native.cloneKernel(clone, idOf(kernel, 'kernel')));
}

/** One `clRetainKernel`. */
export function retainKernel(kernel: Kernel): void {
  begin('retainKernel');
  retain(kernel, 'kernel');
}

/** One `clReleaseKernel`, at once. The last one kills the handle. */
export function releaseKernel(kernel: Kernel): void {
  begin('releaseKernel');
  release(kernel, 'kernel');
}
