// `put`. Of the indices that are equal only the last stores, so the result never depends on timing. With an operator, it
// stores the total that a reduction by key has found for them all.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { INDEX, elementFor } from '../../compute/arrays/elements.js';
import { broadcast, isSameShape, product, type Shape } from '../../compute/arrays/layout.js';
import { misfit } from '../../compute/arrays/shapes.js';
import type { PutOptions } from '../../compute/operations/everyday-types.js';
import { oneOf, options, outOfRange } from '../../errors/check.js';
import { checkOrdered } from '../../expressions/accumulators.js';
import type { Tensor } from '../core/capture.js';
import { CPU_TILE } from '../core/limits.js';
import { program } from '../core/program.js';
import { run } from '../core/run.js';
import { withOperand } from '../create/scalar.js';
import { formula } from '../elementwise/formula.js';
import { groupBy } from '../group-by/group-by.js';
import { copyOf } from '../map/copy.js';
import { GPU_RUN } from '../map/evaluate.js';
import { map } from '../map/map.js';
import { checkIndices } from '../reduce/methods.js';
import source from './last.cl';
import { checkedKeys, gather, scatter, scatterAlike, stretched, takenShape } from './moves.js';
import { checkIndexing } from './take.js';

/** A total that no value has reached leaves the element as it is, even if that is -0. */
const COMBINED = { sum: 'total == 0 ? x : x + total', min: 'min(x, total)', max: 'max(x, total)' };
type Op = keyof typeof COMBINED;
const MOST_TOTALS = 2 ** 31;
/** To clear an element by itself takes about as long as to fill this many. */
const FILLED_PER_CLEARED = 16;

/** The values for these keys in a shape of the same length, by way of a copy if need be. */
function valuesIn(shape: Shape, values: Tensor, x: Tensor, axis: number, keys: Tensor): Tensor {
  const all = stretched(values, takenShape(x.shape, axis, keys.shape));
  return (all.layout.reshape(shape) ? all : copyOf(all)).reshaped(shape);
}

/** The keys, with -1 for each that occurs again later. `places` gets the place at which each occurs last. */
function lastOfEach(keys: Tensor, n: number, places: Tensor | null): Tensor {
  const { graph, length } = keys;
  const { isGpu, group } = graph.traits;
  const TILE = isGpu ? GPU_RUN.flat * group : CPU_TILE;
  const finder = program(graph, { files: [source], constants: { TILE } });
  const tiles = Math.ceil(length / TILE);
  const args = { length, keys, last: graph.empty(INDEX, [n]) };
  const kept = graph.empty(INDEX, keys.shape);
  if (n <= FILLED_PER_CLEARED * length) graph.zero(args.last);
  else graph.launch(finder, 'clear_last', tiles, args);
  graph.launch(finder, 'find_last', tiles, args);
  graph.launch(finder, 'read_last', tiles, { ...args, places, kept });
  return kept;
}

/** The totals of the values by `keys`, in the shape of `x` with `count` along its axis. */
function totalsOf(op: Op, x: Tensor, axis: number, keys: Tensor, count: number, given: Tensor): Tensor {
  const { graph, element } = given;
  const [outer, inner] = [x.shape.slice(0, axis), x.shape.slice(axis + 1)].map(product);
  const totals = outer * count * inner;
  if (totals > MOST_TOTALS)
    throw outOfRange('the number of elements that op updates', `at most ${MOST_TOTALS}`, totals);
  const values = valuesIn([outer, keys.length, inner], given, x, axis, keys);
  return groupBy(graph, op, formula('values', { values, key: keys.reshaped([keys.length, 1]), count, inner }), {
    by: outer * inner === 1 ? 'key' : '(i0 * count + key) * inner + i2',
    groups: x.shape.with(axis, count),
    type: element.scalar === 'half' ? elementFor({ scalar: 'float' }) : undefined,
  });
}

function replace(x: Tensor, axis: number, keys: Tensor, values: Tensor): void {
  const n = x.shape[axis];
  if (x.graph.traits.isGpu || x.length > n) return scatter(x, axis, lastOfEach(keys, n, null), values);
  // One core stores single elements in order sooner than several can find the last of each.
  const flat = [keys.length];
  scatter(x.reshaped([n]), 0, keys.reshaped(flat), valuesIn(flat, values, x, axis, keys), true);
}

function put(x: Tensor, at: Tensor, values: Tensor, axis: number, op: Op | undefined): void {
  const { graph, element } = x;
  const n = x.shape[axis];
  if (x.length === 0 || at.length === 0) return;
  const apart = (it: Tensor): Tensor => (it.overlaps(x) ? copyOf(it) : it);
  const strides = values.layout.stridesIn(takenShape(x.shape, axis, at.shape));
  const areAlike = at.shape.every((_, own) => strides[axis + own] === 0);
  if (!op && areAlike) return scatterAlike(x, axis, apart(at), apart(values), 'put');
  const keys = map(graph, checkedKeys('put', at, n), { type: INDEX });
  if (!op) return replace(x, axis, keys, apart(values));
  if (n <= keys.length) {
    const total = totalsOf(op, x, axis, keys, n, values);
    return void map(graph, formula(COMBINED[op], { x, total }), { out: x });
  }
  const places = graph.empty(INDEX, keys.shape);
  const kept = lastOfEach(keys, n, places).reshaped([keys.length]);
  const total = totalsOf(op, x, axis, places, keys.length, values);
  const old = gather(x, axis, keys.reshaped([keys.length]), 'put');
  scatter(x, axis, kept, map(graph, formula(COMBINED[op], { x: old, total }), { type: element }));
}

export function putCall(x: ArrayData, indices: unknown, given: unknown, settings: PutOptions = {}): ArrayData {
  const { axis: along = 0, op: named } = options(settings, 'the options', ['axis', 'op']);
  const op = named === undefined ? named : oneOf(named, 'op', Object.keys(COMBINED) as Op[]);
  if (op && op !== 'sum') checkOrdered(x.element.scalar);
  const { at, axis } = checkIndexing(x.writable('the array'), indices, along);
  checkIndices(Math.max(x.shape[axis], at.length));
  return withOperand(x, given, 'values', (values) => {
    const shape = takenShape(x.shape, axis, at.shape);
    const both = broadcast(shape, values.shape);
    if (!both || !isSameShape(both, shape)) throw misfit('values', values.shape, 'the places', shape);
    const call = { key: `put ${axis} ${op}`, inputs: [x, at, values], out: x } as const;
    return run(x.stream, call, (_, [it, where, what]) => put(it, where, what, axis, op))[0];
  });
}
