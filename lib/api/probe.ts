// Asks the compiler what a type's name means. A driver reports a parameter's type as it was written, which may be a
// typedef that an `#if`, a header or an option chose.
//
// The probe is the program's source with empty kernels appended. Each holds part of an answer in its
// `reqd_work_group_size`, which can be queried after a build, so nothing runs and no queue is needed.

import { native } from '../addon/addon.js';
import { blankHandle, borrowed, idOf, own, type Device, type Kernel } from '../lifetime/handle.js';
import { Releaser, type Id } from '../addon/natives.js';
import * as status from '../errors/status.js';
import { buildRequest, type Builds } from './build.js';
import * as cl from './constants.js';
import { buildWithCopies } from './header-copies.js';
import { getKernelInfo, getKernelWorkGroupInfo } from './kernel.js';
import { SCALAR_NAMES, valueType, type ValueType } from './values.js';

/** A build to repeat. */
export interface Original {
  /** A context, or a kernel of it. */
  near: Id;
  device: Device;
  source: string;
  options: string;
}

export interface Question {
  name: string;
  /** `value` asks for the size too. `pointer` says that the name is a pointer's, and asks what it points to. */
  use: 'value' | 'pointee' | 'pointer';
  /** What to give the name to, if the source has no such type. A mistake in it spoils no other question. */
  definition?: string;
}

export interface Answer {
  /** The built-in type that it is, if any. */
  value: ValueType | undefined;
  isEnum: boolean;
  /** In bytes, or 0 if that is unknown. */
  size: number;
}

const PREFIX = 'opencl_napi_probe_';
const WIDTHS = ['', '2', '3', '4', '8', '16'];
/** An answer is 7 bits for the built-in type, 1 for an enum and 16 for the size. A kernel holds 6 of them. */
const KERNELS_EACH = 4;

function comparisons(element: string, widths: readonly string[]): string {
  const code = (width: string): number => 1 + SCALAR_NAMES.indexOf(element) * WIDTHS.length + WIDTHS.indexOf(width);
  return widths.map((width) => `+ ${code(width)} * __builtin_types_compatible_p(T, ${element}${width})`).join(' ');
}

/** Naming `double`, or a vector of halves, fails the build on a device that lacks the extension. */
function optional(extension: string, element: string, widths: readonly string[]): string {
  const macro = `#define ${PREFIX}${element}(T)`;
  const enable = `#pragma OPENCL EXTENSION ${extension} : enable`;
  return `#ifdef ${extension}\n${enable}\n${macro} ${comparisons(element, widths)}\n#else\n${macro}\n#endif`;
}

function probeSource(questions: readonly Question[]): string {
  const always = SCALAR_NAMES.filter((name) => name !== 'double' && name !== 'half');
  // The program may have made a macro of any of these words since it declared its kernels.
  const words = [
    ...SCALAR_NAMES.flatMap((element) => WIDTHS.map((width) => element + width)),
    ...questions.flatMap(({ name }) => name.split(' ')),
  ];
  const lines = [
    ...words.map((word) => `#undef ${word}`),
    optional('cl_khr_fp64', 'double', WIDTHS),
    optional('cl_khr_fp16', 'half', WIDTHS.slice(1)),
    `enum ${PREFIX}unsigned { ${PREFIX}one = 1 }; enum ${PREFIX}signed { ${PREFIX}minus = -1 };`,
    // An enum is compatible with its integer type, but unlike that type not with another enum.
    `#define ${PREFIX}is_enum(T, integer, other) (__builtin_types_compatible_p(T, integer) && !__builtin_types_compatible_p(T, enum other))`,
    `#define ${PREFIX}type(T) (__builtin_types_compatible_p(T, signed char) ${always.map((name) => comparisons(name, WIDTHS)).join(' ')} \\`,
    `${comparisons('half', [''])} ${PREFIX}double(T) ${PREFIX}half(T) \\`,
    `+ 128 * (${PREFIX}is_enum(T, uint, ${PREFIX}unsigned) || ${PREFIX}is_enum(T, int, ${PREFIX}signed)))`,
  ];
  questions.forEach(({ name, use, definition }, index) => {
    if (definition) lines.push(`typedef ${definition} ${name};`);
    const answer = `${PREFIX}${index}`;
    const type = use === 'pointer' ? `__typeof__(*(${name})0)` : name;
    const size = use === 'value' ? ` + 256 * (sizeof(${type}) < 65536 ? sizeof(${type}) : 0)` : '';
    lines.push(`enum { ${answer} = ${PREFIX}type(${type})${size} };`);
    for (let part = 0; part < KERNELS_EACH; part++) {
      // Sizes from 1 to 4, since a compiler may refuse a work-group that the device could not run.
      const sizes = [0, 2, 4].map((bit) => `1 + ((${answer} >> ${6 * part + bit}) & 3)`).join(', ');
      lines.push(`__kernel __attribute__((reqd_work_group_size(${sizes}))) void ${answer}_${part}(int ${PREFIX}) {}`);
    }
  });
  return `\n\n${lines.join('\n')}\n`;
}

function readAnswers(kernels: readonly Kernel[], device: Device, count: number): Answer[] {
  const numbers = new Array<number>(count).fill(0);
  for (const kernel of kernels) {
    const name = getKernelInfo(kernel, cl.KERNEL_FUNCTION_NAME);
    if (!name.startsWith(PREFIX)) continue;
    const [index, part] = name.slice(PREFIX.length).split('_').map(Number);
    const sizes = getKernelWorkGroupInfo(kernel, device, cl.KERNEL_COMPILE_WORK_GROUP_SIZE);
    // A driver that reports no sizes leaves zeros, which say that nothing is known.
    sizes.forEach((size, at) => (numbers[index] |= Math.max(size - 1, 0) << (6 * part + 2 * at)));
  }
  return numbers.map((number) => {
    const type = (number & 127) - 1;
    const name = type < 0 ? '' : SCALAR_NAMES[Math.floor(type / WIDTHS.length)] + WIDTHS[type % WIDTHS.length];
    return { value: valueType(name), isEnum: (number & 128) !== 0, size: number >> 8 };
  });
}

/** Builds `original` for a look at its kernels, and releases it all. Returns undefined if it does not build. */
export function* inspectBuild<T>(original: Original, look: (kernels: Kernel[]) => T): Builds<T | undefined> {
  const program = blankHandle('program');
  const made: Id[] = [];
  try {
    const outcome = yield* buildWithCopies(original, ({ source, options }) => {
      own(program, native.programBeside(program, original.near, source));
      made.push(idOf(program, 'program'));
      return buildRequest(program, [original.device], `${options.replace('-cl-kernel-arg-info', '')} -w`);
    });
    if (outcome !== status.SUCCESS) return undefined;
    const ids = native.createKernels(made[0]);
    made.push(...ids);
    return look(ids.map((id) => borrowed('kernel', id)));
  } finally {
    native.releaseEach(made, Releaser.library);
  }
}

/** Answers in the order of the questions. One that the compiler cannot answer gets undefined, and spoils no other. */
export function* askCompiler(original: Original, questions: readonly Question[]): Builds<(Answer | undefined)[]> {
  if (questions.length === 0) return [];
  const probe = { ...original, source: original.source + probeSource(questions) };
  const answers = yield* inspectBuild(probe, (kernels) => readAnswers(kernels, original.device, questions.length));
  if (answers || questions.length === 1) return answers ?? [undefined];
  const half = questions.length >> 1;
  const first = yield* askCompiler(original, questions.slice(0, half));
  return [...first, ...(yield* askCompiler(original, questions.slice(half)))];
}
