// Fourier transforms, against NumPy in doubles.

const { assert, cl, itWith, opened, isFull, fullRun } = require('../support');
const { checked, inEachForm, isSimulated } = require('../support/arrays');
const { layerTools, withLimits } = require('../support/limits');
const { agree, assertNear, numpy, runCases } = require('../support/numpy');

const { FUZZ_RUNS } = process.env;

/** The definition, for a short line of pairs. */
function byDefinition(pairs) {
  const n = pairs.length / 2;
  const roots = Array.from({ length: n }, (_, k) => [
    Math.cos((2 * Math.PI * k) / n),
    -Math.sin((2 * Math.PI * k) / n),
  ]);
  const result = new Float64Array(2 * n);
  for (let k = 0; k < n; k++) {
    for (let j = 0; j < n; j++) {
      const [c, s] = roots[(j * k) % n];
      result[2 * k] += pairs[2 * j] * c - pairs[2 * j + 1] * s;
      result[2 * k + 1] += pairs[2 * j] * s + pairs[2 * j + 1] * c;
    }
  }
  return result;
}

inEachForm('transforms', (form) => {
  // Each length is a program of its own in the form for a GPU, which takes a CPU's driver seconds.
  const isBrief = form === 'gpu' && !FUZZ_RUNS;

  for (const type of ['complex64', 'complex128']) {
    const needs = [numpy, ...(type === 'complex128' ? ['doubles', fullRun(isBrief)] : [])];
    const usualCount = isBrief ? (isFull ? 4 : 2) : 60;
    itWith(
      needs,
      `agree with NumPy over random shapes, views and options, for ${type}`,
      checked((gpu) => agree(gpu, 'transforms', type, { compare: assertNear, usualCount })),
    ).timeout(0);

    const long = isBrief ? (type === 'complex64' ? [646] : []) : [646, 1009, 2018, 16129, 2 ** 17, 999_983];
    for (const length of isSimulated() ? long.slice(0, 3) : long) {
      itWith(
        [...needs, fullRun(isBrief || length > 2 ** 17)],
        `agree with NumPy for ${length} points of ${type}`,
        checked((gpu) => runCases(gpu, 'lines', type, 1, length, assertNear)),
      ).timeout(0);
    }
  }

  // Odd and even counts of parts, three passes, and primes whose convolution just fits or just does not.
  const reals = [2 * 75 * 75, 2 * 80 * 80, 683, 691, 2 * 3 ** 9, 2 ** 22].slice(0, isBrief ? 1 : isSimulated() ? 4 : 6);
  for (const type of isBrief ? [Float32Array] : [Float32Array, Float64Array]) {
    itWith(
      type === Float64Array ? ['doubles', fullRun()] : [],
      `give half of the complex spectrum for long lines of ${type.name}, and undo that`,
      checked(async (gpu) => {
        for (const length of reals) {
          const x = gpu.random(length).normal(type, [length > 2 ** 20 ? 1 : 3, length]);
          const half = x.fft().pick(null, [0, (length >> 1) + 1]);
          const spectrum = x.rfft();
          assertNear(await spectrum.read(), await half.read(), `for ${length} points`);
          assertNear(await spectrum.irfft({ sizes: length }).read(), await x.read(), `for ${length} points, undone`);
          if (isBrief) continue;
          assertNear(await x.T.rfft({ axes: 0 }).read(), await half.T.read(), `for ${length} points, down columns`);
        }
      }),
    ).timeout(0);
  }

  // The least prime that takes a convolution, and convolutions with each odd factor, in one pass and in several.
  const primes = isBrief || isSimulated() ? [131, 257] : [131, 257, 263, 331, 1009, 1031, 2039, 4093, 4099];
  for (const type of isBrief ? [Float32Array] : [Float32Array, Float64Array]) {
    itWith(
      type === Float64Array ? ['doubles', fullRun()] : [],
      `take real lines of prime length, whole or padded, for ${type.name}`,
      checked(async (gpu) => {
        for (const sizes of isBrief && !isFull ? [131] : primes) {
          const whole = gpu.random(sizes).uniform(type, [5, sizes]);
          for (const x of [whole, whole.pick(null, [0, 100]), whole.pick(null, [0, 1])]) {
            const [what, padded] = [`for ${x.shape[1]} of ${sizes} points`, gpu.zeros(type, [5, sizes])];
            padded.pick(null, [0, x.shape[1]]).set(x);
            const pairs = Float64Array.from(await padded.pick(4).read()).reduce(
              (all, it) => (all.push(it, 0), all),
              [],
            );
            const spectrum = x.rfft({ sizes });
            assertNear(await spectrum.pick(4).read(), byDefinition(pairs).slice(0, sizes + 1), what);
            assertNear(await spectrum.irfft({ sizes }).read(), await padded.read(), `${what}, undone`);
            if (x !== whole || (isBrief && sizes !== 131)) continue;
            const columns = x.T.slice().rfft({ axes: 0 });
            assertNear(await columns.T.read(), await spectrum.read(), `${what}, down columns`);
            assertNear(
              await columns.irfft({ axes: 0, sizes }).T.read(),
              await x.read(),
              `${what}, undone down columns`,
            );
          }
        }
      }),
    ).timeout(0);
  }

  const lengths = isBrief || isSimulated() ? [1, 13, 206, 512] : Array.from({ length: 512 }, (_, at) => at + 1);
  it(
    `follow the definition at ${lengths.length} lengths from 1 to 512`,
    checked(async (gpu) => {
      for (const length of lengths) {
        const z = gpu.random(length).normal(cl.complex64, length);
        assertNear(await z.fft().read(), byDefinition(await z.read()), `for ${length} points`);
      }
    }),
  ).timeout(0);

  it(
    'build nothing for a new size of batch',
    checked(async (gpu) => {
      const total = (...shape) => gpu.zeros(cl.complex64, shape).fill(1).fft().at(-shape.at(-1));
      assert.deepEqual(await total(512), { re: 512, im: 0 });
      const { programs, plans } = cl.memoryInfo().caches;
      for (const batch of [[3], [2, 17]]) assert.deepEqual(await total(...batch, 512), { re: 512, im: 0 });
      assert.deepEqual([cl.memoryInfo().caches.programs, cl.memoryInfo().caches.plans], [programs, plans]);
    }),
  );
});

describe('a transform', () => {
  itWith(
    [numpy, ...layerTools, fullRun()],
    'agrees with NumPy on a GPU with 16 KiB of local memory and groups of 64',
    () => {
      const body = () => {
        const { runCases, assertNear } = require('./numpy');
        return require('./arrays').checked((gpu) => runCases(gpu, 'lines', 'complex64', 1, 4096, assertNear))();
      };
      withLimits(body, { LAYER_LOCAL_BYTES: 16384, LAYER_GROUP: 64 });
    },
  ).timeout(0);

  itWith(layerTools, "takes the portable method if a GPU's does not build, although its tables needed that too", () => {
    const body = async () => {
      const spectrum = cl.open().full(Float32Array, [5, 131], 1).rfft();
      assert.ok(Math.abs((await spectrum.at(0)).re - 131) < 1e-3);
    };
    withLimits(body, { LAYER_PRELUDE: '#undef barrier\n#define barrier(flags) no_such_function()' });
  });

  it(
    'takes integers, empty arrays and views with many axes',
    opened(async (gpu) => {
      assert.deepEqual(
        [
          ...(await gpu
            .array(Uint8Array.of(1, 2, 3, 4))
            .rfft()
            .read()),
        ].map((it) => it + 0),
        [10, 0, -2, 2, -2, 0],
      );
      assert.deepEqual(gpu.zeros(Float32Array, [0, 6]).rfft().shape, [0, 4]);
      assert.deepEqual(
        [
          ...(await gpu
            .zeros(Float32Array, [0, 0])
            .fft({ sizes: [1, 2] })
            .read()),
        ].map(Math.abs),
        [0, 0, 0, 0],
      );
      const spaced = () =>
        gpu
          .random(1)
          .normal(cl.complex64, [3, 3, 3, 3, 3, 4])
          .pick(...Array(5).fill([0, 2]));
      assertNear(await spaced().fft({ out: spaced() }).read(), await spaced().slice().fft().read());
    }),
  );

  it(
    'is right when repeated for other arrays of one shape, wherever they start and whether or not they are one',
    opened(async (gpu) => {
      const [reals, pairs] = [Float32Array, cl.complex64].map((type) => gpu.random(1).normal(type, 2100));
      for (const start of [0, 2, 1, 3, 40]) {
        const x = reals.subarray(start, start + 64);
        const expected = byDefinition([...(await x.read())].flatMap((it) => [it, 0])).slice(0, 66);
        assertNear(await x.rfft().read(), expected, `from ${start}`);
        const z = pairs.slice().subarray(start, start + 2048);
        const apart = await z
          .fft({ norm: start ? 'ortho' : 'forward' })
          .ifft({ norm: 'ortho' })
          .read();
        assertNear(
          apart,
          (await z.read()).map((it) => it / (start ? 1 : Math.sqrt(2048))),
          `from ${start}, undone`,
        );
        const copied = await z.fft().read();
        assert.deepEqual(await z.fft({ out: z }).read(), copied);
      }
    }),
  );

  it(
    'sees a change in a list of options, and checks what only looks like an earlier call',
    opened(async (gpu) => {
      const x = gpu.zeros(Float32Array, [2, 3]).fill(1);
      const [axes, out] = [[0], gpu.empty(cl.complex64, [2, 3])];
      assert.equal((await x.fft({ axes, out }).at(0)).re, 2);
      axes[0] = 1;
      assert.equal((await x.fft({ axes, out }).at(0)).re, 3);
      assert.throws(() => x.fft({ axes: ['1'], out }), /axes must be/);
      assert.throws(() => x.fft({ axes, out: out.T }), /out has the shape/);
      out.release();
      assert.throws(() => x.fft({ axes, out }), /released/);
    }),
  );

  it(
    "keeps one line's NaN from the others",
    opened(async (gpu) => {
      for (const length of [8, 9, 131]) {
        const spectrum = gpu
          .zeros(Float32Array, [3, length])
          .fill(NaN, length, length + 1)
          .rfft();
        assert.deepEqual([...(await gpu.reduce('max', 'z != z', { z: spectrum }, { axis: 1 }).read())], [0, 1, 0]);
      }
    }),
  );

  it(
    'gives real spectra up to the largest float',
    opened(async (gpu) => {
      for (const length of [8, 2 * 131]) {
        const spectrum = gpu.zeros(Float32Array, length).fill(2e38, 0, 1).rfft();
        const flat = Float64Array.from({ length: length + 2 }, (_, at) => (at % 2 ? 0 : 2e38));
        assertNear(await spectrum.read(), flat, `for ${length} points`);
      }
    }),
  );

  it(
    'refuses a bad axis, size, norm or out',
    opened((gpu) => {
      const [x, z] = [Float32Array, cl.complex64].map((type) => gpu.zeros(type, [1, 4]));
      const refusals = [
        [() => x.fft({ axes: 2 }), /axes must be from -2 to 1 for the shape \[1, 4\], got 2/],
        [() => x.fft({ axes: [1, -1] }), /each axis once/],
        [() => x.fft({ axes: [] }), /at least one axis/],
        [() => x.pick(0, 0).fft(), /the shape \[\] has too few axes/],
        [() => x.fft({ sizes: [1, 2, 3] }), /too few axes/],
        [() => x.fft({ sizes: [0] }), /each of sizes must be/],
        [() => x.fft({ sizes: 2 ** 40 }), /each of sizes must be/],
        [() => x.fft({ sizes: [2], axes: [0, 1] }), /sizes.length must be 2/],
        [() => z.irfft({ axes: 0 }), /axis 0 of the shape \[1, 4\], the signal has no points/],
        [() => x.fft({ norm: 'unitary' }), /norm must be 'backward'/],
        [() => x.fft({ axis: 0 }), /axis/],
        [() => z.rfft(), /must be real/],
        [() => x.fft({ out: x }), /out must be of complex64/],
        [() => x.rfft({ out: z }), /out has the shape \[1, 4\], .* \[1, 3\] of the result/],
      ];
      for (const [call, message] of refusals) assert.throws(call, { message });
    }),
  );
});
