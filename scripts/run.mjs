// What the scripts share: the project's folder, and running a command in it.

import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

function spawn(command, args, options) {
  // On Windows npm is a batch file, which only a shell can start.
  const shell = process.platform === 'win32' && command === 'npm';
  return spawnSync(command, args, { cwd: root, stdio: 'inherit', shell, ...options });
}

/** Runs a command, and ends this process if it fails. */
export function run(command, args, options) {
  const { status, error } = spawn(command, args, options);
  if (error) console.error(`${command} could not be started: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

export function succeeds(command, args, options) {
  return spawn(command, args, { stdio: 'ignore', ...options }).status === 0;
}
