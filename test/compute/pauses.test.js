// A held launch never ends by itself, so a call that waited for it would hang, or show in the driver's log.

const { assert, cl, driver, MIB, SOURCE, device, sleep, eventually, inChild, itWith } = require('../support');

const BACKGROUND = 'commands that run in the background';
const IN_HOST = [BACKGROUND, "the host's memory"];

describe('behind a slow kernel, with streams', () => {
  for (const maker of ['the device', 'a stream']) {
    itWith(BACKGROUND, `a loop that releases what it maps on ${maker} takes one block`, () => {
      const body = async (maker) => {
        const gpu = cl.open({ device: device() });
        const stream = { 'the device': gpu, 'a stream': gpu.stream() }[maker];
        const x = stream.zeros(Int32Array, MIB);
        cl.scope(() => void stream.map('x + k', { x, k: 0 }).readSync());
        process.env.LAYER_HOLD = 'clEnqueueNDRangeKernel';
        for (let k = 0; k < 40; k++, await new Promise(setImmediate)) stream.map('x + k', { x, k }).release();
        const last = stream.map('x + k', { x, k: 77 });
        assert.deepEqual([driver.count('create', 'mem'), cl.memoryInfo().pending.bytes], [2, 0]);
        process.env.LAYER_HOLD = '';
        assert.ok((await last.read()).every((value) => value === 77));
      };
      inChild(body, { data: maker });
    });
  }

  for (const manner of ['read', 'readSync']) {
    it(`a ${manner} ends the events before it, although the driver reports no marker's end`, () => {
      const body = async (manner) => {
        const stream = cl.open({ device: device() }).stream();
        process.env.LAYER_LATE_MARKERS = '1';
        for (let k = 0; k < 300; k++) {
          const x = stream.zeros(Int32Array, 4).fill(k);
          assert.equal((await x[manner]())[3], k);
          x.release();
        }
        const held = driver.count('create', 'event') - driver.count('release', 'event');
        process.env.LAYER_LATE_MARKERS = '';
        assert.ok(held < 50, `${held} events are held`);
      };
      inChild(body, { data: manner });
    });
  }

  itWith(BACKGROUND, 'a block that is lent again is used on other queues only after its earlier commands', () => {
    const body = async () => {
      const gpu = cl.open({ device: device() });
      const [busy, other] = [gpu.stream(), gpu.stream()];
      const { scale } = gpu.compileSync(SOURCE).kernels;
      const length = 4096;
      const fives = new Float32Array(length).fill(5);
      const source = other.array(fives);
      const writes = {
        map: (y) => other.map('source', { source }, { out: y }),
        flat: (y) => cl.enqueueWriteBuffer(other.queue, y.buffer, false, 0, 4 * length, fives),
        'sub-buffer': (y) => {
          const part = cl.createSubBuffer(y.buffer, 0, 0, 4 * length);
          cl.enqueueCopyBuffer(other.queue, source.buffer, part, 0, 0, 4 * length);
        },
        staged: (y) => (busy.release(), y.write(fives)),
      };
      for (const [name, write] of Object.entries(writes)) {
        const doomed = busy.zeros(Float32Array, length);
        process.env.LAYER_HOLD = 'clEnqueueNDRangeKernel';
        scale({ global: length, stream: busy }, doomed, 0);
        doomed.release();
        const made = driver.count('create', 'mem');
        const y = busy.empty(Float32Array, length);
        assert.equal(driver.count('create', 'mem'), made);
        // Only the launch that has been given stays held.
        process.env.LAYER_HOLD = 'no more launches';
        const written = write(y);
        await Promise.race([written ?? other.finish(), sleep(100)]);
        process.env.LAYER_HOLD = '';
        await gpu.finish();
        assert.deepEqual(await y.read(), fives, name);
      }
    };
    inChild(body, { env: { OPENCL_NAPI_STAGING: '1' } });
  });

  itWith(BACKGROUND, "one stream's busy block is not lent to another", () => {
    inChild(async () => {
      const gpu = cl.open({ device: device() });
      const [busy, other] = [gpu.stream(), gpu.stream()];
      const x = busy.zeros(Int32Array, 4);
      process.env.LAYER_HOLD = 'clEnqueueNDRangeKernel';
      busy.map('x + 1', { x }).release();
      assert.deepEqual([...(await other.zeros(Int32Array, 4).read())], [0, 0, 0, 0]);
      process.env.LAYER_HOLD = '';
    });
  });

  for (const manner of ['a scope', 'release()']) {
    itWith(BACKGROUND, `${manner} ends a busy stream at once, and its objects go when its work does`, () => {
      const body = async (manner) => {
        const { assertNoLeaks } = require('opencl-napi/testing');
        const gpu = cl.open({ device: device() });
        const { scale } = gpu.compileSync(SOURCE).kernels;
        const x = gpu.array(Float32Array.of(1));
        const request = () => {
          const stream = gpu.stream();
          scale({ global: 1, stream }, x, 2);
          if (manner === 'release()') stream.release();
        };
        process.env.LAYER_HOLD = 'clEnqueueNDRangeKernel';
        for (let round = 0; round < 3; round++) {
          const before = driver.count('call', 'clGetEventInfo');
          assertNoLeaks(() => (manner === 'a scope' ? cl.scope(request) : request()));
          // A wait of 100 ms asks about 80 times.
          const looks = driver.count('call', 'clGetEventInfo') - before;
          assert.ok(looks < 15, `${looks} looks at events`);
        }
        process.env.LAYER_HOLD = '';
        assert.equal(x.readSync()[0], 8);
        await gpu.finish();
        await eventually(() => driver.live('queue') === 1 && driver.live('event') === 0);
        // Exit finds this one still at work.
        cl.scope(request);
      };
      inChild(body, { data: manner, env: { LAYER_CALLS: '1' } });
    });
  }
});

describe("while a kernel fills a CPU device's cores", () => {
  for (const owner of ['the same open()', 'another open()', 'a queue of the flat API']) {
    itWith([...IN_HOST, 'maps that need no wait'], `arrays, pinned ones and streams do not wait for ${owner}`, () => {
      const body = async (owner) => {
        const gpu = cl.open({ device: device() });
        const worker = owner === 'another open()' ? cl.open({ device: device() }) : gpu;
        const { scale } = worker.compileSync(SOURCE).kernels;
        const cell = worker.empty(Float32Array, 1);
        const flat = owner.endsWith('flat API') && cl.createCommandQueue(gpu.context, gpu.device);
        process.env.LAYER_HOLD = 'clEnqueueNDRangeKernel';
        if (flat) {
          cl.setKernelArg(scale.kernel, 0, 'float*', cell.buffer);
          cl.setKernelArg(scale.kernel, 1, 'float', 1);
          cl.enqueueNDRangeKernel(flat, scale.kernel, 1, null, [1]);
        } else scale({ global: 1 }, cell, 1);
        const hosts = [3, MIB / 2 + 1].map((length) => Int32Array.from({ length }, (_, index) => index));
        const sources = hosts.map((host) => host.slice());
        const arrays = sources.map((source) => gpu.array(source));
        sources.forEach((source) => source.fill(-1));
        const pinned = gpu.pinned(Int32Array, MIB).fill(7);
        arrays.push(gpu.stream().array(hosts[1]));
        assert.equal(driver.count('busy', 'wait'), 0);
        process.env.LAYER_HOLD = '';
        assert.deepEqual(await Promise.all(arrays.map((array) => array.read())), [...hosts, hosts[1]]);
        assert.ok(pinned.every((value) => value === 7));
        await arrays[0].read(pinned.subarray(0, 3));
        assert.deepEqual([...pinned.subarray(0, 4)], [0, 1, 2, 7]);
        pinned.release();
        assert.equal(pinned.length, 0);
      };
      inChild(body, { data: owner, env: { LAYER_FULL: '1' } });
    });
  }

  itWith(
    [...IN_HOST, 'maps that need no wait', 'long loops'],
    'pinned memory keeps what it was given meanwhile',
    () => {
      inChild(async () => {
        const gpu = cl.open({ device: device() });
        const { spin } = gpu.compileSync(SOURCE).kernels;
        const units = cl.getDeviceInfo(gpu.device, cl.DEVICE_MAX_COMPUTE_UNITS);
        spin({ global: 2 * units, local: 1 }, gpu.zeros(Float32Array, 1), 1e8);
        const end = cl.enqueueMarkerWithWaitList(gpu.queue);
        cl.flush(gpu.queue);
        await sleep(20);
        const pinned = gpu.pinned(Int32Array, MIB).fill(7);
        gpu.pinned(Int32Array, MIB).release();
        const x = gpu.array(pinned);
        assert.ok(cl.getEventInfo(end, cl.EVENT_COMMAND_EXECUTION_STATUS) > cl.COMPLETE);
        await gpu.finish();
        await eventually(() => cl.memoryInfo().pending.commands === 0);
        assert.ok([pinned, await x.read()].every((host) => host.every((value) => value === 7)));
      });
    },
  );
});

describe('an operation on an idle device', () => {
  itWith([...IN_HOST, 'a GiB of memory'], 'does not wait for its own scratch memory', () => {
    inChild(async () => {
      const gpu = cl.open({ device: device() });
      // The scratch of 256 MiB is then more than may be pending.
      cl.setMemoryLimits({ max: '1g' });
      cl.setCacheLimits({ poolBytes: 0 });
      const [x, k] = [Float32Array, Int32Array].map((type) => gpu.zeros(type, 16 * MIB));
      // The user's operator takes a sort by key, which goes through the values in several parts.
      for (const op of ['sum', { combine: 'a + b', identity: '0' }]) {
        const sumsOf = (inputs) => gpu.reduce(op, 'x', inputs, { by: 'k', length: 8193 });
        await sumsOf({ x: x.subarray(0, MIB), k: k.subarray(0, MIB) }).read();
        process.env.LAYER_HOLD = 'clEnqueueNDRangeKernel';
        const [started, sums] = [performance.now(), sumsOf({ x, k })];
        // A wait for a held launch would have ended only with the library's patience.
        assert.ok(performance.now() - started < 5000);
        process.env.LAYER_HOLD = '';
        assert.equal(await sums.at(0), 0);
      }
    });
  });

  itWith(BACKGROUND, 'does not wait on the spot for a small sum that has not yet run', () => {
    inChild(async () => {
      const gpu = cl.open({ device: device() });
      const x = gpu.array(Float32Array.of(1, 2, 3));
      await x.subarray(1).sum();
      await gpu.finish();
      process.env.LAYER_HOLD = 'clEnqueueNDRangeKernel';
      const sum = x.sum();
      process.env.LAYER_HOLD = '';
      assert.equal(await sum, 6);
    });
  });
});

describe('a host array whose rows are far apart', () => {
  itWith(IN_HOST, 'is gathered about as quickly as its rows can be copied', () => {
    inChild(() => {
      const gpu = cl.open({ device: device() });
      const [n, stride] = [1024, 2056];
      const data = new Float32Array(n * stride).map((_, at) => at);
      const byRows = () => {
        const rows = new Float32Array(n * n);
        for (let row = 0; row < n; row++) rows.set(data.subarray(row * stride, row * stride + n), row * n);
        return gpu.array(rows, [n, n]);
      };
      const byStrides = () => gpu.array({ data, shape: [n, n], stride: [stride, 1] });
      assert.deepEqual(byStrides().readSync(), byRows().readSync());
      const timeOf = (make, started = performance.now()) => (make().release(), performance.now() - started);
      const [least, taken] = [byRows, byStrides].map((make) =>
        Math.min(...Array.from({ length: 20 }, () => timeOf(make))),
      );
      assert.ok(taken < 4 * least, `${taken} ms against ${least}`);
    });
  });
});
