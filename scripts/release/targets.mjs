// The binaries of a release, by the name of their folder in prebuilds/, and the oldest system that each must load on.

export const TARGETS = {
  'linux-x64': { system: 'glibc', arch: 'x64', triple: 'x86_64-unknown-linux-gnu', oldest: '2.17' },
  'linux-arm64': { system: 'glibc', arch: 'arm64', triple: 'aarch64-unknown-linux-gnu', oldest: '2.17' },
  'linuxmusl-x64': { system: 'musl', arch: 'x64', triple: 'x86_64-unknown-linux-musl' },
  'linuxmusl-arm64': { system: 'musl', arch: 'arm64', triple: 'aarch64-unknown-linux-musl' },
  'darwin-arm64': { system: 'macos', arch: 'arm64', triple: 'aarch64-apple-darwin', oldest: '11.0' },
  'darwin-x64': { system: 'macos', arch: 'x64', triple: 'x86_64-apple-darwin', oldest: '11.0' },
  'win32-x64': { system: 'windows', arch: 'x64', triple: 'x86_64-pc-windows-gnullvm', oldest: '10.0' },
};
