// The manual's pages, and their blocks of code.

const fs = require('node:fs');
const path = require('node:path');
const { ROOT } = require('.');

const docs = fs.readdirSync(path.join(ROOT, 'docs')).filter((name) => name.endsWith('.md'));
const PAGES = ['README.md', 'CHANGELOG.md', ...docs.map((name) => `docs/${name}`)];

/** Each has a `language`, its `code`, and `followsBlock` if no prose stands between it and the one before. */
function blocksOf(page) {
  const text = fs.readFileSync(path.join(ROOT, page), 'utf8');
  return [...text.matchAll(/^( *)```(\w*)\n([^]*?)^\1```/gm)].map(({ 2: language, 3: code, index }) => ({
    language,
    code,
    followsBlock: text.slice(0, index).trimEnd().endsWith('```'),
  }));
}

module.exports = { PAGES, blocksOf };
