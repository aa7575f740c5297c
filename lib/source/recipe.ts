// All that affects a build: the source, its definitions, the options, and the files that it includes.

import { dirname, resolve } from 'node:path';
import { pack, searchOption } from '../api/header-copies.js';
import { sourceOf } from '../api/program.js';
import { builtin } from '../runtime/builtin.js';
import { asIs, list, options, outOfRange, text, wrongType } from '../errors/check.js';
import { pathOf, readKernelFile } from './files.js';
import { Headers, PRAGMA_ONCE, type MissingHeader, type Origin } from './includes.js';
import { runsOn } from './text.js';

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
  /** Where each line after those is from, if the source was put together from several. */
  originOf?: ((line: number) => Origin | undefined) | undefined;
  /** What to call the source, and then each of its headers. */
  files?: readonly string[];
  missing: readonly MissingHeader[];
}

/** What the compiler's log calls a source that is no file. */
export const UNNAMED = '<source>';

function definition([name, value]: [string, unknown]): [name: string, meaning: string] {
  if (!/^[A-Za-z_]\w*(\([\w, ]*\))?$/.test(name)) throw outOfRange('each name in defines', 'a C identifier', name);
  const simple =
    typeof value === 'number' ? Number.isFinite(value) : typeof value === 'bigint' || typeof value === 'boolean';
  if (!simple && (typeof value !== 'string' || /[\r\n\0]/.test(value))) {
    throw wrongType(`defines.${name}`, 'a finite number, a bigint, a boolean or one line of text', value);
  }
  if (typeof value === 'string' && runsOn(value)) {
    throw outOfRange(
      `defines.${name}`,
      'text that closes its comments and quotes, and does not end in a backslash',
      value,
    );
  }
  return [name, String(typeof value === 'boolean' ? Number(value) : value)];
}

/** Each part begins on a new line. */
function joined(given: unknown): string {
  const whole = sourceOf(given);
  if (!Array.isArray(given) || given.length === 1) return whole;
  const parts = list(given, 'source', asIs).map(sourceOf);
  return parts.map((part) => (part === '' || part.endsWith('\n') ? part : `${part}\n`)).join('');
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

function foldersInOptions(flags: string): string[] {
  const found = [...flags.matchAll(/(?:^|\s)-I\s*(?:"([^"]*)"|'([^']*)'|(\S+))/g)];
  return found.map((match) => resolve(match[1] ?? match[2] ?? match[3]));
}

function prepare(given: string, path: string | undefined, settings: CompileOptions = {}): Recipe {
  const known = options(settings, 'the second argument', ['options', 'defines', 'includeDirs']);
  const { options: givenFlags = '', defines = {}, includeDirs } = known;
  const macros = Object.entries(options(defines, 'defines')).map(definition).sort();
  const flags = text(givenFlags, 'options');
  const folder = path && dirname(path);
  const folders = list(includeDirs ?? [], 'includeDirs', pathOf);
  const headers = new Headers(
    { path: path ?? UNNAMED, text: given, folder },
    [...folders, ...foldersInOptions(flags)],
    [...macros.map(([, meaning]) => meaning), flags].join('\n'),
  );
  // Macros can piece together a name that has no copy. The driver then reads the file itself, and no cache may answer.
  const isCacheable = !headers.hasMacroName && !/(^|\s)-(include|imacros|isystem|iquote|idirafter)/.test(flags);
  if (!isCacheable) macros.push(['OPENCL_NAPI_BUILD', builtin('node:crypto').randomUUID()]);
  const searches = headers.hasMacroName ? [...(folder ? [folder] : []), ...folders].map(searchOption).join('') : '';
  // Each driver splits and quotes options in its own way, so only a plain word goes as one.
  const isPlain = ([name, meaning]: [string, string]): boolean => /^\w+=[\w.+-]+$/.test(`${name}=${meaning}`);
  const prelude = macros.filter((macro) => !isPlain(macro)).map(([name, meaning]) => `#define ${name} ${meaning}\n`);
  // Compilers warn of `#pragma once` in a source that is not included.
  const body = headers.areNeeded ? pack(headers.copies) : `${given.replace(PRAGMA_ONCE, '')}\n`;
  const source = prelude.join('') + body;
  const all = [...macros.filter(isPlain).map(([name, meaning]) => `-D${name}=${meaning}`), searches + flags].join(' ');
  const files = headers.files.map((file) => file.path);
  const key = isCacheable ? [...files, all, source].join('\0') : undefined;
  return { source, options: all, key, preludeLines: prelude.length, files, missing: headers.missing };
}
