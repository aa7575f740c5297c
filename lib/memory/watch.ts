// Runs the patrol on a timer that never keeps the process alive, and tells it whether the program has run.

import { native } from '../addon/addon.js';
import { builtin } from '../runtime/builtin.js';
import { every, keeper, now, setImmediate, weakly } from '../runtime/copy.js';
import type { Ticker } from '../runtime/keeper.js';
import { giveBackFreedPages } from './pages.js';
import { LEAST_BYTES, Patrol, TICK_MS } from './patrol.js';
import type { Pacer } from './pacer.js';
import { usageOf } from './usage.js';
import { world } from './world.js';

/** The longest delay that a timer takes. */
const LONGEST_MS = 2 ** 31 - 1;
/** The event loop may wake this long before a timer is due, find nothing to do, and wake again. */
const EARLY_MS = 3;
/** The library's timers never take this long between two ticks. */
const BUSY_MS = TICK_MS / 4;

/** Goes up by the time in which the event loop is not waiting. A runtime that does not measure that is always busy. */
function busyMs(): number {
  const timing = builtin('node:perf_hooks').performance.nodeTiming as { idleTime?: number } | undefined;
  return now() - (timing?.idleTime ?? 0);
}

export class Watch {
  readonly #patrol: Patrol;
  #timer: Ticker | undefined;
  #dueAt = Infinity;
  #hasProgramRun = true;
  #busyMsAtTick = 0;
  #isListening = false;
  /** How many times the library's timers had fired as the event loop last woke. */
  #ticksAtTurn: number | undefined;
  /** When the first of the turns came that no tick has followed. */
  #wokeAt = 0;

  /** `onStopped` must see to it that the next create calls `start`. */
  constructor(
    pacer: Pacer,
    private readonly mayCollect: () => boolean,
    private readonly onStopped: () => void,
  ) {
    const patrolWorld = {
      ...world,
      bytesInUse: () => usageOf().inUse.bytes,
      serial: () => native.gauge().serial,
      hasProgramRun: () => this.#takeHasProgramRun(),
    };
    this.#patrol = new Patrol(patrolWorld, pacer);
  }

  /** Has the next tick come within a second. */
  start(): void {
    if (this.#dueAt - now() > TICK_MS) this.#schedule(TICK_MS);
  }

  hurry(): void {
    this.#patrol.hurry();
    this.start();
  }

  #schedule(ms: number): void {
    // Node still wakes for an unreferenced timer that has been stopped, which would pass for the program's work.
    this.#timer?.ref();
    this.#timer?.stop();
    this.#dueAt = now() + ms;
    this.#timer = ms === Infinity ? undefined : every(Math.min(Math.ceil(ms), LONGEST_MS), this.#tick);
    this.#timer?.unref();
  }

  readonly #tick = (): void => {
    let wait = Infinity;
    if (this.mayCollect()) {
      wait = this.#patrol.tick();
      const isSettled = giveBackFreedPages();
      if (!isSettled || usageOf().cached.bytes >= LEAST_BYTES) wait = Math.min(wait, TICK_MS);
    }
    this.#schedule(wait);
    this.#busyMsAtTick = busyMs();
    if (wait < Infinity) return this.#listen();
    this.#hasProgramRun = true;
    this.onStopped();
  };

  #takeHasProgramRun(): boolean {
    // A program that works in long stretches shares each of its turns with a tick.
    const hasRun = this.#hasProgramRun || busyMs() - this.#busyMsAtTick > BUSY_MS;
    this.#hasProgramRun = false;
    return hasRun;
  }

  /** An unreferenced immediate does not wake the event loop, but runs as soon as anything else does. */
  #listen(): void {
    if (this.#isListening) return;
    this.#isListening = true;
    keeper.outsideAnyContext(() => setImmediate(this.#onTurn).unref());
  }

  /** JavaScript runs only when the loop has woken. If none of the library's timers followed, it woke for the program. */
  readonly #onTurn = weakly((): void => {
    const ticks = keeper.ticks();
    this.#isListening = false;
    if (ticks !== this.#ticksAtTurn) this.#wokeAt = now();
    this.#hasProgramRun ||= now() - this.#wokeAt > EARLY_MS;
    this.#ticksAtTurn = this.#hasProgramRun ? undefined : ticks;
    if (this.#timer) this.start();
    if (!this.#hasProgramRun) this.#listen();
  });
}
