import * as cl from '../../api/constants.js';
import { getDeviceInfo } from '../../api/device.js';
import { options, refuseSurplus, wrongType } from '../../errors/check.js';
import { releaseClaims, type Claim } from '../../lifetime/claims.js';
import { begin, keepingCall } from '../../errors/errors.js';
import { DISPOSE, INSPECT, isHandle, type Context, type Device, type Queue } from '../../lifetime/handle.js';
import { Releaser } from '../../addon/natives.js';
import { CLAIMS } from '../../lifetime/scope.js';
import { recipeOf, recipeOfFile, type CompileOptions, type FileUrl, type Recipe } from '../../source/recipe.js';
import { chooseDevice, type DeviceChoice } from './devices.js';
import { elementOf, type ComplexType, type Pairs, type TypedArray, type TypedArrayClass } from '../arrays/elements.js';
import type { LinearAlgebra } from '../operations/linalg-types.js';
import type { Expressions } from '../operations/types.js';
import { pinnedArray, type PinnedArray } from '../transfers/pinned.js';
import { profile, type Profile } from './profile.js';
import type { CompiledProgram, KernelSignatures, TypedProgram } from '../kernels/programs.js';
import { Commands, PublicStream, type ArrayMakers, type Stream } from './stream.js';
import { OpenDevice } from './open-device.js';

/** The options of `open`. */
export interface OpenOptions {
  /** The default is `OPENCL_NAPI_DEVICE`, or else the best device, GPUs first. */
  device?: DeviceChoice;
}

/** A device that is open for computing: a context, an in-order queue, a pool of buffers and a cache of programs. */
export interface Gpu extends ArrayMakers, Expressions, LinearAlgebra {
  /** The device, for the flat API. */
  readonly device: Device;
  /** The context, for the flat API. */
  readonly context: Context;
  /** The queue that every array and kernel here uses, for the flat API. Once it has been taken, array operations build their programs on the calling thread. */
  readonly queue: Queue;
  /** The device's name. */
  readonly name: string;
  /** True once it has been released. */
  readonly released: boolean;
  /** Builds OpenCL C off this thread, or finds it in the cache. A failure rejects with the compiler's log. The type argument gives each kernel's argument types. */
  compile<Kernels extends KernelSignatures<Kernels> = never>(
    source: [Kernels] extends [never] ? never : string | readonly string[],
    options?: CompileOptions,
  ): Promise<TypedProgram<Kernels>>;
  /** Builds OpenCL C off this thread, or finds it in the cache. A failure rejects with the compiler's log. */
  compile<Names extends string = string>(
    source: string | readonly string[],
    options?: CompileOptions,
  ): Promise<CompiledProgram<Names>>;
  /** Like `compile`, but blocks the thread. The type argument gives each kernel's argument types. */
  compileSync<Kernels extends KernelSignatures<Kernels> = never>(
    source: [Kernels] extends [never] ? never : string | readonly string[],
    options?: CompileOptions,
  ): TypedProgram<Kernels>;
  /** Like `compile`, but blocks the thread. */
  compileSync<Names extends string = string>(
    source: string | readonly string[],
    options?: CompileOptions,
  ): CompiledProgram<Names>;
  /** Like `compile`, from a file. Headers beside it are found, and errors name the file and line. The type argument gives each kernel's argument types. */
  compileFile<Kernels extends KernelSignatures<Kernels> = never>(
    path: [Kernels] extends [never] ? never : string | FileUrl,
    options?: CompileOptions,
  ): Promise<TypedProgram<Kernels>>;
  /** Like `compile`, from a file. Headers beside it are found, and errors name the file and line. */
  compileFile<Names extends string = string>(
    path: string | FileUrl,
    options?: CompileOptions,
  ): Promise<CompiledProgram<Names>>;
  /** Like `compileFile`, but blocks the thread. The type argument gives each kernel's argument types. */
  compileFileSync<Kernels extends KernelSignatures<Kernels> = never>(
    path: [Kernels] extends [never] ? never : string | FileUrl,
    options?: CompileOptions,
  ): TypedProgram<Kernels>;
  /** Like `compileFile`, but blocks the thread. */
  compileFileSync<Names extends string = string>(
    path: string | FileUrl,
    options?: CompileOptions,
  ): CompiledProgram<Names>;
  /** A further queue, whose commands can run beside the others. */
  stream(): Stream;
  /** A host array of zeros that `read` and `write` move at the full speed of the bus. */
  pinned<T extends TypedArray>(type: TypedArrayClass<T> | ComplexType<T & Pairs>, length: number): PinnedArray<T>;
  /** Resolves when every command so far has ended, those of streams too. */
  finish(): Promise<void>;
  /**
   * Runs `callback`, and times on the device every command that this context is given until it has ended. It then
   * waits for those commands, except any that a user event blocks.
   */
  profile<T>(callback: () => T): Promise<Profile<Awaited<T>>>;
  /** Frees everything that was made here. A second call does nothing. */
  release(): void;
  /** The same as `release()`. */
  [Symbol.dispose](): void;
}

class PublicDevice extends Commands {
  readonly device: Device;
  readonly context: Context;
  readonly #owner: OpenDevice;

  constructor(owner: OpenDevice) {
    super(owner.defaultStream);
    this.#owner = owner;
    this.device = owner.device;
    this.context = owner.context;
  }

  get [CLAIMS](): Claim[] {
    return [this.#owner.claim];
  }

  get name(): string {
    return getDeviceInfo(this.device, cl.DEVICE_NAME).trim();
  }

  get released(): boolean {
    return !this.#owner.claim.open || this.context.released;
  }

  #compile(call: string, surplus: unknown[], recipe: () => Recipe): Promise<CompiledProgram> {
    const compiled = (async () => {
      this.begin(call, surplus);
      return this.#owner.programs.compile(recipe());
    })();
    const get = (): never => {
      throw new TypeError(`${call}: the result is a promise; write \`await gpu.${call}(...)\`, or use ${call}Sync`);
    };
    return Object.defineProperty(compiled, 'kernels', { get });
  }

  compile(source: unknown, options?: CompileOptions, ...surplus: unknown[]): Promise<CompiledProgram> {
    return this.#compile('compile', surplus, () => recipeOf(source, options));
  }

  compileSync(source: unknown, options?: CompileOptions, ...surplus: unknown[]): CompiledProgram {
    this.begin('compileSync', surplus);
    return this.#owner.programs.compileSync(recipeOf(source, options));
  }

  compileFile(path: unknown, options?: CompileOptions, ...surplus: unknown[]): Promise<CompiledProgram> {
    return this.#compile('compileFile', surplus, () => recipeOfFile(path, options));
  }

  compileFileSync(path: unknown, options?: CompileOptions, ...surplus: unknown[]): CompiledProgram {
    this.begin('compileFileSync', surplus);
    return this.#owner.programs.compileSync(recipeOfFile(path, options));
  }

  stream(...surplus: unknown[]): PublicStream {
    this.begin('stream', surplus);
    return new PublicStream(this.#owner.newStream());
  }

  pinned(type: unknown, length: number, ...surplus: unknown[]): PinnedArray {
    return pinnedArray(this.begin('pinned', surplus), elementOf(type), length);
  }

  profile<T>(callback: () => T, ...surplus: unknown[]): Promise<Profile<Awaited<T>>> {
    begin('profile');
    refuseSurplus(surplus);
    return profile(this.#owner.defaultStream, callback);
  }

  release(): void {
    begin('release');
    releaseClaims([this.#owner.claim], Releaser.program);
  }

  [DISPOSE](): void {
    this.release();
  }

  [INSPECT](): string {
    return `[Gpu${this.released ? ', released' : ` ${this.name}`}]`;
  }
}

/** Opens a device for computing, in a context of its own. Dropping the result frees it all, and so does `release()`. */
export function open(settings?: OpenOptions): Gpu;
export function open(settings: OpenOptions = {}, ...surplus: unknown[]): Gpu {
  begin('open');
  refuseSurplus(surplus);
  if (isHandle(settings) || typeof settings === 'string') {
    throw wrongType('the argument', "an object such as { device: 'cpu' }", settings);
  }
  const { device } = options(settings, 'the argument', ['device']);
  return new PublicDevice(new OpenDevice(keepingCall(() => chooseDevice(device)))) as unknown as Gpu;
}
