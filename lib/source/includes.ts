// Finds the headers that a source includes. Drivers split and quote `-I` each in its own way, and some cannot take a
// folder with a space at all, so headers in `includeDirs` or beside a file are put into the source here.

import { dirname, resolve } from 'node:path';
import { builtin } from '../lifetime/builtin.js';
import { readIfFile } from './files.js';

/** Where a line of the built source came from. */
export type Origin = readonly [file: string, line: number];

/** A header that is in none of the folders. That is a fault only if the preprocessor reaches its `#include`. */
export interface MissingHeader {
  name: string;
  folders: string[];
}

const COMMENT_OR_LITERAL = /\/\/(?:\\\n|.)*|\/\*[^]*?(?:\*\/|$)|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'/g;
const INCLUDE = /^(\s*)#\s*include\b\s*(?:"([^"]+)"|<([^>]+)>)?/;
const ONCE = /^(\s*)#\s*pragma\s+once\b/;
/** How often a header with no guard may be inside itself. */
const MOST_NESTED = 3;
/** Past this, a guarded header that has been put in once is not put in again. */
const MANY_LINES = 200_000;

/** The same text, with spaces in place of its comments. */
export function withoutComments(source: string): string {
  return source.replace(COMMENT_OR_LITERAL, (found) => (found[0] === '/' ? found.replace(/[^\n]/g, ' ') : found));
}

export function foldersInOptions(flags: string): string[] {
  const found = [...flags.matchAll(/(?:^|\s)-I\s*(?:"([^"]*)"|'([^']*)'|(\S+))/g)];
  return found.map((match) => resolve(match[1] ?? match[2] ?? match[3]));
}

function findHeader(name: string, folders: readonly string[]): [path: string, content: string] | undefined {
  for (const folder of folders) {
    // A file that was written on Windows may use its separator.
    const path = resolve(folder, name.replaceAll('\\', '/'));
    const content = readIfFile(path);
    if (content !== undefined) return [path, content];
  }
  return undefined;
}

/** A source with its headers in it. Conditionals stay the preprocessor's business, since they are copied too. */
export class Flattened {
  readonly lines: string[] = [];
  readonly origins: Origin[] = [];
  readonly missing: MissingHeader[] = [];
  readonly #open: string[] = [];
  /** The real paths of the files so far. */
  readonly #seen: string[] = [];

  constructor(private readonly folders: readonly string[]) {}

  #emit(line: string, origin: Origin): void {
    this.lines.push(line);
    this.origins.push(origin);
  }

  /** `folder` is where its quoted includes are looked for first. A source that is no file has none. */
  add(source: string, file: string, folder?: string): void {
    const code = withoutComments(source);
    const [lines, codeLines] = [source.split('\n'), code.split('\n')];
    const identity = folder === undefined ? file : builtin('node:fs').realpathSync(file);
    const isOnce = codeLines.some((line) => ONCE.test(line));
    const isGuarded = isOnce || /^\s*#\s*if(?:ndef\s+|\s*!\s*defined[\s(]*)(\w+)[\s)]*#\s*define\s+\1\b/.test(code);
    const depth = this.#open.filter((it) => it === identity).length;
    if (isGuarded && (depth > 0 || (this.lines.length > MANY_LINES && this.#seen.includes(identity)))) return;
    if (depth >= MOST_NESTED) return this.#emit('#error this file includes itself without end', [file, 1]);
    if (!this.#seen.includes(identity)) this.#seen.push(identity);
    const guard = `OPENCL_NAPI_ONCE_${this.#seen.indexOf(identity)}`;
    if (isOnce) for (const line of [`#ifndef ${guard}`, `#define ${guard}`]) this.#emit(line, [file, 1]);
    this.#open.push(identity);
    lines.forEach((line, index) => this.#addLine(line, codeLines[index], [file, index + 1], folder));
    this.#open.pop();
    // The empty line ends a last one that has a backslash.
    for (const line of isOnce ? ['', '#endif'] : ['']) this.#emit(line, [file, lines.length]);
  }

  #addLine(line: string, code: string, origin: Origin, folder: string | undefined): void {
    const once = ONCE.exec(code);
    const [directive, before, quoted, angled] = once ?? INCLUDE.exec(code) ?? [];
    const name = quoted ?? angled;
    if (directive === undefined || (!once && name === undefined)) return this.#emit(line, origin);
    const own = folder === undefined ? [] : [folder];
    const folders = [...new Set([...(quoted ? own : []), ...this.folders, ...own, resolve()])];
    const header = once ? undefined : findHeader(name, folders);
    if (!once && !header) {
      this.missing.push({ name, folders });
      return this.#emit(line, origin);
    }
    // What is on either side of the directive may end or begin a comment.
    this.#emit(line.slice(0, before.length), origin);
    if (header) this.add(header[1], header[0], dirname(header[0]));
    this.#emit(line.slice(directive.length), origin);
  }
}

/** The headers that the driver will look for by itself. */
export interface DriverHeaders {
  /** Each file that an `#include` could mean, by path, or undefined if only the preprocessor could name one. */
  files: Map<string, string> | undefined;
  missing: MissingHeader[];
}

/** Reading too many files does no harm, so conditionals are ignored. */
export function driverHeaders(source: string, flags: string): DriverHeaders {
  const [files, missing] = [new Map<string, string>(), [] as MissingHeader[]];
  let isKnown = !/(^|\s)-(include|imacros|isystem|iquote|idirafter)/.test(flags);
  const waiting: [text: string, folder: string][] = [[source, '.']];
  for (const [text, folder] of waiting) {
    for (const [, name] of text.matchAll(/#[ \t]*include\b[ \t]*(?:["<]([^">\n]+)[">])?/g)) {
      isKnown &&= name !== undefined;
      if (name === undefined) continue;
      const folders = [...new Set([resolve(folder), resolve(), ...foldersInOptions(flags)])];
      const paths = folders.map((base) => resolve(base, name));
      for (const path of paths) {
        const content = files.has(path) ? undefined : readIfFile(path);
        if (content === undefined) continue;
        files.set(path, content);
        waiting.push([content, dirname(path)]);
      }
      if (!paths.some((path) => files.has(path))) missing.push({ name, folders });
    }
  }
  return { files: isKnown ? files : undefined, missing };
}
