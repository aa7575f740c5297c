// Loads modules of lib/ by themselves, for the tests of those that are pure. No device is needed, nor the addon.

const path = require('node:path');
const { buildSync } = require('esbuild');

/** All that these modules export, as one object. A name is a path under lib/, without its ending. */
function loadSource(...names) {
  const contents = names.map((name) => `export * from './${name}.ts';`).join('\n');
  const stdin = { contents, resolveDir: path.join(__dirname, '..', '..', 'lib') };
  const { outputFiles } = buildSync({ stdin, bundle: true, format: 'cjs', platform: 'node', write: false });
  const loaded = { exports: {} };
  new Function('module', 'require', outputFiles[0].text)(loaded, require);
  return loaded.exports;
}

module.exports = { loadSource };
