// Draws a row of the `shapes` or `solvers` suite, and runs it. A row is plain data, from which `peer.py` makes the same inputs.

const { createHash } = require('node:crypto');
const cl = require('opencl-napi');
const { median } = require('../tools');
const { TYPES } = require('./operations');

const SPOTS = 8;
/** The least time, in ms, that a row is repeated for. */
const BUDGET = 25;

const product = (sizes) => sizes.reduce((a, b) => a * b, 1);

/** The random choices of one row. They depend only on its `label`, so a filter or a new operation changes no other row. */
class Drawer {
  #label;
  #drawn = 0;

  constructor(label, least, most) {
    this.#label = label;
    this.elements = this.size(least, most);
  }

  uniform() {
    return createHash('sha256').update(`${this.#label} ${this.#drawn++}`).digest().readUInt32LE() / 2 ** 32;
  }

  below(end) {
    return Math.floor(this.uniform() * end);
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  /** Its logarithm is spread evenly. */
  size(least, most) {
    return Math.round(least * (most / least) ** this.uniform());
  }

  /** The greatest size up to this one that has no prime factor past 7. */
  smooth(size) {
    while (210n ** 32n % BigInt(size) !== 0n) size--;
    return size;
  }

  /** Many are thin. No size is under 2, and leaving any one out leaves at most `face` elements. */
  shape(rank = 1 + this.below(3), elements = this.elements, face = Infinity) {
    const cuts = [0, ...Array.from({ length: rank - 1 }, () => this.uniform()).sort(), 1];
    const shape = cuts.slice(1).map((cut, at) => Math.round(2 * (elements / 2 ** rank) ** (cut - cuts[at])));
    return product(shape) / Math.min(...shape) > face ? this.shape(rank, elements * 0.98, face) : shape;
  }

  float() {
    return this.pick(['float32', 'float32', 'float32', 'float64']);
  }

  array(shape, type) {
    return { shape, stored: shape, type, salt: this.below(2 ** 24), below: type === 'uint8' ? 256 : undefined };
  }

  indices(shape, below) {
    return { ...this.array(shape, 'int32'), below };
  }

  /** One in three is not contiguous. */
  view(shape, type) {
    const layouts = [
      { layout: 'strided', stored: shape.with(-1, 2 * shape.at(-1)) },
      shape.length > 1 && { layout: 'transposed', stored: shape.toReversed() },
    ];
    return { ...this.array(shape, type), ...layouts[this.below(6)] };
  }
}

function titleOf(name, inputs, settings) {
  const arrays = inputs.map(({ shape, type, layout = '' }) => `${shape.join('x')} ${type} ${layout}`.trim());
  return [name, ...arrays, ...Object.entries(settings).map((it) => it.join(' '))].join(', ');
}

function rowOf(name, draw, drawer) {
  const { inputs, ...settings } = draw(drawer);
  const spots = Array.from({ length: SPOTS }, () => drawer.uniform());
  return { name, title: titleOf(name, inputs, settings), inputs, settings, spots, budget: BUDGET };
}

/** A permutation of the numbers of 24 bits, so that no two of the first 2^24 floats are equal. */
const SCRAMBLE = `uint scramble(uint bits) {
  const uint factors[3] = {0x3779B1, 0xEBCA6B, 0xB2AE35};
  for (int k = 0; k < 3; k++) {
    bits = bits * factors[k] & 0xFFFFFF;
    bits ^= bits >> 12;
  }
  return bits;
}`;

function make(gpu, { salt, stored, type, below, layout, isDefinite }) {
  const isComplex = type === 'complex64';
  const length = product(stored) * (isComplex ? 2 : 1);
  const bits = gpu.map('scramble(i + salt)', { salt }, { length, type: Uint32Array, preamble: SCRAMBLE });
  const flat = below
    ? gpu.map('bits % below', { bits, below }, { type: TYPES[type] })
    : gpu.map('(bits + 1) / 16777216.0', { bits }, { type: isComplex ? Float32Array : TYPES[type] });
  const whole = flat.view(TYPES[type]).reshape(stored);
  if (isDefinite) {
    const [n, batch] = [stored.at(-1), whole.reshape([-1, ...stored.slice(-2)])];
    return gpu.map('a + t + 2 * n * (i1 == i2)', { a: batch, t: batch.transpose([0, 2, 1]), n }).reshape(stored);
  }
  if (layout === 'strided') return whole.pick(...stored.slice(1).map(() => null), [null, null, 2]);
  return layout === 'transposed' ? whole.T : whole;
}

const inputsOf = (gpu, { inputs }) => inputs.map((input) => make(gpu, input));

/** Makes a row's inputs, and returns the function that runs it. */
function jobOf(gpu, { run }, row) {
  const arrays = inputsOf(gpu, row);
  return () => run(gpu, ...arrays, row.settings);
}

/** The result's length, and the real parts of some of its elements. */
async function spotsOf(job, shares) {
  const result = await job();
  if (typeof result === 'number') return [1, ...shares.map(() => result)];
  const values = await Promise.all(shares.map((share) => result.reshape(-1).at(Math.floor(share * result.length))));
  return [result.length, ...values.map((it) => Number(it.re ?? it))];
}

/** The median time of a call, with making and releasing its result, and with the wait for the device. */
async function milliseconds(gpu, job, budget) {
  const times = [];
  for (let total = 0; total < budget || (times.length < 5 && total < 5 * budget); total += times.at(-1)) {
    const started = performance.now();
    const pending = cl.scope(() => {
      const result = job();
      return result.then ? result.then(() => undefined) : undefined;
    });
    if (pending) await pending;
    cl.finish(gpu.queue);
    times.push(performance.now() - started);
  }
  return median(times);
}

module.exports = { Drawer, rowOf, inputsOf, jobOf, spotsOf, milliseconds };
