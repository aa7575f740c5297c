// What long Fourier transforms take of memory and of the JavaScript thread, and what a lack of memory leaves.

const { assert, cl, MIB, device, inChild, itWith, fullRun } = require('../support');
const { inEachForm, isSimulated } = require('../support/arrays');

const FAST = { name: 'a device that is not simulated', missing: isSimulated() };

inEachForm('a transform that lacks memory', (form) => {
  itWith([FAST, fullRun(form === 'gpu')], 'has changed no array, at whatever limit it fails', () => {
    const body = async () => {
      const gpu = cl.open({ device: device() });
      const random = gpu.random(1);
      const [rows, columns] = process.env.OPENCL_NAPI_SHAPE === 'gpu' ? [2503, 16] : [1031, 256];
      const z = random.normal(cl.complex64, [rows, columns]);
      const reals = random.normal(Float32Array, [rows, 2 * columns]);
      const half = random.normal(cl.complex64, [rows, columns + 1]);
      const calls = [
        ['fft', z, z],
        ['rfft', reals, half],
        ['irfft', half, reals],
      ];
      for (const [name, x, out] of calls) {
        const before = [await x.read(), await out.read()];
        const expected = await cl.scope(() => x[name]({ axes: [0, 1] }).read());
        let refusals = 0;
        for (let spare = 1024; ; spare *= 1.5, refusals++) {
          await gpu.finish();
          cl.reclaim();
          cl.setMemoryLimits({ max: cl.memoryInfo().allocated.bytes + Math.ceil(spare) });
          try {
            x[name]({ axes: [0, 1], out });
            break;
          } catch (error) {
            assert.equal(error.code, 'CL_MEM_OBJECT_ALLOCATION_FAILURE');
          } finally {
            cl.setMemoryLimits({ max: 1024 * MIB });
          }
          assert.deepEqual([await x.read(), await out.read()], before, `${name} with ${spare} bytes to spare`);
        }
        assert.ok(refusals > 10, `${name} was refused ${refusals} times`);
        assert.deepEqual(await out.read(), expected, name);
      }
    };
    inChild(body, { env: { OPENCL_NAPI_SHAPE: form }, timeout: 600_000 });
  }).timeout(0);
});

describe('a long transform', () => {
  // Primes just past a good size of convolution, a batch of lines, and one of columns.
  const cases = [[[1_572_869]], [[1_048_583]], [[16, 131_101]], [[2053, 1024], 0]];
  for (const [shape, axes = -1] of cases) {
    const times = shape.length === 1 ? 5 : 2.5;
    itWith([FAST], `of ${shape.join(' x ')} takes at most ${times} times the array, tables and all`, () => {
      const body = async ([shape, axes, times]) => {
        const gpu = cl.open({ device: device() });
        const z = gpu.random(1).normal(cl.complex64, shape);
        const original = await z.read();
        const before = cl.memoryInfo().allocated.bytes;
        z.fft({ axes, out: z });
        await gpu.finish();
        const taken = (cl.memoryInfo().peakBytes - before) / z.byteLength;
        assert.ok(taken > 1 && taken <= times, `it took ${taken} times`);
        require('./numpy').assertNear(await z.ifft({ axes, out: z }).read(), original);
      };
      inChild(body, { data: [shape, axes, times], timeout: 600_000 });
    }).timeout(0);
  }

  itWith([FAST], 'works out few sines on the host, and is right when its tables are too large to cache', () => {
    const body = async () => {
      const gpu = cl.open({ device: device() });
      cl.setCacheLimits({ planBytes: '1m' });
      const { sin } = Math;
      let sines = 0;
      Math.sin = (angle) => (sines++, sin(angle));
      for (const length of [2 ** 16, 2 ** 22, 2_097_169]) {
        sines = 0;
        const spectrum = gpu.zeros(Float32Array, length).fill(1, 1, 2).fft();
        assert.ok(sines > 0 && sines < 2000, `${sines} sines for ${length} points`);
        const angle = (at) => (-2 * Math.PI * (at >> 1)) / length;
        const roots = new Float64Array(2 * length).map((_, at) => (at % 2 ? sin : Math.cos)(angle(at)));
        require('./numpy').assertNear(await spectrum.read(), roots, `for ${length} points`);
      }
    };
    inChild(body, { timeout: 600_000 });
  }).timeout(0);

  itWith([FAST], 'that does not fit is refused before any table is made', () => {
    const body = () => {
      const gpu = cl.open({ device: device() });
      const x = gpu.zeros(Float32Array, 4);
      cl.setMemoryLimits({ max: '512m' });
      // The result does not fit, then the convolution does not, and then the tables do not.
      for (const sizes of [100_000_007, 40_000_003, 15_000_017]) {
        const hostBytes = process.memoryUsage().arrayBuffers;
        assert.throws(() => x.fft({ sizes }), { code: 'CL_MEM_OBJECT_ALLOCATION_FAILURE' });
        assert.ok(process.memoryUsage().arrayBuffers < hostBytes + MIB);
        assert.equal(cl.memoryInfo().caches.plans, 0);
      }
    };
    inChild(body, { timeout: 600_000 });
  }).timeout(0);
});
