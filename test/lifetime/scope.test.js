const { assert, cl, MIB, RW, device, rig, makers, sleep, eventually, inChild, itWith, driver } = require('../support');

describe('scope', () => {
  let context;
  const make = () => cl.createBuffer(context, RW, 16);
  const states = (...handles) => handles.map(({ released }) => released);
  before(() => (context = cl.createContext(null, [device()])));
  after(() => context.release());

  it('releases what was made inside, in the documented order', () => {
    inChild(() => {
      let start;
      const kinds = cl.scope(() => {
        const all = makers(rig());
        globalThis.kept = Object.values(all).flatMap((make) => [make(), make()]);
        cl.reclaim();
        start = driver.lines.length;
        return Object.keys(all);
      });
      assert.deepEqual(driver.assertOrder(start), kinds);
      assert.deepEqual(driver.balance, {});
    });
  });

  it('releases on a throw, and passes the error on', () => {
    let inside;
    const fail = () => {
      inside = make();
      throw new Error('mine');
    };
    assert.throws(() => cl.scope(fail), /mine/);
    assert.equal(inside.released, true);
  });

  it('passes what it returns to the enclosing scope, through arrays, maps, sets and fields', () => {
    class Holder {
      #secret;
      constructor(field, secret) {
        this.field = field;
        this.#secret = secret;
      }
      get secret() {
        return assert.fail(`a getter was called for ${this.#secret}`);
      }
    }
    let [returned, hidden] = [];
    cl.scope(() => {
      returned = cl.scope(() => {
        const result = {
          list: [make(), { deep: make() }],
          holder: new Holder(new Map([[1, new Set([make()])]]), (hidden = make())),
        };
        return Object.assign(result, { cycle: result });
      });
      const [inSet] = returned.holder.field.get(1);
      assert.deepEqual(states(returned.list[0], returned.list[1].deep, inSet, hidden), [false, false, false, true]);
      assert.throws(() => hidden.retain(), /not searched through closures, getters, private fields/);
    });
    assert.deepEqual(states(returned.list[0], returned.list[1].deep), [true, true]);
  });

  it('finds what it returns among millions of numbers, and in an array with holes', () => {
    for (const list of [new Array(20_000_000).fill(0.5), []]) {
      const last = list.length || 2 ** 32 - 2;
      cl.scope(() => {
        let other;
        cl.scope(() => ((other = make()), (list[last] = make()), list));
        assert.deepEqual(states(list[last], other), [false, true]);
      });
    }
  });

  it('spares what is kept, retained, or was made outside', () => {
    const outside = make();
    let [kept, retained] = [];
    cl.scope(() => cl.scope(() => void ([kept, retained] = [cl.keep(make()), make().retain()])));
    assert.deepEqual(states(outside, kept, retained), [false, false, false]);
    for (const handle of [outside, kept, retained]) handle.release();
    assert.deepEqual(states(outside, kept, retained), [true, true, true]);
    assert.throws(() => cl.keep({}), TypeError);
  });

  it('does not release again what was released inside', () => {
    const result = inChild(() => cl.scope(() => cl.createContext(null, [device()]).release()));
    assert.equal(result.driver.count('release', 'context'), 1);
  });

  it('keeps interleaved async scopes apart, also when one rejects', () => {
    inChild(async () => {
      const context = cl.createContext(null, [device()]);
      const job = (size, pause, ending) =>
        cl.scope(async () => {
          const own = [];
          for (let step = 0; step < 3; step++) {
            own.push(cl.createBuffer(context, RW, size));
            await sleep(pause);
          }
          await ending(own);
        });
      const failing = job(16, 1, () => Promise.reject(new Error('mine')));
      const patient = job(32, 2, async (own) => {
        await assert.rejects(failing, /mine/);
        assert.deepEqual([driver.live('mem'), own.some(({ released }) => released)], [3, false]);
      });
      await Promise.allSettled([failing]);
      await patient;
      assert.equal(driver.live('mem'), 0);
    });
  });

  it('gives an object made after its scope has ended to the nearest open one', async () => {
    let late;
    await cl.scope(async () => {
      cl.scope(() => void setTimeout(() => (late = make())));
      await eventually(() => late);
      assert.equal(late.released, false);
    });
    assert.equal(late.released, true);
  });

  itWith("the host's memory", 'keeps nothing from the collector while it is open', () => {
    const result = inChild(() => {
      cl.scope(() => {
        const context = cl.createContext(null, [device()]);
        for (let i = 0; i < 200; i++) cl.createBuffer(context, RW, 64 * MIB);
      });
    });
    assert.ok(result.driver.peak('mem') <= 3);
  });
});
