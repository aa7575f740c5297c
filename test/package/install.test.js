const fs = require('node:fs');
const path = require('node:path');
const { execFileSync, spawnSync } = require('node:child_process');
const { assert, ROOT, tempFolder, node, itWith, installed, onlyDriver } = require('../support');
const { blocksOf } = require('../support/manual');
const { NPM_ENV } = require('../support/packed');

const BODY = `
const { kernels } = gpu.compileSync('kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }');
const x = gpu.array(Int32Array.of(1, 2, 3));
kernels.twice({ global: 3 }, x);
console.log(x.readSync().join());`;

const PROGRAMS = {
  'common.cjs': `const gpu = require('opencl-napi').open();${BODY}`,
  'module.mjs': `import { open } from 'opencl-napi';\nconst gpu = open();${BODY}`,
  'typed-module.mts': `import cl from 'opencl-napi';\nusing gpu = cl.open();${BODY}`,
  'typed-common.cts': `import * as cl from 'opencl-napi';\nusing gpu: cl.Gpu = cl.open();${BODY}`,
};

const sh = (cwd, command, args, env) =>
  execFileSync(command, args, { cwd, env: { ...NPM_ENV, ...env }, encoding: 'utf8', stdio: 'pipe' });

/** A copy of the files that are, or would be, committed. */
function copyOfProject() {
  const copy = tempFolder();
  for (const file of sh(ROOT, 'git', ['ls-files', '--cached', '--others', '--exclude-standard']).trim().split('\n')) {
    if (fs.existsSync(path.join(ROOT, file))) fs.cpSync(path.join(ROOT, file), path.join(copy, file));
  }
  return copy;
}

/** The arguments of one of the README's lines. */
const inReadme = (pattern) =>
  new RegExp(`^npm install ((?:--\\S+ )*${pattern.source})`, 'm').exec(
    blocksOf('README.md')
      .map(({ code }) => code)
      .join(''),
  )[1];

function installAndRun(spec, env, app = tempFolder()) {
  fs.writeFileSync(path.join(app, 'package.json'), '{}');
  const args = ['install', '--no-audit', '--no-fund', ...spec.split(' ')];
  const { status, stderr } = spawnSync('npm', args, { cwd: app, env: { ...NPM_ENV, ...env }, encoding: 'utf8' });
  assert.deepEqual([status, /script/i.test(stderr)], [0, false], stderr);
  for (const [name, source] of Object.entries(PROGRAMS)) fs.writeFileSync(path.join(app, name), source);
  fs.copyFileSync(path.join(__dirname, '..', 'types', 'api.mts'), path.join(app, 'api.mts'));
  const flags = ['--strict', '--target', 'es2022', '--module', 'nodenext'];
  const compiled = node(
    [require.resolve('typescript/bin/tsc'), ...flags, 'api.mts', 'typed-module.mts', 'typed-common.cts'],
    { cwd: app },
  );
  assert.equal(compiled.status, 0, compiled.stdout);
  for (const name of Object.keys(PROGRAMS)) {
    const { stdout, stderr } = node([name.replace(/ts$/, 'js')], { cwd: app });
    assert.equal(stdout, '2,4,6\n', stderr);
  }
  return app;
}

describe('installing', () => {
  const [npm, git, cargo] = ['npm', 'git', 'cargo'].map((name) => installed(name));

  itWith([npm, git], 'from a tarball needs no compiler and no OpenCL, and the typings hold', () => {
    const copy = copyOfProject();
    for (const built of ['dist', 'prebuilds'])
      fs.cpSync(path.join(ROOT, built), path.join(copy, built), { recursive: true });
    const tarball = path.join(copy, sh(copy, 'npm', ['pack', '--ignore-scripts', '--silent']).trim());
    assert.match(sh(ROOT, 'npx', ['publint', '--strict', tarball]), /publint/);

    const tools = tempFolder();
    fs.symlinkSync(process.execPath, path.join(tools, 'node'));
    fs.symlinkSync(npm.path, path.join(tools, 'npm'));
    const app = tempFolder();
    fs.copyFileSync(tarball, path.join(app, path.basename(tarball)));
    installAndRun(inReadme(/\S+\.tgz/), { PATH: tools }, app);
    assert.match(sh(app, 'npx', ['opencl-napi']), /test kernel: ok/);

    const { stdout, stderr } = node(['-e', "const cl = require('opencl-napi'); console.log('imported'); cl.open()"], {
      cwd: app,
      env: onlyDriver(),
    });
    assert.deepEqual(
      [stdout, /no OpenCL driver was found.*apt install pocl-opencl-icd ocl-icd-libopencl1/.test(stderr)],
      ['imported\n', true],
    );
    fs.rmSync(path.join(app, 'node_modules/opencl-napi/prebuilds'), { recursive: true });
    assert.match(node(['common.cjs'], { cwd: app }).stderr, /could not load its binary for linux-.*install Rust/);
  });

  itWith([npm, git, cargo], 'from git builds from source', function () {
    this.timeout(900_000);
    const copy = copyOfProject();
    for (const args of [
      ['init'],
      ['add', '.'],
      ['-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-m', 'copy'],
    ])
      sh(copy, 'git', args);
    // The steps are what is tested, so nothing is optimized. Only the dependencies' builds are reused.
    installAndRun(inReadme(/git\S+/).replace('/path/to/clone', copy), {
      CARGO_TARGET_DIR: path.join(ROOT, '.cache', 'git-install'),
      CARGO_PROFILE_RELEASE_OPT_LEVEL: '0',
      CARGO_PROFILE_RELEASE_LTO: 'off',
      CARGO_PROFILE_RELEASE_CODEGEN_UNITS: '16',
    });
  });
});
