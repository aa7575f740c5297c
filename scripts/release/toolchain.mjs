// Installs what cross-compiles the addon into .cache/cross: Rust from conda-forge, and Zig, as the linker, from PyPI.

import fs from 'node:fs';
import { delimiter, join } from 'node:path';
import { root, run } from '../run.mjs';

const RUST_VERSION = '1.94.0';
// conda-forge has no standard library for musl or MinGW, so those are compiled from `rust-src`.
const RUST_PACKAGES = [
  'rust',
  'rust-src',
  'rust-std-x86_64-unknown-linux-gnu',
  'rust-std-aarch64-unknown-linux-gnu',
  'rust-std-x86_64-apple-darwin',
  'rust-std-aarch64-apple-darwin',
].map((name) => `${name}=${RUST_VERSION}`);
const PYTHON_PACKAGES = ['ziglang==0.15.2', 'cargo-zigbuild==0.24.1'];

/** A path within the toolchain's folder. */
export const cross = (...parts) => join(root, '.cache', 'cross', ...parts);

/** Has `install` fill a folder, unless it did so to the end for the same packages before. */
export function installOnce(folder, packages, install) {
  const record = join(folder, 'installed.txt');
  if (fs.existsSync(record) && fs.readFileSync(record, 'utf8') === packages.join('\n')) return;
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(join(folder, '..'), { recursive: true });
  install(folder, packages);
  fs.writeFileSync(record, packages.join('\n'));
}

/** Installs what is missing, and returns the environment to run `cargo` and `cargo zigbuild` in. */
export function toolchain() {
  if (process.platform !== 'linux' || process.arch !== 'x64') throw new Error('the cross toolchain needs Linux on x64');
  // Rust's dependencies there are a C compiler and its system libraries, for which the machine's own serve.
  installOnce(cross('rust'), RUST_PACKAGES, (folder, packages) =>
    run('micromamba', ['create', '-y', '-q', '--no-deps', '-p', folder, '-c', 'conda-forge', ...packages]),
  );
  installOnce(cross('python'), PYTHON_PACKAGES, (folder, packages) => {
    run('python3', ['-m', 'venv', folder]);
    run(join(folder, 'bin/pip'), ['install', '--quiet', '--only-binary', ':all:', ...packages]);
  });
  return {
    ...process.env,
    PATH: [cross('rust/bin'), cross('python/bin'), process.env.PATH].join(delimiter),
    CARGO_TARGET_DIR: cross('target'),
    CARGO_ZIGBUILD_CACHE_DIR: cross('zigbuild'),
    ZIG_GLOBAL_CACHE_DIR: cross('zig'),
  };
}

/** Compiles one C file to a shared library for another system, such as `aarch64-linux-gnu`. */
export function zigLibrary(system, source, library) {
  // The machine's headers come last, for those of OpenCL.
  const flags = ['-target', system, '-shared', '-O1', '-idirafter', '/usr/include'];
  run('python-zig', ['cc', ...flags, '-o', library, source], { env: toolchain() });
}
