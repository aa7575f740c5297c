// Packs the built JavaScript and the staged binaries as the tarball to publish.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { root } from '../run.mjs';
import { RELEASE, STAGED } from './stage.mjs';

/** Returns the path of a tarball that holds the binaries of the named targets. */
export function pack(names) {
  const folder = join(RELEASE, 'package');
  fs.rmSync(folder, { recursive: true, force: true });
  const manifest = JSON.parse(fs.readFileSync(join(root, 'package.json'), 'utf8'));
  for (const name of [...manifest.files.filter((it) => it !== 'prebuilds'), 'README.md', 'LICENSE'])
    fs.cpSync(join(root, name), join(folder, name), { recursive: true });
  for (const name of names) fs.cpSync(join(STAGED, name), join(folder, 'prebuilds', name), { recursive: true });
  // Package managers warn of a package that has scripts, and these work only in a checkout.
  delete manifest.scripts;
  delete manifest.devDependencies;
  fs.writeFileSync(join(folder, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);

  const output = (program, ...args) => execFileSync(program, args, { cwd: folder, encoding: 'utf8' }).trim();
  const filename = output('npm', 'pack', '--silent', '--pack-destination', RELEASE);
  const files = output('tar', '-tzf', join(RELEASE, filename)).split('\n');
  const missing = names.find((name) => !files.includes(`package/prebuilds/${name}/opencl-napi.node`));
  if (missing) throw new Error(`npm left the binary for ${missing} out of ${filename}`);
  return join(RELEASE, filename);
}
