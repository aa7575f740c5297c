// All that affects a build: the source, its definitions, the options, and the files that it includes.

import { dirname, resolve } from 'node:path';
import { sourceOf } from '../api/program.js';
import { builtin } from '../lifetime/builtin.js';
import { options, outOfRange, text, wrongType } from '../lifetime/check.js';

/** The options of `compile`. */
export interface CompileOptions {
  /** The compiler's options, such as `'-cl-fast-relaxed-math -I kernels'`. */
  options?: string;
  /** Macros to define. A boolean is 1 or 0, and a string is taken as written. */
  defines?: Readonly<Record<string, string | number | bigint | boolean>>;
}

export interface Recipe {
  source: string;
  options: string;
  /** Undefined if the build depends on a file that only the preprocessor could name. */
  key: string | undefined;
  /** The source and its headers. */
  texts: string[];
}

function definition([name, value]: [string, unknown]): [name: string, meaning: string] {
  if (!/^[A-Za-z_]\w*(\([\w, ]*\))?$/.test(name)) throw outOfRange('each name in defines', 'a C identifier', name);
  const simple =
    typeof value === 'number' ? Number.isFinite(value) : typeof value === 'bigint' || typeof value === 'boolean';
  if (!simple && (typeof value !== 'string' || /[\r\n\0]|\\$/.test(value))) {
    throw wrongType(`defines.${name}`, 'a finite number, a bigint, a boolean or one line of text', value);
  }
  return [name, String(typeof value === 'boolean' ? Number(value) : value)];
}

function readIfFile(path: string): string | undefined {
  const fs = builtin('node:fs');
  try {
    return fs.statSync(path).isFile() ? fs.readFileSync(path, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}

/** Every file that an `#include` could mean, by path. Reading too many does no harm, so conditionals are ignored. */
function includedFiles(source: string, flags: string): Map<string, string> | undefined {
  const files = new Map<string, string>();
  if (/(^|\s)-(include|imacros|isystem|iquote|idirafter)/.test(flags)) return undefined;
  const folders = [...flags.matchAll(/(?:^|\s)-I\s*(?:"([^"]*)"|(\S+))/g)].map((match) => match[1] ?? match[2]);
  const waiting: [text: string, folder: string][] = [[source, '.']];
  for (const [text, folder] of waiting) {
    for (const [, name] of text.matchAll(/#[ \t]*include\b[ \t]*(?:["<]([^">\n]+)[">])?/g)) {
      if (name === undefined) return undefined;
      for (const path of [folder, '.', ...folders].map((base) => resolve(base, name))) {
        const content = files.has(path) ? undefined : readIfFile(path);
        if (content === undefined) continue;
        files.set(path, content);
        waiting.push([content, dirname(path)]);
      }
    }
  }
  return files;
}

export function recipeOf(given: unknown, settings: CompileOptions = {}): Recipe {
  const { options: flags = '', defines = {} } = options(settings, 'the second argument', ['options', 'defines']);
  const body = sourceOf(given);
  if (/^[^\s;{#]{1,255}\.cl$/.test(body)) throw outOfRange('source', 'OpenCL C, not a path: read the file first', body);
  const macros = Object.entries(options(defines, 'defines')).map(definition).sort();
  const files = includedFiles(body, text(flags, 'options'));
  if (files?.size !== 0) {
    // Drivers keep caches of their own, and not all of those look into headers. This makes the build differ.
    const crypto = builtin('node:crypto');
    const digest = files
      ? crypto
          .createHash('sha256')
          .update(JSON.stringify([...files]))
          .digest('hex')
      : crypto.randomUUID();
    macros.push(['OPENCL_NAPI_HEADERS', digest]);
  }
  // An option leaves the log's line numbers alone on every driver, but each splits and quotes options in its own way.
  const isPlain = ([name, meaning]: [string, string]): boolean => /^\w+=[\w.+-]+$/.test(`${name}=${meaning}`);
  const directives = (list: typeof macros): string =>
    list.map(([name, meaning]) => `#define ${name} ${meaning}\n`).join('');
  const prelude = directives(macros.filter((macro) => !isPlain(macro)));
  const source = prelude ? `${prelude}#line 1\n${body}` : body;
  const all = [...macros.filter(isPlain).map(([name, meaning]) => `-D${name}=${meaning}`), flags].join(' ');
  const texts = [directives(macros), body, ...(files?.values() ?? [])];
  return { source, options: all, key: files && `${all}\0${source}`, texts };
}

/** Looks through typedefs and macros that have one meaning, since a driver reports a parameter's type by its alias. */
export function aliasesIn(texts: readonly string[]): (type: string) => string {
  const code = texts.join('\n').replace(/\/\/.*|\/\*[^]*?(\*\/|$)/g, ' ');
  const meanings = new Map<string, string | undefined>();
  const note = (alias: string, meaning: string): void =>
    void meanings.set(alias, meanings.has(alias) && meanings.get(alias) !== meaning ? undefined : meaning);
  for (const [, meaning, alias] of code.matchAll(/\btypedef\s+((?:\w+\s+){1,4})(\w+)\s*;/g))
    note(alias, meaning.trim());
  for (const [, alias, meaning] of code.matchAll(/#[ \t]*define[ \t]+(\w+)[ \t]+(\w[\w ]*)/g))
    note(alias, meaning.trim());
  return (type) => {
    for (let depth = 0; depth < 8; depth++) type = type.replace(/\w+/g, (word) => meanings.get(word) ?? word);
    return type.replace(/\batomic_(?=u?int|u?long|float|double)/, '');
  };
}
