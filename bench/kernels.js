// The kernels that every implementation in the benchmark builds.

const { SOURCE: COVARIANCE } = require('../examples/covariance');

module.exports = `${COVARIANCE}
kernel void increment(global const float4* from, global float4* to) { to[get_global_id(0)] = from[get_global_id(0)] + 1; }
kernel void spin(global float* x, uint rounds) {
  float a = x[0];
  for (uint i = 0; i < rounds; i++) a = a * 0.999f + 1.0f;
  x[0] = a;
}
kernel void single(float gain) {}
kernel void advance(global const float* from, global float* to, float gain, uint n) {
  size_t i = get_global_id(0);
  if (i < n) to[i] = from[i] + gain;
}`;
