import type { AsyncLocalStorage } from 'node:async_hooks';
import { builtin } from '../runtime/builtin.js';
import { callable, wrongType } from '../errors/check.js';
import { Claims, releaseClaims, scopes, type Claim } from './claims.js';
import { begin } from '../errors/errors.js';
import { andFinally } from '../runtime/finally.js';
import { extrasOf, isHandle } from './handle.js';
import { Releaser } from '../addon/natives.js';
import { walk } from './walk.js';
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

function close(scope: Scope, result?: unknown): void {
  scope.open = false;
  if (--openScopes === 0) scopes.enter = undefined;
  const claims = scope.claims.take().filter((claim) => claim.open && claim.scope === scope.claims);
  try {
    let left = claims.length;
    const spare = (claim: Claim): void => {
      if (claim.scope !== scope.claims) return;
      place(claim, scope.parent);
      if (claim.open) left--;
    };
    walk(left > 0 ? result : undefined, (value) => {
      const own = claimsOf(value);
      own?.forEach(spare);
      return left === 0 ? 'stop' : own ? 'skip' : 'enter';
    });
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
 * also if it throws. What `fn` returns, alone or in arrays, maps, sets and objects' fields, passes to the enclosing scope.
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
