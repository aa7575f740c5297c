const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { assert, node, tempFolder, itWith, installed } = require('../support');
const { BINARY, installedApp } = require('../support/packed');

// It uses all that the library loads late: scopes, the collector, promises, the array operations and the leak check.
const BODY = `
async function main() {
  const gpu = cl.open();
  const { kernels } = await gpu.compile('kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }');
  const sum = await cl.scope(async () => {
    const x = gpu.array(Int32Array.of(1, 2, 3));
    kernels.twice({ global: 3 }, x);
    return x.sum();
  });
  const drop = () => void cl.createBuffer(gpu.context, cl.MEM_READ_WRITE, 2 ** 25);
  for (let i = 0; i < 40; i++) drop();
  const isBounded = cl.memoryInfo().peakBytes < 2 ** 29;
  let site;
  try {
    assertNoLeaks(() => gpu.map('i + 1', {}, { length: 4, type: Int32Array }));
  } catch (error) {
    site = error.leaks.at(-1).site;
  }
  console.log(JSON.stringify({ sum, isBounded, site }));
}
main();`;

const PROGRAMS = {
  'main.cjs': `const cl = require('opencl-napi'); const { assertNoLeaks } = require('opencl-napi/testing');${BODY}`,
  'main.mjs': `import * as cl from 'opencl-napi'; import { assertNoLeaks } from 'opencl-napi/testing';${BODY}`,
};

describe('a bundled program', () => {
  const tools = ['npm', 'tar'].map((name) => installed(name));
  let folder;
  const app = () => (folder ??= installedApp([], PROGRAMS));

  /** Runs a bundle where no node_modules is near, and returns the place that it gave for its leak. */
  function run(file, { flags = [], ...options } = {}) {
    const { status, stdout, stderr, driver } = node([...flags, file], { cwd: tempFolder(), ...options });
    assert.deepEqual([status, stderr, driver.balance], [0, '', {}]);
    const { site, ...results } = JSON.parse(stdout);
    assert.deepEqual(results, { sum: 12, isBounded: true });
    return site;
  }

  function assertNamesTheLeak(site) {
    const [, file, line] = /^(.*):(\d+):\d+$/.exec(site);
    assert.match(fs.readFileSync(file, 'utf8').split('\n')[line - 1], /\.map\(.i \+ 1/);
  }

  function withEsbuild(entry, name, options) {
    const outfile = path.join(tempFolder(), name);
    const settings = { absWorkingDir: app(), entryPoints: [entry], bundle: true, platform: 'node', outfile };
    assert.deepEqual(require('esbuild').buildSync({ ...settings, ...options }).warnings, []);
    return outfile;
  }

  for (const entry of Object.keys(PROGRAMS)) {
    for (const [name, format, loader] of [
      ['out.cjs', 'cjs', 'file'],
      ['out.cjs', 'cjs', 'copy'],
      ['out.mjs', 'esm', 'file'],
    ]) {
      itWith(tools, `runs from ${entry} through esbuild, as ${format} with the ${loader} loader`, () =>
        assertNamesTheLeak(run(withEsbuild(entry, name, { format, loader: { '.node': loader } }))),
      );
    }

    itWith(tools, `runs from ${entry} through ncc`, () => {
      const out = tempFolder();
      const ncc = require.resolve('@vercel/ncc/dist/ncc/cli.js');
      const built = node([ncc, 'build', entry, '--no-cache', '-o', out], { cwd: app() });
      assert.equal(built.status, 0, built.stderr);
      assertNamesTheLeak(run(path.join(out, entry.replace('main', 'index'))));
    });

    itWith(tools, `runs from ${entry} through webpack, given its binary`, async () => {
      const [out, webpack] = [tempFolder(), require('node:util').promisify(require('webpack'))];
      const settings = { context: app(), entry: `./${entry}`, target: 'node', mode: 'production' };
      const { errors, warnings } = (await webpack({ ...settings, output: { path: out } })).toJson();
      assert.deepEqual([errors, warnings], [[], []]);
      const file = path.join(out, 'main.js');
      const [, line, column] = /main\.js:(\d+):(\d+)$/.exec(run(file, { env: { OPENCL_NAPI_BINARY: BINARY } }));
      const lines = fs.readFileSync(file, 'utf8').split('\n');
      assert.match(lines[line - 1].slice(column - 1), /^map\("i \+ 1"/);
      assert.match(node([file]).stderr, /The bundle has no copy of it.*prebuilds.*OPENCL_NAPI_BINARY/);
    });

    itWith(tools, `runs from ${entry} as a single executable, given its binary`, async () => {
      const main = withEsbuild(entry, 'out.cjs', { loader: { '.node': 'empty' } });
      const [config, output, runtime] = ['sea.json', 'sea.blob', 'app'].map((name) => path.join(main, '..', name));
      fs.writeFileSync(config, JSON.stringify({ main, output, disableExperimentalSEAWarning: true }));
      execFileSync(process.execPath, ['--experimental-sea-config', config], { stdio: 'pipe' });
      fs.copyFileSync(process.execPath, runtime);
      const fuse = ['--sentinel-fuse', 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2'];
      execFileSync(
        process.execPath,
        [require.resolve('postject/dist/cli.js'), runtime, 'NODE_SEA_BLOB', output, ...fuse],
        { stdio: 'pipe' },
      );
      fs.rmSync(main);
      run('unused', { runtime, env: { OPENCL_NAPI_BINARY: BINARY } });
      assert.match(node([], { runtime }).stderr, /The bundle has no copy of it.*OPENCL_NAPI_BINARY/);
      fs.rmSync(runtime);
    });
  }

  itWith(tools, "names the line of a leak in the program's source, when minified with a source map", () => {
    const file = withEsbuild('main.mjs', 'out.cjs', { loader: { '.node': 'file' }, minify: true, sourcemap: true });
    const site = run(file, { flags: ['--enable-source-maps'] });
    assert.match(site, /main\.mjs:/);
    assertNamesTheLeak(site);
  });
});
