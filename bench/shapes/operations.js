// The operations of the `shapes` suite. `operations.py` has the same names.
//
// `draw` is given a Drawer, and returns the inputs and any settings. `run` is given the device, the arrays and the settings,
// and returns an array, a number, or a promise of either.

const cl = require('opencl-napi');

const STENCIL = 'u[i0][i1 + 1] + u[i0 + 2][i1 + 1] + u[i0 + 1][i1] + u[i0 + 1][i1 + 2] - 4 * u[i0 + 1][i1 + 1]';

const anyArray = (it) => ({ inputs: [it.view(it.shape(), it.float())] });

const byLength = (it) => ({ inputs: [], length: it.elements, type: it.float() });

function alongAxis(it, shape = it.shape()) {
  return { inputs: [it.view(shape, it.float())], axis: it.below(shape.length) };
}

const someRows = (it, [m, n] = it.shape(2)) => ({ inputs: [it.array([m, n], it.float()), it.indices([m], m)] });

function byKey(it, length = it.size(2, it.elements)) {
  return { inputs: [it.indices([it.elements], length), it.array([it.elements], it.float())], length };
}

/** A product of matrices has more work than elements, so its sizes multiply to more. */
function product(it, type, [m, n, k] = it.shape(3, 2 ** 9 * it.elements, it.elements)) {
  return { inputs: [it.view([m, k], type), it.view([k, n], type)] };
}

/** Most lengths that people transform have only small factors. */
function transform(it, type) {
  const shape = it.shape().map((size) => (it.below(4) > 0 ? it.smooth(size) : size));
  return { inputs: [it.array(shape, type)], axes: [...shape.keys()].slice(it.below(shape.length)) };
}

const mapOf = (text) => ({ draw: anyArray, run: (gpu, x) => gpu.map(text, { x }) });
const method = (name, draw = alongAxis) => ({ draw, run: (gpu, x, settings) => x[name](settings) });
const matmul = (draw) => ({ draw, run: (gpu, a, b) => gpu.matmul(a, b) });
const generator = (name) => ({
  draw: byLength,
  run: (gpu, { length, type }) => gpu.random(1)[name](TYPES[type], length),
  isRandom: true,
});

const TYPES = {
  uint8: Uint8Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
  complex64: cl.complex64,
};

const OPERATIONS = {
  exp: mapOf('exp(x)'),
  sin: mapOf('sin(x)'),
  log: mapOf('log(x)'),
  pow: mapOf('pow(x, 2.2)'),
  broadcast: {
    draw(it, shape = it.shape(2 + it.below(2)), type = it.float()) {
      return { inputs: [it.view(shape, type), it.array(shape.with(it.below(shape.length), 1), type)] };
    },
    run: (gpu, x, y) => gpu.map('x - y', { x, y }),
  },
  convert: {
    draw: (it) => ({ inputs: [it.view(it.shape(), 'uint8')] }),
    run: (gpu, x) => gpu.map('x', { x }, { type: Float32Array }),
  },
  transpose: {
    draw: (it) => ({ inputs: [it.array(it.shape(2 + it.below(2)), it.pick(['uint8', 'float32', 'float64']))] }),
    run: (gpu, x) => x.T.slice(),
  },
  stencil: {
    draw: (it, [m, n] = it.shape(2)) => ({ inputs: [it.array([m + 2, n + 2], it.float())] }),
    run: (gpu, u) => gpu.map(STENCIL, { u }, { shape: u.shape.map((size) => size - 2) }),
  },
  gather: {
    draw: (it, [m, n] = it.shape(2)) => ({ inputs: [it.array([m, n], it.float()), it.indices([m, 1], m)] }),
    run: (gpu, x, at) => gpu.map('x[at][i1]', { x, at }, { shape: x.shape }),
  },
  total: method('sum', anyArray),
  sum: method('sum'),
  max: method('max'),
  argmax: method('argmax'),
  softmax: {
    draw: alongAxis,
    run(gpu, x, { axis }) {
      const top = x.max({ axis, keepDims: true });
      const sum = gpu.reduce('sum', 'exp(x - top)', { x, top }, { axis, keepDims: true });
      return gpu.map('exp(x - top) / sum', { x, top, sum });
    },
  },
  'counts by key': {
    draw: byKey,
    run: (gpu, key, x, { length }) => gpu.reduce('sum', '1', { key }, { by: 'key', length }),
  },
  'sums by key': {
    draw: byKey,
    run: (gpu, key, x, { length }) => gpu.reduce('sum', 'x', { x, key }, { by: 'key', length }),
  },
  scan: method('scan'),
  filter: { draw: anyArray, run: (gpu, x) => x.filter('x > 0.5') },
  sort: { draw: alongAxis, run: (gpu, x, settings) => x.slice().sort(settings) },
  // With more elements some would be equal, and the peers' quickest sorts are not stable.
  argsort: method('argsort', (it) => alongAxis(it, it.shape(undefined, Math.min(it.elements, 2 ** 23)))),
  topk: {
    draw: (it, shape = it.shape(1 + it.below(2))) => ({
      inputs: [it.array(shape, it.float())],
      k: it.size(1, Math.min(shape.at(-1), 4096)),
    }),
    run: (gpu, x, { k }) => x.topk(k).values,
  },
  uniform: generator('uniform'),
  normal: generator('normal'),
  product: matmul((it) => product(it, 'float32')),
  'product of doubles': matmul((it) => product(it, 'float64')),
  'batched product': matmul((it) => {
    const [m, n, k] = [0, 1, 2].map(() => it.size(2, 100));
    const [count, type] = [Math.ceil(it.elements / Math.max(m * k, k * n, m * n)), it.float()];
    return { inputs: [it.array([count, m, k], type), it.array([count, k, n], type)] };
  }),
  'matrix by vector': matmul((it, [m, k] = it.shape(2), type = it.float()) => ({
    inputs: [it.view([m, k], type), it.array([k], type)],
  })),
  fft: method('fft', (it) => transform(it, 'complex64')),
  rfft: method('rfft', (it) => transform(it, it.float())),
  full: { draw: byLength, run: (gpu, { length, type }) => gpu.full(TYPES[type], length, 2) },
  arange: { draw: byLength, run: (gpu, { length, type }) => gpu.arange(TYPES[type], length) },
  linspace: { draw: byLength, run: (gpu, { length, type }) => gpu.linspace(TYPES[type], 1, 2, length) },
  concat: { draw: alongAxis, run: (gpu, x, settings) => gpu.concat([x, x], settings) },
  stack: { draw: alongAxis, run: (gpu, x, settings) => gpu.stack([x, x], settings) },
  pad: { draw: anyArray, run: (gpu, x) => x.pad(2) },
  take: { draw: someRows, run: (gpu, x, at) => x.take(at) },
  put: { draw: someRows, run: (gpu, x, at) => x.put(at, 2) },
  var: method('var'),
  // PyTorch's median of an even count is the lower one.
  median: method('median', (it) =>
    alongAxis(
      it,
      it.shape().map((size) => size | 1),
    ),
  ),
  histogram: {
    draw: (it) => ({ ...anyArray(it), bins: 2 ** it.size(1, 12) }),
    run: (gpu, x, { bins }) => x.histogram({ bins, range: [0, 1] }),
  },
  unique: {
    draw: (it) => ({ inputs: [it.indices([it.elements], it.size(2, it.elements))] }),
    run: async (gpu, x) => (await x.unique()).values,
  },
  searchsorted: {
    draw: (it) => ({ inputs: [it.array([it.elements], 'float32')], count: it.size(2, it.elements) }),
    run: (gpu, x, { count }) => gpu.linspace(Float32Array, 0, 1, count).searchsorted(x),
  },
  nonzero: {
    draw: (it) => ({ inputs: [it.array([it.elements], it.float())] }),
    run: (gpu, x) => gpu.nonzero('x > 0.5', { x }),
  },
};

module.exports = { OPERATIONS, TYPES };
