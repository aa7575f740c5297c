const { inspect } = require('node:util');
const old = require('opencl-napi/node-opencl');
const { assert, cl, SOURCE, device, platformName, collect, eventually, inChild, itWith, driver } = require('./support');

const UNSUPPORTED = { name: 'TypeError', message: "Unsupported type of buffer. Use node's Buffer or JS' ArrayBuffer" };
const PIXELS = { channel_order: old.RGBA, channel_data_type: old.UNSIGNED_INT8 };
const SQUARE = { type: old.MEM_OBJECT_IMAGE2D, width: 2, height: 2 };
const [START, WHOLE] = [
  [0, 0],
  [2, 2],
];

const fails = (action, message) => assert.throws(action, { name: 'Error', message });
const upload = (context, data) => old.createBuffer(context, old.MEM_COPY_HOST_PTR, data.byteLength, data);
const counting = (length) => Uint8Array.from({ length }, (_, index) => index + 1);
const joined = ([high, low]) => high * 2 ** 32 + low;

/** A test's body that is given the adapter's own platform, device, context and queue, and leaves nothing behind. */
const adapted = (body) => () =>
  cl.scope(() => {
    const platform = old.getDeviceInfo(device(), old.DEVICE_PLATFORM);
    const [target] = old.getDeviceIDs(platform);
    const context = old.createContext([old.CONTEXT_PLATFORM, platform], [target], null, null);
    const queue = old.createCommandQueueWithProperties(context, target, []);
    return body({ platform, target, context, queue });
  });

function read(queue, buffer, Type = Uint8Array) {
  const data = new ArrayBuffer(old.getMemObjectInfo(buffer, old.MEM_SIZE));
  old.enqueueReadBuffer(queue, buffer, true, 0, data.byteLength, data);
  return [...new Type(data)];
}

function readImage(queue, image) {
  const data = new Uint8Array(16);
  old.enqueueReadImage(queue, image, true, START, WHOLE, 0, 0, data);
  return [...data];
}

function kernelOf(context, source) {
  const program = old.createProgramWithSource(context, source);
  old.buildProgram(program);
  return old.createKernelsInProgram(program)[0];
}

/** Resolves to the arguments of the callback that `start` is given, which must not come before `start` returns. */
function calledBack(start) {
  return new Promise((resolve, reject) => {
    let returned = false;
    start((...args) => (returned ? resolve(args) : reject(new Error('called back at once'))));
    returned = true;
  });
}

describe('the node-opencl adapter', () => {
  describe('module', () => {
    it('has the functions of both generations, and the flags of a 2.x build', () => {
      const names = `createContext createContextFromType createCommandQueue createCommandQueueWithProperties
        createSampler createSamplerWithProperties enqueueTask createPipe SVMAlloc createImage2D unloadCompiler`;
      for (const name of names.split(/\s+/)) assert.equal(typeof old[name], 'function', name);
      assert.deepEqual([old.CL_VERSION_1_2, old.CL_VERSION_2_0, old.VERSION_1_1, old.VERSION_2_2], [true, true, 1, 1]);
    });

    it('has unsigned constants and the sizes of the scalar types', () => {
      assert.deepEqual([old.SUCCESS, old.BUILD_NONE, old.BUILD_ERROR], [0, 2 ** 32 - 1, 2 ** 32 - 2]);
      const sizes = ['CHAR', 'SHORT', 'INT', 'LONG', 'FLOAT', 'DOUBLE', 'HALF'].map((name) => old[`size_${name}`]);
      assert.deepEqual(sizes, [1, 2, 4, 8, 4, 8, 2]);
    });

    it('adds no global and no SIGINT handler', () => {
      const script = () => {
        const before = Object.getOwnPropertyNames(globalThis);
        require('opencl-napi/node-opencl');
        assert.deepEqual(Object.getOwnPropertyNames(globalThis), before);
        assert.equal(process.listenerCount('SIGINT'), 0);
      };
      inChild(script, { balanced: false });
    });
  });

  describe('errors', () => {
    it('are constants too, up to the statuses of OpenCL 1.2', () => {
      assert.equal(Object.values(old).filter((value) => value instanceof Error).length, 58);
      assert.equal(old.INVALID_WORK_GROUP_SIZE.message, 'Invalid work group size');
      assert.equal(old.BUILD_PROGRAM_FAILURE.message, 'Program build failure');
      assert.equal(old.DEVICE_NOT_FOUND.message, 'Device not found.');
      assert.equal(old.INVALID_PIPE_SIZE, cl.INVALID_PIPE_SIZE >>> 0);
    });

    it("have no code, and the main API's error as their cause", () => {
      const isPlain = (error) => error.constructor === Error && !('code' in error);
      assert.throws(
        () => old.finish(null),
        (error) => isPlain(error) && error.cause.code === 'CL_INVALID_COMMAND_QUEUE',
      );
    });

    it(
      'name the kind of handle that was due',
      adapted(({ context, queue }) => {
        for (const wrong of [null, 7, 'text', {}, queue])
          fails(() => old.retainMemObject(wrong), 'Invalid memory object');
        fails(() => old.enqueueBarrierWithWaitList(queue, [context]), 'Invalid event');
        fails(() => old.createContext(null, null), 'Invalid value');
      }),
    );

    it(
      'are TypeErrors for too few arguments, and for what is not a string or an array',
      adapted(({ context }) => {
        assert.throws(() => old.createBuffer(context, 0), new TypeError('Expected 3 arguments'));
        assert.throws(() => old.createProgramWithSource(context, 1), new TypeError('Argument 1 must be a string'));
        assert.throws(() => old.waitForEvents(null), new TypeError('Argument 0 must be an array'));
      }),
    );
  });

  describe('handles', () => {
    it(
      'are plain objects that print their kind and address, new from every query',
      adapted(({ context, queue }) => {
        const found = old.getCommandQueueInfo(queue, old.QUEUE_CONTEXT);
        assert.notEqual(found, context);
        assert.match(`${context}`, /^\[object CLContext@0x[\da-f]+\]$/);
        assert.equal(inspect(found), `${context}`);
        assert.equal(Object.prototype.toString.call(context), '[object Object]');
        old.releaseContext(found);
      }),
    );

    it(
      'release once each, and ignore further releases',
      adapted(({ context }) => {
        const buffer = old.createBuffer(context, 0, 8);
        const count = () => old.getMemObjectInfo(buffer, old.MEM_REFERENCE_COUNT);
        assert.deepEqual([old.retainMemObject(buffer), count()], [0, 2]);
        assert.deepEqual([old.releaseMemObject(buffer), old.releaseMemObject(buffer), count()], [0, 0, 1]);
        // The retained reference can no longer be given back in any other way.
        old.releaseAll();
        fails(count, 'Invalid memory object');
      }),
    );

    it(
      'own a reference when they come from a query',
      adapted(({ context, queue }) => {
        const found = old.getCommandQueueInfo(queue, old.QUEUE_CONTEXT);
        old.releaseContext(context);
        assert.equal(old.getContextInfo(found, old.CONTEXT_NUM_DEVICES), 1);
        old.releaseContext(found);
        fails(() => old.createUserEvent(context), 'Invalid context');
      }),
    );

    it('are released by the collector, and at exit', () => {
      inChild(async () => {
        const old = require('opencl-napi/node-opencl');
        const context = (globalThis.kept = old.createContext(null, [device()]));
        (() => old.getMemObjectInfo(old.createBuffer(context, 0, 8), old.MEM_CONTEXT))();
        assert.deepEqual(driver.balance, { context: 2, mem: 1 });
        await eventually(() => driver.live('context') === 1 && driver.live('mem') === 0, collect);
      });
    });

    it(
      'die in releaseAll, except platforms and root devices',
      adapted(({ target, context, queue }) => {
        assert.equal(old.releaseAll(), 0);
        fails(() => old.finish(queue), 'Invalid command queue');
        assert.equal(old.releaseContext(context), 0);
        assert.equal(old.getDeviceInfo(target, old.DEVICE_AVAILABLE), true);
      }),
    );

    itWith(
      'sub-devices',
      'are counted for sub-devices only',
      adapted(({ target }) => {
        fails(() => old.retainDevice(target), 'Invalid device');
        fails(() => old.releaseDevice(target), 'Invalid device');
        const parts = old.createSubDevices(target, [old.DEVICE_PARTITION_EQUALLY, 1, 0], 2);
        assert.equal(parts.length, old.getDeviceInfo(target, old.DEVICE_MAX_COMPUTE_UNITS));
        assert.equal(old.releaseDevice(parts[0]), 0);
        fails(() => old.getDeviceInfo(parts[0], old.DEVICE_NAME), 'Invalid device');
      }),
    );
  });

  describe('queries', () => {
    it(
      'give 64-bit values as two halves',
      adapted(({ target, context }) => {
        const size = old.getDeviceInfo(target, old.DEVICE_GLOBAL_MEM_SIZE);
        assert.equal(joined(size), cl.getDeviceInfo(device(), cl.DEVICE_GLOBAL_MEM_SIZE));
        const timed = old.createCommandQueue(context, target, old.QUEUE_PROFILING_ENABLE);
        const event = old.enqueueFillBuffer(timed, old.createBuffer(context, 0, 8), 0, 0, 8, null, true);
        old.waitForEvents([event]);
        const [start, end] = ['START', 'END'].map((name) =>
          old.getEventProfilingInfo(event, old[`PROFILING_COMMAND_${name}`]),
        );
        assert.ok(joined(start) > 0 && joined(end) >= joined(start));
      }),
    );

    it(
      'give a failed status as an unsigned number',
      adapted(({ context }) => {
        const event = old.createUserEvent(context);
        assert.equal(old.setUserEventStatus(event, -5), 0);
        assert.equal(old.getEventInfo(event, old.EVENT_COMMAND_EXECUTION_STATUS), 2 ** 32 - 5);
      }),
    );

    it(
      'keep the odd results, and refuse unknown names',
      adapted(({ target, context }) => {
        const buffer = old.createBuffer(context, 0, 8);
        assert.equal(old.getMemObjectInfo(buffer, old.MEM_HOST_PTR), undefined);
        fails(() => old.getMemObjectInfo(buffer, old.MEM_ASSOCIATED_MEMOBJECT), 'Invalid memory object');
        assert.deepEqual(
          old.getContextInfo(context, old.CONTEXT_PROPERTIES).map((item) => typeof item),
          ['number', 'number'],
        );
        for (const name of [-1.5, 'text', 99999]) fails(() => old.getDeviceInfo(target, name), 'Invalid value');
      }),
    );

    it(
      "pass the parameters of the loader's and NVIDIA's extensions to the driver",
      adapted(({ platform, target }) => {
        assert.match(old.getPlatformInfo(platform, old.PLATFORM_ICD_SUFFIX_KHR), /^\w+$/);
        const warp = () => old.getDeviceInfo(target, old.DEVICE_WARP_SIZE_NV);
        if (/NVIDIA/.test(platformName())) assert.equal(warp(), 32);
        else fails(warp, 'Invalid value');
      }),
    );
  });

  describe('contexts, queues, samplers and pipes', () => {
    it(
      'make a context from a type',
      adapted(({ platform, target }) => {
        const context = old.createContextFromType([old.CONTEXT_PLATFORM, platform], old.DEVICE_TYPE_ALL, null, null);
        assert.equal(`${old.getContextInfo(context, old.CONTEXT_DEVICES)[0]}`, `${target}`);
      }),
    );

    it(
      'take queue properties as bits or as pairs',
      adapted(({ target, context }) => {
        const withPairs = (pairs) => old.createCommandQueueWithProperties(context, target, pairs);
        const bitsOf = (queue) => old.getCommandQueueInfo(queue, old.QUEUE_PROPERTIES);
        assert.equal(bitsOf(old.createCommandQueue(context, target, null)), 0);
        assert.equal(bitsOf(withPairs([old.QUEUE_PROPERTIES, old.QUEUE_PROFILING_ENABLE])), old.QUEUE_PROFILING_ENABLE);
        fails(() => withPairs([old.QUEUE_DEVICE, 1]), 'Invalid queue properties');
        fails(() => withPairs([old.QUEUE_PROPERTIES, '2']), 'Invalid value');
      }),
    );

    itWith(
      ['images', 'OpenCL 2.0'],
      'check the types of sampler properties',
      adapted(({ context }) => {
        const withPairs = (...pairs) => old.createSamplerWithProperties(context, pairs);
        const sampler = withPairs(old.SAMPLER_NORMALIZED_COORDS, false, old.SAMPLER_FILTER_MODE, old.FILTER_LINEAR);
        const names = [old.SAMPLER_NORMALIZED_COORDS, old.SAMPLER_FILTER_MODE, old.SAMPLER_CONTEXT];
        assert.deepEqual(
          names.map((name) => old.getSamplerInfo(sampler, name)),
          [false, old.FILTER_LINEAR, undefined],
        );
        fails(() => withPairs(old.SAMPLER_NORMALIZED_COORDS, 1), 'Invalid value');
        fails(() => withPairs(old.SAMPLER_ADDRESSING_MODE, 'none'), 'Invalid value');
      }),
    );

    itWith(
      'pipes',
      'make a pipe, with null as its properties',
      adapted(({ context }) => {
        assert.equal(old.getPipeInfo(old.createPipe(context, 0, 4, 32, null), old.PIPE_MAX_PACKETS), 32);
        fails(() => old.createPipe(context, 0, 4, 32, []), 'Invalid value');
        fails(() => old.createPipe(context, 0, 0, 32, null), 'Unknown error');
      }),
    );
  });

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

  describe('programs', () => {
    it(
      'give back their source as it came, and their options without a NUL',
      adapted(({ target, context }) => {
        const source = SOURCE.replaceAll('\n', '\r\n');
        const program = old.createProgramWithSource(context, source);
        assert.equal(old.getProgramBuildInfo(program, target, old.PROGRAM_BUILD_STATUS), old.BUILD_NONE);
        assert.equal(old.buildProgram(program, null, '-DX=1'), 0);
        assert.equal(old.getProgramInfo(program, old.PROGRAM_SOURCE), source);
        assert.match(old.getProgramBuildInfo(program, target, old.PROGRAM_BUILD_OPTIONS), /^-DX=1 ?$/);
      }),
    );

    it(
      'refuse options that are not a string, and lists of unequal length',
      adapted(({ target, context }) => {
        const program = old.createProgramWithSource(context, SOURCE);
        fails(() => old.buildProgram(program, null, 1), 'Invalid build options');
        fails(() => old.compileProgram(program, null, 1), 'Invalid compiler options');
        fails(() => old.linkProgram(context, null, 1, [program]), 'Invalid compiler options');
        fails(() => old.compileProgram(program, null, null, [program], []), 'Invalid value');
        fails(() => old.createProgramWithBinary(context, [target], [1], []), 'Invalid value');
      }),
    );

    it(
      'load binaries as the query gave them, or as bytes',
      adapted(({ target, context }) => {
        const program = old.createProgramWithSource(context, SOURCE);
        old.buildProgram(program, [target]);
        const sizes = old.getProgramInfo(program, old.PROGRAM_BINARY_SIZES);
        const [binary] = old.getProgramInfo(program, old.PROGRAM_BINARIES);
        assert.ok(Buffer.isBuffer(binary.buffer));
        for (const given of [binary, binary.buffer]) {
          const loaded = old.createProgramWithBinary(context, [target], sizes, [given]);
          old.buildProgram(loaded);
          assert.equal(old.createKernelsInProgram(loaded).length, 3);
        }
      }),
    );

    itWith(
      'built-in kernels',
      'can be made of built-in kernels',
      adapted(({ target, context }) => {
        const builtIn = (name) => old.createProgramWithBuiltInKernels(context, [target], [name]);
        assert.equal(old.getProgramInfo(builtIn('pocl.add.i8'), old.PROGRAM_NUM_DEVICES), 1);
        fails(() => builtIn('missing'), 'Invalid value');
      }),
    );

    it(
      'call back later with the data and the program',
      adapted(async ({ context }) => {
        const [built, compiled] = [0, 1].map(() => old.createProgramWithSource(context, SOURCE));
        const afterBuild = await calledBack((done) => old.buildProgram(built, null, null, done, 'b'));
        assert.ok(afterBuild[0] === 'b' && afterBuild[1] === built);
        const afterCompile = await calledBack((done) =>
          old.compileProgram(compiled, null, null, null, null, done, 'c'),
        );
        assert.ok(afterCompile[0] === 'c' && afterCompile[1] === compiled);
        let linked;
        const afterLink = await calledBack(
          (done) => (linked = old.linkProgram(context, null, null, [compiled], done, 'l')),
        );
        assert.ok(afterLink[0] === 'l' && afterLink[1] === linked);
      }),
    );

    it(
      'throw when a build fails, and call back all the same',
      adapted(async ({ target, context }) => {
        const program = old.createProgramWithSource(context, 'kernel void f() { undeclared = 1; }');
        await calledBack((done) => fails(() => old.buildProgram(program, null, null, done), 'Program build failure'));
        assert.equal(old.getProgramBuildInfo(program, target, old.PROGRAM_BUILD_STATUS), old.BUILD_ERROR);
        assert.match(old.getProgramBuildInfo(program, target, old.PROGRAM_BUILD_LOG), /^[^\0]*undeclared[^\0]*$/);
      }),
    );
  });

  describe('kernels', () => {
    const ECHO = `kernel void echo(global long* out, local int* shared, char a, uint b, long c, float d, int3 e) {
      shared[0] = a;
      out[0] = shared[0]; out[1] = b; out[2] = c; out[3] = d * 2; out[4] = e.z;
    }`;
    const TYPES = ['cl_mem', '__local', 'char', 'uint', 'long', 'float', 'int3'];

    it(
      "take arguments by type name or by the driver's word, and cast them",
      adapted(({ context, queue }) => {
        const kernel = kernelOf(context, ECHO);
        for (const types of [TYPES, TYPES.map(() => null)]) {
          const out = old.createBuffer(context, 0, 40);
          const values = [out, 4, 255, 2 ** 32 - 1, -(2 ** 40) - 0.5, 1.5, [1, 2, 3]];
          values.forEach((value, index) => assert.equal(old.setKernelArg(kernel, index, types[index], value), 0));
          assert.equal(old.enqueueTask(queue, kernel), 0);
          assert.deepEqual(read(queue, out, BigInt64Array).map(Number), [-1, 2 ** 32 - 1, -(2 ** 40), 3, 3]);
        }
      }),
    );

    it(
      'refuse arguments that do not fit their type',
      adapted(({ context }) => {
        const kernel = kernelOf(context, ECHO);
        const set = (index, type, value) => () => old.setKernelArg(kernel, index, type, value);
        fails(set(0, 'long*', null), 'Invalid memory object');
        fails(set(2, 'char', 0.5), 'Invalid argument value');
        fails(set(3, 'uint', -1), 'Invalid argument value');
        fails(set(4, 'long', 1n), 'Invalid argument value');
        fails(set(6, 'int3', [1, 2]), 'Invalid argument size');
        fails(set(7, null, 1), 'Invalid argument index');
        fails(set(2, 'thing', 1), 'Unsupported OpenCL argument type: thing');
        assert.throws(set(2, 8, 1), { message: 'Typename has to be given as string' });
      }),
    );

    it(
      'take a bool as four bytes, and encode a half',
      adapted(({ context, queue }) => {
        const kernel = kernelOf(
          context,
          'kernel void f(global uint* out, uint a, ushort b) { out[0] = a; out[1] = b; }',
        );
        const out = old.createBuffer(context, 0, 8);
        old.setKernelArg(kernel, 0, 'uint*', out);
        old.setKernelArg(kernel, 1, 'bool', 'yes');
        old.setKernelArg(kernel, 2, 'half', 1.5);
        old.enqueueNDRangeKernel(queue, kernel, 1, null, [1], null);
        assert.deepEqual(read(queue, out, Uint32Array), [1, 0x3e00]);
      }),
    );

    itWith(
      'images',
      'take images and samplers',
      adapted(({ context, queue }) => {
        const kernel = kernelOf(
          context,
          `kernel void f(global uint* out, read_only image2d_t image, sampler_t sampler) {
          out[0] = read_imageui(image, sampler, (int2)(5, 5)).x;
        }`,
        );
        const out = old.createBuffer(context, 0, 4);
        const image = old.createImage(context, old.MEM_COPY_HOST_PTR, PIXELS, SQUARE, counting(16));
        const sampler = old.createSampler(context, null, old.ADDRESS_CLAMP_TO_EDGE, old.FILTER_NEAREST);
        [out, image, sampler].forEach((value, index) => old.setKernelArg(kernel, index, null, value));
        old.enqueueTask(queue, kernel);
        assert.deepEqual(read(queue, out, Uint32Array), [13]);
      }),
    );

    it(
      'need one size for each dimension',
      adapted(({ context, queue }) => {
        const kernel = kernelOf(context, 'kernel void f() {}');
        const launch =
          (...sizes) =>
          () =>
            old.enqueueNDRangeKernel(queue, kernel, 2, ...sizes);
        fails(launch([0], [1, 1], null), 'Invalid global offset');
        fails(launch(null, [1], null), 'Invalid global work size');
        fails(launch(null, null, null), 'Invalid global work size');
        fails(launch(null, [1, 1], [1]), 'Invalid work group size');
        assert.throws(old.enqueueNativeKernel, /not supported/);
      }),
    );
  });

  describe('events', () => {
    it(
      "call back later with the data, the status and the caller's own handle",
      adapted(async ({ context, queue }) => {
        const gate = old.createUserEvent(context);
        const marker = old.enqueueMarkerWithWaitList(queue, [gate], true);
        assert.deepEqual([old.enqueueMarkerWithWaitList(queue, null), old.flush(queue)], [0, 0]);
        const [data, status, event] = await calledBack((done) => {
          old.setEventCallback(marker, old.COMPLETE, done, 'mine');
          old.setUserEventStatus(gate, old.COMPLETE);
        });
        assert.deepEqual([data, status, event === marker], ['mine', old.COMPLETE, true]);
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
