// Judges whether a binary would load on every system that its target promises.

import { TARGETS } from './targets.mjs';

// The libraries are those that every such system has. A compiler's runtime, such as libgcc or VCRUNTIME140, is not one.
const SYSTEMS = {
  glibc: { format: 'elf', libraries: /^(lib(c|m|dl|rt|pthread|util)|ld-linux-(x86-64|aarch64))\.so\.\d$/ },
  musl: { format: 'elf', libraries: /^libc\.so$/ },
  macos: { format: 'Mach-O', libraries: /^\/usr\/lib\/lib(System\.B|iconv\.2|charset\.1)\.dylib$/ },
  windows: {
    format: 'COFF',
    libraries:
      /^(api-ms-win-(core|crt)-[\w-]+|advapi32|bcrypt|bcryptprimitives|dbghelp|kernel32|msvcrt|ntdll|userenv|ws2_32)\.dll$/i,
  },
};

/** Linux on arm64 may have pages of 64 KiB. */
const LARGEST_ARM_PAGE = 65536;

/** A version that is no number, such as glibc's PRIVATE, is newer than any. */
function rank(version) {
  const [major, minor = 0, patch = 0] = version.split('.').map(Number);
  return Number.isNaN(major) ? Infinity : (major * 1000 + minor) * 1000 + patch;
}

const isNewer = (version, than) => rank(version) > rank(than);

export const newest = (versions) => versions.reduce((most, it) => (isNewer(it, most) ? it : most));

/** Returns a sentence for each thing that is wrong with a binary for the named target, given what `inspect` found. */
export function faultsOf(name, binary) {
  const { system, arch, oldest } = TARGETS[name];
  const { format, libraries } = SYSTEMS[system];
  if (binary.format !== format) return [`its format is ${binary.format}, not ${format}`];

  const faults = [];
  if (binary.arch !== arch) faults.push(`it is for ${binary.arch}, not ${arch}`);
  if (!binary.exports.includes('napi_register_module_v1')) faults.push('it does not export the entry of a Node addon');
  if (binary.libraries.length === 0) faults.push("it does not use the system's own library");
  for (const library of binary.libraries)
    if (!libraries.test(library)) faults.push(`it needs ${library}, which a system may lack`);
  if (system === 'musl') {
    if (binary.versions.length > 0) faults.push('it needs glibc');
  } else if (binary.versions.length === 0) {
    faults.push(`it does not say which version of ${system} it needs`);
  } else if (isNewer(newest(binary.versions), oldest)) {
    faults.push(`it needs ${system} ${newest(binary.versions)}, and must load on ${oldest}`);
  }
  // The linker leaves a function that the oldest system lacks without a library, and without an error.
  if (system === 'glibc' || system === 'macos')
    for (const symbol of binary.unbound) faults.push(`it needs ${symbol}, which none of its libraries has`);
  // Drivers and the system keep pointers to its functions after the last worker has ended. musl unloads nothing.
  if (system === 'glibc' && !binary.staysLoaded) faults.push('it can be unloaded');
  if (arch === 'arm64' && format === 'Mach-O' && !binary.isSigned) faults.push('it has no code signature');
  if (arch === 'arm64' && format === 'elf' && !(binary.alignment >= LARGEST_ARM_PAGE))
    faults.push(`it cannot load where pages are larger than ${binary.alignment} bytes`);
  for (const folder of binary.buildFolders) faults.push(`it names ${folder}, a folder of the machine that built it`);
  return faults;
}
