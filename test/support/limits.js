// Children whose device has other limits than the real one's.

const { execFileSync } = require('node:child_process');
const path = require('node:path');
const { tempFolder, inChild, installed, platformName } = require('.');

/** For `itWith`. */
const layerTools = [installed('cc'), installed('cl_layer.h', '/usr/include/CL/cl_layer.h')];
/** For `itWith`, in a test that sets LAYER_IMITATE. */
const imitating = [...layerTools, { name: 'PoCL, for its imitation', missing: !/Portable/.test(platformName()) }];
const built = new Map();

function layer(name) {
  if (!built.has(name)) {
    built.set(name, path.join(tempFolder(), `${name}.so`));
    execFileSync('cc', ['-shared', '-fPIC', '-o', built.get(name), path.join(__dirname, `${name}-layer.c`)]);
  }
  return built.get(name);
}

/** An environment with `limits-layer.c` over `journal-layer.c`, and these settings of theirs. */
const limited = (settings) => ({ OPENCL_LAYERS: `${layer('journal')}:${layer('limits')}`, ...settings });

/** Runs `body` with the operations in their form for a GPU. `env` has the settings of the two layers. */
function withLimits(body, env, options) {
  const all = limited({ OPENCL_NAPI_SHAPE: 'gpu', LAYER_IMITATE: '', ...env });
  return inChild(body, { env: all, balanced: false, timeout: 600_000, ...options });
}

module.exports = { layerTools, imitating, limited, withLimits };
