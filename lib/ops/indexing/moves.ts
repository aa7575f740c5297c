// Gathers and scatters along one axis of any view.

import { Layout, type Shape } from '../../compute/arrays/layout.js';
import { toElement } from '../../expressions/convert.js';
import type { Tensor } from '../core/capture.js';
import { CPU_TILE } from '../core/limits.js';
import { arraysOf, axesOf, domainOf, evaluatorArguments } from '../elementwise/domain.js';
import { evaluatingProgram, writeEvaluator } from '../elementwise/evaluator.js';
import { formula, onBehalfOf, parse, typed, type Formula } from '../elementwise/formula.js';
import tilingSource from '../elementwise/tiling.cl';
import { stridesOf, tileEach, tilesIn, tilingArgument } from '../elementwise/tiling.js';
import { asBits } from '../map/copy.js';
import { GPU_RUN } from '../map/evaluate.js';
import source from './moves.cl';

/** The shape of `x[at]`. */
export const takenShape = (shape: Shape, axis: number, indices: Shape): Shape => shape.toSpliced(axis, 1, ...indices);

export function stretched(x: Tensor, shape: Shape, strides: Shape = x.layout.stridesIn(shape)): Tensor {
  return x.viewed(new Layout(shape, x.element.bytes, x.layout.offset, strides));
}

/** Index 0 of the axis, stretched to the shape of `x[at]`. */
function firstOfAxis(x: Tensor, axis: number, at: Tensor): Tensor {
  const strides = takenShape(
    x.layout.strides,
    axis,
    at.shape.map(() => 0),
  );
  return stretched(x, takenShape(x.shape, axis, at.shape), strides);
}

/** `at`, with the axes that broadcast it to the shape of `x[at]`. */
const aligned = (x: Tensor, axis: number, at: Tensor): Tensor =>
  at.reshaped(
    takenShape(
      x.shape.map(() => 1),
      axis,
      at.shape,
    ),
  );

/** The indices on an axis of `n`, counted from its start. One that is out of range reads past a table, which is a fault, and gives 0. */
export function checkedKeys(caller: string, at: Tensor, n: number, others = {}): Formula {
  const key = at.element.scalar.startsWith('u') ? 'at' : 'at < 0 ? at + n : at';
  const inputs = { ...others, at, n, one: stretched(at, [1], [1]) };
  return onBehalfOf(caller, formula(`let key = ${key}; key >= 0 && key < n ? (long)key : (long)one[1] & 0`, inputs));
}

/** `keys` has an input `value` too. Both that and `out` are bits, in the shape of `x[at]`. */
function move(keys: Formula, out: Tensor, keyStride: number, isGather: boolean, mostAtOnce?: number): void {
  const { graph, element, layout } = out;
  if (out.length === 0) return;
  // Some drivers get the sign of a widened int wrong, so a scatter tests its key as an int.
  const Key = isGather ? 'long' : 'int';
  const evaluator = typed(graph, 'move', keys, (expression, compiler) => {
    const values = parse(keys, compiler, { name: 'value', text: 'value' });
    const [value_at, key_at] = (
      [
        [values, element.scalar],
        [expression, Key],
      ] as const
    ).map(([it, scalar]) =>
      it.type({ type: scalar, isStored: true }, (context, value) => toElement(context, value, { scalar })),
    );
    return writeEvaluator(compiler, keys.inputs, { value_at, key_at });
  });
  const domain = domainOf(graph, evaluator, keys, ['the places', out.shape]);
  const { isGpu, group } = graph.traits;
  const RUN = isGpu ? GPU_RUN.strided : CPU_TILE;
  const constants = { RUN, IS_GATHER: isGather };
  const program = evaluatingProgram(graph, evaluator, {
    files: [tilingSource, source],
    types: { Key },
    constants,
    isFlat: false,
    stored: element,
  });
  // The axes are in the order of the array that is not indexed.
  const axes = axesOf(domain, layout.strides, isGather ? undefined : []);
  const tiling = tileEach(axes, evaluator.operands.length + 1, arraysOf(evaluator), group, RUN);
  const args = { tiling: tilingArgument(tiling), out, outStrides: stridesOf(tiling, 0), keyStride };
  graph.launch(program, 'move_by_key', tilesIn(tiling), { ...args, ...evaluatorArguments(domain, tiling) }, mostAtOnce);
}

/** `x[at]` along an axis, which is not empty unless `at` is. `caller` is what a fault's message names. */
export function gather(x: Tensor, axis: number, at: Tensor, caller: string): Tensor {
  const value = firstOfAxis(asBits(x), axis, at);
  const out = x.graph.empty(x.element, value.shape);
  move(checkedKeys(caller, aligned(x, axis, at), x.shape[axis], { value }), asBits(out), x.layout.strides[axis], true);
  return out;
}

/** Leaves `x[keys]` in `out`. Each has one axis, and the keys are known to be within that of `x`. */
export function gatherWithin(x: Tensor, keys: Tensor, out: Tensor): void {
  move(formula('key', { value: firstOfAxis(asBits(x), 0, keys), key: keys }), asBits(out), x.layout.strides[0], true);
}

/** `x[at] = values` along an axis, where equal indices have equal values. Neither overlaps `x`. */
export function scatterAlike(x: Tensor, axis: number, at: Tensor, values: Tensor, caller: string): void {
  const out = firstOfAxis(asBits(x), axis, at);
  const value = stretched(asBits(values), out.shape);
  move(checkedKeys(caller, aligned(x, axis, at), x.shape[axis], { value }), out, x.layout.strides[axis], false);
}

/**
 * `x[keys] = values` along an axis. A key is within the axis, or else is negative and stores nothing. `values` is broadcast,
 * and does not overlap `x`. No two keys are equal, unless it is a CPU's scatter `inOrder`, of one axis.
 */
export function scatter(x: Tensor, axis: number, keys: Tensor, values: Tensor, inOrder = false): void {
  const out = firstOfAxis(asBits(x), axis, keys);
  const pairs = formula('key', { value: stretched(asBits(values), out.shape), key: aligned(x, axis, keys) });
  move(pairs, out, x.layout.strides[axis], false, inOrder ? 1 : undefined);
}
