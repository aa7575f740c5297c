// Drives the pure memory policy in the simulator. FUZZ_SEED and FUZZ_RUNS vary and lengthen the random workloads.

const fc = require('fast-check');
const { assert, MIB } = require('../support');
const { Simulator, loadPure } = require('../support/simulator');

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 200) };
const always = (value) => () => value;

/** Each gives an object's lifetime, in objects made, for a program that keeps about `n` at once. */
const LIFETIMES = {
  ring: (n) => always(n),
  rounds: (n) => (index) => n - 1 - (index % n),
  uniform: (n, random) => () => Math.floor(random() * 2 * n),
  'mostly brief': (n, random) => () => (random() < 0.9 ? 0 : 4 * n),
};

const workloads = fc
  .record({
    shape: fc.constantFrom(...Object.keys(LIFETIMES)),
    n: fc.integer({ min: 1, max: 64 }),
    mib: fc.integer({ min: 1, max: 64 }),
    isMixed: fc.boolean(),
    msEach: fc.constantFrom(0.02, 0.3, 2, 20),
    yields: fc.boolean(),
    fullMs: fc.constantFrom(4, 15, 60, 500),
    youngEndsMarking: fc.boolean(),
    seed: fc.integer({ min: 1, max: 2 ** 30 }),
  })
  .map((chosen) => {
    const start = () => {
      let state = chosen.seed;
      const random = () => (state = (state * 48271) % (2 ** 31 - 1)) / 2 ** 31;
      const size = () => Math.ceil(chosen.mib * (chosen.isMixed ? random() : 1)) * MIB;
      return { ...chosen, count: 4000, size, lifetime: LIFETIMES[chosen.shape](chosen.n, random) };
    };
    return { ...chosen, start };
  });

describe('the memory policy, in a simulator', () => {
  let Pacer, Limiter;
  before(async () => ([{ Pacer }, { Limiter }] = await Promise.all(['pacer', 'limiter'].map(loadPure))));

  const loop = { count: 1000, size: always(64 * MIB), lifetime: always(1), msEach: 30 };

  it('keeps objects of like lifetimes within five times its live set and 128 MiB, with next to no full collections', () => {
    const property = fc.property(
      workloads.filter(({ shape }) => shape !== 'mostly brief'),
      (workload) => {
        const world = new Simulator(Pacer, workload);
        const live = world.run(workload.start());
        // Marking that ends just as the program has started up promotes a second live set.
        assert.ok(
          world.peak <= (world.counts.marked > 0 ? 8 : 5) * live + 128 * MIB,
          `${world.peakMib} MiB for ${live / MIB} live in ${JSON.stringify(workload)}`,
        );
        assert.ok(world.counts.forced <= 12, `${world.counts.forced} full collections`);
      },
    );
    fc.assert(property, RUNS);
  });

  it("does not take what V8's own marking keeps for a long life, whenever that marking starts", () => {
    for (const youngEndsMarking of [false, true]) {
      for (let marksAt = 0; marksAt < 80; marksAt++) {
        const world = new Simulator(Pacer, { fullMs: 500, youngEndsMarking });
        const server = { count: 480, size: always(16 * MIB), lifetime: always(8), msEach: 2.5, yields: true };
        const live = world.run({ ...server, marksAt });
        assert.ok(world.peak <= 5 * live + 128 * MIB, `${world.peakMib} MiB for a marking at ${marksAt}`);
      }
    }
  });

  it("never stops a server with a slow heap, and bounds what long lives and V8's own collections promote", () => {
    const property = fc.property(workloads, fc.constantFrom(1, 10, 100, Infinity), (workload, scavengeEveryMs) => {
      const world = new Simulator(Pacer, { ...workload, scavengeEveryMs });
      const live = world.run({ ...workload.start(), yields: true });
      const duringMarking = workload.fullMs > 20 ? (workload.mib * MIB * workload.fullMs) / workload.msEach : 0;
      const bound = 8 * (live + duringMarking) + 1024 * MIB;
      assert.ok(
        world.peak <= bound,
        `${world.peakMib} MiB for ${live / MIB} live, ${duringMarking / MIB} in a marking, in ${JSON.stringify(workload)}`,
      );
      assert.ok(workload.fullMs <= 20 || world.counts.forced === 0);
    });
    fc.assert(property, RUNS);
  });

  it('holds two buffers, and needs no full collection, for a loop whose variable keeps the last', () => {
    const world = new Simulator(Pacer, { fullMs: 200 });
    world.run(loop);
    assert.deepEqual([world.peakMib, world.counts.forced], [128, 0]);
  });

  it('shrinks the step again after a program has loaded what it keeps', () => {
    const world = new Simulator(Pacer);
    const kept = world.run({ ...loop, count: 32, lifetime: always(Infinity) });
    world.run(loop);
    world.peak = 0;
    world.run(loop);
    assert.ok(world.peak - kept <= 6 * 64 * MIB, `${world.peakMib} MiB`);
  });

  it('spreads slow full collections out over a synchronous loop, and still bounds its promoted garbage', () => {
    const world = new Simulator(Pacer, { fullMs: 200, scavengeEveryMs: 0 });
    world.run({ ...loop, lifetime: always(3) });
    assert.ok(world.peakMib <= 3 * 200 * 16 && world.pausedMs <= 0.15 * world.time, `${world.peakMib} MiB`);
  });

  it('spends little on a live set that only grows', () => {
    const world = new Simulator(Pacer);
    world.run({ ...loop, lifetime: always(Infinity) });
    assert.ok(world.counts.forced <= 10 && world.counts.young <= 20, JSON.stringify(world.counts));
  });

  it("grows the step on a card until collections cost next to nothing, but no further than the card's room", () => {
    const onCard = (msEach) => {
      const world = new Simulator(Pacer, { cardRoom: 1600 * MIB });
      world.run({ ...loop, count: 20_000, size: always(16 * MIB), msEach });
      return world;
    };
    const [fast, medium, slow] = [0.01, 1, 50].map(onCard);
    assert.ok(fast.peakMib >= 1600 && fast.peakMib <= 1600 + 2 * 16, `${fast.peakMib} MiB`);
    assert.ok(medium.pausedMs <= 0.015 * medium.time && medium.peakMib < 800, `${medium.peakMib} MiB`);
    assert.ok(slow.peakMib <= 64, `${slow.peakMib} MiB`);
  });

  it('finds old garbage once a program has gone quiet: at once on a small heap, and by marking on a slow one', () => {
    for (const [fullMs, counts] of [
      [4, { forced: 1, marked: 0 }],
      [500, { forced: 0, marked: 1 }],
    ]) {
      const world = new Simulator(Pacer, { fullMs, scavengeEveryMs: 0 });
      world.run({ count: 1, size: always(20 * MIB), lifetime: always(1) });
      world.pass(1, true);
      world.handles[0].isLive = false;
      do world.pass(1000, true);
      while (!world.pacer.onQuiet());
      world.pass(1000, true);
      assert.deepEqual([world.bytes, world.counts.forced, world.counts.marked], [0, counts.forced, counts.marked]);
      assert.ok(world.time < 8000);
    }
  });

  describe('at its limits', () => {
    /** A heap whose garbage is all old, and whose full collections are too slow for the time budget. */
    function limited() {
      const heap = { live: 0, old: 0, fulls: 0 };
      const pacer = {
        hasBudget: () => false,
        collectYoung: () => {},
        collectFully: () => Object.assign(heap, { old: 0, fulls: heap.fulls + 1 }),
      };
      return { heap, limiter: new Limiter(pacer, { bytes: () => heap.live + heap.old, drain() {} }) };
    }
    const trigger = { trigger: 100, rearm: 100, high: Infinity, max: Infinity };

    it('fires the trigger once, and again only after falling below it', () => {
      const { heap, limiter } = limited();
      const fullsAfter = (live) => {
        heap.live = live;
        limiter.onRequest(10, trigger);
        return heap.fulls;
      };
      assert.deepEqual([90, 95, 150, 500, 50, 95].map(fullsAfter), [0, 1, 1, 1, 1, 2]);
      assert.deepEqual(limiter.thresholds(trigger), [Infinity, 100]);
    });

    it('stops paying for a trigger that is crossed again and again for nothing', () => {
      const { heap, limiter } = limited();
      heap.live = 95;
      for (let round = 0; round < 1000; round++) limiter.onRequest(10, trigger);
      assert.equal(heap.fulls, 3);
    });

    it('has no time budget above high, and backs off only while it frees nothing', () => {
      const limits = { trigger: Infinity, rearm: Infinity, high: 100, max: Infinity };
      for (const [part, check] of [
        ['old', (fulls) => fulls >= 490],
        ['live', (fulls) => fulls <= 10],
      ]) {
        const { heap, limiter } = limited();
        for (let round = 0; round < 1000; round++) {
          limiter.onRequest(50, limits);
          heap[part] += 50;
        }
        assert.ok(check(heap.fulls), `${heap.fulls} for ${part}`);
      }
    });
  });
});
