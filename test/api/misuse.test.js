const { assert, cl, RW, device, has, rig, makers, throwsCode, inChild, scoped, driver } = require('../support');

describe('misuse', function () {
  this.timeout(0);

  it('of any argument of any function gives a clear error or a result, and leaks nothing', () => {
    const body = async () => {
      const [{ context, program }, other] = [rig(), rig()];
      const calls = require('./calls').callsIn(context, program);
      const untried = Object.keys(cl).filter((name) => typeof cl[name] === 'function' && !calls[name]);
      assert.deepEqual(untried.sort(), ['OpenCLError', 'fromNativeHandle', 'releaseAll']);

      const [dead, foreign] = [0, 1].map(() =>
        Object.fromEntries(Object.entries(makers(other)).map(([kind, make]) => [kind, make()])),
      );
      Object.values(dead).forEach((handle) => handle.release());
      cl.setUserEventStatus(foreign.event, cl.COMPLETE);
      const { spoil, state } = require('./spoil');
      const others = ({ kind }) => [() => dead[kind], () => foreign[kind]?.retain(), () => dead.program];

      for (const [name, argumentsFor] of Object.entries(calls)) {
        // A build that is let through takes a while, and the checks before it are the same for each way of asking.
        process.env.LAYER_FAIL = /^build/.test(name)
          ? 'clBuildProgram 0 9999 -11'
          : /^compile/.test(name)
            ? 'clCompileProgram 0 9999 -15'
            : '';
        for (const [index, right] of argumentsFor().entries()) {
          for (const wrong of spoil(right, others)) {
            await cl.scope(async () => {
              const args = argumentsFor();
              state.interrupted = false;
              args[index] = wrong([...args], args[index]);
              if (process.env.MISUSE_LOG)
                require('node:fs').writeSync(
                  1,
                  `${name} ${index} ${require('node:util').inspect(args[index], { customInspect: false, breakLength: Infinity })}\n`,
                );
              try {
                await cl[name](...args);
              } catch (error) {
                // A getter that calls the library leaves that call's name behind.
                const named =
                  error.message.startsWith(`${name}: `) || (state.interrupted && error.message.startsWith('release: '));
                if (!named || ![cl.OpenCLError, TypeError, RangeError].includes(error.constructor)) throw error;
              }
            });
          }
        }
      }
    };
    inChild(body, { timeout: 600_000 });
  });

  it('by a driver, at each call in turn, gives an error or the right result, and leaks nothing', () => {
    const body = async () => {
      const binaries = cl.scope(() => cl.getProgramInfo(rig().program, cl.PROGRAM_BINARIES));
      const job = async () => {
        const gpu = cl.open({ device: device() });
        const { context, queue } = gpu;
        const program = cl.createProgramWithBinary(context, [device()], binaries);
        await cl.buildProgramAsync(program);
        const add = cl
          .createKernelsInProgram(program)
          .find((kernel) => cl.getKernelInfo(kernel, cl.KERNEL_FUNCTION_NAME) === 'add');
        const [x, gate] = [gpu.array(Int32Array.of(1)), cl.createUserEvent(context)];
        const lent = cl.createBuffer(context, cl.MEM_USE_HOST_PTR, 4, Int32Array.of(2));
        cl.setKernelArg(add, 0, 'int*', cl.createSubBuffer(lent, 0, 0, 4));
        cl.setKernelArg(add, 1, 'int*', x.buffer);
        const done = cl.enqueueTask(queue, add, [gate], true);
        if (has('SVM')) cl.enqueueSVMMemFill(queue, cl.SVMAlloc(context, RW, 4), 0, 4);
        cl.setUserEventStatus(gate, cl.COMPLETE);
        await cl.waitForEventsAsync([done]);
        assert.equal(new Int32Array(cl.enqueueMapBuffer(queue, x.buffer, true, cl.MAP_READ, 0, 4).buffer)[0], 3);
        assert.deepEqual(await x.read(gpu.pinned(Int32Array, 1)).then(([value]) => value), 3);
      };
      let errors = 0;
      for (const status of [cl.INVALID_VALUE, cl.OUT_OF_HOST_MEMORY]) {
        for (let skip = 0; ; skip++) {
          const before = driver.lines.length;
          process.env.LAYER_FAIL = `* ${skip} 1 ${status}`;
          await cl.scope(job).catch((error) => {
            if (!(error instanceof cl.OpenCLError)) throw error;
            errors++;
          });
          process.env.LAYER_FAIL = '';
          cl.releaseAll();
          const failed = driver.lines.slice(before).find(({ verb }) => verb === 'fail');
          assert.deepEqual(driver.balance, {}, `after ${failed?.kind} failed`);
          if (!failed) break;
        }
      }
      assert.ok(errors > 40, `${errors} errors`);
    };
    inChild(body, { timeout: 600_000 });
  });

  it('does not hang behind a user event that is collected in the middle of the call', () => {
    inChild(() => {
      const { context, queue } = rig();
      const waits = Object.defineProperty([0], 0, { get: () => cl.createUserEvent(context) });
      process.env.LAYER_FAIL = 'clEnqueueMarkerWithWaitList 0 3 -6';
      throwsCode(() => cl.enqueueMarkerWithWaitList(queue, waits), 'EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST');
      // On some drivers a finish needs a marker too.
      delete process.env.LAYER_FAIL;
      cl.finish(queue);
    });
  });

  it(
    'refuses enormous lists and texts at once',
    scoped(({ context, queue }) => {
      assert.throws(
        () => cl.enqueueMarkerWithWaitList(queue, new Array(2 ** 20 + 1)),
        /waitList must be at most 1048576 items/,
      );
      assert.throws(() => cl.createProgramWithSource(context, 'x'.repeat(2 ** 28 + 1)), /at most 268435456 characters/);
    }),
  );
});
