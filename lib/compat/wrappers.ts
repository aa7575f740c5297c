// node-opencl's handles: a new object from every call, each of which releases at most once.

import { native } from '../addon/addon.js';
import { idOf, INSPECT, isHandle, isKind, type Handle, type Kind } from '../lifetime/handle.js';
import { KindCode, Releaser, type Id } from '../addon/natives.js';

const CLASS_NAMES: Readonly<Partial<Record<Kind, string>>> = {
  platform: 'CLPlatformId',
  device: 'CLDeviceId',
  context: 'CLContext',
  program: 'CLProgram',
  kernel: 'CLKernel',
  mem: 'CLMem',
  sampler: 'CLSampler',
  queue: 'CLCommandQueue',
  event: 'CLEvent',
};

/** A query's wrapper shares its handle with others, so the handle's own finalizer would come too late for it. */
const dropped = new FinalizationRegistry((id: Id) => native.releaseEach([id], Releaser.collector));

/** Unlike `nativeHandle`, this leaves on the checks that assume no foreign code has the object. */
export function addressToShow(handle: Handle): bigint {
  return native.addressToShow(idOf(handle, handle.kind), KindCode[handle.kind]);
}

export class Wrapper {
  readonly #handle: Handle;
  #released = false;

  constructor(handle: Handle) {
    this.#handle = handle;
  }

  static handleOf(this: void, value: unknown): Handle | undefined {
    return typeof value === 'object' && value !== null && #handle in value ? value.#handle : undefined;
  }

  static releaseOnce(this: void, wrapper: Wrapper): void {
    if (wrapper.#released) return;
    wrapper.#released = true;
    dropped.unregister(wrapper);
    if (!wrapper.#handle.released) wrapper.#handle.release();
  }

  /** Not `Symbol.toStringTag`, by which type checks such as chai's would no longer see a plain object. */
  toString(): string {
    const handle = this.#handle;
    return `[object ${CLASS_NAMES[handle.kind]}@0x${handle.released ? 0 : addressToShow(handle).toString(16)}]`;
  }

  [INSPECT](): string {
    return this.toString();
  }
}

/** The main API's handle behind a wrapper. Its own handles pass too, so that a program can move over in steps. */
export function unwrap<K extends Kind>(value: unknown, kind: K): Handle<K> {
  const handle = Wrapper.handleOf(value) ?? value;
  if (!isKind(handle, kind)) idOf(handle, kind);
  return handle as Handle<K>;
}

/** Wraps what a create returned. */
export function wrap(result: unknown): unknown {
  // Other arrays stay as they are, because an image format is one with named fields.
  if (Array.isArray(result) && result.some(isHandle)) return result.map(wrap);
  return isHandle(result) ? new Wrapper(result) : result;
}

/** Wraps what a query returned, with a reference of the wrapper's own. */
export function wrapRetained(result: unknown): unknown {
  if (Array.isArray(result)) return result.map(wrapRetained);
  if (!isHandle(result)) return result;
  const wrapper = new Wrapper(result.retain());
  dropped.register(wrapper, idOf(result, result.kind), wrapper);
  return wrapper;
}
