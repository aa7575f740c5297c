// Builds, checks and packs a release in build/release: `npm run release -- [target...] [target=binary...]`.
// Naming targets leaves the others out. `target=binary` takes a binary that was built elsewhere, and leaves none out.

import fs from 'node:fs';
import { relative, resolve } from 'node:path';
import { pack } from './release/pack.mjs';
import { RELEASE, stage } from './release/stage.mjs';
import { TARGETS } from './release/targets.mjs';
import { toolchain } from './release/toolchain.mjs';
import { root } from './run.mjs';

const words = process.argv.slice(2).map((word) => word.split(/=(.*)/));
const unknown = words.find(([name]) => !Object.hasOwn(TARGETS, name));
if (unknown) throw new Error(`no target is named ${unknown[0]}; there are ${Object.keys(TARGETS).join(', ')}`);
const ready = new Map(words.flatMap(([name, path]) => (path ? [[name, resolve(path)]] : [])));
const names = words.length > ready.size ? [...new Set(words.map(([name]) => name))] : Object.keys(TARGETS);

toolchain();
fs.rmSync(RELEASE, { recursive: true, force: true });
for (const name of names) {
  const needsWindowsBuild = name === 'win32-x64' && !ready.has(name);
  stage(name, needsWindowsBuild ? await (await import('./release/windows.mjs')).buildWindows() : ready.get(name));
}
console.log(`Packed ${relative(root, pack(names))}`);
