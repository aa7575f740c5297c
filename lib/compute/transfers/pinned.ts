import * as cl from '../../api/constants.js';
import { pinDown } from '../../api/memory.js';
import { native } from '../../addon/addon.js';
import { integer } from '../../errors/check.js';
import { Claim, releaseClaims } from '../../lifetime/claims.js';
import { blankHandle, claimed, DISPOSE, own } from '../../lifetime/handle.js';
import { Releaser } from '../../addon/natives.js';
import { newBuffer } from '../../addon/quick.js';
import { CLAIMS } from '../../lifetime/scope.js';
import { hostArray, type Element, type TypedArray } from '../arrays/elements.js';
import type { OpenStream } from '../device/open-stream.js';
import { claimsOnHost } from '../device/submit.js';

/** A typed array in page-locked memory, which a GPU reads and writes directly. After release its length is 0.
 * In a runtime that cannot reach such memory, such as Electron, it is an ordinary array, which release leaves as it is. */
export type PinnedArray<T extends TypedArray = TypedArray> = T & {
  /** Gives the memory back, once no transfer is using it. A second call does nothing. */
  release(): void;
  /** The same as `release()`. */
  [Symbol.dispose](): void;
};

/** Pinned memory is a mapping, which keeps its buffer from the collector. Releasing the claim unmaps it. */
export interface PinnedMemory {
  readonly memory: ArrayBuffer;
  readonly claim: Claim;
}

/** `isOwed` is false for the library's own memory, which is never a leak. */
export function pin(near: OpenStream, bytes: number, isOwed: boolean): PinnedMemory {
  const stream = near.idleOrSide();
  const buffer = blankHandle('mem');
  const id = newBuffer(buffer, stream.owner.claim.id, cl.MEM_READ_WRITE | cl.MEM_ALLOC_HOST_PTR, bytes);
  const claim = new Claim(id, isOwed).partOf(stream.owner.parts);
  if (isOwed) claimed(buffer, claim);
  else own(buffer, id);
  try {
    const memory = pinDown(native.mapNewBuffer(stream.queueId, id));
    claimsOnHost.set(memory, claim);
    return { memory, claim };
  } catch (error) {
    releaseClaims([claim], Releaser.library);
    throw error;
  }
}

export function pinnedArray(stream: OpenStream, element: Element, length: number): PinnedArray {
  const bytes = integer(length, 'length', 0, 2 ** 48) * element.bytes;
  if (!native.allowsExternalBuffers()) {
    const release = { value: () => {} };
    return Object.defineProperties(hostArray(element, length), { release, [DISPOSE]: release }) as PinnedArray;
  }
  const { memory, claim } = pin(stream, bytes || 1, true);
  new Uint8Array(memory).fill(0);
  const release = { value: () => releaseClaims([claim], Releaser.program) };
  return Object.defineProperties(Reflect.construct(element.host, [memory, 0, bytes / element.host.BYTES_PER_ELEMENT]), {
    release,
    [DISPOSE]: release,
    [CLAIMS]: { value: [claim, stream.owner.claim] },
  }) as PinnedArray;
}
