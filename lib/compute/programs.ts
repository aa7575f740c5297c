// Compiles programs for one `open()`, and keeps the most recently used.

import { buildRequest, checkBuild, runAsync } from '../api/build.js';
import { native } from '../lifetime/addon.js';
import { begin, failure } from '../lifetime/errors.js';
import { blankHandle, borrowed, extrasOf, idOf, type Handle, type Program } from '../lifetime/handle.js';
import { Releaser, type Id } from '../lifetime/natives.js';
import * as status from '../lifetime/status.js';
import { cacheLimits } from '../memory/caches.js';
import { kernelFunction, type KernelFunction } from './kernel.js';
import { aliasesIn, type Recipe } from './recipe.js';
import { Workspace } from './workspace.js';

/** A compiled program. */
export interface CompiledProgram<Names extends string = string> {
  /** Its kernels, by name. */
  readonly kernels: Readonly<Record<Names, KernelFunction>>;
}

interface Entry {
  program: Program;
  compiled: CompiledProgram;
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
  for (const cache of allCaches()) cache.trim(limit);
}

/** A program's kernels keep it in the driver, so those that are still in use go on working. */
function drop(program: Program): void {
  if (!program.released) native.releaseEach([idOf(program, 'program')], Releaser.library);
}

export class ProgramCache {
  /** Least recently used first. */
  readonly #entries = new Map<string, Entry>();
  readonly #building = new Map<string, Promise<CompiledProgram>>();
  readonly #home: Workspace;

  constructor(home: Workspace) {
    this.#home = home;
    extrasOf(home.context).cache = this;
    if (contexts.add(home.claim.id).size >= pruneAt) pruneAt = 2 * allCaches().length + 64;
  }

  get size(): number {
    return this.#home.claim.open ? this.#entries.size : 0;
  }

  trim(limit: number): void {
    for (const [key, { program }] of this.#entries) {
      if (this.#entries.size <= limit) return;
      this.#entries.delete(key);
      drop(program);
    }
  }

  compileSync(recipe: Recipe): CompiledProgram {
    const found = this.#find(recipe);
    if (found) return found;
    const program = this.#create(recipe);
    try {
      checkBuild(native.build(...buildRequest(program, null, recipe.options))[0], program);
      return this.#finish(program, recipe);
    } catch (error) {
      drop(program);
      throw error;
    }
  }

  async compile(recipe: Recipe): Promise<CompiledProgram> {
    const { key } = recipe;
    const found = this.#find(recipe) ?? (key === undefined ? undefined : this.#building.get(key));
    if (found) return found;
    const build = this.#build(recipe);
    if (key === undefined) return build;
    this.#building.set(key, build);
    return build.finally(() => this.#building.delete(key));
  }

  async #build(recipe: Recipe): Promise<CompiledProgram> {
    const program = this.#create(recipe);
    try {
      native.makeCancellable(idOf(program, 'program'));
      await runAsync(program, buildRequest(program, null, recipe.options));
      begin('compile');
      return this.#finish(program, recipe);
    } catch (error) {
      drop(program);
      // A build that the device's release cancelled says so.
      begin('compile');
      void this.#home.queueId;
      throw error;
    }
  }

  #find({ key }: Recipe): CompiledProgram | undefined {
    void this.#home.queueId;
    const entry = key === undefined ? undefined : this.#entries.get(key);
    if (key === undefined || !entry) return undefined;
    this.#entries.delete(key);
    if (entry.program.released || Object.values(entry.compiled.kernels).some(({ kernel }) => kernel.released)) {
      drop(entry.program);
      return undefined;
    }
    this.#entries.set(key, entry);
    return entry.compiled;
  }

  #create({ source }: Recipe): Program {
    const program = blankHandle('program');
    return this.#home.adopt(program, native.programFromSource(program, this.#home.claim.id, source));
  }

  #finish(program: Program, recipe: Recipe): CompiledProgram {
    const home = this.#home;
    void home.queueId;
    const resolveAliases = aliasesIn(recipe.texts);
    const handles = native.createKernels(idOf(program, 'program')).map((id) => home.adopt(borrowed('kernel', id), id));
    if (handles.length === 0) {
      throw failure(status.INVALID_KERNEL_NAME, 'the source has no kernel; declare one as `kernel void name(...)`');
    }
    const functions = handles.map((kernel) => kernelFunction(home, kernel, resolveAliases));
    const compiled = Object.freeze({
      kernels: Object.freeze(Object.fromEntries(functions.map((fn) => [fn.name, fn]))),
    });
    if (recipe.key === undefined || this.#entries.has(recipe.key)) drop(program);
    else this.#entries.set(recipe.key, { program, compiled });
    this.trim(cacheLimits.programs);
    return compiled;
  }
}
