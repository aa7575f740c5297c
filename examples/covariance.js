// The covariance of a matrix's columns: the kernels, and a CPU result to check them against.

const SOURCE = `
kernel void center(global float* data, uint rows) {
  size_t column = get_global_id(0), columns = get_global_size(0);
  float mean = 0;
  for (uint row = 0; row < rows; row++) mean += data[row * columns + column];
  mean /= rows;
  for (uint row = 0; row < rows; row++) data[row * columns + column] -= mean;
}

kernel void covariance(global const float* data, uint rows, global float* result) {
  size_t i = get_global_id(0), j = get_global_id(1), columns = get_global_size(0);
  float sum = 0;
  for (uint row = 0; row < rows; row++) sum += data[row * columns + i] * data[row * columns + j];
  result[j * columns + i] = sum / (rows - 1);
}`;

/** Row by row. Each column leans on the one before, so that the covariances are not all near zero. */
function randomMatrix(rows, columns) {
  const data = new Float32Array(rows * columns);
  for (let at = 0; at < data.length; at++) data[at] = Math.random() + (at % columns ? 0.7 * data[at - 1] : 0);
  return data;
}

function onCpu(data, rows, columns) {
  const centred = Array.from({ length: columns }, (_, column) => {
    const values = Float64Array.from({ length: rows }, (_, row) => data[row * columns + column]);
    const mean = values.reduce((sum, value) => sum + value) / rows;
    return values.map((value) => value - mean);
  });
  const result = new Float64Array(columns * columns);
  for (const [i, a] of centred.entries()) {
    for (const [j, b] of centred.slice(0, i + 1).entries()) {
      let sum = 0;
      for (let row = 0; row < rows; row++) sum += a[row] * b[row];
      result[i * columns + j] = result[j * columns + i] = sum / (rows - 1);
    }
  }
  return result;
}

/** Returns the largest difference, or throws if that is too large for rounding. */
function check(actual, expected) {
  const error = expected.reduce((most, value, at) => Math.max(most, Math.abs(value - actual[at])), 0);
  if (!(error < 1e-4)) throw new Error(`the result is wrong by ${error}`);
  return error;
}

module.exports = { SOURCE, randomMatrix, onCpu, check };
