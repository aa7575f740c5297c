// This copy of the library, as Node sees it. Test runners load a copy for each file, in a realm of its own and with
// timers that may be fakes. So timers, clocks and listeners go through the keeper, which lets a copy be collected.

import type { AsyncResource } from 'node:async_hooks';
import timers from 'node:timers';
import { runInThisContext } from 'node:vm';
import { builtin } from './builtin.js';
import type { makeKeeper, Ticker } from './keeper.js';
import keeperText from './keeper.js?text';

/** Whether this copy runs in a `vm` context, as under Jest and Vitest's `vm` pools. */
export const isSandboxed: boolean = !(runInThisContext instanceof Function);

/** The functions that the keeper holds weakly. Every function of this copy leads here, so this stands for the copy. */
const kept = new Set<object>();

/** An async context with no stores. A new resource inherits those of its maker, under symbols. */
function emptyContext(): AsyncResource {
  const resource = new (builtin('node:async_hooks').AsyncResource)('opencl-napi');
  for (const key of Object.getOwnPropertySymbols(resource)) {
    if (typeof Reflect.get(resource, key) === 'object') Reflect.set(resource, key, undefined);
  }
  return resource;
}

// Even a WeakRef would keep this realm alive, if it were this realm's.
export const [makeInMainRealm, MainWeakRef] = runInThisContext(
  `'use strict';[${keeperText}, WeakRef]`,
  'node:opencl-napi/keeper',
) as [typeof makeKeeper, typeof WeakRef];

export const keeper = makeInMainRealm(new MainWeakRef(kept), timers, isSandboxed ? emptyContext() : undefined);

export const { now, setImmediate, nextTick } = keeper;

function weakRefTo<F extends object>(callback: F): WeakRef<F> {
  kept.add(callback);
  return new MainWeakRef(callback);
}

/** A function that calls `callback` for as long as this copy lives, and does not keep it alive. */
export function weakly<F extends (...args: never[]) => unknown>(callback: F): F {
  return keeper.weakly(weakRefTo(callback));
}

/** Starts a referenced timer. `callback` is kept for the life of the copy, so it should not be a new closure. */
export function every(ms: number, callback: () => void): Ticker {
  return keeper.every(ms, weakRefTo(callback));
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      timer.stop();
      resolve();
    };
    const timer = keeper.every(ms, new MainWeakRef(wake));
  });
}

const COPY = Symbol('opencl-napi');

/** Has an object that is no handle, but is of no use once the engine has closed, keep this copy alive. */
export function keepCopyFor(object: object): void {
  Object.defineProperty(object, COPY, { value: keepCopyFor });
}
