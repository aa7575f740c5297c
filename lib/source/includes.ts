// Copies every file that a source could include, decoded, and points each header's name at its copy. No condition, guard
// or macro is evaluated here: a copy too many does no harm, and the compiler's preprocessor decides which it reads.

import { basename, dirname, isAbsolute, resolve } from 'node:path';
import { copyName, folderName, LEVELS, reference, type Copies } from '../api/header-copies.js';
import { isFile, namesIn, readHeader, realPath } from './files.js';
import { codeOf } from './text.js';

/** Where a line of the built source came from. */
export type Origin = readonly [file: string, line: number];

/** A header that is in none of the folders. That is a fault only if the preprocessor reaches its `#include`. */
export interface MissingHeader {
  name: string;
  folders: string[];
}

interface SourceFile {
  path: string;
  text: string;
  /** Undefined for a source that is no file. */
  folder: string | undefined;
  copy: string;
}

/** The first alternatives pass over a string, and over the stand-in that programs define for compilers without the operator. */
const MENTION =
  /"[^"\\\n]*(?:\\[^][^"\\\n]*)*"?|\bdefine[ \t]+__has_include|(^[ \t\f\v]*(?:#|%:)[ \t]*(?:include|import)|\b__has_include(?=(?:_next)?[ \t]*\())(_next)?\b([ \t(]*)("[^"\n]+"|<[^<>\n]+>)?/gm;
export const PRAGMA_ONCE = /^[ \t]*#[ \t]*pragma[ \t]+once\b/m;

/** What a macro could expand to: any string, and any word with an extension. */
function possibleNames(code: string): string[] {
  const words = code.match(/[\w./+-]+/g)?.filter((word) => /\.[a-z]\w*$/i.test(word)) ?? [];
  return [...words, ...Array.from(code.matchAll(/"([^"\n]+)"/g), ([, name]) => name)];
}

export class Headers {
  /** The source, and then its headers. */
  readonly files: SourceFile[] = [];
  readonly copies: Copies = {};
  readonly missing: MissingHeader[] = [];
  /** Whether a macro names a header. */
  hasMacroName = false;
  /** The folders of `files`. Each has its counterpart among the copies, after the one for names in `<>`. */
  readonly #folders = new Map<string | undefined, string>();
  readonly #known = new Map<string, SourceFile>();

  /** `definitions` is any other text in which macros are defined. */
  constructor(
    source: Omit<SourceFile, 'copy'>,
    private readonly includeDirs: readonly string[],
    definitions: string,
  ) {
    this.#add(source.path, source.text, source.folder);
    this.hasMacroName = definitions.includes('__has_include');
    const names = new Set(possibleNames(definitions));
    for (let done = 0; done < this.files.length;) {
      const first = done;
      while (done < this.files.length) this.#copy(this.files[done++]);
      if (!this.hasMacroName) break;
      for (const { text } of this.files.slice(first)) for (const name of possibleNames(codeOf(text))) names.add(name);
      this.#offer(names, folderName(0), this.#searched(source.folder, false));
      for (const [folder, place] of [...this.#folders]) this.#offer(names, place, this.#searched(folder, true));
    }
  }

  /** Whether the source can include any of the copies. */
  get areNeeded(): boolean {
    return this.hasMacroName || this.copies[this.files[0].copy] !== this.files[0].text;
  }

  #add(path: string, text: string, folder: string | undefined): SourceFile {
    // Links to one file share a copy if it has `#pragma once`. Otherwise each has the headers beside it.
    const key = folder === undefined ? '' : `${realPath(path)}\0${PRAGMA_ONCE.test(text) ? '' : realPath(folder)}`;
    let file = this.#known.get(key);
    if (!file) {
      if (!this.#folders.has(folder)) this.#folders.set(folder, folderName(this.#folders.size + 1));
      file = { path, text, folder, copy: `${this.#folders.get(folder)}/${copyName(this.files.length)}` };
      this.files.push(file);
    }
    this.#known.set(key, file).set(path, file);
    return file;
  }

  #searched(folder: string | undefined, isQuoted: boolean): string[] {
    const beside = folder === undefined ? [] : [folder];
    return [...new Set([...(isQuoted ? beside : []), ...this.includeDirs, ...beside, resolve()])];
  }

  #find(name: string, folders: string[]): SourceFile | undefined {
    // A file that was written on Windows may use its separator.
    const relative = name.replaceAll('\\', '/');
    const paths = folders.map((folder) => (isAbsolute(relative) ? relative : `${folder}/${relative}`));
    // After a linked folder, `..` is the target's parent to a C compiler and the link's to `resolve`.
    const meanings = (it: string): string[] =>
      relative.includes('..') ? [resolve(realPath(dirname(it)), basename(it)), resolve(it)] : [resolve(it)];
    const path = paths.flatMap(meanings).find(isFile);
    if (path !== undefined) return this.#known.get(path) ?? this.#add(path, readHeader(path), dirname(path));
    this.missing.push({ name, folders });
    return undefined;
  }

  #copy({ path, text, folder, copy }: SourceFile): void {
    let result = '';
    let end = 0;
    for (const { 0: whole, 1: keyword, 2: next = '', 3: gap, 4: written, index } of codeOf(text).matchAll(MENTION)) {
      if (keyword !== undefined && written === undefined) this.hasMacroName = true;
      if (written === undefined) continue;
      const name = written.slice(1, -1);
      const folders = this.#searched(next ? undefined : folder, written[0] === '"');
      const skipped = next ? folders.findIndex((it) => resolve(it, name) === path) + 1 : 0;
      const header = this.#find(name, folders.slice(skipped));
      if (!header) continue;
      const gapAt = index + keyword.length + next.length;
      result += text.slice(end, gapAt - next.length) + text.slice(gapAt, gapAt + gap.length) + reference(header.copy);
      end = index + whole.length;
    }
    this.copies[copy] = result + text.slice(end);
  }

  /** A name that a macro gives cannot be rewritten, so a file of that name is put where the compiler will look for it. */
  #offer(names: Iterable<string>, place: string, folders: string[]): void {
    const listed = folders.flatMap(namesIn).filter((name) => /\.(h|cl|clh|inc)$/.test(name));
    for (const name of new Set([...names, ...listed])) {
      if (`${place}/${name}` in this.copies || isAbsolute(name) || name.split('..').length > LEVELS) continue;
      const header = this.#find(name, folders);
      if (header) this.copies[`${place}/${name}`] = `#include ${reference(header.copy)}`;
    }
  }
}
