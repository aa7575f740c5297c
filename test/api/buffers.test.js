const {
  assert,
  cl,
  MIB,
  RW,
  info,
  build,
  upload,
  download,
  eventually,
  throwsCode,
  itWith,
  scoped,
} = require('../support');

const count = (length) => Uint8Array.from({ length }, (_, index) => index);

describe('buffers', () => {
  it(
    'moves every kind of host data, at its own offset',
    scoped(({ context, queue }) => {
      const buffer = cl.createBuffer(context, RW, 4);
      const shared = new SharedArrayBuffer(4);
      new Uint8Array(shared).set([4, 5, 6, 7]);
      const bytes = count(16);
      const views = [
        bytes.subarray(4, 8),
        new Uint32Array(bytes.buffer, 4, 1),
        Buffer.from(bytes.buffer, 4, 4),
        new DataView(bytes.buffer, 4, 4),
      ];
      for (const host of [...views, bytes.buffer.slice(4, 8), shared]) {
        cl.enqueueFillBuffer(queue, buffer, 0, 0, 4);
        assert.equal(cl.enqueueWriteBuffer(queue, buffer, cl.TRUE, 0, 4, host), undefined);
        assert.deepEqual(download(queue, buffer, Uint8Array), [4, 5, 6, 7]);
      }
      const target = new Uint8Array(6);
      cl.waitForEvents([cl.enqueueReadBuffer(queue, buffer, false, 1, 2, new DataView(target.buffer, 3), null, true)]);
      assert.deepEqual([...target], [0, 0, 0, 5, 6, 0]);
    }),
  );

  it(
    'lets no transfer run past its host data or its buffer',
    scoped(({ context, queue }) => {
      const buffer = cl.createBuffer(context, RW, 64);
      const short = new Uint8Array(64).subarray(0, 15);
      const liar = Object.defineProperty(new Uint8Array(4), 'byteLength', { value: 64 });
      assert.throws(() => cl.enqueueReadBuffer(queue, buffer, true, 0, 16, short), {
        name: 'RangeError',
        message: /size .* 15 bytes of host/,
      });
      assert.throws(() => cl.enqueueReadBuffer(queue, buffer, true, 0, 64, liar), TypeError);
      assert.throws(() => cl.createBuffer(context, cl.MEM_COPY_HOST_PTR, 16, short), RangeError);
      assert.throws(
        () => cl.enqueueReadBufferRect(queue, buffer, true, [0], [0, 1], [4, 2], 0, 0, 6, 0, short),
        RangeError,
      );
      throwsCode(
        () => cl.enqueueWriteBuffer(queue, buffer, true, 60, 8, short),
        'INVALID_VALUE',
        /8 bytes at offset 60 .* has 64/,
      );
      throwsCode(
        () => cl.enqueueReadBufferRect(queue, buffer, true, [0, 2 ** 40], [0], [1], 2 ** 20, 0, 0, 0, short),
        'INVALID_VALUE',
      );
    }),
  );

  it(
    'names the parameter that has a wrong type or range',
    scoped(({ context }) => {
      for (const size of [-1, 1.5, NaN, 2 ** 53])
        assert.throws(() => cl.createBuffer(context, RW, size), { name: 'RangeError', message: /^createBuffer: size/ });
      for (const size of ['4', 4n, undefined])
        assert.throws(() => cl.createBuffer(context, RW, size), { name: 'TypeError', message: /^createBuffer: size/ });
      throwsCode(() => cl.createBuffer(context, RW, 4, new Uint8Array(4)), 'INVALID_HOST_PTR', /MEM_COPY_HOST_PTR/);
      for (const size of [0, 2 ** 52]) throwsCode(() => cl.createBuffer(context, RW, size), 'INVALID_BUFFER_SIZE');
      assert.throws(
        () => cl.createBuffer(context, cl.MEM_USE_HOST_PTR, 4),
        (error) => error instanceof cl.OpenCLError && error.call === 'createBuffer',
      );
    }),
  );

  it(
    'fills and copies',
    scoped(({ context, queue }) => {
      const [source, target] = [upload(context, count(8)), upload(context, new Uint8Array(8))];
      cl.enqueueFillBuffer(queue, target, -2, 0, 4);
      cl.enqueueFillBuffer(queue, target, Uint8Array.of(8, 9), 4, 4);
      cl.enqueueCopyBuffer(queue, source, target, 5, 1, 2);
      assert.deepEqual(download(queue, target, Uint8Array), [254, 5, 6, 255, 8, 9, 8, 9]);
      throwsCode(() => cl.enqueueFillBuffer(queue, target, new Uint8Array(3), 0, 6), 'INVALID_VALUE', /pattern/);
    }),
  );

  it(
    'reads, writes and copies rectangles',
    scoped(({ context, queue }) => {
      const [grid, other, host] = [upload(context, count(16)), upload(context, new Uint8Array(6)), new Uint8Array(4)];
      cl.enqueueReadBufferRect(queue, grid, true, [1, 2], [0, 0], [2, 2], 4, 0, 0, 0, host);
      assert.deepEqual([...host], [9, 10, 13, 14]);
      cl.enqueueWriteBufferRect(queue, grid, true, [0, 0, 0], [0, 0, 0], [1, 2, 1], 4, 0, 2, 0, host);
      cl.enqueueCopyBufferRect(queue, grid, other, [0], [1], [2, 2], 4, 0, 3, 0);
      assert.deepEqual(download(queue, other, Uint8Array), [0, 9, 1, 0, 13, 5]);
    }),
  );

  it(
    'makes a sub-buffer that outlives its parent',
    scoped(({ context, queue }) => {
      const origin = info(cl.DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
      const parent = upload(context, new Uint8Array(2 * origin).fill(1, origin));
      const part = cl.createSubBuffer(parent, RW, origin, 2);
      assert.equal(cl.getMemObjectInfo(part, cl.MEM_ASSOCIATED_MEMOBJECT), parent);
      assert.deepEqual(
        [cl.getMemObjectInfo(part, cl.MEM_OFFSET), cl.getMemObjectInfo(parent, cl.MEM_ASSOCIATED_MEMOBJECT)],
        [origin, null],
      );
      throwsCode(() => cl.createSubBuffer(part, RW, 0, 1), 'INVALID_MEM_OBJECT');
      parent.release();
      assert.deepEqual(download(queue, part, Uint8Array), [1, 1]);
    }),
  );

  it(
    'migrates, keeping the contents',
    scoped(({ context, queue }) => {
      const buffer = upload(context, count(2));
      const event = cl.enqueueMigrateMemObjects(queue, [buffer], 0, null, true);
      assert.equal(cl.getEventInfo(event, cl.EVENT_COMMAND_TYPE), cl.COMMAND_MIGRATE_MEM_OBJECTS);
      assert.deepEqual(download(queue, buffer, Uint8Array), [0, 1]);
    }),
  );

  itWith(
    'OpenCL 3.0',
    'makes a buffer with an empty list of properties',
    scoped(({ context, queue }) => {
      assert.deepEqual(
        download(queue, cl.createBufferWithProperties(context, [], cl.MEM_COPY_HOST_PTR, 2, count(2)), Uint8Array),
        [0, 1],
      );
      throwsCode(() => cl.createBufferWithProperties(context, [0x2070, 3], RW, 2), 'INVALID_PROPERTY');
    }),
  );

  itWith(
    'buffers over 4 GiB',
    'reads and writes past 4 GiB',
    scoped(({ context, queue }) => {
      const [buffer, host] = [cl.createBuffer(context, RW, 2 ** 32 + MIB), new Int32Array(2)];
      assert.equal(cl.getMemObjectInfo(buffer, cl.MEM_SIZE), 2 ** 32 + MIB);
      cl.enqueueWriteBuffer(queue, buffer, true, 64, 8, Int32Array.of(1, 2));
      cl.enqueueWriteBuffer(queue, buffer, true, 2 ** 32 + 64, 8, Int32Array.of(3, 4));
      cl.enqueueReadBuffer(queue, buffer, true, 2 ** 32 + 64, 8, host);
      assert.deepEqual([...host, ...download(queue, buffer, Int32Array, 18).slice(16)], [3, 4, 1, 2]);
    }),
  );

  itWith(
    'pipes',
    'passes packets through a pipe',
    scoped(({ context, queue }) => {
      const source = `kernel void put(write_only pipe int p) { int v = 42; write_pipe(p, &v); }
      kernel void take(read_only pipe int p, global int* out) { read_pipe(p, out); }`;
      const program = build(context, source, '-cl-std=CL2.0');
      const [put, take] = ['put', 'take'].map((name) => cl.createKernel(program, name));
      const [pipe, out] = [cl.createPipe(context, 0, 4, 16), upload(context, Int32Array.of(0))];
      assert.deepEqual([cl.getPipeInfo(pipe, cl.PIPE_PACKET_SIZE), cl.getPipeInfo(pipe, cl.PIPE_MAX_PACKETS)], [4, 16]);
      cl.setKernelArg(put, 0, null, pipe);
      cl.setKernelArg(take, 0, 'pipe int', pipe);
      cl.setKernelArg(take, 1, 'int*', out);
      for (const kernel of [put, take]) cl.enqueueNDRangeKernel(queue, kernel, 1, null, [1]);
      assert.deepEqual(download(queue, out, Int32Array), [42]);
      throwsCode(() => download(queue, pipe, Int32Array, 1), 'INVALID_MEM_OBJECT');
    }),
  );
});

describe('shared virtual memory', () => {
  const read = (queue, svm, Type) => {
    cl.enqueueSVMMap(queue, true, cl.MAP_READ, svm, svm.arrayBuffer.byteLength);
    const values = [...new Type(svm.arrayBuffer)];
    cl.enqueueSVMUnmap(queue, svm);
    return values;
  };

  itWith(
    'SVM',
    'is filled, copied, mapped and computed on, at the offset of a view',
    scoped(({ context, queue, scale }) => {
      const svm = cl.SVMAlloc(context, RW, 16);
      cl.enqueueSVMMemFill(queue, svm, Float32Array.of(2), 16);
      cl.enqueueSVMMemcpy(queue, false, new Float32Array(svm.arrayBuffer, 12), Float32Array.of(5), 4);
      cl.setKernelArgSVMPointer(scale, 0, new Float32Array(svm.arrayBuffer, 8));
      cl.setKernelArg(scale, 1, 'float', 10);
      cl.enqueueNDRangeKernel(queue, scale, 1, null, [2]);
      cl.setKernelArg(scale, 0, 'float*', svm);
      cl.enqueueTask(queue, scale);
      assert.deepEqual(read(queue, svm, Float32Array), [20, 2, 20, 50]);
      assert.throws(() => cl.enqueueSVMMemFill(queue, svm, 0, 20), RangeError);
      throwsCode(() => cl.setKernelArgSVMPointer(scale, 0, new Float32Array(4)), 'INVALID_VALUE', /not from SVMAlloc/);
      throwsCode(() => cl.SVMAlloc(context, RW, 16, 3), 'INVALID_VALUE');
    }),
  );

  itWith(
    'SVM',
    'is reached through a pointer that setKernelExecInfo declares',
    scoped(({ context, queue }) => {
      const kernel = cl.createKernel(
        build(context, 'kernel void poke(ulong address) { *(global int*)address = 11; }'),
        'poke',
      );
      const svm = cl.SVMAlloc(context, RW, 4);
      cl.setKernelArg(kernel, 0, 'ulong', cl.nativeHandle(svm));
      cl.setKernelExecInfo(kernel, cl.KERNEL_EXEC_INFO_SVM_PTRS, [svm]);
      cl.enqueueTask(queue, kernel);
      assert.deepEqual(read(queue, svm, Int32Array), [11]);
      svm.release();
      throwsCode(() => cl.enqueueTask(queue, kernel), 'INVALID_VALUE', /released/);
    }),
  );

  itWith(
    ['SVM', 'OpenCL 2.1'],
    'migrates, and is freed by a command',
    scoped(async ({ context, queue }) => {
      const svm = cl.SVMAlloc(context, RW, 4);
      cl.enqueueSVMMemFill(queue, svm, 6, 4);
      cl.enqueueSVMMigrateMem(queue, [svm], null, 0);
      assert.deepEqual(read(queue, svm, Int32Array), [6]);
      const heard = [];
      const event = cl.enqueueSVMFree(
        queue,
        [svm],
        (on, [freed], data) => heard.push(on === queue, freed === svm, data),
        3,
        null,
        true,
      );
      assert.deepEqual(
        [svm.released, svm.arrayBuffer.byteLength, cl.getEventInfo(event, cl.EVENT_COMMAND_TYPE)],
        [true, 0, cl.COMMAND_SVM_FREE],
      );
      await eventually(() => heard.length > 0);
      assert.deepEqual(heard, [true, true, 3]);
    }),
  );
});
