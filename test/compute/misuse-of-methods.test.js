const { assert, cl, device, inChild, tempFolder, driver, eventually } = require('../support');

describe("misuse of the compute layer's methods", function () {
  this.timeout(0);
  const run = (body) => inChild(body, { data: tempFolder(), timeout: 900_000 });

  it('is tried for every one of them', () => {
    run((folder) => {
      const { methodsOn, methodsOf } = require('./methods');
      const gpu = cl.open({ device: device() });
      const calls = methodsOn(gpu, folder);
      const owners = new Map(Object.entries(calls).map(([title, make]) => [title.split('.')[0], make]));
      owners.delete('kernels');
      const all = [...owners].flatMap(([owner, make]) => methodsOf(make()[0]).map((name) => `${owner}.${name}`));
      assert.deepEqual(
        all.filter((title) => !calls[title]),
        ['gpu.release', 'array.toJSON'],
      );
    });
  });

  it('with any wrong argument gives a clear error or a result, and leaks nothing', () => {
    run(async (folder) => {
      const { spoil, state } = require('./spoil');
      const [gpu, other] = [0, 1].map(() => cl.open({ device: device() }));
      cl.setMemoryLimits({ max: '64m' });
      const dead = gpu.zeros(Int32Array, 4);
      dead.release();
      const wrongObjects = [
        dead,
        other.zeros(Int32Array, 4),
        gpu.zeros(Float32Array, 4),
        gpu.zeros(Int32Array, 5),
        gpu.context,
      ];
      const others = () => wrongObjects.map((object) => () => object);
      const calls = require('./methods').methodsOn(gpu, folder);
      const unclear = [];
      for (const [title, make] of Object.entries(calls)) {
        const name = title.split('.')[1];
        const call = ([owner, ...args]) => owner[name](...args);
        await cl.scope(async () => void (await call(make())));
        await gpu.finish();
        // The right program is in the cache now. A spoilt one would take a while to build.
        process.env.LAYER_FAIL = 'clBuildProgram 0 999999 -11';
        for (const [index, right] of make().entries()) {
          for (const wrong of index === 0 ? [] : spoil(right, others)) {
            const { buffers } = cl.memoryInfo().inUse;
            await cl.scope(async () => {
              const args = make();
              state.interrupted = false;
              args[index] = wrong([...args], args[index]);
              try {
                await call(args);
              } catch (error) {
                // A getter that calls the library leaves that call's name behind.
                const named =
                  error.message.startsWith(`${name}: `) || (state.interrupted && /^release: /.test(error.message));
                const isClear = named && [cl.OpenCLError, TypeError, RangeError].includes(error.constructor);
                if (!isClear) unclear.push(`${title}, argument ${index}: ${error}`);
              }
            });
            const hasLeftNone = () => cl.memoryInfo().inUse.buffers <= buffers;
            // On a busy device its map is not waited for, and the buffer lasts until that has run.
            if (title === 'gpu.pinned') await eventually(hasLeftNone);
            assert.ok(hasLeftNone(), `${title} left a buffer`);
          }
        }
        process.env.LAYER_FAIL = '';
      }
      assert.deepEqual([...new Set(unclear)], []);
    });
  });

  it('by a driver, at each call in turn, gives an error or the right result, and leaks nothing', () => {
    run(async (folder) => {
      const { methodsOn } = require('./methods');
      const gpu = cl.open({ device: device() });
      const contents = (value) =>
        value?.readSync && !value.released
          ? value.readSync()
          : ArrayBuffer.isView(value)
            ? [...value]
            : typeof value === 'object'
              ? undefined
              : value;
      let errors = 0;
      for (const [title, make] of Object.entries(methodsOn(gpu, folder))) {
        /** What the call returns, and what it leaves in the arrays that it is given. */
        const attempt = (plan) =>
          cl.scope(async () => {
            const [owner, ...args] = make();
            let result;
            try {
              process.env.LAYER_FAIL = plan;
              result = await owner[title.split('.')[1]](...args);
            } finally {
              process.env.LAYER_FAIL = '';
            }
            return [result, owner, ...args].filter((it) => typeof it !== 'function').map(contents);
          });
        const expected = await attempt('');
        const { buffers } = cl.memoryInfo().inUse;
        for (const status of [cl.OUT_OF_RESOURCES, ...(require('.').isFull ? [cl.INVALID_VALUE] : [])]) {
          for (let skip = 0, failed = true; failed; skip++) {
            const before = driver.lines.length;
            const outcome = await attempt(`* ${skip} 1 ${status}`).catch((error) => error);
            failed = driver.lines.slice(before).find(({ verb }) => verb === 'fail');
            const when = `${title}, when ${failed?.kind} failed with ${status}`;
            if (failed && outcome instanceof cl.OpenCLError) errors++;
            else assert.deepEqual(outcome, expected, `${when}: ${outcome}`);
            const hasLeftNone = () => cl.memoryInfo().inUse.buffers <= buffers;
            // On a busy device its map is not waited for, and the buffer lasts until that has run.
            if (title === 'gpu.pinned') await eventually(hasLeftNone);
            assert.ok(hasLeftNone(), `${when}, left a buffer`);
          }
        }
      }
      assert.ok(errors > 100, `${errors} errors`);
      gpu.release();
      await eventually(() => Object.keys(driver.balance).length === 0);
    });
  });

  it('of a leak check gives a clear error', () => {
    const testing = require('opencl-napi/testing');
    assert.deepEqual(Object.keys(testing).sort(), ['allowLeaks', 'assertNoLeaks', 'beginLeakCheck']);
    const end = testing.beginLeakCheck('ignored');
    cl.createContext(null, [device()]);
    assert.throws(end, { name: 'LeakError' });
    assert.doesNotThrow(end);
    for (const wrong of [undefined, null, 1, 'fn', {}])
      assert.throws(() => testing.assertNoLeaks(wrong), /^TypeError: assertNoLeaks: fn/);
  });
});
