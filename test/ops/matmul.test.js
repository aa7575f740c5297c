// Matrix products.

const { itWith } = require('../support');
const { checked, inEachForm } = require('../support/arrays');
const { agree, numpy } = require('../support/numpy');

/** The sign of a sum that is zero depends on the order of its terms. */
const withoutSignedZeros = (values) => values.map((it) => it + 0);

inEachForm('matrix products', () => {
  for (const type of ['Float16Array', 'Float32Array', 'Float64Array']) {
    const needs = [
      numpy,
      { name: `a runtime with ${type}`, missing: !globalThis[type] },
      ...(/64/.test(type) ? ['doubles'] : []),
    ];
    itWith(
      needs,
      `agree with NumPy, for ${type}`,
      checked((gpu) => agree(gpu, 'products', type, withoutSignedZeros)),
    );
  }
});
