// Each operation has a *plan*: all that follows from the types of a call, and not from its sizes or values. Plans are
// cached, and their programs are built in the form that suits the device.

import * as cl from '../../api/constants.js';
import { getDeviceInfo, getDeviceInfoBytes } from '../../api/device.js';
import { getKernelWorkGroupInfo } from '../../api/kernel.js';
import type { OpenDevice } from '../../compute/device/open-device.js';
import type { CompiledProgram } from '../../compute/kernels/programs.js';
import { failure, keepingCall } from '../../errors/errors.js';
import * as status from '../../errors/status.js';
import type { Device } from '../../lifetime/handle.js';
import { newCache, type Cache } from '../../runtime/cache.js';
import type { Recipe } from '../../source/recipe.js';
import { EXTENSIONS, generated, recipeOf } from '../elementwise/compiler.js';
import type { Functions } from '../elementwise/functions.js';
import { sourceOf } from '../elementwise/preamble-source.js';
import arithmeticSource from '../elementwise/arithmetic.cl';
import complexSource from '../elementwise/complex.cl';

/** How work is laid out on a device. */
export interface Form {
  /** The work-items of a group, a power of two. It is 1 on a CPU, where each item loops over a run of elements. */
  readonly group: number;
  /** The bytes of local memory that a group may use. */
  readonly localBytes: number;
  readonly computeUnits: number;
  /** Whether the compiler can be made to round a quotient and a square root of floats correctly. */
  readonly roundsCorrectly: boolean;
  /** Whether the compiler takes PTX's instructions for products of halves. */
  readonly hasTensorCores: boolean;
}

export interface Blueprint {
  /** Tells it from the other operations. */
  readonly name: string;
  /** Files of OpenCL C. */
  readonly files: readonly string[];
  /** Macros for them, beside `GROUP` and those of the functions. */
  readonly macros: Readonly<Record<string, string | number>>;
  /** The elements that one group takes at a time. It is the macro `TILE`. */
  readonly tile: (form: Form) => number;
  readonly functions?: Functions;
  readonly refine?: (form: Form) => Refinement;
}

/** A smaller group than the form has, with what follows from it. */
export interface Refinement {
  readonly group: number;
  readonly macros: Blueprint['macros'];
  readonly tile?: number;
}

/** `programKey` is the same for all plans that one program serves. */
export type Plan<B extends Blueprint = Blueprint> = B & {
  readonly programKey: string;
  readonly variants: Record<string, Plan | undefined>;
};

export interface Built extends Form {
  readonly kernels: CompiledProgram['kernels'];
  readonly tile: number;
}

// Oclgrind 21.10 warns of a loop that it did not unroll, even under `-w`.
const PROLOGUE = `#pragma clang diagnostic ignored "-Wpass-failed"
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")`;
const LARGEST_GROUP = 256;
/** A parameter of `cl_nv_device_attribute_query`. */
const DEVICE_COMPUTE_CAPABILITY_MAJOR = 0x4000;
/** A plan is text, and holds nothing of the device's. One counts once for each so many characters. */
const PLANS = { most: 2048, characters: 2 ** 15 };

const plans = new WeakMap<OpenDevice, Cache<Plan>>();
const forms = new WeakMap<OpenDevice, Form>();
const builds = new WeakMap<CompiledProgram, Built>();

function planOf<B extends Blueprint>(blueprint: B): Plan<B> {
  const { name, macros, functions } = blueprint;
  const theirs = functions && [functions.macros, sourceOf(functions.compiler.section), functions.definitions];
  return { ...blueprint, programKey: JSON.stringify([name, macros, theirs]), variants: {} };
}

/** Finds the plan that `key` stands for, or makes it. */
export function planFor<B extends Blueprint>(owner: OpenDevice, key: string, design: () => B): Plan<B> {
  let cache = plans.get(owner);
  if (!cache) plans.set(owner, (cache = newCache(PLANS.most)));
  const found = cache.get(key);
  if (found) return found as Plan<B>;
  const plan = planOf(design());
  cache.set(key, plan, { size: Math.ceil((key.length + plan.programKey.length) / PLANS.characters) });
  return plan;
}

/** A plan that calls the same functions from other kernels. */
export function variantOf<P extends Plan>(plan: P, changes: Partial<Blueprint> & { name: string }): P {
  return (plan.variants[changes.name] ??= planOf({ ...plan, ...changes })) as P;
}

function hasTensorCores(device: Device): boolean {
  if (!getDeviceInfo(device, cl.DEVICE_EXTENSIONS).split(' ').includes('cl_nv_device_attribute_query')) return false;
  return new Uint32Array(getDeviceInfoBytes(device, DEVICE_COMPUTE_CAPABILITY_MAJOR).slice().buffer)[0] >= 8;
}

function askForm(device: Device): Form {
  const forced = process.env.OPENCL_NAPI_SHAPE;
  const isGpu = forced ? forced === 'gpu' : (getDeviceInfo(device, cl.DEVICE_TYPE) & cl.DEVICE_TYPE_GPU) !== 0;
  const [widest] = getDeviceInfo(device, cl.DEVICE_MAX_WORK_ITEM_SIZES);
  const most = Math.min(LARGEST_GROUP, widest, getDeviceInfo(device, cl.DEVICE_MAX_WORK_GROUP_SIZE));
  return {
    group: isGpu ? 2 ** Math.floor(Math.log2(most)) : 1,
    localBytes: getDeviceInfo(device, cl.DEVICE_LOCAL_MEM_SIZE),
    computeUnits: getDeviceInfo(device, cl.DEVICE_MAX_COMPUTE_UNITS),
    roundsCorrectly: (getDeviceInfo(device, cl.DEVICE_SINGLE_FP_CONFIG) & cl.FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) !== 0,
    hasTensorCores: hasTensorCores(device),
  };
}

export function formOf(owner: OpenDevice): Form {
  if (!forms.has(owner))
    forms.set(
      owner,
      keepingCall(() => askForm(owner.device)),
    );
  return forms.get(owner) as Form;
}

function complexFiles({ isComplex, compiler }: Functions): string[] {
  const types = !isComplex ? [] : compiler.widest === 'double' ? ['float', 'double'] : ['float'];
  return types.map((type) => complexSource.replaceAll('PART', type));
}

/** The user's code comes last, after our macros have been undefined, so that neither side's names disturb the other. */
function recipeFor({ programKey, files, macros, functions }: Plan, form: Form & Required<Refinement>): Recipe {
  const exact = form.roundsCorrectly ? 'float' : functions?.compiler.widest === 'double' && 'double';
  const ofForm = {
    ...(exact && { EXACT_FLOAT: exact }),
    GROUP: form.group,
    GROUP_BITS: Math.log2(form.group),
    TILE: form.tile,
  };
  const defines = Object.entries({ ...functions?.macros, ...macros, ...form.macros, ...ofForm }).map(
    (it) => `#define ${it.join(' ')}`,
  );
  const forFunctions = functions ? [arithmeticSource, ...complexFiles(functions), 'PROTOTYPES'] : [];
  const ours = [EXTENSIONS, ...defines, PROLOGUE, ...forFunctions, ...files].join('\n');
  const undefines = [...ours.matchAll(/^#define (\w+)/gm)].map(([, name]) => `#undef ${name}`);
  const theirs = functions ? [functions.compiler.section, generated(functions.definitions)] : [];
  return recipeOf(programKey, [generated([ours, ...undefines].join('\n')), ...theirs]);
}

function compile(owner: OpenDevice, plan: Plan, form: Form & Required<Refinement>): CompiledProgram {
  try {
    return keepingCall(() => owner.operationPrograms.compileSync(recipeFor(plan, form)));
  } catch (error) {
    if (!plan.functions) throw error;
    const { compiler, foreign } = plan.functions;
    const blamed = compiler.blame(error, []);
    if (blamed !== error) throw blamed;
    for (const part of foreign) compiler.explain(part.written, part.foreign?.inputs ?? []);
    const parts = foreign.map(({ written }) => written);
    throw compiler.blame(error, parts);
  }
}

/** Finds a plan's program, or builds it: in smaller groups if the device cannot run it otherwise. */
export function programFor(owner: OpenDevice, plan: Plan): Built {
  const found = owner.operationPrograms.find(plan.programKey);
  const cached = found && builds.get(found);
  if (cached) return cached;
  for (let offered = formOf(owner); ; offered = { ...offered, group: offered.group / 2 }) {
    const form = { ...offered, tile: plan.tile(offered), macros: {}, ...plan.refine?.(offered) };
    const compiled = compile(owner, plan, form);
    const fits = keepingCall(() =>
      Object.values(compiled.kernels).every(
        ({ kernel }) =>
          getKernelWorkGroupInfo(kernel, owner.device, cl.KERNEL_WORK_GROUP_SIZE) >= form.group &&
          getKernelWorkGroupInfo(kernel, owner.device, cl.KERNEL_LOCAL_MEM_SIZE) <= form.localBytes,
      ),
    );
    if (fits) {
      const built = { ...form, kernels: compiled.kernels };
      builds.set(compiled, built);
      return built;
    }
    owner.operationPrograms.forget(plan.programKey);
    if (form.group === 1) throw failure(status.OUT_OF_RESOURCES, 'the kernel needs more than the device has');
  }
}
