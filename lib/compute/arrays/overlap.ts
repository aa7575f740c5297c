// The sum that says whether two strided views meet.

/** It adds `step` from 0 to `most` times. */
export interface Term {
  readonly step: number;
  readonly most: number;
}

/** Views of one array, however they were made, seldom need more than a dozen. */
const MOST_TRIES = 1000;

const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));

/** Whether the terms can add up to `target`. It is also true if that cannot be ruled out quickly. */
export function canSumTo(given: readonly Term[], target: number): boolean {
  const mosts = new Map<number, number>();
  for (const { step, most } of given) if (step * most > 0) mosts.set(step, (mosts.get(step) ?? 0) + most);
  const terms = [...mosts].sort(([a], [b]) => b - a);
  const reaches = terms.map((_, at) => terms.slice(at + 1).reduce((sum, [step, most]) => sum + step * most, 0));
  let tries = 0;
  const search = (at: number, rest: number): boolean => {
    if (at === terms.length) return rest === 0;
    // Only the last term can make up for what the common divisor of the others leaves over.
    const unit = terms.slice(at, -1).reduce((divisor, [step]) => gcd(divisor, step), 0);
    if (unit > 0 && rest % unit > reaches[terms.length - 2]) return false;
    const [step, most] = terms[at];
    const last = Math.min(most, Math.floor(rest / step));
    for (let count = Math.max(0, Math.ceil((rest - reaches[at]) / step)); count <= last; count++)
      if (++tries > MOST_TRIES || search(at + 1, rest - count * step)) return true;
    return false;
  };
  return search(0, target);
}
