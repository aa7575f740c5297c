import { current } from '../errors/errors.js';
import { isFloatScalar, partOf, type RealScalar, type Scalar } from './element-types.js';
import { shorten, type Written } from './refusals.js';
import type { AnyNumber, Precision } from './values.js';

/** What an expression's value is for. */
export interface Goal {
  /** The type of the result, or of the arrays that it comes from. */
  readonly type: Scalar;
  /** Whether the value is converted to that type. A filter's is not, for one. */
  readonly isStored: boolean;
  /** The type is only a guess, so nothing is decided or refused by it. */
  readonly isGuess?: boolean;
}

/** What the rules share during one pass over an expression. */
export class Context {
  /** The part that is being typed, for messages. */
  part: { readonly start: number; readonly end: number };
  /** A complex result counts as its parts do. */
  readonly goal: Goal & { readonly type: RealScalar };

  constructor(
    readonly written: Written,
    goal: Goal,
    /** The widest float that the device has. */
    readonly widest: Precision,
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

  /** For a value that is taken as a float, where C's division of integers is likely to be a mistake. */
  refuseDivision({ flow: { division } }: AnyNumber): void {
    if (!division || this.goal.isGuess) return;
    const { text, trueText } = division;
    throw this.refusal(`divides integers; write ${trueText} for the fraction, or (int)(${text}) to drop it`, text);
  }

  /** For a use that suits an integer as well as a float, such as a comparison, where only the result's type can tell. */
  refuseDivisionForFloats(value: AnyNumber): void {
    if (this.isForFloats && this.goal.isStored) this.refuseDivision(value);
  }
}
