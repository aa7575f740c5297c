// Chooses a GPU's tile and its splits of K, from the sizes and the device's traits alone. The figures were fitted to
// timings on an H200. Times are in the multiply-adds that one compute unit does meanwhile with the large tile.

import type { Element } from '../../compute/arrays/elements.js';
import type { Traits } from '../../compute/device/traits.js';
import { DRIVER_LOCAL_BYTES } from '../core/limits.js';

/** `batches` products of M x K by K x N. */
export interface Sizes {
  readonly batches: number;
  readonly m: number;
  readonly n: number;
  readonly k: number;
  /** Whether one operand is the other transposed, so that half the tiles are enough. */
  readonly isSymmetric: boolean;
}

interface Blocking {
  readonly group: number;
  /** The accumulators of one item, or on tensor cores those of one warp. */
  readonly block: readonly [m: number, n: number];
  /** The steps of K in one stage. */
  readonly k: number;
  /** Its speed on whole tiles. */
  readonly speed: number;
  /** The groups that it takes to keep one compute unit busy. */
  readonly groupsPerUnit: number;
}

/** What one group computes: `m` x `n` results. An item fetches `width` elements at once. */
export interface Tile extends Blocking {
  readonly m: number;
  readonly n: number;
  readonly width: number;
  readonly usesTensorCores: boolean;
}

const SMALL: Blocking = { group: 128, block: [8, 4], k: 16, speed: 0.8, groupsPerUnit: 3 };
/** For GPUs with many registers and with few. The last of each list fits every GPU. */
const BLOCKINGS: Record<'float' | 'double', Record<'many' | 'few', Blocking[]>> = {
  float: {
    many: [{ group: 128, block: [16, 8], k: 16, speed: 1, groupsPerUnit: 2 }, SMALL],
    // The same large tile, shared among twice the items. Its speed is an estimate.
    few: [{ group: 256, block: [8, 8], k: 8, speed: 0.9, groupsPerUnit: 2 }, SMALL],
  },
  double: {
    many: [
      { group: 256, block: [8, 8], k: 8, speed: 1, groupsPerUnit: 1 },
      { ...SMALL, k: 8, speed: 0.85 },
    ],
    few: [{ ...SMALL, block: [4, 4], k: 8 }],
  },
};
const TENSOR_CORES: Blocking = { group: 128, block: [64, 64], k: 32, speed: 6, groupsPerUnit: 2 };

/** The accumulators of the largest blocks alone take 128. */
const MANY_REGISTERS = 255;
const WARP = 32;
const VECTOR_BYTES = 16;
/** The error of a sum of floats grows with the longest run of additions. */
const LONGEST_SPLIT = 16384;
const SHORTEST_SPLIT = 128;
/** Every tile's `k` divides this. It is also the steps that a group's start and end are worth. */
const SPLIT_UNIT = 32;
/** More splits than give each compute unit this many groups gain nothing. */
const MOST_GROUPS_PER_UNIT = 16;
/** The time of the launch that adds the splits, and of writing and reading one partial. */
const FINISH_TIME = { launch: 6e5, partial: 48 };

export const roundUp = (size: number, unit: number): number => Math.ceil(size / unit) * unit;

/** The two stages of both operands, with the gaps that they have if both are K-major. */
function localBytesOf({ m, n, k, width, usesTensorCores }: Tile): number {
  const gaps = usesTensorCores ? m + n : 2 * k;
  return 2 * VECTOR_BYTES * (((m + n) * k) / width + gaps);
}

/** The tile of a blocking, with half its steps of K if only those fit in local memory, or else none. */
function fitted(blocking: Blocking, { scalar }: Element, traits: Traits): Tile[] {
  const usesTensorCores = blocking === TENSOR_CORES;
  const group = Math.min(blocking.group, traits.group);
  const blocks = usesTensorCores ? group / WARP : group;
  const down = 2 ** Math.floor(Math.log2(blocks) / 2);
  const m = down * blocking.block[0];
  const n = (blocks / down) * blocking.block[1];
  const width = VECTOR_BYTES / (usesTensorCores ? 2 : scalar === 'double' ? 8 : 4);
  const hasVectorForEachItem = (tile: Tile): boolean => Math.min(m, n) * tile.k >= group * width;
  return [blocking.k, blocking.k / 2]
    .map((k) => ({ ...blocking, group, m, n, k, width, usesTensorCores }))
    .filter((tile) => hasVectorForEachItem(tile) && localBytesOf(tile) + DRIVER_LOCAL_BYTES <= traits.localBytes)
    .slice(0, 1);
}

function tilesFor(element: Element, traits: Traits): Tile[] {
  const onTensorCores = element.scalar === 'half' && traits.hasTensorCores ? fitted(TENSOR_CORES, element, traits) : [];
  if (onTensorCores.length > 0) return onTensorCores;
  const { many, few } = BLOCKINGS[element.scalar === 'double' ? 'double' : 'float'];
  const blockings = traits.registers >= MANY_REGISTERS ? many : few;
  return blockings.flatMap((it) => fitted(it, element, traits));
}

/** Whether a loop may index an item's accumulators. With few registers, Intel's compiler spills more than 128 bytes. */
export const mayIndex = ({ m, n, group }: Tile, { bytes }: Element, { registers }: Traits): boolean =>
  registers >= MANY_REGISTERS || (m * n * bytes) / group <= 128;

/** `mostSplits` is what scratch memory has room for. */
export function chooseTile(
  { batches, m, n, k, isSymmetric }: Sizes,
  element: Element,
  traits: Traits,
  mostSplits: number,
): { tile: Tile; splitLength: number } {
  const { computeUnits } = traits;
  const least = Math.min(Math.ceil(k / LONGEST_SPLIT), mostSplits);
  const choices = [];
  for (const tile of tilesFor(element, traits)) {
    const across = Math.ceil(n / tile.n);
    const tiles = batches * Math.ceil(m / tile.m) * (isSymmetric ? (across + 1) / 2 : across);
    const most = Math.min(mostSplits, k / SHORTEST_SPLIT, least + (MOST_GROUPS_PER_UNIT * computeUnits) / tiles);
    for (let splits = least; splits === least || splits <= most; splits = Math.ceil(1.1 * splits)) {
      const splitLength = roundUp(k / splits, SPLIT_UNIT);
      // A compute unit with few groups waits for memory, and so saves less time than work.
      const groups = Math.ceil((tiles * splits) / computeUnits);
      const turns = Math.max(groups, (groups + tile.groupsPerUnit) / 2);
      const multiplying = (turns * tile.m * tile.n * (splitLength + SPLIT_UNIT)) / tile.speed;
      const finishing = FINISH_TIME.launch + (FINISH_TIME.partial * splits * batches * m * n) / computeUnits;
      choices.push({ tile, splitLength, time: multiplying + (splits > 1 ? finishing : 0) });
    }
  }
  return choices.reduce((best, it) => (it.time < best.time ? it : best));
}
