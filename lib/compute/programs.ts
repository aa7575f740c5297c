// Compiles programs for one `open()`, and keeps the most recently used.

import { buildHere, buildInBackground, buildRequest, logOf, type Builds } from '../api/build.js';
import * as cl from '../api/constants.js';
import { getDeviceInfo } from '../api/device.js';
import { buildWithCopies } from '../api/header-copies.js';
import { native } from '../addon/addon.js';
import { begin, current, OpenCLError } from '../errors/errors.js';
import {
  blankHandle,
  extrasOf,
  idOf,
  type Device,
  type Handle,
  type Kernel,
  type Program,
} from '../lifetime/handle.js';
import { Releaser, type Id } from '../addon/natives.js';
import * as status from '../errors/status.js';
import { cacheLimits } from '../memory/caches.js';
import { explainMissingHeader, userLog } from '../source/log.js';
import type { Recipe } from '../source/recipe.js';
import type { KernelFunction } from './kernel-function.js';
import { kernelsOf } from './program-kernels.js';
import type { OpenDevice } from './open-device.js';

/** A compiled program. */
export interface CompiledProgram<Names extends string = string> {
  /** Its kernels, by name. */
  readonly kernels: Readonly<Record<Names, KernelFunction>>;
  /** What the compiler printed, warnings included. */
  readonly log: string;
}

/** For each kernel's name, the types of its arguments after the range. */
export type KernelSignatures<Kernels> = object & { readonly [Name in keyof Kernels]: readonly unknown[] };

/** A compiled program whose kernels' arguments the type checker knows. */
export interface TypedProgram<Kernels extends KernelSignatures<Kernels>> extends Omit<CompiledProgram, 'kernels'> {
  /** Its kernels, by name. */
  readonly kernels: { readonly [Name in keyof Kernels]: KernelFunction<Kernels[Name]> };
}

interface Entry {
  program: Program;
  compiled: CompiledProgram;
  kernels: Kernel[];
  lastUse: number;
}

/** The contexts that have a cache. Each cache hangs on its context's handle, so this list keeps neither alive. */
const contexts = new Set<Id>();
let pruneAt = 64;

function allCaches(): ProgramCache[] {
  return [...contexts].flatMap((id) => {
    const context = native.existingHandle(id) as Handle | undefined;
    if (!context) contexts.delete(id);
    return (context && (extrasOf(context).cache as ProgramCache | undefined)) ?? [];
  });
}

export function countCachedPrograms(): number {
  return allCaches().reduce((count, cache) => count + cache.size, 0);
}

export function trimProgramCaches(limit: number): void {
  for (const cache of allCaches()) {
    cache.trim(limit);
    if (limit === 0) cache.closeSmallReads();
  }
}

/** A program's kernels keep it in the driver, so those that are still in use go on working. */
function drop(program: Program): void {
  if (!program.released) native.releaseEach([idOf(program, 'program')], Releaser.library);
}

/** OpenCL lets a quotient of floats be inexact, and on NVIDIA's driver 580 `33.0f / 33.0f` is below 1 unless this is asked. */
function withExactDivision(options: string, device: Device): string {
  if (/(^|\s)-cl-(fast-relaxed-math|unsafe-math-optimizations|fp32-correctly-rounded-divide-sqrt)(\s|$)/.test(options))
    return options;
  const { call } = current;
  const isOffered = (getDeviceInfo(device, cl.DEVICE_SINGLE_FP_CONFIG) & cl.FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) !== 0;
  begin(call);
  return isOffered ? `-cl-fp32-correctly-rounded-divide-sqrt ${options}` : options;
}

export class ProgramCache {
  #uses = 0;
  readonly #entries = new Map<string, Entry>();
  readonly #building = new Map<string, Promise<CompiledProgram>>();
  readonly #home: OpenDevice;

  constructor(home: OpenDevice) {
    this.#home = home;
    extrasOf(home.context).cache = this;
    if (contexts.add(home.claim.id).size >= pruneAt) pruneAt = 2 * allCaches().length + 64;
  }

  get size(): number {
    return this.#home.claim.open ? this.#entries.size : 0;
  }

  closeSmallReads(): void {
    this.#home.smallReads.close();
  }

  trim(limit: number): void {
    if (this.#entries.size <= limit) return;
    const byUse = [...this.#entries].sort(([, a], [, b]) => b.lastUse - a.lastUse);
    for (const [key] of byUse.slice(limit)) this.forget(key);
  }

  compileSync(recipe: Recipe): CompiledProgram {
    return this.find(recipe.key) ?? buildHere(this.#build(recipe));
  }

  async compile(recipe: Recipe): Promise<CompiledProgram> {
    const { key } = recipe;
    const found = this.find(key) ?? (key === undefined ? undefined : this.#building.get(key));
    if (found) return found;
    const build = buildInBackground(this.#build(recipe));
    if (key === undefined) return build;
    this.#building.set(key, build);
    return build.finally(() => this.#building.delete(key));
  }

  *#build(given: Recipe): Builds<CompiledProgram> {
    const [home, { call }, program] = [this.#home, current, blankHandle('program')];
    const recipe = { ...given, options: withExactDivision(given.options, home.device) };
    let isMade = false;
    let isCached = false;
    try {
      const outcome = yield* buildWithCopies(recipe, ({ source, options }) => {
        home.adopt(program, native.programFromSource(program, home.claim.id, source));
        isMade = true;
        native.makeCancellable(idOf(program, 'program'));
        return buildRequest(program, null, options);
      });
      const log = userLog(logOf(program), recipe);
      if (outcome !== status.SUCCESS) throw new OpenCLError(call, outcome, explainMissingHeader(log, recipe), log);
      begin(call);
      const compiled = Object.freeze({ kernels: yield* kernelsOf(home, program, recipe), log });
      const kernels = Object.values(compiled.kernels).map(({ kernel }) => kernel);
      isCached = recipe.key !== undefined && !this.#entries.has(recipe.key);
      if (isCached) this.#entries.set(recipe.key as string, { program, compiled, kernels, lastUse: ++this.#uses });
      this.trim(cacheLimits.programs);
      return compiled;
    } catch (error) {
      // A build that the device's release cancelled says so.
      begin(call);
      home.checkOpen();
      throw error;
    } finally {
      if (isMade && !isCached) drop(program);
    }
  }

  forget(key: string): void {
    const entry = this.#entries.get(key);
    this.#entries.delete(key);
    if (entry) drop(entry.program);
  }

  find(key: string | undefined): CompiledProgram | undefined {
    this.#home.checkOpen();
    const entry = key === undefined ? undefined : this.#entries.get(key);
    if (key === undefined || !entry) return undefined;
    if (entry.program.released || entry.kernels.some((kernel) => kernel.released)) return void this.forget(key);
    entry.lastUse = ++this.#uses;
    return entry.compiled;
  }
}
