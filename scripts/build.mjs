// Builds the addon into prebuilds/ and the JavaScript and typings into dist/ and index.d.ts.
//
//   --js      leave the addon as it is
//   --addon   build only the addon
//   --check   fail if index.d.ts is stale, instead of writing it

import fs from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { root, run, succeeds } from './run.mjs';

const flags = process.argv.slice(2);
const at = (...parts) => join(root, ...parts);
const require = createRequire(import.meta.url);

/** Replaces a file in one step, so that a process that is loading it never sees half. */
function write(path, content, mode) {
  if (fs.existsSync(path) && fs.readFileSync(path).equals(Buffer.from(content))) return;
  fs.mkdirSync(join(path, '..'), { recursive: true });
  fs.writeFileSync(`${path}.new`, content, { mode });
  fs.renameSync(`${path}.new`, path);
}

function buildAddon() {
  if (!succeeds('cargo', ['--version'])) {
    console.error('Building opencl-napi from source needs Rust 1.88 or newer: see https://rustup.rs');
    process.exit(1);
  }
  run('cargo', ['build', '--release', '--locked'], { stdio: ['ignore', 2, 2] });
  const library = { darwin: 'libopencl_napi.dylib', win32: 'opencl_napi.dll' }[process.platform] ?? 'libopencl_napi.so';
  const built = resolve(root, process.env.CARGO_TARGET_DIR ?? 'target', 'release', library);
  write(at('prebuilds', `${process.platform}-${process.arch}`, 'opencl-napi.node'), fs.readFileSync(built), 0o755);
}

async function bundle(input, plugins, output) {
  const { rollup } = await import('rollup');
  const onwarn = (warning) => {
    throw new Error(warning.message);
  };
  const build = await rollup({ input, plugins, onwarn, external: (id) => id.startsWith('node:') });
  return (await build.generate(output)).output;
}

/** An object with hundreds of properties starts as a hash table. Being used as a prototype gives it a fixed shape. */
const FAST_EXPORTS = `
function Shaped() {}
Shaped.prototype = exports;
for (let warm = 0; warm < 12; warm++) void new Shaped().open;
`;

async function buildJavaScript() {
  fs.rmSync(at('build/lib'), { recursive: true, force: true });
  run(process.execPath, [require.resolve('typescript/bin/tsc')], { stdio: ['ignore', 2, 2] });
  const entries = ['index', 'testing', 'mocha', 'node-opencl', 'cli'];
  const input = Object.fromEntries(entries.map((name) => [name, at('build/lib', `${name}.js`)]));
  const output = {
    format: 'cjs',
    generatedCode: { preset: 'es2015', symbols: false },
    chunkFileNames: 'shared-[name].js',
  };
  const chunks = await bundle(input, [], output);
  for (const { fileName, code } of chunks) {
    write(
      at('dist', fileName),
      fileName === 'index.js' ? code + FAST_EXPORTS : code,
      fileName === 'cli.js' ? 0o755 : 0o644,
    );
  }
  for (const name of fs.readdirSync(at('dist'))) {
    if (name.startsWith('shared-') && !chunks.some(({ fileName }) => fileName === name)) fs.rmSync(at('dist', name));
  }

  // Importing the CommonJS file directly would have Node scan it for names, which takes longer than loading it.
  const names = chunks.find(({ fileName }) => fileName === 'index.js').exports.join(', ');
  const load = `import { createRequire } from 'node:module';\nconst cl = createRequire(import.meta.url)('./index.js');\n`;
  write(at('dist/index.mjs'), `${load}export default cl;\nexport const { ${names} } = cl;\n`);
}

async function buildTypings() {
  const { dts } = await import('rollup-plugin-dts');
  const typings = async (name) => (await bundle(at('build/lib', `${name}.d.ts`), [dts()], { format: 'es' }))[0].code;
  for (const name of ['testing', 'mocha']) write(at('dist', `${name}.d.ts`), await typings(name));
  write(
    at('dist/node-opencl.d.ts'),
    (await typings('node-opencl')).replace(/export \{ (\w+) as default \};/, 'export = $1;'),
  );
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
  if (!flags.includes('--check')) return write(at('index.d.ts'), index);
  if (fs.readFileSync(at('index.d.ts'), 'utf8') === index) return;
  console.error('index.d.ts is stale: run `npm run build` and commit it');
  process.exit(1);
}

if (!flags.includes('--js')) buildAddon();
if (!flags.includes('--addon')) {
  await buildJavaScript();
  await buildTypings();
}
