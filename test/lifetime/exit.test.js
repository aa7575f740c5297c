const {
  assert,
  cl,
  MIB,
  RW,
  SOURCE,
  platformName,
  rig,
  upload,
  download,
  spinFor,
  readLater,
  makers,
  collect,
  eventually,
  tempFolder,
  inChild,
  itWith,
  driver,
  inWorker,
} = require('../support');

describe('releaseAll', () => {
  it('releases everything in order, returns the counts, and leaves the library working', () => {
    inChild(() => {
      for (let round = 0; round < 2; round++) {
        const parts = rig();
        const all = makers(parts);
        const handles = Object.values(all).flatMap((make) => [make(), make()]);
        const { buffer: mapping } = cl.enqueueMapBuffer(parts.queue, all.mem().retain(), true, cl.MAP_READ, 0, 16);
        const [start, { mapping: mapped, ...held }] = [driver.lines.length, driver.balance];
        const counts = cl.releaseAll();
        assert.deepEqual(Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0)), held);
        assert.deepEqual(driver.assertOrder(start), ['mapping', ...Object.keys(all)]);
        assert.deepEqual([driver.balance, mapped, mapping.byteLength], [{}, 1, 0]);
        assert.ok(handles.every(({ released }) => released));
        assert.ok(Object.values(cl.releaseAll()).every((count) => count === 0));
      }
    });
  });

  it('rejects pending promises', () => {
    inChild(async () => {
      const { context, queue } = rig();
      const gate = cl.createUserEvent(context);
      cl.enqueueBarrierWithWaitList(queue, [gate]);
      const program = cl.createProgramWithSource(context, SOURCE);
      const pending = [cl.waitForEventsAsync([gate]), cl.finishAsync(queue), cl.buildProgramAsync(program)];
      cl.releaseAll();
      assert.deepEqual(driver.balance, {});
      await Promise.all(pending.map((promise) => assert.rejects(promise, /releaseAll/)));
    });
  });

  itWith(
    ['commands that run in the background', 'long loops'],
    'keeps the host memory of work that outlasts the wait, until that ends',
    () => {
      inChild(async () => {
        cl.configure({ exitTimeoutMs: 0 });
        const parts = rig();
        const buffer = upload(parts.context, new Int32Array(4 * MIB).fill(7));
        spinFor(parts, 1500);
        const target = (() => {
          const host = new Int32Array(4 * MIB);
          readLater(parts, buffer, host);
          return new WeakRef(host.buffer);
        })();
        cl.releaseAll();
        await collect();
        assert.ok(target.deref());
        await eventually(() => !target.deref() && driver.live('event') === 0, collect);
      });
    },
  );
});

describe('exit', () => {
  const endings = { natural: 0, 'process.exit': 3, throw: 1, rejection: 1, exitCode: 5 };
  const end = `(ending) => {
    if (ending === 'process.exit') process.exit(3);
    if (ending === 'throw') throw new Error('mine');
    if (ending === 'rejection') Promise.reject(new Error('mine'));
    if (ending === 'exitCode') process.exitCode = 5;
  }`;
  /** Runs `prepare` in a child, and then ends it in the given way. */
  const ended = (ending, prepare, options) =>
    inChild(`(ending) => { globalThis.kept = (${prepare})(); (${end})(ending); }`, {
      data: ending,
      code: endings[ending],
      ...options,
    });

  for (const ending of Object.keys(endings)) {
    it(`releases everything in order on a ${ending} ending, and keeps the exit code`, () => {
      const result = ended(ending, () => {
        const all = makers(rig());
        const handles = Object.values(all).flatMap((make) => [make(), make()]);
        cl.reclaim();
        console.log(JSON.stringify([driver.lines.length, Object.keys(all)]));
        return handles;
      });
      const [start, kinds] = JSON.parse(result.stdout);
      assert.deepEqual(result.driver.assertOrder(start), kinds);
    });
  }

  for (const ending of ['natural', 'process.exit', 'throw']) {
    itWith(
      'commands that run in the background',
      `survives a ${ending} ending during a first launch and a build`,
      () => {
        const prepare = () => {
          const parts = rig();
          spinFor(parts, 100);
          cl.buildProgram(cl.createProgramWithSource(parts.context, SOURCE), null, '-DOTHER', () => {});
          parts.queue.release();
        };
        ended(ending, prepare, { env: { POCL_CACHE_DIR: tempFolder() } });
      },
    );

    it(`survives a ${ending} ending with commands and a callback behind an unset user event`, () => {
      ended(ending, () => {
        const { context, queue } = rig();
        const [gate, buffer] = [cl.createUserEvent(context), cl.createBuffer(context, RW, 4)];
        for (let i = 0; i < 3; i++) cl.enqueueReadBuffer(queue, buffer, false, 0, 4, new Int32Array(1), [gate]);
        cl.setEventCallback(cl.enqueueMarker(queue), cl.COMPLETE, () => {});
        return gate;
      });
    });

    itWith('commands that run in the background', `does not wait past exitTimeoutMs on a ${ending} ending`, () => {
      const prepare = () => {
        cl.configure({ exitTimeoutMs: 20 });
        const parts = rig();
        spinFor(parts, 10_000);
        for (let i = 0; i < 50; i++) cl.enqueueTask(parts.queue, parts.spin);
        readLater(parts, cl.createBuffer(parts.context, RW, MIB), new Uint8Array(MIB));
      };
      // A driver that blocks the release of an object in use is left with it.
      ended(ending, prepare, {
        env: { POCL_CACHE_DIR: tempFolder() },
        balanced: platformName().startsWith('Portable'),
      });
    });
  }

  for (const [manner, code] of Object.entries({ returns: 0, throws: 1, exits: 4 })) {
    it(`runs after the application's exit listeners, when one ${manner}`, () => {
      const body = (manner) => {
        const state = {};
        const listener = () => console.log(download(state.queue, state.buffer, Int32Array)[0]);
        process.on('exit', listener);
        const { context, queue } = rig();
        Object.assign(state, { queue, buffer: upload(context, Int32Array.of(8)) });
        process.on('exit', listener);
        process.on('exit', () => {
          process.exitCode = manner === 'throws' ? 1 : 0;
          if (manner === 'throws') throw new Error('mine');
          if (manner === 'exits') process.exit(4);
        });
      };
      assert.equal(inChild(body, { data: manner, code }).stdout, '8\n8\n');
    });
  }

  it('ends by itself with live objects and finished callbacks', () => {
    const result = inChild(() => {
      globalThis.parts = rig();
      cl.setEventCallback(cl.enqueueMarker(globalThis.parts.queue), cl.COMPLETE, () => console.log('called'));
      cl.setMemObjectDestructorCallback(
        (globalThis.buffer = cl.createBuffer(globalThis.parts.context, RW, 4)),
        () => {},
      );
    });
    assert.equal(result.stdout, 'called\n');
  });
});

describe('workers', () => {
  it("releases a terminated worker's objects in order, and no others", () => {
    inChild(async () => {
      const { once } = require('node:events');
      const mine = rig();
      const before = driver.balance;
      const worker = inWorker(() => {
        const all = makers(rig());
        globalThis.kept = Object.values(all).flatMap((make) => [make(), make()]);
        cl.reclaim();
        require('node:worker_threads').parentPort.postMessage(Object.keys(all));
        for (;;);
      });
      const [kinds] = await once(worker, 'message');
      const start = driver.lines.length;
      await worker.terminate();
      assert.deepEqual(driver.assertOrder(start), kinds);
      assert.deepEqual(driver.balance, before);
      assert.deepEqual(download(mine.queue, upload(mine.context, Int32Array.of(2)), Int32Array), [2]);
    });
  });

  itWith(
    'commands that run in the background',
    'lets the others go on when one of four is terminated mid-kernel',
    () => {
      inChild(async () => {
        const { once } = require('node:events');
        const work = async (doomed) => {
          const { parentPort } = require('node:worker_threads');
          // The kernel outlasts this wait, and its read must still not land in a freed heap.
          cl.configure({ exitTimeoutMs: 0 });
          const parts = rig();
          const [buffer, host] = [upload(parts.context, new Int32Array(MIB).fill(6)), new Int32Array(MIB)];
          spinFor(parts, 300);
          readLater(parts, buffer, host);
          if (doomed) parentPort.postMessage('running');
          await cl.finishAsync(parts.queue);
          parentPort.postMessage(host.at(-1));
        };
        const [victim, ...others] = [true, false, false, false].map((doomed) => inWorker(work, doomed));
        const results = Promise.all(others.map((worker) => once(worker, 'message')));
        const exits = Promise.all(others.map((worker) => once(worker, 'exit')));
        await once(victim, 'message');
        await victim.terminate();
        assert.deepEqual((await results).flat(), [6, 6, 6]);
        await exits;
        assert.deepEqual(driver.balance, {});
        const { context, queue } = rig();
        assert.deepEqual(download(queue, upload(context, Int32Array.of(2)), Int32Array), [2]);
      });
    },
  );

  it("releases a busy worker's objects when the main thread exits", () => {
    const body = () => {
      const worker = inWorker(() => {
        const { context, queue } = rig();
        require('node:worker_threads').parentPort.postMessage('ready');
        for (;;) cl.enqueueMapBuffer(queue, cl.createBuffer(context, RW, 64), true, cl.MAP_READ, 0, 64);
      });
      worker.on('message', () => setTimeout(() => process.exit(2), 20));
    };
    inChild(body, { code: 2 });
  });
});
