// Children whose device has other limits than the real one's.

const { execFileSync } = require('node:child_process');
const path = require('node:path');
const { tempFolder, inChild, installed } = require('.');

/** For `itWith`. */
const layerTools = [installed('cc'), installed('cl_layer.h', '/usr/include/CL/cl_layer.h')];
let layer;

/** Runs `body` with the operations in their form for a GPU. `env` has the settings of `limits-layer.c`. */
function withLimits(body, env, options) {
  if (!layer) {
    layer = path.join(tempFolder(), 'limits-layer.so');
    execFileSync('cc', ['-shared', '-fPIC', '-o', layer, path.join(__dirname, 'limits-layer.c')]);
  }
  const all = { OPENCL_LAYERS: layer, OPENCL_NAPI_SHAPE: 'gpu', ...env };
  return inChild(body, { env: all, balanced: false, timeout: 600_000, ...options });
}

module.exports = { layerTools, withLimits };
