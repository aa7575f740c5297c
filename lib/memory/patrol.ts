// When to look for what a program has dropped, whether or not it is growing. This module is pure.

import type { Pacer, World } from './pacer.js';

const MIB = 2 ** 20;

/** How often the patrol wants to be called while the program is at work. */
export const TICK_MS = 1000;
/** Less than this is not worth a look. */
export const LEAST_BYTES = MIB;
/** The time between looks beside a small heap. With a tick and the pool's 4 s, it stays well within 20 s. */
const PERIOD_MS = 10_000;
/** Marking a MiB of heap takes about 3 ms on all threads together, so this keeps looks under 1% of the time. */
const REST_MS_PER_BYTE = 400 / MIB;
/** What the period is multiplied by for each further look at a program that has not run. */
const BACKOFF = 16;

export interface PatrolWorld extends Pick<World, 'now' | 'weight' | 'heapBytes'> {
  /** The device memory that handles keep, themselves or through their children. */
  bytesInUse(): number;
  /** How many objects have been made so far. */
  serial(): number;
  /** Whether the program may have run any JavaScript since this was last asked. */
  hasProgramRun(): boolean;
}

export class Patrol {
  readonly #started: number;
  #lastLook = -Infinity;
  /** When the look began that has not ended yet. */
  #lookingSince: number | undefined;
  /** The looks since the program was last seen to run. */
  #idleLooks = 0;
  /** The next look waits only for its share of the time, and not for the period. */
  #isHurried = false;
  /** The lowest weight since the last look. */
  #base = 0;
  #serialAtTick = -1;
  #serialAtRest = -1;

  constructor(
    private readonly world: PatrolWorld,
    private readonly pacer: Pacer,
  ) {
    this.#started = world.now();
  }

  hurry(): void {
    this.#isHurried = true;
  }

  /**
   * Looks, if that is due. Returns the milliseconds until it must be called again, unless the program runs before then.
   * `Infinity` holds until an object is made.
   */
  tick(): number {
    const { world } = this;
    const hasRun = world.hasProgramRun();
    // The steps of marking cannot be told from the program's own work.
    if (this.#lookingSince !== undefined) return this.#look(this.#lookingSince);
    if (hasRun) this.#idleLooks = 0;

    const serial = world.serial();
    const isMaking = serial !== this.#serialAtTick;
    this.#serialAtTick = serial;
    if (!isMaking && serial !== this.#serialAtRest) {
      this.#serialAtRest = serial;
      // A burst has ended. A young collection is cheap, and may find all that it left.
      if (this.#hasGrown()) this.pacer.collectRecent();
      if (this.#hasGrown()) this.hurry();
    }

    const wait = this.#nextLook() - world.now();
    if (wait <= 0) return this.#look(world.now());
    return isMaking || (hasRun && wait < Infinity) ? TICK_MS : wait;
  }

  #weight(): number {
    const { bytes, overhead } = this.world.weight();
    return bytes + overhead;
  }

  #hasGrown(): boolean {
    const weight = this.#weight();
    this.#base = Math.min(this.#base, weight);
    return weight - this.#base >= LEAST_BYTES;
  }

  #nextLook(): number {
    const rest = this.world.heapBytes() * REST_MS_PER_BYTE;
    if (this.#isHurried) return this.#lastLook + rest;
    if (this.world.bytesInUse() < LEAST_BYTES) return Infinity;
    // A drop during a look goes unseen, so one more follows at the usual time, and the looks never quite end.
    const period = Math.max(PERIOD_MS, rest) * BACKOFF ** Math.max(0, this.#idleLooks - 1);
    return Math.max(this.#started, this.pacer.lastFull) + period;
  }

  /** Starts a look, or goes on with one. */
  #look(since: number): number {
    const { pacer } = this;
    if (this.#lookingSince === undefined || pacer.lastFull < since) pacer.collectGently();
    this.#lookingSince = pacer.lastFull < since ? since : undefined;
    if (this.#lookingSince === undefined) {
      this.#lastLook = pacer.lastFull;
      this.#base = this.#weight();
      this.#isHurried = false;
      this.#idleLooks++;
    }
    return TICK_MS;
  }
}
