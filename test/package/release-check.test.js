// The judging of a release's binaries. The facts are those that `scripts/release/inspect.mjs` reads from real ones.

const { assert } = require('../support');

const ADDON = { exports: ['napi_register_module_v1'], unbound: [], buildFolders: [] };
const ELF = { ...ADDON, format: 'elf', arch: 'arm64', alignment: 65536, staysLoaded: true };
const GOOD = {
  'linux-arm64': { ...ELF, libraries: ['libpthread.so.0', 'libc.so.6', 'libdl.so.2'], versions: ['2.2.5', '2.17'] },
  'linuxmusl-arm64': { ...ELF, libraries: ['libc.so'], versions: [] },
  'darwin-arm64': {
    ...ADDON,
    format: 'Mach-O',
    arch: 'arm64',
    libraries: ['/usr/lib/libSystem.B.dylib'],
    versions: ['11.0'],
    isSigned: true,
  },
  'win32-x64': {
    ...ADDON,
    format: 'COFF',
    arch: 'x64',
    libraries: ['KERNEL32.dll', 'ntdll.dll', 'api-ms-win-core-synch-l1-2-0.dll'],
    versions: ['6.0', '6.0'],
  },
};

const BAD = [
  ['linux-arm64', { arch: 'x64' }, 'it is for x64, not arm64'],
  ['linux-arm64', { format: 'Mach-O' }, 'its format is Mach-O, not elf'],
  ['linux-arm64', { versions: ['2.9', '2.18', '2.17'] }, 'it needs glibc 2.18, and must load on 2.17'],
  ['linux-arm64', { versions: ['2.17', 'PRIVATE', '2.3'] }, 'it needs glibc PRIVATE, and must load on 2.17'],
  ['linux-arm64', { versions: [] }, 'it does not say which version of glibc it needs'],
  ['linux-arm64', { libraries: ['libOpenCL.so.1'] }, 'it needs libOpenCL.so.1, which a system may lack'],
  ['linux-arm64', { unbound: ['statx'] }, 'it needs statx, which none of its libraries has'],
  ['linux-arm64', { alignment: 4096 }, 'it cannot load where pages are larger than 4096 bytes'],
  ['linux-arm64', { staysLoaded: false }, 'it can be unloaded'],
  ['linux-arm64', { exports: [] }, 'it does not export the entry of a Node addon'],
  ['linux-arm64', { buildFolders: ['/home/me/'] }, 'it names /home/me/, a folder of the machine that built it'],
  ['linuxmusl-arm64', { versions: ['2.17'] }, 'it needs glibc'],
  ['linuxmusl-arm64', { libraries: [] }, "it does not use the system's own library"],
  ['darwin-arm64', { versions: ['15.0'] }, 'it needs macos 15.0, and must load on 11.0'],
  ['darwin-arm64', { versions: ['11.0.1'] }, 'it needs macos 11.0.1, and must load on 11.0'],
  ['darwin-arm64', { isSigned: false }, 'it has no code signature'],
  ['darwin-arm64', { libraries: ['/opt/lib/libz.dylib'] }, 'it needs /opt/lib/libz.dylib, which a system may lack'],
  ['win32-x64', { versions: ['6.0', '11.0'] }, 'it needs windows 11.0, and must load on 10.0'],
  ...['VCRUNTIME140.dll', 'MSVCP140.dll', 'libgcc_s_seh-1.dll', 'libwinpthread-1.dll', 'libunwind.dll'].map((name) => [
    'win32-x64',
    { libraries: ['KERNEL32.dll', name] },
    `it needs ${name}, which a system may lack`,
  ]),
];

describe("the check of a release's binaries", () => {
  let faultsOf;
  before(async () => ({ faultsOf } = await import('../../scripts/release/check.mjs')));

  it('passes a good binary for each system', () => {
    for (const [name, binary] of Object.entries(GOOD)) assert.deepEqual(faultsOf(name, binary), [], name);
  });

  for (const [name, change, fault] of BAD) {
    it(`fails one for ${name} when ${fault}`, () => {
      assert.deepEqual(faultsOf(name, { ...GOOD[name], ...change }), [fault]);
    });
  }
});
