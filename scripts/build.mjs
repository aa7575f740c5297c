// Builds the addon into prebuilds/ and the JavaScript and typings into dist/ and index.d.ts.
//
//   --js      leave the addon as it is, or take the one that OPENCL_NAPI_BINARY names
//   --addon   build only the addon
//   --check   fail if a generated file that is committed is stale, instead of writing it

import fs from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { TARGETS } from './release/targets.mjs';
import { root, run, succeeds } from './run.mjs';

const FLAG = { type: 'boolean' };
const { values: flags } = parseArgs({ options: { js: FLAG, addon: FLAG, check: FLAG } });
const at = (...parts) => join(root, ...parts);
const isMusl = process.platform === 'linux' && !process.report.getReport().header.glibcVersionRuntime;
const ADDON = at('prebuilds', `${process.platform}${isMusl ? 'musl' : ''}-${process.arch}`, 'opencl-napi.node');
const require = createRequire(import.meta.url);

/** Replaces a file in one step, so that a process that is loading it never sees half. */
function write(path, content, mode) {
  if (fs.existsSync(path) && fs.readFileSync(path).equals(Buffer.from(content))) return;
  fs.mkdirSync(join(path, '..'), { recursive: true });
  fs.writeFileSync(`${path}.new`, content, { mode });
  fs.renameSync(`${path}.new`, path);
}

/** Writes a generated file that is committed, or checks that it is up to date. */
function writeCommitted(name, content) {
  if (!flags.check) write(at(name), content);
  if (fs.readFileSync(at(name), 'utf8') !== content) {
    console.error(`${name} is stale: run \`npm run build\` and commit it`);
    process.exit(1);
  }
}

function buildAddon() {
  if (!succeeds('cargo', ['--version'])) {
    console.error('Building opencl-napi from source needs Rust 1.88 or newer: see https://rustup.rs');
    process.exit(1);
  }
  run('cargo', ['build', '--release', '--locked'], { stdio: ['ignore', 2, 2] });
  const library = { darwin: 'libopencl_napi.dylib', win32: 'opencl_napi.dll' }[process.platform] ?? 'libopencl_napi.so';
  const built = resolve(root, process.env.CARGO_TARGET_DIR ?? 'target', 'release', library);
  write(ADDON, fs.readFileSync(built), 0o755);
}

/** The addon describes its own functions and constants, and the type checker then holds lib/ to them. */
async function declareNatives() {
  const prettier = await import('prettier');
  for (const [name, text] of require(resolve(process.env.OPENCL_NAPI_BINARY || ADDON)).declarations()) {
    const filepath = at('lib/addon', name);
    writeCommitted(
      `lib/addon/${name}`,
      await prettier.format(text, { ...(await prettier.resolveConfig(filepath)), filepath }),
    );
  }
}

/** The typings keep their comments. The JavaScript loads faster without them. */
function compile() {
  const tsc = (...args) =>
    run(process.execPath, [require.resolve('typescript/bin/tsc'), ...args], { stdio: ['ignore', 2, 2] });
  fs.rmSync(at('build/lib'), { recursive: true, force: true });
  tsc('--emitDeclarationOnly');
  tsc('--declaration', 'false', '--removeComments', '--noCheck');
}

async function bundle(options, output) {
  const { rollup } = await import('rollup');
  const onwarn = (warning) => {
    throw new Error(warning.message);
  };
  const build = await rollup({ ...options, onwarn, external: options.external ?? ((id) => id.startsWith('node:')) });
  return (await build.generate(output)).output;
}

/** Has the import of a `.cl` file give its text. The type checker does not copy those, so they are read from `lib/`. */
const openClC = {
  name: 'opencl-c',
  resolveId: (id, importer) =>
    id.endsWith('.cl') ? resolve(importer.replace(at('build/lib'), at('lib')), '..', id) : null,
  load: (id) => (id.endsWith('.cl') ? `export default ${JSON.stringify(fs.readFileSync(id, 'utf8'))};` : null),
};

/** Sends each import of a Node module through `builtin`, which also works in a bundle that has no `require`. */
const nodeModules = {
  name: 'node-modules',
  resolveId: (id) => (id.startsWith('node:') ? { id: `\0${id}`, syntheticNamedExports: true } : null),
  load(id) {
    if (!id.startsWith('\0node:')) return null;
    const builtin = JSON.stringify(at('build/lib/runtime/builtin.js'));
    return `import { builtin } from ${builtin};\nexport default builtin('${id.slice(1)}');`;
  },
};

/**
 * Writes the module through which a bundler finds the binaries. It need not find them all, since each is in a `try`.
 * package.json gives webpack, which refuses a binary that it has no loader for, a module that names none.
 */
function writeBundledBinary() {
  const lines = Object.keys(TARGETS).map(
    (name) => `if (platform === '${name}') return require('../prebuilds/${name}/opencl-napi.node');`,
  );
  const rethrow = "if (error.code === 'ERR_DLOPEN_FAILED' || error.code === 'ERR_DLOPEN_DISABLED') throw error;";
  const body = `  try {\n    ${lines.join('\n    ')}\n  } catch (error) {\n    ${rethrow}\n  }\n`;
  write(at('dist/bundled-binary.js'), `'use strict';\nmodule.exports = (platform) => {\n${body}};\n`);
  write(at('dist/no-bundled-binary.js'), `'use strict';\nmodule.exports = () => undefined;\n`);
}

/** Has the import of `file.js?text` give the text of the one function that the file exports. */
const functionText = {
  name: 'function-text',
  resolveId: (id, importer) => (id.endsWith('?text') ? resolve(importer, '..', id) : null),
  load(id) {
    if (!id.endsWith('?text')) return null;
    const text = fs.readFileSync(id.slice(0, -'?text'.length), 'utf8');
    return `export default ${JSON.stringify(text.replace(/^export |^ +/gm, ''))};`;
  },
};

/** Has the import of `file.js?lazy` give a function that runs the file, with the packages that it uses, at its first call. */
const lazyLibraries = {
  name: 'lazy-libraries',
  resolveId: (id, importer) => (id.endsWith('?lazy') ? resolve(importer, '..', id) : null),
  async load(id) {
    if (!id.endsWith('?lazy')) return null;
    const options = { bundle: true, minify: true, lineLimit: 200, format: 'cjs', write: false, metafile: true };
    const { outputFiles, metafile } = await require('esbuild').build({
      ...options,
      entryPoints: [id.slice(0, -'?lazy'.length)],
    });
    const names = new Set(
      Object.keys(metafile.inputs).flatMap((path) => /node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []),
    );
    const licences = [...names].map(
      (name) => `${name}\n\n${fs.readFileSync(at('node_modules', name, 'LICENSE'), 'utf8')}`,
    );
    write(at('dist/LICENSES.txt'), `core.js contains parts of these packages.\n\n${licences.join('\n')}`);
    const run = `function run(loading) {\n${outputFiles[0].text.replace('module.exports', 'loading.exports')}\nreturn loading.exports;\n}`;
    return `${run}\nlet loaded;\nexport default () => (loaded ??= run({}));`;
  },
};

/** Vitest is an ES module only. It runs this file anew for each test file, even where it keeps the library loaded. */
const VITEST_ENTRY = `import { createRequire } from 'node:module';
import * as vitest from 'vitest';
const plugin = createRequire(import.meta.url)('./vitest-plugin.js');
plugin.installInVitest(vitest);
export const { allowLeaks } = plugin;
`;

async function buildJavaScript(names) {
  const entries = {
    core: 'core',
    testing: 'testing',
    mocha: 'mocha',
    jest: 'jest',
    'vitest-plugin': 'vitest',
    'node-opencl': 'node-opencl',
    cli: 'cli',
    ops: 'operations',
    linalg: 'linalg',
  };
  const input = Object.fromEntries(
    Object.entries(entries).map(([name, file]) => [name, at('build/lib', `${file}.js`)]),
  );
  const version = `const PACKAGE_VERSION = '${require('../package.json').version}';`;
  // A minifier moves a function to its only use, which may be among the exports. It cannot move either of these marks.
  const intro = ({ name }) => `const endsOfFile = [() => new Error()];\n${name === 'core' ? version : ''}`;
  const outro = 'endsOfFile.push(() => new Error());';
  const output = { format: 'cjs', intro, outro, freeze: false, generatedCode: { preset: 'es2015', symbols: false } };
  for (const { fileName, code } of await bundle(
    {
      input,
      external: [],
      plugins: [openClC, nodeModules, functionText, lazyLibraries],
      preserveEntrySignatures: 'allow-extension',
    },
    output,
  )) {
    // Most of an import's time goes in reading this file. Names are kept, so that stacks can be read.
    const dense =
      fileName === 'core.js' && require('esbuild').transformSync(code, { minifyWhitespace: true, lineLimit: 120 });
    write(at('dist', fileName), dense ? dense.code : code, fileName === 'cli.js' ? 0o755 : 0o644);
  }
  write(at('dist/vitest.mjs'), VITEST_ENTRY);
  // V8 gives so large an object a fixed shape, and with it quick calls, only once it has been used as a prototype.
  const fixShape = 'for (const name in Object.create(module.exports)) break;';
  // An import has Node scan this file for names. It must not seem to pass on core.js, or Node would scan that too,
  // which takes longer than loading it.
  write(
    at('dist/index.js'),
    `'use strict';\nconst core = require('./core.js');\ncore.finishLoading();\nmodule.exports = core.api;\n${fixShape}\n`,
  );
  const load = `import cl from './index.js';\n`;
  write(at('dist/index.mjs'), `${load}export default cl;\nexport const { ${names.join(', ')} } = cl;\n`);
  writeBundledBinary();
}

/** Returns the names that the package exports at run time. */
async function buildTypings() {
  const { dts } = await import('rollup-plugin-dts');
  const typings = async (name) =>
    (await bundle({ input: at('build/lib', `${name}.d.ts`), plugins: [dts()] }, { format: 'es' }))[0].code;
  for (const name of ['testing', 'mocha', 'jest']) write(at('dist', `${name}.d.ts`), await typings(name));
  write(at('dist/vitest.d.mts'), `export { allowLeaks } from './testing.js';\n`);
  write(at('dist/node-opencl.d.ts'), `import nodeOpencl from './node-opencl-types.js';\nexport = nodeOpencl;\n`);
  write(at('dist/node-opencl-types.d.ts'), await typings('node-opencl'));
  write(
    at('dist/index.d.mts'),
    `import * as cl from '../index.js';\nexport * from '../index.js';\nexport default cl;\n`,
  );

  // One name a line, so that the file's diff shows what the API gained or lost.
  const listed = (await typings('index')).replace(
    /^(export (?:type )?\{) (.*) \};$/gm,
    (_, start, names) => `${start}\n  ${names.replaceAll(', ', ',\n  ')},\n};`,
  );
  const index = `// Generated from lib/ by \`npm run build\`.\n/// <reference lib="esnext.disposable" />\n/// <reference lib="es2020" />\n\n${listed}`;
  writeCommitted('index.d.ts', index);
  return /^export \{([^}]*)\}/m.exec(index)[1].match(/\w+/g);
}

if (!flags.js) buildAddon();
if (!flags.addon) {
  await declareNatives();
  compile();
  await buildJavaScript(await buildTypings());
}
