const { assert, cl, driver, MIB, device, info, has, opened, inChild, itWith, throwsCode } = require('../support');
const { seeded } = require('../support/random');

const SOURCE = `
kernel void mix(global int* to, global const int* from, int delay) {
  int seen = from[get_global_id(0)];
  float waste = seen;
  for (int i = 0; i < delay; i++) waste = waste * 0.5f + 1;
  to[get_global_id(0)] = (to[get_global_id(0)] * 3 + from[get_global_id(0)] + seen + (waste < -1e30f)) & 0xffff;
}`;

describe('streams', () => {
  it(
    'give the results of running random commands on shared arrays and views in order',
    opened(async (gpu) => {
      const [random, { mix }] = [seeded(16), gpu.compileSync(SOURCE).kernels];
      const step = info(cl.DEVICE_MEM_BASE_ADDR_ALIGN) / 32;
      const [LENGTH, makers, checks] = [4 * step, [gpu], []];
      const make = () => {
        const host = Int32Array.from({ length: LENGTH }, () => random.below(1000));
        return { host, device: random.pick(makers).array(host) };
      };
      const arrays = Array.from({ length: 4 }, make);
      const part = ({ host, device }, start, length) => ({
        host: host.subarray(start, start + length),
        device: device.subarray(start, start + length),
      });
      const two = (unit) => {
        const [at, length] = [random.below(4), step];
        const start = () => unit * random.below((LENGTH - length) / unit + 1);
        return [at, (at + 1 + random.below(3)) % 4].map((index) => part(arrays[index], start(), length));
      };
      const expect = (promise, expected) => checks.push(promise.then((actual) => assert.deepEqual(actual, expected)));
      const launch = () => {
        const [to, from] = two(step);
        mix({ global: step, stream: random.pick(makers) }, to.device, from.device, random.pick([0, 0, 2000]));
        to.host.forEach((value, i) => (to.host[i] = (value * 3 + 2 * from.host[i]) & 0xffff));
      };
      const commands = [
        ...[launch, launch, launch],
        ([to, from]) => (to.device.set(from.device), to.host.set(from.host)),
        ([to], value) => (to.device.fill(value), to.host.fill(value)),
        ([to, from]) => (checks.push(to.device.write(from.host.slice())), to.host.set(from.host)),
        ([to, from]) => (to.device.set(from.host), to.host.set(from.host)),
        ([from]) => expect(from.device.read(), from.host.slice()),
        ([from]) =>
          expect(
            from.device.sum(),
            from.host.reduce((a, b) => a + b),
          ),
        ([from]) => random.below(4) || assert.deepEqual(from.device.readSync(), from.host),
        ([to, from], k) => {
          random.pick(makers).map('(x + k) & 0xffff', { x: from.device, k }, { out: to.device });
          to.host.set(from.host.map((x) => (x + k) & 0xffff));
        },
        (_, at) => (arrays[at % 4].device.release(), (arrays[at % 4] = make())),
      ];
      for (let round = 0; round < 1500; round++) {
        if (round >= 20 && random.below(20) === 0) makers.push(gpu.stream());
        if (makers.length > 4) makers.splice(1 + random.below(4), 1)[0].release();
        random.pick(commands)(two(1), random.below(1000));
      }
      await Promise.all(checks);
      for (const { host, device } of arrays) assert.deepEqual(await device.read(), host);
    }),
  );

  /** Runs `body` while a command that reads `weights` is held up on the device's own queue. */
  const besideHeldWork = (body) =>
    opened(async (gpu) => {
      const [{ mix }, early] = [gpu.compileSync(SOURCE).kernels, gpu.stream()];
      gpu.zeros(Int32Array, 4).release();
      const [weights, slow] = [gpu.array(Int32Array.of(1, 2, 3, 4)), gpu.zeros(Int32Array, 4)];
      const gate = cl.createUserEvent(gpu.context);
      cl.enqueueBarrierWithWaitList(gpu.queue, [gate]);
      mix({ global: 4 }, slow, weights, 0);
      await body({ gpu, mix, early, weights });
      const after = early.map('x + 1', { x: slow });
      cl.setUserEventStatus(gate, cl.COMPLETE);
      assert.deepEqual([...(await after.read())], [3, 5, 7, 9]);
    });

  itWith(
    'commands that run in the background',
    "finish a short job that shares a const array with another's unfinished one",
    besideHeldWork(async ({ gpu, mix, early, weights }) => {
      for (const stream of [early, gpu.stream()]) {
        const y = stream.zeros(Int32Array, 4);
        mix({ global: 4, stream }, y, weights, 0);
        assert.deepEqual([...(await y.read())], [2, 4, 6, 8]);
        await stream.finish();
      }
    }),
  );

  itWith(
    ['commands that run in the background', 'long loops', 'a GiB of memory'],
    'are not needed for array and pinned to go round a running kernel',
    opened(async (gpu) => {
      const { spin } = gpu.compileSync(require('../support').SOURCE).kernels;
      const [cell, host] = [gpu.zeros(Float32Array, 1), new Uint8Array(80 * MIB).fill(7)];
      const doomed = gpu.empty(Uint8Array, host.length);
      spin({ global: 1 }, cell, 4e8);
      const end = cl.enqueueMarkerWithWaitList(gpu.queue);
      // This block is back in the pool while a command still has to fill it.
      doomed.fill(9).release();
      cl.flush(gpu.queue);
      const [x, pinned] = [gpu.array(host), gpu.pinned(Uint8Array, 4)];
      assert.ok(cl.getEventInfo(end, cl.EVENT_COMMAND_EXECUTION_STATUS) > cl.COMPLETE);
      assert.deepEqual([...(await x.read(pinned, host.length - 4))], [7, 7, 7, 7]);
    }),
  );

  it(
    'leave their arrays working once released, and say what is wrong',
    opened(async (gpu) => {
      const [stream, { mix }] = [gpu.stream(), gpu.compileSync(SOURCE).kernels];
      const x = stream.zeros(Int32Array, 2).fill(5);
      stream.release();
      stream.release();
      await gpu.finish();
      assert.deepEqual([stream.released, await x.sum()], [true, 10]);
      throwsCode(() => stream.zeros(Int32Array, 1), 'INVALID_COMMAND_QUEUE', /the stream has been released/);
      throwsCode(() => mix({ global: 1, stream }, x, x, 0), 'INVALID_COMMAND_QUEUE', /has been released/);
      assert.throws(() => mix({ global: 1, stream: gpu.queue }, x, x, 0), /stream must be the result of gpu.stream/);
      const foreign = cl.open({ device: device() }).stream();
      throwsCode(() => mix({ global: 1, stream: foreign }, x, x, 0), 'INVALID_CONTEXT', /another context/);
    }),
  );

  it('share the pool, and leave no queue or event behind, released or dropped', () => {
    const { driver } = inChild(async () => {
      const gpu = cl.open({ device: device() });
      for (let round = 0; round < 300; round++) {
        const stream = gpu.stream();
        const x = stream.zeros(Int32Array, 1024);
        await x.read();
        await stream.finish();
        x.release();
        if (round % 2) stream.release();
      }
    });
    assert.ok(driver.count('create', 'mem') <= 2, `${driver.count('create', 'mem')} buffers`);
    assert.ok(driver.peak('queue') < 80 && driver.peak('event') < 80);
  });

  it('cost a program that has none no event and no queue', () => {
    const body = (source) => {
      const gpu = cl.open({ device: device() });
      const [x, y] = [gpu.array(Int32Array.of(1)), gpu.zeros(Int32Array, 1)];
      gpu.compileSync(source).kernels.mix({ global: 1 }, y, x, 0);
      x.set(y);
      const ofTheWrite = has('blocking writes that are known to wait') ? 0 : 1;
      assert.deepEqual(
        [x.readSync()[0], driver.count('create', 'event'), driver.count('create', 'queue')],
        [2, ofTheWrite, 1],
      );
    };
    inChild(body, { data: SOURCE });
  });
});

describe('a profile', () => {
  it(
    'covers the streams, with a track for each',
    opened(async (gpu) => {
      const [{ mix }, stream] = [gpu.compileSync(SOURCE).kernels, gpu.stream()];
      const [x, y] = [gpu.zeros(Int32Array, 4), gpu.zeros(Int32Array, 4)];
      const { rows, trace } = await gpu.profile(() =>
        [gpu, stream].forEach((stream) => mix({ global: 4, stream }, x, y, 0)),
      );
      assert.deepEqual(
        rows.map(({ name, calls }) => [name, calls]),
        [['mix', 2]],
      );
      assert.equal(new Set(trace.traceEvents.filter(({ name }) => name === 'mix').map(({ tid }) => tid)).size, 2);
    }),
  );
});

describe('staged transfers', () => {
  itWith('commands that run in the background', 'keep their order across streams, and show in a profile', () => {
    const body = async () => {
      const gpu = cl.open({ device: device() });
      const [a, b, length] = [gpu.stream(), gpu.stream(), 300_001];
      const [x, y] = [a.zeros(Int32Array, length), b.zeros(Int32Array, length)];
      const { rows } = await gpu.profile(async () => {
        const pending = [];
        for (let round = 0; round < 20; round++) {
          pending.push(x.write(new Int32Array(length).fill(round)));
          y.set(x);
          const check = (host) => assert.ok(host.every((value) => value === round));
          if (round % 5) pending.push(y.read().then(check));
          else check(y.readSync());
        }
        await Promise.all(pending);
      });
      const expected = ['copy', 'read', 'write'].map((verb) => [`${verb} buffer`, 20, 80 * length]);
      assert.deepEqual(rows.map(({ name, calls, bytes }) => [name, calls, bytes]).sort(), expected);
    };
    inChild(body, { env: { OPENCL_NAPI_STAGING: '1' } });
  });
});

describe('a staged transfer that waits behind a kernel', () => {
  itWith('commands that run in the background', "holds up no other stream's", () => {
    const body = async () => {
      const gpu = cl.open({ device: device() });
      const [{ scale }, stream] = [gpu.compileSync(SOURCE).kernels, gpu.stream()];
      const [x, y] = [gpu.array(new Float32Array(MIB).fill(3)), stream.zeros(Float32Array, MIB)];
      process.env.LAYER_HOLD = 'clEnqueueNDRangeKernel';
      scale({ global: MIB }, x, 2);
      const readings = Array.from({ length: 10 }, () => x.read());
      await y.write(new Float32Array(MIB).fill(5));
      assert.equal(y.readSync()[MIB - 1], 5);
      process.env.LAYER_HOLD = '';
      for (const all of await Promise.all(readings)) assert.equal(all[MIB - 1], 6);
    };
    inChild(body, { env: { OPENCL_NAPI_STAGING: '1' } });
  });
});
