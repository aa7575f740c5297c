// The leak checks of every test runner. An adapter begins a check for each suite and test, and reports what it ends with.

import type { AsyncLocalStorage } from 'node:async_hooks';
import { builtin } from '../runtime/builtin.js';
import { begin } from '../errors/errors.js';
import { leakError, LeakTable, type Leak } from './leaks.js';
import { Watch } from './ledger.js';

/** The open checks that are inside no other. */
const outermost = new Set<Check>();
let storage: AsyncLocalStorage<Check> | undefined;

/** A runner that follows async contexts itself sets `find`, which gives the check of the running code's test. */
export const runner: { find?: () => Check | undefined } = {};

function context(): AsyncLocalStorage<Check> {
  return (storage ??= new (builtin('node:async_hooks').AsyncLocalStorage)());
}

/** The check of a test or a suite that is running. */
export class Check {
  readonly children = new Set<Check>();
  readonly #watch = new Watch(() => currentCheck() === this);
  isOpen = true;
  isExempt: boolean;

  /** `outer` is the check that takes over the code which this one leaves running. */
  constructor(
    readonly parent: Check | undefined,
    readonly outer = parent,
  ) {
    this.isExempt = outer?.isExempt ?? false;
    (parent?.children ?? outermost).add(this);
  }

  /** Runs `fn` in an async context of this check's, which tells it from others that are open at the same time. */
  run<T>(fn: () => T): T {
    return context().run(this, fn);
  }

  /** Returns the leaks, after releasing them. A check within that was never ended ends here too. */
  end(): Leak[] {
    if (!this.isOpen) return [];
    const all = new LeakTable();
    for (const child of this.children) for (const leak of child.end()) all.add(leak);
    this.isOpen = false;
    (this.parent?.children ?? outermost).delete(this);
    const own = this.isExempt ? [] : this.#watch.leaks();
    if (own.length > 0) this.#watch.cleanUp();
    this.#watch.end();
    for (const leak of own) all.add(leak);
    return all.list();
  }
}

function stillOpen(check: Check | undefined): Check | undefined {
  while (check && !check.isOpen) check = check.outer;
  return check;
}

/**
 * The check that the running code answers to: that of its async context, or else the innermost. Code that could be
 * working for any of several concurrent tests answers to their suite, so that none of them is blamed wrongly.
 */
function currentCheck(): Check | undefined {
  let check = stillOpen(storage?.getStore()) ?? stillOpen(runner.find?.());
  for (let inner = check?.children ?? outermost; inner.size === 1; inner = (check as Check).children) [check] = inner;
  return check;
}

/**
 * Exempts the running test from the leak check and from the clean-up. In a hook that runs before all of a suite's
 * tests, it exempts that suite and all within it. Where no check is running it does nothing.
 */
export function allowLeaks(): void {
  const check = currentCheck();
  if (check) check.isExempt = true;
}

/** The checks of `beginLeakCheck` that overlap share a parent, which the last of them ends. */
const groups = new WeakSet<Check>();

/**
 * Begins a leak check, and returns a function that ends it. That function releases the references that were taken in
 * between and not given back, and then throws an error that names their lines. Calling it again does nothing.
 */
export function beginLeakCheck(): () => void {
  begin('beginLeakCheck');
  const outer = currentCheck();
  const group = [outer, outer?.parent].find((check) => check && groups.has(check)) ?? new Check(outer);
  groups.add(group);
  const check = new Check(group, outer === stillOpen(storage?.getStore()) ? (outer ?? group) : group);
  context().enterWith(check);
  return () => {
    const leaks = (check.isOpen && group.children.size === 1 ? group : check).end();
    if (leaks.length > 0) throw leakError(leaks);
  };
}
