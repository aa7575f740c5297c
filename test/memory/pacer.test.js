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
  let Pacer, Limiter, patrol;
  before(async () => {
    [{ Pacer }, { Limiter }, patrol] = await Promise.all(['pacer', 'limiter', 'patrol'].map(loadPure));
  });

  const loop = { count: 1000, size: always(64 * MIB), lifetime: always(1), msEach: 30 };

  it('keeps objects of like lifetimes within five times its live set and 128 MiB, with next to no full collections', () => {
    const property = fc.property(
      workloads.filter(({ shape }) => shape !== 'mostly brief'),
      (workload) => {
        const world = new Simulator(Pacer, workload);
        const live = world.run(workload.start());
        assert.ok(
          world.peak <= 5 * live + 128 * MIB,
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

  it("holds three buffers for such a loop, whenever one of V8's own young collections comes between", () => {
    for (let at = 0; at < 40; at++) {
      const world = new Simulator(Pacer);
      world.run({ ...loop, scavengesAt: [at, 2 * at + 50, 3 * at + 100] });
      assert.ok(world.peakMib <= 3 * 64, `${world.peakMib} MiB for a collection at ${at}`);
    }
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

  it('does not let large arrays, live or dropped, excuse the contexts that have been promoted', () => {
    for (const [keptMib, droppedMib, yields] of [
      [0, 2048, false],
      [8192, 0, false],
      [8192, 2048, true],
    ]) {
      const simulator = new Simulator(Pacer, { fullMs: yields ? 60 : 4 });
      simulator.create(keptMib * MIB);
      for (let round = 0; round < 200; round++) {
        const context = Object.assign(simulator.create(0, 24 * MIB), { age: Infinity });
        simulator.create(droppedMib * MIB).isLive = context.isLive = false;
        simulator.pass(200, yields);
        const contexts = simulator.handles.filter(({ overhead }) => overhead === context.overhead).length;
        assert.ok(contexts <= 16, `${contexts} contexts beside ${keptMib} and ${droppedMib} MiB`);
      }
    }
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

  describe('on patrol', () => {
    const [SECOND, HOUR] = [1000, 3_600_000];
    const looks = ({ counts }) => counts.forced + counts.marked;

    function patrolled(settings) {
      const world = new Simulator(Pacer, settings);
      world.startPatrol(patrol);
      return world;
    }

    it('leaves three buffers to a loop whose variable keeps the last, though each look promotes one', () => {
      for (const msEach of [5, 300, 1000, 3000, 7000]) {
        const world = patrolled();
        for (let last = {}; world.time < 300 * SECOND; world.idleUntil(world.time + msEach)) {
          [last.isLive, last] = [false, world.create(64 * MIB)];
          world.wake();
        }
        assert.ok(looks(world) >= 25 && world.peakMib <= 3 * 64, `${world.peakMib} MiB at ${msEach} ms a round`);
      }
    });

    /** What a program does now and then, beside holding what it will drop. */
    const TRICKLES = {
      'plain JavaScript': () => {},
      'released results': (world) => world.release(world.create(4096)),
      'dropped results': (world) => (world.create(4096).isLive = false),
      'dropped arrays': (world) => (world.create(8 * MIB).isLive = false),
      'a growing cache': (world) => world.create(MIB),
    };

    const lives = fc.record({
      fullMs: fc.constantFrom(4, 15, 60, 526),
      youngEndsMarking: fc.boolean(),
      scavengeEveryMs: fc.constantFrom(100, 5000, Infinity),
      trickle: fc.constantFrom(...Object.keys(TRICKLES)),
      everyMs: fc.constantFrom(300, 1000, 2500, 7000, 60_000, Infinity),
      held: fc.array(
        fc.record({ mib: fc.integer({ min: 1, max: 800 }), madeAt: fc.nat(300 * SECOND), age: fc.nat(600 * SECOND) }),
        { minLength: 1, maxLength: 6 },
      ),
    });

    it('frees what is dropped in the stated time, at any age and beside any trickle, and never stops a slow heap', () => {
      const property = fc.property(lives, (life) => {
        const world = patrolled(life);
        // The manual's bound, less the 4 s that a buffer may then stay in a pool.
        const bound = 16 * SECOND + 400 * Math.max(0, ((life.fullMs - 2) * 1e6) / MIB - 25);
        const held = life.held.map((it) => ({ ...it }));
        const events = held.flatMap((it) => [
          [it.madeAt, () => (it.handle = world.create(it.mib * MIB))],
          [it.madeAt + it.age, () => ([it.handle.isLive, it.droppedAt] = [false, world.time])],
        ]);
        const end = Math.max(...events.map(([time]) => time)) + bound + SECOND;
        for (let time = life.everyMs; time < end; time += life.everyMs) {
          events.push([time, () => TRICKLES[life.trickle](world)]);
        }
        for (const [time, action] of events.sort(([a], [b]) => a - b)) {
          world.idleUntil(time);
          world.wake();
          action();
          // The manual's exception: a drop during a marking may go unseen until the program next runs.
          if (!world.isLooking) continue;
          while (world.isLooking) world.idleUntil(world.time + 100);
          world.wake();
        }
        world.idleUntil(end);
        for (const { handle, droppedAt } of held) {
          assert.ok(handle.freedAt - droppedAt <= bound, `freed after ${handle.freedAt - droppedAt} ms`);
        }
        assert.ok(life.fullMs <= 20 || world.counts.forced === 0);
      });
      fc.assert(property, RUNS);
    });

    it('looks for at most 1% of the time, however often a program stops with more than it had', () => {
      for (const fullMs of [4, 15, 60, 526]) {
        const world = patrolled({ fullMs });
        for (let time = 0; time < HOUR; time += 2500) {
          world.idleUntil(time);
          world.wake();
          world.create(MIB);
        }
        // Marking takes three times as long as a pause would, on all threads together.
        const spent = world.pausedMs + 3 * fullMs * world.counts.marked;
        assert.ok(looks(world) >= 10 && spent <= 0.01 * world.time, `${spent} ms in ${looks(world)} looks`);
      }
    });

    it('finds old garbage soon after a burst: at once on a small heap, and by marking on a slow one', () => {
      for (const [fullMs, forced, marked] of [
        [4, 1, 0],
        [500, 0, 1],
      ]) {
        const world = patrolled({ fullMs, scavengeEveryMs: 0 });
        const handle = world.create(20 * MIB);
        world.pass(1, true);
        world.pass(1, true);
        handle.isLive = false;
        world.idleUntil(3 * SECOND);
        assert.deepEqual([world.bytes, world.counts.forced, world.counts.marked], [0, forced, marked]);
      }
    });

    it('looks five times at most in a day in which the program does not run', () => {
      for (const fullMs of [4, 526]) {
        const world = patrolled({ fullMs });
        world.create(800 * MIB);
        world.idleUntil(24 * HOUR);
        assert.ok(looks(world) <= 5, `${looks(world)} looks`);
      }
    });

    it('never looks at a program that holds next to nothing', () => {
      const world = patrolled();
      world.create(MIB / 2);
      for (let time = 0; time < HOUR; time += 2500) {
        world.idleUntil(time);
        world.wake();
        TRICKLES['released results'](world);
      }
      assert.deepEqual(world.counts, { young: 0, forced: 0, marked: 0 });
    });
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
