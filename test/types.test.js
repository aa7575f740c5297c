const path = require('node:path');
const { assert, node } = require('./support');

describe('the typings', () => {
  for (const [file, ...flags] of [
    ['api.mts', '--target', 'es2022'],
    ['halves.mts', '--target', 'esnext', '--noUncheckedIndexedAccess'],
  ]) {
    it(`accept ${file} and refuse its marked mistakes`, () => {
      const common = ['--strict', '--noEmit', '--module', 'nodenext', path.join(__dirname, 'types', file)];
      const { status, stdout } = node([require.resolve('typescript/bin/tsc'), ...flags, ...common]);
      assert.equal(status, 0, stdout);
    });
  }
});
