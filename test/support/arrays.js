// Types, sizes and data for the tests of array operations.

const fs = require('node:fs');
const path = require('node:path');
const { assert, platformName, tempFolder, itWith, opened, fullRun } = require('.');

const isSimulated = () => platformName() === 'Oclgrind';
const NAMES = 'Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 BigInt64 BigUint64 Float16 Float32 Float64'.split(' ');
const isFloat = (Type) => Type.name.startsWith('Float');
const isBig = (Type) => Type.name.startsWith('Big');
const isSigned = (Type) => !Type.name.includes('Uint');
const bytesOf = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);
const cast = (Type, value) => (isBig(Type) ? BigInt(value) : value);

/** Runs `work`, and returns the races and invalid accesses that Oclgrind saw in the contexts that it made. */
async function reportsOf(work) {
  const settings = { OCLGRIND_DATA_RACES: '1', OCLGRIND_LOG: path.join(tempFolder(), 'oclgrind.log') };
  const before = Object.keys(settings).map((name) => [name, process.env[name]]);
  Object.assign(process.env, settings);
  try {
    await work();
    return fs.readFileSync(settings.OCLGRIND_LOG, 'utf8');
  } finally {
    for (const [name, value] of before) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  }
}

/** Like `opened`, but on Oclgrind a race or an invalid access fails the test. */
const checked = (body) => async () => {
  if (!isSimulated()) return opened(body)();
  assert.equal((await reportsOf(opened(body))).slice(0, 2000), '');
};

/** A suite for each form that the operations' kernels have, whatever the device is. */
function inEachForm(title, define) {
  for (const form of ['cpu', 'gpu']) {
    describe(`${title}, in the form for a ${form.toUpperCase()}`, () => {
      const usual = process.env.OPENCL_NAPI_SHAPE ?? '';
      before(() => (process.env.OPENCL_NAPI_SHAPE = form));
      after(() => (process.env.OPENCL_NAPI_SHAPE = usual));
      define(form);
    });
  }
}

/** For `itWith`, in a test that sorts. */
const sortingIn = (form) => (form === 'gpu' ? ["a compiler for the sort's form for a GPU"] : []);

/** For `itWith`. A short run takes one type of each width. */
const fullRunFor = (name) => fullRun(!/^(Uint8|Float16|Float32|BigInt64)(Array)?$/.test(name));

/** A test for each type of element, whose body is given an open device and the class. */
function itForTypes(title, body, pattern = /./) {
  for (const name of NAMES.filter((it) => pattern.test(it))) {
    const Type = globalThis[`${name}Array`];
    const needs = [{ name: `a runtime with ${name}Array`, missing: !Type }, ...(name === 'Float64' ? ['doubles'] : [])];
    itWith(
      [...needs, fullRunFor(name)],
      `${title}, for ${name}Array`,
      checked((gpu) => body(gpu, Type)),
    );
  }
}

/** Lengths on both sides of each group's and tile's size. One type of each width also gets millions. */
function sizesFor(Type) {
  if (isSimulated()) return [0, 1, 257, ...(Type === Int32Array ? [1024, 3840, 8193] : [3841])];
  const edges = [32, 256, 1024, 1792, 2048, 3840, 8192, 16384, 32768, 65536].flatMap((it) => [it - 1, it, it + 1]);
  const isLarge = [Uint8Array, Int16Array, Float32Array, BigUint64Array].includes(Type);
  return [0, 1, 2, 3, 5, ...edges, 100_003, ...(isLarge ? [3_300_001] : [])];
}

/** The values at the edges of a type. */
function extremesOf(Type) {
  const bits = 8 * Type.BYTES_PER_ELEMENT;
  if (isFloat(Type)) {
    const [most, least] = { 16: [65504, 2 ** -14], 32: [3.4028234663852886e38, 2 ** -126] }[bits] ?? [
      Number.MAX_VALUE,
      2 ** -1022,
    ];
    return [-Infinity, Infinity, -0, 0, most, -most, least];
  }
  const span = 2n ** BigInt(bits);
  const edges = isSigned(Type) ? [-span / 2n, span / 2n - 1n, -1n, 0n] : [0n, span - 1n, span / 2n];
  return isBig(Type) ? edges : edges.map(Number);
}

/** Integers over their whole range, or floats that are so small and whole that every sum of them is exact. */
function sample(random, Type, length) {
  if (isFloat(Type)) return new Type(length).map(() => random.below(7) - 3);
  const words = new Uint32Array(Math.ceil((length * Type.BYTES_PER_ELEMENT) / 4)).map(random.uint);
  return new Type(words.buffer, 0, length);
}

/** Puts each of `values` somewhere in `host`. */
function sprinkle(random, host, values) {
  if (host.length > 0) for (const value of values) host[random.below(host.length)] = value;
  return host;
}

/** Copies `host` to a view that starts up to three elements into an array, and has other values on both sides. */
function viewOf(random, gpu, host) {
  const start = random.below(4);
  const padded = new host.constructor(start + host.length + 2).fill(cast(host.constructor, 99));
  padded.set(host, start);
  return gpu.array(padded).subarray(start, start + host.length);
}

/** Checks the class and each element, telling -0 from 0. It names only the first difference. */
function assertSame(actual, expected, what = '') {
  assert.deepEqual([actual.constructor, actual.length], [expected.constructor, expected.length], what || undefined);
  if (ArrayBuffer.isView(actual) && bytesOf(actual).equals(bytesOf(expected))) return;
  const at = expected.findIndex((value, index) => !Object.is(value, actual[index]));
  assert.equal(at, -1, `${what} element ${at} of ${expected.length} is ${actual[at]}, not ${expected[at]}`);
}

module.exports = {
  ...{
    isSimulated,
    isFloat,
    isBig,
    isSigned,
    cast,
    reportsOf,
    checked,
    itForTypes,
    inEachForm,
    sortingIn,
    fullRunFor,
    NAMES,
  },
  ...{ sizesFor, extremesOf, sample, sprinkle, viewOf, assertSame },
};
