// Faults of drivers that may not be at hand, which the test layer imitates, and errors that must name the right cause.

const { assert, cl, MIB, RW, SOURCE, device, rig, build, upload, download, throwsCode } = require('../support');
const { inChild, itWith, driver, spinFor } = require('../support');

// The device is not chosen by name where the platform goes by another.
const ONE_PLATFORM = { name: 'a single platform', missing: cl.getPlatformIDs().length > 1 };
const disguised = (name, more) => ({ env: { LAYER_PLATFORM_NAME: name, OPENCL_NAPI_DEVICE: undefined, ...more } });

describe("the adapter's handles", () => {
  it('are checked as strictly after they have been logged', () => {
    inChild(() => {
      const old = require('opencl-napi/node-opencl');
      const { context, program } = rig();
      const binaries = old.getProgramInfo(program, old.PROGRAM_BINARIES);
      const sizes = cl.getProgramInfo(program, cl.PROGRAM_BINARY_SIZES);
      const header = old.createProgramWithBinary(context, [device()], sizes, binaries);
      const refusal = () => {
        try {
          old.compileProgram(old.createProgramWithSource(context, SOURCE), null, null, [header], ['header.h']);
        } catch (error) {
          return error.message;
        }
        return assert.fail('a binary was taken for a header');
      };
      const before = refusal();
      assert.match(require('node:util').inspect(header), /^\[object CLProgram@0x[1-9a-f][0-9a-f]+\]$/);
      assert.equal(refusal(), before);
    });
  });
});

describe('parameters that the driver describes badly', () => {
  itWith('images', 'take an image, which is never probed with a null pointer', () => {
    const body = () => {
      const { context, queue } = rig();
      const source = 'kernel void width(read_only image2d_t image, global int* x) { x[0] = get_image_width(image); }';
      const kernel = cl.createKernel(build(context, source, '-cl-kernel-arg-info'), 'width');
      const format = { channel_order: cl.RGBA, channel_data_type: cl.UNSIGNED_INT8 };
      const image = cl.createImage(context, RW, format, { type: cl.MEM_OBJECT_IMAGE2D, width: 5, height: 2 });
      const x = upload(context, Int32Array.of(0));
      throwsCode(() => cl.setKernelArg(kernel, 0, 'ulong', 1), 'INVALID_MEM_OBJECT', /takes an image/);
      cl.setKernelArg(kernel, 0, 'image2d_t', image);
      cl.setKernelArg(kernel, 1, 'int*', x);
      cl.enqueueTask(queue, kernel);
      assert.deepEqual(download(queue, x, Int32Array), [5]);
    };
    inChild(body, { env: { LAYER_TYPES: 'none' } });
  });

  for (const type of ['float*', null]) {
    it(`take a buffer for an opaque pointer with an access qualifier, given the type ${type}`, () => {
      const body = (type) => {
        const { context, queue } = rig();
        const scale = cl.createKernel(build(context, SOURCE, '-cl-kernel-arg-info'), 'scale');
        const x = upload(context, Float32Array.of(3));
        assert.equal(cl.getKernelArgInfo(scale, 0, cl.KERNEL_ARG_TYPE_NAME), '__opaque_ptr;8');
        throwsCode(() => cl.setKernelArg(scale, 0, 'ulong', 1), 'INVALID_MEM_OBJECT', /takes a buffer/);
        cl.setKernelArg(scale, 0, type, x);
        cl.setKernelArg(scale, 1, 'float', 2);
        cl.enqueueTask(queue, scale);
        assert.deepEqual(download(queue, x, Float32Array), [6]);
      };
      inChild(body, { data: type, env: { LAYER_TYPES: 'opaque' } });
    });
  }
});

describe('OUT_OF_RESOURCES from an enqueue', () => {
  it('keeps its status and names the likely causes when next to no memory is held', () => {
    inChild(() => {
      const { context, queue } = rig();
      const x = cl.createBuffer(context, RW, 16);
      process.env.LAYER_FAIL = 'clEnqueueFillBuffer 0 99 -5';
      const fill = () => cl.enqueueFillBuffer(queue, x, Int32Array.of(1), 0, 16);
      throwsCode(fill, 'OUT_OF_RESOURCES', /holds only 16 .*out of bounds/);
      assert.equal(driver.lines.filter(({ verb }) => verb === 'fail').length, 2);
    });
  });

  it('is retried as a lack of memory when much is held', () => {
    inChild(() => {
      const { context, queue } = rig();
      const x = cl.createBuffer(context, RW, 8 * MIB);
      const fill = () => cl.enqueueFillBuffer(queue, x, Int32Array.of(7), 0, 16);
      process.env.LAYER_FAIL = 'clEnqueueFillBuffer 0 5 -5';
      fill();
      assert.deepEqual(download(queue, x, Int32Array, 1), [7]);
      process.env.LAYER_FAIL = 'clEnqueueFillBuffer 0 99 -5';
      throwsCode(fill, 'MEM_OBJECT_ALLOCATION_FAILURE', /Release something.*\n.*out of bounds/);
    });
  });
});

describe('a driver whose queues end with a failed command', () => {
  const fragile = disguised('rusticl', { LAYER_FRAGILE_QUEUES: '1' });
  const needs = [ONE_PLATFORM, 'commands that run in the background'];

  for (const status of [-1, -5]) {
    itWith(needs, `does not pass off the command's status ${status} as a call's`, () => {
      const body = (status) => {
        const { context, queue } = rig();
        const [x, gate] = [upload(context, Int32Array.of(1)), cl.createUserEvent(context)];
        cl.enqueueFillBuffer(queue, x, Int32Array.of(2), 0, 4, [gate]);
        cl.setUserEventStatus(gate, status);
        const message = new RegExp(`has failed with status ${status}, .* make a new queue`);
        for (const wait of [() => cl.finish(queue), () => download(queue, x, Int32Array)]) {
          throwsCode(wait, 'EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST', message);
        }
        assert.equal(cl.memoryInfo().retries, 0);
      };
      inChild(body, { ...fragile, data: status });
    });
  }

  itWith(needs, 'keeps its queue when a user event is released unset', () => {
    const body = () => {
      const { context, queue } = rig();
      const [x, gate] = [upload(context, Int32Array.of(1)), cl.createUserEvent(context)];
      const marker = cl.enqueueMarkerWithWaitList(queue, [gate], true);
      gate.release();
      cl.finish(queue);
      const status = cl.getEventInfo(marker, cl.EVENT_COMMAND_EXECUTION_STATUS);
      assert.equal(status, cl.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
      assert.deepEqual(download(queue, x, Int32Array), [1]);
    };
    inChild(body, fragile);
  });
});

describe('a finish after a flush', () => {
  const body = () => {
    const parts = rig();
    const [x, host] = [upload(parts.context, Int32Array.of(7)), new Int32Array(1)];
    const launch = spinFor(parts, 200);
    cl.enqueueReadBuffer(parts.queue, x, false, 0, 4, host);
    cl.flush(parts.queue);
    cl.finish(parts.queue);
    assert.deepEqual([cl.getEventInfo(launch, cl.EVENT_COMMAND_EXECUTION_STATUS), host[0]], [cl.COMPLETE, 7]);
  };

  it('waits for the commands', () => void inChild(body));

  itWith(ONE_PLATFORM, 'waits for them on a driver that would not', () => {
    inChild(body, disguised('rusticl', { LAYER_HASTY_FINISH: '1' }));
  });
});

describe('PoCL 1.8, which writes its name in lower case', () => {
  itWith(ONE_PLATFORM, 'gets the guards of old versions', () => {
    const body = () => {
      const { context, queue } = rig();
      const name = 'k'.repeat(253);
      const kernel = cl.createKernel(build(context, `kernel void ${name}() {}`), name);
      throwsCode(() => cl.enqueueTask(queue, kernel), 'INVALID_KERNEL_NAME', /more than 252 characters/);
    };
    inChild(body, disguised('Portable Computing Language', { LAYER_PLATFORM_VERSION: 'OpenCL 2.0 pocl 1.8  Linux' }));
  });
});

describe("one of Apple's own GPUs", () => {
  const apple = { env: { LAYER_APPLE: '1', OPENCL_NAPI_DEVICE: undefined } };

  itWith(ONE_PLATFORM, 'fills a buffer, and gives zeros in memory that was used before', () => {
    inChild(() => {
      const { context, queue } = rig();
      const x = upload(context, Int32Array.of(1, 2));
      cl.enqueueFillBuffer(queue, x, 7, 0, 8);
      assert.deepEqual([download(queue, x, Int32Array), driver.live('event')], [[7, 7], 0]);
      const gpu = cl.open({ device: device() });
      gpu.array(Int32Array.of(1, 2)).release();
      assert.deepEqual([...gpu.zeros(Int32Array, 2).readSync()], [0, 0]);
    }, apple);
  });

  itWith([ONE_PLATFORM, 'images'], 'fills an image', () => {
    inChild(() => {
      const { context, queue } = rig();
      const format = { channel_order: cl.RGBA, channel_data_type: cl.UNSIGNED_INT8 };
      const pixel = new Uint8Array(4);
      const image = cl.createImage2D(context, RW | cl.MEM_COPY_HOST_PTR, format, 1, 1, 0, pixel);
      cl.enqueueFillImage(queue, image, Uint32Array.of(1, 2, 3, 4), [0], [1]);
      cl.enqueueReadImage(queue, image, true, [0], [1], 0, 0, pixel);
      assert.deepEqual([...pixel], [1, 2, 3, 4]);
    }, apple);
  });

  itWith([ONE_PLATFORM, 'SVM'], 'fills shared virtual memory', () => {
    inChild(() => {
      const { context, queue } = rig();
      const svm = cl.SVMAlloc(context, RW, 8);
      const host = Int32Array.of(1, 2);
      cl.enqueueSVMMemcpy(queue, true, svm, host, 8);
      cl.enqueueSVMMemFill(queue, svm, 7, 8);
      cl.enqueueSVMMemcpy(queue, true, host, svm, 8);
      assert.deepEqual([...host], [7, 7]);
    }, apple);
  });

  itWith([ONE_PLATFORM, 'true times for commands'], 'gives times in nanoseconds, to an event and to a profile', () => {
    inChild(async () => {
      const TICK = 42;
      const trueTime = (kind) => driver.lines.findLast((line) => line.verb === 'time' && line.kind === kind).bytes;
      const event = spinFor(rig(cl.QUEUE_PROFILING_ENABLE), 0);
      cl.waitForEvents([event]);
      const end = Number(cl.getEventProfilingInfo(event, cl.PROFILING_COMMAND_END));
      assert.ok(Math.abs(end - trueTime('end')) <= TICK, `${end} for ${trueTime('end')}`);

      const gpu = cl.open({ device: device() });
      const x = gpu.empty(Int32Array, 2 ** 16);
      const [{ ms }] = (await gpu.profile(() => void x.fill(1))).rows;
      const lasted = trueTime('end') - trueTime('start');
      assert.ok(Math.abs(ms * 1e6 - lasted) <= 2 * TICK, `${ms} ms for ${lasted} ns`);
    }, apple);
  });
});

describe('the doubles of a device', () => {
  const body = (expected) => {
    const addon = { exports: {} };
    const { sharedObjects } = process.report.getReport();
    process.dlopen(
      addon,
      sharedObjects.find((name) => /opencl.napi\.(node|dll)$/.test(name)),
    );
    const nothing = () => {};
    const natives = addon.exports.declarations()[0][1];
    const exchange = new Uint8Array(Number(/EXCHANGE_BYTES = (\d+)/.exec(natives)[1]));
    const native = addon.exports.open({
      exchange,
      makeError: (_, why) => new Error(why),
      recover: nothing,
      wake: nothing,
    });
    const [id] = native.devices(native.platforms()[0], cl.DEVICE_TYPE_ALL);
    const source = 'kernel void k(global double* x) { *x += 1; }';
    const use = () => cl.createKernel(build(rig().context, source), 'k');
    assert.equal(native.hasDoubles(id), expected === undefined);
    if (expected) throwsCode(use, expected);
    else use();
  };

  for (const [title, switches, failure] of [
    ['count where a kernel can use them', {}],
    ['do not count where they are only declared', { LAYER_APPLE: '1' }, 'INVALID_KERNEL'],
    ['do not count where they are not declared', { LAYER_NO_DOUBLES: '1' }, 'BUILD_PROGRAM_FAILURE'],
  ]) {
    const env = { ...switches, OPENCL_NAPI_DEVICE: undefined };
    itWith([ONE_PLATFORM, 'doubles'], title, () => void inChild(body, { env, data: failure }));
  }
});

describe('a driver that crashes if a context is used during a build', () => {
  itWith(ONE_PLATFORM, 'has ended each build by the time that the call returns', () => {
    const body = async () => {
      const program = cl.createProgramWithSource(cl.createContext(null, [device()]), SOURCE);
      const [started, built] = [performance.now(), cl.buildProgramAsync(program)];
      assert.ok(performance.now() - started >= 300);
      await built;
      assert.equal(cl.createKernel(program, 'scale').kind, 'kernel');
    };
    inChild(body, disguised('Oclgrind', { LAYER_BUILD_MS: '300' }));
  });
});
