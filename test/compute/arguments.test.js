// Arguments of the compute layer that could be taken for something else, and so give wrong data without a word.

const {
  assert,
  cl,
  SOURCE,
  device,
  driver,
  info,
  has,
  eventually,
  inChild,
  inWorker,
  itWith,
  opened,
  tempFolder,
} = require('../support');
const { methodsOn } = require('../support/methods');

describe('a surplus argument', () => {
  it(
    'is refused by every method but pick, and those that are given as listeners',
    opened(async (gpu) => {
      for (const [title, make] of Object.entries(methodsOn(gpu, tempFolder()))) {
        const name = title.split('.')[1];
        if (/^(release|finish|add|pack|unpack|pick)$/.test(name)) continue;
        const [owner, ...args] = make();
        await assert.rejects(async () => owner[name](...args, 3), {
          name: 'TypeError',
          message: `${name}: too many arguments; it has no use for 3`,
        });
      }
      assert.throws(() => cl.open({}, 'cpu'), /^TypeError: open: too many/);
      assert.equal(gpu.zeros(Float32Array, 2, undefined).length, 2);
    }),
  );
});

describe('an index on a device array', () => {
  it(
    'is refused, to read or to write, and other properties are left alone',
    opened((gpu) => {
      const x = gpu.zeros(Float32Array, 4);
      for (const index of [0, 1, 4, -1, 0.5]) {
        assert.throws(() => x[index], /no elements on the host; use await x.read\(\) or await x.at/);
        assert.throws(() => (x.subarray()[index] = 9), /no elements on the host; use await x.write/);
      }
      x.note = 'mine';
      assert.deepEqual(
        [x.note, x.other, x instanceof Object, Object.hasOwn(x, 'note')],
        ['mine', undefined, true, true],
      );
    }),
  );
});

describe("a program's kernels", () => {
  it(
    'can be asked for any name, and list their parameters as they were written',
    opened((gpu) => {
      const { kernels } = gpu.compileSync('kernel void fft(global float* length, int step) { *length = step; }');
      assert.deepEqual([kernels.ifft, kernels.FFT, Object.keys(kernels)], [undefined, undefined, ['fft']]);
      assert.deepEqual(
        kernels.fft.parameters.map(({ name }) => name),
        ['length', 'step'],
      );
      assert.throws(() => kernels.fft({ global: 1 }, null, 0.5), /parameter "step"/);
    }),
  );

  it(
    'refuse memory that was laid out for another type',
    opened((gpu) => {
      const { k } = gpu.compileSync(`typedef int count; typedef float real; struct body { float3 at; float mass; };
        kernel void k(count n, global uchar3* pixels, local float* a, local real* b, global struct body* all, global real* r) {}`).kernels;
      const bytes = (length) => gpu.zeros(Uint8Array, length);
      const right = [1, bytes(8), 4, 8, bytes(64), gpu.zeros(Float32Array, 1)];
      k({ global: 1 }, ...right);
      for (const [index, wrong, message] of [
        [0, Float32Array.of(1.5), /"n" \(count\) must be an integer/],
        [1, bytes(6), /"pixels".* a multiple of its type's 4 \(a vector of three .*vload3\), got 6/],
        [2, 3, /"a".* a multiple of its type's 4, got 3/],
        [3, 6, /"b".* a multiple of its type's 4, got 6/],
        [4, bytes(48), /"all".* a multiple of its type's 32, got 48/],
        [5, bytes(4), /"r".* must be a device array of Float32Array/],
      ])
        assert.throws(() => k({ global: 1 }, ...right.with(index, wrong)), message);
      assert.throws(() => cl.setKernelArg(k.kernel, 0, null, Float32Array.of(1.5)), /must be an integer/);
      assert.throws(() => cl.setKernelArg(k.kernel, 2, null, 3), /a multiple of its type's 4/);
    }),
  );

  itWith(
    'views that go to a kernel without a copy',
    'get a sub-buffer for a view at the start too, and one for two equal views',
    () => {
      inChild(() => {
        const gpu = cl.open({ device: device() });
        const { add } = gpu.compileSync(SOURCE).kernels;
        const step = info(cl.DEVICE_MEM_BASE_ADDR_ALIGN) / 32;
        const x = gpu.empty(Int32Array, 2 * step).fill(1);
        const subBuffers = (...args) => (add({ global: step }, ...args), driver.count('create', 'mem') - 1);
        assert.equal(subBuffers(x, x.subarray()), 0);
        assert.equal(subBuffers(x.subarray(0, step), x.subarray(step)), 2);
        assert.equal(subBuffers(x.subarray(step), x.subarray(step)), 3);
        assert.deepEqual([...x.readSync().subarray(step - 1, step + 1)], [2, 6]);
      });
    },
  );
});

describe("a small read from a card's memory", () => {
  it('gives its value although the device is released first, as on a CPU', () => {
    const body = async () => {
      const gpu = cl.open({ device: device() });
      const x = gpu.array(Float32Array.of(1, 2));
      await x.sum();
      const pending = [x.at(1), x.sum(), x.read(), x.argmax()];
      const isPinned = driver.live('mapping') === 1;
      gpu.release();
      assert.deepEqual([isPinned, ...(await Promise.all(pending))], [true, 2, 3, Float32Array.of(1, 2), 1]);
      await eventually(() => Object.keys(driver.balance).length === 0);
    };
    inChild(body, { env: { LAYER_CARD: String(2 ** 32) } });
  });
});

describe('a device without doubles', () => {
  for (const [which, imitation] of [
    ['that says so', 'LAYER_NO_DOUBLES'],
    ["that declares them, as Apple's do", 'LAYER_APPLE'],
  ]) {
    it(`${which}, computes in floats and refuses doubles`, () => {
      const body = async () => {
        const gpu = cl.open({ device: device() });
        const n = gpu.array(Int32Array.of(1, 16777216));
        assert.deepEqual(
          await gpu.map('n * 0.5 + (n > k)', { n, k: 16777215.5 }, { type: Float32Array }).read(),
          Float32Array.of(0.5, 8388609),
        );
        await assert.rejects(
          gpu.map('n * 0.5', { n: n.fill(16777217) }, { type: Float32Array }).read(),
          /needs doubles/,
        );
        const x = gpu.zeros(Float64Array, 2);
        for (const call of [
          () => x.sum(),
          () => gpu.map('(int)(double)n', { n }),
          () => gpu.random(1).normal(Float64Array, 1),
        ])
          await assert.rejects(async () => call(), /the device has no doubles; use Float32Array/);
      };
      inChild(body, { env: { [imitation]: '1' } });
    });
  }
});

describe('the largest expression', () => {
  itWith(
    {
      name: 'a driver that builds it within minutes',
      missing: !has('long loops') || !has('commands that run in the background'),
    },
    'is built, in a worker too',
    () => {
      const body = async () => {
        const work = async () => {
          const gpu = cl.open({ device: device() });
          const text = Array.from({ length: 2000 }, (_, at) => `x == ${3 * at}`).join('||');
          assert.deepEqual(
            await (await gpu.array(Int32Array.of(3, 4, 5997)).filter(text)).read(),
            Int32Array.of(3, 5997),
          );
          const names = Array.from({ length: 250 }, (_, at) => `x${at}`);
          const one = gpu.array(Int32Array.of(1));
          const inputs = Object.fromEntries(names.map((name) => [name, one]));
          assert.equal(await gpu.map(names.join('+'), inputs).at(0), 250);
          assert.throws(() => gpu.map('x0', { ...inputs, one }), /the number of inputs must be at most 250, got 251/);
        };
        await require('node:events').once(inWorker(work), 'exit');
      };
      inChild(body);
    },
  );
});
