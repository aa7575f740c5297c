// Turns a compiler's log into one about the user's own files.

import { pathPrefix } from '../api/header-copies.js';
import { UNNAMED, type Recipe } from './recipe.js';

/** What drivers call the source that they were given, followed by a line and a column. On Windows its folder is in the user's, whose name may have spaces. */
const PLACE =
  /(?:(?:\b[A-Za-z]:[\\/](?:[^\n:"]*[\\/])?|\/[^\s:]{0,1024}\/|\b)(?:tempfile[-_]\w+|input|CompileSource|OCL\w+)\.cl|<(?:kernel|source|stdin|program source)>|^\d+):(\d+)(?=:)/gm;

/** `addedLines` stand at the top of each copy of a file. */
export function userLog(log: string, { originOf, preludeLines, files = [UNNAMED] }: Recipe, addedLines = 0): string {
  // A driver may remark on every kernel, which says nothing about the source.
  const relevant = log.replace(/^.*is a kernel, so overriding noinline attribute.*\n?/gm, '');
  const named = relevant.replace(PLACE, (place, line: string) => {
    const number = Number(line) - preludeLines;
    const origin = number < 1 ? ['<defines>', line] : originOf ? originOf(number) : [files[0], number];
    return origin?.join(':') ?? place;
  });
  if (!named.includes('opencl-napi-')) return named;
  // The user wrote neither the line that includes the source's copy, nor the files that stand for a macro's names.
  return named
    .replaceAll(pathPrefix(), '\0')
    .replace(/^In file included from (?:[^\0\n]*|\0(?![^\n]*opencl-napi-\d+\.h:)[^\n]*)\n/gm, '')
    .replace(/\0\w+[\\/]\d+[\\/_]+opencl-napi-(\d+)\.h(?::(\d+))?/g, (copy, index: string, line?: string) => {
      const file = files[Number(index)] as string | undefined;
      return file === undefined ? copy : file + (line ? `:${Number(line) - addedLines}` : '');
    })
    .replaceAll('\0', pathPrefix);
}

/** Says why a failed build could not include a header, if that is what its log complains of. */
export function explainMissingHeader(log: string, { missing }: Recipe): string | undefined {
  if (log.includes('#include nested too deeply')) return 'a file includes itself without end; give it #pragma once';
  const header = missing.find(({ name }) => log.includes(`'${name}' file not found`));
  if (!header) return undefined;
  return `the header "${header.name}" is in none of ${header.folders.join(', ')}; add its folder to includeDirs`;
}
