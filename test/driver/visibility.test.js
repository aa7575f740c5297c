// A command's status says nothing about memory: only a wait makes its writes visible. The test layer is as strict as that.

const { assert, cl, MIB, RW, device, rig, upload, eventually, driver, inChild, itWith } = require('../support');

const BACKGROUND = 'commands that run in the background';
const ONE_PLATFORM = { name: 'a single platform', missing: cl.getPlatformIDs().length > 1 };

const strictly = (body, env) => inChild(body, { env: { LAYER_STRICT: '1', ...env } }).driver;

describe('the data of a read', () => {
  it('is there when its promise resolves', () => {
    strictly(async () => {
      const gpu = cl.open({ device: device() });
      const x = gpu.array(Int32Array.of(1, 2, 3));
      assert.deepEqual([...(await x.read())], [1, 2, 3]);
      assert.equal(await x.at(1), 2);
    });
  });

  itWith(['callbacks from the driver', BACKGROUND], 'is there if the callback comes before the status changes', () => {
    strictly(async () => {
      const x = cl.open({ device: device() }).array(Int32Array.of(1, 2, 3));
      process.env.LAYER_LATE_MARKERS = 'reads';
      const values = await x.read();
      process.env.LAYER_LATE_MARKERS = '';
      assert.deepEqual([...values], [1, 2, 3]);
    });
  });

  it('is there when its event has been awaited, called back or polled, or its queue has been awaited', () => {
    strictly(async () => {
      const { context, queue } = rig();
      const x = upload(context, Int32Array.of(7));
      const ways = {
        awaited: (event) => cl.waitForEventsAsync([event]),
        calledBack: (event) => new Promise((resolve) => cl.setEventCallback(event, cl.COMPLETE, resolve)),
        polled: (event) => eventually(() => cl.getEventInfo(event, cl.EVENT_COMMAND_EXECUTION_STATUS) === cl.COMPLETE),
        finished: () => cl.finishAsync(queue),
      };
      for (const [name, wait] of Object.entries(ways)) {
        const host = new Int32Array(1);
        const event = cl.enqueueReadBuffer(queue, x, false, 0, 4, host, null, true);
        cl.flush(queue);
        await wait(event);
        assert.equal(host[0], 7, name);
      }
    });
  });
});

describe("one queue's writes", () => {
  it('race with a second queue that does not wait for them', () => {
    const log = strictly(() => {
      const { context, queue } = rig();
      const x = cl.createBuffer(context, RW, 4);
      cl.enqueueFillBuffer(queue, x, 1, 0, 4);
      cl.enqueueFillBuffer(cl.createCommandQueue(context, device()), x, 2, 0, 4);
    });
    assert.equal(log.count('race', 'mem'), 1);
  });

  it('are waited for before another stream uses their array, although they have ended', () => {
    const log = strictly(async () => {
      const gpu = cl.open({ device: device() });
      const stream = gpu.stream();
      const x = gpu.zeros(Int32Array, 1024);
      await eventually(() => cl.memoryInfo().pending.commands === 0);
      const copy = stream.empty(Int32Array, 1024);
      copy.set(x);
      assert.equal(await copy.at(0), 0);
    });
    assert.equal(log.count('race', 'mem'), 0);
  });

  it('are waited for before the pool lends their memory to another stream', () => {
    const log = strictly(async () => {
      const gpu = cl.open({ device: device() });
      const stream = gpu.stream();
      gpu.zeros(Int32Array, 1024).release();
      await eventually(() => cl.memoryInfo().pending.commands === 0);
      const made = driver.count('create', 'mem');
      stream.zeros(Int32Array, 1024);
      assert.equal(driver.count('create', 'mem'), made);
    });
    assert.equal(log.count('race', 'mem'), 0);
  });
});

describe('a staged transfer', () => {
  const transfers = async () => {
    const gpu = cl.open({ device: device() });
    const x = gpu.zeros(Uint8Array, 32 * MIB);
    for (let round = 1; round <= 4; round++) {
      const host = new Uint8Array(32 * MIB).fill(round);
      await x.fill(0).write(host);
      assert.equal(Buffer.compare(await x.read(), host), 0);
    }
  };
  const queuesThatWrote = (log) =>
    new Set(log.lines.filter(({ verb }) => verb === 'write').map((it) => it.address)).size;

  itWith([BACKGROUND, ONE_PLATFORM], 'starts after a wait, and writes from one queue', () => {
    const env = { OPENCL_NAPI_STAGING: '1', LAYER_PLATFORM_NAME: 'Unknown', OPENCL_NAPI_DEVICE: undefined };
    const log = strictly(transfers, env);
    assert.deepEqual([log.count('race', 'mem'), queuesThatWrote(log)], [0, 1]);
  });

  itWith([BACKGROUND, ONE_PLATFORM], 'writes from a queue for each thread on NVIDIA', () => {
    const env = { OPENCL_NAPI_STAGING: '1', LAYER_PLATFORM_NAME: 'NVIDIA CUDA', OPENCL_NAPI_DEVICE: undefined };
    assert.ok(queuesThatWrote(strictly(transfers, env)) > 1);
  });
});
