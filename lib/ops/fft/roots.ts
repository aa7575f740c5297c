// The roots of unity that a transform multiplies by. They are worked out on the host, in doubles, and rounded once.

import { MOST_PAIRS, type Pass } from './planner.js';

export type Point = readonly [re: number, im: number];

/** exp(-2 pi i k / n). The angle is brought within an eighth of a turn in integers, so a large one is as exact as any. */
export function root(k: number, n: number): Point {
  const quarters = Math.round((4 * (k % n)) / n);
  const angle = ((4 * (k % n) - quarters * n) / n) * (Math.PI / 2);
  const c = Math.cos(angle);
  const s = Math.sin(angle);
  return quarters === 1 ? [-s, -c] : quarters === 2 ? [-c, s] : quarters === 3 ? [s, c] : [c, -s];
}

/** `root(k, n) - 1`, with no digit lost. */
const rootLessOne = (k: number, n: number): Point => [-2 * root(k, 2 * n)[1] ** 2, root(k, n)[1]];

/** The powers, modulo a prime, of the least number whose powers are all of those from 1 to `prime - 1`. */
function coveringPowers(prime: number): number[] {
  for (let base = 2; ; base++) {
    const powers = [1];
    for (let power = base; power !== 1; power = (power * base) % prime) powers.push(power);
    if (powers.length === prime - 1) return powers;
  }
}

/** What `opencl_napi_root` takes: the places of a coarse and a fine table, the bits of the second, and the first's width. */
export type Roots = readonly [coarse: number, fine: number, bits: number, width: number];

/** A table with more entries than this is split in two, and an entry is then a product. */
const MOST_EXACT = 2 ** 16;

/** Tables that lie one after another. Each method adds one, and returns its place. */
export class Tables {
  #length = 0;
  readonly #parts: { at: number; count: number; entry: (index: number) => Point }[] = [];

  /** `entry` is called for each index in turn. */
  add(count: number, entry: (index: number) => Point): number {
    const at = this.#length;
    this.#parts.push({ at, count, entry });
    // Some are read two entries at a time.
    this.#length += count + (count % 2);
    return at;
  }

  #grid(rows: number, columns: number, entry: (row: number, column: number) => Point): number {
    return this.add(rows * columns, (index) => entry(Math.floor(index / columns), index % columns));
  }

  /** `root((row + firstRow) * column, n)`. */
  roots(firstRow: number, rows: number, columns: number, n: number): Roots {
    const isExact = rows * columns <= MOST_EXACT;
    const bits = isExact ? 0 : Math.max(Math.ceil(Math.log2(columns) / 2) - 2, 2);
    const width = Math.ceil(columns / 2 ** bits);
    const coarse = this.#grid(rows, width, (row, column) => root((row + firstRow) * column * 2 ** bits, n));
    const fine = this.#grid(rows, isExact ? 0 : 2 ** bits, (row, column) => rootLessOne((row + firstRow) * column, n));
    return [coarse, fine, bits, width];
  }

  /** For each stage, what its results are multiplied by. A large prime's own roots follow that, at an even place. */
  stages({ length, radices }: Pass, largestInRegisters: number): number[] {
    let left = length;
    return radices.map((radix) => {
      const n = left;
      left /= radix;
      const at = this.#grid(radix - 1, left, (k, p) => root((k + 1) * p, n));
      const pairs = (radix - 1) / 2;
      if (radix > largestInRegisters)
        this.#grid(pairs, pairs - (pairs % 2) + MOST_PAIRS, (j, k) => root((j + 1) * k, radix));
      return at;
    });
  }

  /** exp(-pi i k^2 / n) for each `k` below `n`, and the conjugate of that for `k` below `written`, wrapped round `size`. */
  chirps(n: number, written: number, size: number): { ends: number; filters: number } {
    const chirp = (k: number): Point => {
      // No double holds the square of a large k.
      const square = k < 2 ** 26 ? k * k : Number(BigInt(k) ** 2n % BigInt(2 * n));
      return root(square, 2 * n);
    };
    const filter = (index: number): Point => {
      const k = index < written ? index : size - index;
      const [re, im] = k < n ? chirp(k) : [0, 0];
      return [re, -im];
    };
    return { ends: this.add(n, chirp), filters: this.add(size, filter) };
  }

  /** The tables of `primes.cl`: logarithms, and then the filters for a line and for its conjugate, each reversed. */
  ofPrime(prime: number, size: number): { ends: number; filters: number } {
    const powers = coveringPowers(prime);
    const logarithms: Point[] = [];
    powers.slice(0, prime >> 1).forEach((it, power) => {
      logarithms[Math.min(it, prime - it) - 1] = [power, 2 * it < prime ? 1 : -1];
    });
    const filter = (row: number, column: number): Point => {
      const power = (size - column) % size;
      const [c, s] = power < prime - 2 ? root(powers[power], prime) : [0, 0];
      return [(row === 0 ? c + s : c - s) / 2, 0];
    };
    return { ends: this.add(size / 2, (at) => logarithms[at] ?? [at, 0]), filters: this.#grid(2, size, filter) };
  }

  write<T extends { [index: number]: unknown }>(make: (length: number) => T): T {
    const pairs = make(Math.max(this.#length, 1));
    for (const { at, count, entry } of this.#parts)
      for (let index = 0; index < count; index++) [pairs[2 * (at + index)], pairs[2 * (at + index) + 1]] = entry(index);
    return pairs;
  }
}
