// Calls that between them reach each method of each operation: `node calls.js [pattern]` makes those whose titles match.
// No value is looked at, so the device need not run anything. The titles and failures go to the journal of
// test/support/journal-layer.c, among the builds and launches that they cause.

const fs = require('node:fs');
const path = require('node:path');
const cl = require('opencl-napi');

// No half comes to the host, so the name of their class is enough.
globalThis.Float16Array ??= class Float16Array extends Uint16Array {};
Math.f16round ??= require('@petamoriken/float16').f16round;

const INTEGERS = 'Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 BigInt64 BigUint64'.split(' ');
const FLOATS = ['Float16', 'Float32', 'Float64'];
const COMPLEX = ['complex64', 'complex128'];
const REAL = [...INTEGERS, ...FLOATS];
const ALL = [...REAL, ...COMPLEX];

const gpu = cl.open();
const calls = [];

/** `body` is given a function that makes an array of the type from its sizes, and the type. */
function call(types, title, body) {
  for (const name of types)
    calls.push({ title: `${title}, ${name}`, type: cl[name] ?? globalThis[`${name}Array`], body });
}

const keys = (length) => gpu.empty(Int32Array, length);
const inputs = (count, make) => Object.fromEntries(Array.from({ length: count }, (_, at) => [`x${at}`, make(at)]));
const sumOf = (terms) => gpu.map(Object.keys(terms).join(' + '), terms);

call(ALL, 'map', (of) => gpu.map('x * y + x', { x: of(1e5), y: of(1e5) }));
call(ALL, 'map, broadcast', (of) => gpu.map('x - y', { x: of(300, 500), y: of(500) }));
call(ALL, 'map, gather', (of) => gpu.map('x[at]', { x: of(1000), at: keys(1e5) }));
call(ALL, 'copy, transposed', (of) => [of(300, 500).T.slice(), of(1e4, 2, 2).transpose([0, 2, 1]).slice()]);
call(ALL, 'fill, strided', (of, type) => of(300, 500).pick(null, 1).set(gpu.zeros(type, 300)));
call(FLOATS, 'map, functions', (of) => gpu.map('sin(x) / sqrt(x) + pow(x, y) + log(y)', { x: of(1e5), y: of(1e5) }));
call(COMPLEX, 'map, functions', (of) => gpu.map('exp(x) / sqrt(x) + abs(x)', { x: of(1e5) }));
call(INTEGERS, 'map, division', (of) => gpu.map('x % y', { x: of(1e5), y: of(1e5) }));
call(FLOATS, 'map, stencil', (of) =>
  gpu.map('u[i0 + 1][i1] + u[i0][i1 + 1]', { u: of(301, 501) }, { shape: [300, 500] }),
);
call(['Float32'], 'map, 40 inputs', (of) => sumOf(inputs(40, () => of(1e4))));
call(['Float32'], 'map, 8 broadcast inputs', (of) => sumOf(inputs(8, (at) => (at % 2 ? of(300, 1) : of(500)))));

call(ALL, 'sum', (of) => Promise.all([of(100).sum(), of(1e6).sum()]));
call(ALL, 'sum, along axes', (of) =>
  [of(1000, 1000), of(1e5, 4), of(4, 1e5)].flatMap((x) => [x.sum({ axis: 0 }), x.sum({ axis: 1 })]),
);
call(ALL, 'mean', (of) => of(300, 500).mean({ axis: 0 }));
call(ALL, 'dot', (of) => of(1e6).dot(of(1e6)));
call(REAL, 'max', (of) => [of(1e6).max({ out: of(1) }), of(300, 500).min({ axis: 1 })]);
call(REAL, 'argmax', (of) => Promise.all([of(1e6).argmax(), of(300, 500).argmin({ axis: 0 })]));
call(['Float32'], 'reduce, own operator', (of) => gpu.reduce({ combine: 'a * b', identity: '1' }, 'x', { x: of(1e6) }));
call(ALL, 'sum, by key', (of) =>
  [100, 5000, 1e6].map((length) => gpu.reduce('sum', 'x', { x: of(1e6), key: keys(1e6) }, { by: 'key', length })),
);
call(['Int32', 'Float32'], 'max, by key', (of) =>
  [100, 1e6].map((length) => gpu.reduce('max', 'x', { x: of(1e6), key: keys(1e6) }, { by: 'key', length })),
);

call(ALL, 'scan', (of) => [of(100).scan(), of(1e6).scan({ exclusive: true })]);
call(ALL, 'scan, along axes', (of) => [of(300, 500).scan({ axis: 0 }), of(1e4, 8).scan(), of(8, 1e5).scan()]);
call(ALL, 'filter', (of) => of(1e6).filter('x != 0'));
call(REAL, 'sort', (of) => [of(100).sort(), of(1e4).sort(), of(1e6).sort({ descending: true })]);
call(REAL, 'sort, with values', (of) => of(1e6).sort({ values: gpu.empty(BigInt64Array, 1e6) }));
call(REAL, 'sort, along axes', (of) => [of(1000, 16).sort(), of(100, 1000).sort(), of(5000, 100).sort({ axis: 0 })]);
call(REAL, 'argsort', (of) => [of(1e6).argsort(), of(1000, 100).argsort()]);
call(REAL, 'topk', (of) => [of(1000, 65).topk(3), of(8, 1e5).topk(64), of(8, 1e5).topk(1000), of(1e6).topk(100)]);
call(ALL, 'uniform', (_, type) => gpu.random(1).uniform(type, 1e5));
call([...FLOATS, ...COMPLEX], 'normal', (_, type) => gpu.random(1).normal(type, 1e5));

call(ALL, 'arange', (_, type) => gpu.arange(type, 100));
call([...FLOATS, ...COMPLEX], 'linspace', (_, type) => gpu.linspace(type, 0, 1, 1e5));
call(REAL, 'astype', (of) => of(1e5).astype(Float32Array));
call(ALL, 'eye, concat and pad', (of, type) =>
  gpu.concat([gpu.eye(type, 300), of(300, 5)], { axis: 1 }).pad(9, { mode: 'reflect' }),
);
call(ALL, 'take', (of) => [of(1e4).take(keys(1e5)), of(300, 500).take(keys(100), { axis: 1 })]);
call(ALL, 'put', (of) => [of(1e4).put(keys(1e5), of(1e5)), of(1e4, 50).put(keys(100), of(50))]);
call(ALL, 'put, adding', (of) => [100, 1e6].map((length) => of(length).put(keys(1e5), of(1e5), { op: 'sum' })));
call(ALL, 'var', (of) => Promise.all([of(1e6).var(), of(300, 500).std({ axis: 0 })]));
call(REAL, 'quantile', (of) => Promise.all([of(1e5).median(), of(300, 500).quantile([0.1, 0.9], { axis: 0 })]));
call(ALL, 'mean, by key', (of) => gpu.reduce('mean', 'x', { x: of(1e6), key: keys(1e6) }, { by: 'key', length: 100 }));
call(REAL, 'histogram', (of) => [100, 1e5].map((bins) => of(1e6).histogram({ bins, range: [0, 1] })));
call(REAL, 'unique', (of) => of(1e5).fill(0).unique({ counts: true, inverse: true }));
call(REAL, 'searchsorted', (of) => of(1e4).searchsorted(of(1e5)));
call(['Float32'], 'nonzero', (of) => gpu.nonzero('x > 0', { x: of(1e6) }));
call(COMPLEX, 'map, log and pow', (of) => gpu.map('log(x) + pow(x, y)', { x: of(1e5), y: of(1e5) }));

const MATRICES = [...FLOATS, ...COMPLEX];
for (const [size, m, n, k] of [
  ['small', 100, 90, 80],
  ['large', 2048, 2048, 512],
]) {
  call(MATRICES, `matmul, ${size}`, (of) => gpu.matmul(of(m, k), of(k, n)));
  call(MATRICES, `matmul, ${size}, left transposed`, (of) => gpu.matmul(of(k, m).T, of(k, n)));
  call(MATRICES, `matmul, ${size}, right transposed`, (of) => gpu.matmul(of(m, k), of(n, k).T));
  call(MATRICES, `matmul, ${size}, both transposed`, (of) => gpu.matmul(of(k, m).T, of(n, k).T));
}
call(MATRICES, 'matmul, ragged', (of) => gpu.matmul(of(2047, 513), of(513, 2049), { out: of(2047, 2049), beta: 2 }));
call(MATRICES, 'matmul, split-K', (of) => gpu.matmul(of(64, 5e4), of(5e4, 64)));
call(MATRICES, 'matmul, symmetric', (of) => [of(2e4, 100), of(256, 3000)].map((x) => gpu.matmul(x.T, x)));
call(MATRICES, 'matmul, thin', (of) => [gpu.matmul(of(1000, 1000), of(1000)), gpu.matmul(of(8, 1000), of(1000, 1000))]);
call(MATRICES, 'matmul, batches', (of) => [3, 16, 32].map((n) => gpu.matmul(of(1000, n, n), of(1000, n, n))));

// A matrix for one item, for teams of each size, and for panels in local and in global memory.
for (const n of [3, 8, 16, 32, 64, 100, 600]) {
  for (const name of ['inv', 'det', 'cholesky', 'qr', 'eigh', 'svd'])
    call(['Float32', 'Float64'], `${name}, ${n}`, (of) => gpu[name](of(2, n, n).fill(0)));
}
// Panels with many rows for each item, and with too many for the registers.
for (const n of [2000, 4000, 5000]) call(['Float32'], `det, ${n}`, (of) => gpu.det(of(n, n).fill(0)));
call(['Float32', 'Float64'], 'lstsq', (of) => gpu.lstsq(of(5000, 20).fill(0), of(5000).fill(0)));

// Powers of two in one pass and in several, small and middling factors, and primes that take Bluestein's method.
for (const length of [16, 1024, 4096, 2 ** 20, 1000, 7 * 11 * 13, 17 * 127, 131, 4093, 100_003])
  call(COMPLEX, `fft, ${length}`, (of) => of(length > 1e5 ? 1 : 64, length).fft());
call(COMPLEX, 'fft, three axes', (of) => of(64, 100, 128).ifft({ axes: [0, 1, 2] }));
call(COMPLEX, 'fft, long columns', (of) => of(4096, 64).fft({ axes: 0 }));
for (const length of [1024, 2 ** 18, 1001, 1009, 1249, 4095]) {
  call(['Float32', 'Float64'], `rfft, ${length}`, (of) => of(8, length).rfft());
  call(COMPLEX, `irfft, ${length}`, (of) => of(8, (length >> 1) + 1).irfft({ sizes: length }));
}
call(REAL, 'fft of real numbers, padded', (of) => of(64, 50).fft({ sizes: 64 }));

async function main(pattern = '') {
  const note = (line) => fs.appendFileSync(path.join(process.env.LAYER_JOURNAL, 'journal'), `${line}\n`);
  const hasDoubles = cl.getDeviceInfo(gpu.device, cl.DEVICE_DOUBLE_FP_CONFIG) !== 0;
  for (const { title, type, body } of calls) {
    if (!new RegExp(pattern).test(title) || (!hasDoubles && [Float64Array, cl.complex128].includes(type))) continue;
    note(`call ${title}`);
    try {
      await cl.scope(async () => {
        await body((...shape) => gpu.empty(type, shape), type);
        await gpu.finish();
      });
    } catch (error) {
      note(`failure ${JSON.stringify(error.message)}`);
    }
  }
}

main(process.argv[2]);
