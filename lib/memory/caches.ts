// The caches that hold device memory: the pools, the caches of programs and plans, and those of other libraries.

import { isNativeError } from 'node:util/types';
import { native } from '../addon/addon.js';
import { callable, options, text } from '../errors/check.js';
import { begin, current } from '../errors/errors.js';
import { hooks } from '../addon/hooks.js';

/** Another library's cache. */
export interface ExternalCache {
  name: string;
  /** Frees what the cache holds, before it returns. */
  clear(): void;
}

/** The bounds on the caches of each `open()`. */
export interface CacheLimits {
  /** The programs to keep of your own, and again of the array operations'. The defaults are 64 and 512. */
  programs?: number;
  /** The idle buffers to keep, in bytes or as a size such as `'1g'`. By default 256 MiB, or more on a card that churns. */
  poolBytes?: number | string;
  /** The plans of Fourier transforms to keep. The default is 64. */
  plans?: number;
  /** The device memory that they may hold, in bytes or as a size. The default is 128 MiB. */
  planBytes?: number | string;
}

export const cacheLimits = {
  programs: 64,
  operations: 512,
  poolBytes: 256 * 2 ** 20,
  plans: 64,
  planBytes: 128 * 2 ** 20,
};
let isPoolLimitChosen = false;
let limitOnCards = cacheLimits.poolBytes;
native.setPoolLimits(cacheLimits.poolBytes, limitOnCards);

export function choosePoolLimit(bytes: number): void {
  isPoolLimitChosen = true;
  cacheLimits.poolBytes = bytes;
  native.setPoolLimits(bytes, bytes);
}

/** Lets a card's pools also hold what one collection frees, unless the program has chosen their size. */
export function fitPoolsToStep(bytes: number): void {
  const wanted = cacheLimits.poolBytes + Math.ceil(bytes);
  if (!isPoolLimitChosen && wanted !== limitOnCards)
    native.setPoolLimits(cacheLimits.poolBytes, (limitOnCards = wanted));
}

export const externalCaches = new Set<ExternalCache>();
let clearing = false;

/** Lets another library's cache be emptied by `reclaim()` and when memory runs out. Returns a function that undoes it. */
export function registerCache(cache: ExternalCache): () => void {
  begin('registerCache');
  const name = text(options(cache, 'cache').name, 'cache.name');
  const entry = { name, clear: callable(cache.clear, 'cache.clear').bind(cache) };
  externalCaches.add(entry);
  return () => void externalCaches.delete(entry);
}

/** Empties every cache but the pools. One that fails is a warning, since the memory of the others is still wanted. */
export function clearOtherCaches(): void {
  hooks.trimProgramCaches(0);
  hooks.trimCachedBuffers(0);
  if (clearing || externalCaches.size === 0) return;
  // A cache may call this library, in the middle of another call.
  const { call } = current;
  clearing = true;
  for (const { name, clear } of [...externalCaches]) {
    try {
      clear();
    } catch (cause) {
      const reason = cause instanceof Error || isNativeError(cause) ? `: ${cause.message}` : '';
      process.emitWarning(new Error(`opencl-napi: the cache "${name}" could not be cleared${reason}`, { cause }));
    }
  }
  clearing = false;
  current.call = call;
}
