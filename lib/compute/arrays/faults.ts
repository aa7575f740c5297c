// Follows faults on the device, such as a division by zero, from the operation that may have met one to the read that
// reports it. None of this runs until an operation that can fault has been given.
//
// Such an operation has an *error flag*: one int, which stays 0 unless a kernel writes a fault's code there. What it
// writes carries that flag, and so does whatever is computed from that. A read of such an array reads its flag too.

import type { OpenStream } from '../device/open-stream.js';
import { operations } from '../operations/loader.js';
import { ArrayData } from './array-data.js';
import type { Storage } from './storage.js';

/** What each code that a flag may hold means. */
export type Meanings = ReadonlyMap<number, string>;

/** Forgetting an older one costs only a needless merge. */
const MOST_REMEMBERED = 16;
let flagsMade = 0;

/** What the host knows of a flag. */
class FlagState {
  /** Set once the flag has been read as 0. */
  isClear = false;
  readonly #id = ++flagsMade;
  readonly #meanings: Meanings;
  /** The ids of the last flags that were merged into it. */
  readonly #merged: readonly number[];

  constructor(merged: readonly FlagState[], own: Meanings = new Map()) {
    this.#meanings =
      merged.length === 0 ? own : new Map([own, ...merged.map((it) => it.#meanings)].flatMap((it) => [...it]));
    this.#merged = merged.flatMap((it) => [...it.#merged, it.#id]).slice(-MOST_REMEMBERED);
  }

  includes(other: FlagState): boolean {
    return other === this || this.#merged.includes(other.#id);
  }

  /** Takes the code that was read from the flag, and throws if it is a fault's. */
  report(call: string, code: number): void {
    if (code !== 0) throw new RangeError(`${call}: ${this.#meanings.get(code)}`);
    this.isClear = true;
  }
}

export interface ErrorFlag {
  /** It never changes after its operation, so arrays share its buffer, each with a reference of its own. */
  readonly flag: ArrayData;
  readonly state: FlagState;
}

/** The way that faults take through a command. */
export interface FaultFlow {
  readonly sources: readonly ArrayData[];
  /** Each takes the faults of all the sources, and keeps its own unless it is replaced in full. */
  readonly targets: readonly ArrayData[];
  /** Set if the command itself can fault. */
  readonly meanings?: Meanings | undefined;
}

export function flagOf(storage: Storage): ErrorFlag | undefined {
  if (storage.errorFlag?.state.isClear) setFlag(storage, undefined);
  return storage.errorFlag;
}

function setFlag(storage: Storage, given: ErrorFlag | undefined): void {
  const before = storage.errorFlag;
  if (before?.state === given?.state) return;
  const shared = ({ stream, storage: own, element, layout }: ArrayData): ArrayData =>
    new ArrayData(stream, own.share(storage), element, layout);
  storage.errorFlag = given && { flag: shared(given.flag), state: given.state };
  before?.flag.storage.release();
}

const hasFlag = ({ storage }: ArrayData): boolean => storage.errorFlag !== undefined;

/** The flags that no other among them includes. */
function distinct(flags: readonly ErrorFlag[]): ErrorFlag[] {
  return flags.reduce<ErrorFlag[]>((kept, next) => {
    if (kept.some((it) => it.state.includes(next.state))) return kept;
    return [...kept.filter((it) => !next.state.includes(it.state)), next];
  }, []);
}

/**
 * Runs `command`, and passes faults on. One that can fault is given its flag, which begins with those of its sources.
 * Every flag is made first, so that a lack of memory for one changes no array.
 */
export function passingFaults<T>(stream: OpenStream, flow: FaultFlow, command: (flag?: ArrayData) => T): T {
  const { sources, targets, meanings } = flow;
  if (!meanings && !sources.some(hasFlag) && !targets.some(hasFlag)) return command();
  const made: ArrayData[] = [];
  const merge = (flags: readonly ErrorFlag[], own?: Meanings): ErrorFlag => {
    const flag = operations().mergedFlags(
      stream,
      flags.map((it) => it.flag),
    );
    made.push(flag);
    const merged = flags.map(({ state }) => state);
    return { flag, state: new FlagState(merged, own) };
  };
  const flagsOf = (arrays: readonly ArrayData[]): ErrorFlag[] =>
    distinct(arrays.flatMap(({ storage }) => flagOf(storage) ?? []));
  try {
    const partial = targets.filter((it) => !it.coversStorage);
    const own = meanings && merge(flagsOf([...sources, ...partial]), meanings);
    const outcome = (arrays: readonly ArrayData[], flags = flagsOf(arrays)): ErrorFlag | undefined =>
      own ?? (flags.length > 1 ? merge(flags) : flags[0]);
    const incoming = targets.length > partial.length ? outcome(sources) : undefined;
    const flags = targets.map((it) => (it.coversStorage ? incoming : outcome([...sources, it])));
    const result = command(own?.flag);
    targets.forEach(({ storage }, at) => setFlag(storage, flags[at]));
    return result;
  } finally {
    for (const { storage } of made) storage.release();
  }
}
