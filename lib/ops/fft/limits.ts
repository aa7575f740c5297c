// What a device can do in one pass.

import type { Traits } from '../../compute/device/traits.js';
import { CPU_VECTOR_BYTES } from '../core/limits.js';

/** The traits that a transform depends on. */
export type Device = Pick<Traits, 'isGpu' | 'group' | 'localBytes'>;

export interface Limits {
  /** The longest line, if its points are neighbours in memory. */
  readonly along: number;
  /** The longest if they are not, so that several lines must be read side by side. */
  readonly across: number;
  /** The largest radix that is computed in registers. */
  readonly radix: number;
}

export const LARGEST_RADIX = { cpu: 8, gpu: 16 };
/** The pairs of results that one item works out at a time, in a butterfly that is too large for registers. */
export const MOST_PAIRS = 10;
/** A GPU's neighbouring items should read this many neighbouring bytes, and must read a quarter of that. */
export const BURST_BYTES = 128;
/**
 * A CPU's item has two copies of its lines, which take 128 KiB at this length. They are private, but a device's local memory
 * is the only sign of how much fast memory it has.
 */
const LONGEST_ON_CPU = 1024;
/** The points that a GPU's item can keep in registers. */
const POINTS_PER_ITEM = 24;
/** The rest of local memory is for padding, for the flags of large lines and for the driver. */
const SHARE_FOR_POINTS = 0.8;

/** Here and below, `bytes` are those of one complex number. */
export const pointsPerGroup = ({ group, localBytes }: Device, bytes: number): number =>
  Math.min(Math.floor((SHARE_FOR_POINTS * localBytes) / bytes), POINTS_PER_ITEM * group);

export function limitsOf(device: Device, bytes: number): Limits {
  if (device.isGpu) {
    const points = pointsPerGroup(device, bytes);
    return { along: points, across: Math.floor((points * bytes) / (BURST_BYTES / 4)), radix: LARGEST_RADIX.gpu };
  }
  const longest = Math.min(LONGEST_ON_CPU, 2 ** Math.floor(Math.log2(device.localBytes / (2 * CPU_VECTOR_BYTES))));
  return { along: longest, across: longest, radix: LARGEST_RADIX.cpu };
}
