// node-opencl's functions for programs, kernels and their arguments.

import type { HostData } from '../api/host.js';
import { declaredType, parseType } from '../api/parameters.js';
import * as api from '../index.js';
import { setImmediate } from '../runtime/copy.js';
import { OpenCLError } from '../errors/errors.js';
import { legacyError } from './errors.js';
import { givenSources, ProgramBinary } from './queries.js';
import {
  adapt,
  amount,
  anything,
  arrayOf,
  callback,
  context,
  device,
  hostData,
  kernel,
  nullable,
  optional,
  platform,
  program,
  stringOr,
  user,
  word,
  type LegacyFunction,
  type Reader,
} from './signature.js';
import { unwrap, wrap } from './wrappers.js';

const devices = arrayOf(device);
const binary: Reader<HostData> = (value, position) =>
  hostData(value instanceof ProgramBinary ? value.buffer : value, position);

/** Builds before it returns, as node-opencl does on most drivers, and calls back later whatever the outcome. */
function thenCall(build: () => void, done: LegacyFunction | undefined, ...args: unknown[]): void {
  try {
    build();
    if (done) setImmediate(done, ...args);
  } catch (error) {
    if (done && (error as OpenCLError).buildLog) setImmediate(done, ...args);
    throw error;
  }
}

/** node-opencl refuses what is not a 32-bit integer, and casts the rest. */
function lane(element: string, value: unknown): number | bigint {
  const number = value as number;
  const bits = { char: 8, uchar: 8, short: 16, ushort: 16, int: 32, uint: 32, long: 64, ulong: 64 }[element];
  const fits =
    element === 'uint' ? number >>> 0 === value : bits === undefined || bits === 64 || (number | 0) === value;
  if (typeof value !== 'number' || !fits) throw legacyError(api.INVALID_ARG_VALUE);
  if (bits === undefined) return element === 'float' ? Math.fround(number) : number;
  const cast = BigInt[element.startsWith('u') ? 'asUintN' : 'asIntN'](
    bits,
    BigInt(Math.trunc(Number.isFinite(number) ? number : 0)),
  );
  return bits === 64 ? cast : Number(cast);
}

function setKernelArg(target: api.Kernel, index: number, given: unknown, value: unknown): void {
  if (given != null && typeof given !== 'string') throw new TypeError('Typename has to be given as string');
  const name = given ?? declaredType(target, index);
  if (name === 'bool') return api.setKernelArg(target, index, 'uint', value ? 1 : 0);
  const { form, value: type } = parseType(name);
  if (form === 'local') return api.setKernelArg(target, index, name, word(value, 3));
  if (form === 'pointer' || form === 'mem') return api.setKernelArg(target, index, name, unwrap(value, 'mem'));
  if (form === 'sampler') return api.setKernelArg(target, index, name, unwrap(value, 'sampler'));
  if (form !== 'value' || !type) throw new Error(`Unsupported OpenCL argument type: ${name}`);
  if (type.lanes === 1) return api.setKernelArg(target, index, name, lane(type.element, value));
  if (!Array.isArray(value)) throw legacyError(api.INVALID_ARG_VALUE);
  if (value.length !== type.lanes) throw legacyError(api.INVALID_ARG_SIZE);
  api.setKernelArg(
    target,
    index,
    name,
    Array.from(value, (item) => lane(type.element, item)),
  );
}

export const programs = {
  createProgramWithSource: adapt([context, stringOr()], (owner, source) => {
    const made = api.createProgramWithSource(owner, source);
    givenSources.set(made, source);
    return made;
  }),
  createProgramWithBinary: adapt(
    [context, devices, arrayOf(amount), arrayOf(binary)],
    (owner, targets, sizes, binaries) => {
      if (sizes.length === 0 || sizes.length !== binaries.length) throw legacyError(api.INVALID_VALUE);
      return api.createProgramWithBinary(owner, targets, binaries);
    },
  ),
  createProgramWithBuiltInKernels: adapt([context, devices, arrayOf(stringOr(api.INVALID_VALUE))], (...args) =>
    api.createProgramWithBuiltInKernels(...args),
  ),
  buildProgram: adapt(
    [anything, optional(devices), optional(stringOr(api.INVALID_BUILD_OPTIONS)), callback, user],
    (wrapper, targets, flags, done, data) =>
      thenCall(() => api.buildProgram(unwrap(wrapper, 'program'), targets, flags), done, data, wrapper),
  ),
  compileProgram: adapt(
    [
      anything,
      optional(devices),
      optional(stringOr(api.INVALID_COMPILER_OPTIONS)),
      optional(arrayOf(program)),
      optional(arrayOf(stringOr())),
      callback,
      user,
    ],
    (wrapper, targets, flags, headers, names, done, data) =>
      thenCall(
        () => api.compileProgram(unwrap(wrapper, 'program'), targets, flags, headers, names),
        done,
        data,
        wrapper,
      ),
  ),
  linkProgram: adapt(
    [
      context,
      nullable(devices),
      nullable(stringOr(api.INVALID_COMPILER_OPTIONS)),
      nullable(arrayOf(program)),
      callback,
      user,
    ],
    (owner, targets, flags, inputs, done, data) => {
      const linked = wrap(api.linkProgram(owner, targets ?? null, flags ?? null, inputs ?? []));
      if (done) setImmediate(done, data, linked);
      return linked;
    },
  ),
  unloadPlatformCompiler: adapt([platform], api.unloadPlatformCompiler),
  unloadCompiler: adapt([], api.unloadCompiler),
  createKernel: adapt([program, stringOr()], api.createKernel),
  createKernelsInProgram: adapt([program], (owner) => {
    const kernels = api.createKernelsInProgram(owner);
    if (kernels.length === 0) throw legacyError(api.INVALID_VALUE);
    return kernels;
  }),
  setKernelArg: adapt([kernel, word, anything, anything], setKernelArg),
};
