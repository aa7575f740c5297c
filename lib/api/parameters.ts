// The types of a kernel's parameters: from their names where those are built in, and otherwise from the compiler.

import { native } from '../addon/addon.js';
import { outOfRange } from '../errors/check.js';
import { keepingCall } from '../errors/errors.js';
import { borrowed, extrasOf, idOf, type Kernel } from '../lifetime/handle.js';
import { newCache, type Cache } from '../runtime/cache.js';
import { buildHere, buildsSoFar, type Builds } from './build.js';
import * as cl from './constants.js';
import { bytesOf, isHostData } from './host.js';
import { getKernelArgInfo, getKernelInfo } from './kernel.js';
import { askCompiler, type Original, type Question } from './probe.js';
import { valueType, type ValueType } from './values.js';

/** What a type asks for. `bytes` is a struct, or a type that the compiler could not be asked about. */
export interface ParameterType {
  form: 'value' | 'pointer' | 'local' | 'mem' | 'sampler' | 'queue' | 'bytes';
  /** The value's type, or the type that a pointer points to, if it is built in. */
  value: ValueType | undefined;
  /** What the compiler said of a name that is not built in. A size of 0 is unknown. */
  alias: { isEnum: boolean; size: number } | undefined;
}

/** A parameter as the driver reports it. */
export interface Declaration {
  name: string;
  type: string;
  /** Whether the parameter is in an address space of the device's, which makes it a pointer under any name. */
  isPointer: boolean;
  /** Whether the kernel has promised only to read what it points to. */
  isConst: boolean;
}

const QUALIFIERS = /\b(__)?(global|constant|private|local|const|volatile|restrict|read_only|write_only|read_write)\b/g;

function baseName(type: string): string {
  return type.replace(QUALIFIERS, '').replaceAll('*', '').trim().replace(/\s+/g, ' ');
}

function formOf(type: string, base: string, value: ValueType | undefined): ParameterType['form'] {
  if (/\b(__)?local\b/.test(type)) return 'local';
  if (type.includes('*') || base === 'cl_mem') return 'pointer';
  if (/^(image[123]d\w*_t$|pipe\b)/.test(base)) return 'mem';
  if (base === 'sampler_t') return 'sampler';
  return base === 'queue_t' ? 'queue' : value ? 'value' : 'bytes';
}

export function parseType(type: string): ParameterType {
  const base = baseName(type);
  const value = valueType(type.includes('*') ? base.replace(/^atomic_(?=u?int$|u?long$|float$|double$)/, '') : base);
  return { form: formOf(type, base, value), value, alias: undefined };
}

/** A parameter's type as the driver knows it, with the words that `parseType` needs. */
export function declaredType(kernel: Kernel, index: number): string {
  const type = getKernelArgInfo(kernel, index, cl.KERNEL_ARG_TYPE_NAME);
  if (getKernelArgInfo(kernel, index, cl.KERNEL_ARG_TYPE_QUALIFIER) & cl.KERNEL_ARG_TYPE_PIPE) return `pipe ${type}`;
  return getKernelArgInfo(kernel, index, cl.KERNEL_ARG_ADDRESS_QUALIFIER) === cl.KERNEL_ARG_ADDRESS_LOCAL
    ? `local ${type}`
    : type;
}

export function declarationsOf(kernel: Kernel): Declaration[] {
  return Array.from({ length: getKernelInfo(kernel, cl.KERNEL_NUM_ARGS) }, (_, index) => {
    const space = getKernelArgInfo(kernel, index, cl.KERNEL_ARG_ADDRESS_QUALIFIER);
    // Images are in the global address space too, but only they have an access qualifier.
    const isImage = getKernelArgInfo(kernel, index, cl.KERNEL_ARG_ACCESS_QUALIFIER) !== cl.KERNEL_ARG_ACCESS_NONE;
    const qualifiers = getKernelArgInfo(kernel, index, cl.KERNEL_ARG_TYPE_QUALIFIER);
    return {
      name: getKernelArgInfo(kernel, index, cl.KERNEL_ARG_NAME),
      type: declaredType(kernel, index),
      isPointer: space !== cl.KERNEL_ARG_ADDRESS_PRIVATE && !isImage,
      isConst: space === cl.KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & cl.KERNEL_ARG_TYPE_CONST) !== 0,
    };
  });
}

/** What the compiler must be asked about a parameter, if anything. */
function questionFor({ type, isPointer }: Declaration): Question | undefined {
  const { form, value } = parseType(type);
  const name = baseName(type);
  if (value || !/^((struct|union|enum) )?[\p{L}_$][\p{L}\d_$]*$/u.test(name)) return undefined;
  if (form === 'bytes') return { name, use: isPointer ? 'pointer' : 'value' };
  return (form === 'pointer' || form === 'local') && !/^(void|cl_mem)$/.test(name) ? { name, use: 'value' } : undefined;
}

/** Finds the types of all these parameters, with one more build if any has an alias and with none otherwise. */
export function* resolveTypes(
  original: Original,
  declarations: readonly Declaration[],
): Builds<(declaration: Declaration) => ParameterType> {
  const questions = new Map<string, Question>();
  for (const declaration of declarations) {
    const question = questionFor(declaration);
    if (question) questions.set(declaration.type, question);
  }
  const asked = [...questions.keys()];
  const answers = yield* askCompiler(original, [...questions.values()]);
  return ({ type, isPointer }) => {
    const parsed = parseType(type);
    const answer = answers[asked.indexOf(type)];
    if (!answer) return parsed;
    const form = parsed.form !== 'bytes' ? parsed.form : isPointer ? 'pointer' : answer.value ? 'value' : 'bytes';
    return { form, value: answer.value, alias: answer };
  };
}

/** The kernels that the flat API last asked about, so that making a kernel for each launch costs no build. */
let recentKernels: Cache<ParameterType[]> | undefined;

function askAbout(kernel: Kernel): ParameterType[] {
  const near = idOf(kernel, 'kernel');
  const declarations = declarationsOf(kernel);
  const { program, source, options, device } = native.buildOf(near);
  // A program from a binary or a link has no source to ask about.
  if (!source) return declarations.map(({ type }) => parseType(type));
  const key = JSON.stringify([program, buildsSoFar, declarations]);
  let types = (recentKernels ??= newCache(32)).get(key);
  if (!types) {
    const original = { near, device: borrowed('device', device), source, options };
    types = declarations.map(buildHere(resolveTypes(original, declarations)));
    recentKernels.set(key, types);
  }
  return types;
}

/** The type of a parameter of the flat API whose name is not built in. */
export function resolvedType(kernel: Kernel, index: number): ParameterType {
  return ((extrasOf(kernel).parameters ??= keepingCall(() => askAbout(kernel))) as ParameterType[])[index];
}

/** The bytes of an argument that is a struct, if it is given as such. */
export function structBytes({ form, alias }: ParameterType, value: unknown, name: string): Uint8Array | undefined {
  if (form !== 'bytes' || !isHostData(value)) return undefined;
  const bytes = bytesOf(value, name);
  const size = alias?.size ?? 0;
  if (bytes.length < size) throw outOfRange(`the size of ${name}`, `the ${size} bytes of its type`, bytes.length);
  return bytes;
}

/** Memory that is no whole number of what a pointer points to was laid out for something else. */
export function checkWholeItems({ value, alias }: ParameterType, bytes: number, name: string): void {
  const size = value?.size ?? alias?.size;
  if (!size || Number.isInteger(bytes / size)) return;
  const hint = value?.lanes === 3 ? ' (a vector of three takes the room of four; read packed triples with vload3)' : '';
  throw outOfRange(`the size in bytes of ${name}`, `a multiple of its type's ${size}${hint}`, bytes);
}
