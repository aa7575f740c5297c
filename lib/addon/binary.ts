// Finds and loads the addon's binary: the one that OPENCL_NAPI_BINARY names, the package's, or a bundler's copy.

import { existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { binaryIsAnother, binaryIsMissing, binaryWasRefused, type Attempt } from './load-advice.js';
import type { Natives } from './natives.js';
import { OWN_FILE } from '../runtime/own-code.js';

interface Binary {
  open(hooks: object): Natives & { close(): void };
  packageVersion(): string;
}

/** The package's version, which the build writes in. */
declare const PACKAGE_VERSION: string;

function usesMusl(): boolean {
  try {
    // Outside Alpine the loader's name is a link, and the file is libc.so. glibc's always has a number.
    return /\/(ld-musl-|libc\.so$)/m.test(readFileSync('/proc/self/maps', 'latin1'));
  } catch {
    // This takes a hundred times as long.
    const report = process.report?.getReport() as { sharedObjects?: string[] } | undefined;
    return report?.sharedObjects?.some((path) => path.includes('/ld-musl-')) ?? false;
  }
}

/** Unlike `require`, this gives every copy of the library an environment of its own. */
function openFile(path: string): unknown {
  const addon = { exports: {} };
  process.dlopen(addon, path);
  return addon.exports;
}

/** The bundler's copy, if it made one. Some load it, some give its path, and some an empty object. */
function fromBundler(attempt: Attempt): unknown {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const found = (require('#bundled-binary') as (platform: string) => object | string | undefined)(attempt.platform);
  if (typeof found !== 'string') return found && 'open' in found ? found : undefined;
  attempt.path = resolve(dirname(OWN_FILE), found);
  return existsSync(attempt.path) ? openFile(attempt.path) : undefined;
}

export function loadBinary(): Binary {
  const platform = `${process.platform}${process.platform === 'linux' && usesMusl() ? 'musl' : ''}-${process.arch}`;
  const named = process.env.OPENCL_NAPI_BINARY;
  const path = named ? resolve(named) : resolve(dirname(OWN_FILE), '..', 'prebuilds', platform, 'opencl-napi.node');
  const attempt = { platform, path, isNamed: Boolean(named) };
  let binary: unknown;
  try {
    if (existsSync(path)) binary = openFile(path);
    else if (!named) binary = fromBundler(attempt);
  } catch (cause) {
    throw binaryWasRefused(attempt, cause);
  }
  if (!binary) throw binaryIsMissing(attempt);
  if ((binary as Partial<Binary>).packageVersion?.() !== PACKAGE_VERSION)
    throw binaryIsAnother(attempt, PACKAGE_VERSION);
  return binary as Binary;
}
