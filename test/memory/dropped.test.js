// What a program drops comes back in the stated time. The children run side by side, and only their parent watches the
// driver, since a child that did so would never be idle.

const { once } = require('node:events');
const {
  assert,
  cl,
  MIB,
  RW,
  device,
  rig,
  sleep,
  fillHeap,
  eventually,
  inChild,
  startChild,
  itWith,
  driver,
} = require('../support');

const NEEDS = ['a GiB of memory', "the host's memory"];
const SECOND = 1000;

/** Holds some memory for `age` seconds, or for good, and ends with a report when its parent says so. */
async function program({ flat, mib, age, trickle, heap = 0 }) {
  fillHeap(heap);
  const gpu = cl.open({ device: device() });
  const small = gpu.zeros(Float32Array, 16);
  const make = (bytes) => (flat ? cl.createBuffer(gpu.context, RW, bytes) : gpu.zeros(Uint8Array, bytes));
  const held = Array.from({ length: Math.ceil(mib / 16) }, () => make(Math.min(mib, 16) * MIB));
  await gpu.finish();

  const gate = trickle === 'an awaited user event' && cl.createUserEvent(gpu.context);
  const opened = gate && cl.waitForEventsAsync([gate]);
  const trickles = {
    sums: () => setInterval(() => small.sum(), 500),
    'rare arrays': () => setInterval(() => gpu.zeros(Float32Array, 16).release(), 2500),
    'dropped buffers': () => setInterval(() => make(256), 100),
    'a heartbeat': () => setInterval(() => {}, 1000),
    'long stretches of work': () =>
      setInterval(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100), 1),
  };
  const timer = trickles[trickle]?.();
  const ending = require('node:events').once(process, 'message');
  if (age !== undefined) {
    await sleep(1000 * age);
    held.length = 0;
  }
  process.send('ready');
  await ending;
  clearInterval(timer);
  if (gate) cl.setUserEventStatus(gate, cl.COMPLETE);
  await opened;
  assert.ok([small, ...held].every((it) => !it.released));
  process.send(cl.memoryInfo().fullCollections, () => process.disconnect());
}

/** Runs the program, and `watch` from the moment of its drop. Returns how many full collections were forced. */
async function run(settings, watch) {
  const { child, driver, ended } = startChild(program, settings);
  const message = async () => (await Promise.race([once(child, 'message'), ended]))[0];
  await message();
  try {
    await watch(driver);
  } finally {
    child.send('end');
  }
  const [fullCollections] = await Promise.all([message(), ended]);
  return fullCollections;
}

async function comesBack(settings, seconds) {
  return run(settings, async (driver) => {
    const deadline = Date.now() + seconds * SECOND;
    assert.ok(driver.peak('bytes') >= settings.mib * MIB);
    while (driver.bytes >= MIB / 2) {
      assert.ok(Date.now() < deadline, `${driver.bytes / MIB} MiB are still at the driver`);
      await sleep(200);
    }
  });
}

describe('a program that has stopped growing', () => {
  const bodies = [];
  let results;

  /** The first of these that runs starts them all, a moment apart. */
  function sideBySide(title, body) {
    const index = bodies.push(body) - 1;
    itWith(NEEDS, title, () => {
      results ??= bodies.map((body, index) => sleep(600 * index).then(body));
      for (const result of results) result.catch(() => {});
      return results[index];
    });
  }
  after(() => Promise.allSettled(results ?? []));

  sideBySide('gets memory back in the stated time beside a heap of 100 MiB, and is never stopped for it', async () => {
    const fullCollections = await comesBack({ mib: 64, age: 10, heap: 100, trickle: 'sums' }, 20 + 0.4 * (115 - 25));
    assert.equal(fullCollections, 0);
  });

  for (const trickle of [undefined, 'an awaited user event']) {
    sideBySide(
      `is not collected again and again while it runs no JavaScript, beside ${trickle ?? 'nothing'}`,
      async () => {
        // Looks that never grew rare would make six, and ten with those that the wait for a user event hurries.
        // V8's own collection of an idle heap wakes the event loop once, which earns two more than the usual three.
        const fullCollections = await run({ mib: 64, trickle }, () => sleep(64 * SECOND));
        assert.ok(fullCollections <= (trickle ? 8 : 5), `${fullCollections} full collections`);
      },
    );
  }

  sideBySide('is not collected again and again while it holds next to nothing', async () => {
    const fullCollections = await run({ mib: 0, trickle: 'rare arrays' }, () => sleep(45 * SECOND));
    assert.ok(fullCollections <= 1, `${fullCollections} full collections`);
  });

  for (const settings of [
    { mib: 64, age: 38 },
    { mib: 1, age: 30, flat: true },
    { mib: 64, age: 30, trickle: 'long stretches of work' },
    { mib: 64, age: 30, trickle: 'a heartbeat' },
    { mib: 320, age: 15 },
    { mib: 320, age: 15, trickle: 'sums' },
    { mib: 1, age: 7, trickle: 'rare arrays' },
    { mib: 64, age: 15, trickle: 'dropped buffers', flat: true },
  ]) {
    const { mib, age, flat, trickle = 'no other work' } = settings;
    const what = `${mib} MiB of ${flat ? 'buffers' : 'arrays'}`;
    sideBySide(`gets back within 20 s ${what} that were ${age} s old, beside ${trickle}`, () =>
      comesBack(settings, 20),
    );
  }
});

describe('memory that the program has released', () => {
  for (const heap of [0, 100]) {
    itWith(NEEDS, `stays bounded in the pools of dropped devices, beside a heap of ${heap} MiB`, () => {
      const body = async (heap) => {
        fillHeap(heap);
        const handle = async () => {
          const gpu = cl.open({ device: device() });
          const x = gpu.empty(Uint8Array, 16 * MIB);
          await sleep(5);
          x.release();
        };
        const big = async () => {
          const gpu = cl.open({ device: device() });
          const arrays = Array.from({ length: 4 }, () => gpu.empty(Uint8Array, 16 * MIB));
          await sleep(5);
          for (const x of arrays) x.release();
        };
        for (let round = 0; round < 30; round++) await Promise.all([handle(), handle(), handle(), handle()]);
        for (let round = 0; round < 60; round++) await big();
      };
      const peak = inChild(body, { data: heap }).driver.peak('bytes') / MIB;
      assert.ok(peak <= 5 * 64 + 128, `peaked at ${peak} MiB`);
    });
  }

  const glibc = { name: 'glibc', missing: !process.report.getReport().header.glibcVersionRuntime };
  for (const manner of ['at reclaim()', 'once the program is quiet']) {
    itWith([...NEEDS, glibc, 'buffers that are freed within their release'], `leaves the process ${manner}`, () => {
      const body = async (manner) => {
        const { context, queue } = rig();
        const filled = (bytes) => {
          const buffer = cl.createBuffer(context, RW, bytes);
          cl.enqueueFillBuffer(queue, buffer, 1, 0, bytes);
          cl.finish(queue);
          return buffer;
        };
        // Once glibc has unmapped a block, it takes smaller ones from its heap, and the last keeps that from shrinking.
        filled(16 * MIB).release();
        const before = process.memoryUsage.rss();
        const growth = () => (process.memoryUsage.rss() - before) / MIB;
        const buffers = Array.from({ length: 100 }, () => filled(4 * MIB));
        assert.ok(growth() > 350, `grew by ${growth()} MiB`);
        for (const buffer of buffers.slice(0, -1)) buffer.release();
        if (manner === 'at reclaim()') cl.reclaim();
        else await eventually(() => growth() < 64);
        assert.ok(growth() < 64 && driver.bytes === 4 * MIB, `${growth()} MiB are kept`);
        buffers.at(-1).release();
      };
      inChild(body, { data: manner });
    });
  }
});
