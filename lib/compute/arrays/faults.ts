// Follows faults on the device, such as a division by zero, from the operation that may have met one to the read that
// reports it. None of this runs for arrays that no such operation has touched.
//
// Such an operation has an *error flag*: one int, which stays 0 unless a kernel writes a fault's code there. What it
// writes carries that flag, and so does whatever is computed from that. A read of such an array reads its flags too.
//
// To clear a flag takes a command, so flags are cleared a *page* at a time. An array's flags are all in one page.

import { cacheLimits } from '../../memory/caches.js';
import type { OpenStream } from '../device/open-stream.js';
import { operations } from '../operations/loader.js';
import { ArrayData } from './array-data.js';
import type { Storage } from './storage.js';

/** What each code that a flag may hold means. */
export type Meanings = ReadonlyMap<number, string>;

export const FLAGS_PER_PAGE = 16;
/** Forgetting an older one costs only a needless merge. */
const MOST_REMEMBERED = 16;
let setsMade = 0;

/** What the host knows of an array's flags. */
class FlagSet {
  /** Set once they have all been read as 0. */
  isClear = false;
  readonly #id = ++setsMade;
  readonly #meanings: Meanings;
  /** The ids of the last sets that were merged into it. */
  readonly #merged: readonly number[] = [];

  /** `mask` has a bit for each of the page's flags that is in the set. */
  constructor(
    readonly mask: number,
    merged: readonly FlagSet[],
    own: Meanings = merged[0].#meanings,
  ) {
    for (const it of merged) {
      if (it.#meanings !== own) own = new Map([...own, ...it.#meanings]);
      this.#merged = this.#merged.concat(it.#merged, it.#id).slice(-MOST_REMEMBERED);
    }
    this.#meanings = own;
  }

  includes(other: FlagSet): boolean {
    return other === this || this.#merged.includes(other.#id);
  }

  /** Takes what was read from the page, and throws if a flag has a fault's code. */
  report(call: string, page: Int32Array): void {
    const code = page.find((it, at) => it !== 0 && (this.mask & (1 << at)) !== 0);
    if (code) throw new RangeError(`${call}: ${this.#meanings.get(code)}`);
    this.isClear = true;
  }
}

export interface ErrorFlags {
  /** A flag never changes after its operation, so arrays share the page, each with a reference of its own. */
  readonly page: ArrayData;
  readonly set: FlagSet;
}

/** Where a command reports its own faults. */
export interface ErrorFlag {
  readonly page: ArrayData;
  readonly index: number;
}

/** The way that faults take through a command. */
export interface FaultFlow {
  readonly sources: readonly ArrayData[];
  /** Each takes the faults of all the sources, and keeps its own unless it is replaced in full. */
  readonly targets: readonly ArrayData[];
  /** Set if the command itself can fault. */
  readonly meanings?: Meanings | undefined;
}

export function flagsOf(storage: Storage): ErrorFlags | undefined {
  if (storage.errorFlags?.set.isClear) setFlags(storage, undefined);
  return storage.errorFlags;
}

function setFlags(storage: Storage, given: ErrorFlags | undefined): void {
  const before = storage.errorFlags;
  if (before?.set === given?.set) return;
  const shared = ({ stream, storage: own, element, layout }: ArrayData): ArrayData =>
    new ArrayData(stream, own.share(storage), element, layout);
  storage.errorFlags = given && { page: shared(given.page), set: given.set };
  before?.page.storage.release();
}

export const hasFlags = ({ storage }: ArrayData): boolean => storage.errorFlags !== undefined;

/** The flags of these arrays, without the sets that another includes. */
function distinctFlags(arrays: readonly ArrayData[]): ErrorFlags[] {
  let kept: ErrorFlags[] = [];
  arrays.forEach(({ storage }) => {
    const next = flagsOf(storage);
    if (next && !kept.some(({ set }) => set.includes(next.set)))
      kept = kept.filter(({ set }) => !next.set.includes(set)).concat(next);
  });
  return kept;
}

/** Hands out the flags of one `open()`. */
export class FlagPages {
  /** The page that has clear flags left. */
  open: ArrayData | undefined;
  #used = 0;
  #borrowers = 0;
  /** Pages that are no longer open, but that a borrower may still need. */
  readonly #closed: ArrayData[] = [];

  /** Arrays that have flags in the page keep it. */
  close(): void {
    if (this.open) this.#closed.push(this.open);
    this.open = undefined;
    this.#releaseClosed();
  }

  #releaseClosed(): void {
    while (this.#borrowers === 0 && this.#closed.length > 0) this.#closed.pop()?.storage.release();
  }

  /** The pages that `work` takes last until it has returned. */
  borrow<T>(work: () => T): T {
    this.#borrowers++;
    try {
      return work();
    } finally {
      this.#borrowers--;
      this.#releaseClosed();
    }
  }

  /**
   * A clear flag, and the set of that and the `earlier` ones. Commands that share a page must wait for each other, so only
   * those share that are given at once, on a device with one queue. An open page is idle memory, so it needs the pool.
   */
  take(
    stream: OpenStream,
    earlier: readonly ErrorFlags[],
    meanings: Meanings | undefined,
    isBuilt: boolean,
  ): ErrorFlags & ErrorFlag {
    const { open } = this;
    const { waitlist, order } = stream.owner;
    const sets = earlier.map(({ set }) => set);
    const mayShare = (): boolean => isBuilt && !order && waitlist.length === 0 && cacheLimits.poolBytes > 0;
    const isInOpen = ({ page }: ErrorFlags): boolean => page.storage.buffer === open?.storage.buffer;
    if (open && this.#used < FLAGS_PER_PAGE && mayShare() && earlier.every(isInOpen)) {
      const index = this.#used++;
      const mask = sets.reduce((all, it) => all | it.mask, 1 << index);
      return { page: open, index, set: new FlagSet(mask, sets, meanings) };
    }
    const page = operations().newFlagPage(stream, earlier);
    this.close();
    this.open = page;
    this.#used = 1;
    if (!mayShare()) this.close();
    return { page, index: 0, set: new FlagSet(1, sets, meanings) };
  }
}

/**
 * Runs `command`, and passes faults on. One that can fault is given its flag. `isBuilt` says that it waits for no build of
 * its own. Every flag is made first, so that a lack of memory for one changes no array.
 */
export function passingFaults<T>(
  stream: OpenStream,
  { sources, targets, meanings }: FaultFlow,
  isBuilt: boolean,
  command: (flag?: ErrorFlag) => T,
): T {
  if (!meanings && !sources.some(hasFlags) && !targets.some(hasFlags)) return command();
  const { flagPages } = stream.owner;
  const merged = (arrays: readonly ArrayData[]): ErrorFlags | undefined => {
    const flags = distinctFlags(arrays);
    return flags.length > 1 ? flagPages.take(stream, flags, undefined, isBuilt) : flags[0];
  };
  return flagPages.borrow(() => {
    const partial = targets.filter((it) => !it.coversStorage);
    const own = meanings && flagPages.take(stream, distinctFlags(sources.concat(partial)), meanings, isBuilt);
    const incoming = own ?? (targets.length > partial.length ? merged(sources) : undefined);
    const flags = targets.map((it) => (own || it.coversStorage ? incoming : merged(sources.concat(it))));
    const result = command(own);
    targets.forEach(({ storage }, at) => setFlags(storage, flags[at]));
    return result;
  });
}
