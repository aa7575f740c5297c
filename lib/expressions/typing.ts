// Gives every part of an expression a type, and code that computes it.

import { inPlace, type Code } from './code.js';
import { callComplex, isComplexFunction, refuseComplex } from './complex.js';
import { Context, type Goal } from './context.js';
import { castTo, scalarNamed, truthOf } from './convert.js';
import { heldAs } from './element-types.js';
import { Foreign, type Answer, type Argument } from './foreign.js';
import { builtInNamed } from './functions.js';
import { elementOfArray, valueOfInput, valueOfLiteral, type Input } from './inputs.js';
import { CONSTANTS } from './literals.js';
import { binary, choose, unary } from './operators.js';
import { parse, type Tree } from './parse.js';
import { wordsThrough, type Preamble } from './preamble.js';
import { badSyntax, LIMITS, pastLimit, type Written } from './refusals.js';
import { lookUp } from './subscripts.js';
import { tokenize } from './tokens.js';
import {
  truthValue,
  type AnyNumber,
  type ComplexValue,
  type NumericValue,
  type Precision,
  type Value,
} from './values.js';
import type { Windows } from './windows.js';

/** An input under its own name, for code that the compiler reads as the user wrote it. */
export interface Exposed {
  readonly name: string;
  readonly code: Code;
}

/** What an expression is typed against. */
export interface Surroundings {
  readonly preamble: Preamble;
  /** The same, for the library's own expressions. */
  readonly withoutPreamble: Surroundings;
  /** The widest float that the device has. */
  readonly widest: Precision;
  /** Asks the compiler for the types of some expressions. Only one with foreign parts needs it. */
  ask(questions: readonly string[], exposed: readonly Exposed[]): readonly Answer[];
  /** Finds out why the compiler knows no type for the expression. It throws the compiler's own error, if it has one. */
  explain(written: Written, inputs: readonly Exposed[]): void;
}

export interface Typed<T> {
  readonly written: Written;
  readonly result: T;
  /** The places of the arrays and coordinates that the text names without subscripts, directly or through a macro. */
  readonly named: readonly number[];
  /** The places of the arrays that it names with subscripts. */
  readonly tables: readonly number[];
  /** Set if it has foreign parts: all its inputs, and those that macros use. */
  readonly foreign: { readonly inputs: readonly Exposed[]; readonly exposed: readonly Exposed[] } | undefined;
}

type Part = Value | ComplexValue;

/** The spellings of OpenCL C's own constants. */
const BUILT_IN_NAME = /^(true|false|[A-Z][A-Z\d_]{2,}|(_|cl_|cles_|memory_)\w+)$/;

/** One walk over the tree. */
class Typer {
  readonly foreign: Foreign;
  /** The names that were met without subscripts. */
  readonly names = new Set<string>();
  /** The pointer that stands for each table, where the compiler reads the expression as it was written. */
  readonly tables = new Map<string, Code>();
  /** The values of the parts that `let` has named, each of which is worked out once. */
  readonly #parts = new Map<Tree, Part>();

  constructor(
    readonly context: Context,
    private readonly inputs: readonly Input[],
    private readonly places: ReadonlyMap<string, number>,
    private readonly preamble: Preamble,
    private readonly windows: Windows | undefined,
    ask: (question: string) => Answer,
  ) {
    this.foreign = new Foreign(context, preamble, ask);
  }

  expose(inputs: readonly Input[]): Exposed[] {
    return inputs.map(({ name }) => {
      const value = this.#name(name);
      // As a vector, a macro would multiply it part by part. Nothing can be computed from this pointer.
      const own = (): Code => (value.sort === 'complex' ? inPlace('void*', '0') : this.foreign.operand(value, []));
      return { name, code: this.tables.get(name) ?? own() };
    });
  }

  /** Checks the operands of a part that has no rule for complex numbers. */
  #real(values: readonly Part[]): Value[] {
    return values.map((it) => (it.sort === 'complex' ? refuseComplex(this.context) : it));
  }

  #name(name: string): Part {
    const at = this.places.get(name);
    if (at !== undefined) return valueOfInput(this.context, this.inputs[at], at);
    const constant = this.#constant(name);
    return constant ? valueOfLiteral(this.context, constant) : this.foreign.name(name);
  }

  /** Without a preamble, it takes no compiler to see that an input is missing. */
  #checkDefined({ name, start }: Tree & { kind: 'name' }): void {
    if (this.places.has(name) || this.#constant(name) || this.preamble.words.size > 0 || BUILT_IN_NAME.test(name))
      return;
    const { written } = this.context;
    const names = this.inputs.flatMap((it) => (it.form === 'position' ? [] : it.name));
    const cure = this.places.has('i')
      ? `give it among the inputs, as in { ${[...names, name].join(', ')} }`
      : `the ${written.name} can use ${names.join(' and ') || 'only constants'}`;
    throw badSyntax(written, start, `${name} is not defined; ${cure}`);
  }

  #constant(name: string): ReturnType<typeof CONSTANTS.get> {
    return this.preamble.macros.has(name) ? undefined : CONSTANTS.get(name);
  }

  /** Types the operands, and then makes `tree` the part that messages quote. */
  #within(tree: Tree, operands: readonly Tree[]): Part[] {
    const values = operands.map((operand) => this.value(operand));
    this.context.part = tree;
    return values;
  }

  value(tree: Tree): Part {
    const { context, foreign } = this;
    switch (tree.kind) {
      case 'literal':
        return valueOfLiteral(context, tree.literal);
      case 'name':
        this.#checkDefined(tree);
        this.names.add(tree.name);
        return this.#name(tree.name);
      case 'part': {
        const value = this.#parts.get(tree.value) ?? this.value(tree.value);
        this.#parts.set(tree.value, value);
        return value;
      }
      case 'verbatim':
        return foreign.name(context.written.text.slice(tree.start, tree.end));
      case 'unary': {
        const [value] = this.#within(tree, [tree.operand]);
        const isOurs = value.sort !== 'foreign' && tree.operator !== '&' && tree.operator !== '*';
        return isOurs
          ? unary(context, tree.operator, value)
          : foreign.operation(this.#real([value]), (it) => tree.operator + it);
      }
      case 'chain':
        return tree.links.reduce((a, link) => {
          const b = this.value(link.operand);
          context.part = { start: tree.first.start, end: link.operand.end };
          if (a.sort !== 'foreign' && b.sort !== 'foreign') return binary(context, link, a, b);
          const [left, right] = this.#real([a, b]);
          return foreign.binary(link.operator, left, right);
        }, this.value(tree.first));
      case 'choice': {
        const [condition, yes, no] = this.#within(tree, [tree.condition, tree.yes, tree.no]);
        const test = condition.sort === 'foreign' ? undefined : truthOf(context, condition);
        if (test && yes.sort !== 'foreign' && no.sort !== 'foreign') return choose(context, test, yes, no);
        const parts = this.#real([condition, yes, no]);
        return foreign.choice(parts[0], test, parts[1], parts[2]);
      }
      case 'cast': {
        const [value] = this.#real(this.#within(tree, [tree.operand]));
        if (value.sort !== 'foreign' && tree.type === 'bool') return truthValue(truthOf(context, value));
        const scalar = scalarNamed(tree.type);
        return scalar && value.sort !== 'foreign'
          ? castTo(context, value, scalar)
          : foreign.construct(tree.type, [value], false);
      }
      case 'compound':
        return foreign.construct(tree.type, this.#real(this.#within(tree, tree.items)), tree.hasBraces);
      case 'call':
        return this.#call(tree);
      case 'member': {
        const [object] = this.#real(this.#within(tree, [tree.object]));
        if (object.sort !== 'foreign')
          throw context.refusal('asks for a member of a number; pass what it needs as an input');
        return foreign.operation([object], (it) => it + tree.member);
      }
      case 'subscript':
        return this.#subscript(tree);
    }
  }

  readonly #axisOf = (name: string): number | undefined => {
    const input = this.inputs[this.places.get(name) ?? -1] as Input | undefined;
    return input?.form === 'position' && typeof input.position === 'number' ? input.position : undefined;
  };

  #subscript(tree: Tree & { kind: 'subscript' }): Part {
    const { context, foreign } = this;
    const subscripts: Tree[] = [];
    let base: Tree = tree;
    while (base.kind === 'subscript' || base.kind === 'part') {
      if (base.kind === 'subscript') subscripts.unshift(base.index);
      base = base.kind === 'part' ? base.value : base.object;
    }
    const at = (base.kind === 'name' ? this.places.get(base.name) : undefined) ?? -1;
    const input = this.inputs[at] as Input | undefined;
    if (input?.form === 'array') {
      this.tables.set(input.name, inPlace(heldAs(input.element.scalar) + '*'.repeat(subscripts.length), ''));
      const view = subscripts.length === input.rank ? this.windows?.find(at, subscripts, this.#axisOf) : undefined;
      if (view?.shifts.every(Boolean)) return elementOfArray(input.element, { key: view.key, arrayAt: view.arrayAt });
      const indices = this.#real(this.#within(tree, subscripts));
      if (indices.every((it) => it.sort !== 'foreign')) return lookUp(context, input, at, indices, view?.shifts);
      const unknown = indices.find((it) => it.sort === 'foreign' && it.isUnknown);
      if (unknown) return unknown;
      throw context.refusal('has a subscript that is not one number');
    }
    const [object, index] = this.#real(this.#within(tree, [tree.object, tree.index]));
    if (object.sort !== 'foreign') throw context.refusal('has a subscript on a number; only an array takes one');
    return index.sort === 'foreign'
      ? foreign.operation([object, index], (it, place) => `${it}[${place}]`)
      : foreign.subscript(object, index);
  }

  #call(tree: Tree & { kind: 'call' }): Part {
    const { context, foreign, preamble } = this;
    const { name } = tree;
    const builtIn = preamble.macros.has(name) || preamble.functions.has(name) ? undefined : builtInNamed(name);
    const takesWords = !builtIn && (preamble.macros.has(name) || /^(sizeof|vec_step|__)/.test(name));
    const given = tree.args.map((arg): Argument | ComplexValue => {
      const text = context.written.text.slice(arg.start, arg.end);
      const isWord =
        arg.kind === 'verbatim' || (arg.kind === 'name' && !this.places.has(arg.name) && !this.#constant(arg.name));
      if (takesWords && isWord) return foreign.word(text);
      return arg.kind === 'literal' ? { ...valueOfLiteral(context, arg.literal), literalText: text } : this.value(arg);
    });
    context.part = tree;
    if (this.places.has(name)) throw context.refusal(`calls ${name}, which is an input; give the input another name`);
    const isOurs = isComplexFunction(name)
      ? !preamble.words.has(name)
      : builtIn && given.some(({ sort }) => sort === 'complex');
    if (isOurs && given.every((it) => it.sort !== 'foreign')) return callComplex(context, name, given);
    const args = this.#real(given);
    if (!builtIn || args.some(({ sort }) => sort === 'foreign')) return foreign.call(name, args);
    if (args.length !== builtIn.count)
      throw context.refusal(`must have ${builtIn.count} argument${builtIn.count > 1 ? 's' : ''}`);
    return builtIn.apply(context, ...(args as NumericValue[]));
  }
}

/** A parsed expression with its inputs, which can be typed for any goal. */
export class Expression {
  readonly written: Written;
  readonly #tree: Tree;
  readonly #places: ReadonlyMap<string, number>;
  /** The inputs that the text names through macros. */
  readonly #inMacros: readonly Input[];
  readonly #answers = new Map<string, Answer>();
  /** The inputs that the answers were given beside. */
  #answeredBeside = '';

  constructor(
    given: Written,
    readonly inputs: readonly Input[],
    private readonly surroundings: Surroundings,
  ) {
    this.written = { ...given, text: given.text.replace(/\r\n?/g, '\n').replaceAll('\\\n', '') };
    this.#places = new Map(inputs.map(({ name }, at) => [name, at]));
    const isInput = (name: string): boolean => this.#places.has(name);
    this.#tree = parse(this.written, { isInput, isType: (name) => surroundings.preamble.types.has(name) });
    const others = tokenize(this.written).flatMap(({ text }) => (isInput(text) ? [] : text));
    const words = wordsThrough(surroundings.preamble, others);
    this.#inMacros = inputs.filter(({ name }) => words.has(name));
  }

  /**
   * Types it, and hands the value to `finish`. A pass that has questions for the compiler is thrown away with whatever
   * it refused, and the next begins with the answers.
   * Subscripts that make a window are noted in `windows`, if that is given, and are then not checked.
   */
  type<T>(goal: Goal, finish: (context: Context, value: AnyNumber) => T, windows?: Windows): Typed<T> {
    const { written, inputs, surroundings } = this;
    const { preamble } = surroundings;

    for (let rounds = 0; ;) {
      const questions = new Set<string>();
      const context = new Context(written, goal, surroundings.widest);
      const pass = new Typer(context, inputs, this.#places, preamble, windows, (question) => {
        if (!this.#answers.has(question)) questions.add(question);
        return this.#answers.get(question);
      });
      const exposed = pass.expose(this.#inMacros);
      this.#forgetAnswersUnlessBeside(exposed);

      try {
        const value = pass.value(this.#tree);
        context.part = this.#tree;
        const foreign = pass.foreign.isUsed ? { inputs: pass.expose(inputs), exposed } : undefined;
        if (value.sort !== 'foreign') {
          const result = finish(context, value);
          if (questions.size === 0) return { written, result, foreign, ...this.#placesIn(pass) };
        } else if (questions.size === 0) {
          if (!value.isUnknown) throw context.refusal('is not one number; take a component or a member of it');
          surroundings.explain(written, foreign?.inputs ?? []);
          throw context.refusal('has a part whose type the compiler does not tell; cast that part, as in (float)f(x)');
        }
      } catch (error) {
        if (questions.size === 0) throw error;
      }

      if (++rounds > LIMITS.rounds)
        throw pastLimit(written, LIMITS.rounds, 'levels of foreign functions, macros and vectors');
      if (this.#answers.size + questions.size > LIMITS.questions)
        throw pastLimit(written, LIMITS.questions, 'different uses of foreign functions, macros and vectors');
      const asked = [...questions];
      surroundings.ask(asked, exposed).forEach((answer, at) => this.#answers.set(asked[at], answer));
    }
  }

  #placesIn({ names, tables }: Typer): Pick<Typed<unknown>, 'named' | 'tables'> {
    const placesOf = (test: (input: Input) => boolean): number[] =>
      this.inputs.flatMap((it, at) => (test(it) ? at : []));
    const isNamed = (input: Input): boolean => names.has(input.name) || this.#inMacros.includes(input);
    return {
      named: placesOf((it) => (it.form === 'array' || it.form === 'position') && isNamed(it)),
      tables: placesOf(({ name }) => tables.has(name)),
    };
  }

  #forgetAnswersUnlessBeside(exposed: readonly Exposed[]): void {
    const types = exposed.map(({ code }) => code.type).join();
    if (types !== this.#answeredBeside) this.#answers.clear();
    this.#answeredBeside = types;
  }
}

/** Whether a condition holds, as 0 or 1. Its goal is fixed, so that no array that it does not name can change it. */
export function typeCondition(expression: Expression): Typed<Code> {
  return expression.type({ type: 'long', isStored: false }, truthOf);
}
