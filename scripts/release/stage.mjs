// Puts a checked binary into build/release/prebuilds, and leaves the checkout's own prebuilds/ alone.

import fs from 'node:fs';
import { join } from 'node:path';
import { root } from '../run.mjs';
import { faultsOf, newest } from './check.mjs';
import { compile } from './compile.mjs';
import { inspect } from './inspect.mjs';

export const RELEASE = join(root, 'build', 'release');
export const STAGED = join(RELEASE, 'prebuilds');

/** Stages the binary at `path`, or else one that it builds, and returns the copy. A failed check ends the process. */
export function stage(name, path = compile(name)) {
  const binary = inspect(path);
  const faults = faultsOf(name, binary);
  for (const fault of faults) console.error(`${path} is no binary for ${name}: ${fault}.`);
  if (faults.length > 0) process.exit(1);
  fs.mkdirSync(join(STAGED, name), { recursive: true });
  const copy = join(STAGED, name, 'opencl-napi.node');
  fs.copyFileSync(path, copy);
  const version = binary.versions.length > 0 ? `, from version ${newest(binary.versions)}` : '';
  console.log(
    `${name}: ${Math.round(fs.statSync(path).size / 1024)} KiB, needs ${binary.libraries.join(', ')}${version}`,
  );
  return copy;
}
