// A preamble with the files that it includes, as they are at the time of the call.

import { pack } from '../../api/header-copies.js';
import type { Written } from '../../expressions/refusals.js';
import { builtin } from '../../runtime/builtin.js';
import { Headers } from '../../source/includes.js';

/** A part of a program. */
export interface Section extends Written {
  /** What the compiler gets in place of the text. */
  readonly source?: string;
  /** The text itself, and then each of its headers. */
  readonly files?: Headers['files'];
}

export const sourceOf = ({ source, text }: Section): string => source ?? text;

export function withHeaders(text: string): Section {
  const section = { name: 'preamble', text };
  if (!/\b(include|import|__has_include)/.test(text)) return section;
  const headers = new Headers({ path: '<preamble>', text, folder: undefined }, [], '');
  if (!headers.areNeeded) return section;
  // Macros can piece together a name that has no copy, and no cache may then answer.
  const unique = headers.hasMacroName ? `// ${builtin('node:crypto').randomUUID()}` : '';
  // The build fills in the first line, so the lines after it keep their numbers.
  return { ...section, source: `#include \n${pack(headers.copies)}${unique}`, files: headers.files };
}
