// Lays a kernel's work over strided arrays. An *operand* is an array or a position, and has a stride for each axis.
// Axes are merged where every operand allows it, and two of those that are left are cut into tiles: the *line*, along
// which a work-item moves, and the one *across* it. Each tile goes to one group. `indexer.cl` is the other half.

import { product, type Shape } from '../../compute/arrays/layout.js';

export interface Axis {
  readonly size: number;
  /** One for each operand. The first is the result's, which is 0 along an axis that is reduced. */
  readonly strides: readonly number[];
}

export interface Tiling {
  readonly line: Axis;
  readonly across: Axis;
  /** The other axes, outermost first. A tile has one index of each. */
  readonly leading: readonly Axis[];
  /** A tile's size along the line. */
  readonly length: number;
  /** A tile's size across the line. */
  readonly breadth: number;
  /** The items of a group that share a line, a power of two. */
  readonly lanes: number;
  /** Whether neighbours in memory lie across the line, and not along it. */
  readonly isAcross: boolean;
}

/** The elements of a tile that each item of a GPU's group maps. */
export const RUN = 8;
/** Two axes with fewer elements do not repay a group. */
const LEAST_TILE = 1024;
/** Rusticl 22.3 on llvmpipe silently ends a work-item's loops after 65,535 rounds in all. */
const MOST_ROUNDS = 28 * 2048;

const powerAbove = (size: number): number => 2 ** Math.ceil(Math.log2(Math.max(size, 1)));
const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);
const longest = (axes: readonly Axis[]): Axis | undefined => axes.reduce((a, b) => (a.size > b.size ? a : b), axes[0]);
export const isReduced = ({ strides }: Axis): boolean => strides[0] === 0;
export const chunksOf = ({ line, length }: Tiling): number => Math.max(Math.ceil(line.size / length), 1);

/** The fewest axes that reach the same elements, outermost first. `distance` says how far apart an axis's elements lie. */
export function mergeAxes(shape: Shape, operands: readonly Shape[], distance: (axis: Axis) => number): Axis[] {
  const axes: Axis[] = [];
  // An insertion sort, which takes a fraction of the time of `sort` on a list this short.
  shape.forEach((size, axis) => {
    if (size === 1) return;
    const added = { size, strides: operands.map((it) => it[axis]) };
    let at = axes.length;
    for (; at > 0 && distance(axes[at - 1]) < distance(added); at--) axes[at] = axes[at - 1];
    axes[at] = added;
  });
  const merged: Axis[] = [];
  for (const inner of axes) {
    const outer = merged.at(-1);
    if (outer?.strides.every((stride, at) => stride === inner.size * inner.strides[at]))
      merged[merged.length - 1] = { size: outer.size * inner.size, strides: inner.strides };
    else merged.push(inner);
  }
  return merged;
}

/** The axis to tile beside `first`: the innermost of the rest, unless those two are too small. */
function partnerOf(first: Axis, axes: readonly Axis[]): Axis {
  const rest = axes.filter((it) => it !== first);
  const next = rest.at(-1);
  if (!next) return { size: 1, strides: first.strides.map(() => 0) };
  return first.size * next.size < LEAST_TILE ? (longest(rest) as Axis) : next;
}

function tiling(
  axes: readonly Axis[],
  line: Axis,
  across: Axis,
  { length, breadth, lanes, isAcross }: Omit<Tiling, 'line' | 'across' | 'leading'>,
): Tiling {
  return { line, across, leading: axes.filter((it) => it !== line && it !== across), length, breadth, lanes, isAcross };
}

/** A number for each of eight axes, of which the last two are the one across and the line. */
function onEightAxes(
  { leading }: Tiling,
  filler: number,
  of: (axis: Axis) => number,
  across: number,
  line: number,
): number[] {
  const list = [filler, filler, filler, filler, filler, filler, across, line];
  for (let at = 0; at < leading.length; at++) list[6 - leading.length + at] = of(leading[at]);
  return list;
}

export const tileCounts = (tiles: Tiling): number[] =>
  onEightAxes(tiles, 1, ({ size }) => size, Math.ceil(tiles.across.size / tiles.breadth), chunksOf(tiles));

export const stridesOf = (tiles: Tiling, operand: number): number[] =>
  onEightAxes(tiles, 0, ({ strides }) => strides[operand], tiles.across.strides[operand], tiles.line.strides[operand]);

/** For a kernel that visits each element once. `arrays` are the operands that it reads. A CPU's tile has `most` elements. */
export function tileEach(
  axes: readonly Axis[],
  operands: number,
  arrays: readonly number[],
  group: number,
  most: number,
): Tiling {
  const inner = axes.at(-1) ?? { size: 1, strides: new Array<number>(operands).fill(0) };
  // An array that is transposed against the result is read in small squares, so that no line of the cache is half used.
  const turned = axes.findLast(({ strides }) =>
    arrays.some((at) => strides[at] !== 0 && Math.abs(strides[at]) < Math.abs(inner.strides[at])),
  );
  const other = turned ?? partnerOf(inner, axes);
  if (group === 1) {
    const length = Math.min(inner.size, turned ? Math.max(32, Math.floor(most / other.size)) : most);
    return tiling(axes, inner, other, { length, breadth: Math.floor(most / length), lanes: 1, isAcross: false });
  }
  const wanted = turned ? 8 : inner.size >= 4 * group ? group : 64;
  const lanes = clamp(Math.min(wanted, powerAbove(inner.size)), group / powerAbove(other.size), group);
  const along = tiling(axes, inner, other, { length: lanes * RUN, breadth: group / lanes, lanes, isAcross: false });
  const down = tiling(axes, other, inner, {
    length: (group / lanes) * RUN,
    breadth: lanes,
    lanes: group / lanes,
    isAcross: true,
  });
  const [first, second] = turned ? [along, down] : [down, along];
  return product(tileCounts(first)) <= 1.2 * product(tileCounts(second)) ? first : second;
}

/** For a kernel that combines the elements of each line of a tile. The line is a reduced axis. */
export function tileLines(axes: readonly Axis[], operands: number, group: number, computeUnits: number): Tiling {
  const reduced = axes.filter(isReduced);
  const inner = axes.at(-1);
  const single = { size: 1, strides: new Array<number>(operands).fill(0) };
  const line = inner && isReduced(inner) && inner.size >= 64 ? inner : (longest(reduced) ?? single);
  const across = partnerOf(line, axes);
  const isAcross = across.size > 1 && (axes.indexOf(across) > axes.indexOf(line) || line.size < (group === 1 ? 32 : 2));
  // The error of a sum of floats grows with the longest run of additions, so a CPU's totals take 64 elements at most.
  if (group === 1) {
    const length = isAcross ? clamp(Math.floor(MOST_ROUNDS / across.size), MOST_ROUNDS / 2048, 64) : 64 * 64;
    const breadth = isAcross ? 2048 : Math.floor(16384 / clamp(line.size, 32, length));
    return tiling(axes, line, across, { length, breadth, lanes: 1, isAcross });
  }
  if (line.size <= 8 && across.size > group)
    return tiling(axes, line, across, { length: 8, breadth: 4 * group, lanes: 1, isAcross });
  const wanted = powerAbove(line.size / 32);
  const suited = isAcross
    ? Math.min(wanted, group / Math.min(group, 64))
    : Math.max(wanted, Math.min(8, powerAbove(line.size / 4)));
  const lanes = clamp(suited, group / powerAbove(across.size), group);
  const total = product(axes.map(({ size }) => size));
  const run = line.size <= 64 * lanes ? 64 : clamp(powerAbove(total / (32 * group * computeUnits)), 32, 128);
  return tiling(axes, line, across, { length: lanes * run, breadth: group / lanes, lanes, isAcross });
}
