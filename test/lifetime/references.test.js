const { inspect } = require('node:util');
const {
  assert,
  cl,
  MIB,
  RW,
  device,
  info,
  rig,
  upload,
  download,
  makers,
  collect,
  eventually,
  throwsCode,
  inChild,
  itWith,
  scoped,
  driver,
  inWorker,
} = require('../support');

describe('references, as the driver sees them', () => {
  it('turns n retains and n + 1 releases into exactly those calls, for each kind', () => {
    inChild(() => {
      const names = { mem: 'MemObject', queue: 'CommandQueue' };
      for (const [kind, make] of Object.entries(makers(rig()))) {
        if (kind === 'svm') continue;
        const name = names[kind] ?? kind[0].toUpperCase() + kind.slice(1);
        const handle = make();
        assert.equal(handle.kind, kind);
        for (const retain of [() => cl[`retain${name}`](handle), () => assert.equal(handle.retain(), handle)]) {
          assert.deepEqual(driver.during(retain), [`retain ${kind}`]);
        }
        for (const release of [
          () => cl[`release${name}`](handle),
          () => handle.release(),
          () => handle[Symbol.dispose](),
        ]) {
          assert.equal(handle.released, false);
          assert.deepEqual(driver.during(release), [`release ${kind}`]);
        }
        assert.equal(handle.released, true);
      }
    });
  });

  it('keeps a dead handle from the driver, also when its address is used again', () => {
    inChild(() => {
      const codes = { mem: 'MEM_OBJECT', queue: 'COMMAND_QUEUE', svm: 'VALUE' };
      for (const [kind, make] of Object.entries(makers(rig()))) {
        const dead = make();
        dead.label = 'the old one';
        dead.release();
        const successor = make();
        const calls = driver.during(() => {
          for (const use of [() => dead.release(), () => dead.retain(), () => cl.nativeHandle(dead)]) {
            throwsCode(use, `INVALID_${codes[kind] ?? kind.toUpperCase()}`, /"the old one" has been released/);
          }
          dead[Symbol.dispose]();
        });
        assert.deepEqual(calls, []);
        assert.equal(successor.released, false);
      }
    });
  });

  it(
    'refuses handles of the wrong kind and forged ones',
    scoped(({ context, queue }) => {
      const real = cl.createBuffer(context, RW, 16);
      const forged = [
        queue,
        {},
        null,
        7,
        { ...real },
        Object.create(real),
        new Proxy(real, {}),
        new real.constructor('mem'),
      ];
      for (const value of forged)
        throwsCode(() => cl.releaseMemObject(value), 'INVALID_MEM_OBJECT', /must be a mem handle/);
      assert.equal(cl.getMemObjectInfo(real, cl.MEM_REFERENCE_COUNT), 1);
    }),
  );

  it('does not count platforms and root devices', () => {
    const result = inChild(() => {
      cl.createContext(null, [device()]);
      for (const immortal of [device(), info(cl.DEVICE_PLATFORM)]) {
        immortal.retain().release();
        immortal.release();
        cl.releaseAll();
        assert.equal(immortal.released, false);
      }
      assert.equal(cl.getDeviceIDs(info(cl.DEVICE_PLATFORM))[0], device());
    });
    assert.ok(result.driver.lines.every(({ kind }) => kind === 'context'));
  });

  it('releases all that a forgotten handle owns when it is collected', () => {
    inChild(async () => {
      const kept = rig();
      const before = driver.balance;
      (() => Object.values(makers(kept)).forEach((make) => void make().retain()))();
      assert.notDeepEqual(driver.balance, before);
      await eventually(() => JSON.stringify(driver.balance) === JSON.stringify(before), collect);
      assert.equal(kept.context.released, false);
    });
  });

  it('makes one release of a handle that is released, collected, and then meets releaseAll', () => {
    const result = inChild(async () => {
      cl.createBuffer(cl.createContext(null, [device()]), RW, 16).release();
      await collect();
      cl.reclaim();
      cl.releaseAll();
    });
    assert.equal(result.driver.count('release', 'mem'), 1);
  });

  it('lends the result of a query: a thousand of them change no count', () => {
    inChild(async () => {
      const { context, queue } = rig();
      const before = [driver.lines.length, cl.getContextInfo(context, cl.CONTEXT_REFERENCE_COUNT)];
      for (let i = 0; i < 1000; i++) assert.equal(cl.getCommandQueueInfo(queue, cl.QUEUE_CONTEXT), context);
      assert.deepEqual([driver.lines.length, cl.getContextInfo(context, cl.CONTEXT_REFERENCE_COUNT)], before);
      await collect();
      assert.deepEqual(
        [driver.live('context'), download(queue, upload(context, Int32Array.of(4)), Int32Array)],
        [1, [4]],
      );
    });
  });

  it('gives a new handle for a parent that was released or dropped', () => {
    inChild(async () => {
      const released = cl.createContext(null, [device()]);
      const queues = [
        cl.createCommandQueue(released, device()),
        (() => cl.createCommandQueue(cl.createContext(null, [device()]), device()))(),
      ];
      released.release();
      await collect();
      for (const queue of queues) {
        const context = cl.getCommandQueueInfo(queue, cl.QUEUE_CONTEXT);
        assert.notEqual(context, released);
        assert.equal(cl.getCommandQueueInfo(queue, cl.QUEUE_CONTEXT), context);
        assert.deepEqual(download(queue, upload(context, Int32Array.of(4)), Int32Array), [4]);
      }
      assert.equal(released.released, true);
    });
  });

  it(
    "answers for an event's queue after that was released",
    scoped(({ context }) => {
      const queue = cl.createCommandQueue(context, device());
      const event = cl.enqueueMarkerWithWaitList(queue);
      cl.finish(queue);
      queue.release();
      const again = cl.getEventInfo(event, cl.EVENT_COMMAND_QUEUE);
      assert.deepEqual(download(again, upload(context, Int32Array.of(4)), Int32Array), [4]);
      again.release();
    }),
  );

  itWith(
    'parents that outlive their last release',
    'releases a parent at once, and lists the child that holds it',
    () => {
      inChild(() => {
        const context = cl.createContext(null, [device()]);
        context.label = 'parent';
        const child = cl.createBuffer(context, RW, 64);
        assert.deepEqual(
          driver.during(() => context.release()),
          ['release context'],
        );
        const [parent, buffer] = cl.liveObjects();
        assert.deepEqual(parent, {
          id: parent.id,
          kind: 'context',
          references: 0,
          bytes: 0,
          label: 'parent',
          stack: undefined,
          heldBy: [buffer.id],
        });
        assert.deepEqual([buffer.kind, buffer.references, buffer.bytes], ['mem', 1, 64]);
        child.release();
        assert.deepEqual(cl.liveObjects(), []);
      });
    },
  );

  it('keeps a temporary kernel argument until it is replaced', () => {
    inChild(async () => {
      const { context, queue, add } = rig();
      const sum = upload(context, Int32Array.of(1, 2));
      (() => cl.setKernelArg(add, 0, 'int*', upload(context, Int32Array.of(10, 20))))();
      cl.setKernelArg(add, 1, 'int*', sum);
      await collect();
      cl.reclaim();
      assert.equal(driver.live('mem'), 2);
      cl.enqueueNDRangeKernel(queue, add, 1, null, [2]);
      assert.deepEqual(download(queue, sum, Int32Array), [11, 22]);
      cl.setKernelArg(add, 0, 'int*', sum);
      assert.equal(driver.live('mem'), 1);
    });
  });

  it(
    'refuses to launch with an argument that was released or never set',
    scoped(({ context, queue, scale }) => {
      const buffer = cl.createBuffer(context, RW, 16);
      cl.setKernelArg(scale, 0, 'float*', buffer);
      throwsCode(() => cl.enqueueTask(queue, scale), 'INVALID_KERNEL_ARGS', /argument 1 .* is not set/);
      cl.setKernelArg(scale, 1, 'float', 2);
      buffer.release();
      cl.createBuffer(context, RW, 16);
      throwsCode(() => cl.enqueueTask(queue, scale), 'INVALID_MEM_OBJECT', /argument 0 has been released/);
    }),
  );

  it(
    'refuses to mix contexts',
    scoped(({ queue, scale }) => {
      const other = cl.createContext(null, [device()]);
      const stranger = cl.createBuffer(other, RW, 16);
      stranger.label = 'stranger';
      throwsCode(() => cl.setKernelArg(scale, 0, 'float*', stranger), 'INVALID_CONTEXT', /"stranger"/);
      throwsCode(() => cl.enqueueFillBuffer(queue, stranger, 0, 0, 16), 'INVALID_CONTEXT');
      throwsCode(() => cl.enqueueMarkerWithWaitList(queue, [cl.createUserEvent(other)]), 'INVALID_CONTEXT');
    }),
  );

  it(
    'shows a handle with its kind, label, size and state',
    scoped(({ context }) => {
      const buffer = cl.createBuffer(context, RW, 16);
      buffer.label = 'weights';
      assert.match(inspect(buffer), /^\[OpenCL mem "weights" #\d+, 16 bytes\]$/);
      buffer.release();
      assert.match(inspect(buffer), /^\[OpenCL mem "weights" #\d+, released\]$/);
      assert.throws(() => (buffer.label = 5), TypeError);
    }),
  );

  it('counts in referenceCounts() what the layer counts', () => {
    inChild(async () => {
      const parts = rig();
      for (const [kind, make] of Object.entries(makers(parts))) if (kind !== 'svm') make().retain().release();
      const gpu = cl.open({ device: device() });
      for (let i = 0; i < 3; i++) await cl.scope(() => gpu.zeros(Int32Array, 64).read());
      cl.enqueueWriteBuffer(
        parts.queue,
        cl.createBuffer(parts.context, RW, 4),
        false,
        0,
        4,
        new Int32Array(1),
        null,
        true,
      ).release();
      for (const step of [() => {}, cl.reclaim, cl.releaseAll]) {
        step();
        for (const [kind, counts] of Object.entries(cl.referenceCounts())) {
          const [created, retained, released] = ['create', 'retain', 'release'].map((verb) => driver.count(verb, kind));
          assert.deepEqual(counts, { created, retained, released, live: driver.live(kind) }, kind);
        }
      }
    });
  });

  it('grows by under 20 MiB over a million creates and releases in one loop', () => {
    const body = () => {
      const context = cl.createContext(null, [device()]);
      const loop = (count) => {
        for (let i = 0; i < count; i++) cl.createBuffer(context, RW, 64).release();
        return process.memoryUsage.rss();
      };
      const before = loop(1000);
      const growth = loop(1_000_000) - before;
      assert.ok(growth < 20 * MIB, `grew by ${growth / MIB} MiB`);
    };
    inChild(body, { env: { OPENCL_LAYERS: undefined }, balanced: false });
  });

  it('passes objects to foreign code and back', () => {
    inChild(() => {
      const { context, queue } = rig();
      const buffer = upload(context, Int32Array.of(3));
      const address = cl.nativeHandle(buffer);
      assert.equal(address.toString(16), driver.lines.findLast(({ kind }) => kind === 'mem').address);
      assert.deepEqual(
        driver.during(() => assert.equal(cl.fromNativeHandle('mem', address), buffer)),
        ['retain mem'],
      );
      buffer.release();
      assert.deepEqual(download(queue, buffer, Int32Array), [3]);
      assert.throws(() => cl.fromNativeHandle('mem', 0n), RangeError);
      assert.throws(() => cl.fromNativeHandle('buffer', address), TypeError);
    });
  });

  it("wraps another thread's objects, with their parents", () => {
    inChild(async () => {
      const { context, queue } = rig();
      const buffer = upload(context, Int32Array.of(0));
      const worker = inWorker((address) => {
        const shared = cl.fromNativeHandle('mem', address);
        const own = cl.createCommandQueue(cl.getMemObjectInfo(shared, cl.MEM_CONTEXT), device());
        cl.enqueueWriteBuffer(own, shared, true, 0, 4, Int32Array.of(9));
      }, cl.nativeHandle(buffer));
      assert.deepEqual(await require('node:events').once(worker, 'exit'), [0]);
      assert.deepEqual(download(queue, buffer, Int32Array), [9]);
    });
  });

  describe("with release: 'atExit'", () => {
    it('kills the handle but makes no release before releaseAll', () => {
      inChild(() => {
        cl.configure({ release: 'atExit' });
        const parts = rig();
        for (const make of Object.values(makers(parts))) make().retain().retain().release();
        const buffer = cl.createBuffer(parts.context, RW, MIB);
        const { inUse, allocated } = cl.memoryInfo();
        buffer.release();
        throwsCode(() => buffer.retain(), 'INVALID_MEM_OBJECT');
        assert.equal(cl.memoryInfo().inUse.bytes, inUse.bytes - MIB);
        assert.deepEqual(cl.memoryInfo().allocated, allocated);
        cl.reclaim();
        const start = driver.lines.length;
        assert.ok(driver.lines.every(({ verb }) => verb !== 'release'));
        cl.releaseAll();
        driver.assertOrder(start);
        assert.deepEqual([driver.balance, cl.memoryInfo().allocated.bytes], [{}, 0]);
      });
    });

    it('collects nothing by itself, and names the mode when memory runs out', () => {
      inChild(() => {
        cl.configure({ release: 'atExit' });
        cl.setMemoryLimits({ max: '100m' });
        const context = cl.createContext(null, [device()]);
        cl.createBuffer(context, RW, 64 * MIB).release();
        throwsCode(() => cl.createBuffer(context, RW, 64 * MIB), 'MEM_OBJECT_ALLOCATION_FAILURE', /atExit/);
        assert.equal(cl.memoryInfo().collections, 0);
      });
    });
  });

  it('checks the settings, and changes none if one is wrong', () => {
    const before = cl.configure();
    assert.throws(() => cl.configure({ exitTimeoutMs: 1, release: 'later' }), /'immediate' or 'atExit'/);
    assert.throws(() => cl.configure({ autocollect: false }), /has no "autocollect"/);
    assert.throws(() => cl.configure({ exitTimeoutMs: -1 }), RangeError);
    assert.throws(() => cl.configure({ trace: 'report.txt' }), /\.html or \.json/);
    assert.deepEqual(cl.configure(), before);
  });
});
