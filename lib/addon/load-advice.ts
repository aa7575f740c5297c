// Says why the binary did not load, and what to do about that.

import { IS_BUNDLED } from '../runtime/own-code.js';

export interface Attempt {
  platform: string;
  path: string;
  /** Whether OPENCL_NAPI_BINARY gave the path. */
  isNamed: boolean;
}

const FROM_SOURCE = 'install Rust and then install this package from its git repository, which builds one';

/** What the system's loader may say, and the cure. */
const CURES: readonly [RegExp, string][] = [
  [
    /GLIBC_[\d.]+'? not found/,
    `It was built for a newer glibc than this system's. Use a release's binary, or ${FROM_SOURCE}`,
  ],
  [
    /failed to map segment|Permission denied|Operation not permitted/,
    'The file must be readable, and on a file system that is not mounted noexec',
  ],
  [
    /code signature|system policy/,
    'macOS refuses it. Sign it with your app, or remove its quarantine attribute with `xattr -d com.apple.quarantine`',
  ],
  [
    /ld-linux|ld-musl|libc\.musl|libc\.so: |Error relocating/,
    'It was built for another C library. The linux binaries need glibc, and the linuxmusl ones musl',
  ],
  [
    /invalid ELF|wrong ELF|too short|Exec format|No such file|architecture|mach-o|not a valid Win32|did not self-register/i,
    'The file is damaged, or is for another platform. Install the package again on this one',
  ],
];

function failure({ platform }: Attempt, explanation: string, cause?: unknown): Error {
  const error = new Error(
    `opencl-napi could not load its binary for ${platform}. ${explanation}.`,
    cause ? { cause } : {},
  );
  return Object.assign(error, { code: 'OPENCL_NAPI_NO_BINARY' });
}

export function binaryIsMissing(attempt: Attempt): Error {
  const { platform, path, isNamed } = attempt;
  if (isNamed) return failure(attempt, `OPENCL_NAPI_BINARY names ${path}, where there is no file that can be read`);
  return failure(
    attempt,
    IS_BUNDLED
      ? `The bundle has no copy of it. Ship the package's prebuilds/${platform}/opencl-napi.node with the program, and ` +
          'set OPENCL_NAPI_BINARY to its path, or leave opencl-napi out of the bundle'
      : `There is no ${path}. Releases carry binaries for x64 and arm64 on Linux and macOS, and for x64 on Windows; ` +
          `anywhere else, ${FROM_SOURCE}. In a checkout, run \`npm run build\``,
  );
}

export function binaryWasRefused(attempt: Attempt, cause: unknown): Error {
  const { code, message = String(cause) } = cause as { code?: string; message?: string };
  if (code === 'ERR_DLOPEN_DISABLED' || code === 'ERR_ACCESS_DENIED') {
    const cure = process.permission
      ? 'Under its permission model, start it with --allow-addons'
      : 'Start it without --no-addons';
    return failure(attempt, `Node does not allow native addons. ${cure}`, cause);
  }
  const cure = CURES.find(([pattern]) => pattern.test(message))?.[1] ?? `If the file is intact, ${FROM_SOURCE}`;
  return failure(attempt, `The system says: ${message.trim().replace(/\.$/, '')}. ${cure}`, cause);
}

export function binaryIsAnother(attempt: Attempt, wanted: string): Error {
  const cure = attempt.isNamed ? "Point OPENCL_NAPI_BINARY at this release's binary" : 'Install the package again';
  return failure(attempt, `${attempt.path} is not the binary of opencl-napi ${wanted}. ${cure}`);
}
