// A right call of every method of the compute layer, for the tests that spoil one argument or one driver call.

const fs = require('node:fs');
const path = require('node:path');
const { cl } = require('./kit');

const SOURCE = 'kernel void add(global int* x, int n, local int* spare) { if (x) x[get_global_id(0)] += n; }';
const PRODUCT = Object.freeze({ combine: 'a * b', identity: '1' });

/** Each entry gives the object whose method it is, and then the arguments. `folder` is for a kernel's file. */
function methodsOn(gpu, folder) {
  const host = () => Int32Array.of(3, -1, 4, 2);
  const array = () => gpu.array(host());
  const square = () => gpu.zeros(Float32Array, [16, 16]).fill(1);
  const regular = () => gpu.array(Float32Array.of(2, 1, 1, 3), [2, 2]);
  const file = path.join(folder, 'add.cl');
  fs.writeFileSync(file, SOURCE);
  const options = () => ({ defines: { N: 1 }, includeDirs: [folder], options: '' });
  const pair = cl.struct('Pair', { a: 'int', b: 'float2' });
  const of = (owner, make, calls) =>
    Object.entries(calls).map(([name, args]) => [`${owner}.${name}`, () => [make(), ...args()]]);
  const each = (names, args) => Object.fromEntries(names.map((name) => [name, args]));
  const none = (...names) => each(names, () => []);
  const shared = {
    ...none('finish'),
    array: () => [host(), [2, 2]],
    zeros: () => [Int32Array, 4],
    empty: () => [Int32Array, 0],
    map: () => ['a * x', { a: 2, x: array() }, { out: array(), type: Int32Array, length: 4, preamble: '' }],
    reduce: () => [PRODUCT, 'x', { x: array() }, { type: Int32Array, length: 4, preamble: '' }],
    matmul: () => [square(), square().T, { out: square(), alpha: 2, beta: 1 }],
    random: () => [1],
    full: () => [Int32Array, [2, 2], 7],
    eye: () => [Int32Array, 2],
    arange: () => [Int32Array, 1, 9, 2],
    linspace: () => [Float32Array, 0, 1, 3],
    ...each(['concat', 'stack'], () => [[array(), array()], { axis: 0 }]),
    nonzero: () => ['x > least', { x: array(), least: 0 }],
    ...each(['inv', 'det', 'slogdet', 'cholesky', 'qr'], () => [regular()]),
    ...each(['eigh', 'svd'], () => [regular(), { vectors: true }]),
    solve: () => [regular(), regular(), { triangular: 'lower' }],
    lstsq: () => [regular(), regular(), { rcond: 0.5 }],
  };

  return Object.fromEntries([
    ...of('gpu', () => gpu, {
      ...shared,
      ...none('stream'),
      compile: () => [[SOURCE], options()],
      compileSync: () => [SOURCE, options()],
      compileFile: () => [file, options()],
      compileFileSync: () => [file, options()],
      pinned: () => [Int32Array, 4],
      profile: () => [() => array().fill(1).read()],
    }),
    ...of('array', array, {
      ...none('release', 'toArray', 'print'),
      ...each(['sum', 'min', 'max'], () => [{ axis: 0, keepDims: true, type: Int32Array }]),
      ...each(['mean', 'argmin', 'argmax'], () => [{ axis: [0], keepDims: true }]),
      reshape: () => [[2, -1]],
      transpose: () => [[0]],
      pick: () => [[3, 0, -2]],
      ...each(['fft', 'ifft', 'rfft', 'irfft'], () => [{ axes: [0], sizes: [4], norm: 'ortho' }]),
      argsort: () => [{ axis: 0, descending: true }],
      topk: () => [2, { axis: 0, smallest: true }],
      read: () => [host(), 0],
      readSync: () => [host(), 0],
      write: () => [host().reverse(), 0],
      writeSync: () => [host().reverse(), 0],
      fill: () => [7, 1, 3],
      subarray: () => [1, 3],
      view: () => [Uint8Array],
      slice: () => [1, 3],
      set: () => [array().subarray(2), 1],
      at: () => [2],
      dot: () => [array()],
      scan: () => [{ op: 'sum', exclusive: true, type: Int32Array }],
      filter: () => ['x > least', { least: 0 }],
      sort: () => [{ values: array(), descending: true }],
      astype: () => [Float32Array],
      pad: () => [[[1, 2]], { mode: 'constant', value: 7 }],
      windows: () => [2, { axis: 0, step: 2 }],
      take: () => [gpu.array([3, -4], Int32Array), { axis: 0 }],
      put: () => [gpu.array([3, -1], Int32Array), 7, { axis: 0, op: 'sum' }],
      ...each(['var', 'std'], () => [{ axis: 0, keepDims: true, ddof: 1 }]),
      median: () => [{ axis: 0, keepDims: true }],
      quantile: () => [[0.25, 1], { axis: 0, keepDims: true }],
      histogram: () => [{ bins: 2, range: [0, 4] }],
      unique: () => [{ counts: true, inverse: true }],
      searchsorted: () => [array(), { side: 'right' }],
    }),
    ...of('random', () => gpu.random(1), { uniform: () => [Int32Array, 4], normal: () => [Float32Array, 4] }),
    ...of('struct', () => pair, { pack: () => [[{ a: 1, b: [2, 3] }]], unpack: () => [new Uint8Array(pair.size)] }),
    ...of('stream', () => gpu.stream(), { ...shared, ...none('release') }),
    // Where a launch goes is the kernel's business, so its range is spoilt only as a whole.
    ...of('kernels', () => gpu.compileSync(SOURCE).kernels, {
      add: () => [Object.freeze({ global: 4, stream: gpu.stream() }), array(), 1, 4],
    }),
  ]);
}

/** Further calls in the same form, which take the operations' other methods, and leave results in the program's arrays. */
function variantsOn(gpu) {
  const counting = (type, shape) => gpu.map('(i * 7919) % 251', {}, { type, shape });
  const [ints, floats, pairs] = [Int32Array, Float32Array, cl.complex64].map(
    (type) => (shape) => counting(type, shape),
  );
  const quotients = (shape) => gpu.map('1000 / (n + 1 | 1)', { n: ints(shape) });
  const inPlace = (x, options) => [x, { ...options, out: x }];
  const grouped = (length) => [
    gpu,
    'sum',
    'x',
    { x: floats(40_000), k: ints(40_000) },
    { by: 'k', out: floats(length) },
  ];
  return {
    'gpu.map.onto its own input': (x = ints([40, 50])) => [
      gpu,
      '7 / (x | 1) + t[i1]',
      { x: x.pick([null, null, -1]), t: x.pick(0) },
      { out: x },
    ],
    'gpu.map.of arrays that may be faulty': () => [
      gpu,
      'a + b',
      { a: quotients(9), b: quotients(9) },
      { out: quotients(18).subarray(9) },
    ],
    'gpu.reduce.along an axis': () => [
      gpu,
      'sum',
      'x',
      { x: floats([9000, 3]) },
      { axis: 0, out: floats(6).pick([0, 6, 2]) },
    ],
    'gpu.reduce.by few keys': () => grouped(251),
    'gpu.reduce.by many keys': () => grouped(9000),
    'gpu.matmul.to a new array': (x = floats([70, 70])) => [gpu, x, x],
    'gpu.matmul.onto an operand': (x = floats([70, 70])) => [gpu, x.T, x, { out: x, beta: 1 }],
    'gpu.matmul.of complex numbers': () => [
      gpu,
      pairs([40, 40]),
      pairs([40, 40]),
      { out: pairs([40, 40]), alpha: 2, beta: 1 },
    ],
    'gpu.solve.in blocks': (x = floats([70, 70])) => [gpu, gpu.map('x + 20000 * (i0 == i1)', { x }), x],
    'array.mean.into an array': () => [ints([9000, 3]), { axis: 0, out: floats(3) }],
    'array.argmax.of all': () => [ints(40_000)],
    'gpu.reduce.to means by key': () => [gpu, 'mean', ...grouped(251).slice(2)],
    'array.put.from itself': (x = ints(300)) => [x, x, x],
    'array.scan.of many tiles': () => [ints(40_000)],
    'array.filter.of a view': () => [ints([200, 200]).T, 'x > y', { y: ints(200) }],
    'array.sort.in passes': () => [ints(40_000), { values: floats(40_000) }],
    'array.sort.of columns': () => [ints([300, 4]), { axis: 0, values: floats([300, 4]) }],
    'array.topk.of many': () => [ints(40_000), 70],
    'array.set.over itself': (x = ints([40, 50])) => [x.T, x.pick([1, 20]).reshape(-1), 7],
    'array.set.by broadcasting': (x = ints([40, 50])) => [x, x.pick(3)],
    'array.fill.in pieces': () => [ints([40, 50]).T, 7, 3, 999],
    'array.writeSync.in pieces': () => [ints([40, 50]).T, new Int32Array(999), 3],
    'array.fft.in place': () => inPlace(pairs([131, 64]), { axes: [0, 1] }),
    'array.rfft.into an array': () => [floats([131, 64]), { axes: [0, 1], out: pairs([131, 33]) }],
    'array.irfft.into an array': () => [pairs([131, 33]), { axes: [0, 1], out: floats([131, 64]) }],
  };
}

/** The names of an object's own and inherited methods. `begin` is protected, and `type` is a class. */
function methodsOf(object) {
  if (!object || object === Object.prototype) return [];
  const isMethod = ([name, { value }]) =>
    typeof value === 'function' && !['constructor', 'begin', 'type'].includes(name);
  const own = Object.entries(Object.getOwnPropertyDescriptors(object)).filter(isMethod);
  return [...own.map(([name]) => name), ...methodsOf(Object.getPrototypeOf(object))];
}

module.exports = { methodsOn, variantsOn, methodsOf };
