// Programs whose objects overlap in time, beside heaps that are slow to collect.

const { assert, cl, MIB, RW, device, sleep, fillHeap, eventually, inChild, itWith, driver } = require('../support');
const { collectNow } = require('../support');

const LARGE = ['a GiB of memory', "the host's memory"];
const UNTOUCHED = [
  ...LARGE,
  'buffers that cost nothing until they are used',
  'buffers that are freed within their release',
];
/** A marking can last for the whole of a test on a busy machine, so a child makes no more than this meanwhile. */
const MOST_MARKED_MIB = 512;

/** Checks a child's peak at the driver. The child prints its full collections, and any MiB that it made while V8 marked. */
function assertBounded(body, data, liveMib) {
  const { driver, stdout } = inChild(body, { data });
  const peak = driver.peak('bytes') / MIB;
  const [fullCollections, markedMib = 0] = stdout.split(' ').map(Number);
  assert.ok(markedMib <= MOST_MARKED_MIB, `${markedMib} MiB were made during the marking`);
  assert.ok(peak <= 5 * liveMib + 128 + markedMib, `peaked at ${peak} MiB for ${liveMib} live and ${markedMib} marked`);
  assert.ok(fullCollections <= 3, `${fullCollections} full collections`);
}

describe('a program that drops objects of some lifetime', () => {
  for (const [handlers, mib, heap] of [
    [8, 16, 500],
    [1, 64, 100],
    [64, 1, 100],
    [3, 40, 0],
  ]) {
    itWith(LARGE, `stays bounded with ${handlers} handlers of ${mib} MiB beside a heap of ${heap}`, () => {
      const body = async ({ handlers, mib, heap }) => {
        fillHeap(heap);
        const gpu = cl.open({ device: device() });
        const handle = async (number) => {
          const x = gpu.empty(Int32Array, (mib * MIB) / 4).fill(number, 0, 1);
          await sleep(20);
          assert.equal((await x.read(new Int32Array(1), 0))[0], number);
        };
        const client = async () => {
          for (let number = 0; number < 60; number++) await handle(number);
        };
        await Promise.all(Array.from({ length: handlers }, client));
        console.log(cl.memoryInfo().fullCollections);
      };
      assertBounded(body, { handlers, mib, heap }, handlers * mib);
    });
  }

  for (const marksAt of [5, 12, 200]) {
    itWith(LARGE, `grows only by what it makes meanwhile when V8 marks the heap at request ${marksAt}`, () => {
      const body = async ({ marksAt, mostMarked }) => {
        const { PerformanceObserver, constants } = require('node:perf_hooks');
        fillHeap(200);
        const [gpu, starts, collections] = [cl.open({ device: device() }), [], []];
        new PerformanceObserver((list) => collections.push(...list.getEntries())).observe({ type: 'gc' });
        const handle = async () => {
          // V8 starts marking when much memory outside its heap is allocated.
          if (starts.push(performance.now()) === marksAt) globalThis.outside = new ArrayBuffer(512 * MIB);
          const x = gpu.empty(Int32Array, 4 * MIB).fill(7, 0, 1);
          await sleep(20);
          assert.equal((await x.read(new Int32Array(1), 0))[0], 7);
        };
        const isFull = ({ detail }) => detail.kind === constants.NODE_PERFORMANCE_GC_MAJOR;
        const end = () => collections.find((it) => isFull(it) && it.startTime >= starts[marksAt - 1]);
        const client = async () => {
          while (starts.length < 480) {
            if (starts.length === marksAt - 1 + mostMarked && !end()) await eventually(end);
            await handle();
          }
        };
        await Promise.all(Array.from({ length: 8 }, client));
        const meanwhile = starts.slice(marksAt - 1).filter((start) => start < end().startTime).length;
        console.log(cl.memoryInfo().fullCollections, 16 * meanwhile);
      };
      assertBounded(body, { marksAt, mostMarked: MOST_MARKED_MIB / 16 }, 8 * 16);
    });
  }

  itWith(
    [...LARGE, 'buffers that are freed within their release'],
    'stays bounded with a ring of four buffers beside a heap of 300 MiB',
    () => {
      const body = () => {
        fillHeap(300);
        const [context, ring] = [cl.createContext(null, [device()]), []];
        for (let i = 0; i < 2000; i++) ring[i % 4] = cl.createBuffer(context, RW, 16 * MIB);
        console.log(cl.memoryInfo().fullCollections);
      };
      assertBounded(body, undefined, 4 * 16);
    },
  );

  for (const [count, heap] of [
    [3, 0],
    [3, 100],
    [2, 100],
  ]) {
    itWith(UNTOUCHED, `stays bounded with ${count} buffers in each round, beside a heap of ${heap} MiB`, () => {
      const body = ({ count, heap }) => {
        fillHeap(heap);
        // Ends any marking that filling the heap has begun. The bound leaves out what is made during one.
        collectNow();
        const context = cl.createContext(null, [device()]);
        for (let round = 0; round < 200; round++) {
          assert.equal(Array.from({ length: count }, () => cl.createBuffer(context, RW, 64 * MIB)).length, count);
        }
        console.log(cl.memoryInfo().fullCollections);
      };
      assertBounded(body, { count, heap }, count * 64);
    });
  }

  itWith(UNTOUCHED, "frees what V8's own full collection has found, in a loop that lets no finalizer run", () => {
    inChild(() => {
      fillHeap(100);
      const context = cl.createContext(null, [device()]);
      const churn = () => {
        for (let i = 0; i < 100; i++) cl.createBuffer(context, RW, 16 * MIB);
      };
      (() => (globalThis.held = cl.createBuffer(context, RW, 100 * MIB)))();
      churn();
      globalThis.held = undefined;
      collectNow();
      churn();
      assert.ok(driver.bytes < 100 * MIB, `${driver.bytes / MIB} MiB`);
      assert.equal(cl.memoryInfo().fullCollections, 0);
    });
  });

  itWith(UNTOUCHED, 'starts no marking in a loop, which would keep all that the loop made', () => {
    inChild(async () => {
      fillHeap(300);
      collectNow();
      const context = cl.createContext(null, [device()]);
      // A marking never follows the start, or another, by less than it would take.
      await sleep(500);
      globalThis.ballast = undefined;
      globalThis.kept = Array.from({ length: 128 }, () => cl.createBuffer(context, RW, 16 * MIB));
      for (const until = performance.now() + 1000; performance.now() < until;) globalThis.litter = new Array(100);
      assert.ok(require('node:v8').getHeapStatistics().used_heap_size > 300 * MIB, 'the ballast was collected');
    });
  });

  itWith(UNTOUCHED, "does not take what V8's own full collection promotes in a loop for a long life", () => {
    const body = () => {
      fillHeap(100);
      collectNow();
      const context = cl.createContext(null, [device()]);
      for (let round = 0; round < 100; round++) {
        const make = (_, index) => {
          if (round === 50 && index === 1) collectNow();
          return cl.createBuffer(context, RW, 64 * MIB);
        };
        assert.equal(Array.from({ length: 2 }, make).length, 2);
      }
      console.log(cl.memoryInfo().fullCollections);
    };
    assertBounded(body, undefined, 2 * 64);
  });

  itWith(LARGE, 'has V8 mark the heap for handles that its own collections promote, and is never stopped', () => {
    const { driver } = inChild(async () => {
      fillHeap(100);
      const gpu = cl.open({ device: device() });
      const handle = async () => {
        const x = gpu.empty(Uint8Array, 8 * MIB);
        await sleep(1);
        for (let i = 0; i < 600; i++) globalThis.litter = new Array(10_000).fill(i);
        assert.equal(x.released, false);
      };
      for (let number = 0; number < 400; number++) await handle();
      assert.equal(cl.memoryInfo().fullCollections, 0);
    });
    assert.ok(driver.peak('bytes') <= 1536 * MIB, `peaked at ${driver.peak('bytes') / MIB} MiB of 3200`);
  });
});

describe('a quiet program with a large heap', () => {
  it('gets its dropped memory back to the driver, young or old, with no forced collection', () => {
    inChild(async () => {
      fillHeap(500);
      const gpu = cl.open({ device: device() });
      const held = [gpu.zeros(Uint8Array, 20 * MIB)];
      // Enough garbage for V8 to promote the array that is held.
      for (let i = 0; i < 2000; i++) globalThis.litter = new Array(10_000).fill(i);
      held.push(gpu.zeros(Uint8Array, 20 * MIB));
      await gpu.finish();
      held.length = 0;
      await eventually(
        () => driver.bytes === 0,
        () => sleep(200),
      );
      assert.deepEqual([cl.memoryInfo().fullCollections, gpu.released], [0, false]);
    });
  });

  it('is not stopped while it awaits a user event, and still finds one that was dropped', () => {
    inChild(async () => {
      fillHeap(200);
      const context = cl.createContext(null, [device()]);
      const queue = cl.createCommandQueue(context, device());
      const marker = (() => cl.enqueueMarkerWithWaitList(queue, [cl.createUserEvent(context)]))();
      await assert.rejects(cl.waitForEventsAsync([marker]), { code: 'CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST' });
      const gate = cl.createUserEvent(context);
      setTimeout(() => cl.setUserEventStatus(gate, cl.COMPLETE), 2000);
      await cl.waitForEventsAsync([gate]);
      assert.equal(cl.memoryInfo().fullCollections, 0);
    });
  });

  it('gives back the pools of devices that it leaves idle', () => {
    inChild(async () => {
      const open = Array.from({ length: 3 }, () => cl.open({ device: device() }));
      for (const gpu of open) gpu.empty(Uint8Array, 8 * MIB).release();
      assert.equal(driver.bytes, 24 * MIB);
      await eventually(
        () => driver.bytes === 0,
        () => sleep(200),
      );
      assert.ok(open.every((gpu) => !gpu.released));
    });
  });
});

describe('on a card', () => {
  const body = (poolBytes) => {
    if (poolBytes) cl.setCacheLimits({ poolBytes });
    const gpu = cl.open({ device: device() });
    const step = (x) => (assert.equal(x.released, false), gpu.empty(Uint8Array, 16 * MIB));
    let x = gpu.empty(Uint8Array, 16 * MIB);
    for (let i = 0; i < 3000; i++) x = step(x);
    const { collections, fullCollections } = cl.memoryInfo();
    console.log(JSON.stringify({ collections, fullCollections }));
  };
  const env = { LAYER_CARD: 32_000 * MIB };

  itWith(LARGE, 'a chain of temporaries is collected seldom, from a pool that holds 2% of the card', () => {
    const { driver, stdout } = inChild(body, { env });
    const { collections, fullCollections } = JSON.parse(stdout);
    assert.ok(collections <= 150 && fullCollections <= 1, stdout);
    assert.ok(driver.count('create', 'mem') <= 100 && driver.peak('bytes') <= (640 + 3 * 16) * MIB);
  });

  itWith(LARGE, 'a pool size that the program has chosen still holds', () => {
    const { driver } = inChild(body, { env, data: 64 * MIB });
    assert.ok(driver.count('create', 'mem') > 2000);
  });
});
