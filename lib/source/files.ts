// Reads kernel files and headers, however an editor saved them.

import { resolve } from 'node:path';
import { builtin } from '../runtime/builtin.js';
import { outOfRange, text, wrongType } from '../errors/check.js';
import { current } from '../errors/errors.js';
import { withOwnErrors } from '../runtime/realm.js';

const BYTE_ORDER_MARKS: Partial<Record<string, string>> = { efbb: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' };

function read(path: string): string {
  const bytes = withOwnErrors(() => builtin('node:fs').readFileSync(path));
  const encoding =
    BYTE_ORDER_MARKS[bytes.toString('hex', 0, 2)] ?? (builtin('node:buffer').isUtf8(bytes) ? 'utf-8' : 'latin1');
  const content = new (builtin('node:util').TextDecoder)(encoding).decode(bytes);
  if (content.includes('\0')) {
    throw new Error(`${current.call}: ${path} is not text in UTF-8, Latin-1, or UTF-16 with a byte-order mark`);
  }
  // Some editors end a file with the character that once marked its end.
  const body = content.endsWith('\x1a') ? content.slice(0, -1) : content;
  return body.replace(/\r\n?/g, '\n').replaceAll('\uFEFF', '');
}

/** A place that is absent or forbidden is just one where a header is not. */
function orElse<T>(look: (fs: typeof import('node:fs')) => T, otherwise: T): T {
  try {
    return look(builtin('node:fs'));
  } catch {
    return otherwise;
  }
}

export const isFile = (path: string): boolean =>
  orElse((fs) => fs.statSync(path, { throwIfNoEntry: false })?.isFile() === true, false);
export const namesIn = (folder: string): string[] => orElse((fs) => fs.readdirSync(folder), []);
export const realPath = (path: string): string => orElse((fs) => fs.realpathSync.native(path), path);

/** A header that cannot be read is a fault only if the preprocessor reaches it. */
export function readHeader(path: string): string {
  try {
    return read(path);
  } catch (error) {
    return `#error ${JSON.stringify((error as Error).message)}`;
  }
}

export function readKernelFile(path: string): string {
  try {
    return read(path);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code) throw error;
    const why = { ENOENT: `there is no file ${path}`, EISDIR: `${path} is a folder` }[code] ?? message;
    throw Object.assign(new Error(`${current.call}: ${why}`, { cause: error }), { code, path });
  }
}

/** The absolute path for a path or a `file:` URL. */
export function pathOf(place: unknown, name: string): string {
  const href = Object(place) === place ? (place as URL).href : undefined;
  if (typeof place !== 'string' && typeof href !== 'string') throw wrongType(name, 'a path or a file: URL', place);
  const given = text(href ?? place, name);
  if (given.startsWith('file:')) return withOwnErrors(() => builtin('node:url').fileURLToPath(given));
  if (href !== undefined || given === '' || (/[\n{]/.test(given.slice(0, 4096)) && given.includes('('))) {
    throw outOfRange(name, 'a path or a file: URL', given);
  }
  return resolve(given);
}
