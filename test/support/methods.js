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
      ...none('release'),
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

/** The names of an object's own and inherited methods. `begin` is protected, and `type` is a class. */
function methodsOf(object) {
  if (!object || object === Object.prototype) return [];
  const isMethod = ([name, { value }]) =>
    typeof value === 'function' && !['constructor', 'begin', 'type'].includes(name);
  const own = Object.entries(Object.getOwnPropertyDescriptors(object)).filter(isMethod);
  return [...own.map(([name]) => name), ...methodsOf(Object.getPrototypeOf(object))];
}

module.exports = { methodsOn, methodsOf };
