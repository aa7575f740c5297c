import type { AsyncLocalStorage } from 'node:async_hooks';
import { builtin } from '../runtime/builtin.js';
import { callable } from '../errors/check.js';
import { begin } from '../errors/errors.js';
import { andFinally } from '../runtime/finally.js';
import { leakError } from './leaks.js';
import { Watch } from './ledger.js';

/** The checks that the running code is inside. */
let storage: AsyncLocalStorage<readonly object[]> | undefined;
const running = new Set<object>();

/**
 * Runs `fn`, sync or async, and throws or rejects if it took a reference that it did not give back. The error names
 * each leak's kind, size, label and line, and has them as data in `leaks`. An error from `fn` itself comes first.
 */
export function assertNoLeaks<T>(fn: () => T): T {
  begin('assertNoLeaks');
  callable(fn, 'fn');
  const context = (storage ??= new (builtin('node:async_hooks').AsyncLocalStorage)());
  const self = {};
  // Code that runs under no check, such as a server's handler, may be working for any of them.
  const watch = new Watch(() => {
    const around = context.getStore() ?? [];
    return around.includes(self) || !around.some((check) => running.has(check));
  });
  running.add(self);
  const end = (succeeded: boolean): void => {
    const leaks = succeeded ? watch.leaks() : [];
    running.delete(self);
    watch.end();
    if (leaks.length > 0) throw leakError(leaks);
  };
  return andFinally(
    () => context.run([...(context.getStore() ?? []).filter((check) => running.has(check)), self], fn),
    end,
  );
}
