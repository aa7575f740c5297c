// An OpenCL library that refuses to call back, as Wine's does.

const { assert, cl, MIB, RW, device, rig, upload, stall, sleep, collect, eventually } = require('../support');
const { has, inChild, itWith, driver } = require('../support');

const BACKGROUND = 'commands that run in the background';
const refusing = (name) => ({ env: { LAYER_FAIL: `${name} 0 1000000 ${cl.INVALID_OPERATION}` } });

describe('without clSetEventCallback', () => {
  itWith(BACKGROUND, 'an await ends without waiting for the 100 ms timer', () => {
    const body = async () => {
      const [parts, delays] = [rig(), []];
      for (let round = 0; round < 9; round++) {
        const letGo = stall(parts);
        const finished = cl.finishAsync(parts.queue);
        await sleep(5);
        const start = performance.now();
        letGo();
        await finished;
        delays.push(performance.now() - start);
      }
      assert.equal(driver.count('fail', 'clSetEventCallback'), has('callbacks from the driver') ? 9 : 0);
      assert.ok(delays.toSorted((a, b) => a - b)[4] < 40, String(delays));
    };
    inChild(body, refusing('clSetEventCallback'));
  });

  itWith(BACKGROUND, 'each of many callbacks runs once, and only when its command has ended', () => {
    const body = async () => {
      const { context, queue } = rig();
      const [buffer, gate, heard] = [upload(context, Int32Array.of(0)), cl.createUserEvent(context), []];
      const events = Array.from({ length: 500 }, (_, i) => cl.enqueueFillBuffer(queue, buffer, i, 0, 4, [gate], true));
      [gate, ...events].forEach((event, index) => cl.setEventCallback(event, cl.COMPLETE, () => heard.push(index)));
      await sleep(150);
      assert.deepEqual(heard, []);
      cl.setUserEventStatus(gate, cl.COMPLETE);
      await eventually(() => heard.length > events.length);
      assert.deepEqual(
        heard.toSorted((a, b) => a - b),
        [...Array(501).keys()],
      );
    };
    inChild(body, refusing('clSetEventCallback'));
  });

  it('the compute layer reads its results', () => {
    const body = async () => {
      const gpu = cl.open({ device: device() });
      const { kernels } = await gpu.compile('kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }');
      const x = gpu.array(Int32Array.of(1, 2, 3));
      kernels.twice({ global: 3 }, x);
      assert.deepEqual([...(await x.read())], [2, 4, 6]);
    };
    inChild(body, refusing('clSetEventCallback'));
  });
});

describe('without clSetMemObjectDestructorCallback', () => {
  itWith(BACKGROUND, "a released buffer's array outlives a command that is merely slow", () => {
    const body = async () => {
      const parts = rig();
      const letGo = stall(parts);
      const array = (() => {
        const host = new Int32Array(MIB);
        const lent = cl.createBuffer(parts.context, RW | cl.MEM_USE_HOST_PTR, host.byteLength, host);
        cl.enqueueFillBuffer(parts.queue, lent, 1, 0, host.byteLength);
        lent.release();
        return new WeakRef(host.buffer);
      })();
      await sleep(150);
      await collect();
      assert.ok(array.deref());
      letGo();
      await eventually(() => !array.deref(), collect);
    };
    inChild(body, refusing('clSetMemObjectDestructorCallback'));
  });
});
