// Tells code from comments and literals. Each pattern matches wherever it can begin, closed or not, so a scan is linear.

/** A group is empty if its comment or literal is never closed. */
const COMMENT_OR_LITERAL =
  /\\\n|\/\/[^\n]*(?:(?<=\\)\n[^\n]*)*|\/\*[^]*?(\*\/|$)|"[^"\\\n]*(?:\\[^][^"\\\n]*)*("?)|'[^'\\\n]*(?:\\[^][^'\\\n]*)*('?)/g;

/** Text of the same length, with spaces for its comments and for the line ends that a backslash cancels. */
export function codeOf(source: string): string {
  return source.replace(COMMENT_OR_LITERAL, (found) => (/^["']/.test(found) ? found : ' '.repeat(found.length)));
}

/** Whether a line leaves a comment or a literal open, or continues on the next. `??/` is C's other backslash. */
export function runsOn(line: string): boolean {
  return /(\\|\?\?\/)$/.test(line.trimEnd()) || [...line.matchAll(COMMENT_OR_LITERAL)].some((it) => it.includes(''));
}
