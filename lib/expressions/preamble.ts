// The little that must be known of a preamble without compiling it.

import { TYPE_WORD } from './parse.js';

export interface Preamble {
  /** Every word in it. A function that is not among these is one of OpenCL's own. */
  readonly words: ReadonlySet<string>;
  readonly macros: ReadonlySet<string>;
  /** The functions that it defines without the help of a macro. */
  readonly functions: ReadonlySet<string>;
  /** The words that its macros use, among which may be the names of inputs. */
  readonly wordsInMacros: ReadonlySet<string>;
  /** The types that it names. */
  readonly types: ReadonlySet<string>;
}

const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_$]+/gu) ?? [];

/** A name, its parameters and a brace. No call is followed by one. */
const DEFINITION = /\b(\w+)\s*\([^()]*\)\s*\{/g;

export function scanPreamble(given: string): Preamble {
  const text = given.replace(/\/\/.*|\/\*[^]*?(\*\/|$)/g, ' ');
  const macros = new Set<string>();
  const wordsInMacros = new Set<string>();
  const types = new Set<string>();
  for (const [, name, parameters = '', body] of text.matchAll(/^[ \t]*#[ \t]*define[ \t]+(\w+)(\([^)\n]*\))?(.*)/gm)) {
    const own = new Set(wordsOf(parameters));
    macros.add(name);
    for (const word of wordsOf(body)) if (!own.has(word)) wordsInMacros.add(word);
    if (/^[\w \t]+$/.test(body) && body.trim() !== '' && wordsOf(body).every((word) => TYPE_WORD.test(word)))
      types.add(name);
  }
  for (const [declaration] of text.matchAll(/\btypedef\b[\w\s]*;?/g))
    if (declaration.endsWith(';')) types.add(wordsOf(declaration).pop() as string);
  const functions = new Set(Array.from(text.matchAll(DEFINITION), ([, name]) => name));
  return { words: new Set(wordsOf(text)), macros, functions, wordsInMacros, types };
}
