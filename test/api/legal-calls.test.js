const { isDeepStrictEqual } = require('node:util');
const support = require('../support');

const { assert, cl, RW, device, info, has, rig, upload, download, sleep, spinFor, throwsCode } = support;
const { inChild, itWith, scoped, opened } = support;

const statusOf = (event) => cl.getEventInfo(event, cl.EVENT_COMMAND_EXECUTION_STATUS);

/** Each command must stay behind a user event, and end once that is set. */
async function assertGated({ context, queue }, commands) {
  for (const command of commands) {
    const gate = cl.createUserEvent(context);
    const event = command([gate], true);
    cl.flush(queue);
    await sleep(5);
    assert.ok(statusOf(event) > cl.COMPLETE, String(command));
    cl.setUserEventStatus(gate, cl.COMPLETE);
    await cl.waitForEventsAsync([event]);
    assert.equal(statusOf(event), cl.COMPLETE);
    assert.equal(command(), undefined);
  }
}

function formatsOf(context) {
  return cl.getSupportedImageFormats(context, RW, cl.MEM_OBJECT_IMAGE2D);
}

describe('commands of no bytes', () => {
  it(
    'wait for their list, give an event and change nothing',
    scoped(async (parts) => {
      const { context, queue } = parts;
      const [a, b, none] = [upload(context, Int32Array.of(1)), upload(context, Int32Array.of(2)), new Uint8Array(0)];
      await assertGated(parts, [
        (...end) => cl.enqueueReadBuffer(queue, a, false, 0, 0, none, ...end),
        (...end) => cl.enqueueWriteBuffer(queue, a, false, 4, 0, none, ...end),
        (...end) => cl.enqueueCopyBuffer(queue, a, b, 0, 0, 0, ...end),
        (...end) => cl.enqueueFillBuffer(queue, a, 7, 0, 0, ...end),
      ]);
      assert.deepEqual(
        [a, b].flatMap((buffer) => download(queue, buffer, Int32Array)),
        [1, 2],
      );
      throwsCode(() => cl.enqueueReadBuffer(queue, a, true, 5, 0, none), 'INVALID_VALUE');
      throwsCode(() => cl.enqueueFillBuffer(queue, a, new Uint8Array(3), 0, 0), 'INVALID_VALUE');
      throwsCode(() => cl.enqueueMapBuffer(queue, a, true, cl.MAP_READ, 0, 0), 'INVALID_VALUE');
    }),
  );

  itWith(
    'SVM',
    'do so on SVM too',
    scoped((parts) => {
      const [a, b] = [0, 1].map(() => cl.SVMAlloc(parts.context, RW, 64));
      return assertGated(parts, [
        (...end) => cl.enqueueSVMMemcpy(parts.queue, false, a, b, 0, ...end),
        (...end) => cl.enqueueSVMMemFill(parts.queue, a, 7, 0, ...end),
      ]);
    }),
  );

  it('block when asked to, and leave no event behind', () => {
    inChild(() => {
      const parts = rig();
      const buffer = cl.createBuffer(parts.context, RW, 4);
      for (const wantEvent of [false, true]) {
        const slow = spinFor(parts, has('commands that run in the background') ? 30 : 0);
        const own = cl.enqueueReadBuffer(parts.queue, buffer, true, 0, 0, new Uint8Array(0), [slow], wantEvent);
        assert.equal(own !== undefined, wantEvent);
        assert.equal(cl.getEventInfo(own ?? slow, cl.EVENT_COMMAND_EXECUTION_STATUS), cl.COMPLETE);
      }
    });
  });
});

describe('unusual but legal calls', () => {
  itWith(
    'SVM',
    "clear a kernel's SVM pointers with an empty list",
    scoped(({ context, queue, scale }) => {
      const [svm, x] = [cl.SVMAlloc(context, RW, 64), upload(context, Float32Array.of(2))];
      cl.setKernelArg(scale, 0, 'float*', x);
      cl.setKernelArg(scale, 1, 'float', 3);
      cl.setKernelExecInfo(scale, cl.KERNEL_EXEC_INFO_SVM_PTRS, [svm]);
      cl.setKernelExecInfo(scale, cl.KERNEL_EXEC_INFO_SVM_PTRS, []);
      svm.release();
      cl.enqueueNDRangeKernel(queue, scale, 1, null, [1]);
      assert.deepEqual(download(queue, x, Float32Array), [6]);
    }),
  );

  const DEPTH = { channel_order: cl.DEPTH, channel_data_type: cl.FLOAT };
  const SHAPE = { type: cl.MEM_OBJECT_IMAGE2D, width: 2, height: 2 };
  const listsDepth = () => formatsOf(cl.createContext(null, [device()])).some((it) => isDeepStrictEqual(it, DEPTH));
  const depthImages = { name: 'depth images', missing: !has('images') || !cl.scope(listsDepth) };

  itWith(
    depthImages,
    'fill a depth image with one float',
    scoped(({ context, queue }) => {
      const [image, back] = [cl.createImage(context, RW, DEPTH, SHAPE), new Float32Array(4)];
      cl.enqueueFillImage(queue, image, Float32Array.of(0.5), [0, 0], [2, 2]);
      cl.enqueueReadImage(queue, image, true, [0, 0], [2, 2], 0, 0, back);
      assert.deepEqual([...back], [0.5, 0.5, 0.5, 0.5]);
      assert.throws(() => cl.enqueueFillImage(queue, image, new Uint8Array(3), [0], [1]), /has 3 bytes.*needs 4/);
    }),
  );

  itWith(
    'images',
    'make an image of each listed format, from just enough host data',
    scoped(({ context }) => {
      const irregular = [cl.NV12_INTEL, cl.NV21_IMG, cl.YV12_IMG, cl.UNSIGNED_INT_RAW10_EXT, cl.UNSIGNED_INT_RAW12_EXT];
      const formats = formatsOf(context).filter((it) => !Object.values(it).some((part) => irregular.includes(part)));
      assert.ok(formats.length > 0);
      for (const format of formats) {
        const bytes = 4 * cl.getImageInfo(cl.createImage(context, RW, format, SHAPE), cl.IMAGE_ELEMENT_SIZE);
        const from = (length) => cl.createImage(context, cl.MEM_COPY_HOST_PTR, format, SHAPE, new Uint8Array(length));
        assert.deepEqual(cl.getImageInfo(from(bytes), cl.IMAGE_FORMAT), format);
        assert.throws(() => from(bytes - 1), RangeError, JSON.stringify(format));
      }
    }),
  );
});

describe('handles', () => {
  it(
    'are deep-equal only to themselves, as are the objects that hold them',
    opened((gpu) => {
      const buffer = () => cl.createBuffer(gpu.context, RW, 4);
      assert.notDeepEqual(gpu.context, gpu.queue);
      assert.notDeepEqual(buffer(), buffer());
      assert.notDeepEqual(gpu.zeros(Int32Array, 1), gpu.zeros(Int32Array, 1));
      assert.notDeepEqual(gpu, cl.open({ device: device() }));
      assert.deepEqual([cl.getCommandQueueInfo(gpu.queue, cl.QUEUE_CONTEXT)], [gpu.context]);
    }),
  );

  it('of another copy of the package are said to be that', () => {
    inChild(() => {
      const { context } = rig();
      const folder = require('node:path').dirname(require.resolve('opencl-napi'));
      for (const file of Object.keys(require.cache)) if (file.startsWith(folder)) delete require.cache[file];
      const other = require('opencl-napi');
      assert.throws(() => other.createBuffer(context, RW, 4), { code: 'CL_INVALID_CONTEXT', message: /another copy/ });
      assert.throws(() => other.open({ device: device() }), /another copy of opencl-napi/);
      for (const fake of [{ ...context }, Object.create(context), new Proxy(context, {})])
        throwsCode(() => cl.createBuffer(fake, RW, 4), 'INVALID_CONTEXT', /got an object$/);
    });
  });
});

describe('a misaligned sub-buffer', () => {
  it('gives its origin and the alignment', () => {
    inChild(() => {
      const buffer = cl.createBuffer(rig().context, RW, 4096);
      // Not every driver checks the origin.
      process.env.LAYER_FAIL = 'clCreateSubBuffer 0 1 -13';
      const numbers = new RegExp(`multiple of ${info(cl.DEVICE_MEM_BASE_ADDR_ALIGN) / 8} bytes, got 12;`);
      throwsCode(() => cl.createSubBuffer(buffer, 0, 12, 4), 'MISALIGNED_SUB_BUFFER_OFFSET', numbers);
    });
  });
});
