// When to collect. This module is pure: time, weights and the collector all come through `World`.

const MIB = 2 ** 20;

/** The new weight that earns a young collection. */
export const STEP = 32 * MIB;
/** The least growth that earns a full one. */
const FULL_STEP = 128 * MIB;
/** A full collection this quick is run whenever growth earns it. A slower one must earn its cost. */
const CHEAP_MS = 40;
const GROWTH_PER_MS = 16 * MIB;

/** The share of time that collections may take, by whether the last one freed anything. */
const YOUNG_BUDGET = 0.01;
const FULL_BUDGET = { fruitful: 0.05, fruitless: 0.01 };

export interface World {
  /** Milliseconds. */
  now(): number;
  /** The bytes of all live handles, with a stand-in for kinds that have no size. */
  weight(): number;
  /** Collects and sweeps. Returns false if the collection missed an object that was known to be garbage. */
  collect(full: boolean): boolean;
  /** A guess, used until a full collection has been timed. */
  guessFullMs(): number;
}

/** When to ask again: after `step` more weight, but not within `delayMs` unless the weight reaches `ceiling`. */
export interface Alarm {
  step: number;
  ceiling: number;
  delayMs: number;
}

/** Paces collections by the growth of the weight. It knows nothing of devices. */
export class Pacer {
  #youngWorked = true;
  #youngMisses = 0;
  #fullMisses = 0;
  #fullMs: number | undefined;
  #fullEnded: number;
  /** The weight that the last full collection left, and the lowest seen since. */
  #afterFull = 0;
  #lowest = 0;

  constructor(private readonly world: World) {
    this.#fullEnded = world.now();
  }

  /** The weight has risen by `fresh` from its lowest since the last call. */
  onGrowth(fresh: number): Alarm {
    const { world } = this;
    const [started, before] = [world.now(), world.weight()];
    const worked = world.collect(false);
    const [cost, after] = [world.now() - started, world.weight()];
    this.#lowest = Math.min(this.#lowest, before - fresh, after);
    // While V8 is marking the heap, young collections find nothing. A full one ends the marking, once.
    if (this.#fullIsDue(after) || (!worked && this.#youngWorked)) this.full();
    this.#youngWorked = worked;

    const weight = world.weight();
    this.#youngMisses = before - weight >= Math.min(fresh, STEP) / 4 ? 0 : this.#youngMisses + 1;
    if (this.#youngMisses === 0) return { step: STEP, ceiling: 0, delayMs: 0 };
    // Nothing was garbage. The ceiling stays put when the program releases, so a loop that does so stops paying.
    const slack = Math.max(STEP, weight * 2 ** Math.min(this.#youngMisses - 4, 2));
    return { step: STEP, ceiling: weight + slack, delayMs: cost / YOUNG_BUDGET };
  }

  /** Handles that survive two young collections are promoted, and only a full one finds them. */
  #fullIsDue(weight: number): boolean {
    if (weight - this.#lowest < Math.max(FULL_STEP, this.#lowest)) return false;
    if (this.hasBudget()) return true;
    const growth = weight - this.#afterFull;
    const needed = Math.max(FULL_STEP, this.#afterFull * (this.#fullMisses < 2 ? 1 : 7));
    return (
      growth >= needed && (this.fullMs <= CHEAP_MS || (this.#fullMisses === 0 && growth >= this.fullMs * GROWTH_PER_MS))
    );
  }

  get fullMs(): number {
    return this.#fullMs ?? this.world.guessFullMs();
  }

  hasBudget(): boolean {
    const share = this.#fullMisses === 0 ? FULL_BUDGET.fruitful : FULL_BUDGET.fruitless;
    return (this.world.now() - this.#fullEnded) * share >= this.fullMs;
  }

  full(): void {
    const { world } = this;
    const [started, before] = [world.now(), world.weight()];
    world.collect(true);
    this.#fullEnded = world.now();
    this.#fullMs = this.#fullEnded - started;
    const after = world.weight();
    this.#fullMisses = before - after > (before - this.#lowest) / 8 ? 0 : this.#fullMisses + 1;
    this.#afterFull = this.#lowest = after;
  }
}

/** In bytes, with `Infinity` for none. */
export interface Limits {
  trigger: number;
  high: number;
  max: number;
}

/** Crossings of the trigger that may free nothing before the time budget applies to them. */
const FREE_MISSES = 3;

/** Applies `trigger` and `high` to one device. */
export class Limiter {
  #armed = true;
  #triggerMisses = 0;
  /** Above `high`, the level at which to try again, and how far that moved last time. */
  #retryAbove = 0;
  #backoff = 0;

  constructor(
    private readonly world: World,
    private readonly pacer: Pacer,
    private readonly used: () => number,
  ) {}

  onRequest(bytes: number, { trigger, high }: Limits): void {
    const level = (): number => this.used() + bytes;
    const before = level();
    let collectedFully = false;
    if (this.used() < trigger) this.#armed = true;
    if (before > trigger && this.#armed) {
      collectedFully = this.#triggerMisses < FREE_MISSES || this.pacer.hasBudget();
      if (collectedFully) this.pacer.full();
      this.#triggerMisses = level() < before ? 0 : this.#triggerMisses + 1;
      this.#armed = level() <= trigger;
    }
    if (level() > Math.max(high, this.#retryAbove)) {
      if (!collectedFully) this.world.collect(false);
      if (!collectedFully && level() > high && before - level() < bytes) this.pacer.full();
      this.#backoff = level() < before ? 0 : Math.max(2 * this.#backoff, bytes);
      // Even a collection that freed something is not worth repeating for every small request.
      this.#retryAbove = level() > high ? level() + Math.max(this.#backoff, high / 256) : 0;
    } else if (level() <= high / 2) {
      this.#retryAbove = this.#backoff = 0;
    }
  }

  /** The level above which `onRequest` has something to do, and the usage below which its state is out of date. */
  thresholds({ trigger, high, max }: Limits): [above: number, below: number] {
    const above = Math.min(max, this.#armed ? trigger : Infinity, Math.max(high, this.#retryAbove));
    return [above, Math.max(this.#armed ? 0 : trigger, this.#retryAbove > 0 ? high / 2 : 0)];
  }
}
