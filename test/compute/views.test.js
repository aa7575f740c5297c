// Views of device arrays, and copies between them.

const { assertNoLeaks } = require('opencl-napi/testing');
const { assert, cl, info, device, opened, inChild, collect, eventually, throwsCode, driver } = require('../support');
const { cast, checked, itForTypes, sample, assertSame } = require('../support/arrays');
const { seeded } = require('../support/random');

const BUMP = 'kernel void bump(global int* x) { x[get_global_id(0)] += 1; }';
const alignment = () => info(cl.DEVICE_MEM_BASE_ADDR_ALIGN) / 32;

describe('views and copies', () => {
  itForTypes('follow a typed array through random steps', async (gpu, Type) => {
    const random = seeded(1);
    for (const length of [0, 1, 7, 300, 5000]) {
      const whole = sample(random, Type, length);
      const pairs = [[gpu.array(whole), whole]];
      for (let step = 0; step < 60; step++) {
        const [x, host] = random.pick(pairs);
        const index = () => random.below(2 * host.length + 5) - host.length - 2;
        const range = [index(), index()].slice(0, random.below(3));
        const [y, other] = random.pick(pairs.filter(([it]) => it.length <= x.length));
        const [offset, fresh] = [random.below(x.length - y.length + 1), sample(random, Type, y.length)];
        await random.pick([
          () => pairs.push([x.subarray(...range), host.subarray(...range)]),
          () => pairs.push([x.slice(...range), host.slice(...range)]),
          () => [x.set(y, offset), host.set(other, offset)],
          () => [x.set(fresh, offset), host.set(fresh, offset)],
          () => Promise.all([x.write(fresh, offset), host.set(fresh, offset)]),
          () => [x, host].forEach((it) => it.fill(cast(Type, step), ...range)),
          async () => assert.equal(await x.at(offset - 2), host.at(offset - 2)),
          async () => assertSame(await x.read(fresh, offset), host.slice(offset, offset + fresh.length)),
        ])();
      }
      for (const [x, host] of pairs) {
        assert.deepEqual([x.byteOffset, x.byteLength], [host.byteOffset, host.byteLength]);
        assertSame(x.readSync(), host);
      }
    }
  });

  it(
    'copy between parts that overlap, in both directions',
    checked((gpu) => {
      for (const [from, to] of [
        [0, 1],
        [1, 0],
        [0, 4000],
        [4000, 0],
        [3, 3],
      ]) {
        const host = Int32Array.from({ length: 20_000 }, (_, i) => i);
        const x = gpu.array(host);
        x.set(x.subarray(from, from + 16_000), to);
        assertSame(x.readSync(), host.copyWithin(to, from, from + 16_000));
      }
    }),
  );

  it(
    'show the same bytes as another type',
    checked(async (gpu) => {
      const x = gpu.array(Float32Array.of(1, -0, 2, NaN));
      assertSame(await x.subarray(0, 2).view(Uint32Array).read(), Uint32Array.of(0x3f800000, 0x80000000));
      x.view(Uint8Array).subarray(8, 12).view(Int32Array).fill(0x40400000);
      assert.deepEqual([await x.at(2), await x.at(-1), await x.at(4), await x.at(-5)], [3, NaN, undefined, undefined]);
      assert.throws(() => x.subarray(1, 3).view(BigInt64Array), /^RangeError: view: .*byteOffset .*multiple of 8/);
      assert.throws(() => x.subarray(0, 3).view(BigInt64Array), /^RangeError: view: .*byteLength .*multiple of 8/);
    }),
  );

  it(
    'refuse bad input by name, and leak nothing',
    opened(async (gpu) => {
      const [x, ints] = [gpu.zeros(Float32Array, 4), gpu.zeros(Int32Array, 4)];
      const foreign = cl.open({ device: device() }).zeros(Float32Array, 4);
      await assertNoLeaks(async () => {
        assert.throws(() => x.subarray(0.5), /subarray: begin must be/);
        assert.throws(() => x.slice(0, '2'), /slice: end must be/);
        assert.throws(() => x.view(Array), /view: type must be the class of a typed array/);
        assert.throws(() => x.set([1]), /set: source must be a Float32Array.*got an array/);
        assert.throws(() => x.set(ints), /set: source must be a Float32Array.*got .*Int32Array/);
        assert.throws(() => x.set(x, 1), /set: offset \+ source.length must be at most the array's 4/);
        assert.throws(() => x.set(x, -1), /set: offset must be/);
        throwsCode(() => x.set(foreign), 'INVALID_CONTEXT', /^set: .*another context/);
        await assert.rejects(x.at(), /at: index must be/);
      });
    }),
  );
});

describe("a view as a kernel's argument", () => {
  it(
    'starts at its own first element, if that is aligned',
    checked((gpu) => {
      const [{ bump }, step] = [gpu.compileSync(BUMP).kernels, alignment()];
      const x = gpu.zeros(Int32Array, 4 * step);
      const inner = x.subarray(step).subarray(step, step + 3);
      for (const view of [x.subarray(0, 2), inner, inner, x.subarray(1, 1)]) bump({ global: view.length }, view);
      assertSame(x.readSync(), new Int32Array(4 * step).fill(1, 0, 2).fill(2, 2 * step, 2 * step + 3));
    }),
  );

  it(
    'is copied in and out otherwise',
    opened((gpu) => {
      const [{ bump }, x] = [gpu.compileSync(BUMP).kernels, gpu.zeros(Int32Array, 4)];
      bump({ global: 2 }, x.subarray(1));
      assert.deepEqual([...x.readSync()], [0, 1, 1, 0]);
    }),
  );

  it('leaves a bounded number of sub-buffers in a loop that drops each view', () => {
    const body = ([source, step]) => {
      const gpu = cl.open({ device: device() });
      const [{ bump }, x] = [gpu.compileSync(source).kernels, gpu.zeros(Int32Array, step + 1)];
      for (let round = 0; round < 30_000; round++) bump({ global: 1 }, x.subarray(step));
      assert.equal(x.readSync()[step], 30_000);
    };
    const peak = inChild(body, { data: [BUMP, alignment()] }).driver.peak('mem');
    assert.ok(peak <= 10_000, `peaked at ${peak}`);
  });
});

describe("a view's lifetime", () => {
  it(
    'ends with its array, and never by its own release',
    opened(async (gpu) => {
      const [{ bump }, step] = [gpu.compileSync(BUMP).kernels, alignment()];
      await assertNoLeaks(async () => {
        const x = gpu.zeros(Int32Array, step + 1);
        const view = x.subarray(step);
        bump({ global: 1 }, view);
        view.release();
        assert.deepEqual([view.released, x.released, await view.at(0)], [false, false, 1]);
        x.release();
        assert.equal(view.released, true);
        const uses = [() => view.readSync(), () => view.subarray(), () => view.slice(), () => view.scan()];
        uses.push(
          () => bump({ global: 1 }, view),
          () => gpu.map('view', { view }),
          () => view.set(Int32Array.of(1)),
        );
        for (const use of uses) throwsCode(use, 'INVALID_MEM_OBJECT', /has been released/);
        await assert.rejects(view.sum(), /sum: .*has been released/);
      });
    }),
  );

  it(
    'takes the array out of a scope that returns it, and leaves an outer array alone',
    opened((gpu) => {
      let dropped;
      const kept = cl.scope(() => {
        dropped = gpu.zeros(Int32Array, 3).subarray(1);
        return gpu.array(Int32Array.of(1, 2, 3)).subarray(1);
      });
      const inner = [];
      cl.scope(() => void inner.push(kept.subarray(1)));
      assert.deepEqual([dropped.released, [...kept.readSync()], [...inner[0].readSync()]], [true, [2, 3], [3]]);
    }),
  );

  it('keeps the memory from the collector, until it is dropped too', () => {
    const body = async ([source, step]) => {
      const gpu = cl.open({ device: device() });
      const views = (() => [
        gpu
          .zeros(Int32Array, step + 1)
          .fill(7)
          .subarray(step),
      ])();
      await collect();
      cl.reclaim();
      gpu.compileSync(source).kernels.bump({ global: 1 }, views[0]);
      assert.deepEqual([...views.pop().readSync()], [8]);
      await eventually(
        () => driver.live('mem') === 0,
        () => collect().then(() => cl.reclaim()),
      );
      gpu.release();
    };
    inChild(body, { data: [BUMP, alignment()] });
  });
});
