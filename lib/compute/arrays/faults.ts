// Follows faults on the device, such as a division by zero, from the launch that may have met one to the read that
// reports it. None of this runs until an expression that can fault has been launched.
//
// Such an operation has a *flag*: one int, which stays 0 unless a kernel writes a fault's code there. Whatever it
// writes is then *suspect*, and so is whatever is computed from that. A read of a suspect array reads its flag too.

import { ArrayData } from './array-data.js';
import type { OpenStream } from '../device/open-stream.js';
import type { Storage } from './storage.js';

/** Makes a new flag that is set if either of two is. */
export type MergeFlags = (stream: OpenStream, first: ArrayData, second: ArrayData) => ArrayData;

/** Forgetting an older one costs only a needless merge. */
const MOST_REMEMBERED = 16;
let risksMade = 0;

/** What the host knows of a flag. Every array that the flag covers has the same one. */
export class Risk {
  /** Set once the flag has been read as 0. */
  isOver = false;
  /** Set while its operation may give more launches, whose faults a merge that is made now would not include. */
  isOpen = false;
  readonly #id = ++risksMade;

  constructor(
    /** What each code that the flag may hold means. */
    private readonly meanings: ReadonlyMap<number, string>,
    readonly mergeFlags: MergeFlags,
    /** The ids of the last risks that were merged into it. */
    private readonly parts: readonly number[] = [],
  ) {}

  includes(other: Risk): boolean {
    return other === this || this.parts.includes(other.#id);
  }

  and(other: Risk): Risk {
    const ids = [this, other].filter((it) => !it.isOpen).map((it) => it.#id);
    const parts = [...this.parts, ...other.parts, ...ids].slice(-MOST_REMEMBERED);
    return new Risk(new Map([...this.meanings, ...other.meanings]), this.mergeFlags, parts);
  }

  /** Takes the code that was read from the flag, and throws if it is a fault's. */
  report(call: string, code: number): void {
    if (code !== 0) throw new RangeError(`${call}: ${this.meanings.get(code)}`);
    this.isOver = true;
  }
}

export interface Suspicion {
  /** It never changes after its operation, so arrays share its buffer, each with a reference of its own. */
  readonly flag: ArrayData;
  readonly risk: Risk;
}

function sharedWith({ stream, storage, element, layout }: ArrayData, holder: Storage): ArrayData {
  return new ArrayData(stream, storage.shareWith(holder), element, layout);
}

export function suspicionOf(storage: Storage): Suspicion | undefined {
  if (storage.suspicion?.risk.isOver) {
    storage.suspicion.flag.storage.release();
    storage.suspicion = undefined;
  }
  return storage.suspicion;
}

/** Follows a command that has been given. `own` is its own flag, if it can fault. */
export function passOnSuspicion(
  stream: OpenStream,
  reads: readonly ArrayData[],
  writes: readonly ArrayData[],
  own: Suspicion | undefined,
): void {
  if (writes.length === 0) return;
  const unwanted: ArrayData[] = [];
  const either = (first: Suspicion | undefined, second: Suspicion | undefined): Suspicion | undefined => {
    if (!first || second?.risk.includes(first.risk)) return second;
    if (!second || first.risk.includes(second.risk)) return first;
    const flag = first.risk.mergeFlags(stream, first.flag, second.flag);
    unwanted.push(flag);
    return { flag, risk: first.risk.and(second.risk) };
  };
  try {
    const incoming = reads.map(({ storage }) => suspicionOf(storage)).reduce(either, own);
    for (const { storage, coversStorage } of writes) {
      if (storage === own?.flag.storage) continue;
      const before = suspicionOf(storage);
      const after = coversStorage ? incoming : either(incoming, before);
      if (after?.risk === before?.risk) continue;
      storage.suspicion = after && { flag: sharedWith(after.flag, storage), risk: after.risk };
      if (before) unwanted.push(before.flag);
    }
  } finally {
    for (const flag of unwanted) flag.storage.release();
  }
}
