// The rules of docs/architecture.md that no compiler checks.

const fs = require('node:fs');
const path = require('node:path');
const { assert, ROOT } = require('../support');

/** A comment, or a literal in which the start of one means nothing. A lone quote in Rust begins a lifetime. */
const TOKENS = {
  rs: /\/\/.*|\/\*[^]*?\*\/|"(?:\\[^]|[^"\\])*"|'(?:\\.|[^'\\])'/g,
  other: /\/\/.*|\/\*[^]*?\*\/|\\.|(["'])(?:\\.|(?!\1)[^\\\n])*\1|`(?:\\[^]|[^`\\])*`/g,
};

function withoutComments(name, text) {
  return text.replace(TOKENS[name.endsWith('.rs') ? 'rs' : 'other'], (token) => (token[0] === '/' ? ' ' : token));
}

function sources(...folders) {
  const files = folders.flatMap((folder) =>
    fs
      .readdirSync(path.join(ROOT, folder), { recursive: true })
      .map((name) => `${folder}/${name.replaceAll('\\', '/')}`),
  );
  return files
    .filter((name) => /\.(rs|ts|cl)$/.test(name))
    .map((name) => ({ name, text: withoutComments(name, fs.readFileSync(path.join(ROOT, name), 'utf8')) }));
}

describe('the source', () => {
  it('is searched without its comments, and with its strings', () => {
    assert.equal(withoutComments('a.ts', `f('http://a', "/*"); // b\n/* c */ d`), `f('http://a', "/*");  \n  d`);
    assert.equal(withoutComments('a.rs', `f::<'a>('"', "//"); // it's`), `f::<'a>('"', "//");  `);
  });

  it('names a vendor only where quirks are detected, and in the advice on what to install', () => {
    const naming = sources('src', 'lib').filter(({ text }) =>
      /\b(pocl|nvidia|cuda|intel|oclgrind|rusticl|amd|(?<!com\.)apple|mesa)\b/i.test(text),
    );
    assert.deepEqual(naming.map(({ name }) => name).sort(), ['lib/errors/install-advice.ts', 'src/driver/quirks.rs']);
  });

  it('gives leave to wait only where JavaScript calls in, or its environment ends', () => {
    const granting = sources('src').filter(({ text }) => text.includes('MayWait::grant()'));
    assert.deepEqual(granting.map(({ name }) => name).sort(), ['src/js/convert.rs', 'src/js/export.rs']);
  });
});
