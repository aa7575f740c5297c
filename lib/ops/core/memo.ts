// The one cache of what the operations work out on the host: graphs, typed expressions and kernels' signatures. Each is plain
// data that never sees an array.

import type { OpenDevice } from '../../compute/device/open-device.js';
import { newCache, type Cache } from '../../runtime/cache.js';

/** An entry weighs 1, and 1 more for each so many characters of its key. */
const LIMIT = { weight: 4096, characters: 2 ** 13 };

const caches = new WeakMap<OpenDevice, Cache<object>>();

export function recall<T extends object>(owner: OpenDevice, key: string): T | undefined {
  return caches.get(owner)?.get(key) as T | undefined;
}

export function remember<T extends object>(owner: OpenDevice, key: string, value: T, weight = 0): T {
  if (!caches.has(owner)) caches.set(owner, newCache(LIMIT.weight));
  caches.get(owner)?.set(key, value, { size: Math.ceil(weight + key.length / LIMIT.characters) });
  return value;
}

export function memoized<T extends object>(owner: OpenDevice, key: string, make: () => T): T {
  return recall<T>(owner, key) ?? remember(owner, key, make());
}
