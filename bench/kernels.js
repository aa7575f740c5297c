// The kernels that every implementation in the benchmark builds.

const { SOURCE: COVARIANCE } = require('../examples/covariance');

module.exports = `${COVARIANCE}
kernel void single(float gain) {}
kernel void advance(global const float* from, global float* to, float gain, uint n) {
  size_t i = get_global_id(0);
  if (i < n) to[i] = from[i] + gain;
}`;
