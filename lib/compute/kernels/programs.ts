// Compiles programs for one `open()`, and keeps the most recently used.

import { Background, buildHere, buildRequest, logOf, type Builds } from '../../api/build.js';
import { buildWithCopies } from '../../api/header-copies.js';
import { native } from '../../addon/addon.js';
import { begin, current, OpenCLError } from '../../errors/errors.js';
import { blankHandle, idOf, type Kernel, type Program } from '../../lifetime/handle.js';
import { Releaser } from '../../addon/natives.js';
import * as status from '../../errors/status.js';
import { newCache } from '../../runtime/cache.js';
import { explainMissingHeader, userLog } from '../../source/log.js';
import type { Recipe } from '../../source/recipe.js';
import type { KernelFunction } from './kernel-function.js';
import type { OpenDevice } from '../device/open-device.js';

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

/** `K` is what is made of each kernel. */
export interface Built<K> {
  readonly kernels: Readonly<Record<string, K>>;
  readonly log: string;
}

interface Entry<K> {
  program: Program;
  compiled: Built<K>;
  kernels: Kernel[];
}

/** A program's kernels keep it in the driver, so those that are still in use go on working. */
function drop(program: Program): void {
  if (!program.released) native.releaseEach([idOf(program, 'program')], Releaser.library);
}

/** OpenCL lets a quotient of floats be inexact, and on NVIDIA's driver 580 `33.0f / 33.0f` is below 1 unless this is asked. */
function withExactDivision(options: string, { traits }: OpenDevice): string {
  const isChosen = /(^|\s)-cl-(fast-relaxed-math|unsafe-math-optimizations|fp32-correctly-rounded-divide-sqrt)(\s|$)/;
  return traits.roundsCorrectly && !isChosen.test(options)
    ? `-cl-fp32-correctly-rounded-divide-sqrt ${options}`
    : options;
}

export class ProgramCache<K extends { readonly kernel: Kernel }> {
  /** What callers have found here, by keys of their own. Any change empties it, so it keeps no program and hides no use for long. */
  shortcuts = new WeakMap<object, unknown>();
  // The limit can change, so `trim` keeps to it.
  readonly #entries = newCache<Entry<K>>(Number.MAX_SAFE_INTEGER, ({ program }) => {
    this.shortcuts = new WeakMap();
    drop(program);
  });
  readonly #building = new Map<string | undefined, Background<Built<K>>>();

  constructor(
    private readonly owner: OpenDevice,
    private readonly kernelsOf: (owner: OpenDevice, program: Program, recipe: Recipe) => Builds<Built<K>['kernels']>,
    private readonly limit: () => number,
  ) {}

  get size(): number {
    return this.#entries.size;
  }

  trim(limit = this.limit()): void {
    while (this.#entries.size > limit) this.#entries.pop();
  }

  compileSync(recipe: Recipe): Built<K> {
    const running = this.running(recipe.key);
    if (running?.join()) return running.value;
    return this.find(recipe.key) ?? buildHere(this.#build(recipe));
  }

  async compile(recipe: Recipe): Promise<Built<K>> {
    const found = this.find(recipe.key);
    if (found) return found;
    const build = this.running(recipe.key) ?? this.start(recipe);
    await build.ended;
    return build.value;
  }

  /** The build that has begun for this key, until its program is in the cache. */
  running(key: string | undefined): Background<Built<K>> | undefined {
    return this.#building.get(key);
  }

  get builds(): Background<unknown>[] {
    return [...this.#building.values()];
  }

  start(recipe: Recipe, isLazy = false): Background<Built<K>> {
    const build = new Background(this.#listed(recipe), isLazy);
    if (recipe.key !== undefined && !build.hasEnded) this.#building.set(recipe.key, build);
    return build;
  }

  *#listed(recipe: Recipe): Builds<Built<K>> {
    try {
      return yield* this.#build(recipe);
    } finally {
      this.#building.delete(recipe.key);
    }
  }

  *#build(given: Recipe): Builds<Built<K>> {
    const { owner } = this;
    const { call } = current;
    const program = blankHandle('program');
    const recipe = { ...given, options: withExactDivision(given.options, owner) };
    let isMade = false;
    let isCached = false;
    try {
      const outcome = yield* buildWithCopies(
        { ...recipe, names: owner.traits.checksBounds ? recipe.files : undefined },
        ({ source, options }) => {
          owner.adopt(program, native.programFromSource(program, owner.claim.id, source));
          isMade = true;
          native.makeCancellable(idOf(program, 'program'));
          return buildRequest(program, null, options);
        },
      );
      const log = userLog(logOf(program), recipe, Number(owner.traits.checksBounds));
      if (outcome !== status.SUCCESS) throw new OpenCLError(call, outcome, explainMissingHeader(log, recipe), log);
      begin(call);
      const compiled = Object.freeze({ kernels: yield* this.kernelsOf(owner, program, recipe), log });
      const kernels = Object.values(compiled.kernels).map(({ kernel }) => kernel);
      isCached = recipe.key !== undefined && !this.#entries.has(recipe.key);
      if (isCached) this.#entries.set(recipe.key as string, { program, compiled, kernels });
      this.shortcuts = new WeakMap();
      this.trim();
      return compiled;
    } catch (error) {
      // A build that the device's release cancelled says so.
      begin(call);
      owner.checkOpen();
      throw error;
    } finally {
      if (isMade && !isCached) drop(program);
    }
  }

  forget(key: string): void {
    this.#entries.delete(key);
  }

  find(key: string | undefined): Built<K> | undefined {
    this.owner.checkOpen();
    const entry = key === undefined ? undefined : this.#entries.get(key);
    const isDead = entry && (entry.program.released || entry.kernels.some((kernel) => kernel.released));
    return isDead ? void this.forget(key as string) : entry?.compiled;
  }
}
