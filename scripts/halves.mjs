// A Node that has `Float16Array`, for the tests of halves where the one in use has none.

import fs from 'node:fs';
import { join } from 'node:path';
import { root, run } from './run.mjs';

const FOLDER = join(root, '.cache', 'node24');
const PACKAGE = `node-${process.platform}-${process.arch}`;

export const NODE_WITH_HALVES = join(FOLDER, 'node_modules', PACKAGE, 'bin', 'node');

export function ensureHalves() {
  if (globalThis.Float16Array || fs.existsSync(NODE_WITH_HALVES)) return;
  console.log('This Node has no Float16Array. Installing Node 24 in .cache/ for the tests of halves.');
  run('npm', ['install', '--silent', '--no-save', '--ignore-scripts', '--prefix', FOLDER, `${PACKAGE}@24`]);
}
