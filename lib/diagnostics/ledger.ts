// Follows every reference that the program takes, while anything is watching. A reference stays on the books until
// the program gives it back: the collector's release only folds it into a sum, so no verdict depends on when that ran.

import { native } from '../addon/addon.js';
import { Claim, Claims, releaseClaims } from '../lifetime/claims.js';
import type { Handle, Kind } from '../lifetime/handle.js';
import { Releaser, type Id } from '../addon/natives.js';
import { setObserver, type Observer } from '../lifetime/observer.js';
import { liveObjects } from '../lifetime/registry.js';
import { LeakTable, shorten, type Leak } from './leaks.js';
import { siteOf, userStack } from './sites.js';
import { Timeline } from './timeline.js';

/** Something that wants to know the leaks of a stretch of the program. */
export class Watch {
  /** The debts that the collector has paid, by the claims whose settling would still excuse them. */
  readonly collected = new Map<Claims | undefined, LeakTable>();

  /** `covers` says whether a reference that is being taken is this watch's business. */
  constructor(readonly covers: () => boolean) {
    // What was collected before now belongs to earlier watches.
    ledger.swept();
    watches.add(this);
    setObserver(ledger);
  }

  fold(owner: Claims | undefined, leak: Leak): void {
    const table = this.collected.get(owner) ?? new LeakTable();
    this.collected.set(owner, table);
    table.add(leak);
  }

  *#debts(): Generator<[Id, Account, Debt]> {
    for (const [id, account] of accounts) {
      for (const debt of account.debts) if (debt.watches.includes(this)) yield [id, account, debt];
    }
  }

  leaks(): Leak[] {
    ledger.swept();
    const all = new LeakTable();
    let holds: Map<number, string[]> | undefined;
    for (const [id, account, debt] of this.#debts()) {
      all.add({ ...leakOf(account, debt), holds: (holds ??= releasedButHeld()).get(id) ?? [] });
    }
    for (const table of this.collected.values()) for (const leak of table.list()) all.add(leak);
    return all.list();
  }

  /** Releases what has leaked, so that what runs next starts clean. `isChosen` narrows that to some sites. */
  cleanUp(isChosen?: (site: string) => boolean): void {
    const debts = [...this.#debts()].filter(([, , { stack }]) => isChosen?.(siteOf(stack)) ?? true);
    const claims = debts.map(([id, , debt]) => (debt.claim?.open ? debt.claim : (debt.claim = new Claim(id))));
    releaseClaims(claims, Releaser.library);
    for (const [id, , { stack }] of debts) departed.set(id, { stack, releasedAt: CLEANED_UP });
  }

  end(): void {
    watches.delete(this);
    if (watches.size > 0) return;
    setObserver(undefined);
    native.takeCollected(false);
    accounts.clear();
    departed.clear();
  }
}

interface Debt {
  by: Leak['by'];
  stack: string;
  watches: Watch[];
  claim: Claim | undefined;
}

interface Account {
  kind: Kind;
  bytes: number;
  label: string | undefined;
  /** Where it was made, if that was seen. */
  stack: string | undefined;
  /** Oldest first. */
  debts: Debt[];
}

const MOST_DEPARTED = 4096;
const CLEANED_UP = 'the end of the test that leaked it; call allowLeaks() there if it must outlive that test';

const watches = new Set<Watch>();
const accounts = new Map<Id, Account>();
/** Where the most recently released handles were made and released. */
const departed = new Map<number, { stack: string | undefined; releasedAt: string }>();

/** `trace.ts` sets this while it draws memory over time. */
export const recording: { timeline: Timeline | undefined } = { timeline: undefined };

function leakOf({ kind, bytes, label }: Account, { by, stack }: Debt): Leak {
  return {
    kind,
    by,
    site: siteOf(stack),
    count: 1,
    collected: 0,
    bytes,
    labels: label === undefined ? [] : [shorten(label)],
    holds: [],
  };
}

/** For each live object, the released ones that it keeps in the driver. */
function releasedButHeld(): Map<number, string[]> {
  const holds = new Map<number, string[]>();
  for (const { references, kind, label, stack, heldBy } of liveObjects()) {
    if (references > 0) continue;
    const name = `the released ${kind}${label === undefined ? '' : ` ${JSON.stringify(shorten(label))}`}`;
    for (const holder of heldBy)
      holds.set(holder, [...(holds.get(holder) ?? []), stack ? `${name}, created at ${siteOf(stack)}` : name]);
  }
  return holds;
}

function take(id: Id, kind: Kind, by: Leak['by'], claim?: Claim): void {
  const stack = userStack();
  let account = accounts.get(id);
  if (!account) {
    const label = (native.existingHandle(id) as Handle | undefined)?.label;
    account = { kind, bytes: native.sizeOf(id), label, stack: by === 'create' ? stack : undefined, debts: [] };
    accounts.set(id, account);
    chart(account, 1);
  }
  account.debts.push({ by, stack, watches: [...watches].filter((watch) => watch.covers()), claim });
}

function chart({ stack, bytes }: Account, sign: number): void {
  if (stack !== undefined && bytes > 0) recording.timeline?.change(siteOf(stack), sign * bytes);
}

function close(id: Id): void {
  const account = accounts.get(id);
  if (account) chart(account, -1);
  accounts.delete(id);
}

function onCollected(id: Id): void {
  const account = accounts.get(id);
  for (const debt of account?.debts ?? []) {
    const owner = debt.claim?.open ? (debt.claim.scope ?? debt.claim.whole) : undefined;
    for (const watch of debt.watches) watch.fold(owner, { ...leakOf(account as Account, debt), collected: 1 });
    // The parts went before their whole, and now share its fate.
    const parts = debt.claim?.parts;
    for (const watch of parts ? watches : []) {
      for (const leak of watch.collected.get(parts)?.list() ?? []) watch.fold(owner, leak);
      watch.collected.delete(parts);
    }
  }
  close(id);
}

const ledger: Observer = {
  created: (id, kind, claim) => take(id, kind, 'create', claim),
  retained: (id, kind) => take(id, kind, 'retain'),
  released(id, claim) {
    const account = accounts.get(id);
    departed.delete(id);
    departed.set(id, { stack: account?.stack, releasedAt: siteOf(userStack()) });
    if (departed.size > 2 * MOST_DEPARTED)
      for (const old of [...departed.keys()].slice(0, MOST_DEPARTED)) departed.delete(old);
    account?.debts.splice(claim ? account.debts.findIndex((debt) => debt.claim === claim) : -1, 1);
    if (account?.debts.length === 0) close(id);
  },
  claimsReleased(claims) {
    ledger.swept();
    for (const watch of watches) watch.collected.delete(claims);
  },
  labelled(id, label) {
    const account = accounts.get(id);
    if (account) account.label = label;
  },
  releasedAll() {
    for (const id of accounts.keys()) close(id);
    for (const watch of watches) watch.collected.clear();
  },
  swept: () => native.takeCollected(true)?.forEach(onCollected),
  happened: (what) => recording.timeline?.mark(what),
  stackOf: (id) => accounts.get(id)?.stack ?? departed.get(id)?.stack,
  releaseSiteOf: (id) => departed.get(id)?.releasedAt,
};
