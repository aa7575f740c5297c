import * as cl from '../api/constants.js';
import { pinDown } from '../api/memory.js';
import { native } from '../lifetime/addon.js';
import { integer } from '../lifetime/check.js';
import { Claim, releaseClaims } from '../lifetime/claims.js';
import { blankHandle, claimed, DISPOSE } from '../lifetime/handle.js';
import { Releaser } from '../lifetime/natives.js';
import { newBuffer } from '../lifetime/quick.js';
import { CLAIMS } from '../lifetime/scope.js';
import type { TypedArray, TypedArrayClass } from './elements.js';
import { Workspace } from './open-device.js';

/** A typed array in page-locked memory, which a GPU reads and writes directly. After release its length is 0.
 * In a runtime that cannot reach such memory, such as Electron, it is an ordinary array, which release leaves as it is. */
export type PinnedArray<T extends TypedArray = TypedArray> = T & {
  /** Gives the memory back, once no transfer is using it. A second call does nothing. */
  release(): void;
  /** The same as `release()`. */
  [Symbol.dispose](): void;
};

/** The array views a mapping, which keeps its buffer from the collector; releasing the buffer unmaps it. */
export function pin<T extends TypedArray>(home: Workspace, type: TypedArrayClass<T>, length: number): PinnedArray<T> {
  const bytes = integer(length, 'length', 0, 2 ** 48) * type.BYTES_PER_ELEMENT;
  const [queue, buffer] = [home.unoccupied.queueId, blankHandle('mem')];
  if (!native.allowsExternalBuffers()) {
    const release = { value: () => {} };
    return Object.defineProperties(new type(length), { release, [DISPOSE]: release }) as PinnedArray<T>;
  }
  const id = newBuffer(buffer, home.claim.id, cl.MEM_READ_WRITE | cl.MEM_ALLOC_HOST_PTR, bytes || 1);
  const claim = new Claim(id).partOf(home.parts);
  claimed(buffer, claim);
  try {
    const [mapping] = native.mapBuffer(
      queue,
      undefined,
      undefined,
      id,
      true,
      cl.MAP_READ | cl.MAP_WRITE,
      0,
      bytes || 1,
    );
    new Uint8Array(mapping).fill(0);
    const release = { value: () => releaseClaims([claim], Releaser.program) };
    const array = Reflect.construct(type, [pinDown(mapping), 0, length]) as T;
    return Object.defineProperties(array, {
      release,
      [DISPOSE]: release,
      [CLAIMS]: { value: [claim, home.claim] },
    }) as PinnedArray<T>;
  } catch (error) {
    releaseClaims([claim], Releaser.library);
    throw error;
  }
}
