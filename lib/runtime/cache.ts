import type { LRUCache } from 'lru-cache';
import libraries from './libraries.js?lazy';

export type Cache<V extends object> = LRUCache<string, V>;

/** A cache that drops the least recently used. Unlike one with a `max`, it takes no memory until it is filled. */
export function newCache<V extends object>(most: number, dispose?: (value: V) => void): Cache<V> {
  return new (libraries().LRUCache)({ maxSize: most, sizeCalculation: () => 1, ...(dispose && { dispose }) });
}
