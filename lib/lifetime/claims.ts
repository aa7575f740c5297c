// The registry's records of who must release what. They hold ids, never handles, so they keep nothing from the collector.

import { native } from '../addon/addon.js';
import { noteReleasedByScope } from './released.js';
import { Releaser, type Id } from '../addon/natives.js';
import { observer } from './observer.js';

/** One reference that is still to be given back. */
export class Claim {
  open = true;
  endedWithScope = false;
  /** The list of the scope that will give it back. */
  scope: Claims | undefined;
  /** The parts that it is one of. */
  whole: Claims | undefined;
  /** Claims that end with this one. */
  parts: Claims | undefined;
  /** How many commands that wait on the host need it. Its reference, and the library's own among its parts, outlast them. */
  keepers = 0;

  /** `owed` is false for the library's own references, which are never leaks. */
  constructor(
    readonly id: Id,
    readonly owed = true,
  ) {}

  /** Ends one keeper's need, and gives back what was left for the last. */
  letGo(): void {
    if (--this.keepers > 0 || this.open) return;
    this.open = true;
    closeClaims([this], Releaser.program, this);
  }

  partOf(whole: Claims): this {
    (this.whole = whole).add(this);
    return this;
  }
}

export class Claims {
  #claims: Claim[] = [];
  #pruneAt = 64;

  add(claim: Claim): void {
    if (this.#claims.push(claim) >= this.#pruneAt) this.#prune();
  }

  get hasOpen(): boolean {
    return this.#claims.some(({ open }) => open);
  }

  take(): Claim[] {
    return this.#claims.splice(0);
  }

  /** Keeps the list as short as the live set, however long its owner lasts. */
  #prune(): void {
    this.#claims = this.#claims.filter((claim) => claim.open && native.isLive(claim.id));
    this.#pruneAt = 2 * this.#claims.length + 64;
  }
}

/** `known` has been closed before, as far as anyone could see. */
function closeClaims(claims: Claim[], by: Releaser, known?: Claim): void {
  const ids: Id[] = [];
  for (const claim of claims) {
    if (!claim.open) continue;
    claim.open = false;
    if (claim.keepers === 0) ids.push(claim.id);
    if (by === Releaser.scope) {
      claim.endedWithScope = true;
      noteReleasedByScope(claim.id);
    }
    if (claim.owed && claim !== known) observer?.released(claim.id, claim);
    if (!claim.parts) continue;
    for (const part of claim.parts.take()) {
      if (claim.keepers > 0 && !part.owed) claim.parts.add(part);
      else claims.push(part);
    }
    if (claim !== known) observer?.claimsReleased(claim.parts);
  }
  native.releaseEach(ids, by);
}

/** Gives back the references of open claims and their parts, in the one order. */
export const releaseClaims = (claims: Claim[], by: Releaser): void => closeClaims(claims, by);

/** `scope.ts` sets `enter` while any scope is open, so that creates outside scopes pay nothing. */
export const scopes: { enter: ((claim: Claim) => void) | undefined } = { enter: undefined };
