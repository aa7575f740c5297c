// Turns a compiler's log into one about the user's own files.

import { UNNAMED, type Recipe } from './recipe.js';

/** What drivers call the source that they were given, followed by a line and a column. On Windows its folder is in the user's, whose name may have spaces. */
const PLACE =
  /(?:(?:\b[A-Za-z]:[\\/](?:[^\n:"]*[\\/])?|\/[^\s:]*\/|\b)(?:tempfile[-_]\w+|input|CompileSource|OCL\w+)\.cl|<(?:kernel|source|stdin|program source)>|^\d+):(\d+)(?=:)/gm;

export function userLog(log: string, { origins, preludeLines }: Recipe): string {
  // A driver may remark on every kernel, which says nothing about the source.
  const relevant = log.replace(/^.*is a kernel, so overriding noinline attribute.*\n?/gm, '');
  return relevant.replace(PLACE, (place, line: string) => {
    const number = Number(line) - preludeLines;
    const origin = number < 1 ? ['<defines>', line] : origins ? origins[number - 1] : [UNNAMED, number];
    return origin?.join(':') ?? place;
  });
}

/** Says where the header that a failed build's log misses was looked for. */
export function explainMissingHeader(log: string, { missing }: Recipe): string | undefined {
  const header = missing.find(({ name }) => log.includes(`'${name}'`) || log.includes(`"${name}"`));
  if (!header) return undefined;
  return `the header "${header.name}" is in none of ${header.folders.join(', ')}; add its folder to includeDirs`;
}
