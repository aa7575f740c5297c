import { current } from '../errors/errors.js';
import { isFloatScalar, partOf, type RealScalar, type Scalar } from './element-types.js';
import { shorten, type Written } from './refusals.js';
import type { AnyNumber, IntegerValue, Precision } from './values.js';

/** What an expression's value is for. */
export interface Goal {
  /** The type of the result, or of the arrays that it comes from. */
  readonly type: Scalar;
  /** Whether the value is converted to that type. A filter's is not, for one. */
  readonly isStored: boolean;
  /** The type is only a guess, so nothing is decided or refused by it. */
  readonly isGuess?: boolean;
}

/** How an integer is used, which decides what a quotient within it meant. */
export type Use =
  /** By `%`, a bit operator or a subscript. */
  | 'asInteger'
  | 'castToInteger'
  | 'asFloat'
  /** In a way that tells nothing: as the result, or in a comparison with an integer. */
  | 'asItIs';

/** What the rules share during one pass over an expression. */
export class Context {
  /** The part that is being typed, for messages. */
  part: { readonly start: number; readonly end: number };
  /** Set when the pass has learnt that a division is a true one, so that what it made is of no use. */
  isStale = false;
  /** A complex result counts as its parts do. */
  readonly goal: Goal & { readonly type: RealScalar };

  constructor(
    readonly written: Written,
    goal: Goal,
    /** The widest float that the device has. */
    readonly widest: Precision,
    /** The steps of the tree that are true divisions. It outlasts the pass. */
    readonly trueDivisions: Set<object>,
  ) {
    this.goal = { ...goal, type: partOf(goal.type) };
    this.part = { start: 0, end: written.text.length };
  }

  get isForFloats(): boolean {
    return isFloatScalar(this.goal.type);
  }

  textOf({ start, end }: Context['part']): string {
    return shorten(this.written.text.slice(start, end));
  }

  refusal(why: string, subject = this.textOf(this.part)): TypeError {
    return new TypeError(`${current.call}: in the ${this.written.name}, ${subject} ${why}`);
  }

  /** Decides what the quotients within `value` meant, now that its use is known. */
  settle<V extends AnyNumber>(value: V, use: Use): V {
    const { quotients } = value.flow;
    if (quotients.length === 0 || value.sort === 'complex') return value;
    const { isForFloats, goal } = this;
    const isStoredAsInteger = goal.isStored && !isForFloats;
    const mayBeTrue = use === 'asFloat' ? !isStoredAsInteger : use !== 'asInteger' && isForFloats;
    const mustBeTrue = use === 'asFloat' || (use === 'asItIs' && isForFloats && goal.isStored);
    for (const { step, code, hasNumber, text, trueText } of goal.isGuess ? [] : quotients) {
      // What is cast may be more than the quotient, as in (int)(i / n * 10), and is then worked out first.
      if (use === 'castToInteger' && code === value.code) continue;
      if (hasNumber && mayBeTrue) {
        this.trueDivisions.add(step);
        this.isStale = true;
      } else if (mustBeTrue) {
        throw this.refusal(`divides integers; write ${trueText} for the fraction, or (int)(${text}) to drop it`, text);
      }
    }
    return { ...value, flow: { ...value.flow, quotients: [] } };
  }

  /** Checks that more than the low 32 bits of `value` may be used. */
  whole(value: IntegerValue): IntegerValue {
    if (value.inC !== 'wider') return value;
    throw this.refusal(
      'takes a uint through a literal of 2^31 or more, which could wrap or widen it; write the literal with a u to wrap, or an L to widen',
    );
  }
}
