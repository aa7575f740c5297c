// Turns an expression in C's syntax into a tree.

import { parseLiteral, type Literal } from './literals.js';
import { badSyntax, LIMITS, pastLimit, type Written } from './refusals.js';
import { tokenize, type Token } from './tokens.js';

export interface ChainLink {
  readonly operator: string;
  readonly operand: Tree;
}

export type Tree = { readonly start: number; readonly end: number } & (
  | { readonly kind: 'literal'; readonly literal: Literal }
  | { readonly kind: 'name'; readonly name: string }
  /** A use of a name that `let` has given. All its uses share one `value`. */
  | { readonly kind: 'part'; readonly value: Tree }
  /** Text for the compiler alone, such as a string, or a type that is given to `sizeof`. */
  | { readonly kind: 'verbatim' }
  | { readonly kind: 'unary'; readonly operator: string; readonly operand: Tree }
  /** Binary operators that apply from left to right. It is a list, so that a long sum is no deep tree. */
  | { readonly kind: 'chain'; readonly first: Tree; readonly links: readonly ChainLink[] }
  | { readonly kind: 'choice'; readonly condition: Tree; readonly yes: Tree; readonly no: Tree }
  | { readonly kind: 'cast'; readonly type: string; readonly operand: Tree }
  /** A vector such as `(float2)(x, y)`, or in braces a struct. */
  | { readonly kind: 'compound'; readonly type: string; readonly items: readonly Tree[]; readonly hasBraces: boolean }
  | { readonly kind: 'call'; readonly name: string; readonly args: readonly Tree[] }
  | { readonly kind: 'member'; readonly object: Tree; readonly member: string }
  | { readonly kind: 'subscript'; readonly object: Tree; readonly index: Tree }
);

/** What the syntax alone cannot tell of a name. */
export interface Names {
  isInput(name: string): boolean;
  isType(name: string): boolean;
}

const PRECEDENCE = new Map(
  ['||', '&&', '|', '^', '&', '== !=', '< > <= >=', '<< >>', '+ -', '* / %'].flatMap((operators, level) =>
    operators.split(' ').map((operator) => [operator, level] as const),
  ),
);
const COMPARISON_LEVELS = [PRECEDENCE.get('=='), PRECEDENCE.get('<')];
const UNARY = new Set('+-!~&*');

export const TYPE_WORD =
  /^((u?(char|short|int|long)|half|float|double)(2|3|4|8|16)?|(un)?signed|bool|void|(size|ptrdiff|u?intptr)_t|const|volatile|struct|union|enum|(__)?(private|constant|global|local))$/;

/** What a `let` names, with the tokens and the levels that it would take if it were written out. */
interface NamedPart {
  readonly value: Tree;
  readonly tokens: number;
  readonly levels: number;
}

class Parser {
  readonly #tokens: Token[];
  #at = 0;
  #levels = 0;
  readonly #parts = new Map<string, NamedPart>();
  /** Of the `let` or the last expression that is being read: what its names stand for, and its deepest level. */
  #written = { tokens: 0, levels: 0 };

  constructor(
    private readonly written: Written,
    private readonly names: Names,
  ) {
    this.#tokens = tokenize(written);
  }

  #peek(ahead = 0): Token {
    return this.#tokens[Math.min(this.#at + ahead, this.#tokens.length - 1)];
  }

  #take(): Token {
    const token = this.#peek();
    this.#at++;
    return token;
  }

  #skip(text: string): boolean {
    if (this.#peek().text !== text) return false;
    this.#at++;
    return true;
  }

  /** Where the last token that was taken ends. */
  get #end(): number {
    return this.#peek(-1).end;
  }

  #unexpected(expected: string): Error {
    const { text, start } = this.#peek();
    const found = `expected ${expected}, found ${text ? `'${text.slice(0, 40)}'` : 'the end'}`;
    const comma =
      expected === "']'"
        ? '; each axis has brackets of its own, as in x[i0][i1]'
        : "; a comma only separates a function's arguments, and a fraction is written as 0.5";
    const hint = text === ',' ? comma : text === ';' ? '; a semicolon only ends a let, as in let a = x + 1; a * a' : '';
    return badSyntax(this.written, start, found + hint);
  }

  #expect(text: string): void {
    if (!this.#skip(text)) throw this.#unexpected(`'${text}'`);
  }

  #descend(): void {
    this.#reach(++this.#levels);
  }

  #reach(level: number): void {
    this.#written.levels = Math.max(this.#written.levels, level);
    if (level > LIMITS.levels) throw pastLimit(this.written, LIMITS.levels, 'levels of brackets and operators');
  }

  #nested<T>(parse: () => T): T {
    this.#descend();
    const result = parse();
    this.#levels--;
    return result;
  }

  #isValue(name: string): boolean {
    return this.names.isInput(name) || this.#parts.has(name);
  }

  #let(): void {
    const { text: name, start } = this.#peek(1);
    if (this.#isValue(name) || this.#isType(this.#peek(1)))
      throw badSyntax(this.written, start, `${name} has a meaning already; give this part another name`);
    this.#at += 2;
    this.#expect('=');
    const first = this.#at;
    const value = this.#inner();
    const { tokens, levels } = this.#written;
    this.#parts.set(name, { value, tokens: tokens + this.#at - first, levels });
    this.#written = { tokens: 0, levels: 0 };
    this.#expect(';');
  }

  #use({ value, tokens, levels }: NamedPart, { start, end }: Token): Tree {
    this.#reach(this.#levels + levels);
    if ((this.#written.tokens += tokens) > LIMITS.writtenOut)
      throw pastLimit(
        this.written,
        LIMITS.writtenOut,
        'names, numbers, operators and brackets once each let is written out',
      );
    return { kind: 'part', value, start, end };
  }

  whole(): Tree {
    while (this.#peek().text === 'let' && this.#peek(1).kind === 'name') this.#let();
    const tree = this.#choice();
    if (this.#peek().kind !== 'end') throw this.#unexpected('an operator');
    return tree;
  }

  #inner(): Tree {
    return this.#nested(() => this.#choice());
  }

  #choice(): Tree {
    const condition = this.#chain(0);
    if (!this.#skip('?')) return condition;
    const yes = this.#inner();
    this.#expect(':');
    const no = this.#inner();
    return { kind: 'choice', condition, yes, no, start: condition.start, end: no.end };
  }

  #chain(loosest: number): Tree {
    const first = this.#unary();
    const links: ChainLink[] = [];
    for (let last: number | undefined; ;) {
      const { text: operator, start } = this.#peek();
      const level = PRECEDENCE.get(operator);
      if (level === undefined || level < loosest) break;
      if (level === last && COMPARISON_LEVELS.includes(level)) {
        throw badSyntax(this.written, start, 'comparisons do not chain; for 0 < x < 2, write 0 < x && x < 2');
      }
      last = level;
      this.#at++;
      links.push({ operator, operand: this.#nested(() => this.#chain(level + 1)) });
    }
    return links.length === 0 ? first : { kind: 'chain', first, links, start: first.start, end: this.#end };
  }

  #isType({ kind, text }: Token): boolean {
    return kind === 'name' && !this.#isValue(text) && (TYPE_WORD.test(text) || this.names.isType(text));
  }

  /** A name in brackets is a type too where only a cast would make sense of what follows. */
  #isCast(): boolean {
    const name = this.#peek(1);
    if (this.#peek().text !== '(' || name.kind !== 'name' || this.#isValue(name.text)) return false;
    const next = this.#peek(3);
    const isOperandNext = next.kind === 'name' || next.kind === 'number' || /^[({~!]$/.test(next.text);
    return this.#isType(name) || (this.#peek(2).text === ')' && isOperandNext);
  }

  #type(): string {
    const words: string[] = [];
    while (/^[\w*[\]]/.test(this.#peek().text) || this.#peek().kind === 'name') words.push(this.#take().text);
    return words.join(' ');
  }

  #unary(): Tree {
    const { text, start } = this.#peek();
    const operand = (): Tree => this.#nested(() => this.#unary());
    if (UNARY.has(text)) {
      this.#at++;
      return { kind: 'unary', operator: text, operand: operand(), start, end: this.#end };
    }
    if (text === 'sizeof' && this.#peek(1).text !== '(') {
      this.#at++;
      return { kind: 'call', name: text, args: [operand()], start, end: this.#end };
    }
    if (!this.#isCast()) return this.#postfix(this.#primary());
    this.#at++;
    const type = this.#type();
    this.#expect(')');
    const hasBraces = this.#skip('{');
    if (!hasBraces && (this.#peek().text !== '(' || this.#isCast()))
      return { kind: 'cast', type, operand: operand(), start, end: this.#end };
    const opening = hasBraces ? start : this.#take().start;
    const items = this.#list(hasBraces ? '}' : ')');
    if (hasBraces || items.length !== 1)
      return this.#postfix({ kind: 'compound', type, items, hasBraces, start, end: this.#end });
    const inBrackets = this.#postfix({ ...items[0], start: opening, end: this.#end });
    return { kind: 'cast', type, operand: inBrackets, start, end: this.#end };
  }

  #list(closing: string): Tree[] {
    const items: Tree[] = [];
    if (this.#skip(closing)) return items;
    do {
      const { start } = this.#peek();
      if (!this.#isType(this.#peek())) items.push(this.#inner());
      else if (this.#type()) items.push({ kind: 'verbatim', start, end: this.#end });
    } while (this.#skip(','));
    this.#expect(closing);
    return items;
  }

  #primary(): Tree {
    const token = this.#peek();
    const { kind, text, start, end } = token;
    if (this.#skip('(')) {
      const inner = this.#inner();
      this.#expect(')');
      return { ...inner, start, end: this.#end };
    }
    if (kind === 'symbol' || kind === 'end' || this.#isType(token)) throw this.#unexpected('a value');
    this.#at++;
    if (kind === 'name') {
      if (text === 'Math' && this.#peek().text === '.') throw badSyntax(this.written, start, 'leave out "Math."');
      const part = this.#parts.get(text);
      if (part) return this.#use(part, token);
      if (!this.#skip('(')) return { kind: 'name', name: text, start, end };
      return { kind: 'call', name: text, args: this.#list(')'), start, end: this.#end };
    }
    const literal = parseLiteral(/^'[ -~]'$/.test(text) ? String(text.charCodeAt(1)) : text);
    if (literal) return { kind: 'literal', literal, start, end };
    if (kind === 'quoted' || /h$/i.test(text)) return { kind: 'verbatim', start, end };
    throw badSyntax(this.written, start, `'${text.slice(0, 40)}' is not a number that C can hold`);
  }

  #postfix(first: Tree): Tree {
    const levels = this.#levels;
    const { start } = first;
    let object = first;
    while (/^(\.|->|\[)$/.test(this.#peek().text)) {
      this.#descend();
      const { text } = this.#take();
      if (text === '[') {
        const index = this.#choice();
        this.#expect(']');
        object = { kind: 'subscript', object, index, start, end: this.#end };
      } else {
        if (this.#peek().kind !== 'name') throw this.#unexpected("a member's name");
        object = { kind: 'member', object, member: text + this.#take().text, start, end: this.#end };
      }
    }
    this.#levels = levels;
    return object;
  }
}

export function parse(written: Written, names: Names): Tree {
  return new Parser(written, names).whole();
}
