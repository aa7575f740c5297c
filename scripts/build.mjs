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

async function bundle(options, output) {
  const { rollup } = await import('rollup');
  const onwarn = (warning) => {
    throw new Error(warning.message);
  };
  const build = await rollup({ ...options, onwarn, external: (id) => id.startsWith('node:') });
  return (await build.generate(output)).output;
}

/**
 * Every entry point shares core.js, whose exports are the internals that they need and, as their prototype, the public
 * API. One literal loads much faster than hundreds of assignments, and the loop makes V8 give it a fixed shape.
 */
function withPublicPrototype(code, names) {
  const members = [];
  const rest = code.replace(/^exports\.(\w+) = ([\w$]+);\n/gm, (line, name, local) => {
    if (names.includes(name)) members.push(name === local ? name : `${name}: ${local}`);
    return names.includes(name) ? '' : line;
  });
  if (members.length !== names.length) throw new Error('the bundle and the typings export different names');
  const footer = `Object.setPrototypeOf(exports, { ${members.join(', ')} });\nfor (const name in exports) break;\n`;
  return rest.replace(/^ *\/\*\*[^]*?\*\/\n/gm, '') + footer;
}

async function buildJavaScript(names) {
  const entries = { core: 'index', testing: 'testing', mocha: 'mocha', 'node-opencl': 'node-opencl', cli: 'cli' };
  const input = Object.fromEntries(
    Object.entries(entries).map(([name, file]) => [name, at('build/lib', `${file}.js`)]),
  );
  const output = { format: 'cjs', generatedCode: { preset: 'es2015', symbols: false } };
  for (const { fileName, code } of await bundle({ input, preserveEntrySignatures: 'allow-extension' }, output)) {
    write(
      at('dist', fileName),
      fileName === 'core.js' ? withPublicPrototype(code, names) : code,
      fileName === 'cli.js' ? 0o755 : 0o644,
    );
  }
  write(at('dist/index.js'), `'use strict';\nmodule.exports = Object.getPrototypeOf(require('./core.js'));\n`);
  // Importing the CommonJS file directly would have Node scan it for names, which takes longer than loading it.
  const load = `import { createRequire } from 'node:module';\nconst cl = createRequire(import.meta.url)('./index.js');\n`;
  write(at('dist/index.mjs'), `${load}export default cl;\nexport const { ${names.join(', ')} } = cl;\n`);
}

/** Returns the names that the package exports at run time. */
async function buildTypings() {
  const { dts } = await import('rollup-plugin-dts');
  const typings = async (name) =>
    (await bundle({ input: at('build/lib', `${name}.d.ts`), plugins: [dts()] }, { format: 'es' }))[0].code;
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
  if (!flags.includes('--check')) write(at('index.d.ts'), index);
  if (fs.readFileSync(at('index.d.ts'), 'utf8') !== index) {
    console.error('index.d.ts is stale: run `npm run build` and commit it');
    process.exit(1);
  }
  return /^export \{([^}]*)\}/m.exec(index)[1].match(/\w+/g);
}

if (!flags.includes('--js')) buildAddon();
if (!flags.includes('--addon')) {
  fs.rmSync(at('build/lib'), { recursive: true, force: true });
  run(process.execPath, [require.resolve('typescript/bin/tsc')], { stdio: ['ignore', 2, 2] });
  await buildJavaScript(await buildTypings());
}
