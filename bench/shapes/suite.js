// The suite that times every operation at random shapes, beside the quickest of NumPy, CuPy and PyTorch. BENCH_SEED chooses
// the shapes.

const { isGpu } = require('../tools');
const { compare } = require('./compare');
const { OPERATIONS } = require('./operations');
const { Drawer, rowOf } = require('./rows');

const [LEAST, MOST] = isGpu ? [2 ** 12, 2 ** 26] : [2 ** 17, 2 ** 22];
/** An operation has a row in each of so many bands of size. */
const BANDS = 4;

function shapes(seed = process.env.BENCH_SEED ?? '1') {
  const edge = (band) => LEAST * (MOST / LEAST) ** (band / BANDS);
  const rows = Object.entries(OPERATIONS).flatMap(([name, { draw }]) =>
    Array.from({ length: BANDS }, (_, band) =>
      rowOf(name, draw, new Drawer(`${seed} ${name} ${band}`, edge(band), edge(band + 1))),
    ),
  );
  const target = { mean: 0.9, worst: isGpu ? 2 : 4 };
  return compare(OPERATIONS, [{ heading: `Random shapes from seed ${seed}`, rows, target }]);
}

module.exports = { shapes };
