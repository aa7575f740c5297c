// Runs the manual. Each page is followed in a folder of its own, block by block, as a reader would follow it.
//
// A block whose first line is a comment with a file's name is saved under that name. A program must print what the
// comments after its `console.log` calls say. A text block straight after a program or commands is part of what
// they print. `fails` in a comment marks a test or a command that must fail.

const fs = require('node:fs');
const path = require('node:path');
const { assert, platformName, ROOT, tempFolder, node, itWith, installed } = require('../support');
const { blocksOf, PAGES } = require('../support/manual');

const { scripts } = require('../../package.json');

function newFolder() {
  const folder = fs.realpathSync(tempFolder());
  const bin = path.join(folder, 'node_modules', '.bin');
  fs.mkdirSync(bin, { recursive: true });
  fs.writeFileSync(path.join(folder, 'package.json'), '{}');
  fs.symlinkSync(ROOT, path.join(bin, '..', 'opencl-napi'));
  fs.symlinkSync(path.join(ROOT, 'node_modules', 'npyjs'), path.join(bin, '..', 'npyjs'));
  fs.symlinkSync(path.join(ROOT, 'dist', 'cli.js'), path.join(bin, 'opencl-napi'));
  fs.symlinkSync(path.join(ROOT, 'node_modules', '.bin', 'esbuild'), path.join(bin, 'esbuild'));
  return folder;
}

function runProgram(cwd, file, code) {
  const mocha = [require.resolve('mocha/bin/mocha.js'), '--no-config', '-t', '60000', '-r', 'opencl-napi/mocha'];
  const { status, stdout, stderr } = node(/^\s*it\(/m.test(code) ? [...mocha, file] : [file], { cwd });
  assert.equal(status, code.match(/\/\/ fails/g)?.length ?? 0, `${code}\n${stdout}${stderr}`);
  assertPrints(code, stdout);
  return stdout + stderr;
}

function assertPrints(code, output) {
  for (const [, printed] of code.matchAll(/console\.log\(.*\/\/ (.*)/g))
    assert.ok(output.includes(printed), `${printed} is not in ${output}`);
}

/** Oclgrind, a simulator, takes minutes over the tutorial's million elements. Other drivers keep the usual limits. */
const SIMULATOR_MS = platformName() === 'Oclgrind' ? 600_000 : undefined;

function runCommand(cwd, line) {
  // The tests of installing run the lines that install, and the others are this project's own scripts.
  if (line.startsWith('npm install ')) return '';
  const script = /^npm (?:run )?([\w:]+)/.exec(line)?.[1];
  if (script) return assert.ok(script in scripts, line) ?? '';
  const env = {
    PATH: [path.dirname(process.execPath), process.env.PATH].join(path.delimiter),
    npm_config_offline: 'true',
  };
  const { status, stdout, stderr } = node(['-c', line], { cwd, env, runtime: 'sh', timeout: SIMULATOR_MS });
  assert.equal(status !== 0, line.endsWith('# fails'), `${line}\n${stdout}${stderr}`);
  return stdout + stderr;
}

function follow(page) {
  const [cwd, blocks] = [newFolder(), blocksOf(page)];
  const commands = blocks
    .filter(({ language }) => language === 'sh')
    .map(({ code }) => code)
    .join();
  const saved = new Map();
  let output;
  for (const { language, code, followsBlock } of blocks) {
    const name = /^\/\/ ([\w./ -]+\.\w+)\n/.exec(code)?.[1];
    if (language === 'text') {
      // Times differ from run to run, and so do the order of the slowest and the folder.
      const steady = (text) => text.replaceAll(cwd, '/app').replace(/[\d.]+ ms/g, 'some ms');
      for (const line of followsBlock && output ? steady(code).trim().split('\n') : [])
        assert.ok(steady(output).includes(line.trim()), `${line} is not in ${output}`);
    } else if (language === 'sh') {
      output = code
        .trim()
        .split('\n')
        .map((line) => runCommand(cwd, line))
        .join('');
      for (const [file, source] of saved) if (code.includes(file)) assertPrints(source, output);
    } else {
      const file = name ?? { ts: 'typed.mts', js: /^import /m.test(code) ? 'main.mjs' : 'main.cjs' }[language];
      assert.ok(file, `a ${language} block of ${page} cannot be run`);
      fs.mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
      fs.writeFileSync(path.join(cwd, file), code);
      saved.set(file, code);
      output = undefined;
      if (language === 'ts') {
        const flags = [
          '--strict',
          '--noUncheckedIndexedAccess',
          '--skipLibCheck',
          '--target',
          'es2022',
          '--module',
          'nodenext',
        ];
        const { status, stdout } = node([require.resolve('typescript/bin/tsc'), ...flags, file], { cwd });
        assert.equal(status, 0, stdout);
      }
      if (language !== 'c' && !commands.includes(file)) output = runProgram(cwd, file.replace(/ts$/, 'js'), code);
    }
  }
}

/** The name that a link gives to a heading. */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');

describe('the manual', function () {
  if (SIMULATOR_MS) this.timeout(SIMULATOR_MS);

  for (const page of PAGES) {
    const languages = blocksOf(page).map(({ language }) => language);
    if (languages.every((language) => language === 'text')) continue;
    const needs = [
      // Its table of NumPy's is in float64.
      ...(page.endsWith('recipes.md') ? ['doubles'] : []),
      ...(languages.includes('sh') ? [installed('npx')] : []),
      ...(languages.includes('ts') ? [installed('TypeScript', path.join(ROOT, 'node_modules', 'typescript'))] : []),
    ];
    itWith(needs, `${page} runs, and prints what it says`, () => follow(page));
  }

  it('links only to files and headings that exist', () => {
    for (const page of PAGES) {
      const text = fs.readFileSync(path.join(ROOT, page), 'utf8').replace(/^```[^]*?^```|`[^`]*`/gm, '');
      for (const [link, file, anchor] of text.matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)) {
        const target = path.join(ROOT, file ? path.join(page, '..', file) : page);
        assert.ok(fs.existsSync(target), `${page} has ${link}`);
        const headings = () =>
          [...fs.readFileSync(target, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) => anchorOf(title));
        assert.ok(!anchor || headings().includes(anchor), `${page} has ${link}`);
      }
    }
  });
});
