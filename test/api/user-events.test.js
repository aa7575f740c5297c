const {
  assert,
  cl,
  RW,
  device,
  rig,
  upload,
  download,
  spinFor,
  collect,
  eventually,
  throwsCode,
  inChild,
  itWith,
  scoped,
} = require('../support');

describe('no call waits for what cannot happen', () => {
  const statusOf = (event) => cl.getEventInfo(event, cl.EVENT_COMMAND_EXECUTION_STATUS);

  it(
    'throws from every blocking call that depends on an unset user event',
    scoped(({ context, queue }) => {
      const [gate, buffer, host] = [cl.createUserEvent(context), cl.createBuffer(context, RW, 4), new Int32Array(1)];
      const other = cl.createCommandQueue(context, device());
      const fill = cl.enqueueFillBuffer(queue, buffer, 7, 0, 4, [gate], true);
      const marker = cl.enqueueMarkerWithWaitList(queue);
      for (const block of [
        () => cl.waitForEvents([gate]),
        () => cl.waitForEvents([marker]),
        () => cl.finish(queue),
        () => cl.enqueueReadBuffer(queue, buffer, true, 0, 4, host),
        () => cl.enqueueReadBuffer(other, buffer, true, 0, 4, host, [fill]),
        () => cl.enqueueMapBuffer(queue, buffer, true, cl.MAP_READ, 0, 4),
      ]) {
        throwsCode(block, 'INVALID_OPERATION', /user event that is not set/);
      }
      assert.deepEqual(download(other, upload(context, Int32Array.of(1)), Int32Array), [1]);
      cl.setUserEventStatus(gate, cl.COMPLETE);
      assert.deepEqual(download(queue, buffer, Int32Array), [7]);
    }),
  );

  itWith(
    'queues that reorder',
    'lets an independent command through an out-of-order queue',
    scoped(({ context, queue }) => {
      const [gate, buffer] = [cl.createUserEvent(context), upload(context, Int32Array.of(5))];
      cl.enqueueFillBuffer(queue, cl.createBuffer(context, RW, 4), 7, 0, 4, [gate]);
      assert.deepEqual(download(queue, buffer, Int32Array), [5]);
      cl.enqueueBarrierWithWaitList(queue);
      throwsCode(() => download(queue, buffer, Int32Array), 'INVALID_OPERATION');
    }, cl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
  );

  for (const how of ['released', 'failed', 'collected']) {
    it(`fails the commands behind a user event that is ${how}, and the queue works on`, () => {
      const body = async (how) => {
        const { context, queue } = rig();
        const buffer = upload(context, Int32Array.of(1));
        const watched = (() => {
          const gate = cl.createUserEvent(context);
          for (let i = 0; i < 3; i++) cl.enqueueFillBuffer(queue, buffer, 7, 0, 4, [gate]);
          const last = cl.enqueueFillBuffer(queue, buffer, 7, 0, 4, [gate], true);
          if (how === 'released') gate.release();
          if (how === 'failed') cl.setUserEventStatus(gate, -1);
          return last;
        })();
        await eventually(() => cl.getEventInfo(watched, cl.EVENT_COMMAND_EXECUTION_STATUS) < 0, collect);
        throwsCode(() => cl.waitForEvents([watched]), 'EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST');
        cl.finish(queue);
        assert.deepEqual(download(queue, upload(context, Int32Array.of(3)), Int32Array), [3]);
      };
      inChild(body, { data: how });
    });
  }

  it(
    'refuses a failed event in a wait list',
    scoped(({ context, queue }) => {
      const gate = cl.createUserEvent(context);
      cl.setUserEventStatus(gate, -7);
      assert.equal(statusOf(gate), -7);
      throwsCode(() => cl.enqueueMarkerWithWaitList(queue, [gate]), 'EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST', /-7/);
      cl.finish(queue);
    }),
  );

  it(
    'sets a user event once, and no other event',
    scoped(({ context, queue }) => {
      const gate = cl.createUserEvent(context);
      assert.equal(statusOf(gate), cl.SUBMITTED);
      throwsCode(() => cl.setUserEventStatus(gate, cl.RUNNING), 'INVALID_VALUE');
      cl.setUserEventStatus(gate, cl.COMPLETE);
      assert.equal(statusOf(gate), cl.COMPLETE);
      throwsCode(() => cl.setUserEventStatus(gate, -1), 'INVALID_OPERATION');
      throwsCode(() => cl.setUserEventStatus(cl.enqueueMarker(queue), cl.COMPLETE), 'INVALID_EVENT');
    }),
  );

  itWith(
    'commands that run in the background',
    'survives the failure of a command that also waits for running work',
    () => {
      inChild(() => {
        const parts = rig();
        const [first, second] = [cl.createUserEvent(parts.context), cl.createUserEvent(parts.context)];
        const running = spinFor(parts, 100);
        cl.enqueueBarrierWithWaitList(parts.queue, [running, first, second]);
        first.release();
        cl.setUserEventStatus(second, cl.COMPLETE);
        cl.reclaim();
        cl.waitForEvents([running]);
      });
    },
  );

  it('rejects a promise whose user event nobody can set any more', () => {
    inChild(async () => {
      const { context, queue } = rig();
      const marker = (() => cl.enqueueMarkerWithWaitList(queue, [cl.createUserEvent(context)]))();
      await assert.rejects(cl.waitForEventsAsync([marker]), { code: 'CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST' });
    });
  });
});
