// Calls that some driver crashes on. Each must give a result or a clear error on all of them.

const {
  assert,
  cl,
  MIB,
  RW,
  SOURCE,
  device,
  platformName,
  info,
  has,
  rig,
  build,
  upload,
  download,
  throwsCode,
  inChild,
  inWorker,
  sleep,
  spinFor,
  itWith,
  scoped,
  driver,
} = require('../support');

const oldPocl = / PoCL [1-5]\./.test(cl.getPlatformInfo(info(cl.DEVICE_PLATFORM), cl.PLATFORM_VERSION));

describe("a driver's weak spots", () => {
  it(
    'refuses a launch that needs more local memory than there is',
    scoped(({ context, queue }) => {
      const kernel = cl.createKernel(
        build(
          context,
          'kernel void k(local int* a, global int* b) { a[0] = 1; barrier(CLK_LOCAL_MEM_FENCE); *b = a[0]; }',
        ),
        'k',
      );
      const out = cl.createBuffer(context, RW, 4);
      cl.setKernelArg(kernel, 1, 'int*', out);
      cl.setKernelArg(kernel, 0, 'local', 2 ** 30);
      throwsCode(() => cl.enqueueTask(queue, kernel), 'OUT_OF_RESOURCES', /bytes of local memory/);
      cl.setKernelArg(kernel, 0, 'local', 4);
      cl.enqueueTask(queue, kernel);
      assert.deepEqual(download(queue, out, Int32Array), [1]);
    }),
  );

  itWith(
    { name: 'a device that cannot be split', missing: info(cl.DEVICE_PARTITION_MAX_SUB_DEVICES) > 0 },
    'refuses to split a device that cannot be split',
    () => throwsCode(() => cl.createSubDevices(device(), [cl.DEVICE_PARTITION_EQUALLY, 1]), 'INVALID_VALUE'),
  );

  it(
    'unmaps before the map has run, or behind a user event says that it cannot',
    scoped(({ context, queue }) => {
      const [x, gate] = [upload(context, Int32Array.of(7)), cl.createUserEvent(context)];
      const map = (waitList) => cl.enqueueMapBuffer(queue, x, false, cl.MAP_READ, 0, 4, waitList).buffer;
      cl.enqueueUnmapMemObject(queue, x, map());
      cl.finish(queue);
      const blocked = map([gate]);
      const unmap = () => cl.enqueueUnmapMemObject(queue, x, blocked);
      if (has('unmaps ahead of their maps')) unmap();
      else throwsCode(unmap, 'INVALID_OPERATION', /before the map has run/);
      cl.setUserEventStatus(gate, cl.COMPLETE);
      if (!has('unmaps ahead of their maps')) unmap();
      assert.deepEqual([download(queue, x, Int32Array), blocked.byteLength], [[7], 0]);
    }),
  );

  itWith(
    ['unmaps ahead of their maps', 'commands that run in the background'],
    'survives the failure of an unmap whose map has yet to run',
    () => {
      inChild(async () => {
        const { context, queue } = rig();
        const other = cl.createCommandQueue(context, device());
        for (const unmapQueue of [other, queue]) {
          const x = cl.createBuffer(context, RW, 64 * MIB);
          const [beforeMap, beforeUnmap] = [cl.createUserEvent(context), cl.createUserEvent(context)];
          const { buffer, event } = cl.enqueueMapBuffer(queue, x, false, cl.MAP_READ, 0, 64 * MIB, [beforeMap], true);
          const unmapped = cl.enqueueUnmapMemObject(unmapQueue, x, buffer, [beforeUnmap], true);
          cl.setUserEventStatus(beforeUnmap, -1);
          cl.setUserEventStatus(beforeMap, cl.COMPLETE);
          await cl.waitForEventsAsync([event]);
          await assert.rejects(cl.waitForEventsAsync([unmapped]), {
            code: 'CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST',
          });
        }
      });
    },
  );

  it('does not take the status of a failed command for that of a later read', () => {
    inChild(() => {
      const { context, queue } = rig();
      const [x, gate] = [cl.createBuffer(context, RW, 4), cl.createUserEvent(context)];
      cl.enqueueMarkerWithWaitList(cl.createCommandQueue(context, device()), [gate]);
      cl.setUserEventStatus(gate, -1);
      process.env.LAYER_FAIL = 'clEnqueueReadBuffer 0 1 -1';
      throwsCode(() => download(queue, x, Int32Array), 'EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST', /with status -1/);
    });
  });

  itWith(
    ['images', 'OpenCL 2.0'],
    'refuses a sampler mode that does not exist',
    scoped(({ context }) => {
      for (const name of ['SAMPLER_NORMALIZED_COORDS', 'SAMPLER_ADDRESSING_MODE', 'SAMPLER_FILTER_MODE'])
        throwsCode(() => cl.createSamplerWithProperties(context, [cl[name], 3]), 'INVALID_VALUE', new RegExp(name));
    }),
  );

  it(
    'refuses a built-in kernel that no device has',
    scoped(({ context }) => {
      throwsCode(() => cl.createProgramWithBuiltInKernels(context, [device()], 'none'), 'INVALID_VALUE', /"none"/);
    }),
  );

  it(
    'refuses to link a program that has not been compiled',
    scoped(({ context }) => {
      const link = () => cl.linkProgram(context, null, null, [cl.createProgramWithSource(context, SOURCE)]);
      throwsCode(link, 'INVALID_OPERATION', /call compileProgram first/);
    }),
  );

  itWith('SVM', 'keeps the unmap of an SVM pointer that is not mapped from the driver', () => {
    const body = () => {
      const { context, queue } = rig();
      const svm = cl.SVMAlloc(context, RW, 64);
      cl.enqueueSVMMap(queue, true, cl.MAP_READ, svm, 64);
      cl.waitForEvents([0, 1].map(() => cl.enqueueSVMUnmap(queue, svm, null, true)));
    };
    assert.equal(inChild(body, { env: { LAYER_CALLS: '1' } }).driver.count('call', 'clEnqueueSVMUnmap'), 1);
  });

  it('unmaps each of two mappings at one address', () => {
    inChild(() => {
      const { context, queue } = rig();
      const lent = cl.createBuffer(context, RW | cl.MEM_USE_HOST_PTR, 256, new Uint8Array(256));
      const twins = [0, 1].map(() => cl.enqueueMapBuffer(queue, lent, true, cl.MAP_READ, 0, 64).buffer);
      cl.waitForEvents(twins.map((twin) => cl.enqueueUnmapMemObject(queue, lent, twin, null, true)));
      assert.deepEqual([twins.map(({ byteLength }) => byteLength), driver.live('mapping')], [[0, 0], 0]);
    });
  });

  const writes = {
    buffer: ({ context, queue }, host) =>
      cl.enqueueWriteBuffer(queue, cl.createBuffer(context, RW, 16), true, 0, 16, host),
    rectangle: ({ context, queue }, host) =>
      cl.enqueueWriteBufferRect(queue, cl.createBuffer(context, RW, 16), true, [0], [0], [16], 0, 0, 0, 0, host),
    image: ({ context, queue }, host) => {
      const format = { channel_order: cl.RGBA, channel_data_type: cl.UNSIGNED_INT8 };
      const image = cl.createImage(context, RW, format, { type: cl.MEM_OBJECT_IMAGE2D, width: 2, height: 2 });
      cl.enqueueWriteImage(queue, image, true, [0], [2, 2], 0, 0, host);
    },
  };
  for (const [name, write] of Object.entries(writes)) {
    itWith(
      ['commands that run in the background', ...(name === 'image' ? ['images'] : [])],
      `returns from a short blocking write only when the commands before it have ended: ${name}`,
      scoped((rigged) => {
        const running = spinFor(rigged, 100);
        write(rigged, new Uint8Array(16));
        assert.equal(cl.getEventInfo(running, cl.EVENT_COMMAND_EXECUTION_STATUS), cl.COMPLETE);
      }),
    );
  }

  const pocl = { name: 'PoCL', missing: !platformName().startsWith('Portable') };
  itWith(
    pocl,
    'refuses more work-groups than the driver can count',
    scoped(({ queue, scale }) => {
      throwsCode(
        () => cl.enqueueNDRangeKernel(queue, scale, 2, null, [2 ** 16, 2 ** 16], [1, 1]),
        'INVALID_GLOBAL_WORK_SIZE',
        /work-groups/,
      );
    }),
  );

  it('survives user events that fail just as the command ahead ends', () => {
    inChild(() => {
      const { context, queue } = rig();
      const [large, small] = [MIB, 64].map((size) => cl.createBuffer(context, RW, size));
      for (let round = 0; round < 200; round++) {
        cl.scope(() => {
          const [gate, ahead] = [
            cl.createUserEvent(context),
            cl.enqueueFillBuffer(queue, large, 1, 0, MIB / 4, null, true),
          ];
          cl.enqueueFillBuffer(queue, small, 1, 0, 64, [gate]);
          cl.flush(queue);
          for (let look = 0; look < 1000 && cl.getEventInfo(ahead, cl.EVENT_COMMAND_EXECUTION_STATUS) > 0; look++);
          cl.setUserEventStatus(gate, -1);
        });
      }
    });
  });

  itWith(
    pocl,
    'refuses lent memory that is not aligned for the vectors that a kernel takes',
    scoped(({ context, queue }) => {
      const kernel = cl.createKernel(build(context, 'kernel void k(global float16* x) { *x += 1; }'), 'k');
      const host = new Float32Array(32);
      const accepted = Array.from({ length: 16 }, (_, start) => start).filter((start) => {
        const lent = cl.createBuffer(context, RW | cl.MEM_USE_HOST_PTR, 64, host.subarray(start));
        try {
          cl.setKernelArg(kernel, 0, null, cl.createSubBuffer(lent, 0, 0, 64));
        } catch (error) {
          return assert.match(error.message, /divisible by 64.*MEM_COPY_HOST_PTR/);
        }
        cl.enqueueTask(queue, kernel);
        return download(queue, lent, Float32Array).every((value) => value === 1);
      });
      assert.equal(accepted.length, 1);
    }),
  );

  itWith(
    'images',
    'takes a sampler behind a typedef or refuses it, and never an image',
    scoped(({ context, queue }) => {
      const source =
        'typedef sampler_t S; kernel void k(S s, image2d_t i, global float4* o) { *o = read_imagef(i, s, (int2)0); }';
      const [kernel, out] = [cl.createKernel(build(context, source), 'k'), cl.createBuffer(context, RW, 16)];
      const format = { channel_order: cl.RGBA, channel_data_type: cl.FLOAT };
      const image = cl.createImage2D(context, cl.MEM_COPY_HOST_PTR, format, 1, 1, 0, Float32Array.of(1, 2, 3, 4));
      const sampler = cl.createSampler(context, false, cl.ADDRESS_CLAMP, cl.FILTER_NEAREST);
      assert.throws(() => cl.setKernelArg(kernel, 0, null, image), cl.OpenCLError);
      const launch = () => {
        [sampler, image, out].forEach((value, index) => cl.setKernelArg(kernel, index, null, value));
        cl.enqueueTask(queue, kernel);
        return download(queue, out, Float32Array);
      };
      if (pocl.missing) assert.deepEqual(launch(), [1, 2, 3, 4]);
      else throwsCode(launch, 'INVALID_ARG_VALUE', /without the typedef/);
    }),
  );

  itWith(
    'images',
    'fills and copies a 1D buffer image, or says that this driver cannot',
    scoped(({ context, queue }) => {
      const [buffer, out] = [0, 1].map(() => upload(context, new Uint8Array(4)));
      const format = { channel_order: cl.RGBA, channel_data_type: cl.UNSIGNED_INT8 };
      const image = cl.createImage(context, RW, format, { type: cl.MEM_OBJECT_IMAGE1D_BUFFER, width: 1, buffer });
      const steps = [
        () => cl.enqueueFillImage(queue, image, Uint32Array.of(1, 2, 3, 4), [0], [1]),
        () => cl.enqueueCopyImageToBuffer(queue, image, out, [0], [1], 0),
      ];
      if (oldPocl || !has('commands on 1D buffer images'))
        return steps.forEach((step) => throwsCode(step, 'INVALID_OPERATION', /the image's buffer/));
      steps.forEach((step) => step());
      assert.deepEqual(download(queue, out, Uint8Array), [1, 2, 3, 4]);
    }),
  );

  itWith(
    'images',
    "maps no more of an image than the driver's own pixels cover",
    scoped(({ context, queue }) => {
      const formats = cl.getSupportedImageFormats(context, RW, cl.MEM_OBJECT_IMAGE2D);
      const narrow = formats.filter(({ channel_order }) => [cl.R, cl.Rx, cl.RGx, cl.RGBA].includes(channel_order));
      assert.ok(narrow.length > 0);
      for (const format of narrow) {
        const image = cl.createImage2D(context, RW, format, 8, 1);
        const { buffer } = cl.enqueueMapImage(queue, image, true, cl.MAP_READ, [4], [4]);
        assert.equal(buffer.byteLength, 4 * cl.getImageInfo(image, cl.IMAGE_ELEMENT_SIZE));
      }
    }),
  );

  it(
    'refuses an option without its value, and a header without source',
    scoped(({ context, program }) => {
      const fresh = cl.createProgramWithSource(context, SOURCE);
      throwsCode(() => cl.buildProgram(fresh, null, '-I'), 'INVALID_BUILD_OPTIONS', /nothing after it/);
      throwsCode(() => cl.compileProgram(fresh, null, '-w -D '), 'INVALID_COMPILER_OPTIONS', /nothing after it/);
      const binary = cl.createProgramWithBinary(context, [device()], cl.getProgramInfo(program, cl.PROGRAM_BINARIES));
      throwsCode(() => cl.compileProgram(fresh, null, '', [binary], ['a.h']), 'INVALID_VALUE', /from source/);
      cl.compileProgram(fresh, null, '', [cl.createProgramWithSource(context, '')], ['empty.h']);
    }),
  );

  itWith(
    'pipes',
    'refuses a pipe whose size the driver cannot count',
    scoped(({ context }) => {
      throwsCode(() => cl.createPipe(context, 0, 4, 2 ** 30), 'INVALID_PIPE_SIZE');
    }),
  );

  itWith(
    'images',
    'copies rectangles and images to and from sub-buffers',
    scoped(({ context, queue }) => {
      const step = info(cl.DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
      const [a, b, c] = [1, 2, 3].map((at) =>
        cl.createSubBuffer(upload(context, new Uint8Array(4 * step)), 0, at * step, 8),
      );
      const image = cl.createImage2D(
        context,
        RW,
        { channel_order: cl.RGBA, channel_data_type: cl.UNSIGNED_INT8 },
        1,
        1,
      );
      cl.enqueueWriteBuffer(queue, a, true, 0, 8, Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8));
      cl.enqueueCopyBufferRect(queue, a, b, [1], [4], [2, 2], 4, 0, 2, 0);
      cl.enqueueCopyBufferToImage(queue, b, image, 4, [0], [1]);
      cl.enqueueCopyImageToBuffer(queue, image, c, [0], [1], 4);
      assert.deepEqual(download(queue, c, Uint8Array), [0, 0, 0, 0, 2, 3, 6, 7]);
    }),
  );

  it(
    'finds no kernels before a build or a link, and builds a binary twice or says that it cannot',
    scoped(({ context, program }) => {
      const binary = cl.createProgramWithBinary(context, [device()], cl.getProgramInfo(program, cl.PROGRAM_BINARIES));
      const object = cl.createProgramWithSource(context, SOURCE);
      cl.compileProgram(object);
      const asks = [
        () => cl.getProgramInfo(binary, cl.PROGRAM_NUM_KERNELS),
        () => cl.getProgramInfo(binary, cl.PROGRAM_KERNEL_NAMES),
        () => cl.createKernelsInProgram(object),
      ];
      if (/Intel/.test(platformName())) asks.forEach((ask) => throwsCode(ask, 'INVALID_PROGRAM_EXECUTABLE'));
      cl.buildProgram(binary);
      if (oldPocl) throwsCode(() => cl.buildProgram(binary), 'INVALID_OPERATION', /only once/);
      else cl.buildProgram(binary);
      assert.equal(cl.createKernelsInProgram(binary).length, 3);
    }),
  );

  itWith(
    'OpenCL 2.1',
    'launches a clone that inherited a null pointer',
    scoped(({ context, queue }) => {
      const kernel = cl.createKernel(
        build(context, 'kernel void k(global int* x, global int* y) { *y = x ? 1 : 2; }'),
        'k',
      );
      const out = cl.createBuffer(context, RW, 4);
      [null, out].forEach((value, index) => cl.setKernelArg(kernel, index, null, value));
      cl.enqueueTask(queue, cl.cloneKernel(kernel));
      assert.deepEqual(download(queue, out, Int32Array), [2]);
    }),
  );

  itWith(
    { name: 'PoCL before 6', missing: !oldPocl },
    'refuses to run a kernel whose name is too long for a file',
    scoped(({ context, queue }) => {
      const [kernel] = cl.createKernelsInProgram(build(context, `kernel void ${'k'.repeat(253)}() {}`));
      throwsCode(() => cl.enqueueTask(queue, kernel), 'INVALID_KERNEL_NAME', /252/);
    }),
  );

  itWith(pocl, 'refuses a launch or a link on a device that the program was not made for', () => {
    const body = (oldPocl) => {
      const devices = cl.getDeviceIDs(info(cl.DEVICE_PLATFORM));
      const context = cl.createContext(null, devices);
      const [built, half, whole] = [0, 1, 2].map(() => cl.createProgramWithSource(context, 'kernel void k() {}'));
      cl.buildProgram(built, [devices[1]]);
      const launch = (on) => cl.enqueueTask(cl.createCommandQueue(context, on), cl.createKernel(built, 'k'));
      throwsCode(() => launch(devices[0]), oldPocl ? 'INVALID_PROGRAM_EXECUTABLE' : 'INVALID_KERNEL');
      launch(devices[1]);
      cl.compileProgram(half, [devices[0]]);
      throwsCode(() => cl.linkProgram(context, null, null, [half]), 'INVALID_OPERATION', /the link's devices/);
      cl.compileProgram(whole);
      if (oldPocl) throwsCode(() => cl.linkProgram(context, [devices[1]], null, [whole]), 'INVALID_OPERATION', /order/);
      assert.equal(cl.createKernelsInProgram(cl.linkProgram(context, null, null, [whole])).length, 1);
    };
    inChild(body, { data: oldPocl, env: { POCL_DEVICES: 'pthread pthread' } });
  });

  // The driver starts a launch only on a thread that is free, so it is given more threads than the machine may have.
  const env = { POCL_MAX_PTHREAD_COUNT: '8' };

  itWith(pocl, 'runs array operations of growing lengths side by side', () => {
    const body = () =>
      cl.scope(async () => {
        const gpu = cl.open({ device: device() });
        const lengths = Array.from({ length: 24 }, (_, step) => 1000 * Math.round(1.4 ** step));
        const count = (length, stream = gpu.stream()) =>
          stream.reduce('sum', 'sin((float) i) < 2', {}, { length, type: Int32Array });
        assert.deepEqual(await Promise.all(lengths.map((length) => count(length))), lengths);
      });
    inChild(body, { env });
  });

  /** Launches one slow kernel over each range at once, on streams or in workers. */
  const overlap = async ({ ranges, inWorkers }) => {
    const launch = ({ ranges, unready, turn = 0 }) =>
      cl.scope(async () => {
        const gpu = cl.open({ device: device() });
        const { kernels } = await gpu.compile(`kernel void slow(volatile global int* x) {
          for (int round = 0; round < 100000000; round++) x[32 * (get_global_id(0) - get_global_offset(0))]++;
        }`);
        const streams = ranges.map(() => gpu.stream());
        const arrays = streams.map((stream) => stream.zeros(Int32Array, 128));
        for (Atomics.sub(unready, 0, ranges.length); Atomics.load(unready, 0) > 0;) await sleep(1);
        await sleep(20 * turn);
        ranges.forEach((range, at) => kernels.slow({ ...range, stream: streams[at] }, arrays[at]));
        for (const x of arrays) assert.equal(await x.at(0), 100_000_000);
      });
    const unready = new Int32Array(new SharedArrayBuffer(4)).fill(ranges.length);
    if (!inWorkers) return launch({ ranges, unready });
    const ends = ranges.map((range, turn) =>
      require('node:events').once(inWorker(launch, { ranges: [range], unready, turn }), 'exit'),
    );
    for (const [code] of await Promise.all(ends)) assert.equal(code, 0);
  };

  for (const [title, ranges] of Object.entries({
    'of several widths': [1, 1, 1, 2, 3, 4].map((global) => ({ global, local: 1 })),
    'with and without an offset': [0, 0, 0, 0, 0, 1].map((offset) => ({ global: 1, local: 1, offset })),
  })) {
    for (const inWorkers of [false, true]) {
      itWith(pocl, `overlaps launches of one kernel ${title}, ${inWorkers ? 'in workers' : 'on streams'}`, () => {
        inChild(overlap, { data: { ranges, inWorkers }, env });
      });
    }
  }

  itWith(
    [pocl, 'SVM'],
    'keeps an SVM unmap behind its map on an out-of-order queue',
    scoped(({ context, queue }) => {
      const [svm, gate] = [cl.SVMAlloc(context, RW, 64), cl.createUserEvent(context)];
      cl.enqueueSVMMap(queue, false, cl.MAP_READ, svm, 64, [gate]);
      const unmapped = cl.enqueueSVMUnmap(queue, svm, null, true);
      throwsCode(() => cl.waitForEvents([unmapped]), 'INVALID_OPERATION', /user event/);
      cl.setUserEventStatus(gate, cl.COMPLETE);
      cl.waitForEvents([unmapped]);
    }, cl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
  );
});
