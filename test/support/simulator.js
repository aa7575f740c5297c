// A model of V8's two generations and of the addon's gauge, on a fake clock, for the pure memory policy to run in.

const path = require('node:path');
const { ROOT, MIB } = require('.');

const HANDLE_OVERHEAD = 20 * 1024;
const OLD = 2;

/** The policy's modules import nothing at run time, so each can be loaded alone. */
function loadPure(name) {
  const source = require('node:fs').readFileSync(path.join(ROOT, 'build/lib/memory', `${name}.js`), 'utf8');
  return import(`data:text/javascript,${encodeURIComponent(source)}`);
}

const weightOf = (handles) => ({
  bytes: handles.reduce((sum, { bytes }) => sum + bytes, 0),
  overhead: handles.reduce((sum, { overhead }) => sum + overhead, 0),
});

class Simulator {
  time = 0;
  /** Each has `bytes`, `overhead`, `isLive`, V8's `age`, how many `sweeps` it has met, and later `freedAt`. */
  handles = [];
  bytes = 0;
  peak = 0;
  counts = { young: 0, forced: 0, marked: 0 };
  pausedMs = 0;
  #step = { bytes: 0, overhead: 0 };
  #rise = { bytes: 0, overhead: 0 };
  #marking;
  #onMarked;
  #atYield;
  #largest = 0;
  #turnBegan;
  #lastScavenge = 0;
  #hasMetFull = false;
  #world;
  #serial = 0;
  #hasProgramRun = true;
  #patrol;
  #tickAt = Infinity;
  #tickMs;
  #tickedAt = 0;
  #markedAt = -1;

  /**
   * `scavengeEveryMs` is how often the program's own JavaScript garbage makes V8 collect the young generation. From
   * Node 24 on, `youngEndsMarking`: a young collection becomes the end of any marking that is under way.
   */
  constructor(Pacer, { fullMs = 4, youngMs = 0.3, scavengeEveryMs = Infinity, cardRoom = 0, youngEndsMarking } = {}) {
    Object.assign(this, { fullMs, youngMs, scavengeEveryMs, cardRoom, youngEndsMarking });
    this.#world = {
      now: () => this.time,
      weight: () => weightOf(this.handles),
      heapBytes: () => Math.max(1, fullMs - 2) * 1e6,
      collect: (full) => this.#collect(full),
      mark: (onMarked) => (this.#atYield = () => this.startMarking(onMarked)),
      msWithoutTurn: () => this.time - (this.#turnBegan ??= this.time),
      arm: (step) => ([this.#step, this.#rise] = [step, { bytes: 0, overhead: 0 }]),
      bytesInUse: () => this.bytes,
      serial: () => this.#serial,
      hasProgramRun: () => [this.#hasProgramRun, (this.#hasProgramRun = false)][0],
    };
    this.pacer = new Pacer(this.#world);
    this.#step = this.pacer.step;
  }

  #keep(isKept) {
    const found = this.handles.filter((handle) => !isKept(handle));
    const freed = weightOf(found);
    for (const handle of found) handle.freedAt = this.time;
    this.handles = this.handles.filter(isKept);
    this.bytes -= freed.bytes;
    for (const measure of ['bytes', 'overhead'])
      this.#rise[measure] = Math.max(0, this.#rise[measure] - freed[measure]);
  }

  /** V8 may do this by itself too. Marking keeps all that was live when it began, and all that is made meanwhile. */
  startMarking(onMarked) {
    this.#marking ??= { end: this.time + this.fullMs, dead: new Set(this.handles.filter((it) => !it.isLive)) };
    this.#onMarked = onMarked ?? this.#onMarked;
  }

  #endMarking() {
    const { dead } = this.#marking;
    this.#marking = undefined;
    this.#keep((handle) => !dead.has(handle));
    for (const handle of this.handles) handle.age = OLD;
    this.counts.marked++;
    this.#markedAt = this.time;
    this.#hasMetFull = true;
  }

  #scavenge() {
    if (this.#marking && this.youngEndsMarking) return this.#endMarking();
    this.#keep((handle) => handle.isLive || handle.age >= OLD);
    for (const handle of this.handles) handle.age++;
  }

  #collect(full) {
    const pauseMs = full ? this.fullMs : this.youngMs;
    this.time += pauseMs;
    this.pausedMs += pauseMs;
    this.counts[full ? 'forced' : 'young']++;
    if (full) this.#keep((handle) => handle.isLive && (handle.age = OLD));
    else this.#scavenge();
    const recent = this.handles.filter((handle) => handle.sweeps++ < 2);
    const largest = { bytes: this.#largest, overhead: HANDLE_OVERHEAD };
    this.#largest = 0;
    const promoted = weightOf(recent.filter((handle) => handle.sweeps === 2));
    const hasMetFull = full || this.#hasMetFull;
    this.#hasMetFull = false;
    return { survivors: { all: weightOf(recent), promoted, largest }, pauseMs, hasMetFull };
  }

  /** Returns the handle. Clear its `isLive` to drop it. */
  create(bytes, overhead = HANDLE_OVERHEAD) {
    if (this.#rise.bytes >= this.#step.bytes || this.#rise.overhead >= this.#step.overhead)
      this.pacer.onStep(this.cardRoom);
    const handle = { bytes, overhead, isLive: true, age: 0, sweeps: 0 };
    this.handles.push(handle);
    this.#serial++;
    this.#tickSoon();
    this.#largest = Math.max(this.#largest, bytes);
    this.#rise.bytes += bytes;
    this.#rise.overhead += overhead;
    this.peak = Math.max(this.peak, (this.bytes += bytes));
    return handle;
  }

  /** Frees a handle at once, as the program's own release does. */
  release(released) {
    this.#keep((handle) => handle !== released);
  }

  /** From now on `idleUntil` runs the patrol, as its timer would. */
  startPatrol({ Patrol, TICK_MS }) {
    [this.#patrol, this.#tickMs] = [new Patrol(this.#world, this.pacer), TICK_MS];
  }

  #tickSoon() {
    if (this.#patrol) this.#tickAt = Math.min(this.#tickAt, this.time + this.#tickMs);
  }

  /** The program runs for a moment. That wakes a patrol that sleeps, but not one that has stopped. */
  wake() {
    this.#hasProgramRun = true;
    if (this.#tickAt < Infinity) this.#tickSoon();
  }

  /** Whether V8 is marking, or the patrol has yet to learn that it has finished. */
  get isLooking() {
    return Boolean(this.#marking) || this.#markedAt >= this.#tickedAt;
  }

  /** Lets time pass in which only the library and V8 run. */
  idleUntil(time) {
    this.#yield();
    while (this.time < time) {
      const next = Math.min(time, this.#tickAt, this.#marking?.end ?? Infinity);
      this.pass(Math.max(0, next - this.time), true);
      if (this.time < this.#tickAt) continue;
      const wait = this.#patrol.tick();
      this.#yield();
      this.#tickedAt = this.time + 1e-3;
      this.#tickAt = this.time + Math.ceil(wait);
    }
  }

  #yield() {
    this.#atYield?.();
    this.#atYield = this.#turnBegan = undefined;
  }

  /** Lets time pass. Marking goes on only if the program `yields` to the event loop meanwhile. */
  pass(ms, yields) {
    if (yields) this.#yield();
    this.time += ms;
    if (this.time - this.#lastScavenge >= this.scavengeEveryMs) {
      this.#lastScavenge = this.time;
      this.#scavenge();
    }
    if (yields && this.time >= this.#marking?.end) this.#endMarking();
    if (!yields || this.#marking) return;
    const onMarked = this.#onMarked;
    this.#onMarked = undefined;
    onMarked?.();
  }

  /**
   * Makes `count` objects, each of which lives while `lifetime(index)` more are made. V8 starts marking by itself
   * before the one whose index is `marksAt`, and collects the young generation before each of `scavengesAt`. Returns the largest live set.
   */
  run({ count, size, lifetime, msEach = 1, yields = false, marksAt, scavengesAt = [] }) {
    const deaths = new Map();
    let [live, mostLive] = [0, 0];
    for (let index = 0; index < count; index++) {
      if (index === marksAt) this.startMarking();
      if (scavengesAt.includes(index)) this.#scavenge();
      const handle = this.create(size(index));
      mostLive = Math.max(mostLive, (live += handle.bytes));
      const death = index + lifetime(index);
      deaths.set(death, [...(deaths.get(death) ?? []), handle]);
      for (const dying of deaths.get(index) ?? []) [dying.isLive, live] = [false, live - dying.bytes];
      deaths.delete(index);
      this.pass(msEach, yields);
    }
    return mostLive;
  }

  get peakMib() {
    return this.peak / MIB;
  }
}

module.exports = { Simulator, loadPure };
