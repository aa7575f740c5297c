import type { Claim, Claims } from './claims.js';
import type { Kind } from './handle.js';
import type { Id } from '../addon/natives.js';

/** Follows the references that the program takes and gives back. `diagnostics/` provides one while it is watching. */
export interface Observer {
  created(id: Id, kind: Kind, claim: Claim | undefined): void;
  retained(id: Id, kind: Kind): void;
  /** The program gave back its latest reference, or a claim gave back the first. */
  released(id: Id, claim?: Claim): void;
  /** These claims have been released, so those among them that the collector reached first are no leaks. */
  claimsReleased(claims: Claims): void;
  labelled(id: Id, label: string | undefined): void;
  /** The program has given back everything. */
  releasedAll(): void;
  /** The collector may have released something. */
  swept(): void;
  happened(what: 'young' | 'full' | 'retry'): void;
  stackOf(id: Id): string | undefined;
  releaseSiteOf(id: number): string | undefined;
}

export let observer: Observer | undefined;

export function setObserver(next: Observer | undefined): void {
  observer = next;
}
