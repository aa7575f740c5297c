// Makes the functions of a built program.

import type { Builds } from '../../api/build.js';
import * as cl from '../../api/constants.js';
import { getKernelInfo } from '../../api/kernel.js';
import { declarationsOf, resolveTypes, type Declaration } from '../../api/parameters.js';
import { inspectBuild, type Original } from '../../api/probe.js';
import { native } from '../../addon/addon.js';
import { failure, type OpenCLError } from '../../errors/errors.js';
import { borrowed, idOf, type Kernel, type Program } from '../../lifetime/handle.js';
import * as status from '../../errors/status.js';
import type { Recipe } from '../../source/recipe.js';
import { kernelFunction, nameOf, type KernelFunction } from './kernel-function.js';
import type { OpenDevice } from '../device/open-device.js';

function createKernels(owner: OpenDevice, program: Program): Kernel[] {
  try {
    return native.createKernels(idOf(program, 'program')).map((id) => owner.adopt(borrowed('kernel', id), id));
  } catch (error) {
    // To some drivers a program with no kernel is not built.
    if ((error as OpenCLError).status === status.INVALID_PROGRAM_EXECUTABLE) return [];
    throw error;
  }
}

/** NVIDIA's driver reports no parameters at all once one kernel has none. A copy in which each has one tells them. */
function* declarationsIn(original: Original, kernels: readonly Kernel[]): Builds<Declaration[][]> {
  try {
    return kernels.map(declarationsOf);
  } catch (error) {
    if ((error as OpenCLError).status !== status.KERNEL_ARG_INFO_NOT_AVAILABLE) throw error;
    const bare = kernels.filter((kernel) => getKernelInfo(kernel, cl.KERNEL_NUM_ARGS) === 0).map(nameOf);
    const padding = bare.map((name) => `#define ${name}(nothing) ${name}(int opencl_napi_unused)\n`).join('');
    const padded = { ...original, source: padding + original.source };
    const byName = (copies: Kernel[]): Map<string, Declaration[]> =>
      new Map(copies.map((copy) => [nameOf(copy), declarationsOf(copy)]));
    const found = bare.length > 0 ? yield* inspectBuild(padded, byName) : undefined;
    if (!found) throw error;
    return kernels.map(nameOf).map((name) => (bare.includes(name) ? [] : (found.get(name) ?? [])));
  }
}

/** The kernels of an array operation, whose parameters the library knows without asking. */
// eslint-disable-next-line require-yield
export function* bareKernelsOf(owner: OpenDevice, program: Program): Builds<Record<string, { kernel: Kernel }>> {
  return Object.fromEntries(createKernels(owner, program).map((kernel) => [nameOf(kernel), { kernel }]));
}

export function* kernelFunctionsOf(
  owner: OpenDevice,
  program: Program,
  { source, options }: Recipe,
): Builds<Readonly<Record<string, KernelFunction>>> {
  owner.checkOpen();
  const kernels = createKernels(owner, program);
  if (kernels.length === 0) {
    const why = 'the source has no kernel; declare one as `kernel void name(...)`';
    throw failure(status.INVALID_KERNEL_NAME, why);
  }
  const original = { near: owner.claim.id, device: owner.device, source, options };
  const declarations = yield* declarationsIn(original, kernels);
  const typeOf = yield* resolveTypes(original, declarations.flat());
  const functions = kernels.map((kernel, index) => kernelFunction(owner, kernel, declarations[index], typeOf));
  return Object.freeze(Object.fromEntries(functions.map((fn) => [fn.name, fn])));
}
