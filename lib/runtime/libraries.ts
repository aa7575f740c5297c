// What is used of other packages. The build inlines it, so that this one has no dependency.

export { getFloat16, setFloat16 } from '@petamoriken/float16';
export { LRUCache } from 'lru-cache';
