// Drives the pure policy with a fake clock and a fake heap.

const fs = require('node:fs');
const path = require('node:path');
const { assert, MIB, ROOT } = require('./support');

describe('the pressure policy, on a fake clock', () => {
  let policy;
  before(async () => {
    const source = fs.readFileSync(path.join(ROOT, 'build/lib/memory/policy.js'), 'utf8');
    policy = await import(`data:text/javascript,${encodeURIComponent(source)}`);
  });

  function setUp(fullMs) {
    const heap = { time: 0, live: 0, young: 0, old: 0, fulls: 0, youngs: 0 };
    const world = {
      now: () => heap.time,
      weight: () => heap.live + heap.young + heap.old,
      guessFullMs: () => fullMs,
      collect(full) {
        heap.time += full ? fullMs : 0.1;
        heap[full ? 'fulls' : 'youngs']++;
        if (heap.marking && !full) return false;
        heap.young = 0;
        if (full) [heap.old, heap.marking] = [0, false];
        return true;
      },
    };
    const pacer = new policy.Pacer(world);
    return { heap, pacer, limiter: new policy.Limiter(world, pacer, world.weight) };
  }

  /** Adds 64 MiB to one part of the heap, again and again, and returns the most that the part held. */
  function grow({ heap, pacer }, part, rounds, msEach) {
    let peak = 0;
    for (let round = 0; round < rounds; round++) {
      heap.time += msEach;
      peak = Math.max(peak, (heap[part] += 64 * MIB));
      pacer.onGrowth(64 * MIB);
    }
    return peak / MIB;
  }

  it('needs no full collection for garbage that dies young', () => {
    const state = setUp(200);
    assert.deepEqual([grow(state, 'young', 1000, 30), state.heap.fulls], [64, 0]);
  });

  it('runs one full collection when V8 is marking and young ones find nothing', () => {
    const state = setUp(200);
    state.heap.marking = true;
    assert.deepEqual([grow(state, 'young', 100, 30), state.heap.fulls], [64, 1]);
  });

  it('finds promoted garbage at once when full collections are cheap', () => {
    assert.equal(grow(setUp(4), 'old', 1000, 0), 128);
  });

  it('spreads slow full collections out, but still bounds promoted garbage', () => {
    const state = setUp(200);
    assert.ok(grow(state, 'old', 1000, 30) <= 3300);
    assert.ok(state.heap.fulls * 200 <= 0.15 * state.heap.time);
  });

  it('spends little on a live set that only grows', () => {
    const state = setUp(4);
    grow(state, 'live', 1000, 20);
    assert.ok(state.heap.fulls <= 10, `${state.heap.fulls}`);
    const { ceiling, delayMs } = state.pacer.onGrowth(64 * MIB);
    assert.ok(ceiling > 2 * state.heap.live && delayMs >= 9);
  });

  it('fires the trigger once, and again only after falling below it', () => {
    const { heap, limiter } = setUp(4);
    const limits = { trigger: 100, high: Infinity, max: Infinity };
    const fullsAfter = (live) => {
      heap.live = live;
      limiter.onRequest(10, limits);
      return heap.fulls;
    };
    assert.deepEqual([90, 95, 150, 500, 50, 95].map(fullsAfter), [0, 1, 1, 1, 1, 2]);
    assert.deepEqual(limiter.thresholds(limits), [Infinity, 100]);
  });

  it('stops paying for a trigger that is crossed again and again for nothing', () => {
    const { heap, limiter } = setUp(4);
    heap.live = 95;
    for (let round = 0; round < 1000; round++) limiter.onRequest(10, { trigger: 100, high: Infinity, max: Infinity });
    assert.equal(heap.fulls, 3);
  });

  it('has no time budget above high, and backs off only while it frees nothing', () => {
    const limits = { trigger: Infinity, high: 100, max: Infinity };
    for (const [part, check] of [
      ['old', (fulls) => fulls >= 490],
      ['live', (fulls) => fulls <= 10],
    ]) {
      const { heap, limiter } = setUp(1000);
      for (let round = 0; round < 1000; round++) {
        limiter.onRequest(50, limits);
        heap[part] += 50;
      }
      assert.ok(check(heap.fulls), `${heap.fulls} for ${part}`);
    }
  });
});
