// Chooses how a transform is computed, from its length and the device's limits alone.
//
// A *line* is the points of one transform. A *pass* is one launch, which transforms short lines in fast memory, and a long
// line takes several. Within a pass, each *stage* does *butterflies*: transforms of a few points, whose number is the *radix*.

import { product } from '../../compute/arrays/layout.js';

/** What a device can do in one pass. */
export interface Limits {
  /** The longest line, if its points are neighbours in memory. */
  readonly along: number;
  /** The longest if they are not, so that several lines must be read side by side. */
  readonly across: number;
  /** The largest radix that is computed in registers. */
  readonly radix: number;
}

export interface Pass {
  readonly length: number;
  /** The product of the lengths of the passes before it. */
  readonly done: number;
  readonly radices: readonly number[];
}

export interface Method {
  /** The length that the passes transform. It is longer than the line if that has a large prime factor. */
  readonly size: number;
  readonly passes: readonly Pass[];
}

/** A butterfly of a prime number of points takes that many steps for each. Past this, a convolution takes fewer. */
const LARGEST_PRIME = 127;
/** The pairs of results that one item works out at a time, in a butterfly that is too large for registers. */
export const MOST_PAIRS = 10;
/** Neighbouring items should read this many neighbouring bytes, and must read a quarter of that. */
const BURST = 128;

/** The prime factors, largest first, or undefined if one is above `most`. */
function factorsOf(length: number, most: number): number[] | undefined {
  const primes: number[] = [];
  for (let prime = 2; prime <= most && length > 1; prime++)
    for (; length % prime === 0; length /= prime) primes.unshift(prime);
  return length === 1 ? primes : undefined;
}

/** Multiplies primes into few numbers of about one size, of which none is above `most`. The largest comes first. */
function share(primes: readonly number[], most: number): number[] {
  for (let count = 1; ; count++) {
    const shares = new Array<number>(count).fill(1);
    for (const prime of primes) shares[shares.indexOf(Math.min(...shares))] *= prime;
    if (Math.max(...shares) <= most) return shares.sort((a, b) => b - a);
  }
}

/** The first is always one for registers, if only 1, since it is also what reads the line. */
function radicesOf(length: number, most: number): number[] {
  const primes = factorsOf(length, LARGEST_PRIME) as number[];
  const small = primes.filter((it) => it <= most);
  // The largest go at the ends, where they have many points in flight to and from memory.
  const [first, ...rest] = share(small, most);
  return [first, ...rest.reverse(), ...primes.filter((it) => it > most)];
}

/** An even length for a convolution that spans so many points. */
const smoothFrom = (span: number): number =>
  Math.min(...[2, 6, 10].map((least) => least * 2 ** Math.max(0, Math.ceil(Math.log2(span / least)))));

/** `span` is the points that are read and those that are written, less one. */
export function methodFor(length: number, isAcross: boolean, limits: Limits, span = 2 * length - 1): Method {
  const primes = factorsOf(length, Math.min(LARGEST_PRIME, limits.across));
  if (!primes) return methodFor(smoothFrom(span), isAcross, limits);
  const lengths = length <= limits.along && !isAcross ? [length] : share(primes, limits.across);
  let done = 1;
  const passes = lengths.map((own): Pass => {
    const pass = { length: own, done, radices: radicesOf(own, limits.radix) };
    done *= own;
    return pass;
  });
  return { size: length, passes };
}

/** The convolution for a real line, if its length is a large prime and one pass can hold that. */
export function methodForRealPrime(length: number, isAcross: boolean, limits: Limits): Method | undefined {
  if (length <= LARGEST_PRIME || length > limits.along || factorsOf(length, length)?.length !== 1) return undefined;
  const method = methodFor(smoothFrom(length - 2), isAcross, limits);
  return method.passes.length === 1 ? method : undefined;
}

/** What matters of a device. `bytes` are those of one complex number. */
export interface Room {
  readonly group: number;
  readonly localBytes: number;
  readonly bytes: number;
}

/** The points that a GPU's group can hold, beside the gaps that spread them over the banks of its local memory. */
const pointsIn = ({ group, localBytes, bytes }: Room): number =>
  Math.min(Math.floor((0.8 * Math.min(localBytes, 48 * 1024)) / bytes), 24 * group);

export function limitsOf(room: Room): Limits {
  // A CPU's item has two copies of its lines, whose points take 64 bytes side by side.
  const onCpu = Math.min(1024, 2 ** Math.floor(Math.log2(room.localBytes / 128)));
  if (room.group === 1) return { along: onCpu, across: onCpu, radix: 8 };
  const points = pointsIn(room);
  return { along: points, across: Math.floor((points * room.bytes) / (BURST / 4)), radix: 16 };
}

/** How a GPU's group shares a pass. */
export interface Team {
  readonly lines: number;
  /** The items for each line. */
  readonly items: number;
  /** For each stage that is too large for registers, the pairs of results that an item works out at a time. */
  readonly pairs: readonly number[];
  /** For each stage, the places of local memory that are skipped after each run of its results. */
  readonly gaps: readonly number[];
  /** The distance between lines in local memory. */
  readonly pitch: number;
}

/** The instructions that each item takes for one stage, roughly. */
function stageCost(length: number, radix: number, items: number): { cost: number; pairs: number } {
  const butterflies = length / radix;
  if (radix <= 16) return { cost: Math.ceil(butterflies / items) * radix * (12 + 4 * Math.log2(radix)), pairs: 0 };
  const choices = Array.from({ length: MOST_PAIRS / 2 }, (_, at) => {
    const pairs = 2 * at + 2;
    const turns = Math.ceil((butterflies * Math.ceil((radix + 1) / 2 / pairs)) / items);
    return { cost: turns * ((radix / 2) * (10 + 5 * pairs) + 20 * pairs), pairs };
  });
  return choices.reduce((best, it) => (it.cost < best.cost ? it : best));
}

/** Gaps with which neighbouring items write to different banks, of which there are so many, if those take little room. */
function gapsFor(radices: readonly number[], isAcross: boolean, banks: number): number[] {
  return radices.map((radix, at) => {
    const stride = product(radices.slice(0, at));
    if (at === radices.length - 1 || radix > 16 || stride >= banks || (isAcross && at > 0)) return 0;
    const gap = at === 0 ? 1 - (radix % 2) : (stride * (radix - 1) * (banks - 1)) % banks;
    return 8 * gap <= stride * radix ? gap : 0;
  });
}

/** The lines that best fill two to four sets of 32 items. Few are best, since fewer items then wait at each barrier. */
function linesFor(items: number): number {
  const counts = [64, 96, 128].map((group) => Math.max(1, Math.floor(group / items)));
  const setsEach = (lines: number): number => Math.ceil((lines * items) / 32) / lines;
  return counts.reduce((best, it) => (setsEach(it) < setsEach(best) ? it : best));
}

export function teamFor({ length, radices }: Pass, isAcross: boolean, room: Room): Team {
  const most = Math.max(1, Math.min(Math.floor(pointsIn(room) / length), room.group));
  const widest = BURST / room.bytes;
  let best = { lines: 1, items: 1, cost: Infinity };
  for (let items = 1; items <= Math.min(room.group, length); items++) {
    const fitting = Math.min(most, Math.floor(room.group / items));
    if (isAcross && fitting < 2 ** Math.floor(Math.log2(Math.min(most, widest)))) break;
    const lines = isAcross ? 2 ** Math.floor(Math.log2(fitting)) : Math.min(fitting, linesFor(items));
    const each = radices.reduce((sum, radix) => sum + stageCost(length, radix, items).cost, 0);
    // Items run in sets of 32. One that holds many points leaves room for few others, to run while it waits for memory.
    const crowding = Math.max(1, length / items / Math.max(radices[0], 8)) ** (isAcross ? 0.3 : 1);
    // A line with too few items reads and writes in short bursts.
    const waste = isAcross || items >= widest ? 1 : 1.7;
    const cost = ((each + 20) * Math.ceil((lines * items) / 32) * crowding * waste) / lines;
    // Of equals, more items along a line read and write it in longer bursts.
    if (cost < best.cost || (cost === best.cost && !isAcross)) best = { lines, items, cost };
  }
  const { lines, items } = best;
  const apart = isAcross ? Math.max(1, widest / lines) : 1;
  const gaps = gapsFor(radices, isAcross, widest);
  const used = Math.max(...gaps.map((gap, at) => length + gap * product(radices.slice(at + 1))));
  const pitch = isAcross || items < widest ? (Math.ceil(used / apart) | 1) * apart : used;
  return { lines, items, pairs: radices.map((radix) => stageCost(length, radix, items).pairs), gaps, pitch };
}
