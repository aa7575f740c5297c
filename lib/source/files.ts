// Reads kernel files and headers, however an editor saved them.

import { resolve } from 'node:path';
import { builtin } from '../lifetime/builtin.js';
import { outOfRange, text, wrongType } from '../lifetime/check.js';
import { current } from '../lifetime/errors.js';
import { withOwnErrors } from '../lifetime/realm.js';

/** UTF-16 if it has a byte-order mark, UTF-8 if it is valid as that, and otherwise Latin-1. */
function decode(bytes: Buffer): string {
  const mark = bytes.length >= 2 && bytes.length % 2 === 0 ? bytes.readUInt16BE(0) : 0;
  if (mark === 0xfffe || mark === 0xfeff) return (mark === 0xfeff ? bytes.swap16() : bytes).toString('utf16le');
  const skipped = bytes.subarray(bytes.toString('latin1', 0, 3) === '\xef\xbb\xbf' ? 3 : 0);
  return skipped.toString(builtin('node:buffer').isUtf8(skipped) ? 'utf8' : 'latin1');
}

function read(path: string): string {
  const content = decode(withOwnErrors(() => builtin('node:fs').readFileSync(path)));
  if (content.includes('\0')) {
    throw new Error(`${current.call}: ${path} is not text in UTF-8, Latin-1, or UTF-16 with a byte-order mark`);
  }
  // Some editors end a file with the character that once marked its end.
  const body = content.endsWith('\x1a') ? content.slice(0, -1) : content;
  return body.replace(/\r\n?/g, '\n').replaceAll('\uFEFF', '');
}

export function readIfFile(path: string): string | undefined {
  try {
    if (!builtin('node:fs').statSync(path).isFile()) return undefined;
  } catch {
    return undefined;
  }
  return read(path);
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
