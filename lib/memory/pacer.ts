// When to collect, below the limits. This module is pure: time, weights and the collector all come through `World`.
// docs/architecture.md explains the rules.

const MIB = 2 ** 20;

/** The least new weight that earns a young collection. */
export const LEAST_STEP = 32 * MIB;
/** How many collections the step remembers, and what it multiplies their survivors by in turn. */
const MEMORY = 16;
const FACTORS = [1.75, 2, 1.6];
/** The least growth among old handles that earns a full one. */
const OLD_STEP = 128 * MIB;
/** How much of a step that frees nothing can put off marking. Such a step doubles for as long as V8 promotes everything. */
const UNPROVEN_STEP = 384 * MIB;
/** A full collection this quick is simply run. A slower one is left to V8's incremental marking where that can be. */
const CHEAP_MS = 20;
/** The same for a look that no shortage has asked for. */
const GENTLE_MS = 5;
/** A heap below this is always quick to collect. A long pause there was the machine's load, and says nothing of the next. */
const SMALL_HEAP = 12 * MIB;
/** A slow one is forced on a synchronous loop when it takes this share of the time, or finds this much growth. */
const FORCED_SHARE = 0.05;
const GROWTH_PER_MS = 16 * MIB;
/** On a card, the step grows until young collections take this share of the time. */
const YOUNG_SHARE = 0.01;
/** Marking that has not ended after this long never started. */
const MARKING_TIMEOUT_MS = 10_000;

/** The bytes of some handles, and a stand-in for what else the driver spends on them. */
export interface Weight {
  bytes: number;
  overhead: number;
}

/** Of the handles made since the last collection but one, those that are still there. */
export interface Survivors {
  all: Weight;
  /** Those that have now survived two collections, and that only a full one can find. */
  promoted: Weight;
  /** The largest object made since the last collection, whether or not it survived. */
  largest: Weight;
}

export interface Collection {
  survivors: Survivors;
  /** Leaves out the driver's freeing, which is owed anyway. */
  pauseMs: number;
  /** Whether any full collection has ended since the last of ours. V8 may have turned this very one into that. */
  hasMetFull: boolean;
}

export interface World {
  /** Milliseconds. */
  now(): number;
  weight(): Weight;
  heapBytes(): number;
  /** Collects and sweeps. */
  collect(full: boolean): Collection;
  /** Once the running code has yielded, asks V8 for a full collection in small steps. Calls back when that has ended. */
  mark(onMarked: () => void): void;
  /** For how long the event loop has not turned, counted from the first time that this was asked. Marking needs turns. */
  msWithoutTurn(): number;
  /** Has `collectYoung` called when either measure has risen by its step. */
  arm(step: Weight): void;
}

/** The step of one measure: up to twice the most that has survived lately, so that a handle seldom meets two collections. */
class Step {
  size = LEAST_STEP;
  /** What survived each of the last collections. */
  #recent: number[] = [];
  #collections = 0;
  /** A plain loop's variable holds its last object through one collection, which is harmless until promotion is a habit. */
  #keepsPromoting = false;
  #lastPromotion = -Infinity;
  #isAfterFull = false;
  #lastFreed = 0;
  /** What the live set justified at the last full collection. */
  #justified = Infinity;

  /** One promotion may be chance, since V8 also collects by itself. Another soon after is not. */
  notePromotion(): void {
    const since = this.#collections - this.#lastPromotion;
    this.#keepsPromoting ||= since > 0 && since < MEMORY;
    this.#lastPromotion = this.#collections;
  }

  follow(freed: number, survived: number, promoted: number, largest: number): void {
    const slot = this.#collections++ % MEMORY;
    if (promoted >= LEAST_STEP / 2 && !this.#isAfterFull) this.notePromotion();
    // Once collections free a good part, the step is long enough, and what was promoted says no more about it.
    const needed = Math.max(survived - (this.#isAfterFull ? promoted : Math.min(promoted, 3 * freed)), largest);
    this.#isAfterFull = false;
    this.#recent[slot] = this.#keepsPromoting ? needed : survived - promoted - largest;
    // The factor varies, or else collections could keep falling at a moment of the program's loop when nothing is live.
    this.size = Math.max(LEAST_STEP, Math.max(...this.#recent) * FACTORS[this.#collections % FACTORS.length]);
    // Where V8's own collections promote everything, a longer step frees no more, and only puts marking off.
    if (freed < survived / 8) this.size = Math.min(this.size, this.#justified);
    this.#lastFreed = freed;
  }

  /** A full collection promotes all that is live, whatever the step. */
  noteFull(): void {
    this.#isAfterFull = true;
  }

  /** Garbage that V8's own collections had promoted looked like survivors. Only what a step frees justifies it. */
  afterFull(live: number): void {
    const most = Math.max(live, OLD_STEP / 2, this.#lastFreed / 2);
    this.#recent = this.#recent.map((survived) => Math.min(survived, most));
    this.#justified = 2 * most;
    this.size = Math.min(this.size, this.#justified);
    this.noteFull();
  }
}

/** After a young collection: the weight of the handles that may be old, that of the rest, and what it freed. */
interface Generations {
  old: number;
  young: number;
  freed: number;
}

/** The growth of old handles by one way of weighing them. */
class OldGrowth {
  /** Their lowest weight since the last full collection. */
  #base = 0;
  #last: Generations = { old: 0, young: 0, freed: 0 };

  /** `steps` are those of the measures that it weighs, the main one first. */
  constructor(
    private readonly weigh: (weight: Weight) => number,
    readonly steps: readonly Step[],
  ) {}

  get growth(): number {
    return this.#last.old - this.#base;
  }

  get earnsFull(): boolean {
    return this.growth >= Math.max(OLD_STEP, this.#base, this.#last.freed);
  }

  /** Marking also promotes what is made meanwhile, up to a step of it, so it must stand to free more than that. */
  get earnsMarking(): boolean {
    const { young, freed } = this.#last;
    return this.growth >= young + Math.min(this.steps[0].size, UNPROVEN_STEP + 2 * freed);
  }

  afterYoung(before: Weight, after: Weight, { all, promoted }: Survivors): void {
    const { weigh } = this;
    const freed = weigh(before) - weigh(after);
    // If it freed little, V8's own collections may have promoted the new survivors already.
    const young = Math.min(weigh(all) - weigh(promoted), 2 * freed);
    this.#last = { old: weigh(after) - young, young, freed };
    this.#base = Math.min(this.#base, this.#last.old);
  }

  afterFull(live: Weight): void {
    this.#base = this.weigh(live);
  }
}

export class Pacer {
  readonly #steps = { bytes: new Step(), overhead: new Step() };
  /** What the step in bytes has grown to for the sake of speed, on a card. */
  #cardStep = 0;
  #lastYoung: number;
  /** Overhead also counts alone, or large arrays would excuse dropped contexts, which take far more of a card than they weigh. */
  readonly #growths = [
    new OldGrowth(({ bytes, overhead }) => bytes + overhead, [this.#steps.bytes, this.#steps.overhead]),
    new OldGrowth(({ overhead }) => overhead, [this.#steps.overhead]),
  ];
  #lastFull: number;
  #msPerByte = 1e-6;
  #markingSince: number | undefined;
  #lastMetFull = false;
  #ignoresSurvivors = false;

  constructor(private readonly world: World) {
    this.#lastYoung = this.#lastFull = world.now();
  }

  get step(): Weight {
    return { bytes: Math.max(this.#steps.bytes.size, this.#cardStep), overhead: this.#steps.overhead.size };
  }

  /** When the last full collection that was asked for ended. */
  get lastFull(): number {
    return this.#lastFull;
  }

  /** What a full collection would take now. */
  get fullMs(): number {
    const heapBytes = this.world.heapBytes();
    return Math.min(2 + heapBytes * this.#msPerByte, heapBytes < SMALL_HEAP ? CHEAP_MS : Infinity);
  }

  /** The library has kept handles, so the next survivors say nothing of how long the program keeps them. */
  ignoreNextSurvivors(): void {
    this.#ignoresSurvivors = true;
  }

  /** The weight has risen by a step. `cardRoom` is the most garbage that is worth keeping for speed. */
  onStep(cardRoom: number): void {
    this.collectYoung(cardRoom);
    const grown = this.#growths.filter(({ earnsFull }) => earnsFull);
    const msWithoutTurn = this.world.msWithoutTurn();
    // A full collection promotes what is live, and so makes some old garbage itself. That must not earn the next.
    if (this.#lastMetFull || grown.length === 0) return;
    for (const step of grown.flatMap(({ steps }) => steps)) step.notePromotion();
    const growth = Math.max(...grown.map((it) => it.growth));
    const { fullMs } = this;
    // A turn that is shorter than the pause would be is a busy server's, unless it has grown as only a loop does.
    const isLoop = msWithoutTurn > fullMs || (msWithoutTurn > 0 && growth >= fullMs * GROWTH_PER_MS);
    if (fullMs > CHEAP_MS && !isLoop) {
      if (grown.some(({ earnsMarking }) => earnsMarking)) this.#mark(fullMs);
    } else if (fullMs <= CHEAP_MS || this.hasBudget() || growth >= fullMs * GROWTH_PER_MS) {
      this.collectFully();
    }
  }

  collectYoung(cardRoom = 0): void {
    const { world } = this;
    const before = world.weight();
    const interval = world.now() - this.#lastYoung;
    const { survivors, pauseMs, hasMetFull } = world.collect(false);
    const { all, promoted, largest } = survivors;
    const weight = world.weight();
    // Marking keeps what is made while it runs, so its survivors say nothing of how long objects live, nor its pause of
    // what a young collection costs. Where every collection meets a full one, there is nothing better to go by.
    if (!this.#ignoresSurvivors && (!hasMetFull || this.#lastMetFull)) {
      for (const measure of ['bytes', 'overhead'] as const) {
        const freed = before[measure] - weight[measure];
        this.#steps[measure].follow(freed, all[measure], promoted[measure], largest[measure]);
      }
      const forSpeed = ((before.bytes - weight.bytes) * pauseMs) / (YOUNG_SHARE * Math.max(interval, 1e-3));
      this.#cardStep = Math.min(cardRoom, Math.max(forSpeed, (this.#cardStep * 7) / 8));
    }
    if (hasMetFull && !this.#lastMetFull) for (const step of Object.values(this.#steps)) step.noteFull();
    this.#lastMetFull = hasMetFull;
    this.#ignoresSurvivors = false;
    this.#lastYoung = world.now();
    world.arm(this.step);
    for (const growth of this.#growths) growth.afterYoung(before, weight, survivors);
  }

  collectFully(): void {
    const { world } = this;
    const heapBytes = world.heapBytes();
    this.#msPerByte = Math.min(4e-6, Math.max(2e-7, (world.collect(true).pauseMs - 2) / heapBytes));
    this.#afterFull();
  }

  #afterFull(): void {
    const weight = this.world.weight();
    for (const growth of this.#growths) growth.afterFull(weight);
    this.#lastFull = this.world.now();
    this.#steps.bytes.afterFull(weight.bytes);
    this.#steps.overhead.afterFull(weight.overhead);
    this.world.arm(this.step);
  }

  /** Starts marking, unless that is under way or the last full collection ended within `restMs`. */
  #mark(restMs: number): void {
    const now = this.world.now();
    if (this.#markingSince !== undefined && now - this.#markingSince < MARKING_TIMEOUT_MS) return;
    if (now - this.#lastFull < restMs) return;
    this.#markingSince = now;
    this.world.mark(() => {
      this.#markingSince = undefined;
      this.#afterFull();
    });
  }

  hasBudget(): boolean {
    return (this.world.now() - this.#lastFull) * FORCED_SHARE >= this.fullMs;
  }

  /** Finds all garbage soon, without stopping a slow heap. */
  collectGently(): void {
    if (this.fullMs > GENTLE_MS && this.world.heapBytes() >= SMALL_HEAP) this.#mark(0);
    else this.collectFully();
  }

  /** A young collection between steps, which leaves a card's step as long as it was. */
  collectRecent(): void {
    this.collectYoung(this.#cardStep);
  }
}
