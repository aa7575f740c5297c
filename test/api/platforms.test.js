const {
  assert,
  cl,
  MIB,
  RW,
  device,
  info,
  platformName,
  version,
  rig,
  upload,
  download,
  makers,
  delivered,
  collect,
  eventually,
  throwsCode,
  inChild,
  itWith,
  scoped,
  installed,
  onlyDriver,
  driver,
} = require('../support');

describe('platforms, devices, contexts and queues', () => {
  it('lists platforms and devices, the same handles each time', () => {
    const platform = info(cl.DEVICE_PLATFORM);
    assert.ok(cl.getPlatformIDs().includes(platform));
    assert.match(cl.getPlatformInfo(platform, cl.PLATFORM_VERSION), /^OpenCL \d\.\d[^\0]*$/);
    assert.ok(cl.getDeviceIDs(platform, cl.DEVICE_TYPE_ALL).includes(device()));
    throwsCode(
      () => cl.getDeviceIDs(platform, 2 ** 20),
      platformName() === 'Oclgrind' || platformName().startsWith('Port') ? 'DEVICE_NOT_FOUND' : 'INVALID_DEVICE_TYPE',
    );
  });

  it('decodes each kind of device info', () => {
    assert.equal(info(cl.DEVICE_AVAILABLE), true);
    assert.equal(info(cl.DEVICE_MAX_WORK_ITEM_SIZES).length, info(cl.DEVICE_MAX_WORK_ITEM_DIMENSIONS));
    assert.ok(
      info(cl.DEVICE_GLOBAL_MEM_SIZE) >= info(cl.DEVICE_MAX_MEM_ALLOC_SIZE) &&
        info(cl.DEVICE_MAX_MEM_ALLOC_SIZE) >= MIB,
    );
    assert.equal(info(cl.DEVICE_PARENT_DEVICE), null);
    for (const name of [cl.PROGRAM_BINARIES, cl.MEM_SIZE, 0])
      throwsCode(() => info(name), 'INVALID_VALUE', /not a parameter/);
  });

  itWith('OpenCL 3.0', 'decodes names with versions', () => {
    const names = info(cl.DEVICE_EXTENSIONS_WITH_VERSION).map(({ name }) => name);
    assert.ok(names.length > 0 && names.every((name) => /^(__open)?cl_\w+$/.test(name)));
    assert.equal(cl.VERSION_MAJOR(info(cl.DEVICE_NUMERIC_VERSION)), 3);
  });

  it('packs and unpacks versions', () => {
    const packed = cl.MAKE_VERSION(1023, 2, 3);
    assert.deepEqual(
      [packed, cl.VERSION_MAJOR(packed), cl.VERSION_MINOR(packed), cl.VERSION_PATCH(packed)],
      [0xffc02003, 1023, 2, 3],
    );
  });

  itWith('sub-devices', 'computes on a sub-device that has been released', () =>
    cl.scope(() => {
      const [part] = cl.createSubDevices(device(), [cl.DEVICE_PARTITION_EQUALLY, 1]);
      assert.equal(cl.getDeviceInfo(part, cl.DEVICE_MAX_COMPUTE_UNITS), 1);
      assert.equal(cl.getDeviceInfo(part, cl.DEVICE_PARENT_DEVICE), device());
      assert.deepEqual(cl.getDeviceInfo(part, cl.DEVICE_PARTITION_TYPE), [cl.DEVICE_PARTITION_EQUALLY, 1]);
      const gpu = cl.open({ device: part });
      part.release();
      assert.deepEqual([...gpu.zeros(Int32Array, 2).fill(3).readSync()], [3, 3]);
      throwsCode(() => cl.createSubDevices(device(), [cl.DEVICE_PARTITION_EQUALLY, 0]), 'INVALID_VALUE');
    }),
  );

  itWith('a host timer', 'reads the timers as bigints', () => {
    const [onDevice, onHost] = cl.getDeviceAndHostTimer(device());
    assert.ok(onDevice > 0n && cl.getHostTimer(device()) >= onHost);
  });

  it('builds again after the compiler is unloaded', () => {
    inChild(
      () => {
        cl.unloadPlatformCompiler(info(cl.DEVICE_PLATFORM));
        cl.unloadCompiler();
        assert.equal(cl.getKernelInfo(rig().scale, cl.KERNEL_NUM_ARGS), 2);
        assert.ok(driver.count('call', 'clUnloadPlatformCompiler') >= 2);
      },
      { env: { LAYER_CALLS: '1' } },
    );
  });

  it('makes contexts from devices and from a type', () =>
    cl.scope(() => {
      const properties = [cl.CONTEXT_PLATFORM, info(cl.DEVICE_PLATFORM)];
      for (const context of [
        cl.createContext([...properties, 0], [device()]),
        cl.createContextFromType(properties, cl.DEVICE_TYPE_ALL),
      ]) {
        assert.equal(cl.getContextInfo(context, cl.CONTEXT_DEVICES)[0], device());
        const [name, platform, ...rest] = cl.getContextInfo(context, cl.CONTEXT_PROPERTIES);
        assert.deepEqual([name, platform === properties[1], rest], [cl.CONTEXT_PLATFORM, true, []]);
      }
      throwsCode(() => cl.createContext([0x2008, 1], [device()]), 'INVALID_PROPERTY');
      throwsCode(() => cl.createContext([cl.CONTEXT_PLATFORM, 1], [device()]), 'INVALID_PLATFORM');
      throwsCode(() => cl.createContext(null, []), 'INVALID_VALUE');
    }));

  it("delivers a context's errors, and does not keep the context for them", () => {
    inChild(async () => {
      const heard = [];
      const listen = (...args) => heard.push(args);
      (() => void cl.createContext(null, [device()], listen, 'mine'))();
      await eventually(() => heard.length > 0 && driver.live('context') === 0, collect);
      assert.deepEqual(heard, [['a complaint', 'mine']]);
    });
  });

  for (const [kind, setter, needs] of [
    ['mem', 'setMemObjectDestructorCallback', []],
    ['context', 'setContextDestructorCallback', 'OpenCL 3.0'],
  ]) {
    itWith(
      needs,
      `calls back when a ${kind} is destroyed`,
      scoped(async (parts) => {
        const [handle, heard] = [makers(parts)[kind](), []];
        handle.label = 'mine';
        cl[setter](handle, (object, data) => heard.push([object.kind, object.label, object.released, data]), 5);
        handle.retain().release();
        await delivered(parts.context);
        assert.deepEqual(heard, []);
        handle.release();
        await eventually(() => heard.length > 0);
        assert.deepEqual(heard, [[kind, 'mine', true, 5]]);
      }),
    );
  }

  it(
    "reports a queue's properties, and profiles with bigints",
    scoped(({ context, queue }) => {
      assert.equal(cl.getCommandQueueInfo(queue, cl.QUEUE_PROPERTIES), cl.QUEUE_PROFILING_ENABLE);
      assert.equal(cl.getCommandQueueInfo(queue, cl.QUEUE_DEVICE), device());
      const event = cl.enqueueFillBuffer(queue, cl.createBuffer(context, RW, MIB), 1, 0, MIB, null, true);
      cl.finish(queue);
      const [start, end] = [cl.PROFILING_COMMAND_START, cl.PROFILING_COMMAND_END].map((name) =>
        cl.getEventProfilingInfo(event, name),
      );
      assert.ok(typeof start === 'bigint' && start > 0n && end >= start);
      assert.equal(cl.getEventInfo(event, cl.EVENT_COMMAND_TYPE), cl.COMMAND_FILL_BUFFER);
    }, cl.QUEUE_PROFILING_ENABLE),
  );

  itWith(
    'OpenCL 2.0',
    'makes a queue from a list of properties',
    scoped(({ context }) => {
      const queue = cl.createCommandQueueWithProperties(context, device(), [
        cl.QUEUE_PROPERTIES,
        cl.QUEUE_PROFILING_ENABLE,
      ]);
      assert.equal(cl.getCommandQueueInfo(queue, cl.QUEUE_PROPERTIES), cl.QUEUE_PROFILING_ENABLE);
      assert.equal(
        cl.getCommandQueueInfo(cl.createCommandQueueWithProperties(context, device()), cl.QUEUE_PROPERTIES),
        0,
      );
    }),
  );

  itWith(
    'on-device queues',
    'sets the default on-device queue, which takes no host command',
    scoped(({ context, queue }) => {
      const bits = cl.QUEUE_ON_DEVICE | cl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
      const inner = cl.createCommandQueueWithProperties(context, device(), [cl.QUEUE_PROPERTIES, bits]);
      cl.setDefaultDeviceCommandQueue(context, device(), inner);
      assert.equal(cl.getCommandQueueInfo(queue, cl.QUEUE_DEVICE_DEFAULT), inner);
      throwsCode(() => cl.enqueueMarker(inner), 'INVALID_COMMAND_QUEUE');
    }),
  );

  it(
    'orders commands with markers and barriers, old and new',
    scoped(({ context, queue }) => {
      const buffer = upload(context, Int32Array.of(0));
      const gate = cl.createUserEvent(context);
      assert.equal(cl.enqueueWaitForEvents(queue, [gate]), undefined);
      cl.enqueueFillBuffer(queue, buffer, 1, 0, 4);
      assert.equal(cl.enqueueBarrier(queue), undefined);
      const [barrier, marker] = [cl.enqueueBarrierWithWaitList(queue, null, true), cl.enqueueMarker(queue)];
      assert.ok(cl.getEventInfo(marker, cl.EVENT_COMMAND_EXECUTION_STATUS) > cl.COMPLETE);
      cl.setUserEventStatus(gate, cl.COMPLETE);
      cl.flush(queue);
      cl.waitForEvents([barrier, marker]);
      assert.deepEqual(
        [barrier, marker].map((event) => cl.getEventInfo(event, cl.EVENT_COMMAND_TYPE)),
        [cl.COMMAND_BARRIER, cl.COMMAND_MARKER],
      );
      assert.deepEqual(download(queue, buffer, Int32Array), [1]);
    }),
  );

  const oclgrind = installed('Oclgrind', '/usr/lib/oclgrind/liboclgrind-rt-icd.so');
  itWith(oclgrind, 'throws from every newer call on an OpenCL 1.2 driver, naming the version', () => {
    const body = () => {
      const { context, queue, program, scale } = rig();
      const [buffer, bytes] = [cl.createBuffer(context, RW, 32), new Uint8Array(32)];
      const image = [
        { channel_order: cl.R, channel_data_type: cl.FLOAT },
        { type: cl.MEM_OBJECT_IMAGE1D, width: 1 },
      ];
      const calls = {
        createCommandQueueWithProperties: [context, device()],
        setDefaultDeviceCommandQueue: [context, device(), queue],
        getDeviceAndHostTimer: [device()],
        getHostTimer: [device()],
        setContextDestructorCallback: [context, () => {}],
        createBufferWithProperties: [context, null, RW, 4],
        createImageWithProperties: [context, null, RW, ...image],
        createPipe: [context, RW, 4, 4],
        getPipeInfo: [buffer, cl.PIPE_PACKET_SIZE],
        createSamplerWithProperties: [context],
        createProgramWithIL: [context, bytes],
        setProgramSpecializationConstant: [program, 1, bytes],
        setProgramReleaseCallback: [program, () => {}],
        cloneKernel: [scale],
        getKernelSubGroupInfo: [scale, null, cl.KERNEL_MAX_NUM_SUB_GROUPS],
        setKernelArgSVMPointer: [scale, 0, bytes],
        setKernelExecInfo: [scale, cl.KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, false],
        SVMAlloc: [context, RW, 4],
        enqueueSVMFree: [queue, []],
        enqueueSVMMemcpy: [queue, true, bytes, bytes, 4],
        enqueueSVMMemFill: [queue, bytes, 0, 4],
        enqueueSVMMap: [queue, true, cl.MAP_READ, bytes, 4],
        enqueueSVMUnmap: [queue, bytes],
        enqueueSVMMigrateMem: [queue, [bytes], null, 0],
      };
      assert.equal(version(), 1.2);
      for (const [call, args] of Object.entries(calls)) {
        assert.throws(() => cl[call](...args), {
          code: 'CL_INVALID_OPERATION',
          call,
          message: /needs .*OpenCL [23]\.\d/,
        });
      }
    };
    inChild(body, { env: onlyDriver(oclgrind.path) });
  });
});
