// Chooses how a GPU's work-group shares the short lines of a pass. The cost model's figures were tuned on an H200.

import { product } from '../../compute/arrays/layout.js';
import { DRIVER_LOCAL_BYTES } from '../core/limits.js';
import { BURST_BYTES, LARGEST_RADIX, MOST_PAIRS, pointsPerGroup, type Device } from './limits.js';

export interface GroupLayout {
  readonly lines: number;
  /** The items for each line. */
  readonly items: number;
  /** For each stage, the pairs of results that an item works out at a time, or 0 if it does whole butterflies. */
  readonly pairs: readonly number[];
  /** For each stage, the places of local memory that are skipped after each run of its results. */
  readonly gaps: readonly number[];
  /** The distance between lines in local memory. */
  readonly pitch: number;
  /** The most points, or pairs, that an item holds in any stage. */
  readonly mostPoints: number;
}

const WARP = 32;
/** Small groups are best, since fewer items then wait at each barrier. */
const GOOD_GROUPS = [2 * WARP, 3 * WARP, 4 * WARP];
/** Instructions: to find a line, to move and to transform a point in registers, and for the terms of a large prime. */
const COST = { line: 20, point: 12, pointPerBit: 4, term: 10, termPerPair: 5, pair: 20 };
/** An item with more points than this, or than its first radix, leaves room for few others to run while it waits. */
const UNCROWDED_POINTS = 8;
/** The power of that excess by which a pass slows. */
const CROWDING = { along: 1, across: 0.3 };
/** How much slower a line is whose items are too few to read and write whole bursts. */
const SHORT_BURSTS = 1.7;
/** A gap may add one place for so many. */
const POINTS_PER_GAP = 8;
const FLAG_BYTES = 4;

/** The instructions that each item takes for one stage, roughly, and what it holds. */
function stageCost(length: number, radix: number, items: number): { cost: number; pairs: number; held: number } {
  const butterflies = length / radix;
  if (radix <= LARGEST_RADIX.gpu) {
    const held = Math.ceil(butterflies / items) * radix;
    return { cost: held * (COST.point + COST.pointPerBit * Math.log2(radix)), pairs: 0, held };
  }
  const choices = Array.from({ length: MOST_PAIRS / 2 }, (_, at) => {
    const pairs = 2 * at + 2;
    const turns = Math.ceil((butterflies * Math.ceil((radix + 1) / 2 / pairs)) / items);
    const each = (radix / 2) * (COST.term + COST.termPerPair * pairs) + COST.pair * pairs;
    return { cost: turns * each, pairs, held: turns * pairs };
  });
  return choices.reduce((best, it) => (it.cost < best.cost ? it : best));
}

/** Gaps with which neighbouring items write to different banks, of which there are so many, if those take little room. */
function gapsFor(radices: readonly number[], isAcross: boolean, banks: number): number[] {
  return radices.map((radix, at) => {
    const stride = product(radices.slice(0, at));
    if (at === radices.length - 1 || radix > LARGEST_RADIX.gpu || stride >= banks || (isAcross && at > 0)) return 0;
    const gap = at === 0 ? 1 - (radix % 2) : (stride * (radix - 1) * (banks - 1)) % banks;
    return POINTS_PER_GAP * gap <= stride * radix ? gap : 0;
  });
}

/** The lines that best fill the warps of a small group. */
function linesFor(items: number): number {
  const counts = GOOD_GROUPS.map((group) => Math.max(1, Math.floor(group / items)));
  const warpsEach = (lines: number): number => Math.ceil((lines * items) / WARP) / lines;
  return counts.reduce((best, it) => (warpsEach(it) < warpsEach(best) ? it : best));
}

/** `bytes` are those of one complex number. */
export function groupLayoutFor(
  { length, radices }: { readonly length: number; readonly radices: readonly number[] },
  isAcross: boolean,
  device: Device,
  bytes: number,
): GroupLayout {
  const burst = BURST_BYTES / bytes;
  const gaps = gapsFor(radices, isAcross, burst);
  const used = Math.max(...gaps.map((gap, at) => length + gap * product(radices.slice(at + 1))));
  const withRoom = (device.localBytes - DRIVER_LOCAL_BYTES) / ((used | 1) * bytes + FLAG_BYTES);
  const most = Math.max(1, Math.floor(Math.min(pointsPerGroup(device, bytes) / length, withRoom, device.group)));
  let best = { lines: 1, items: 1, cost: Infinity };
  for (let items = 1; items <= Math.min(device.group, length); items++) {
    const fitting = Math.min(most, Math.floor(device.group / items));
    if (isAcross && fitting < 2 ** Math.floor(Math.log2(Math.min(most, burst)))) break;
    const lines = isAcross ? 2 ** Math.floor(Math.log2(fitting)) : Math.min(fitting, linesFor(items));
    const each = radices.reduce((sum, radix) => sum + stageCost(length, radix, items).cost, 0);
    const excess = Math.max(1, length / items / Math.max(radices[0], UNCROWDED_POINTS));
    const crowding = excess ** CROWDING[isAcross ? 'across' : 'along'];
    const waste = isAcross || items >= burst ? 1 : SHORT_BURSTS;
    const cost = ((each + COST.line) * Math.ceil((lines * items) / WARP) * crowding * waste) / lines;
    // Of equals, more items along a line read and write it in longer bursts.
    if (cost < best.cost || (cost === best.cost && !isAcross)) best = { lines, items, cost };
  }
  const { lines, items } = best;
  const apart = isAcross ? Math.max(1, burst / lines) : 1;
  const pitch = isAcross || items < burst ? (Math.ceil(used / apart) | 1) * apart : used;
  const stages = radices.map((radix) => stageCost(length, radix, items));
  const mostPoints = Math.max(...stages.map(({ held }) => held));
  return { lines, items, pairs: stages.map(({ pairs }) => pairs), gaps, pitch, mostPoints };
}
