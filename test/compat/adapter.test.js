const { inspect } = require('node:util');
const { assert, cl, device, platformName, collect, eventually, inChild, itWith, driver } = require('../support');
const { old, fails, joined, adapted } = require('../support/adapter');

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
});
