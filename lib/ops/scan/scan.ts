// A prefix scan by reduce-then-scan, so that no group waits for another. `scan.cl` has the two passes.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { elementFor, elementOf, type Element } from '../../compute/arrays/elements.js';
import { product } from '../../compute/arrays/layout.js';
import { checkAxis } from '../../compute/arrays/shapes.js';
import type { Traits } from '../../compute/device/traits.js';
import type { ScanOptions } from '../../compute/operations/types.js';
import { boolean, options } from '../../errors/check.js';
import { typeScan } from '../../expressions/accumulators.js';
import { heldAs, isIntegerScalar } from '../../expressions/element-types.js';
import type { Operator } from '../../expressions/reduce-operator.js';
import type { Tensor } from '../core/capture.js';
import { CPU_TILE } from '../core/limits.js';
import { run } from '../core/run.js';
import { domainOf, evaluatorArguments } from '../elementwise/domain.js';
import { evaluatingProgram, OWN_FAULT, writeEvaluator, type Evaluator } from '../elementwise/evaluator.js';
import { checkOperator, formula, operatorKey, typed } from '../elementwise/formula.js';
import { contiguous } from '../map/copy.js';
import groupScan from './group-scan.cl';
import cpuSource from './scan-cpu.cl';
import gpuSource from './scan-gpu.cl';
import linesSource from './scan-lines.cl';
import common from './scan.cl';

interface Settings {
  readonly op: Operator;
  readonly axis: number;
  readonly isExclusive: boolean;
  /** The result's. The default is that of the tensor. */
  readonly type?: Element;
  /** Whether the program asked for `type`, so that it may cut fractions. */
  readonly isChosen?: boolean;
  /** What an overflow of a sum of integers means. Without it, they wrap. */
  readonly overflow?: string | undefined;
  /** Set for the sums of tiles, which may wrap, but share the program of the scan that they belong to. */
  readonly isOfTiles?: boolean;
}

/** Contiguous rows of this length repay a group each. */
const LEAST_LONG_ROW = 256;
/** For other rows: the elements of a tile, and the tiles of a group. */
const LINES = { TILE: 32, TILES_PER_GROUP: 256 };
/** With more elements for each item, or more local memory, too few groups run at once on a GPU. */
const GPU_TILE = { run: 15, bytes: 16384 };

/** A tile whose elements, of so many bytes, take half of the local memory at most. Each item has an odd number. */
export function tileFor({ isGpu, group, localBytes }: Traits, bytes: number): number {
  if (!isGpu) return CPU_TILE;
  const run = Math.min(GPU_TILE.run, Math.floor(Math.min(localBytes / 2, GPU_TILE.bytes) / (group * bytes)));
  return group * Math.max(1, run - 1 + (run % 2));
}

/** `summed` is the type that each element becomes first. */
function typeScanOf(x: Tensor, summed: Element, { op, isChosen = true, overflow }: Settings): Evaluator {
  const elements = formula('x', { x });
  return typed(
    x.graph,
    `scan ${operatorKey(op)} ${summed.name} ${isChosen} ${overflow}`,
    elements,
    (expression, compiler) => {
      const { values, combine, identity } = typeScan(op, expression, summed, isChosen, compiler);
      const settings = { accumulator: summed.scalar, ownFault: overflow };
      return writeEvaluator(compiler, elements.inputs, { value_at: values, combine, identity }, settings);
    },
  );
}

/** A new tensor of running results. */
export function scan(given: Tensor, settings: Settings): Tensor {
  const { graph, shape, element } = given;
  const { axis, isExclusive, type = element, overflow, isOfTiles } = settings;
  const { isGpu } = graph.traits;
  const [outer, length, inner] = [shape.slice(0, axis), [shape[axis]], shape.slice(axis + 1)].map(product);
  const x = contiguous(given).reshaped([given.length]);
  // A sum that is checked is as wide as its elements, so that only a running sum itself must fit the result.
  const hasIntegers = overflow !== undefined && isIntegerScalar(element.scalar);
  const summed = hasIntegers && element.bytes > type.bytes ? elementFor({ scalar: element.scalar }) : type;
  const accumulator = summed.scalar === 'half' ? elementFor({ scalar: 'float' }) : summed;
  const evaluator = typeScanOf(x, summed, settings);
  const hasLongRows = inner === 1 && (outer === 1 || length >= LEAST_LONG_ROW);
  const sizes = hasLongRows ? { TILE: tileFor(graph.traits, accumulator.bytes) } : LINES;
  const program = evaluatingProgram(graph, evaluator, {
    files: [common, ...(!hasLongRows ? [linesSource] : isGpu ? [groupScan, gpuSource] : [cpuSource])],
    types: { Accumulator: accumulator.scalar, Addend: heldAs((hasIntegers ? element : summed).scalar) },
    constants: {
      ...sizes,
      IS_INEXACT: !isIntegerScalar(summed.scalar),
      CHECKS_OVERFLOW: !!overflow,
      OVERFLOW: OWN_FAULT,
    },
    isFlat: true,
    stored: type,
  });
  const out = graph.empty(type, shape);
  if (x.length === 0) return out;

  const tiles = Math.ceil(length / sizes.TILE);
  const tileCount = outer * tiles * inner;
  const groups = hasLongRows ? tileCount : Math.ceil(tileCount / LINES.TILES_PER_GROUP);
  const args = {
    rows: {
      length,
      tiles,
      isExclusive: Number(isExclusive),
      checkedLength: isOfTiles ? 0 : length - Number(isExclusive),
    },
    ...(!hasLongRows && { inner, tileCount }),
    ...evaluatorArguments(domainOf(graph, evaluator, formula('x', { x }))),
  };
  let carries: Tensor | null = null;
  if (tiles > 1) {
    const sums = graph.empty(accumulator, [outer, tiles, inner]);
    graph.launch(program, hasLongRows ? 'sum_tiles' : 'sum_line_tiles', groups, { sums, ...args });
    carries = scan(sums, { op: settings.op, axis: 1, isExclusive: true, overflow, isOfTiles: true });
  }
  graph.launch(program, hasLongRows ? 'scan' : 'scan_lines', groups, { carries, out, ...args });
  return out;
}

/** A sum of narrow integers would soon overflow. */
function typeOfSums(element: Element): Element {
  if (element.bytes >= 4 || !isIntegerScalar(element.scalar)) return element;
  return elementFor({ scalar: element.scalar.startsWith('u') ? 'uint' : 'int' });
}

/** The sums in a `Uint8ClampedArray` saturate, as its own elements do. */
function overflowOf(op: Operator, { name, scalar, bytes, isClamped }: Element): string | undefined {
  if (op !== 'sum' || !isIntegerScalar(scalar) || isClamped) return undefined;
  const wider = bytes < 8 ? 'BigInt64Array' : 'Float64Array';
  return `a running sum of scan overflowed its ${name}, so this result is not valid; give scan a type that holds it, such as { type: ${wider} }`;
}

export function scanCall(x: ArrayData, settings: ScanOptions = {}): ArrayData {
  const {
    op: given = 'sum',
    exclusive = false,
    type: named,
    axis: along = -1,
  } = options(settings, 'the options', ['op', 'exclusive', 'type', 'axis']);
  const op = checkOperator(given);
  const isExclusive = boolean(exclusive, 'exclusive');
  const isChosen = named !== undefined;
  const type = isChosen ? elementOf(named) : op === 'sum' ? typeOfSums(x.element) : x.element;
  const axis = checkAxis(along, x.shape);
  const key = `scan ${operatorKey(op)} ${type.name} ${isChosen} ${isExclusive} ${axis}`;
  return run(x.stream, { key, inputs: [x] }, (_, [it]) =>
    scan(it, { op, axis, isExclusive, type, isChosen, overflow: overflowOf(op, type) }),
  )[0];
}
