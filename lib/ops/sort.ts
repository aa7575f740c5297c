import type { SortOptions } from '../compute/operations.js';
import type { AnyArray } from './elements.js';

export function sort(_home: unknown, keys: AnyArray, settings?: SortOptions): void {
  throw new Error(`${keys.length} ${JSON.stringify(settings)}`);
}
