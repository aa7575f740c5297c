// The matrix's target `amd-clang`: what the library builds for the imitated AMD GPU, compiled for real ones by Clang.
// Its back end refuses a kernel that declares more local memory than the card has.

import { execFile } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { root, run, succeeds } from '../run.mjs';
import { failuresOf, layer, makeCalls } from './journal.mjs';
import { debianSysroot } from './sysroot.mjs';

/** One whose wavefronts have 64 work-items, and one where they have 32. */
const PROCESSORS = ['gfx90a', 'gfx1030'];
/** Integers of other widths and signs take the same kernels. */
const TYPES = ', (Uint8|Int32|BigInt64|Float\\d+|complex\\d+)$';

async function compile({ title, file, options }, processor, bitcode) {
  const target = ['-target', 'amdgcn-amd-amdhsa', `-mcpu=${processor}`, `--rocm-device-lib-path=${bitcode}`];
  const output = ['-O3', '-S', '-o', file.replace(/cl$/, `${processor}.s`)];
  try {
    await promisify(execFile)('clang-15', [...target, '-cl-std=CL1.2', ...options, ...output, file]);
    return [];
  } catch (error) {
    return [`${title}: ${basename(file)} does not compile for ${processor}\n${error.stderr || error.message}`];
  }
}

async function findFaults(pattern = TYPES) {
  if (!succeeds('clang-15', ['--version'])) run('apt-get', ['install', '-y', '--no-install-recommends', 'clang-15']);
  const sysroot = debianSysroot('amd-clang', {
    release: 'bookworm',
    architecture: 'amd64',
    packages: ['rocm-device-libs'],
  });
  const bitcode = join(sysroot, 'usr/lib/x86_64-linux-gnu/amdgcn/bitcode');
  const env = { LAYER_IMITATE: 'amd', LAYER_DRY: '1' };
  const calls = makeCalls(join(root, '.cache/amd-clang/sources'), { layers: [layer('limits')], env, pattern });
  const builds = calls.flatMap(({ title, builds }) => builds.map((build) => ({ title, ...build })));
  console.log(`${calls.length} calls, ${builds.length} programs, for ${PROCESSORS.join(' and ')}`);
  const faults = failuresOf(calls);
  const waiting = builds.values();
  const work = async () => {
    for (const build of waiting)
      for (const processor of PROCESSORS) faults.push(...(await compile(build, processor, bitcode)));
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  return faults;
}

export const amdClang = () => ({ findFaults });
