// Lays a kernel's work over strided operands, each of which has a stride for each axis. Axes are merged where every operand
// allows it, and two of those that are left are cut into tiles: the *line*, along which a work-item moves, and the one
// *across* it. Each tile goes to one group. `tiling.cl` is the other half.

import { product, type Shape } from '../../compute/arrays/layout.js';
import type { Argument } from '../core/arguments.js';

export interface Axis {
  readonly size: number;
  /** One for each operand. The first is the result's, which is 0 along an axis that is reduced. */
  readonly strides: readonly number[];
}

export interface TileShape {
  /** A tile's size along the line. */
  readonly length: number;
  /** A tile's size across the line. */
  readonly breadth: number;
  /** The items of a group that share a line, a power of two. */
  readonly lanes: number;
  /** Whether neighbours in memory lie across the line, and not along it. */
  readonly isAcross: boolean;
}

export interface Tiling extends TileShape {
  readonly line: Axis;
  readonly across: Axis;
  /** The other axes, outermost first. A tile has one index of each. */
  readonly leading: readonly Axis[];
}

/** Two axes with fewer elements do not repay a group. */
const LEAST_TILE = 1024;
/** A transposed operand is read in runs of this many elements, so that no line of the cache is half used. */
const TRANSPOSED_RUN = { cpu: 32, gpu: 8 };
/** A smaller square would leave most of a group idle, and lies in a few lines of the cache anyway. */
const LEAST_SQUARE = 128;
/** A CPU's line has at least this many elements, if either axis has. */
const CPU_VECTOR = 16;
/** The neighbouring elements that a GPU's items take together, where a line is too short for the whole group. */
export const COALESCED = 64;
/** The way of tiling that suits the memory is taken unless it needs this many times the groups of the other. */
const MOST_WASTE = 1.2;

export const powerAbove = (size: number): number => 2 ** Math.ceil(Math.log2(Math.max(size, 1)));
export const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);
export const longest = (axes: readonly Axis[]): Axis | undefined =>
  axes.reduce((a, b) => (a.size > b.size ? a : b), axes[0]);

/** The fewest axes that reach the same elements, outermost first. `distance` says how far apart an axis's elements lie. */
export function mergeAxes(shape: Shape, operands: readonly Shape[], distance: (axis: Axis) => number): Axis[] {
  const axes = shape.flatMap((size, axis) => (size === 1 ? [] : { size, strides: operands.map((it) => it[axis]) }));
  const merged: Axis[] = [];
  for (const inner of axes.sort((a, b) => distance(b) - distance(a))) {
    const outer = merged.at(-1);
    if (outer?.strides.every((stride, at) => stride === inner.size * inner.strides[at]))
      merged[merged.length - 1] = { size: outer.size * inner.size, strides: inner.strides };
    else merged.push(inner);
  }
  return merged;
}

/** An axis of one element, for so many operands. */
export const unitAxis = (operands: number): Axis => ({ size: 1, strides: new Array<number>(operands).fill(0) });

/** The axis to tile beside `first`: the innermost of the rest, unless those two are too small. */
export function partnerOf(first: Axis, axes: readonly Axis[]): Axis {
  const rest = axes.filter((it) => it !== first);
  const next = rest.at(-1);
  if (!next) return unitAxis(first.strides.length);
  return first.size * next.size < LEAST_TILE ? (longest(rest) as Axis) : next;
}

export function tilingOf(axes: readonly Axis[], line: Axis, across: Axis, shape: TileShape): Tiling {
  return { ...shape, line, across, leading: axes.filter((it) => it !== line && it !== across) };
}

/** A number for each of eight axes, of which the last two are the one across and the line. */
export const onEightAxes = (list: readonly number[], filler: number): number[] => [
  ...new Array<number>(8 - list.length).fill(filler),
  ...list,
];

/** The tiles that each line is cut into. */
export const chunksOf = ({ line, length }: Tiling): number => Math.max(Math.ceil(line.size / length), 1);

function tileCounts(tiling: Tiling): number[] {
  const { leading, across, breadth } = tiling;
  return [...leading.map(({ size }) => size), Math.ceil(across.size / breadth), chunksOf(tiling)];
}

export const tilesIn = (tiling: Tiling): number => product(tileCounts(tiling));

export function stridesOf({ leading, across, line }: Tiling, operand: number): number[] {
  const strides = [...leading, across, line].map((axis) => axis.strides[operand]);
  return onEightAxes(strides, 0);
}

/** The struct of `tiling.cl`. */
export function tilingArgument(tiling: Tiling): Argument {
  const { line, across, length, breadth, lanes, isAcross } = tiling;
  const counts = onEightAxes(tileCounts(tiling), 1);
  const sizes = { lineSize: line.size, acrossSize: across.size, length, breadth };
  return { counts, ...sizes, laneBits: Math.log2(lanes), isAcross: Number(isAcross) };
}

/**
 * For a kernel that visits each element once, in groups of so many items that take a `run` of elements each. `arrays` are
 * the operands that it reads.
 */
export function tileEach(
  axes: readonly Axis[],
  operands: number,
  arrays: readonly number[],
  group: number,
  run: number,
): Tiling {
  const inner = axes.at(-1) ?? unitAxis(operands);
  // An array that is transposed against the result is read in small squares.
  const isTurned = ({ strides }: Axis): boolean =>
    arrays.some((at) => strides[at] !== 0 && Math.abs(strides[at]) < Math.abs(inner.strides[at]));
  const turned = axes.findLast((it) => isTurned(it) && it.size * inner.size >= LEAST_SQUARE);
  const other = turned ?? partnerOf(inner, axes);
  if (group === 1) {
    const isShort = inner.size < Math.min(CPU_VECTOR, other.size);
    const [line, across] = isShort ? [other, inner] : [inner, other];
    const length = Math.min(
      line.size,
      turned || isShort ? Math.max(TRANSPOSED_RUN.cpu, Math.floor(run / across.size)) : run,
    );
    return tilingOf(axes, line, across, { length, breadth: Math.floor(run / length), lanes: 1, isAcross: false });
  }
  const wanted = turned ? TRANSPOSED_RUN.gpu : inner.size >= 4 * group ? group : COALESCED;
  const lanes = clamp(Math.min(wanted, powerAbove(inner.size)), group / powerAbove(other.size), group);
  const sides = group / lanes;
  const along = tilingOf(axes, inner, other, { length: lanes * run, breadth: sides, lanes, isAcross: false });
  if (axes.length <= 1) return along;
  const down = tilingOf(axes, other, inner, { length: sides * run, breadth: lanes, lanes: sides, isAcross: true });
  const [first, second] = turned ? [along, down] : [down, along];
  return tilesIn(first) <= MOST_WASTE * tilesIn(second) ? first : second;
}
