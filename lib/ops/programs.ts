// Builds the operations' kernels in the shape that suits a device, and launches them.

import * as cl from '../api/constants.js';
import { getDeviceInfo } from '../api/device.js';
import { getKernelWorkGroupInfo } from '../api/kernel.js';
import { ArrayOnDevice } from '../compute/array.js';
import type { KernelFunction } from '../compute/kernel-function.js';
import type { Workspace } from '../compute/open-device.js';
import { begin, current, failure, OpenCLError } from '../lifetime/errors.js';
import * as status from '../lifetime/status.js';
import type { Origin } from '../source/includes.js';
import type { Recipe } from '../source/recipe.js';
import type { AnyArray, AnyClass } from './elements.js';

/** How work is laid out on a device. */
export interface Shape {
  /** The work-items of a group, a power of two. It is 1 on a CPU, where each item loops over a run of elements. */
  group: number;
  /** The bytes of local memory that a group may use. */
  localBytes: number;
  computeUnits: number;
}

/** Something that the user wrote, to go into a program. */
export interface UserCode {
  /** What errors call it, such as `expression`. */
  name: string;
  text: string;
  /** Our own code on either side of it. */
  before?: string;
  after?: string;
}

export interface Blueprint {
  /** Files of OpenCL C. */
  files: readonly string[];
  /** Macros for them, beside `GROUP`. */
  macros: Readonly<Record<string, string | number>>;
  /** The elements that one group takes at a time. It is the macro `TILE`. */
  tile: number;
  /** It comes last, after our macros have been undefined, so that neither side's names disturb the other. */
  user?: readonly UserCode[];
}

export interface Built extends Shape {
  kernels: Readonly<Record<string, KernelFunction>>;
  tile: number;
}

const LARGEST_GROUP = 256;
const shapes = new WeakMap<object, Shape>();
const builds = new WeakMap<object, Built>();

export function shapeOf({ device }: Workspace): Shape {
  let shape = shapes.get(device);
  if (shape) return shape;
  const { call } = current;
  const forced = process.env.OPENCL_NAPI_SHAPE;
  const isGpu = forced ? forced === 'gpu' : (getDeviceInfo(device, cl.DEVICE_TYPE) & cl.DEVICE_TYPE_GPU) !== 0;
  const [widest] = getDeviceInfo(device, cl.DEVICE_MAX_WORK_ITEM_SIZES);
  const most = Math.min(LARGEST_GROUP, widest, getDeviceInfo(device, cl.DEVICE_MAX_WORK_GROUP_SIZE));
  shape = {
    group: isGpu ? 2 ** Math.floor(Math.log2(most)) : 1,
    localBytes: getDeviceInfo(device, cl.DEVICE_LOCAL_MEM_SIZE),
    computeUnits: getDeviceInfo(device, cl.DEVICE_MAX_COMPUTE_UNITS),
  };
  shapes.set(device, shape);
  begin(call);
  return shape;
}

const PROLOGUE = `#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define UNROLLED _Pragma("unroll")`;

function recipeFor(key: string, { group }: Shape, { files, macros, tile, user = [] }: Blueprint): Recipe {
  const defines = Object.entries({ ...macros, GROUP: group, TILE: tile }).map((it) => `#define ${it.join(' ')}`);
  const ours = [PROLOGUE, ...defines, ...files].join('\n');
  const undefines = [...ours.matchAll(/^#define (\w+)/gm)].map(([, name]) => `#undef ${name}`);
  const lines = [...ours.split('\n'), ...undefines];
  const origins = lines.map((_, at): Origin => ['<generated>', at + 1]);
  for (const { name, text, before = '', after = '' } of user) {
    const own = text.split(/\r\n?|\n/);
    lines.push(before, ...own, after);
    for (let at = 0; at < own.length + 2; at++) origins.push([`<${name}>`, Math.min(Math.max(at, 1), own.length)]);
  }
  return { source: `${lines.join('\n')}\n`, options: '', key, preludeLines: 0, origins, missing: [] };
}

/** The name of a declaration that fails to compile if an expression's value is a float. */
export const IS_A_FLOAT = 'opencl_napi_is_a_float';

/** What JavaScript's habits lead to, with what the compiler says of each. */
const HINTS: readonly [written: RegExp, said: RegExp, hint: string][] = [
  [/\babs\b/, /abs/, 'for floats, write fabs'],
  [/\*\*/, /indirection/, 'for a power, write pow(x, y)'],
  [/Math\./, /Math/, 'leave out "Math."'],
  [/\[/, /subscript/, "an array's name is one element; to reach others, write a kernel"],
];

function explain(error: unknown, home: Workspace, { macros, user = [] }: Blueprint): unknown {
  if (!(error instanceof OpenCLError) || error.buildLog === undefined) return error;
  const { call, buildLog } = error;
  if (buildLog.includes(`${IS_A_FLOAT}'`)) {
    const cure = 'give a type, such as { type: Float32Array }';
    return new TypeError(`${call}: the expression is a float, and would be cut to the first array's integers; ${cure}`);
  }
  const hasDoubles = getDeviceInfo(home.device, cl.DEVICE_EXTENSIONS).includes('cl_khr_fp64');
  if (!hasDoubles && /\bdouble\b/.test(Object.values(macros).join())) {
    return new OpenCLError(call, status.INVALID_OPERATION, 'the device has no doubles; use Float32Array');
  }
  // A warning may name code that is not at fault, and a linker's error names only a symbol.
  const errors = buildLog.split('\n').filter((line) => /error/i.test(line));
  const symbol = /(?:symbol|function|reference)\W+(?:to\W+)?(\w+)/i.exec(buildLog)?.[1];
  const faulty =
    user.find(({ name }) => errors.some((line) => line.includes(`<${name}>`))) ??
    user.find(({ text }) => symbol !== undefined && text.split(/\W+/).includes(symbol));
  if (!faulty) return error;
  const hint = HINTS.find(([written, said]) => written.test(faulty.text) && said.test(buildLog))?.[2];
  const why = `the ${faulty.name} did not compile: ${faulty.text}${hint ? ` (${hint})` : ''}`;
  return new OpenCLError(call, error.status, why, buildLog);
}

/** Finds the program that `key` stands for, or builds it: in smaller groups if the device cannot run it otherwise. */
export function build(home: Workspace, key: string, design: (shape: Shape) => Blueprint): Built {
  const { call } = current;
  const cacheKey = `operation ${key}`;
  const cached = builds.get(home.root.programs.find(cacheKey) as object);
  if (cached) return cached;
  for (let shape = shapeOf(home); ; shape = { ...shape, group: shape.group / 2 }) {
    const blueprint = design(shape);
    let compiled;
    try {
      begin(call);
      compiled = home.root.programs.compileSync(recipeFor(cacheKey, shape, blueprint));
    } catch (error) {
      throw explain(error, home, blueprint);
    }
    const fits = Object.values(compiled.kernels).every(
      ({ kernel }) =>
        getKernelWorkGroupInfo(kernel, home.device, cl.KERNEL_WORK_GROUP_SIZE) >= shape.group &&
        getKernelWorkGroupInfo(kernel, home.device, cl.KERNEL_LOCAL_MEM_SIZE) <= shape.localBytes,
    );
    begin(call);
    if (fits) {
      const built = { ...shape, kernels: compiled.kernels, tile: blueprint.tile };
      builds.set(compiled, built);
      return built;
    }
    home.root.programs.forget(cacheKey);
    if (shape.group === 1) throw failure(status.OUT_OF_RESOURCES, 'the kernel needs more than the device has');
  }
}

/** The two arguments for an array or a view: `global void*`, and the `long` index of its first element there. */
export function place(array: AnyArray): [whole: AnyArray, start: number] {
  return [ArrayOnDevice.wholeOf(array), array.byteOffset / array.type.BYTES_PER_ELEMENT];
}

/** Launches `groups` work-groups of one of a program's kernels. */
export function launch(
  home: Workspace,
  { kernels, group }: Built,
  name: string,
  groups: number,
  args: unknown[],
): void {
  const { call } = current;
  void home.queueId;
  try {
    (kernels[name] as KernelFunction<unknown[]>)(
      { global: groups * group, local: group, stream: home as never },
      ...args,
    );
  } catch (error) {
    // The user called the operation, and has never heard of its kernel.
    if (!(error instanceof OpenCLError)) throw error;
    throw new OpenCLError(call, error.status, error.message.slice(`${error.call}: ${error.code}: `.length));
  } finally {
    begin(call);
  }
}

/** Runs `work` with an array from the pool, and gives that back at once. Commands on it still run. */
export function withScratch<T>(home: Workspace, type: AnyClass, length: number, work: (scratch: AnyArray) => T): T {
  const scratch = ArrayOnDevice.make(home, type, length);
  try {
    return work(scratch);
  } finally {
    ArrayOnDevice.discard(scratch);
  }
}
