// A layout by itself, against typed arrays. These tests use no device.

const assert = require('node:assert/strict');
const fc = require('fast-check');
const { loadSource } = require('../support/source');

const { Layout } = loadSource('compute/arrays/layout');
const SETTINGS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: 100 * Number(process.env.FUZZ_RUNS ?? 10) };
const BYTES = 96;

const index = fc.integer({ min: -100, max: 100 });
const steps = fc.array(
  fc.oneof(fc.tuple(index, index), fc.constantFrom(Uint8Array, Int16Array, Float32Array, Float64Array)),
  { maxLength: 6 },
);

/** Takes the same parts and types of a layout and of a typed array. */
function follow(list) {
  let layout = new Layout([BYTES], 1);
  let host = new Uint8Array(BYTES);
  for (const step of list) {
    if (Array.isArray(step)) {
      layout = layout.part(...step);
      host = host.subarray(...step);
      continue;
    }
    const size = step.BYTES_PER_ELEMENT;
    const other = layout.withElementBytes(size);
    assert.equal(other !== undefined, host.byteOffset % size === 0 && host.byteLength % size === 0);
    if (other) [layout, host] = [other, new step(host.buffer, host.byteOffset, host.byteLength / size)];
  }
  const bytes = Array.from({ length: host.byteLength }, (_, at) => host.byteOffset + at);
  return { layout, host, bytes };
}

const small = fc.integer({ min: -4, max: 4 });
/** Any sizes and strides, even those that reach an element twice. */
const strided = fc
  .tuple(fc.array(fc.tuple(fc.nat(4), fc.oneof(small, index)), { maxLength: 4 }), fc.constantFrom(1, 4), fc.nat(30))
  .map(
    ([axes, bytes, at]) =>
      new Layout(
        axes.map(([size]) => size),
        bytes,
        at,
        axes.map(([, stride]) => stride),
      ),
  );

/** The place of each element, in row-major order. */
const placesOf = ({ shape, strides, offset }) =>
  shape.reduce(
    (all, size, axis) => all.flatMap((at) => Array.from({ length: size }, (_, k) => at + k * strides[axis])),
    [offset],
  );

describe('a strided layout', () => {
  it('overlaps another exactly when they have a byte in common', () => {
    const bytesOf = (it) =>
      placesOf(it).flatMap((at) => Array.from({ length: it.elementBytes }, (_, k) => at * it.elementBytes + k));
    const property = fc.property(strided, strided, (a, b) => {
      const theirs = new Set(bytesOf(b));
      assert.equal(
        a.overlaps(b),
        bytesOf(a).some((at) => theirs.has(at)),
      );
    });
    fc.assert(property, SETTINGS);
  });

  it('has the same elements in its pieces, and in any shape that it takes', () => {
    const property = fc.property(strided, index, index, fc.integer({ min: 1, max: 4 }), (layout, begin, end, rows) => {
      const places = placesOf(layout);
      assert.deepEqual(layout.pieces(...layout.range(begin, end)).flatMap(placesOf), places.slice(begin, end));
      const shaped = layout.length % rows === 0 && layout.reshape([rows, layout.length / rows]);
      if (shaped) assert.deepEqual(placesOf(shaped), places);
    });
    fc.assert(property, SETTINGS);
  });
});

describe('a layout', () => {
  it('lies where a typed array does, after any parts and changes of type', () => {
    const property = fc.property(steps, (list) => {
      const { layout, host } = follow(list);
      const place = ({ length, byteOffset, byteLength }) => [length, byteOffset, byteLength];
      assert.deepEqual(place(layout), place(host));
      assert.equal(layout.offset * host.BYTES_PER_ELEMENT, host.byteOffset);
    });
    fc.assert(property, SETTINGS);
  });

  it('overlaps another exactly when they have a byte in common', () => {
    const property = fc.property(steps, steps, (...lists) => {
      const [a, b] = lists.map(follow);
      assert.equal(
        a.layout.overlaps(b.layout),
        a.bytes.some((at) => b.bytes.includes(at)),
      );
      if (a.bytes.length > 0) assert.equal(a.layout.hasSameBytes(b.layout), String(a.bytes) === String(b.bytes));
    });
    fc.assert(property, SETTINGS);
  });
});
