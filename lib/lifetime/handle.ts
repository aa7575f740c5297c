import { native } from '../addon/addon.js';
import { describe, text, withArticle } from '../errors/check.js';
import { Claim, scopes } from './claims.js';
import { begin, failure, type OpenCLError } from '../errors/errors.js';
import { whereReleased } from './released.js';
import { Found, KindCode, type Id } from '../addon/natives.js';
import { observer } from './observer.js';
import { releaseById, retainById } from '../addon/quick.js';
import * as status from '../errors/status.js';

/** The kinds of object whose references are counted. */
export type CountedKind = 'event' | 'kernel' | 'program' | 'sampler' | 'mem' | 'svm' | 'queue' | 'context' | 'device';
/** The kinds of handle. */
export type Kind = CountedKind | 'platform';

declare const brand: unique symbol;

/** An OpenCL object. It owns one reference when it is made, and the collector releases whatever it still owns. */
export interface Handle<K extends Kind = Kind> {
  /** Only this library makes handles. */
  readonly [brand]: K;
  /** What the handle stands for. */
  readonly kind: K;
  /** True once the last reference has been released. Any use then throws. */
  readonly released: boolean;
  /** A name of your choice, shown in errors and leak reports. */
  label: string | undefined;
  /** One `clRetain*`. */
  retain(): this;
  /** One `clRelease*`, at once. Throws if the handle is dead. */
  release(): void;
  /** Like `release()`, but does nothing on a dead handle. */
  [Symbol.dispose](): void;
}

/** A `cl_platform_id`. It is immortal: retaining or releasing it does nothing. */
export type Platform = Handle<'platform'>;
/** A `cl_device_id`. Only sub-devices are counted. */
export type Device = Handle<'device'>;
/** A `cl_context`. */
export type Context = Handle<'context'>;
/** A `cl_command_queue`. */
export type Queue = Handle<'queue'>;
/** A `cl_mem`: a buffer, an image or a pipe. */
export type Mem = Handle<'mem'>;
/** A `cl_sampler`. */
export type Sampler = Handle<'sampler'>;
/** A `cl_program`. */
export type Program = Handle<'program'>;
/** A `cl_kernel`. */
export type Kernel = Handle<'kernel'>;
/** A `cl_event`. */
export type Event = Handle<'event'>;
/** An allocation of shared virtual memory. */
export interface Svm extends Handle<'svm'> {
  /** The memory itself. It is detached when the allocation is freed. */
  readonly arrayBuffer: ArrayBuffer;
}

/** The addon's kinds, in the order of every automatic release. */
export const KINDS = Object.keys(KindCode) as (keyof typeof KindCode)[];

/** Keyed by the addon's kinds and read by the public ones, so that the two lists cannot drift apart. */
const INVALID: Readonly<Record<Exclude<keyof typeof KindCode, 'mapping'>, number>> = {
  event: status.INVALID_EVENT,
  kernel: status.INVALID_KERNEL,
  program: status.INVALID_PROGRAM,
  sampler: status.INVALID_SAMPLER,
  mem: status.INVALID_MEM_OBJECT,
  svm: status.INVALID_VALUE,
  queue: status.INVALID_COMMAND_QUEUE,
  context: status.INVALID_CONTEXT,
  device: status.INVALID_DEVICE,
  platform: status.INVALID_PLATFORM,
};

/** Before Node 20.4 there is no `Symbol.dispose`, and an import must not define one. */
export const DISPOSE: typeof Symbol.dispose = Symbol.dispose ?? Symbol.for('nodejs.dispose');
export const INSPECT: unique symbol = Symbol.for('nodejs.util.inspect.custom');

/** What the callbacks of an event keep of it. */
export interface KeptEvent {
  id: Id;
  event: Event | undefined;
}

/** What few handles have, kept aside so that making one stays cheap. */
export interface Extras {
  label?: string | undefined;
  claim?: Claim;
  /** On an unset user event that has callbacks. */
  keptEvent?: KeptEvent;
  /** On a context, the compute layer's open device. */
  owner?: unknown;
  /** On a kernel, the types that the compiler gave its parameters. */
  parameters?: unknown;
}

/**
 * The key of a handle's one visible property, a number that no other handle has. Deep comparisons cannot see private
 * fields, and would otherwise find all handles equal. Every copy of the package uses the same key.
 */
const SERIAL: unique symbol = Symbol.for('opencl-napi.handle');
let handlesMade = 0;

/** One class serves every kind, so that the code that reads an id sees a single shape. */
class AnyHandle {
  readonly #kind: Kind;
  /** Negated once this handle has been seen to die. The addon has the last word on one that is not. */
  #id = -0 as Id;
  #extras: Extras | undefined;
  declare readonly [SERIAL]: number;

  constructor(kind: Kind) {
    this.#kind = kind;
    this[SERIAL] = ++handlesMade;
  }

  get kind(): Kind {
    return this.#kind;
  }

  get released(): boolean {
    return !(this.#id > 0 && native.isLive(this.#id));
  }

  get label(): string | undefined {
    return this.#extras?.label;
  }

  set label(value: string | undefined) {
    begin('label');
    const label = value == null ? undefined : text(value, 'label');
    (this.#extras ??= {}).label = label;
    native.setLabel(this.#id, label);
    observer?.labelled(this.#id, label);
  }

  retain(): this {
    begin('retain');
    retain(this, this.#kind);
    return this;
  }

  release(): void {
    begin('release');
    release(this, this.#kind);
  }

  [DISPOSE](): void {
    begin('release');
    if (this.#id > 0) AnyHandle.giveBack(this, this.#id);
  }

  [INSPECT](): string {
    const live = !this.released;
    const bytes = live ? native.sizeOf(this.#id) : 0;
    const label = this.label === undefined ? '' : ` ${JSON.stringify(this.label)}`;
    return `[OpenCL ${this.#kind}${label} #${Math.abs(this.#id)}${bytes ? `, ${bytes} bytes` : ''}${live ? '' : ', released'}]`;
  }

  toString(): string {
    return this[INSPECT]();
  }

  static isHandle(this: void, value: unknown): value is Handle {
    return typeof value === 'object' && value !== null && #id in value;
  }

  static isKind<K extends Kind>(this: void, value: unknown, kind: K): value is Handle<K> {
    return typeof value === 'object' && value !== null && #id in value && value.#kind === kind;
  }

  /** The id of a handle of this kind. Anything else, or one known to be dead, gets that kind's error. */
  static idOf(this: void, value: unknown, kind: Kind, name?: string): Id {
    if (typeof value === 'object' && value !== null && #id in value && value.#kind === kind && value.#id > 0) {
      return value.#id;
    }
    throw AnyHandle.invalid(value, kind, name);
  }

  static invalid(value: unknown, kind: Kind, name: string = kind): OpenCLError {
    const handle = typeof value === 'object' && value !== null && #id in value ? value : undefined;
    const label = handle && handle.#extras?.label !== undefined ? ` ${JSON.stringify(handle.#extras.label)}` : '';
    if (handle && handle.#kind === kind) {
      return failure(INVALID[kind], `the ${kind}${label} has been released${whereReleased(Math.abs(handle.#id))}`);
    }
    const got = handle ? `${withArticle(handle.#kind)} handle${label}` : describe(value);
    return failure(INVALID[kind], `${name} must be ${withArticle(kind)} handle, got ${got}${hintFor(value, kind)}`);
  }

  static setId(this: void, handle: object, id: Id): void {
    (handle as AnyHandle).#id = id;
  }

  static extrasOf(this: void, handle: Handle): Extras {
    return ((handle as unknown as AnyHandle).#extras ??= {});
  }

  /** An unset user event has been set or released, so its callbacks may now keep it. */
  static keepForCallbacks(this: void, handle: object): void {
    const kept = (handle as AnyHandle).#extras?.keptEvent;
    if (kept) kept.event = handle as Event;
  }

  /** Returns false if the handle was dead already. */
  static giveBack(handle: AnyHandle, id: Id): boolean {
    const outcome = releaseById(id);
    if (outcome !== Found.live) {
      handle.#id = -id as Id;
      AnyHandle.keepForCallbacks(handle);
    }
    if (outcome === Found.dead) return false;
    observer?.released(id);
    return true;
  }
}

/** A handle that a second installation of the package made, or this one when it was loaded another time. */
export function isOfAnotherCopy(value: unknown): boolean {
  if (typeof value !== 'object' || value === null || !Object.hasOwn(value, SERIAL)) return false;
  return 'release' in value && !Object.prototype.isPrototypeOf.call(AnyHandle.prototype, value);
}

/** The usual reasons for something else in a handle's place. */
function hintFor(value: unknown, kind: Kind): string {
  if (kind === 'event' && value === undefined) return '; an enqueue returns its event only if wantEvent is true';
  if (isOfAnotherCopy(value))
    return '; it belongs to another copy of opencl-napi, and a handle works only with the copy that made it';
  const isDeviceArray = typeof value === 'object' && value !== null && 'buffer' in value && 'release' in value;
  return kind === 'mem' && isDeviceArray ? '; for a device array, pass its .buffer' : '';
}

// Nothing that a handle leads to can make or read one.
Object.defineProperty(AnyHandle.prototype, 'constructor', { value: Object });

export const { isHandle, isKind, idOf, extrasOf, keepForCallbacks } = AnyHandle;
const { setId } = AnyHandle;

/** A handle with no id yet, for the addon to attach a finalizer to. */
export function blankHandle<K extends Kind>(kind: K): Handle<K> {
  return new AnyHandle(kind) as unknown as Handle<K>;
}

/** Completes a handle whose reference is the library's. */
export function own<H extends Handle>(handle: H, id: Id): H {
  setId(handle, id);
  return handle;
}

/** Completes a handle whose reference is the program's to give back. */
export function created<H extends Handle>(handle: H, id: Id): H {
  if (scopes.enter) return claimed(handle, new Claim(id));
  observer?.created(id, handle.kind, undefined);
  return own(handle, id);
}

/** Like `created`, with the claim that the current scope is to take. */
export function claimed<H extends Handle>(handle: H, claim: Claim): H {
  observer?.created(claim.id, handle.kind, claim);
  scopes.enter?.((extrasOf(handle).claim = claim));
  return own(handle, claim.id);
}

/** Platforms and root devices keep their handle, and so their label, for good. */
const immortals = new Map<Id, Handle>();

/** The handle of an object that a query found: the live one, or else a new one whose reference is the library's. */
export function borrowed<K extends Kind>(kind: K, id: Id): Handle<K> {
  const handle = immortals.get(id) ?? own(native.handleFor(id, blankHandle(kind)) as Handle, id);
  if ((kind === 'platform' || kind === 'device') && native.isImmortal(id)) immortals.set(id, handle);
  return handle as Handle<K>;
}

/** The handle of an object that the addon made without one. */
export function adopted<K extends Kind>(kind: K, id: Id): Handle<K> {
  return created(borrowed(kind, id), id);
}

/** For a handle whose id will not reach the addon, which would otherwise find that it is dead. */
export function checkLive(handle: unknown, kind: Kind, name?: string): void {
  if (!native.isLive(idOf(handle, kind, name))) throw AnyHandle.invalid(handle, kind);
}

export function retain(handle: unknown, kind: Kind): void {
  const id = idOf(handle, kind);
  if (retainById(id) === Found.dead) throw AnyHandle.invalid(handle, kind);
  if (observer && !immortals.has(id)) observer.retained(id, kind);
}

export function release(handle: unknown, kind: Kind): void {
  if (!AnyHandle.giveBack(handle as AnyHandle, idOf(handle, kind))) throw AnyHandle.invalid(handle, kind);
}

/** Stands for no object, where the addon takes that. */
export const NO_ID = 0 as Id;
