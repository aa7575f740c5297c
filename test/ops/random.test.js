// The random generator: its published answers, its stream, and its statistics.

const fs = require('node:fs');
const path = require('node:path');
const { assert, ROOT } = require('../support');
const { isSimulated, isFloat, checked, itForTypes, sizesFor, assertSame } = require('../support/arrays');

// The counter, the key and the result, from the known-answer tests that Random123 publishes.
const ANSWERS = [
  [
    [0, 0, 0, 0],
    [0, 0],
    [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8],
  ],
  [Array(4).fill(0xffffffff), Array(2).fill(0xffffffff), [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]],
  [
    [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344],
    [0xa4093822, 0x299f31d0],
    [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
  ],
];

const highWord = (a, b) => Math.floor(((a >>> 16) * b + Math.floor(((a & 65535) * b) / 65536)) / 65536);

function philox([a, b, c, d], [low, high]) {
  for (let round = 0; round < 10; round++) {
    const [first, second] = [Math.imul(0xd2511f53, a), Math.imul(0xcd9e8d57, c)];
    [a, b, c, d] = [highWord(0xcd9e8d57, c >>> 0) ^ b ^ low, second, highWord(0xd2511f53, a >>> 0) ^ d ^ high, first];
    [low, high] = [(low + 0x9e3779b9) | 0, (high + 0xbb67ae85) | 0];
  }
  return [a >>> 0, b >>> 0, c >>> 0, d >>> 0];
}

/** The uniform values that start at a block of the stream. A float is made of the highest bits of its word. */
function expected(Type, length, key, first) {
  const words = new Uint32Array(4 * Math.ceil((length * Type.BYTES_PER_ELEMENT) / 16));
  for (let at = 0; at < words.length; at += 4) words.set(philox([first + at / 4, 0, 0, 0], key), at);
  if (!isFloat(Type)) return new Type(words.buffer, 0, length);
  const [Bits, toFloat] = {
    2: [Uint16Array, (bits) => (bits >>> 5) / 2 ** 11],
    4: [Uint32Array, (bits) => (bits >>> 8) / 2 ** 24],
    8: [BigUint64Array, (bits) => Number(bits >> 11n) / 2 ** 53],
  }[Type.BYTES_PER_ELEMENT];
  return Type.from(new Bits(words.buffer, 0, length), toFloat);
}

/** Checks the mean of `term` over the values, to five standard errors. */
function assertMean(values, term, mean, variance) {
  const found = values.reduce((sum, value, i) => sum + term(value, i), 0) / values.length;
  assert.ok(
    Math.abs(found - mean) < 5 * Math.sqrt(variance / values.length),
    `${term} has a mean of ${found}, not ${mean}`,
  );
}

describe('the random generator', () => {
  it(
    "gives Philox4x32-10's published answers",
    checked((gpu) => {
      const source = `${fs.readFileSync(path.join(ROOT, 'lib/ops/random/philox.cl'), 'utf8')}
      kernel void block(uint4 counter, uint2 key, global uint4* out) { *out = philox(counter, key); }`;
      const [{ block }, out] = [gpu.compileSync(source).kernels, gpu.empty(Uint32Array, 4)];
      for (const [counter, key, answer] of ANSWERS) {
        block({ global: 1 }, counter, key, out);
        assert.deepEqual([[...out.readSync()], philox(counter, key)], [answer, answer]);
      }
      assert.deepEqual([...gpu.random(0).uniform(Uint32Array, 4).readSync()], ANSWERS[0][2]);
    }),
  );

  itForTypes('goes on through the stream that its seed names', (gpu, Type) => {
    const generator = gpu.random(0xfedcba98_76543210n);
    let block = 0;
    for (const length of sizesFor(Type)) {
      assertSame(generator.uniform(Type, length).readSync(), expected(Type, length, [0x76543210, 0xfedcba98], block));
      block += Math.ceil((length * Type.BYTES_PER_ELEMENT) / 16);
    }
  });

  it(
    'has a seed of its own when it is given none, which repeats it',
    checked((gpu) => {
      const [first, second] = [gpu.random(), gpu.random()];
      assert.notEqual(first.seed, second.seed);
      assertSame(gpu.random(first.seed).uniform(Int32Array, 9).readSync(), first.uniform(Int32Array, 9).readSync());
    }),
  );

  itForTypes(
    'has the statistics of its distributions',
    (gpu, Type) => {
      const [generator, length] = [gpu.random(42), isSimulated() ? 4001 : 500_001];
      const [uniform, normal] = [generator.uniform(Type, length).readSync(), generator.normal(Type, length).readSync()];
      assert.ok(uniform.every((it) => it >= 0 && it < 1) && normal.every(Number.isFinite));
      assertMean(uniform, (it) => it, 1 / 2, 1 / 12);
      assertMean(uniform, (it) => it * it, 1 / 3, 4 / 45);
      assertMean(normal, (it) => it, 0, 1);
      assertMean(normal, (it) => it ** 2, 1, 2);
      assertMean(normal, (it) => it ** 4, 3, 96);
      assertMean(normal, (it) => it < -1, 0.158655, 0.1335);
      assertMean(normal, (it) => it > 3, 0.00135, 0.00135);
      for (const lag of [1, 2, 4]) {
        assertMean(uniform, (it, i) => (it - 0.5) * (uniform.at(i - lag) - 0.5), 0, 1 / 144);
        assertMean(normal, (it, i) => it * normal.at(i - lag), 0, 1);
        assertMean(normal, (it, i) => (it ** 2 - 1) * (normal.at(i - lag) ** 2 - 1), 0, 4);
      }
    },
    /Float/,
  );
});
