// Reads what a binary needs from its system, with the LLVM tools that come with the cross toolchain's Rust.

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { homedir } from 'node:os';
import { root } from '../run.mjs';
import { cross } from './toolchain.mjs';

function llvm(tool, ...args) {
  const program = cross('rust/lib/rustlib/x86_64-unknown-linux-gnu/bin', `llvm-${tool}`);
  return execFileSync(program, args, { encoding: 'utf8', maxBuffer: 2 ** 28 });
}

/** The first group of each match. */
const all = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

/** The bit of an ELF file's `FLAGS_1` that keeps it loaded. */
const NO_DELETE = 8;

function elf(path) {
  const headers = llvm('objdump', '--private-headers', path);
  const symbols = llvm('nm', '--dynamic', path);
  return {
    libraries: all(headers, /^ +NEEDED +(\S+)/gm),
    versions: all(headers, / GLIBC_(\S+)$/gm),
    exports: all(symbols, / T (\w+)/g),
    unbound: all(symbols, / U (\w+)$/gm),
    staysLoaded: all(headers, /^ +FLAGS_1 +(\S+)/gm).some((flags) => flags & NO_DELETE),
    alignment: Math.min(...all(headers, /^ +LOAD .* align 2\*\*(\d+)/gm).map((power) => 2 ** power)),
  };
}

function machO(path) {
  const commands = llvm('objdump', '--macho', '--private-headers', path);
  const symbols = llvm('nm', '-m', path);
  return {
    libraries: all(commands, /cmd LC_(?!ID_)\w+_DYLIB\n.*\n +name (\S+)/g),
    versions: all(commands, /(?:minos|LC_VERSION_MIN_MACOSX\n.*\n +version) (\S+)/g),
    exports: all(symbols, /__text\) external _(\w+)/g),
    unbound: all(symbols, /\(undefined\) external _(\w+) \(dynamically looked up\)/g),
    isSigned: commands.includes('LC_CODE_SIGNATURE'),
  };
}

function pe(path) {
  const text = llvm('readobj', '--file-headers', '--coff-imports', '--coff-exports', path);
  const version = (kind) => all(text, new RegExp(`M(?:aj|in)or${kind}Version: (\\d+)`, 'g')).join('.');
  return {
    libraries: all(text, /^(?:Delay)?Import \{\n +Name: (\S+)/gm),
    versions: [version('OperatingSystem'), version('Subsystem')],
    exports: all(text, /^Export \{\n.*\n +Name: (\S+)/gm),
  };
}

const READERS = { elf, 'Mach-O': machO, COFF: pe };

/** Returns the facts that `faultsOf` judges. */
export function inspect(path) {
  const summary = llvm('readobj', path);
  const [format] = all(summary, /^Format: (elf|Mach-O|COFF)/gm);
  const [arch] = all(summary, /^Arch: (\S+)/gm);
  const bytes = fs.readFileSync(path);
  const folders = [root, `${homedir()}/`, fs.realpathSync(cross()), '.cargo/registry', '.cargo\\registry'];
  return {
    format,
    arch: { x86_64: 'x64', aarch64: 'arm64' }[arch] ?? arch,
    buildFolders: folders.filter((folder) => bytes.includes(folder)),
    ...READERS[format]?.(path),
  };
}
