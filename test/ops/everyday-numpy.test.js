// The everyday functions against NumPy itself. Each kind of case takes one type, unless FUZZ_RUNS is set. It then
// takes them all, with that many cases each.

const { assert, cl, info, itWith, isFull } = require('../support');
const { assertSame, checked, inEachForm, sortingIn, NAMES } = require('../support/arrays');
const { agree, numpy } = require('../support/numpy');

const REAL = NAMES.map((name) => `${name}Array`);
const COMPLEX = ['complex64', 'complex128'];
const ALL = [...REAL, ...COMPLEX];

/** Each element must be within so many units in the last place of the coarser of its own type and the input's. */
const within =
  (units, type, sizeAt = (expected, at) => Math.abs(expected[at])) =>
  (actual, expected, what) => {
    const hasDoubles = actual.constructor === expected.constructor;
    if (!hasDoubles) assert.deepEqual([actual.constructor, expected.constructor], [Float32Array, Float64Array], what);
    const isSingle = /Float16|Float32|complex64/.test(type) || info(cl.DEVICE_DOUBLE_FP_CONFIG) === 0;
    const bound = actual.BYTES_PER_ELEMENT === 2 ? 2 ** -10 : units * (isSingle ? 2 ** -23 : 2 ** -52);
    const isNear = (value, at) =>
      Math.abs(value - actual[at]) <= bound * sizeAt(expected, at) && Number.isFinite(value);
    const at = expected.findIndex((value, at) => !Object.is(value, actual[at]) && !isNear(value, at));
    assert.equal(at, -1, `${what} element ${at} is ${actual[at]}, not ${expected[at]}`);
  };
/** A quantile between elements of both signs may be far smaller than they are. Those of floats are up to 1,000. */
const ofNeighbours = (type) => () => (/Float/.test(type) ? 1000 : 2 ** (8 * globalThis[type].BYTES_PER_ELEMENT));
const ofPair = (expected, at) => Math.hypot(expected[at], expected[at ^ 1]);

/** Sums of 64-bit integers are rounded as doubles, of which a CPU adds so many one after another for a key. */
const TERMS_IN_A_ROW = 2 ** 14;

/** The types that each takes, its usual type, and how its results are compared unless they are exact. */
const KINDS = {
  nested: [ALL, 'BigInt64Array'],
  makers: [ALL, 'Float32Array'],
  conversions: [ALL, 'Int32Array'],
  joins: [ALL, 'Int32Array'],
  pads: [ALL, 'Float32Array'],
  windows: [ALL, 'Float32Array'],
  takes: [ALL, 'Float32Array'],
  puts: [ALL, 'Float32Array'],
  updates: [ALL, 'Int32Array'],
  variances: [ALL, 'Float32Array', (type) => within(64, type)],
  quantiles: [REAL, 'Float32Array', (type) => within(2, type, ofNeighbours(type))],
  averages: [ALL, 'Int32Array', (type) => within(/Big/.test(type) ? TERMS_IN_A_ROW : 16, type)],
  histograms: [REAL, 'Float32Array'],
  uniques: [REAL, 'Float32Array'],
  searches: [REAL, 'Float32Array'],
  nonzeros: [ALL, 'Float32Array'],
  powers: [COMPLEX, 'complex64', (type) => within(32, type, ofPair)],
};
/** These have kernels of their own. The others are tried in the device's own form. */
const IN_BOTH_FORMS = ['takes', 'puts', 'variances', 'searches'];
const ownForm = () => process.env.OPENCL_NAPI_SHAPE || (info(cl.DEVICE_TYPE) & cl.DEVICE_TYPE_GPU ? 'gpu' : 'cpu');

inEachForm('the everyday functions agree with NumPy', (form) => {
  for (const [kind, [types, usualType, comparing = () => assertSame]] of Object.entries(KINDS)) {
    for (const type of process.env.FUZZ_RUNS
      ? types
      : form === ownForm() || IN_BOTH_FORMS.includes(kind)
        ? [usualType]
        : []) {
      const needsDoubles =
        /Float64|complex128/.test(type) ||
        (kind === 'conversions' && type === 'complex64') ||
        (kind === 'makers' && /Int|Uint/.test(type)) ||
        (kind === 'averages' && /Big/.test(type));
      const needs = [
        numpy,
        { name: `a runtime with ${type}`, missing: !(globalThis[type] ?? cl[type]) },
        ...(/updates|quantiles|averages|histograms|uniques/.test(kind) ? sortingIn(form) : []),
        ...(needsDoubles ? ['doubles'] : []),
      ];
      const settings = { compare: comparing(type), usualCount: isFull ? 25 : 6, script: 'everyday-cases.py' };
      itWith(
        needs,
        `in ${kind} of ${type}`,
        checked((gpu) => agree(gpu, kind, type, settings)),
      );
    }
  }
});
