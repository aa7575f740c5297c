import type { AsyncLocalStorage } from 'node:async_hooks';
import { builtin } from '../runtime/builtin.js';
import { callable, wrongType } from '../errors/check.js';
import { Claims, releaseClaims, scopes, type Claim } from './claims.js';
import { begin } from '../errors/errors.js';
import { andFinally } from '../runtime/finally.js';
import { extrasOf, isHandle } from './handle.js';
import { Releaser } from '../addon/natives.js';
import { observer } from './observer.js';

class Scope {
  readonly claims = new Claims();
  open = true;

  constructor(readonly parent: Scope | undefined) {}
}

let storage: AsyncLocalStorage<Scope | undefined> | undefined;
let openScopes = 0;

/** Where a compute object keeps its claim, followed by that of what it cannot do without. */
export const CLAIMS: unique symbol = Symbol('claims');

function claimsOf(value: unknown): readonly Claim[] | undefined {
  if (isHandle(value)) {
    const { claim } = extrasOf(value);
    return claim ? [claim] : [];
  }
  return Object(value) === value ? (value as { [CLAIMS]?: readonly Claim[] })[CLAIMS] : undefined;
}

/** Work that outlives its scope belongs to the nearest one that is still open. */
function place(claim: Claim, scope: Scope | undefined): void {
  while (scope && !scope.open) scope = scope.parent;
  claim.scope = scope?.claims;
  claim.scope?.add(claim);
}

/** Finds the claims in a result, through arrays and plain objects. It calls no getter. */
function spared(result: unknown): Set<Claim> {
  const found = new Set<Claim>();
  const seen = new Set([result]);
  for (const value of seen) {
    const claims = claimsOf(value);
    claims?.forEach((claim) => found.add(claim));
    if (claims || typeof value !== 'object' || value === null) continue;
    const prototype: unknown = Object.getPrototypeOf(value);
    if (!Array.isArray(value) && prototype !== null && Object.getPrototypeOf(prototype) !== null) continue;
    for (const key of Reflect.ownKeys(value)) {
      const item: unknown = Object.getOwnPropertyDescriptor(value, key)?.value;
      if (Object(item) === item) seen.add(item);
    }
  }
  return found;
}

function close(scope: Scope, result?: unknown): void {
  scope.open = false;
  if (--openScopes === 0) scopes.enter = undefined;
  const claims = scope.claims.take().filter((claim) => claim.open && claim.scope === scope.claims);
  try {
    if (claims.length > 0)
      for (const claim of spared(result)) if (claim.scope === scope.claims) place(claim, scope.parent);
  } finally {
    releaseClaims(
      claims.filter((claim) => claim.scope === scope.claims),
      Releaser.scope,
    );
    observer?.claimsReleased(scope.claims);
  }
}

/**
 * Runs `fn`, sync or async, and then releases the creation reference of each handle and compute object made inside,
 * also if it throws. What `fn` returns, alone or in arrays and plain objects, passes to the enclosing scope.
 */
export function scope<T>(fn: () => T): T {
  begin('scope');
  callable(fn, 'fn');
  const context = (storage ??= new (builtin('node:async_hooks').AsyncLocalStorage)());
  let parent = context.getStore();
  while (parent && !parent.open) parent = parent.parent;
  const inner = new Scope(parent);
  if (openScopes++ === 0) scopes.enter = (claim) => place(claim, context.getStore());
  return andFinally(
    () => context.run(inner, fn),
    (_, result) => close(inner, result),
  );
}

/**
 * Takes a handle or a compute object out of every scope, so that releasing it is up to you. Returns it. A device array
 * still ends with its `open()`, so keep that too if a scope made it.
 */
export function keep<T extends object>(object: T): T {
  begin('keep');
  const claims = claimsOf(object);
  if (!claims) throw wrongType('object', 'a handle or a compute object', object);
  if (claims.length > 0) claims[0].scope = undefined;
  return object;
}
