// Generated from src/bindings by `npm run build`.

import { native } from './addon.js';
import type { Family, Found, Id } from './natives.js';
import { registers } from './exchange.js';

export function newUserEvent(handle: object, context: Id): Id {
  registers[0] = context;
  native.newUserEvent(handle);
  return registers[0] as Id;
}

export function retainById(id: Id): Found {
  registers[0] = id;
  native.retainById();
  return registers[0] as Found;
}

export function releaseById(id: Id): Found {
  registers[0] = id;
  native.releaseById();
  return registers[0] as Found;
}

/** An unsigned answer of `size` bytes. */
export function infoNumber(family: Family, id: Id, extra: number, name: number, size: number): number {
  registers[0] = family;
  registers[1] = id;
  registers[2] = extra;
  registers[3] = name;
  registers[4] = size;
  native.infoNumber();
  return registers[0] as number;
}

/** The value is in the exchange array. */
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

export function newBuffer(handle: object, context: Id, flags: number, size: number): Id {
  registers[0] = context;
  registers[1] = flags;
  registers[2] = size;
  native.newBuffer(handle);
  return registers[0] as Id;
}
