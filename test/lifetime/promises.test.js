const {
  assert,
  cl,
  RW,
  SOURCE,
  device,
  rig,
  upload,
  spinFor,
  sleep,
  has,
  delivered,
  collect,
  eventually,
  throwsCode,
  inChild,
  itWith,
  scoped,
  driver,
} = require('../support');

const BACKGROUND = 'commands that run in the background';

describe('promises and callbacks', () => {
  it('runs each of 10,000 callbacks once, though their handles were dropped', () => {
    inChild(async () => {
      const { context, queue } = rig();
      const [buffer, runs] = [cl.createBuffer(context, RW, 4), new Array(10_000).fill(0)];
      const count = (event, status, index) => (runs[index] += Number(event.kind === 'event' && status === cl.COMPLETE));
      runs.forEach((_, index) =>
        cl.setEventCallback(cl.enqueueFillBuffer(queue, buffer, index, 0, 4, null, true), cl.COMPLETE, count, index),
      );
      await eventually(() => driver.live('event') === 0, collect);
      assert.ok(runs.every((times) => times === 1));
    });
  });

  it(
    'settles with no flush from the program',
    scoped(async ({ context, queue }) => {
      const [buffer, host] = [upload(context, Int32Array.of(1, 2)), new Int32Array(2)];
      const read = (index) =>
        cl.enqueueReadBuffer(queue, buffer, false, 4 * index, 4, host.subarray(index), null, true);
      assert.equal(await cl.waitForEventsAsync([read(0)]), undefined);
      assert.equal(host[0], 1);
      read(1);
      await cl.finishAsync(queue);
      assert.equal(host[1], 2);
    }),
  );

  it(
    'rejects, and calls back with a negative status, when a user event fails',
    scoped(async ({ context, queue }) => {
      const [gate, heard] = [cl.createUserEvent(context), []];
      const fill = cl.enqueueFillBuffer(queue, cl.createBuffer(context, RW, 4), 1, 0, 4, [gate], true);
      for (const event of [gate, fill])
        cl.setEventCallback(event, cl.COMPLETE, (same, status) => heard.push(same === event && status < 0));
      const [waited, finished] = [cl.waitForEventsAsync([fill]), cl.finishAsync(queue)];
      cl.setUserEventStatus(gate, -5);
      const code = 'CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST';
      await Promise.all([
        assert.rejects(waited, { code, call: 'waitForEventsAsync' }),
        has('failures that spread along a queue') ? assert.rejects(finished, { code, call: 'finishAsync' }) : finished,
      ]);
      await assert.rejects(cl.waitForEventsAsync([gate]), /-5/);
      await delivered(context);
      assert.deepEqual(heard, [true, true]);
    }),
  );

  it('rejects, and does not throw, for a wrong argument', async () => {
    for (const call of [
      'waitForEventsAsync',
      'finishAsync',
      'buildProgramAsync',
      'compileProgramAsync',
      'linkProgramAsync',
    ]) {
      await assert.rejects(cl[call](), new RegExp(call));
    }
  });

  it(
    'settles after its event and queue have been released',
    scoped(async ({ context, queue }) => {
      const gate = cl.createUserEvent(context);
      const marker = cl.enqueueMarkerWithWaitList(queue, [gate]);
      const waited = cl.waitForEventsAsync([marker]);
      marker.release();
      queue.release();
      cl.setUserEventStatus(gate, cl.COMPLETE);
      assert.equal(await waited, undefined);
    }),
  );

  itWith(BACKGROUND, 'lets timers fire during a long kernel and a build', () => {
    const body = async () => {
      const parts = rig();
      const program = cl.createProgramWithSource(parts.context, SOURCE);
      // The layer holds each of these calls up until the timer has fired.
      for (const [call, start] of Object.entries({
        clEnqueueNDRangeKernel: () => cl.waitForEventsAsync([spinFor(parts, 1)]),
        clBuildProgram: () => cl.buildProgramAsync(program),
      })) {
        process.env.LAYER_HOLD = call;
        const pending = start();
        assert.equal(await Promise.race([pending, sleep(0).then(() => 'timer')]), 'timer');
        process.env.LAYER_HOLD = '';
        await pending;
      }
    };
    inChild(body);
  });

  it("keeps the process alive while pending, without polling hard or taking libuv's threads", () => {
    const body = async () => {
      const context = cl.createContext(null, [device()]);
      const gate = cl.createUserEvent(context);
      const waits = Array.from({ length: 16 }, () => cl.waitForEventsAsync([gate]));
      await require('node:fs/promises').stat('.');
      const start = driver.lines.length;
      const started = Date.now();
      setTimeout(() => cl.setUserEventStatus(gate, cl.COMPLETE), 300).unref();
      await Promise.all(waits);
      // A few looks at each event, and then one more at each tick of 100 ms.
      assert.ok(driver.lines.length - start <= waits.length * (6 + (Date.now() - started) / 100));
    };
    inChild(body, { env: { UV_THREADPOOL_SIZE: '1', LAYER_CALLS: '1' } });
  });

  itWith(
    'builds that run in the background',
    'refuses to use a program while it builds',
    scoped(async ({ context }) => {
      const program = cl.createProgramWithSource(context, `${SOURCE} // ${Math.random()}`);
      const building = cl.buildProgramAsync(program);
      assert.equal(cl.getProgramBuildInfo(program, device(), cl.PROGRAM_BUILD_STATUS), cl.BUILD_IN_PROGRESS);
      throwsCode(() => cl.createKernel(program, 'scale'), 'INVALID_PROGRAM_EXECUTABLE', /still being built/);
      throwsCode(() => cl.buildProgram(program), 'INVALID_OPERATION');
      await building;
      assert.equal(cl.createKernel(program, 'scale').kind, 'kernel');
    }),
  );

  it("makes a callback's exception an uncaught one, and runs the other callbacks", () => {
    const result = inChild(() => {
      process.on('uncaughtException', (error) => console.log(error.message));
      const marker = cl.enqueueMarker(rig().queue);
      for (const word of ['one', 'two']) cl.setEventCallback(marker, cl.COMPLETE, () => assert.fail(word));
    });
    assert.deepEqual(result.stdout.trim().split('\n').sort(), ['one', 'two']);
  });
});
