// node-opencl throws plain errors, and programs tell them apart by their text.

import { codeOf, OpenCLError } from '../errors/errors.js';
import * as status from '../errors/status.js';

const IRREGULAR: Readonly<Record<string, string>> = {
  DEVICE_NOT_FOUND: 'Device not found.',
  MEM_OBJECT_ALLOCATION_FAILURE: 'Memory object allocation failure',
  PROFILING_INFO_NOT_AVAILABLE: 'Profiling information not available',
  MEM_COPY_OVERLAP: 'Memory copy overlap',
  BUILD_PROGRAM_FAILURE: 'Program build failure',
  MISALIGNED_SUB_BUFFER_OFFSET: 'Misaligned sub-buffer offset',
  EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: 'Execution status error for events in wait list',
  KERNEL_ARG_INFO_NOT_AVAILABLE: 'Kernel argument info not available',
  INVALID_HOST_PTR: 'Invalid host pointer',
  INVALID_MEM_OBJECT: 'Invalid memory object',
  INVALID_ARG_INDEX: 'Invalid argument index',
  INVALID_ARG_VALUE: 'Invalid argument value',
  INVALID_ARG_SIZE: 'Invalid argument size',
  INVALID_KERNEL_ARGS: 'Invalid kernel arguments',
  INVALID_GL_OBJECT: 'Invalid OpenGL object',
  INVALID_MIP_LEVEL: 'Invalid mip-map level',
};

/** node-opencl has words for the statuses up to this one. */
const LAST_NAMED = status.INVALID_DEVICE_PARTITION_COUNT;

function textOf(code: number): string {
  const name = codeOf(code).slice('CL_'.length);
  if (code < LAST_NAMED || name.startsWith('UNKNOWN')) return 'Unknown error';
  return IRREGULAR[name] ?? name[0] + name.slice(1).toLowerCase().replaceAll('_', ' ');
}

/** `cause` is the main API's error, which says more. */
export function legacyError(code: number, cause?: unknown): Error {
  return new Error(textOf(code), cause === undefined ? undefined : { cause });
}

export function translate(error: unknown): unknown {
  if (error instanceof OpenCLError) return legacyError(error.status, error);
  return error instanceof RangeError ? legacyError(status.INVALID_VALUE, error) : error;
}

export const statusConstants = Object.fromEntries(
  Object.entries(status).map(([name, code]) => [name, code < 0 && code >= LAST_NAMED ? legacyError(code) : code >>> 0]),
);
