// The calls that are so short that reading their arguments would be a large part of them. Their numbers go through
// the scratch array instead. A create is given its context's handle too, which keeps that from a collection meanwhile.

import { native, scratch } from './addon.js';
import type { Id } from './natives.js';

const registers = new Float64Array(scratch.buffer, 128, 5);

/** What a retain or a release found. */
export const DEAD = 0;
export const LIVE = 1;

export function retainById(id: Id): number {
  registers[0] = id;
  native.retain();
  return registers[0];
}

/** Neither `DEAD` nor `LIVE` means that this release was the last. */
export function releaseById(id: Id): number {
  registers[0] = id;
  native.release();
  return registers[0];
}

export function infoNumber(family: number, id: Id, extra: number, name: number, size: number): number {
  registers[0] = family;
  registers[1] = id;
  registers[2] = extra;
  registers[3] = name;
  registers[4] = size;
  native.infoNumber();
  return registers[0];
}

export function newUserEvent(shell: object, context: object, contextId: Id): Id {
  registers[0] = contextId;
  native.createUserEvent(shell, context);
  return registers[0];
}

export function newBuffer(shell: object, context: object, contextId: Id, flags: number, size: number): Id {
  registers[0] = contextId;
  registers[1] = flags;
  registers[2] = size;
  native.createBuffer(shell, context);
  return registers[0];
}

/** The value is at the start of the scratch array. */
export function setValueArgument(kernel: Id, index: number, size: number): void {
  registers[0] = kernel;
  registers[1] = index;
  registers[2] = size;
  native.setValueArgument();
}

export function setMemArgument(kernel: Id, index: number, object: Id): void {
  registers[0] = kernel;
  registers[1] = index;
  registers[2] = object;
  native.setMemArgument();
}
