// A *plan* says how lines of one length are transformed, and where each table that this takes lies in one buffer.
//
// A long line takes several *passes*, each of which is one launch. Within a pass, each *stage* does *butterflies*:
// transforms of a few points, whose number is the *radix*.

import type { Element } from '../../compute/arrays/elements.js';
import { product } from '../../compute/arrays/layout.js';
import { limitsOf, MOST_PAIRS, limitsOfLine, type Device, type Limits } from './limits.js';
import { powerOfTwoBelow } from './scaling.js';

/** All that a plan depends on, beside the device. */
export interface Problem {
  /** The complex type. */
  readonly element: Element;
  /** The complex points before any padding. If it `isPacked`, that is half the reals. */
  readonly length: number;
  readonly isAcross: boolean;
  readonly isPacked: boolean;
  /** How many points are read, and how many written. Half of a spectrum takes a shorter convolution. */
  readonly read: number;
  readonly written: number;
}

/** What `look_up_root` takes. */
type RootTable = readonly [coarse: number, fine: number, bits: number, width: number];

/** A table whose entries are `root((row + 1) * column * step, n) - offset`, row by row from the place `at`. */
export interface Grid {
  readonly at: number;
  readonly rows: number;
  readonly columns: number;
  readonly n: number;
  readonly step: number;
  readonly offset: number;
}

export interface Pass {
  readonly length: number;
  /** The lengths of the passes before it, the latest first, and their product. */
  readonly earlier: readonly number[];
  readonly earlierProduct: number;
  readonly radices: readonly number[];
  /** The place of each stage's table. */
  readonly stageTwiddles: readonly number[];
  /** What it multiplies its points by, unless it is the first. */
  readonly twiddles: RootTable;
}

export interface Plan extends Problem {
  readonly device: Device;
  /** The length that the passes transform. For Bluestein's algorithm it is that of the convolution, and so is longer. */
  readonly size: number;
  readonly passes: readonly Pass[];
  /** The passes of a convolution's inverse transform, but for the first, which is part of the last of `passes`. */
  readonly passesBack: readonly Pass[];
  readonly packingRoots: RootTable;
  readonly grids: readonly Grid[];
  /** The places of Bluestein's tables, which come last, and the end of those. */
  readonly chirps: number;
  readonly filter: number;
  readonly entries: number;
  /** What the filter's spectrum has been multiplied by, which brings it near 1. */
  readonly filterScale: number;
}

/** A butterfly of a prime number of points takes that many steps for each. Past this, a convolution takes fewer. */
const LARGEST_PRIME = 127;
/** A long convolution is padded by no more than this, so that it, its filter and the chirps fit in five times the line. */
const MOST_PADDING = 1.05;
/** A table of roots with more entries than this is split in two levels, and an entry is then a product. */
const MOST_IN_ONE_LEVEL = 2 ** 16;
/** A GPU's items would not read side by side if each had a whole line, so a line of one butterfly takes smaller ones. */
const SHARED_RADIX = 4;
const NO_ROOTS: RootTable = [0, 0, 0, 0];

/** The prime factors, largest first, or undefined if one is above `most`. */
function factorsOf(length: number, most: number): number[] | undefined {
  const primes: number[] = [];
  for (let prime = 2; prime <= most && length > 1; prime++)
    for (; length % prime === 0; length /= prime) primes.unshift(prime);
  return length === 1 ? primes : undefined;
}

/** The same as `prime_width` in `pass.cl`. */
const primeWidth = (radix: number): number => Math.floor(radix / 4) * 2 + MOST_PAIRS;

/** Multiplies primes into few numbers of about one size, of which none is above `most`. The largest comes first. */
function balancedFactors(primes: readonly number[], most: number): number[] {
  for (let count = 1; ; count++) {
    const factors = new Array<number>(count).fill(1);
    for (const prime of primes) factors[factors.indexOf(Math.min(...factors))] *= prime;
    if (Math.max(...factors) <= most) return factors.sort((a, b) => b - a);
  }
}

/** The first is always one for registers, if only 1, since it is also what reads the line. */
function radicesOf(length: number, most: number, wanted: number): number[] {
  const primes = factorsOf(length, LARGEST_PRIME) as number[];
  const small = primes.filter((it) => it <= most);
  // The largest go at the ends, where they have many points in flight to and from memory.
  const [first, ...rest] = balancedFactors(small, Math.max(wanted, ...small));
  return [first, ...rest.reverse(), ...primes.filter((it) => it > most)];
}

/** A smooth length for a convolution that spans so many points. The smaller its odd factor is, the faster it is. */
function convolutionSize(span: number, longestPass: number): number {
  const withFactor = (odd: number): number => odd * 2 ** Math.max(1, Math.ceil(Math.log2(span / odd)));
  const fastest = Math.min(...[1, 3, 5].map(withFactor));
  if (fastest <= longestPass) return fastest;
  for (let odd = 1; odd < span; odd += 2)
    if (factorsOf(odd, 7) && withFactor(odd) <= MOST_PADDING * span) return withFactor(odd);
  return fastest;
}

/** Gives tables their places, one after another. */
class TableLayout {
  entries = 0;
  readonly grids: Grid[] = [];

  reserve(count: number): number {
    const at = this.entries;
    // Some are read two entries at a time.
    this.entries += count + (count % 2);
    return at;
  }

  #grid(rows: number, columns: number, n: number, step = 1, offset = 0): number {
    const at = this.reserve(rows * columns);
    this.grids.push({ at, rows, columns, n, step, offset });
    return at;
  }

  /** `root((row + 1) * column, n)`. */
  roots(rows: number, columns: number, n: number): RootTable {
    const bits = rows * columns <= MOST_IN_ONE_LEVEL ? 0 : Math.max(Math.ceil(Math.log2(columns) / 2) - 2, 2);
    const width = Math.ceil(columns / 2 ** bits);
    return [this.#grid(rows, width, n, 2 ** bits), this.#grid(rows, 2 ** bits, n, 1, 1), bits, width];
  }

  /** For each stage, what its results are multiplied by. A large prime's own roots follow that, at an even place. */
  stages(radices: readonly number[], largestInRegisters: number): number[] {
    return radices.map((radix, index) => {
      const columns = product(radices.slice(index + 1));
      const at = this.#grid(radix - 1, columns, radix * columns);
      const pairs = (radix - 1) / 2;
      if (radix > largestInRegisters) this.#grid(pairs, primeWidth(radix), radix);
      return at;
    });
  }

  /** The passes of these lengths, from the one at `first` on. */
  passes(lengths: readonly number[], limits: Limits, isShared: boolean, first = 0): Pass[] {
    return lengths.slice(first).map((length, at) => {
      const earlier = lengths.slice(0, first + at).reverse();
      const earlierProduct = product(earlier);
      const radices = radicesOf(length, limits.radix, isShared ? SHARED_RADIX : limits.radix);
      const stageTwiddles = this.stages(radices, limits.radix);
      const twiddles = earlierProduct > 1 ? this.roots(length - 1, earlierProduct, length * earlierProduct) : NO_ROOTS;
      return { length, earlier, earlierProduct, radices, stageTwiddles, twiddles };
    });
  }
}

export function planFor({ isGpu, group, localBytes, registers }: Device, problem: Problem): Plan {
  const { element, length, isAcross, isPacked, read, written } = problem;
  const device = { isGpu, group, localBytes, registers };
  const isSmooth = factorsOf(length, Math.min(LARGEST_PRIME, limitsOf(device, element.bytes).across)) !== undefined;
  const limits = limitsOfLine(device, element.bytes, length, isSmooth);
  const longest = isAcross ? limits.across : limits.along;
  const size = isSmooth ? length : convolutionSize(Math.max(read + written - 1, length + 1), longest);
  const lengths = size <= longest ? [size] : balancedFactors(factorsOf(size, LARGEST_PRIME) as number[], limits.across);
  const layout = new TableLayout();
  const isShared = isGpu && !isAcross && size <= limits.radix;
  const passes = layout.passes(lengths, limits, isShared);
  const passesBack = isSmooth ? [] : layout.passes(lengths.toReversed(), limits, isShared, 1);
  const packingRoots = isPacked ? layout.roots(1, length + 1, 2 * length) : NO_ROOTS;
  const chirps = layout.reserve(isSmooth ? 0 : passes.length === 1 ? length : Math.floor(length / 2) + 1);
  const filter = layout.reserve(isSmooth ? 0 : size);
  const { grids, entries } = layout;
  const filterScale = powerOfTwoBelow(1 / Math.sqrt(size));
  return { ...problem, device, size, passes, passesBack, packingRoots, grids, chirps, filter, entries, filterScale };
}
