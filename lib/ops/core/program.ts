// A *program* is some files of OpenCL C, specialised by types and constants that the host puts before them.

import type { Meanings } from '../../compute/arrays/faults.js';
import { PREFIX } from '../../expressions/emit.js';
import type { Written } from '../../expressions/refusals.js';
import type { Recipe } from '../../source/recipe.js';
import type { Capture } from './capture.js';
import { EXTENSIONS, generated, recipeOf, type Declared } from './compiler.js';
import type { Section } from './preamble-source.js';
import prelude from './prelude.cl';

/** The code that comes from what the user wrote. */
export interface UserCode {
  /** It is the same only for the same code. */
  readonly key: string;
  readonly preamble: Section;
  /** What the program's files call it through. This comes before them. */
  readonly declarations: string;
  /** The functions that the expressions became. */
  readonly definitions: string;
  /** The parts that are the compiler's business, and so may be why a build fails. */
  readonly foreign: readonly { readonly written: Written; readonly inputs: readonly Declared[] }[];
  /** Set if it can fault. */
  readonly meanings: Meanings | undefined;
}

export interface ProgramOptions {
  /** There is a fixed number of these. Text that varies goes in a constant. */
  readonly files: readonly string[];
  /** Each becomes a `typedef`. */
  readonly types?: Readonly<Record<string, string>>;
  /** Each becomes a `#define`. The sizes of arrays are arguments, never constants, so that a new size builds nothing. */
  readonly constants?: Readonly<Record<string, string | number | boolean>>;
  /** The work-items of a group. The default is the device's. */
  readonly group?: number;
  readonly userCode?: UserCode | undefined;
}

export interface Program extends Required<Omit<ProgramOptions, 'userCode'>> {
  /** It is the same only for the same source. */
  readonly key: string;
  readonly userCode: UserCode | undefined;
}

/** The unsigned type of each size in bytes, for kernels that only move elements. */
export const BITS: Readonly<Record<number, string>> = { 1: 'uchar', 2: 'ushort', 4: 'uint', 8: 'ulong', 16: 'ulong2' };

/** The files are long, so a key knows each by a number. */
const fileNumbers = new Map<string, number>();

export function program({ traits }: Capture, options: ProgramOptions): Program {
  const { files, types = {}, group = traits.group, userCode } = options;
  const constants = { GROUP: group, IS_GPU: traits.isGpu, ...options.constants };
  for (const file of files) if (!fileNumbers.has(file)) fileNumbers.set(file, fileNumbers.size);
  const key = `${files.map((it) => fileNumbers.get(it)).join()} ${JSON.stringify([types, constants])} ${userCode?.key}`;
  return { key, files, types, constants, group, userCode };
}

/** A function, a kernel or a type at the top level of a file. */
const DECLARED = /^(?:[A-Za-z][\w *]* (\w+)\(|(?:\} |typedef .*[ *])(\w+);)/gm;

/**
 * The user's code comes last. Our macros have been undefined by then, and our functions and types have a prefix, so that
 * neither side's names disturb the other.
 */
export function recipeFor({ key, files, types, constants, userCode }: Program): Recipe {
  const defines = Object.entries(constants).map(
    ([name, it]) => `#define ${name} ${typeof it === 'boolean' ? Number(it) : it}`,
  );
  const typedefs = Object.entries(types).map(([name, type]) => `typedef ${type} ${name};`);
  const body = [...defines, ...typedefs, prelude, userCode?.declarations ?? '', ...files].join('\n');
  const names = new Set(Array.from(body.matchAll(DECLARED), ([, fn, type]) => fn ?? type));
  const renames = [...names].flatMap((name) => (name.startsWith(PREFIX) ? [] : `#define ${name} ${PREFIX}${name}`));
  const ours = [EXTENSIONS, ...renames, body].join('\n');
  const undefines = Array.from(ours.matchAll(/^#define (\w+)/gm), ([, name]) => `#undef ${name}`);
  const theirs = userCode ? [userCode.preamble, generated(userCode.definitions)] : [];
  return recipeOf(key, [generated([ours, ...undefines].join('\n')), ...theirs]);
}
