// All that Node and the addon hold of a copy of the library. A function keeps its file's variables and its realm alive,
// so `copy.ts` runs this file's text by itself in the main realm. It can import nothing, and exports one function.

import type { AsyncResource } from 'node:async_hooks';
import type * as Timers from 'node:timers';

/** A repeating timer. While it is referenced it keeps both the process and the copy alive, and otherwise neither. */
export interface Ticker {
  ref(): void;
  unref(): void;
  stop(): void;
}

/** What a copy does when the process ends or runs out of work, and when its runner has moved on to another file. */
export interface ExitListeners {
  exit(code: unknown): void;
  beforeExit(): void;
  retire(): void;
  /** Stands for the run of one test file, where a runner's files are known to follow one another. */
  run: WeakRef<object> | undefined;
}

interface Member extends ExitListeners {
  closeIfCollected(): void;
}

interface Exiting {
  emit: (...args: unknown[]) => unknown;
  reallyExit?: (...args: unknown[]) => unknown;
  _exiting?: boolean;
  [members: symbol]: Set<Member> | undefined;
}

type Callback = (...args: never[]) => unknown;
type WaitAsync = (array: Int32Array, index: number, value: number, ms: number) => { value: Promise<unknown> };

export function makeKeeper(copy: WeakRef<object>, timers: typeof Timers, outside: AsyncResource | undefined) {
  const MEMBERS = Symbol.for('opencl-napi.copies');
  const target = process as unknown as Exiting;
  const { setInterval, clearInterval, setImmediate } = timers;
  const { nextTick, hrtime, uptime } = process;

  /** A test runner may have put its fakes in place before the import. They have a clock, or another name. */
  const isFake = (candidate: Callback, name?: string): boolean =>
    'clock' in candidate || 'mock' in candidate || (name !== undefined && candidate.name !== name);
  const hasTimers = !Object.entries({ setInterval, clearInterval, setImmediate }).some(([name, it]) =>
    isFake(it, name),
  );
  const nanoseconds = isFake(hrtime) ? undefined : hrtime.bigint;

  /** A timer keeps the async context that it was made in, which may lead to a test and so to the copy. */
  const outsideAnyContext = <T>(make: () => T): T => (outside ? outside.runInAsyncScope(make) : make());

  /** An interval made of what no runner fakes: V8's own timeouts, and a port to keep the event loop turning. */
  function standInInterval(callback: () => void, ms: number): Ticker {
    const { port1: port } = new MessageChannel();
    const never = new Int32Array(new SharedArrayBuffer(4));
    let isStopped = false;
    const wait = (): void => {
      void (Atomics as unknown as { waitAsync: WaitAsync }).waitAsync(never, 0, 0, ms).value.then(() => {
        if (isStopped) return;
        wait();
        // From an event, so that what it throws is an ordinary uncaught exception.
        port.dispatchEvent(new Event('tick'));
      });
    };
    port.addEventListener('tick', () => callback());
    port.ref();
    wait();
    const stop = (): void => {
      isStopped = true;
      port.close();
    };
    return { ref: () => port.ref(), unref: () => port.unref(), stop };
  }

  function interval(callback: () => void, ms: number): Ticker {
    if (!hasTimers) return standInInterval(callback, ms);
    const timer = setInterval(callback, ms);
    return { ref: () => timer.ref(), unref: () => timer.unref(), stop: () => clearInterval(timer) };
  }

  function standInImmediate(callback: (...args: unknown[]) => void, ...args: unknown[]): { unref(): void } {
    const timer = standInInterval(() => {
      timer.stop();
      callback(...args);
    }, 1);
    return timer;
  }

  function weakly<F extends Callback>(callback: WeakRef<F>): F {
    return ((...args) => callback.deref()?.(...args)) as F;
  }

  /** A listener would be skipped by an earlier one that throws or exits, and would run before later ones. */
  function wrapExit(): Set<Member> {
    const members = new Set<Member>();
    Object.defineProperty(target, MEMBERS, { value: members, configurable: true });
    const { emit, reallyExit } = target;
    const exit = (code: unknown): void => {
      closeCollectedCopies();
      for (const each of members) each.exit(code);
    };
    target.emit = function (this: unknown, ...args) {
      if (args[0] === 'beforeExit') for (const each of members) each.beforeExit();
      if (args[0] !== 'exit' || target._exiting === false) return emit.apply(this, args);
      try {
        return emit.apply(this, args);
      } finally {
        exit(args[1]);
      }
    };
    if (!reallyExit) return members;
    target.reallyExit = function (this: unknown, ...args) {
      exit(args[0]);
      return reallyExit.apply(this, args);
    };
    return members;
  }

  let ticks = 0;
  let member: Member | undefined;
  let closeEngine: (() => void) | undefined;
  // The addon keeps this scope, and so the registry, for as long as the engine is open.
  let registry: FinalizationRegistry<undefined> | undefined;

  function closeIfCollected(): void {
    if (copy.deref()) return;
    if (member) target[MEMBERS]?.delete(member);
    const close = closeEngine;
    closeEngine = registry = undefined;
    close?.();
  }

  /** Closes the engines of all the copies that a collection has found. Their finalizers would each take a turn. */
  function closeCollectedCopies(): void {
    for (const each of target[MEMBERS] ?? []) each.closeIfCollected();
  }

  return {
    /** The real one. Jest gives each test file an imitation, which never exits. */
    process,
    Uint8Array,
    outsideAnyContext,
    weakly,
    closeCollectedCopies,
    /** Milliseconds since some moment. */
    now: nanoseconds ? (): number => Number(nanoseconds()) / 1e6 : (): number => 1000 * uptime(),
    setImmediate: (hasTimers ? setImmediate : standInImmediate) as <Args extends unknown[]>(
      callback: (...args: Args) => void,
      ...args: Args
    ) => { unref(): void },
    nextTick: (isFake(nextTick) ? standInImmediate : nextTick) as (callback: () => void) => void,

    /** How many times the timers of `every` have fired. */
    ticks: (): number => ticks,

    every(ms: number, callback: WeakRef<() => void>): Ticker {
      let held = callback.deref();
      const tick = (): void => {
        ticks++;
        (held ?? callback.deref() ?? timer.stop)();
      };
      const timer = outsideAnyContext(() => interval(tick, ms));
      return {
        ref() {
          held ??= callback.deref();
          timer.ref();
        },
        unref() {
          held = undefined;
          timer.unref();
        },
        stop: timer.stop,
      };
    },

    closeWhenCollected(close: () => void): void {
      closeEngine = close;
      registry = new FinalizationRegistry(() => {
        closeIfCollected();
        closeCollectedCopies();
      });
      registry.register(copy.deref() as object, undefined);
    },

    /** All the copies on a thread share one wrapping of `process`. A later call replaces the listeners. */
    listen(listeners: ExitListeners): void {
      member = Object.assign(member ?? { closeIfCollected }, listeners);
      const members = (target[MEMBERS] ?? wrapExit()).add(member);
      const run = member.run?.deref();
      for (const each of run ? members : []) {
        if (each.run && each.run.deref() !== run) each.retire();
      }
    },

    hasOtherCopies: (): boolean => [...(target[MEMBERS] ?? [])].some((each) => each !== member),
  };
}
