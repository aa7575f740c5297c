// Cross-compiles the addon for Windows on x64. The MSVC target would need Microsoft's libraries, so this is the LLVM
// flavour of MinGW, whose start-up code and unwinder Zig links in. The DLL needs only what Windows 10 has.

import fs from 'node:fs';
import { join } from 'node:path';
import { run } from '../run.mjs';
import { pathRemapping } from './compile.mjs';
import { TARGETS } from './targets.mjs';
import { cross, toolchain } from './toolchain.mjs';

const TARGET = TARGETS['win32-x64'].triple;

/** napi insists on linking to Node's library for MinGW. The addon finds Node-API at run time, so an empty one serves. */
function emptyNodeLibrary() {
  const folder = cross('libnode');
  fs.mkdirSync(folder, { recursive: true });
  for (const name of ['libnode.dll', 'libnode.a']) fs.writeFileSync(join(folder, name), '!<arch>\n');
  return folder;
}

/** Returns the path of the DLL. */
export function buildWindows() {
  const tools = toolchain();
  const env = {
    ...tools,
    // conda-forge has no standard library for this target, and compiling one is an unstable feature.
    RUSTC_BOOTSTRAP: '1',
    LIBNODE_PATH: emptyNodeLibrary(),
    // These replace the flags of .cargo/config.toml.
    CARGO_ENCODED_RUSTFLAGS: [...pathRemapping(tools), '-Ctarget-feature=+crt-static'].join('\x1f'),
    // A folder of its own lets the tests build this while a release compiles the other targets.
    CARGO_TARGET_DIR: cross('target-windows'),
  };
  run('cargo', ['zigbuild', '--release', '--locked', '--target', TARGET, '-Zbuild-std=std,panic_unwind'], { env });
  return join(env.CARGO_TARGET_DIR, TARGET, 'release', 'opencl_napi.dll');
}
