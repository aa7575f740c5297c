import type { Id } from './plain-id.js';
import { observer } from './observer.js';

/** The objects that scopes released last. A compute object's claim remembers that for good. */
const lastOfScopes: Id[] = [];
let countOfScopes = 0;

export function noteReleasedByScope(id: Id): void {
  lastOfScopes[countOfScopes++ & 255] = id;
}

/** The end of a message about a dead handle. */
export function whereReleased(subject: Id | { id: Id; endedWithScope: boolean }): string {
  const { id, endedWithScope } =
    typeof subject === 'object' ? subject : { id: subject, endedWithScope: lastOfScopes.includes(subject) };
  const site = observer?.releaseSiteOf(id);
  const advice = endedWithScope
    ? '; the scope() that it was made in has ended, so return it from there or keep() it, with any open() made there. ' +
      'A result is not searched through closures, getters, private fields or event emitters'
    : '';
  return site ? ` at ${site}${advice}` : `${advice}; run with OPENCL_NAPI_TRACE=1 to see where`;
}
