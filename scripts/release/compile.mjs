// Cross-compiles the addon for each target of a release.

import fs from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { run } from '../run.mjs';
import { TARGETS } from './targets.mjs';
import { cross, toolchain } from './toolchain.mjs';

const cargoHome = resolve(process.env.CARGO_HOME ?? join(homedir(), '.cargo'));

/** Flags for rustc that keep this machine's folders out of the binary, where panic messages would name them. */
function pathRemapping(env) {
  run('cargo', ['fetch', '--locked', '--quiet'], { env });
  const registries = join(cargoHome, 'registry/src');
  return [
    ...fs.readdirSync(registries).map((name) => `${join(registries, name)}=crates`),
    `${fs.realpathSync(cross('rust/lib/rustlib/src/rust'))}=rust`,
  ].map((pair) => `--remap-path-prefix=${pair}`);
}

/** napi insists on linking to Node's library for MinGW. The addon finds Node-API at run time, so an empty one serves. */
function emptyNodeLibrary() {
  const folder = cross('libnode');
  fs.mkdirSync(folder, { recursive: true });
  for (const name of ['libnode.dll', 'libnode.a']) fs.writeFileSync(join(folder, name), '!<arch>\n');
  return folder;
}

const LIBRARIES = { macos: 'libopencl_napi.dylib', windows: 'opencl_napi.dll' };

const SETTINGS = {
  glibc: ({ arch, triple, oldest }) => ({
    // For this machine's own triple Zig links the macros too, which in a shared folder would rebuild the other targets.
    env: arch === 'x64' ? { CARGO_TARGET_DIR: cross('target-x64') } : {},
    args: ['--target', `${triple}.${oldest}`],
  }),
  musl: ({ triple }) => ({
    // Compiling the standard library is an unstable feature, which this variable allows on a stable compiler.
    // It also changes how the macros are compiled, so a shared folder would have every target rebuilt each time.
    env: { RUSTC_BOOTSTRAP: '1', CARGO_TARGET_DIR: cross('target-musl') },
    args: ['--target', triple, '-Zbuild-std=std,panic_unwind'],
    // A library shares the C library of the process that loads it.
    flags: ['-Ctarget-feature=-crt-static'],
  }),
  macos: ({ triple, oldest }) => ({
    env: { MACOSX_DEPLOYMENT_TARGET: oldest },
    args: ['--target', triple],
    // The name is otherwise the path that the library was built at.
    flags: ['-Clink-arg=-Wl,-install_name,@rpath/opencl-napi.node'],
  }),
  // The MSVC target would need Microsoft's libraries, so this is the LLVM flavour of MinGW, whose start-up code and
  // unwinder Zig links in. Its standard library is compiled, as musl's is.
  windows: ({ triple }) => ({
    env: { RUSTC_BOOTSTRAP: '1', LIBNODE_PATH: emptyNodeLibrary(), CARGO_TARGET_DIR: cross('target-windows') },
    args: ['--target', triple, '-Zbuild-std=std,panic_unwind'],
    // These replace the flags of .cargo/config.toml.
    flags: ['-Ctarget-feature=+crt-static'],
  }),
};

/** Builds the binary of one of `TARGETS`, and returns its path. */
export function compile(name) {
  const target = TARGETS[name];
  const tools = toolchain();
  const { env: own, args, flags = [] } = SETTINGS[target.system](target);
  const env = { ...tools, ...own, CARGO_ENCODED_RUSTFLAGS: [...pathRemapping(tools), ...flags].join('\x1f') };
  run('cargo', ['zigbuild', '--release', '--locked', ...args], { env });
  const library = LIBRARIES[target.system] ?? 'libopencl_napi.so';
  return join(env.CARGO_TARGET_DIR, target.triple, 'release', library);
}
