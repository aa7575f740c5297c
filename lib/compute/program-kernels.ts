// Makes the functions of a built program.

import type { Builds } from '../api/build.js';
import * as cl from '../api/constants.js';
import { getKernelInfo } from '../api/kernel.js';
import { declarationsOf, resolveTypes, type Declaration } from '../api/parameters.js';
import { inspectBuild, type Original } from '../api/probe.js';
import { native } from '../lifetime/addon.js';
import { current, OpenCLError } from '../lifetime/errors.js';
import { borrowed, idOf, type Kernel, type Program } from '../lifetime/handle.js';
import type { Id } from '../lifetime/natives.js';
import * as status from '../lifetime/status.js';
import type { Recipe } from '../source/recipe.js';
import { kernelFunction, nameOf, type KernelFunction } from './kernel-function.js';
import type { Workspace } from './open-device.js';

function createKernels(program: Program): readonly Id[] {
  try {
    return native.createKernels(idOf(program, 'program'));
  } catch (error) {
    // To some drivers a program with no kernel is not built.
    if ((error as OpenCLError).status === status.INVALID_PROGRAM_EXECUTABLE) return [];
    throw error;
  }
}

/** A driver may report no parameters at all once one kernel has none. A copy in which each has one tells them. */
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

/** Whether `typed` is `name` with a slip of case, or of one or two letters. Names that differ in digits are variants. */
function isSlip(typed: string, name: string): boolean {
  const [a, b] = [typed, name].map((word) => word.toLowerCase().replaceAll('_', ''));
  let [start, end] = [0, 0];
  while (start < a.length && a[start] === b[start]) start++;
  while (end < Math.min(a.length, b.length) - start && a.at(-1 - end) === b.at(-1 - end)) end++;
  const [mine, theirs] = [a, b].map((word) => word.slice(start, word.length - end));
  const isSwap = mine.length === 2 && mine[0] === theirs[1] && mine[1] === theirs[0] && theirs.length === 2;
  return a === b || (b.length > 2 && !/\d/.test(mine + theirs) && (isSwap || Math.max(mine.length, theirs.length) < 2));
}

/** The prototype of `kernels`. Any other absent name stays undefined, since a program may look to see what is there. */
function slipCatcher(names: readonly string[]): object {
  return new Proxy(Object.create(null) as object, {
    has: (_, key) => key in Object.prototype,
    get(_, key, receiver) {
      if (typeof key === 'string' && key !== 'then' && !(key in {}) && names.some((name) => isSlip(key, name))) {
        throw new TypeError(`the program has no kernel "${key}"; it has ${names.join(', ')}`);
      }
      return Reflect.get(Object.prototype, key, receiver) as unknown;
    },
  });
}

export function* kernelsOf(
  home: Workspace,
  program: Program,
  { source, options }: Recipe,
): Builds<Readonly<Record<string, KernelFunction>>> {
  const { call } = current;
  void home.queueId;
  const kernels = createKernels(program).map((id) => home.adopt(borrowed('kernel', id), id));
  if (kernels.length === 0) {
    const why = 'the source has no kernel; declare one as `kernel void name(...)`';
    throw new OpenCLError(call, status.INVALID_KERNEL_NAME, why);
  }
  const original = { near: home.claim.id, device: home.device, source, options };
  const declarations = yield* declarationsIn(original, kernels);
  const typeOf = yield* resolveTypes(original, declarations.flat());
  const functions = kernels.map((kernel, index) => kernelFunction(home, kernel, declarations[index], typeOf));
  const byName = Object.fromEntries(functions.map((fn) => [fn.name, fn]));
  return Object.freeze(Object.setPrototypeOf(byName, slipCatcher(Object.keys(byName))) as typeof byName);
}
