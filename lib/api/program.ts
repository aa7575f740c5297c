import { native } from '../addon/addon.js';
import { list, outOfRange, text, uint } from '../errors/check.js';
import { begin } from '../errors/errors.js';
import {
  blankHandle,
  created,
  idOf,
  release,
  retain,
  type Context,
  type Device,
  type Program,
} from '../lifetime/handle.js';
import { ownBytes } from '../runtime/realm.js';
import { idsOf } from './command.js';
import * as cl from './constants.js';
import { onDestruction, type DestructorCallback } from './destructors.js';
import { bytesOf, type HostData } from './host.js';
import {
  bool,
  decoded,
  decoder,
  object,
  objects,
  queries,
  string,
  u32,
  u64,
  words,
  type Decoder,
  type Results,
} from './info.js';

const LONGEST_SOURCE = 2 ** 28;

const binaries: Decoder<Uint8Array[]> = decoder((_, id) => native.programBinaries(id).map(ownBytes));
const il: Decoder<Uint8Array> = decoded(ownBytes);

const PROGRAM_INFO = {
  [cl.PROGRAM_REFERENCE_COUNT]: u32,
  [cl.PROGRAM_NUM_DEVICES]: u32,
  [cl.PROGRAM_CONTEXT]: object('context'),
  [cl.PROGRAM_DEVICES]: objects('device'),
  [cl.PROGRAM_SOURCE]: string,
  [cl.PROGRAM_KERNEL_NAMES]: string,
  [cl.PROGRAM_BINARY_SIZES]: words,
  [cl.PROGRAM_BINARIES]: binaries,
  [cl.PROGRAM_NUM_KERNELS]: u64,
  [cl.PROGRAM_IL]: il,
  [cl.PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT]: bool,
  [cl.PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT]: bool,
};
const askProgram = queries('program', PROGRAM_INFO);

/** The result of each `getProgramInfo` parameter. */
export type ProgramInfo = Results<typeof PROGRAM_INFO>;

/** `clGetProgramInfo`. */
export function getProgramInfo<Name extends keyof ProgramInfo>(program: Program, name: Name): ProgramInfo[Name] {
  begin('getProgramInfo');
  return askProgram(idOf(program, 'program'), name);
}

/** Joins the parts of a source, and undoes what editors do to a file: byte-order marks and other line ends. */
export function sourceOf(source: unknown): string {
  let length = 0;
  const part = (value: unknown, name: string): string => {
    if (typeof value === 'string' && (length += value.length) > LONGEST_SOURCE) {
      throw outOfRange(name, `at most ${LONGEST_SOURCE} characters long`, length);
    }
    if (typeof value === 'string' && value.includes('\0')) {
      throw outOfRange(name, "free of NUL characters (read a file that was saved as UTF-16 with 'utf16le')", value);
    }
    return text(value, name, LONGEST_SOURCE);
  };
  const parts = Array.isArray(source) ? list(source, 'source', part) : [part(source, 'source')];
  return parts.join('').replace(/\r\n?/g, '\n').replaceAll('\uFEFF', '');
}

/** `clCreateProgramWithSource`, from one string or several. */
export function createProgramWithSource(context: Context, source: string | readonly string[]): Program {
  begin('createProgramWithSource');
  const program = blankHandle('program');
  return created(program, native.programFromSource(program, idOf(context, 'context'), sourceOf(source)));
}

/** `clCreateProgramWithBinary`, with one binary for each device, as `PROGRAM_BINARIES` gives them. */
export function createProgramWithBinary(
  context: Context,
  devices: readonly Device[],
  binaries: readonly HostData[],
): Program {
  begin('createProgramWithBinary');
  const program = blankHandle('program');
  const id = idOf(context, 'context');
  return created(
    program,
    native.programFromBinaries(program, id, idsOf(devices, 'device', 'devices'), list(binaries, 'binaries', bytesOf)),
  );
}

/** `clCreateProgramWithBuiltInKernels`. The names are a list, or one string with semicolons between them. */
export function createProgramWithBuiltInKernels(
  context: Context,
  devices: readonly Device[],
  names: string | readonly string[],
): Program {
  begin('createProgramWithBuiltInKernels');
  const program = blankHandle('program');
  const id = idOf(context, 'context');
  const joined = Array.isArray(names)
    ? list(names, 'names', (name) => text(name, 'names', 1024), 1024).join(';')
    : text(names, 'names');
  return created(program, native.programFromBuiltIns(program, id, idsOf(devices, 'device', 'devices'), joined));
}

/** `clCreateProgramWithIL`, from a SPIR-V module. */
export function createProgramWithIL(context: Context, il: HostData): Program {
  begin('createProgramWithIL');
  const program = blankHandle('program');
  return created(program, native.programFromIl(program, idOf(context, 'context'), bytesOf(il, 'il')));
}

/** `clSetProgramSpecializationConstant`. The value is the constant's bytes. */
export function setProgramSpecializationConstant(program: Program, id: number, value: HostData): void {
  begin('setProgramSpecializationConstant');
  native.setSpecializationConstant(idOf(program, 'program'), uint(id, 'id'), bytesOf(value, 'value'));
}

/** `clSetProgramReleaseCallback`, of OpenCL 2.2. Most drivers refuse it. */
export function setProgramReleaseCallback<T = undefined>(
  program: Program,
  callback: DestructorCallback<Program, T>,
  userData?: T,
): void {
  begin('setProgramReleaseCallback');
  onDestruction(program, 'program', callback, userData as T);
}

/** One `clRetainProgram`. */
export function retainProgram(program: Program): void {
  begin('retainProgram');
  retain(program, 'program');
}

/** One `clReleaseProgram`, at once. The last one kills the handle. */
export function releaseProgram(program: Program): void {
  begin('releaseProgram');
  release(program, 'program');
}
