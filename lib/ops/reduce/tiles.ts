// Chooses the tiles of a reduction's passes. The figures for GPUs were tuned on an H200, and those for CPUs on PoCL.

import { product } from '../../compute/arrays/layout.js';
import type { Traits } from '../../compute/device/traits.js';
import { CPU_TILE, MOST_ROUNDS } from '../core/limits.js';
import type { Axis, TileShape, Tiling } from '../elementwise/tiling.js';
import { clamp, COALESCED, longest, partnerOf, powerAbove, tilingOf, unitAxis } from '../elementwise/tiling.js';

export const CPU = {
  /** The most lines that an item takes side by side, and the same where that would leave too many partials. */
  accumulators: 2048,
  fewerAccumulators: 256,
  /** The most accumulators that one line is dealt among. */
  width: 64,
  /** The most elements that one accumulator takes. */
  turns: 64,
  /** A shorter line does not fill a vector. */
  leastLine: 32,
  /** The rows of partials that an item combines. */
  rows: 256,
};

export const GPU = {
  /** An item's accumulators. Lines of up to `shortLine` elements get one each. */
  accumulators: 4,
  shortLine: 8,
  /** The elements that an item takes of a line. Fewer show the cost of the tree, and more make a sum less exact. */
  leastRun: 32,
  usualRun: 64,
  mostRun: 128,
  /** The groups for each compute unit that hide the wait for memory. */
  groupsPerUnit: 32,
  /** The neighbours that fill a sector of memory. */
  sector: 8,
};

export const isReduced = ({ strides }: Axis): boolean => strides[0] === 0;

function cpuTile(line: Axis, across: Axis, isAcross: boolean, hasRoom: boolean): TileShape {
  const longestTile = CPU.width * CPU.turns;
  if (!isAcross) {
    const breadth = Math.floor(CPU_TILE / clamp(line.size, CPU.leastLine, longestTile));
    return { length: longestTile, breadth, lanes: 1, isAcross };
  }
  const breadth = Math.min(across.size, hasRoom ? CPU.accumulators : CPU.fewerAccumulators);
  return { length: Math.min(Math.floor(MOST_ROUNDS / (breadth + 1)), longestTile), breadth, lanes: 1, isAcross };
}

function gpuTile(
  line: Axis,
  across: Axis,
  isAcross: boolean,
  work: number,
  { group, computeUnits }: Traits,
): TileShape {
  if (line.size <= GPU.shortLine && across.size > group)
    return { length: GPU.shortLine, breadth: GPU.accumulators * group, lanes: 1, isAcross };
  const lanesForLength = powerAbove(line.size / GPU.leastRun);
  const lanesToCoalesce = Math.min(GPU.sector, powerAbove(line.size / GPU.accumulators));
  const suited = isAcross ? Math.min(lanesForLength, group / COALESCED) : Math.max(lanesForLength, lanesToCoalesce);
  const lanes = clamp(suited, group / powerAbove(across.size), group);
  const runToFillDevice = clamp(
    powerAbove(work / (GPU.groupsPerUnit * group * computeUnits)),
    GPU.leastRun,
    GPU.mostRun,
  );
  const run = line.size <= GPU.usualRun * lanes ? GPU.usualRun : runToFillDevice;
  return { length: lanes * run, breadth: group / lanes, lanes, isAcross };
}

/** For the first pass, whose line is a reduced axis. Without `hasRoom`, a CPU's tiles are longer, and so leave fewer partials. */
export function tileLines(axes: readonly Axis[], operands: number, traits: Traits, hasRoom: boolean): Tiling {
  const inner = axes.at(-1);
  const isInnerLong = inner && isReduced(inner) && inner.size >= COALESCED;
  const line = isInnerLong ? inner : (longest(axes.filter(isReduced)) ?? unitAxis(operands));
  const across = partnerOf(line, axes);
  const isShort = line.size < (traits.isGpu ? 2 : CPU.leastLine);
  const isAcross = across.size > 1 && (axes.indexOf(across) > axes.indexOf(line) || isShort);
  const work = product(axes.map(({ size }) => size));
  const tile = traits.isGpu ? gpuTile(line, across, isAcross, work, traits) : cpuTile(line, across, isAcross, hasRoom);
  return tilingOf(axes, line, across, tile);
}

/** The rows and the columns of partials that one group combines. */
export function tilePartials(
  rows: number,
  columns: number,
  { isGpu, group }: Traits,
): { chunk: number; breadth: number } {
  if (!isGpu) return { chunk: CPU.rows, breadth: Math.floor(CPU_TILE / clamp(rows, 1, CPU.rows)) };
  const widest = powerAbove(columns);
  const lanes = clamp(powerAbove(rows / GPU.sector), group / widest, group / Math.min(GPU.sector, widest));
  // With so few groups, latency dominates. If another pass follows anyway, shorter runs give more groups.
  return { chunk: lanes * (rows <= GPU.usualRun * lanes ? GPU.usualRun : GPU.leastRun / 2), breadth: group / lanes };
}
