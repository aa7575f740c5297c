// The rules of docs/architecture.md that no compiler checks.

const fs = require('node:fs');
const path = require('node:path');
const { assert, ROOT } = require('./support');

function sources(...folders) {
  const files = folders.flatMap((folder) =>
    fs
      .readdirSync(path.join(ROOT, folder), { recursive: true })
      .map((name) => `${folder}/${name.replaceAll('\\', '/')}`),
  );
  return files
    .filter((name) => /\.(rs|ts|cl)$/.test(name))
    .map((name) => ({ name, text: fs.readFileSync(path.join(ROOT, name), 'utf8') }));
}

describe('the source', () => {
  it('names a vendor only where quirks are detected, and in the advice on what to install', () => {
    const naming = sources('src', 'lib').filter(({ text }) =>
      /\b(pocl|nvidia|cuda|intel|oclgrind|rusticl|amd)\b/i.test(text),
    );
    assert.deepEqual(naming.map(({ name }) => name).sort(), ['lib/lifetime/install-advice.ts', 'src/driver/quirks.rs']);
  });

  it('gives leave to wait only where JavaScript calls in, or its environment ends', () => {
    const granting = sources('src').filter(({ text }) => text.includes('MayWait::grant()'));
    assert.deepEqual(granting.map(({ name }) => name).sort(), ['src/js/convert.rs', 'src/js/export.rs']);
  });
});
