const { assert, itWith } = require('../support');
const {
  old,
  UNSUPPORTED,
  PIXELS,
  SQUARE,
  START,
  WHOLE,
  fails,
  upload,
  counting,
  adapted,
  read,
  readImage,
  kernelOf,
  calledBack,
} = require('../support/adapter');

describe("the node-opencl adapter's memory", () => {
  describe('buffers', () => {
    it(
      'coerce numbers and booleans, and return an event only if asked',
      adapted(({ context, queue }) => {
        const buffer = old.createBuffer(context, null, '4');
        assert.equal(old.enqueueWriteBuffer(queue, buffer, 'yes', null, 4.9, counting(8).subarray(2)), 0);
        const event = old.enqueueCopyBuffer(queue, buffer, buffer, 0, 3, 1, [], 1);
        assert.equal(old.waitForEvents([event]), 0);
        assert.deepEqual(read(queue, buffer), [3, 4, 5, 3]);
      }),
    );

    it(
      'refuse contradictory flags before they look for host data',
      adapted(({ context }) => {
        fails(() => old.createBuffer(context, old.MEM_USE_HOST_PTR | old.MEM_COPY_HOST_PTR, 8), 'Invalid value');
        fails(() => old.createBuffer(context, old.MEM_USE_HOST_PTR, 8), 'Invalid host pointer');
        fails(() => old.createBuffer(context, 0, 0), 'Invalid buffer size');
      }),
    );

    it(
      'refuse what is not host data',
      adapted(({ context, queue }) => {
        const buffer = old.createBuffer(context, 0, 4);
        const write = (host) => () => old.enqueueWriteBuffer(queue, buffer, true, 0, 4, host);
        for (const host of [[1, 2, 3, 4], 'text', new DataView(new ArrayBuffer(4)), new Uint8Array(0)]) {
          assert.throws(write(host), UNSUPPORTED);
        }
        fails(write(null), 'Invalid value');
      }),
    );

    it(
      'pad slightly short data with zeros, and touch nothing beyond it',
      adapted(({ context, queue }) => {
        const around = counting(8);
        for (const flag of [old.MEM_COPY_HOST_PTR, old.MEM_USE_HOST_PTR]) {
          const buffer = old.createBuffer(context, flag, 4, around.subarray(0, 2));
          assert.deepEqual(read(queue, buffer), [1, 2, 0, 0]);
          old.enqueueFillBuffer(queue, buffer, -1, 0, 4);
          old.enqueueWriteBuffer(queue, buffer, false, 0, 3, around.subarray(4, 5));
          assert.deepEqual(read(queue, buffer), [5, 0, 0, 255]);
          old.enqueueWriteBufferRect(queue, buffer, true, START, START, WHOLE, 0, 0, 0, 0, around.subarray(0, 3));
          assert.deepEqual(read(queue, buffer), [1, 2, 3, 0]);
        }
        assert.deepEqual(around, counting(8));
      }),
    );

    it(
      'refuse data that is more than 4096 bytes short, and any short destination',
      adapted(({ context, queue }) => {
        const buffer = old.createBuffer(context, old.MEM_COPY_HOST_PTR, 4100, counting(4));
        fails(() => old.createBuffer(context, old.MEM_COPY_HOST_PTR, 4101, counting(4)), 'Invalid value');
        fails(() => old.enqueueReadBuffer(queue, buffer, true, 0, 5, counting(4)), 'Invalid value');
      }),
    );

    it(
      'fill with an integer, a double or bytes',
      adapted(({ context, queue }) => {
        const buffer = old.createBuffer(context, 0, 8);
        const filled = (pattern, Type) => (
          old.enqueueFillBuffer(queue, buffer, pattern, 0, 8),
          read(queue, buffer, Type)
        );
        assert.deepEqual(filled(-3, Int32Array), [-3, -3]);
        assert.deepEqual(filled(0.25, Float64Array), [0.25]);
        assert.deepEqual(filled(Uint16Array.of(1, 2), Uint16Array), [1, 2, 1, 2]);
      }),
    );

    it(
      'take a region for a sub-buffer, whatever the parent was made from',
      adapted(({ context, queue }) => {
        for (const flag of [old.MEM_COPY_HOST_PTR, old.MEM_USE_HOST_PTR]) {
          const parent = old.createBuffer(context, flag, 8, counting(32));
          const part = (type) => old.createSubBuffer(parent, 0, type, { origin: 0, size: 3 });
          assert.deepEqual(read(queue, part(old.BUFFER_CREATE_TYPE_REGION)), [1, 2, 3]);
          fails(() => part(0), 'Invalid value');
        }
      }),
    );

    it(
      'take rectangles with two coordinates',
      adapted(({ context, queue }) => {
        const [buffer, corner] = [old.createBuffer(context, 0, 4), new Uint8Array(2)];
        old.enqueueCopyBufferRect(queue, upload(context, counting(9)), buffer, [1, 1], START, WHOLE, 3, 0, 0, 0);
        old.enqueueReadBufferRect(queue, buffer, true, [1, 0], START, [1, 2], 2, 0, 0, 0, corner);
        assert.deepEqual([...corner], [6, 9]);
      }),
    );

    it(
      'map to an ArrayBuffer that carries the event, and is detached by the unmap',
      adapted(({ context, queue }) => {
        const buffer = upload(context, counting(4));
        const mapped = old.enqueueMapBuffer(queue, buffer, false, old.MAP_READ | old.MAP_WRITE, 0, 4, null, true);
        old.waitForEvents([mapped.event]);
        const view = new Uint8Array(mapped).reverse();
        assert.equal(old.enqueueUnmapMemObject(queue, buffer, view), 0);
        assert.equal(mapped.byteLength, 0);
        assert.deepEqual(read(queue, buffer), [4, 3, 2, 1]);
        const plain = old.enqueueMapBuffer(queue, buffer, true, old.MAP_READ, 0, 4);
        assert.deepEqual([plain.byteLength, 'event' in plain], [4, false]);
        old.enqueueUnmapMemObject(queue, buffer, plain);
      }),
    );

    it(
      'migrate as a list',
      adapted(({ context, queue }) => {
        const buffer = upload(context, counting(2));
        assert.equal(old.enqueueMigrateMemObjects(queue, [buffer], old.MIGRATE_MEM_OBJECT_HOST), 0);
        assert.deepEqual(read(queue, buffer), [1, 2]);
        fails(() => old.enqueueMigrateMemObjects(queue, buffer, 0), 'Invalid value');
      }),
    );
  });

  describe('images', () => {
    itWith(
      'images',
      'ignore unknown fields, and give their format as an array',
      adapted(({ context }) => {
        const image = old.createImage(context, 0, PIXELS, { ...SQUARE, image_row_pitch: 1 }, null);
        assert.deepEqual(old.getImageInfo(image, old.IMAGE_FORMAT), Object.assign(new Array(2), PIXELS));
        fails(() => old.getImageInfo(image, 0), 'Invalid value');
        fails(() => old.createImage(context, 0, PIXELS, null), 'Invalid image descriptor');
        fails(() => old.createImage(context, 0, null, SQUARE), 'Invalid image format descriptor');
      }),
    );

    itWith(
      'images',
      'pad short pixels and colours with zeros',
      adapted(({ context, queue }) => {
        const image = old.createImage(context, old.MEM_COPY_HOST_PTR, PIXELS, SQUARE, counting(15));
        assert.deepEqual(readImage(queue, image), [...counting(15), 0]);
        old.enqueueWriteImage(queue, image, true, START, WHOLE, 0, 0, counting(14));
        old.enqueueFillImage(queue, image, Uint32Array.of(9), START, [1, 1]);
        assert.deepEqual(readImage(queue, image), [9, 0, 0, 0, ...counting(14).slice(4), 0, 0]);
      }),
    );

    itWith(
      'images',
      'copy to and from buffers and each other',
      adapted(({ context, queue }) => {
        const [first, second] = [0, 1].map(() => old.createImage2D(context, 0, PIXELS, 2, 2, 0, null));
        const buffer = old.createBuffer(context, 0, 4);
        old.enqueueCopyBufferToImage(queue, upload(context, counting(16)), first, 0, START, WHOLE);
        old.enqueueCopyImage(queue, first, second, START, START, WHOLE);
        old.enqueueCopyImageToBuffer(queue, second, buffer, [1, 1], [1, 1], 0);
        assert.deepEqual(read(queue, buffer), [13, 14, 15, 16]);
      }),
    );

    itWith(
      'images',
      'map with their pitches, up to the last pixel',
      adapted(({ context, queue }) => {
        const image = old.createImage(context, old.MEM_COPY_HOST_PTR, PIXELS, SQUARE, counting(16));
        const mapped = old.enqueueMapImage(queue, image, true, old.MAP_READ, START, [1, 2]);
        assert.equal(typeof mapped.image_slice_pitch, 'number');
        assert.deepEqual([...new Uint8Array(mapped, mapped.image_row_pitch)], [9, 10, 11, 12]);
        old.enqueueUnmapMemObject(queue, image, mapped);
      }),
    );
  });

  describe('shared virtual memory', () => {
    itWith(
      'SVM',
      'is an ArrayBuffer that commands and kernels work on',
      adapted(({ context, queue }) => {
        const memory = old.SVMAlloc(context, 0, 8, null);
        const kernel = kernelOf(context, 'kernel void f(global uchar* x) { x[0] += 10; }');
        old.enqueueSVMMemcpy(queue, true, memory, counting(8), 8);
        old.enqueueSVMMemFill(queue, memory, Uint8Array.of(7, 7), 2);
        old.setKernelArgSVMPointer(kernel, 0, new Uint8Array(memory, 4));
        old.enqueueTask(queue, kernel);
        old.enqueueSVMMap(queue, true, old.MAP_READ, memory, 8);
        assert.deepEqual([...new Uint8Array(memory)], [7, 7, 3, 4, 15, 6, 7, 8]);
        assert.equal(old.enqueueSVMUnmap(queue, memory), 0);
      }),
    );

    itWith(
      'SVM',
      'refuses sizes that do not fit, and null',
      adapted(({ context, queue }) => {
        const memory = old.SVMAlloc(context, 0, 8, null);
        fails(() => old.SVMAlloc(context, 0, 0, null), 'Invalid argument value');
        fails(() => old.enqueueSVMMemcpy(queue, true, memory, counting(4), 5), 'Invalid value');
        fails(() => old.enqueueSVMMemFill(queue, memory, counting(4), 8), 'Invalid value');
        fails(() => old.enqueueSVMFree(queue, []), 'Invalid value');
        assert.throws(() => old.enqueueSVMMap(queue, true, old.MAP_READ, null, 8), UNSUPPORTED);
      }),
    );

    itWith(
      'SVM',
      'is detached when it is freed, and other frees are ignored',
      adapted(async ({ context, queue }) => {
        const [now, later] = [0, 1].map(() => old.SVMAlloc(context, 0, 8, null));
        assert.deepEqual(
          [now, now, counting(8)].map((memory) => old.SVMFree(context, memory)),
          [0, 0, 0],
        );
        const [data, from] = await calledBack((done) => old.enqueueSVMFree(queue, [later], done, 'mine'));
        assert.deepEqual([data, from === queue, now.byteLength, later.byteLength], ['mine', true, 0, 0]);
      }),
    );
  });
});
