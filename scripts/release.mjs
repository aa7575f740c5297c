// Builds, checks and packs a release in build/release: `npm run release -- [target...] [target=binary...]`.
// Naming targets leaves the others out. `target=binary` takes a binary that was built elsewhere, and leaves none out.

import fs from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { pack } from './release/pack.mjs';
import { stage, STAGED } from './release/stage.mjs';
import { TARGETS } from './release/targets.mjs';
import { toolchain } from './release/toolchain.mjs';
import { root, run } from './run.mjs';

const HOST = 'linux-x64';

const words = process.argv.slice(2).map((word) => word.split(/=(.*)/));
const unknown = words.find(([name]) => !Object.hasOwn(TARGETS, name));
if (unknown) throw new Error(`no target is named ${unknown[0]}; there are ${Object.keys(TARGETS).join(', ')}`);
const ready = new Map(words.flatMap(([name, path]) => (path ? [[name, resolve(path)]] : [])));
const names = words.length > ready.size ? [...new Set(words.map(([name]) => name))] : Object.keys(TARGETS);

toolchain();
if (!fs.existsSync(join(root, 'node_modules')))
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund']);
fs.rmSync(STAGED, { recursive: true, force: true });

// The typings are checked against a binary that runs here, so this one is built whether or not it is packed.
const env = { ...process.env, OPENCL_NAPI_BINARY: stage(HOST, ready.get(HOST)) };
run(process.execPath, ['scripts/build.mjs', '--js', '--check'], { env });
for (const name of names.filter((it) => it !== HOST)) stage(name, ready.get(name));
console.log(`Packed ${relative(root, pack(names))}`);
