// All that affects a build: the source, its definitions, the options, and the files that it includes.

import { dirname } from 'node:path';
import { sourceOf } from '../api/program.js';
import { builtin } from '../lifetime/builtin.js';
import { asIs, list, options, outOfRange, text, wrongType } from '../lifetime/check.js';
import { pathOf, readKernelFile } from './files.js';
import {
  driverHeaders,
  Flattened,
  foldersInOptions,
  withoutComments,
  type MissingHeader,
  type Origin,
} from './includes.js';

/** The options of `compile` and `compileFile`. */
export interface CompileOptions {
  /** The compiler's options, such as `'-cl-fast-relaxed-math'`. */
  options?: string;
  /** Macros to define. A boolean is 1 or 0, a string is taken as written, and a number as JavaScript prints it. */
  defines?: Readonly<Record<string, string | number | bigint | boolean>>;
  /** The folders to look for headers in, as paths or `file:` URLs. */
  includeDirs?: readonly (string | FileUrl)[];
}

/** A `URL` whose protocol is `file:`. */
export interface FileUrl {
  readonly href: string;
}

export interface Recipe {
  source: string;
  options: string;
  /** Undefined if the build depends on a file that only the preprocessor could name. */
  key: string | undefined;
  /** How many lines of definitions come first. Not every driver's log heeds `#line`. */
  preludeLines: number;
  /** Where each line after those is from, if headers have been put in. */
  origins: readonly Origin[] | undefined;
  missing: readonly MissingHeader[];
}

/** What the compiler's log calls a source that is no file. */
export const UNNAMED = '<source>';

function definition([name, value]: [string, unknown]): [name: string, meaning: string] {
  if (!/^[A-Za-z_]\w*(\([\w, ]*\))?$/.test(name)) throw outOfRange('each name in defines', 'a C identifier', name);
  const simple =
    typeof value === 'number' ? Number.isFinite(value) : typeof value === 'bigint' || typeof value === 'boolean';
  if (!simple && (typeof value !== 'string' || /[\r\n\0]|\\$/.test(value))) {
    throw wrongType(`defines.${name}`, 'a finite number, a bigint, a boolean or one line of text', value);
  }
  return [name, String(typeof value === 'boolean' ? Number(value) : value)];
}

/** Joins parts as they are, except that a comment or a directive on a part's last line does not run into the next. */
function joined(given: unknown): string {
  const whole = sourceOf(given);
  if (!Array.isArray(given)) return whole;
  const parts = list(given, 'source', asIs).map(sourceOf);
  const needsBreak = (part: string, next: string): boolean => {
    const line = part.slice(part.lastIndexOf('\n') + 1);
    if (line === '' || next.startsWith('\n')) return false;
    const endsInComment = withoutComments(`${line}x`).endsWith(' ') && line.includes('//');
    // A directive that ends in a space is waiting for the rest, as in ['#define N ', '4'].
    return endsInComment || /^\s*#.*\S$/.test(line) || /^\s*#/.test(next);
  };
  return parts
    .map((part, at) => (at + 1 < parts.length && needsBreak(part, parts[at + 1]) ? `${part}\n` : part))
    .join('');
}

export function recipeOf(given: unknown, settings?: CompileOptions): Recipe {
  const body = joined(given);
  if (/^[^\s;{#]{1,255}\.cl$/.test(body)) throw outOfRange('source', 'OpenCL C, not a path: use compileFile', body);
  return prepare(body, undefined, settings);
}

export function recipeOfFile(place: unknown, settings?: CompileOptions): Recipe {
  const path = pathOf(place, 'path');
  return prepare(readKernelFile(path), path, settings);
}

function prepare(given: string, path: string | undefined, settings: CompileOptions = {}): Recipe {
  const known = options(settings, 'the second argument', ['options', 'defines', 'includeDirs']);
  const { options: givenFlags = '', defines = {}, includeDirs } = known;
  const macros = Object.entries(options(defines, 'defines')).map(definition).sort();
  let [body, flags, flat] = [given, text(givenFlags, 'options'), undefined as Flattened | undefined];
  if (path !== undefined || includeDirs !== undefined) {
    const [folder, folders] = [path && dirname(path), list(includeDirs ?? [], 'includeDirs', pathOf)];
    flat = new Flattened([...folders, ...foldersInOptions(flags)]);
    flat.add(given, path ?? UNNAMED, folder);
    body = flat.lines.join('\n');
    // A header that a macro names is the driver's to find, in the folders that every driver can be told.
    if (/^\s*#\s*include\s+\w/m.test(body)) {
      for (const it of folder ? [folder, ...folders] : folders) if (!/[\s"']/.test(it)) flags += ` -I${it}`;
    }
  }
  const { files, missing } = driverHeaders(flat ? withoutComments(body) : body, flags);
  if (files?.size !== 0) {
    // Drivers keep caches of their own, and not all of those look into headers. This makes the build differ.
    const crypto = builtin('node:crypto');
    const digest =
      files &&
      crypto
        .createHash('sha256')
        .update(JSON.stringify([...files]))
        .digest('hex');
    macros.push(['OPENCL_NAPI_HEADERS', digest ?? crypto.randomUUID()]);
  }
  // Each driver splits and quotes options in its own way, so only a plain word goes as one.
  const isPlain = ([name, meaning]: [string, string]): boolean => /^\w+=[\w.+-]+$/.test(`${name}=${meaning}`);
  const prelude = macros.filter((macro) => !isPlain(macro)).map(([name, meaning]) => `#define ${name} ${meaning}\n`);
  const source = prelude.join('') + body;
  const all = [...macros.filter(isPlain).map(([name, meaning]) => `-D${name}=${meaning}`), flags].join(' ');
  return {
    source,
    options: all,
    key: files && `${path}\0${all}\0${source}`,
    preludeLines: prelude.length,
    origins: flat?.origins,
    missing: flat?.missing ?? missing,
  };
}
