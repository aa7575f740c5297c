// Puts the copies of a source and its headers on disk for the length of one build. They are included by their absolute
// paths, since each driver splits and quotes `-I` in its own way, and Rusticl 22.3 cannot take a space there at all.
//
// The copies travel in a comment of the program's source. So whoever has the source can build it again, as a probe of
// the flat API does long afterwards, and a driver that caches builds by their source sees every edit.

import { dirname, resolve, sep } from 'node:path';
import { builtin } from '../runtime/builtin.js';
import { keeper } from '../runtime/copy.js';
import { current } from '../errors/errors.js';
import type { Natives } from '../addon/natives.js';
import type { Builds } from './build.js';

/** Texts, by their paths in the temporary folder. The first is the source. */
export type Copies = Record<string, string>;

type BuildRequest = Parameters<Natives['build']>;

interface Build {
  source: string;
  options: string;
  /** What the driver's own reports are to call the source, and then each of its headers. */
  names?: readonly string[] | undefined;
}

const MARK = '// opencl-napi files: ';
/** With the line that an earlier build put before it. */
const PACKED = new RegExp(`(?:^#include [^\\n]*\\n)?^(${MARK}(\\{[^\\n]*\\}))$`, 'm');

/** How deep each folder lies, so that a name with `..` stays among the copies. */
export const LEVELS = 6;

export const folderName = (index: number): string => `${index}${'/_'.repeat(LEVELS - 1)}`;
export const copyName = (index: number): string => `opencl-napi-${index}.h`;
/** Stands for a copy's name in an `#include` until the folder is known. No source has a NUL of its own. */
export const reference = (copy: string): string => `\0${copy}\0`;
export const pack = (copies: Copies): string => `${MARK}${JSON.stringify(copies)}\n`;
/** How the path of every temporary folder begins. */
export const pathPrefix = (): string => resolve(builtin('node:os').tmpdir(), 'opencl-napi-').replaceAll(sep, '/');
/** The option to search a folder, or nothing if some driver would misread it. */
export const searchOption = (folder: string): string => (/[\s"']/.test(folder) ? '' : `-I${folder} `);

const inUse = new Set<string>();

function remove(folder: string): void {
  inUse.delete(folder);
  if (inUse.size === 0) keeper.process.off('exit', removeAll);
  try {
    builtin('node:fs').rmSync(folder, { recursive: true, force: true });
  } catch {
    // Windows refuses while another process has a file open, and that is no reason to fail a build.
  }
}

function removeAll(): void {
  inUse.forEach(remove);
}

/** The name follows from the contents, so that a driver's cache knows the build again. Only a new folder is ever used. */
function makeFolder(contents: string): string {
  const fs = builtin('node:fs');
  let folder = pathPrefix() + builtin('node:crypto').createHash('sha256').update(contents).digest('hex').slice(0, 16);
  try {
    fs.mkdirSync(folder, 0o700);
  } catch {
    folder = fs.mkdtempSync(folder).replaceAll(sep, '/');
  }
  if (inUse.size === 0) keeper.process.on('exit', removeAll);
  inUse.add(folder);
  return folder;
}

/** Gives `request` the source and options for the driver, and yields its build. A source with no copies goes as it is. */
export function* buildWithCopies(
  { source, options, names }: Build,
  request: (ready: Build) => BuildRequest,
): Builds<number> {
  const [, comment, packed] = (source.includes(MARK) && PACKED.exec(source)) || [];
  if (packed === undefined) return yield request({ source, options });
  const copies = Object.entries(JSON.parse(packed) as Copies);
  let folder = '';
  const quoted = (copy: string): string => (folder.includes('"') ? `<${folder}/${copy}>` : `"${folder}/${copy}"`);
  try {
    try {
      folder = makeFolder(packed);
      for (const [name, text] of copies) {
        const path = resolve(folder, name);
        if (!path.startsWith(resolve(folder) + sep)) continue;
        const parts = text.split('\0').map((part, at) => (at % 2 === 1 ? quoted(part) : part));
        builtin('node:fs').mkdirSync(dirname(path), { recursive: true });
        const own = names?.[Number(/opencl-napi-(\d+)\.h$/.exec(name)?.[1])];
        if (own) parts.unshift(`#line 1 ${JSON.stringify(own)}\n`);
        // The empty line ends a last one that has a backslash.
        builtin('node:fs').writeFileSync(path, `${parts.join('')}\n\n`);
      }
    } catch (cause) {
      const why = 'a source with headers needs a temporary folder to write to, which TMPDIR (TEMP on Windows) names';
      throw new Error(`${current.call}: ${why}: ${(cause as Error).message}`, { cause });
    }
    const hasAngled = copies.some(([name]) => name.startsWith(folderName(0)));
    return yield request({
      source: source.replace(PACKED, () => `#include ${quoted(copies[0][0])}\n${comment}`),
      options: (hasAngled ? searchOption(`${folder}/${folderName(0)}`) : '') + options,
    });
  } finally {
    if (folder) remove(folder);
  }
}
