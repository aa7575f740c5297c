import { badSyntax, LIMITS, pastLimit, type Written } from './refusals.js';

export interface Token {
  readonly kind: 'number' | 'name' | 'quoted' | 'symbol' | 'end';
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

const KINDS = ['number', 'name', 'quoted', 'symbol'] as const;
const TOKEN = new RegExp(
  [
    /\s+|\/\/.*|\/\*[^]*?\*\//,
    /(\.?\d(?:[eEpP][+-]|[\w.])*)/,
    /([\p{L}_$][\p{L}\p{N}_$]*)/u,
    /("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+')/,
    /(\/\*|>>>|[=!]==|\*\*|\+\+|--|->|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?|[~?:;,.()[\]{}])/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'uy',
);

/** What is not C, or is C that cannot mean what it seems to here. */
const MISTAKES = new Map([
  ['/*', 'this comment has no end'],
  ['**', 'for a power, write pow(x, y)'],
  ['===', 'write == in place of ==='],
  ['!==', 'write != in place of !=='],
  ['>>>', 'for a shift without the sign, write (uint)x >> n'],
  ['=', 'an expression cannot assign; to compare, write =='],
  ['++', 'an expression cannot assign; write x + 1'],
  ['--', 'an expression cannot assign; write x - 1, or x - -y'],
  ...['+', '-', '*', '/', '%', '&', '|', '^', '<<', '>>'].map(
    (operator) =>
      [`${operator}=`, `an expression cannot assign; write ${operator}, and give the array as out`] as const,
  ),
]);

export function tokenize(written: Written): Token[] {
  const { text } = written;
  if (text.length > LIMITS.characters) throw pastLimit(written, LIMITS.characters, 'characters');
  const isOneLine = !text.trim().includes('\n');
  const tokens: Token[] = [];
  for (let start = 0; start < text.length; start = TOKEN.lastIndex) {
    TOKEN.lastIndex = start;
    const match = TOKEN.exec(text);
    if (!match) throw badSyntax(written, start, `an expression cannot have ${JSON.stringify(text[start])} here`);
    const [found] = match;
    if (isOneLine && found.startsWith('//')) {
      throw badSyntax(
        written,
        start,
        '// begins a comment; to round a quotient down, write floor(1.0 * x / y), and for a comment, /* */',
      );
    }
    const kind = KINDS.find((_, group) => match[group + 1] !== undefined);
    if (!kind) continue;
    const isNaming = found === '=' && tokens.at(-2)?.text === 'let' && tokens.at(-1)?.kind === 'name';
    const mistake = isNaming ? undefined : MISTAKES.get(found);
    if (mistake) throw badSyntax(written, start, mistake);
    if (tokens.length === LIMITS.tokens)
      throw pastLimit(written, LIMITS.tokens, 'names, numbers, operators and brackets');
    tokens.push({ kind, text: found, start, end: start + found.length });
  }
  return [...tokens, { kind: 'end', text: '', start: text.length, end: text.length }];
}
