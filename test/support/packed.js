// Applications that have the package as npm would install it.

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { ROOT, tempFolder } = require('.');

/** The environment for an inner npm, which what `npm test` sets would tie to this project. */
const NPM_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/i.test(name)),
);

const [PLATFORM] = fs.readdirSync(path.join(ROOT, 'prebuilds'));
/** The checkout's own binary. */
const BINARY = path.join(ROOT, 'prebuilds', PLATFORM, 'opencl-napi.node');

let tarball;

/** The path of the package's tarball, which is packed once for each process. */
function packed() {
  if (tarball) return tarball;
  // What is packed is a copy that has no scripts, as a release is.
  const copy = tempFolder();
  const manifest = { ...require(path.join(ROOT, 'package.json')), scripts: undefined };
  fs.writeFileSync(path.join(copy, 'package.json'), JSON.stringify(manifest));
  for (const name of manifest.files) {
    fs.cpSync(path.join(ROOT, name), path.join(copy, name), { recursive: true, dereference: true });
  }
  const name = execFileSync('npm', ['pack', '--silent'], { cwd: copy, env: NPM_ENV, encoding: 'utf8' }).trim();
  return (tarball = path.join(copy, name));
}

/**
 * Returns the folder of a new application, whose node_modules has the unpacked tarball and a link to each of this
 * project's development `packages`. `files` gives the text of the application's own files by their paths.
 */
function installedApp(packages = [], files = {}) {
  const app = fs.realpathSync(tempFolder());
  const installed = path.join(app, 'node_modules', 'opencl-napi');
  fs.mkdirSync(installed, { recursive: true });
  execFileSync('tar', ['-xzf', packed(), '-C', installed, '--strip-components=1']);
  for (const name of packages) {
    const link = path.join(app, 'node_modules', name);
    fs.mkdirSync(path.dirname(link), { recursive: true });
    fs.symlinkSync(fs.realpathSync(path.join(ROOT, 'node_modules', name)), link, 'junction');
  }
  for (const [name, text] of Object.entries({ 'package.json': '{}', ...files })) {
    fs.mkdirSync(path.dirname(path.join(app, name)), { recursive: true });
    fs.writeFileSync(path.join(app, name), text);
  }
  return app;
}

module.exports = { BINARY, NPM_ENV, installedApp };
