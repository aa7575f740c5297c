// Builds a graph's programs.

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

function checkFits(owner: OpenDevice, { key, group }: Program, kernels: Kernels): void {
  const device = idOf(owner.device, 'device');
  const fits = Object.values(kernels).every(({ kernel }) => {
    const id = idOf(kernel, 'kernel');
    const hasRoom = askKernelWorkGroup(id, cl.KERNEL_LOCAL_MEM_SIZE, device) <= owner.traits.localBytes;
    return hasRoom && askKernelWorkGroup(id, cl.KERNEL_WORK_GROUP_SIZE, device) >= group;
  });
  if (fits && Object.keys(kernels).length > 0) return;
  owner.operationPrograms.forget(key);
  throw failure(status.OUT_OF_RESOURCES, 'the kernel needs more than the device has');
}

/** Finds a program's kernels, or builds them. */
export function kernelsOf(owner: OpenDevice, program: Program): Kernels {
  const found = owner.operationPrograms.find(program.key);
  if (found) return found.kernels;
  try {
    const { kernels } = keepingCall(() => owner.operationPrograms.compileSync(recipeFor(program)));
    checkFits(owner, program, kernels);
    return kernels;
  } catch (error) {
    blameUser(owner, program, error);
    throw error instanceof OpenCLError && UNFIT.includes(error.status) ? new UnfitProgram(program.key, error) : error;
  }
}
