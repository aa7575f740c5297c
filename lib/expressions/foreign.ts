// The *foreign* parts of an expression, which the library does not know: a preamble's functions and macros, vectors, and
// the rest of OpenCL's built-in functions. They pass through to the compiler, which is asked for their types.

import { branch, cast, check, inPlace, passedThrough, variable, type Code, type Write } from './code.js';
import type { Context } from './context.js';
import { castTo, scalarNamed, toElement } from './convert.js';
import { heldAs, isFloatScalar, type RealScalar } from './element-types.js';
import { toFloat } from './floats.js';
import { asInteger } from './operators.js';
import type { Preamble } from './preamble.js';
import { isWithin, RANGES, typeHolding } from './ranges.js';
import {
  declaredInteger,
  flowOf,
  NO_FLOW,
  type Flow,
  type ForeignValue,
  type IntegerValue,
  type NumericValue,
  type Value,
} from './values.js';

/** A built-in scalar or vector, or some other type. Undefined if the compiler does not accept the question. */
export type Answer = { readonly scalar: RealScalar; readonly lanes: number } | 'other' | undefined;

/** A value with the literal that it was written as, if any. A macro gets that as it stands. */
export type Argument = Value & { readonly literalText?: string };

/** The code as an expression of the same type that needs no variables. */
function questionFor(code: Code): string {
  return code.form === 'inPlace' && code.type === undefined
    ? code.write(...code.operands.map(questionFor))
    : `(*(${code.type}*)0)`;
}

/** The type that C would give an integer. */
function typeInC({ declared, kind, isWeak, range, wrapsInC }: IntegerValue): RealScalar {
  if (declared) return declared;
  if (wrapsInC === 'uint') return wrapsInC;
  return isWeak ? (typeHolding(range) as RealScalar) : kind === 'natural' ? 'int' : kind;
}

function scalarOf(value: Value): RealScalar | undefined {
  if (value.sort === 'foreign') return value.vector?.scalar;
  return value.isWeak ? undefined : value.sort === 'float' ? value.type : typeInC(value);
}

export class Foreign {
  /** Whether the expression has such a part. */
  isUsed = false;

  constructor(
    private readonly context: Context,
    private readonly preamble: Preamble,
    private readonly ask: (question: string) => Answer,
  ) {}

  /** Text that only a function or a macro is given, which may be a type or a word to paste. */
  word(text: string): ForeignValue {
    this.isUsed = true;
    return { sort: 'foreign', code: inPlace(undefined, text), flow: NO_FLOW };
  }

  #typed(code: Code, operands: readonly Value[]): Value {
    const isUnknown = operands.some((it) => it.sort === 'foreign' && it.isUnknown);
    return this.#valueOf(code, operands, isUnknown ? undefined : this.ask(questionFor(code)));
  }

  #valueOf(code: Code, operands: readonly Value[], answer: Answer): Value {
    this.isUsed = true;
    const flow: Flow = { ...flowOf(...operands), hasNumber: false, division: undefined };
    if (answer === undefined || answer === 'other')
      return { sort: 'foreign', code, flow, isUnknown: answer === undefined };
    const { scalar, lanes } = answer;
    if (lanes > 1) return { sort: 'foreign', code: variable(scalar + lanes, [code], (it) => it), flow, vector: answer };
    const named = variable(heldAs(scalar), [code], (it) => it);
    if (isFloatScalar(scalar)) return { sort: 'float', type: heldAs(scalar), code: named, flow };
    // A bare name is a constant, and like a number has no say in the type of the result.
    const span = operands.length > 0 ? RANGES[scalar] : undefined;
    return { ...declaredInteger(scalar, named, { ...flow, span }), followsC: true };
  }

  /** A constant or a macro. */
  name(text: string): Value {
    return this.#typed(
      passedThrough([], () => `(${text})`),
      [],
    );
  }

  /** An operand for code that goes by C's types. A weak one takes the type of the others, or else the goal's. */
  operand(value: Argument, others: readonly Value[]): Code {
    const { context } = this;
    if (value.sort === 'foreign') return value.code;
    const scalars = others.flatMap((it) => scalarOf(it) ?? []);
    const float = scalars.find(isFloatScalar);
    context.refuseDivisionForFloats(value);
    if (!value.isWeak) return value.sort === 'float' ? value.code : cast(value.code, typeInC(value));
    const isFloatNumber =
      value.flow.hasNumber && (float !== undefined || (scalars.length === 0 && context.isForFloats));
    if (value.sort === 'float' || isFloatNumber)
      return toFloat(context, value, heldAs(float ?? (context.goal.type === 'float' ? 'float' : context.widest)));
    const [shared] = scalars;
    const takesShared =
      shared &&
      !isFloatScalar(shared) &&
      scalars.every((it) => it === shared) &&
      value.flow.span &&
      isWithin(value.flow.span, RANGES[shared]);
    return cast(value.code, takesShared ? shared : typeInC(value));
  }

  call(name: string, args: readonly Argument[]): Value {
    const { context, preamble } = this;
    const isMacro = preamble.macros.has(name);
    const operands = args.map((arg) => {
      if (!preamble.words.has(name)) return this.operand(arg, args);
      if (arg.literalText !== undefined && (arg.sort === 'integer' || context.widest === 'double'))
        return inPlace(undefined, arg.literalText);
      if (isMacro || arg.sort === 'foreign') return this.operand(arg, args);
      // A function's own parameters convert its arguments, so those are given with nothing lost.
      context.refuseDivisionForFloats(arg);
      return arg.code;
    });
    return this.#typed(
      passedThrough(operands, (...texts) => `(${name}(${texts.join(', ')}))`),
      args,
    );
  }

  /** An operator or a member, where some operand is foreign. */
  operation(args: readonly Value[], write: Write): Value {
    return this.#typed(
      passedThrough(
        args.map((arg) => this.operand(arg, args)),
        (...texts) => `(${write(...texts)})`,
      ),
      args,
    );
  }

  binary(operator: string, a: Value, b: Value): Value {
    const vector = [a, b].map((it) => (it.sort === 'foreign' ? it.vector : undefined)).find(Boolean);
    const isSafeDivisor = b.sort === 'integer' && b.range[0] > 0n;
    if (vector && !isFloatScalar(vector.scalar) && /[/%]/.test(operator) && !isSafeDivisor) {
      throw this.context.refusal(
        'divides a vector of integers, which cannot be checked for a zero; divide its components',
      );
    }
    return this.operation([a, b], (left, right) => `${left} ${operator} ${right}`);
  }

  /** With a scalar condition and vectors, only the branch that is taken runs. */
  choice(condition: Value, test: Code | undefined, yes: Value, no: Value): Value {
    if (test && yes.sort === 'foreign' && yes.vector && yes.code.type === no.code.type)
      return { ...yes, code: branch(yes.code.type as string, test, yes.code, no.code), flow: flowOf(yes, no) };
    const first: Value = test ? { sort: 'foreign', code: test, flow: NO_FLOW } : condition;
    return this.operation([first, yes, no], (a, b, c) => `${a} ? ${b} : ${c}`);
  }

  subscript(object: ForeignValue, given: NumericValue): Value {
    const index = cast(asInteger(this.context, given).code, 'ulong');
    // Adding 0 makes a pointer of an array. Nothing says how much lies behind what was a pointer already.
    const isOutside = variable('int', [index, object.code], (at, it) =>
      object.vector
        ? `${at} >= ${object.vector.lanes}`
        : `!__builtin_types_compatible_p(__typeof__(${it}), __typeof__(${it} + 0)) && ${at} >= sizeof(${it}) / sizeof(${it}[0])`,
    );
    const checked = object.isUnknown ? index : check(index, isOutside, 'used an index that is out of range', '0');
    return this.#typed(
      passedThrough([object.code, checked], (it, at) => `(${it}[${at}])`),
      [object],
    );
  }

  /** A cast or a compound, of which the type or an item is foreign. */
  construct(type: string, items: readonly Value[], hasBraces: boolean): Value {
    const { context } = this;
    const [, word = '', lanes = 1] = /^([a-z]+)(2|3|4|8|16)?$/.exec(type) ?? [];
    const scalar = scalarNamed(word);
    const answer = scalar ? { scalar, lanes: Number(lanes) } : this.ask(`(*(${type}*)0)`);
    const target = answer !== 'other' && answer?.scalar !== 'half' ? answer : undefined;
    const [first] = items;
    if (target?.lanes === 1 && items.length === 1 && first.sort !== 'foreign')
      return castTo(context, first, heldAs(target.scalar));
    if (target?.lanes === 1 && items.length !== 1)
      throw context.refusal("has a comma, which only separates a function's arguments or a vector's components");
    const operands = items.map((item) => {
      if (item.sort === 'foreign' || !target) return this.operand(item, []);
      return toElement(context, castTo(context, item, heldAs(target.scalar)), target);
    });
    const [opening, closing] = hasBraces ? '{}' : '()';
    const code = passedThrough(operands, (...texts) => `((${type})${opening}${texts.join(', ')}${closing})`);
    // The type says what the result is, even if the compiler could not say what went in.
    return this.#valueOf(code, items, answer);
  }
}
