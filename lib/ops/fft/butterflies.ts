// Writes the butterflies that are computed in registers, as functions of OpenCL C with no loops. Coprime factors take the
// prime-factor algorithm of Good and Thomas, and others that of Cooley and Tukey.

import { floatText } from '../../expressions/code.js';
import type { Precision } from '../../expressions/values.js';
import { root } from './roots.js';

/** The names of a complex number's parts. */
type Named = readonly [re: string, im: string];

class Writer {
  readonly lines: string[] = [];

  constructor(private readonly type: Precision) {}

  named(re: string, im: string): Named {
    const at = this.lines.length;
    this.lines.push(`const Lanes r${at} = ${re}, i${at} = ${im};`);
    return [`r${at}`, `i${at}`];
  }

  #sumAndDifference(a: Named, b: Named): [Named, Named] {
    return [this.named(`${a[0]} + ${b[0]}`, `${a[1]} + ${b[1]}`), this.named(`${a[0]} - ${b[0]}`, `${a[1]} - ${b[1]}`)];
  }

  /** Multiplies by `root(k, n)`. */
  #twiddled([re, im]: Named, k: number, n: number): Named {
    if (k === 0) return [re, im];
    if (2 * k === n) return this.named(`-${re}`, `-${im}`);
    if (4 * k === n) return this.named(im, `-${re}`);
    const [c, s] = root(k, n).map((it) => floatText(it, this.type));
    return this.named(`${re} * ${c} - ${im} * ${s}`, `${re} * ${s} + ${im} * ${c}`);
  }

  /** Results `k` and `n - k` share their terms, as do points `j` and `n - j`. */
  #ofOddPrime([first, ...rest]: readonly Named[]): Named[] {
    const n = rest.length + 1;
    const folded = rest.slice(0, (n - 1) / 2).map((it, j) => this.#sumAndDifference(it, rest[n - 2 - j]));
    const sum = (side: 0 | 1, part: 0 | 1, k: number): string =>
      folded
        .map((pair, j) => pair[side][part] + (k === 0 ? '' : ` * ${floatText(root((j + 1) * k, n)[side], this.type)}`))
        .join(' + ');
    const even = (k: number): Named => this.named(`${first[0]} + ${sum(0, 0, k)}`, `${first[1]} + ${sum(0, 1, k)}`);
    const results = [even(0)];
    for (let k = 1; 2 * k < n; k++)
      [results[k], results[n - k]] = this.#sumAndDifference(even(k), this.named(`-(${sum(1, 1, k)})`, sum(1, 0, k)));
    return results;
  }

  /** Two lengths with no common factor need no twiddles between them, if the points are taken in this order. */
  #ofCoprimes(points: readonly Named[], count: number, length: number): Named[] {
    const pointOf = (part: number, j: number): Named => points[(part * length + j * count) % points.length];
    const parts = Array.from({ length: count }, (_, at) =>
      this.transform(Array.from({ length }, (__, j) => pointOf(at, j))),
    );
    const joined = parts[0].map((_, k) => this.transform(parts.map((part) => part[k])));
    return points.map((_, k) => joined[k % length][k % count]);
  }

  transform(points: readonly Named[]): readonly Named[] {
    const n = points.length;
    if (n <= 2) return n === 1 ? points : this.#sumAndDifference(points[0], points[1]);
    const count = [4, 2, 3].find((it) => it < n && n % it === 0);
    if (!count) return this.#ofOddPrime(points);
    if ((n / count) % (count === 4 ? 2 : count) !== 0) return this.#ofCoprimes(points, count, n / count);
    const parts = Array.from({ length: count }, (_, at) => this.transform(points.filter((__, j) => j % count === at)));
    const joined = parts[0].map((_, k) => this.transform(parts.map((part, at) => this.#twiddled(part[k], at * k, n))));
    return points.map((_, k) => joined[k % (n / count)][Math.floor(k / (n / count))]);
  }
}

function butterflyOf(radix: number, type: Precision): string {
  const writer = new Writer(type);
  const results = writer.transform(Array.from({ length: radix }, (_, k) => writer.named(`re[${k}]`, `im[${k}]`)));
  const stores = results.map(([re, im], k) => `re[${k}] = ${re}, im[${k}] = ${im};`);
  const body = [...writer.lines, ...stores].join('\n  ');
  return `INLINE void butterfly${radix}(Lanes* re, Lanes* im) {\n  ${body}\n}`;
}

/**
 * Defines `butterfly(radix, re, im)`, which transforms points in place for any of these radices. A `Lanes` is one number, or
 * one for each of several lines.
 */
export function butterflies(radices: readonly number[], type: Precision): string {
  const distinct = [...new Set(radices)].sort((a, b) => a - b);
  return [
    ...distinct.map((radix) => butterflyOf(radix, type)),
    'INLINE void butterfly(uint radix, Lanes* re, Lanes* im) {',
    ...distinct.map((radix) => `  if (radix == ${radix}) butterfly${radix}(re, im);`),
    '}',
  ].join('\n');
}
