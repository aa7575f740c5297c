const fs = require('node:fs');
const path = require('node:path');
const { assert, ROOT, node, tempFolder } = require('../support');

describe('the typings', () => {
  for (const [file, ...flags] of [
    ['api.mts', '--target', 'es2022'],
    ['halves.mts', '--target', 'esnext', '--noUncheckedIndexedAccess'],
  ]) {
    it(`accept ${file} and refuse its marked mistakes`, () => {
      const common = ['--strict', '--noEmit', '--module', 'nodenext', path.join(__dirname, '..', 'types', file)];
      const { status, stdout } = node([require.resolve('typescript/bin/tsc'), ...flags, ...common]);
      assert.equal(status, 0, stdout);
    });
  }

  it('infer the types that calls return', () => {
    const outDir = path.join(ROOT, 'build', 'types');
    const flags = [
      '--strict',
      '--noUncheckedIndexedAccess',
      '--target',
      'es2022',
      '--module',
      'nodenext',
      '--outDir',
      outDir,
      '--rootDir',
      path.join(__dirname, '..', 'types'),
    ];
    const compiled = node([
      require.resolve('typescript/bin/tsc'),
      ...flags,
      path.join(__dirname, '..', 'types', 'returned.mts'),
    ]);
    assert.equal(compiled.status, 0, compiled.stdout);
    const { status, stderr } = node([path.join(outDir, 'returned.mjs')]);
    assert.equal(status, 0, stderr);
  });

  it('make an API reference with no warning', () => {
    const out = tempFolder();
    const { status, stdout, stderr } = node([path.join(ROOT, 'node_modules/typedoc/bin/typedoc'), '--out', out]);
    assert.deepEqual([status, stderr], [0, ''], stdout);
    assert.match(fs.readFileSync(path.join(out, 'interfaces', 'index.DeviceArray.html'), 'utf8'), /subarray/);
  });
});
