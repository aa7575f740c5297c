// Fourier transforms of numbers near the ends of their type's range.

const { assert, cl, has, itWith, fullRun } = require('../support');
const { checked, inEachForm, isSimulated } = require('../support/arrays');
const { assertNear } = require('../support/numpy');

const { FUZZ_RUNS } = process.env;
const NORMS = ['backward', 'ortho', 'forward'];
/** The powers of two that the largest number of an input or its result is brought up to, and the typical one down to. */
const ENDS = { Float32Array: { top: 127.9, bottom: -125 }, Float64Array: { top: 1023.9, bottom: -1021 } };
/** What is given up at the bottom: for `'ortho'` over several passes, and where subnormals are flushed. */
const bitsLost = (Type, norm, points) =>
  (norm === 'ortho' && points > 1024 ? Math.log2(points) / 2 : 0) +
  (Type === Float32Array && !has('subnormal floats') ? 24 : 0);

/** Each gives a part of point `k` of `n`. Between them, they gather all their energy at each place that a transform can. */
const SIGNALS = {
  constant: () => 1,
  impulse: (k) => Number(k === 1),
  noise: (k, n, part) => Math.sin(1 + 12.9898 * (2 * k + part) ** 1.5),
  comb: (k, n) => Number(k % Math.floor(Math.sqrt(n)) === 0),
  run: (k, n) => Number(k < Math.sqrt(n)),
  chirp: (k, n, part) => Math.cos((Math.PI * ((k * k) % (2 * n))) / n - (part * Math.PI) / 2),
};

const largest = (values) => values.reduce((most, it) => Math.max(most, Math.abs(it)), 0);
const typical = (values) => Math.sqrt(values.reduce((sum, it) => sum + it * it, 0) / values.length);

/** A transform is linear, so that of a signal times a power of two is known from that of the signal. */
async function checkEnds(gpu, Type, name, sizes, signal, norm) {
  const shape = name === 'irfft' ? sizes.with(-1, (sizes.at(-1) >> 1) + 1) : sizes;
  const points = shape.reduce((all, it) => all * it);
  const parts = name === 'rfft' ? 1 : 2;
  const host = new Type(parts * points).map((_, at) => SIGNALS[signal](Math.floor(at / parts), points, at % parts));
  const transform = (values) =>
    cl.scope(() => {
      const reals = gpu.array(values);
      const x = parts === 1 ? reals : reals.view(Type === Float32Array ? cl.complex64 : cl.complex128);
      return x.reshape(shape)[name]({ sizes, norm }).read();
    });
  const expected = await transform(host);
  const { top, bottom } = ENDS[Type.name];
  const up = Math.min(Math.floor(top - Math.log2(Math.max(largest(host), largest(expected)))), Math.floor(top));
  const down = Math.ceil(bottom + bitsLost(Type, norm, points) - Math.log2(Math.min(typical(host), typical(expected))));
  for (const factor of [2 ** up, 2 ** down]) {
    const actual = (await transform(host.map((it) => it * factor))).map((it) => it / factor);
    assertNear(actual, expected, `for ${name} of a ${signal} of ${sizes} times ${factor}, with the norm ${norm}`);
  }
}

inEachForm('transforms at the ends of the range', (form) => {
  // Each length is a program of its own in the form for a GPU, which takes a CPU's driver seconds.
  const isBrief = isSimulated() || (form === 'gpu' && !FUZZ_RUNS);
  const methods = {
    'one pass': [[1000], [8], [125], [2 * 103]],
    'several passes': [[2 * 6400], [3 ** 8]],
    'several axes': [
      [100, 100],
      [4, 131, 6],
    ],
    "Bluestein's algorithm": [[131], [2 * 131], [5003], [2 * 5003]],
  };
  for (const Type of isBrief ? [Float32Array] : [Float32Array, Float64Array]) {
    for (const [method, all] of Object.entries(methods)) {
      itWith(
        [
          ...(Type === Float64Array ? ['doubles'] : []),
          fullRun(Type === Float64Array || (isBrief && method === 'several axes')),
        ],
        `neither overflow nor underflow in ${method}, for ${Type.name}`,
        checked(async (gpu) => {
          for (const sizes of isBrief ? all.slice(0, 1) : all)
            for (const name of isBrief ? ['ifft', 'rfft'] : ['fft', 'ifft', 'rfft', 'irfft'])
              for (const signal of isSimulated() ? ['constant'] : Object.keys(SIGNALS))
                for (const norm of isSimulated() ? ['backward'] : NORMS)
                  await checkEnds(gpu, Type, name, sizes, signal, norm);
        }),
      ).timeout(0);
    }
  }

  itWith(
    'subnormal floats',
    'give the mean of large numbers, and keep a line of small ones beside it',
    checked(async (gpu) => {
      const means = gpu.zeros(cl.complex64, [2, 1000]).fill(1e36, 0, 1000).fill(2e-38, 1000).ifft();
      const ratios = [(await means.at(0)).re / 1e36, (await means.at(1000)).re / 2e-38];
      assert.ok(
        ratios.every((it) => Math.abs(it - 1) < 1e-6),
        String(ratios),
      );
    }),
  ).timeout(0);
});
