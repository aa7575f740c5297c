// The little that must be known of a preamble without compiling it.

import { TYPE_WORD } from './parse.js';

export interface Preamble {
  /** The words that it may give a meaning. A function that is not among these is one of OpenCL's own. */
  readonly words: ReadonlySet<string>;
  /** The words that each macro uses, among which may be the names of inputs and of other macros. */
  readonly macros: ReadonlyMap<string, readonly string[]>;
  /** The functions that it defines without the help of a macro. */
  readonly functions: ReadonlySet<string>;
  /** The types that it names. */
  readonly types: ReadonlySet<string>;
}

const PASTE = '##';

const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_$]+/gu) ?? [];

/** A name, its parameters and a brace. No call is followed by one. */
const DEFINITION = /\b(\w+)\s*\([^()]*\)\s*\{/g;

/** Leaves out each function's parameters and body, unless the braces do not pair, as under `#if` they need not. */
function outsideFunctions(text: string): string {
  let outside = '';
  let from = 0;
  let depth = 0;
  for (const { 0: found, 1: name, index } of text.matchAll(new RegExp(`${DEFINITION.source}|[{}]`, 'g'))) {
    if (depth === 0 && !name) continue;
    if (depth === 0) outside += `${text.slice(from, index)}${name} `;
    depth += found === '}' ? -1 : 1;
    from = index + found.length;
  }
  return depth === 0 ? outside + text.slice(from) : text;
}

export function scanPreamble(given: string): Preamble {
  const text = given.replace(/\/\/.*|\/\*[^]*?(\*\/|$)/g, ' ');
  const macros = new Map<string, string[]>();
  const types = new Set<string>();
  for (const [, name, parameters = '', body] of text.matchAll(/^[ \t]*#[ \t]*define[ \t]+(\w+)(\([^)\n]*\))?(.*)/gm)) {
    const own = new Set(wordsOf(parameters));
    const used = wordsOf(body).filter((word) => !own.has(word));
    macros.set(name, [...(macros.get(name) ?? []), ...used, ...(body.includes('##') ? [PASTE] : [])]);
    if (/^[\w \t]+$/.test(body) && body.trim() !== '' && wordsOf(body).every((word) => TYPE_WORD.test(word)))
      types.add(name);
  }
  for (const [declaration] of text.matchAll(/\btypedef\b[\w\s]*;?/g))
    if (declaration.endsWith(';')) types.add(wordsOf(declaration).pop() as string);
  const functions = new Set(Array.from(text.matchAll(DEFINITION), ([, name]) => name));
  const words = new Set([...wordsOf(outsideFunctions(text)), ...[...macros].flat(2), ...functions]);
  return { words, macros, functions, types };
}

/** The words that the macros among `names` come to, at any depth. One that pastes words may come to any macro. */
export function wordsThrough({ macros }: Preamble, names: readonly string[]): Set<string> {
  const words = new Set(names.flatMap((name) => macros.get(name) ?? []));
  for (const word of words)
    for (const next of word === PASTE ? macros.keys() : (macros.get(word) ?? [])) words.add(next);
  return words;
}
