// Random expressions, each with an evaluator in plain JavaScript that follows the manual and shares no code with the library.
//
// A part has a `text`, a `type`, and `at(i)`, which gives a bigint or a number. An integer's type is 'natural', 'int',
// 'long', 'uint' or 'ulong', and a float's is 'float' or 'double'. `isWeak` marks a number, and `hasNumber`
// what a JavaScript number has flowed into.

const { INTEGERS, COMPARE, COMPUTE, scalarOf, wrapTo, wrap, clamp, toSingle, stored } = require('./scalars');

const PRECEDENCE = ['?', '||', '&&', '|', '^', '&', '== !=', '< > <= >=', '<< >>', '+ -', '* / %'].map((it) =>
  it.split(' '),
);
const TIGHTEST = PRECEDENCE.length;
const WHOLE = [
  0,
  1,
  2,
  3,
  7,
  31,
  100,
  255,
  256,
  65535,
  16777217,
  2 ** 31 - 1,
  -1,
  -2,
  -129,
  -(2 ** 31),
  2 ** 32,
  2 ** 40 + 1,
  -(2 ** 53) + 1,
];
const FRACTIONS = [0.5, 0.1, -0.25, 2.5, 255.5, 1e-3, 16777216.5, -1e10 - 0.5, 1e20, NaN, Infinity, -Infinity];

/** The element at which the device must report a fault. */
class Fault extends Error {}
/** An element whose value depends on the device, which may take a tiny float for zero. */
class Subnormal extends Error {}

const isFloat = ({ type }) => type === 'float' || type === 'double';
/** Whether only JavaScript numbers keep it from being an integer. */
const isOfIntegers = (part) => !isFloat(part) || part.isOfIntegers;

/** The value of a part that becomes an integer. A quotient that is so cut must not have divided by zero. */
function toCut(part, i) {
  if (part.divisor?.at(i) == 0) throw new Fault();
  return part.at(i);
}

class Generator {
  inputs = {};

  /** `result` is the class that the value is for. `device` says whether that `hasDoubles` and `hasSubnormals`. */
  constructor(random, length, result, device) {
    Object.assign(this, { random, length, result, device, widest: device.hasDoubles ? 'double' : 'float' });
  }

  oneIn(count) {
    return this.random.below(count) === 0;
  }

  name(value) {
    const name = `${this.random.pick('abxyz')}${Object.keys(this.inputs).length}`;
    this.inputs[name] = value;
    return name;
  }

  round(type, value) {
    const rounded = type === 'float' ? toSingle(value) : Number(value);
    const isTiny = value !== 0 && value !== 0n && Math.abs(rounded) < (type === 'float' ? 2 ** -126 : 2 ** -1022);
    if (isTiny && !this.device.hasSubnormals) throw new Subnormal();
    return rounded;
  }

  array(Type) {
    const { random } = this;
    const scalar = scalarOf(Type);
    const bits = BigInt(8 * Type.BYTES_PER_ELEMENT);
    const ends = scalar
      ? [-1n, 2n ** (bits - 1n), 2n ** (bits - 1n) - 1n, 0n]
      : [NaN, Infinity, -Infinity, -0, 65504, 3.4e38, 2 ** 31, 2 ** 63, -(2 ** 63)];
    const any = () =>
      scalar ? BigInt(random.uint()) * BigInt(random.uint()) * 5n : (random.uint() - 2 ** 31) / 2 ** random.below(40);
    const draw = () =>
      random.pick([
        () => random.pick(ends),
        any,
        () => (scalar ? BigInt(random.below(70) - 4) : random.below(40) / 4 - 3),
        () => (scalar ? BigInt(random.pick(WHOLE)) : random.pick(FRACTIONS)),
      ])();
    const host = Type.from({ length: this.length }, () =>
      stored(Type === Uint8ClampedArray ? Uint8Array : Type, draw()),
    );
    const part = { text: this.name(host), level: TIGHTEST };
    if (scalar) return { ...part, type: INTEGERS[scalar][2], bits: Number(bits), at: (i) => BigInt(host[i]) };
    const type = Type === Float64Array ? 'double' : 'float';
    return { ...part, type, isHalf: bits === 16n, at: (i) => this.round(type, host[i]) };
  }

  /** A literal, a JavaScript number or a bigint. */
  number(value) {
    const isWhole = Number.isSafeInteger(value);
    const literal = Number.isFinite(value)
      ? isWhole
        ? String(value)
        : value.toExponential()
      : String(value).toUpperCase();
    const text = this.oneIn(2) ? literal : this.name(isWhole && this.oneIn(3) ? BigInt(value) : value);
    const part = { text, level: TIGHTEST, isWeak: true, hasNumber: typeof this.inputs[text] === 'number' };
    if (!isWhole) return { ...part, type: this.widest, isOfIntegers: part.hasNumber, at: () => value };
    // As in C, the literal -2147483648 is the negation of a long.
    const leastInt = -(2 ** 31) + Number(text === literal);
    return {
      ...part,
      type: value >= 2 ** 32 || value < leastInt ? 'long' : value < 0 ? 'int' : 'natural',
      at: () => BigInt(value),
    };
  }

  bracket(part, level) {
    return part.level < level || this.oneIn(6) ? `(${part.text})` : part.text;
  }

  infix(operator, a, b, rest) {
    const level = PRECEDENCE.findIndex((it) => it.includes(operator));
    return {
      text: `${this.bracket(a, operator in COMPARE ? level + 1 : level)} ${operator} ${this.bracket(b, level + 1)}`,
      level,
      ...rest,
    };
  }

  prefix(word, operand, rest) {
    return { text: `${word} ${this.bracket(operand, TIGHTEST)}`, level: TIGHTEST, ...rest };
  }

  call(name, args, rest) {
    return { text: `${name}(${args.map(({ text }) => text).join(', ')})`, level: TIGHTEST, ...rest };
  }

  cast(operand, scalar = this.random.pick(Object.keys(INTEGERS))) {
    const [, bits, type] = INTEGERS[scalar];
    return this.prefix(`(${scalar})`, operand, {
      type,
      bits,
      at: (i) => (isFloat(operand) || operand.isTrueQuotient ? clamp : wrapTo)(scalar, toCut(operand, i)),
    });
  }

  /** The type in which two integers meet. A uint and an int are `isMixed`: exact, but for the bit operators. */
  meet(a, b) {
    const types = [a.type, b.type];
    const type = ['ulong', 'long', 'int', 'uint', 'natural'].find((it) => types.includes(it));
    return {
      type,
      isMixed: (type === 'int' || type === 'natural') && (types.includes('uint') || a.isMixed || b.isMixed),
    };
  }

  /** Two operands in either order, of which at most one has no width. */
  pair(first, number) {
    const both = [first(), this.oneIn(3) ? number() : first()];
    return this.oneIn(2) ? both : both.reverse();
  }

  integers(depth) {
    return this.pair(
      () => this.integer(depth - 1),
      () => this.number(this.random.pick(WHOLE)),
    );
  }

  /** A cast settles what the manual leaves to the user, such as whether a mixed value wraps. */
  plain(part) {
    return part.isMixed || part.isShifted ? this.cast(part) : part;
  }

  quotient(depth) {
    const operator = this.random.pick('/%');
    let [a, b] = this.integers(depth).map((it) => this.plain(it));
    if (a.type === 'ulong' || b.type === 'ulong') [a, b] = [a, b].map((it) => this.cast(it, 'ulong'));
    const divide = (i) => {
      const dividend = a.at(i);
      if (b.at(i) === 0n) throw new Fault();
      return wrap(a.type === 'ulong' ? 'ulong' : 'long', COMPUTE[operator](dividend, b.at(i)));
    };
    const isTrueQuotient = operator === '/' && (a.hasNumber || b.hasNumber);
    const value = this.cast(this.infix(operator, a, b, { type: 'long', isTrueQuotient, at: divide }));
    if (this.oneIn(12)) return value;
    const other = this.cast(this.number(1), value.text.slice(1, value.text.indexOf(')')));
    return { ...this.choice(b, value, other, (i, it) => it.at(i)), type: value.type };
  }

  choice(condition, yes, no, convert) {
    const text = `${this.bracket(condition, 1)} ? ${yes.text} : ${no.text}`;
    return {
      text,
      level: 0,
      hasNumber: yes.hasNumber || no.hasNumber,
      at: (i) => convert(i, this.truth(condition, i) ? yes : no),
    };
  }

  truth(part, i) {
    return part.at(i) != 0;
  }

  any(depth) {
    return this.oneIn(3) ? this.float(depth) : this.integer(depth);
  }

  condition(depth) {
    const boolean = (test) => ({ type: 'natural', at: (i) => (test(i) ? 1n : 0n) });
    const any = () => this.any(depth - 1);
    if (this.oneIn(4)) {
      const [a, b] = [any(), any()];
      if (this.oneIn(3))
        return this.prefix(
          '!',
          a,
          boolean((i) => !this.truth(a, i)),
        );
      if (this.oneIn(2))
        return this.infix(
          '&&',
          a,
          b,
          boolean((i) => this.truth(a, i) && this.truth(b, i)),
        );
      return this.infix(
        '||',
        a,
        b,
        boolean((i) => this.truth(a, i) || this.truth(b, i)),
      );
    }
    const operator = this.random.pick(Object.keys(COMPARE));
    const [a, b] = this.pair(any, () => this.number(this.random.pick(this.random.pick([WHOLE, FRACTIONS]))));
    // Only a number that meets a float is rounded. JavaScript compares a bigint with a number exactly.
    const side = (it, other, i) => {
      if (!it.isWeak || !isFloat(other)) return it.at(i);
      const half = other.isHalf && Math.f16round(Number(it.at(i)));
      return Number.isFinite(half) ? half : this.round(other.type, it.at(i));
    };
    return this.infix(
      operator,
      a,
      b,
      boolean((i) => COMPARE[operator](side(a, b, i), side(b, a, i))),
    );
  }

  integer(depth) {
    const { random } = this;
    if (depth <= 0 || this.oneIn(8)) {
      if (this.oneIn(12)) return { text: 'i', level: TIGHTEST, type: 'long', bits: 64, at: BigInt };
      return this.array(random.pick([Uint8ClampedArray, ...Object.values(INTEGERS).map(([Type]) => Type)]));
    }
    const arithmetic = () => {
      const operator = random.pick('+-*');
      const [a, b] = this.integers(depth);
      const met = this.meet(a, b);
      const type = met.type === 'natural' && operator === '-' ? 'int' : met.type;
      const at = (i) => wrap(type, COMPUTE[operator](a.at(i), b.at(i)));
      const hasNumber = a.hasNumber || b.hasNumber;
      return this.infix(operator, a, b, { ...met, type, hasNumber, isShifted: a.isShifted || b.isShifted, at });
    };
    const bits = () => {
      const operator = random.pick('&|^');
      const [a, b] = this.integers(depth);
      const met = this.meet(a, b);
      const isMasked = met.type === 'int' && operator === '&' && [a.type, b.type].includes('natural');
      const type = met.isMixed ? 'uint' : isMasked ? 'natural' : met.type;
      return this.infix(operator, a, b, {
        type,
        isShifted: a.isShifted || b.isShifted,
        at: (i) => wrap(type, COMPUTE[operator](a.at(i), b.at(i))),
      });
    };
    const shift = () => {
      const operator = random.pick(['<<', '>>']);
      const a = this.plain(this.integer(depth - 1));
      const width = a.type === 'uint' ? 32 : 64;
      const b = this.oneIn(2) ? this.number(random.below(width)) : this.integer(depth - 1);
      const at = (i) => wrap(a.type, COMPUTE[operator](a.at(i), b.at(i) & BigInt(width - 1)));
      return this.infix(operator, a, b, { type: a.type, isShifted: operator === '<<', at });
    };
    const unary = () => {
      const a = this.plain(this.integer(depth - 1));
      const type = a.type === 'natural' ? 'int' : a.type;
      const { hasNumber } = a;
      if (this.oneIn(3))
        return this.call('abs', [a], {
          type: a.type,
          hasNumber,
          at: (i) => wrap(a.type, a.at(i) < 0n ? -a.at(i) : a.at(i)),
        });
      return this.oneIn(2)
        ? this.prefix('-', a, { type, hasNumber, at: (i) => wrap(type, -a.at(i)) })
        : this.prefix('~', a, { type, at: (i) => wrap(type, ~a.at(i)) });
    };
    const extreme = () => {
      const [a, b] = this.integers(depth);
      const name = random.pick(['min', 'max']);
      return this.cast(
        this.call(name, [a, b], { type: 'long', at: (i) => (a.at(i) < b.at(i) === (name === 'min') ? a : b).at(i) }),
      );
    };
    const power = () => {
      const base = this.integer(depth - 1);
      const exponent = this.oneIn(2) ? this.number(random.below(6)) : this.array(Uint8Array);
      return this.cast(
        this.call('pow', [base, exponent], { type: 'long', at: (i) => wrap('long', base.at(i) ** exponent.at(i)) }),
      );
    };
    const choice = () => {
      const [a, b] = this.integers(depth).map((it) => this.plain(it));
      const met = this.meet(a, b);
      return { ...this.choice(this.any(depth - 1), a, b, (i, it) => wrap(met.type, it.at(i))), ...met };
    };
    const others = [() => this.condition(depth), () => this.cast(this.any(depth - 1)), () => this.quotient(depth)];
    return random.pick([arithmetic, arithmetic, bits, shift, unary, extreme, power, choice, ...others])();
  }

  /** The type in which an integer meets a fraction. */
  fractionType({ bits }) {
    return bits < 32 && /Float(16|32)/.test(this.result.name) ? 'float' : this.widest;
  }

  sized(depth) {
    const part = this.integer(depth);
    return part.bits ? part : this.cast(part);
  }

  /** Two operands, and the type of float that they meet in. */
  floats(depth) {
    const fraction = () => this.number(this.random.pick(FRACTIONS));
    let first = this.float(depth - 1);
    let second = this.random.pick([
      () => this.float(depth - 1),
      () => this.integer(depth - 1),
      fraction,
      () => this.number(this.random.pick(WHOLE)),
    ])();
    let type = first.type === 'double' || (second.type === 'double' && !second.isWeak) ? 'double' : 'float';
    if (this.oneIn(5)) {
      [first, second] = [this.sized(depth - 1), fraction()];
      type = this.fractionType(first);
    }
    return [type, ...(this.oneIn(2) ? [first, second] : [second, first])];
  }

  float(depth) {
    const { random } = this;
    const classes = [
      Float32Array,
      Float32Array,
      this.device.hasDoubles && Float64Array,
      globalThis.Float16Array,
    ].filter(Boolean);
    if (depth <= 0 || this.oneIn(6)) return this.array(random.pick(classes));
    const of = (type, compute, ...parts) => ({
      type,
      isOfIntegers: parts.every(isOfIntegers),
      hasNumber: parts.some((it) => it.hasNumber),
      at: (i) => this.round(type, compute(...parts.map((it) => this.round(type, it.at(i))))),
    });
    const arithmetic = () => {
      const operator = random.pick('+-*/');
      const [type, a, b] = this.floats(depth);
      const value = of(type, COMPUTE[operator], a, b);
      const canBeCut = operator === '/' && value.isOfIntegers && value.hasNumber;
      return this.infix(operator, a, b, { ...value, divisor: canBeCut ? b : undefined });
    };
    const extreme = () => {
      const name = random.pick(['min', 'max']);
      const [type, a, b] = this.floats(depth);
      return this.call(name, [a, b], of(type, Math[name], a, b));
    };
    const single = () => {
      const name = random.pick(['abs', 'sqrt', 'floor', 'ceil', 'trunc']);
      const a = name === 'sqrt' && this.oneIn(2) ? this.sized(depth - 1) : this.float(depth - 1);
      const value = of(isFloat(a) ? a.type : this.fractionType(a), Math[name], a);
      return this.call(name, [a], { ...value, isOfIntegers: value.isOfIntegers && name !== 'sqrt' });
    };
    const cast = () => {
      const type = random.pick(['float', this.widest]);
      const a = this.any(depth - 1);
      return this.prefix(`(${type})`, a, { ...of(type, (it) => it, a), isOfIntegers: false, hasNumber: false });
    };
    const choice = () => {
      const [type, a, b] = this.floats(depth);
      return {
        ...this.choice(this.any(depth - 1), a, b, (i, it) => this.round(type, it.at(i))),
        type,
        isOfIntegers: [a, b].every(isOfIntegers),
      };
    };
    const negative = (a = this.float(depth - 1)) =>
      this.prefix('-', a, { ...of(a.type, (it) => -it, a), isHalf: a.isHalf });
    return random.pick([arithmetic, arithmetic, arithmetic, extreme, single, cast, choice, negative])();
  }
}

/** Remembers each part's values, since a part may be asked for one several times. */
for (const name of ['integer', 'float']) {
  const make = Generator.prototype[name];
  Generator.prototype[name] = function (depth) {
    const part = make.call(this, depth);
    const values = [];
    return { ...part, at: (i) => (values[i] ??= part.at(i)) };
  };
}

/**
 * An expression for a result of `Type`. `values` has its value for each element, or undefined where that depends on the
 * device, and `faults` says whether any element must fault.
 */
function randomExpression(random, length, Type, device, depth = 1 + random.below(4)) {
  const generator = new Generator(random, length, Type, device);
  const part = generator.any(depth);
  let faults = false;
  const values = Array.from({ length }, (_, i) => {
    try {
      if (scalarOf(Type) && Type !== Uint8ClampedArray) return toCut(part, i);
      return Type === Float32Array && isFloat(part) ? (generator.round('float', part.at(i)), part.at(i)) : part.at(i);
    } catch (error) {
      if (!(error instanceof Fault || error instanceof Subnormal)) throw error;
      faults ||= error instanceof Fault;
      return undefined;
    }
  });
  const used = new Set(part.text.match(/\w+/g));
  const inputs = Object.fromEntries(Object.entries(generator.inputs).filter(([name]) => used.has(name)));
  return { text: part.text, type: part.type, inputs, values, faults };
}

module.exports = { randomExpression };
