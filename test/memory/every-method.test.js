// What each method of the compute layer does with memory, at the driver. The list of methods is checked to be whole in
// `misuse-of-methods.test.js`.

const { assert, cl, device, driver, inChild, tempFolder, collect, eventually, reclaimUntil } = require('../support');

describe('every method of the compute layer', function () {
  this.timeout(0);
  const run = (body) => inChild(body, { data: tempFolder(), timeout: 900_000 });

  it('lets go of its arrays after a call that throws, after its first call, and after a later one', () => {
    run(async (folder) => {
      const { methodsOn, variantsOn } = require('./methods');
      // The cache of what the operations work out stays as it is, since it is what must not keep an array.
      cl.setCacheLimits({ poolBytes: 0, plans: 0 });
      const gpu = cl.open({ device: device() });
      await gpu.zeros(Float32Array, 1).sum();
      await collect();
      const live = driver.live('mem');
      let thrown = 0;
      for (const [title, make] of Object.entries({ ...methodsOn(gpu, folder), ...variantsOn(gpu) })) {
        const call = async (plan) => {
          const [owner, ...args] = make();
          process.env.LAYER_FAIL = plan;
          try {
            const result = await owner[title.split('.')[1]](...args);
            // The error of a command that waited for its build is its result's.
            if (result?.readSync) result.readSync();
          } catch (error) {
            if (!plan) throw error;
            thrown++;
          }
          process.env.LAYER_FAIL = '';
        };
        for (const plan of [`clEnqueueNDRangeKernel 0 9 ${cl.INVALID_VALUE}`, '', '', `* 2 1 ${cl.INVALID_VALUE}`]) {
          await call(plan);
          await gpu.finish();
          await eventually(() => driver.live('mem') <= live, collect).catch(() => assert.fail(`${title} kept memory`));
        }
      }
      assert.ok(thrown > 80, `${thrown} calls threw`);
    });
  });

  it('lets go of a dropped device before the event loop turns, unless it has returned a promise', () => {
    run(async (folder) => {
      const { methodsOn, variantsOn } = require('./methods');
      const callsOn = (gpu) => Object.entries({ ...methodsOn(gpu, folder), ...variantsOn(gpu) });
      const call = ([title, make]) => {
        const [owner, ...args] = make();
        return owner[title.split('.')[1]](...args);
      };
      const promising = new Set();
      await cl.scope(async () => {
        for (const entry of callsOn(cl.open({ device: device() }))) {
          const result = call(entry);
          if (result?.then && !result.readSync) promising.add(entry[0]);
          await result;
        }
      });
      const useAndDrop = () => {
        const calls = callsOn(cl.open({ device: device() })).filter(([title]) => !promising.has(title));
        assert.ok(calls.length > 60, `${calls.length} calls`);
        for (const entry of calls) call(entry);
      };
      useAndDrop();
      reclaimUntil(() => driver.live('context') === 0);
    });
  });

  it('has changed no array if it throws for lack of memory, at whichever step that is', () => {
    run(async (folder) => {
      const { methodsOn, variantsOn } = require('./methods');
      cl.setCacheLimits({ poolBytes: 0, plans: 0 });
      cl.configure({ autoCollect: false });
      const gpu = cl.open({ device: device() });
      const arraysIn = (value) =>
        value?.readSync ? [value] : value?.constructor === Object ? Object.values(value).flatMap(arraysIn) : [];
      let thrown = 0;
      for (const [title, make] of Object.entries({ ...methodsOn(gpu, folder), ...variantsOn(gpu) })) {
        await cl.scope(async () => {
          const [owner, ...args] = make();
          const contents = () => [owner, ...args].flatMap(arraysIn).map((it) => it.readSync());
          const before = contents();
          for (let step = 0; ; step++) {
            process.env.LAYER_FAIL = `clCreateBuffer ${step} 999 ${cl.MEM_OBJECT_ALLOCATION_FAILURE}`;
            const error = await (async () => void (await owner[title.split('.')[1]](...args)))().catch((it) => it);
            process.env.LAYER_FAIL = '';
            if (!error) break;
            thrown++;
            assert.equal(error.code, 'CL_MEM_OBJECT_ALLOCATION_FAILURE', `${title}: ${error.stack}`);
            assert.deepEqual(contents(), before, `${title} changed an array at step ${step}`);
          }
        });
      }
      assert.ok(thrown > 80, `${thrown} calls threw`);
    });
  });

  it('leaves an array that it has half changed unreadable, if the driver refuses a later command', () => {
    inChild(async () => {
      const gpu = cl.open({ device: device() });
      const x = gpu.map('40000 - i', {}, { type: Int32Array, length: 40_000 });
      const { rows } = await gpu.profile(() => x.slice().sort());
      const launches = rows.reduce((sum, { name, calls }) => sum + (name.endsWith('buffer') ? 0 : calls), 0);
      process.env.LAYER_FAIL = `clEnqueueNDRangeKernel ${launches - 1} 1 ${cl.INVALID_VALUE}`;
      assert.throws(() => x.sort(), { code: 'CL_INVALID_VALUE' });
      await assert.rejects(x.sum(), /^RangeError: sort failed after it had begun to change this array/);
      assert.equal(await x.fill(1).sum(), 40_000);
    });
  });
});
