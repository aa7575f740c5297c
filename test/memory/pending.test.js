// Memory that has been released but is not yet free, and the waits that keep it bounded.

const {
  assert,
  cl,
  MIB,
  RW,
  SOURCE,
  device,
  has,
  rig,
  upload,
  stall,
  collect,
  eventually,
  inChild,
  itWith,
  driver,
} = require('../support');

const BACKGROUND = 'commands that run in the background';
// A card's driver makes the program's own release wait, and copies ordinary memory inside the call.
const IN_HOST = [BACKGROUND, "the host's memory"];

describe('pending memory', () => {
  itWith(
    [...IN_HOST, 'buffers that are freed within their release'],
    'is reported until the commands that use it end',
    () => {
      inChild(async () => {
        const parts = rig();
        const { context, queue } = parts;
        const [used, unused] = [0, 1].map(() => cl.createBuffer(context, RW, 2 * MIB));
        const before = cl.memoryInfo().process.bytes;
        const letGo = stall(parts);
        const part = cl.createSubBuffer(used, 0, 0, MIB);
        cl.enqueueWriteBuffer(queue, part, false, 0, MIB, new Uint8Array(MIB));
        [part, used, unused].forEach((handle) => handle.release());
        for (const { pending, allocated, process } of [cl.memoryInfo(), cl.memoryInfo(device())]) {
          assert.deepEqual(pending, { bytes: 3 * MIB, buffers: 2, commands: 2 });
          assert.deepEqual([allocated.bytes, process.bytes], [4, before + 4 - 2 * MIB]);
        }
        assert.equal(driver.bytes, 2 * MIB + 4);
        letGo();
        await eventually(() => cl.memoryInfo().pending.commands === 0);
        assert.deepEqual(cl.memoryInfo().pending, { bytes: 0, buffers: 0, commands: 0 });
      });
    },
  );

  for (const manner of ['released', 'scoped', 'dropped', 'SVM']) {
    for (const max of [undefined, 128]) {
      const title = `stays bounded in a loop that never waits: ${manner}${max ? `, under a max of ${max} MiB` : ''}`;
      itWith(manner === 'SVM' ? [...IN_HOST, 'SVM'] : IN_HOST, title, () => {
        const body = ({ manner, max }) => {
          if (max) cl.setMemoryLimits({ max: max * MIB });
          const { context, queue, spin } = rig();
          const data = new Uint8Array(8 * MIB);
          const once = () => {
            const memory = manner === 'SVM' ? cl.SVMAlloc(context, RW, 8 * MIB) : upload(context, data);
            cl.setKernelArg(spin, 0, 'float*', memory);
            cl.setKernelArg(spin, 1, 'uint', 4_000_000);
            cl.enqueueNDRangeKernel(queue, spin, 1, null, [1]);
            if (manner === 'released' || manner === 'SVM') memory.release();
          };
          for (let i = 0; i < (max ? 60 : 150); i++) manner === 'scoped' ? cl.scope(once) : once();
        };
        const peak = inChild(body, { data: { manner, max } }).driver.peak('bytes');
        const allowance = max ? max * MIB : require('node:os').totalmem() / 128 + 64 * MIB;
        assert.ok(peak <= allowance, `peaked at ${peak / MIB} MiB`);
      });
    }
  }

  for (const layer of ['flat', 'compute']) {
    itWith(IN_HOST, `bounds the host arrays of ${layer} writes that nobody waits for`, () => {
      const body = (layer) => {
        cl.setMemoryLimits({ max: '256m' });
        const gpu = cl.open({ device: device() });
        const [x, { spin }] = [gpu.empty(Float32Array, MIB), gpu.compileSync(SOURCE).kernels];
        let most = 0;
        for (let i = 0; i < 150; i++) {
          spin({ global: 1 }, x, 4_000_000);
          if (layer === 'flat')
            cl.enqueueWriteBuffer(gpu.queue, x.buffer, false, 0, 4 * MIB, new Float32Array(MIB).fill(1));
          else x.write(new Float32Array(MIB).fill(1));
          most = Math.max(most, process.memoryUsage().arrayBuffers);
        }
        assert.ok(most <= 320 * MIB, `${most / MIB} MiB`);
      };
      inChild(body, { data: layer });
    });
  }

  itWith(IN_HOST, 'bounds the launches that nobody waits for, and runs them all', () => {
    const body = () => {
      const gpu = cl.open({ device: device() });
      const source = 'kernel void count(volatile global int* n) { for (int i = 0; i < 4000; i++) n[1] = i; n[0]++; }';
      const [{ count }, n] = [gpu.compileSync(source).kernels, gpu.zeros(Int32Array, 2)];
      const burst = (launches) => Array.from({ length: launches }, () => count({ global: 1 }, n)).length;
      burst(1);
      n.readSync();
      const before = process.memoryUsage.rss();
      let most = 0;
      for (let i = 0; i < 300; i++) most = Math.max(most, burst(1000) && process.memoryUsage.rss() - before);
      assert.ok(cl.memoryInfo().pending.commands <= 34_000 && most <= 128 * MIB, `grew by ${most / MIB} MiB`);
      assert.equal(n.readSync()[0], 300_001);
    };
    // llvmpipe takes half a millisecond for each launch.
    inChild(body, { timeout: 600_000 });
  }).timeout(0);

  itWith(IN_HOST, 'never waits for a user event, however much is behind it', () => {
    inChild(() => {
      const { context, queue } = rig();
      const [gate, cell] = [cl.createUserEvent(context), cl.createBuffer(context, RW, 4)];
      cl.enqueueMarkerWithWaitList(queue, [gate]);
      for (let i = 0; i < 40_000; i++) cl.enqueueFillBuffer(queue, cell, i, 0, 4);
      for (let i = 0; i < 20; i++)
        cl.scope(() => cl.enqueueFillBuffer(queue, cl.createBuffer(context, RW, 64 * MIB), 0, 0, 4));
      assert.deepEqual(cl.memoryInfo().pending, { bytes: 1280 * MIB, buffers: 20, commands: 40_021 });
      cl.setUserEventStatus(gate, cl.COMPLETE);
    });
  });

  itWith(IN_HOST, 'gives up on work that only the program can bring to an end', () => {
    inChild(() => {
      cl.setMemoryLimits({ max: '800m' });
      const parts = rig();
      const letGo = stall(parts);
      for (let i = 0; i < 20; i++) {
        cl.scope(() => cl.enqueueFillBuffer(parts.queue, cl.createBuffer(parts.context, RW, 10 * MIB), 0, 0, 4));
      }
      assert.equal(cl.memoryInfo().pending.bytes, 200 * MIB);
      letGo();
    });
  });
});

describe("the library's own releases on a card", () => {
  for (const manner of ['release()', 'a scope', 'a sweep', 'a finalizer', 'an eviction']) {
    itWith(IN_HOST, `are put off while a kernel runs, and then made: ${manner}`, () => {
      const body = async (manner) => {
        cl.setCacheLimits({ poolBytes: manner === 'an eviction' ? 4 * MIB : 0 });
        const gpu = cl.open({ device: device() });
        const [cell, { spin }] = [gpu.zeros(Float32Array, 1), gpu.compileSync(SOURCE).kernels];
        const make = () => gpu.empty(Uint8Array, 4 * MIB);
        if (manner === 'an eviction') make().release();
        process.env.LAYER_HOLD = 'clEnqueueNDRangeKernel';
        spin({ global: 1 }, cell, 0);
        if (manner === 'release()') make().release();
        if (manner === 'a scope') cl.scope(() => void make());
        if (manner === 'a sweep') ((() => void make())(), cl.reclaim());
        if (manner === 'a finalizer') ((() => void make())(), await collect());
        if (manner === 'an eviction') cl.setCacheLimits({ poolBytes: 0 });
        assert.deepEqual([driver.count('busy', 'release'), cl.memoryInfo().pending.bytes], [0, 4 * MIB]);
        process.env.LAYER_HOLD = '';
        await eventually(() => driver.bytes === 4);
        assert.deepEqual([cl.memoryInfo().pending.bytes, cell.released, gpu.released], [0, false, false]);
      };
      inChild(body, { data: manner, env: { LAYER_CARD: 8192 * MIB } });
    });
  }

  itWith(IN_HOST, "leave the program's own release immediate", () => {
    const body = () => {
      const parts = rig();
      const letGo = stall(parts);
      cl.createBuffer(parts.context, RW, 4).release();
      assert.equal(driver.count('busy', 'release'), 1);
      letGo();
    };
    inChild(body, { env: { LAYER_CARD: 8192 * MIB } });
  });
});

// A wait shows as the driver being asked for an event's status over and over: about 80 times in 100 ms.
describe('beside a slow kernel', () => {
  const env = { LAYER_CALLS: '1' };

  for (const manner of ['failing', 'releasing', 'releaseAll']) {
    itWith(BACKGROUND, `${manner} waits once for 100 user events`, () => {
      const body = async (manner) => {
        cl.configure({ exitTimeoutMs: 0 });
        const parts = rig();
        const queues = Array.from({ length: 2 }, () => cl.createCommandQueue(parts.context, device()));
        const letGo = stall(parts);
        const gates = Array.from({ length: 100 }, () => cl.createUserEvent(parts.context));
        gates.forEach((gate, index) => cl.enqueueBarrierWithWaitList(queues[index % 2], [gate]));
        const calls = await driver.callsDuring(() => {
          if (manner === 'releaseAll') cl.releaseAll();
          else for (const gate of gates) manner === 'failing' ? cl.setUserEventStatus(gate, -1) : gate.release();
        });
        assert.ok(calls < 3000, `${calls} calls`);
        letGo();
        cl.configure({ exitTimeoutMs: 5000 });
      };
      inChild(body, { data: manner, env });
    });
  }

  itWith(BACKGROUND, "finalizers do not wait, for user events or for the adapter's queues", () => {
    const body = async () => {
      const adapter = require('opencl-napi/node-opencl');
      const parts = rig();
      const other = cl.createCommandQueue(parts.context, device());
      const letGo = stall(parts);
      const running = cl.enqueueMarker(parts.queue);
      const behind = (() => {
        for (let i = 0; i < 20; i++) adapter.getEventInfo(running, adapter.EVENT_COMMAND_QUEUE);
        return Array.from({ length: 10 }, () =>
          cl.enqueueMarkerWithWaitList(other, [cl.createUserEvent(parts.context)]),
        );
      })();
      const start = driver.lines.length;
      require('node:v8').setFlagsFromString('--expose-gc');
      require('node:vm').runInNewContext('gc')();
      await new Promise(setImmediate);
      await new Promise(setImmediate);
      assert.ok(driver.lines.length - start < 80, `${driver.lines.length - start} calls`);
      await eventually(
        () => behind.every((event) => cl.getEventInfo(event, cl.EVENT_COMMAND_EXECUTION_STATUS) < 0),
        collect,
      );
      letGo();
    };
    inChild(body, { env });
  });
});

describe('at scale', () => {
  const env = { LAYER_CALLS: '1' };

  it("starts a queue's commands before a scope waits for them, beside an unset user event", () => {
    const body = async () => {
      let start;
      const gate = cl.scope(() => {
        const context = cl.createContext(null, [device()]);
        const [gate, cell] = [cl.createUserEvent(context), cl.createBuffer(context, RW, 4)];
        start = driver.lines.length;
        cl.enqueueFillBuffer(cl.createCommandQueue(context, device()), cell, 1, 0, 4);
        return gate;
      });
      const calls = driver.lines.slice(start).map(({ kind }) => kind);
      assert.ok(calls.includes('clFlush') && calls.indexOf('clFlush') < calls.indexOf('clGetEventInfo'));
      cl.setUserEventStatus(gate, cl.COMPLETE);
    };
    inChild(body, { env });
  });

  it('collects unset user events that only their callbacks refer to, and calls those back', () => {
    inChild(async () => {
      const context = cl.createContext(null, [device()]);
      const [count, heard] = [has('user events by the thousand') ? 30_000 : 300, []];
      const listen = (event, status) => heard.push(event.released && status < 0);
      // A function of its own, so that no register of this one still holds the last event.
      (() => {
        for (let i = 0; i < count; i++) cl.setEventCallback(cl.createUserEvent(context), cl.COMPLETE, listen);
      })();
      cl.reclaim();
      await eventually(() => heard.length === count);
      assert.deepEqual([driver.live('event'), heard.every(Boolean), context.released], [0, true, false]);
    });
  });

  it('keeps a user event for its callback once it has been set', () => {
    inChild(async () => {
      const context = cl.createContext(null, [device()]);
      const called = new Promise((resolve) => {
        const event = cl.createUserEvent(context);
        cl.setEventCallback(event, cl.COMPLETE, resolve);
        cl.setUserEventStatus(event, cl.COMPLETE);
      });
      cl.reclaim();
      assert.equal((await called).released, false);
    });
  });

  for (const work of [
    'mapping behind a user event',
    'awaiting beside lent buffers',
    "blocking beside another context's backlog",
  ]) {
    const needs = work.startsWith('mapping') ? [IN_HOST, 'unmaps ahead of their maps'].flat() : IN_HOST;
    itWith(needs, `asks the driver ten times as much for ten times the ${work}`, () => {
      const body = async (work) => {
        const run = async (n) => {
          const [{ context, queue }, other] = [rig(), rig()];
          const [gate, buffer] = [cl.createUserEvent(context), cl.createBuffer(context, RW, 64)];
          const times = (action) => Array.from({ length: n }, action);
          const letGo = work.startsWith('blocking') && stall(other);
          const target = cl.createBuffer(other.context, RW, 4);
          if (letGo) times(() => cl.enqueueWriteBuffer(other.queue, target, false, 0, 4, new Int32Array(1)));
          if (work.startsWith('awaiting'))
            times(() => cl.createBuffer(context, cl.MEM_USE_HOST_PTR, 4, new Int32Array(1)));
          // An await takes fewer calls if the work is over already, which would be left to chance.
          const awaitUnfinishedWork = () => {
            const start = cl.createUserEvent(context);
            const finished = cl.waitForEventsAsync([cl.enqueueMarkerWithWaitList(queue, [start])]);
            cl.setUserEventStatus(start, cl.COMPLETE);
            return finished;
          };
          const calls = await driver.callsDuring(async () => {
            for (let i = 0; i < n; i++) {
              if (work.startsWith('awaiting')) await awaitUnfinishedWork();
              else if (letGo) cl.enqueueReadBuffer(queue, buffer, true, 0, 4, new Int32Array(1));
              else
                cl.enqueueUnmapMemObject(
                  queue,
                  buffer,
                  cl.enqueueMapBuffer(queue, buffer, false, cl.MAP_READ, 0, 64, [gate]).buffer,
                );
            }
          });
          if (letGo) letGo();
          cl.setUserEventStatus(gate, cl.COMPLETE);
          return calls;
        };
        const [few, many] = [await cl.scope(() => run(100)), await cl.scope(() => run(1000))];
        assert.ok(many <= 13 * few, `${few} calls, then ${many}`);
      };
      inChild(body, { data: work, env });
    });
  }

  itWith(
    'builds that run in the background',
    'cancels the builds that have not begun when their device is released',
    () => {
      const body = async () => {
        const gpu = cl.open({ device: device() });
        process.env.LAYER_HOLD = 'clBuildProgram';
        const builds = Array.from({ length: 2000 }, (_, i) => gpu.compile(`kernel void k${i}(global int* x) {}`));
        gpu.release();
        process.env.LAYER_HOLD = '';
        const outcomes = await Promise.allSettled(builds);
        assert.ok(
          outcomes.every(({ reason }) =>
            /^compile: CL_INVALID_CONTEXT: the device has been released/.test(reason.message),
          ),
        );
        assert.ok(driver.count('call', 'clBuildProgram') <= 4);
      };
      inChild(body, { env });
    },
  );
});
