// A reduction by key. A GPU makes sums exactly, by atomic additions, and a CPU has privatised histograms. Where those do not
// suit the operator or would take too much memory, it is a sort and a segmented reduction.
// Which values meet in which order never depends on timing, unless the order cannot matter, so a sum of floats is the same
// on every run.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { elementFor, type Element } from '../../compute/arrays/elements.js';
import { product, rowMajor, type Shape } from '../../compute/arrays/layout.js';
import { checkSameShape, checkShape } from '../../compute/arrays/shapes.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { outOfRange, text } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { typeReduction } from '../../expressions/accumulators.js';
import { cast } from '../../expressions/code.js';
import { heldAs, isIntegerScalar, partOf } from '../../expressions/element-types.js';
import type { Operator } from '../../expressions/reduce-operator.js';
import { checkedIndex } from '../../expressions/subscripts.js';
import { scratchBudget, type Capture, type Tensor } from '../core/capture.js';
import { CPU_TILE } from '../core/limits.js';
import { BITS, type ProgramOptions } from '../core/program.js';
import { run } from '../core/run.js';
import { arraysOf, axesOf, domainOf, evaluatorArguments, type Domain } from '../elementwise/domain.js';
import { evaluatingProgram, writeEvaluator } from '../elementwise/evaluator.js';
import { operatorKey, parse, typed, type Asked, type Formula } from '../elementwise/formula.js';
import tilingSource from '../elementwise/tiling.cl';
import {
  clamp,
  powerAbove,
  stridesOf,
  tileEach,
  tilesIn,
  tilingArgument,
  type Axis,
  type Tiling,
} from '../elementwise/tiling.js';
import { deliver } from '../map/copy.js';
import { GPU_RUN } from '../map/evaluate.js';
import partials from '../reduce/partials.cl';
import { combinePartials, reduceNothing, type Reducer } from '../reduce/passes.js';
import { FRACTION_BITS, sortRows } from '../sort/sort.js';
import clearTable from './clear-table.cl';
import exactSource from './exact-gpu.cl';
import pairsSource from './pairs.cl';
import cpuTables from './tables-cpu.cl';

export interface GroupByOptions {
  /** The expression for each value's key. */
  readonly by: string;
  /** The result's shape, whose length is the number of keys. */
  readonly groups: Shape;
  readonly shape?: Asked | undefined;
  readonly type?: Element | undefined;
  readonly out?: Tensor | undefined;
  /** Each value counts as 1, and its expression only gives the shape. */
  readonly isCount?: boolean;
}

const KEY = elementFor({ scalar: 'uint' });
const MOST_KEYS = 2 ** 31;
/** A CPU's tables of this many bytes in all are always worth their clearing. */
const LEAST_TABLE_BYTES = 2 ** 19;
/** A CPU has at most this many tables for each compute unit, and a GPU so many groups. */
const PER_UNIT = { cpu: 32, gpu: 6 };
/** The digits of an exact sum of fewer than 2^31 floats. A sum of integers has two. */
const EXACT_DIGITS: Readonly<Record<string, number>> = { float: 10, double: 67 };
/** The pairs that an item folds. */
const FOLD = { cpu: 32, gpu: 8 };
/** Tables, or pairs and the sort's spare ones, take at most so many times the arrays' memory. */
const SHARE = 2;

type Method = (reducer: Reducer, accumulator: Element, axes: readonly Axis[], out: Tensor) => void;

function typeGroups(graph: Capture, op: Operator, formula: Formula, options: GroupByOptions, addsDoubles: boolean) {
  const { by, type, out, isCount } = options;
  const wanted = { type, out: out?.element, isNewArray: true, addsDoubles };
  const purpose = `groups ${operatorKey(op)} ${type?.name} ${wanted.out?.name} ${addsDoubles} ${isCount} ${JSON.stringify(by)}`;
  return typed(graph, purpose, formula, (expression, compiler) => {
    const own = typeReduction(op, expression, wanted, compiler);
    const ones = isCount && typeReduction(op, parse(formula, compiler, { name: 'count', text: '1' }), wanted, compiler);
    const { accumulator, values, combine, identity, finish, result } = ones || own;
    const { named, tables } = own.values;
    const keys = parse(formula, compiler, { name: 'option by', text: by }).type(
      { type: 'long', isStored: true },
      (context, key) => cast(checkedIndex(context, key, 'keys', 'gave a key that is out of range'), 'uint'),
    );
    const parts = { value_at: { ...values, named, tables }, key_at: keys, combine, identity, finish };
    const evaluator = writeEvaluator(compiler, formula.inputs, parts, { accumulator: accumulator.scalar });
    return { evaluator, accumulator: elementFor({ scalar: heldAs(accumulator.scalar) }), result: elementFor(result) };
  });
}

function reducerOf(domain: Domain, accumulator: Element, stored: Element, method: ProgramOptions): Reducer {
  const program = evaluatingProgram(domain.graph, domain.evaluator, {
    files: [tilingSource, partials, clearTable, ...method.files],
    types: { Accumulator: accumulator.scalar, ...method.types },
    constants: { ...method.constants, RUN: runOf(domain.graph) },
    isFlat: false,
    stored,
  });
  return { domain, program, isFlat: false, accumulatorBytes: accumulator.bytes };
}

const runOf = ({ traits }: Capture): number => (traits.isGpu ? GPU_RUN.strided : 2 * CPU_TILE);

function tilesOf({ graph, evaluator }: Domain, axes: readonly Axis[]): Tiling {
  return tileEach(axes, evaluator.operands.length + 1, arraysOf(evaluator), graph.traits.group, runOf(graph));
}

function newTables({ domain, program }: Reducer, accumulator: Element, tiling: Tiling, length: number): Tensor {
  const { graph } = domain;
  const table = graph.empty(accumulator, [length]);
  const groups = Math.ceil(length / (graph.traits.group * runOf(graph)));
  graph.launch(program, 'clear_table', groups, { length, table, ...evaluatorArguments(domain, tiling) });
  return table;
}

const inTables: Method = (reducer, accumulator, axes, out) => {
  const { domain, program } = reducer;
  const { graph, given, shape } = domain;
  const keyCount = out.length;
  const tiling = tilesOf(domain, axes);
  const tiles = tilesIn(tiling);
  const worthwhile = Math.max((product(shape) * accumulator.bytes) / 4, LEAST_TABLE_BYTES);
  const affordable = Math.min(worthwhile, scratchBudget(given, 1 / 16)) / (keyCount * accumulator.bytes);
  const tableCount = clamp(Math.floor(affordable), 1, Math.min(tiles, PER_UNIT.cpu * graph.traits.computeUnits));
  const tables = newTables(reducer, accumulator, tiling, tableCount * keyCount);
  const args = evaluatorArguments(domain, tiling);
  const common = { tiling: tilingArgument(tiling), keyCount, tables, ...args };
  for (let firstTile = 0; firstTile < tiles; firstTile += tableCount)
    graph.launch(program, 'tabulate', Math.min(tableCount, tiles - firstTile), { firstTile, ...common });
  combinePartials(reducer, args, tables, tableCount, out);
};

/** The words of one key in `exact-gpu.cl`. */
const exactWords = ({ scalar }: Element): number => (EXACT_DIGITS[scalar] ?? 0) + 2;

const exactly: Method = ({ domain, program }, accumulator, axes, out) => {
  const { graph } = domain;
  const { group, computeUnits } = graph.traits;
  const keyCount = out.length;
  const tiling = tilesOf(domain, axes);
  const tiles = tilesIn(tiling);
  const groups = Math.min(tiles, Math.max(PER_UNIT.gpu * computeUnits, Math.ceil(tiles / 1024)));
  const words = graph.empty(KEY, [exactWords(accumulator) * keyCount]);
  const common = { keyCount, words, ...evaluatorArguments(domain, tiling) };
  const sizes = { tiling: tilingArgument(tiling), tiles, groups, wordCount: words.length };
  graph.zero(words);
  graph.launch(program, 'tabulate', groups, { ...sizes, ...common });
  graph.launch(program, 'finish_sums', Math.ceil(keyCount / group), { out, ...common });
};

/** Calls `visit` with parts of at most `most` elements, and with how far each part's operands are from the first's. */
function eachSlab(
  axes: readonly Axis[],
  shifts: number[],
  most: number,
  visit: (axes: readonly Axis[], shifts: number[]) => void,
): void {
  const [outer, ...inner] = axes;
  const innerCount = product(inner.map(({ size }) => size));
  if (axes.length === 0 || outer.size * innerCount <= most) return visit(axes, shifts);
  const step = Math.ceil(outer.size / Math.ceil(outer.size / Math.max(Math.floor(most / innerCount), 1)));
  for (let first = 0; first < outer.size; first += step) {
    const size = Math.min(step, outer.size - first);
    const moved = shifts.map((it, at) => it + first * outer.strides[at]);
    eachSlab(size > 1 ? [{ ...outer, size }, ...inner] : inner, moved, most, visit);
  }
}

const bySorting: Method = (reducer, accumulator, axes, out) => {
  const { domain, program } = reducer;
  const { graph, evaluator, given } = domain;
  const { isGpu, group } = graph.traits;
  const keyCount = out.length;
  const table = newTables(reducer, accumulator, tilesOf(domain, axes), keyCount);
  const anyArgs = evaluatorArguments(domain, tilesOf(domain, axes));

  const fold = (keys: Tensor, values: Tensor): void => {
    const items = Math.ceil(keys.length / FOLD[isGpu ? 'gpu' : 'cpu']);
    const next = { nextKeys: graph.empty(KEY, [items]), nextValues: graph.empty(accumulator, [items]) };
    graph.launch(program, 'fold', Math.ceil(items / group), {
      length: keys.length,
      keys,
      values,
      ...next,
      table,
      ...anyArgs,
    });
    if (items > 1) fold(next.nextKeys, next.nextValues);
  };
  const most = Math.floor(scratchBudget([...given, out], SHARE) / (2 * (KEY.bytes + accumulator.bytes)));
  eachSlab(
    axes,
    new Array<number>(evaluator.operands.length + 1).fill(0),
    Math.min(most, MOST_KEYS),
    (slab, shifts) => {
      const count = product(slab.map(({ size }) => size));
      const pairs = { keys: graph.empty(KEY, [count]), values: graph.empty(accumulator, [count]) };
      const tiling = tilesOf(domain, slab);
      const args = {
        tiling: tilingArgument(tiling),
        outStrides: stridesOf(tiling, 0),
        ...evaluatorArguments(domain, tiling, shifts),
      };
      graph.launch(program, 'write_pairs', tilesIn(tiling), { ...pairs, ...args });
      const { keys, values } = sortRows(pairs, { isInPlace: true, bytes: Math.ceil(Math.log2(keyCount) / 8) });
      fold(keys, values as Tensor);
    },
  );
  combinePartials(reducer, anyArgs, table, 1, out);
};

function methodFor(domain: Domain, op: Operator, accumulator: Element, keyCount: number): [Method, ProgramOptions] {
  const { isGpu, localBytes } = domain.graph.traits;
  const { scalar, bytes } = accumulator;
  const isInteger = isIntegerScalar(scalar);
  // A CPU's table takes thousands of floats in a row, which only doubles keep exact enough.
  if (!isGpu && (isInteger || op === 'min' || op === 'max' || partOf(scalar) === 'double'))
    return [inTables, { files: [cpuTables] }];
  const words = exactWords(accumulator) * keyCount;
  const hasRoom = words <= MOST_KEYS && 4 * words <= scratchBudget(domain.given, SHARE) + bytes * keyCount;
  const canBeExact = isInteger || (scalar in EXACT_DIGITS && product(domain.shape) < 2 ** 31);
  if (!(isGpu && op === 'sum' && canBeExact && hasRoom))
    return [bySorting, { files: [pairsSource], constants: { FOLD: FOLD[isGpu ? 'gpu' : 'cpu'] } }];
  const constants = {
    // A slot has two words, and a driver keeps some local memory.
    SLOTS: powerAbove(localBytes / 8) / 2,
    DIGITS: EXACT_DIGITS[scalar] ?? 2,
    FRACTION_BITS: isInteger ? 0 : FRACTION_BITS[bytes],
  };
  return [exactly, { files: [exactSource], types: { Bits: BITS[bytes] }, constants }];
}

export function groupBy(graph: Capture, op: Operator, formula: Formula, options: GroupByOptions): Tensor {
  const { groups, shape, out } = options;
  const { isGpu, widest } = graph.traits;
  const keyCount = product(groups);
  const addsDoubles = !isGpu && op === 'sum' && widest === 'double';
  const { evaluator, accumulator, result } = typeGroups(graph, op, formula, options, addsDoubles);
  const domain = { ...domainOf(graph, evaluator, formula, shape), keyCount };
  const count = product(domain.shape);
  if (keyCount > MOST_KEYS || (keyCount === 0 && count > 0))
    throw outOfRange('length', `from 1 to ${MOST_KEYS}`, keyCount);
  const [method, specialised] = methodFor(domain, op, accumulator, keyCount);
  const reducer = reducerOf(domain, accumulator, result, specialised);
  const axes = axesOf(domain, rowMajor(domain.shape));
  return deliver(domain, result, groups, out, (into) =>
    count === 0 ? reduceNothing(reducer, into) : method(reducer, accumulator, axes, into),
  );
}

/** Checks the options `by` and `length`. */
export function checkKeys(by: unknown, length: unknown, out?: ArrayData): Pick<GroupByOptions, 'by' | 'groups'> {
  if (length === undefined && !out)
    throw new TypeError(`${current.call}: by needs a length, which is the number of keys`);
  const groups = length === undefined && out ? out.shape : checkShape(length, 'length');
  if (out) checkSameShape('out', out.shape, 'length', groups);
  return { by: text(by, 'by', Infinity), groups };
}

export function groupByCall(
  stream: OpenStream,
  op: Operator,
  formula: Formula,
  { by, groups, shape, type, out }: Omit<GroupByOptions, 'out'> & { out: ArrayData | undefined },
): ArrayData {
  const key = `groups ${operatorKey(op)} ${type?.name} ${groups.join()} ${shape?.[1].join()} ${by}\0${formula.key}`;
  return run(stream, { key, inputs: formula.given, out }, (graph, given, out) =>
    groupBy(graph, op, { ...formula, given }, { by, groups, shape, type, out }),
  )[0];
}
