// Builds a graph's programs.

import type { Background } from '../../api/build.js';
import * as cl from '../../api/constants.js';
import { askKernelWorkGroup } from '../../api/kernel.js';
import type { OpenDevice } from '../../compute/device/open-device.js';
import { failure, keepingCall, OpenCLError } from '../../errors/errors.js';
import * as status from '../../errors/status.js';
import { idOf, type Kernel } from '../../lifetime/handle.js';
import { Compiler } from './compiler.js';
import { recipeFor, type Program } from './program.js';

export type Kernels = Readonly<Record<string, { readonly kernel: Kernel }>>;

/** The device cannot build or run a program of the library's own, although its traits say that it can. */
export class UnfitProgram extends Error {
  constructor(
    readonly key: string,
    override readonly cause: OpenCLError,
  ) {
    super();
  }
}

const UNFIT: readonly number[] = [status.BUILD_PROGRAM_FAILURE, status.OUT_OF_RESOURCES, status.INVALID_KERNEL];

/** Throws the error that names the user's mistake, if the build failed for one. */
function blameUser(owner: OpenDevice, { userCode }: Program, error: unknown): void {
  if (!userCode) return;
  const compiler = new Compiler(owner, userCode.preamble);
  compiler.throwIfNamed(error, []);
  for (const { written, inputs } of userCode.foreign) compiler.compileAsWritten(written, inputs);
  const parts = userCode.foreign.map(({ written }) => written);
  compiler.throwIfNamed(error, parts);
}

const fitting = new WeakSet<Kernels>();

function checkFits(owner: OpenDevice, { key, group }: Program, kernels: Kernels): void {
  if (fitting.has(kernels)) return;
  const device = idOf(owner.device, 'device');
  const fits = Object.values(kernels).every(({ kernel }) => {
    const id = idOf(kernel, 'kernel');
    const hasRoom = askKernelWorkGroup(id, cl.KERNEL_LOCAL_MEM_SIZE, device) <= owner.traits.localBytes;
    return hasRoom && askKernelWorkGroup(id, cl.KERNEL_WORK_GROUP_SIZE, device) >= group;
  });
  if (fits && Object.keys(kernels).length > 0) return void fitting.add(kernels);
  owner.operationPrograms.forget(key);
  throw failure(status.OUT_OF_RESOURCES, 'the kernel needs more than the device has');
}

/** The kernels that `build` gives, if the device can run them. */
function checked(owner: OpenDevice, program: Program, build: () => { kernels: Kernels }): Kernels {
  try {
    const { kernels } = keepingCall(build);
    checkFits(owner, program, kernels);
    return kernels;
  } catch (error) {
    if (hasCodeOfUser(program)) blameUser(owner, program, error);
    throw error instanceof OpenCLError && UNFIT.includes(error.status) ? new UnfitProgram(program.key, error) : error;
  }
}

/** Whether a failed build may be the user's mistake, which the call itself must report. */
export const hasCodeOfUser = ({ userCode }: Program): boolean =>
  userCode !== undefined && (userCode.foreign.length > 0 || userCode.preamble.text !== '');

/** A program's kernels if they are built, and known to fit. */
export function builtKernels(owner: OpenDevice, { key }: Program): Kernels | undefined {
  const kernels = owner.operationPrograms.find(key)?.kernels;
  return kernels && fitting.has(kernels) ? kernels : undefined;
}

/** Finds a program's kernels, or builds them on this thread. */
export function kernelsOf(owner: OpenDevice, program: Program): Kernels {
  return (
    builtKernels(owner, program) ??
    checked(owner, program, () => owner.operationPrograms.compileSync(recipeFor(program)))
  );
}

/** Kernels that may still be building. `kernels` gives them once `build`, if there is one, has ended. */
export interface Promised {
  readonly build?: Background<unknown>;
  kernels(): Kernels;
}

/** Builds in the background where that can be done. */
export function promiseKernels(owner: OpenDevice, program: Program): Promised {
  const programs = owner.operationPrograms;
  if (owner.isExposed || hasCodeOfUser(program) || programs.find(program.key)) {
    const kernels = kernelsOf(owner, program);
    return { kernels: () => kernels };
  }
  const build = programs.running(program.key) ?? keepingCall(() => programs.start(recipeFor(program), true));
  return { build, kernels: () => checked(owner, program, () => build.value) };
}
