import { elementFor } from '../../compute/arrays/elements.js';
import { Layout, type Shape } from '../../compute/arrays/layout.js';
import { toElement } from '../../expressions/convert.js';
import type { Tensor } from '../core/capture.js';
import { CPU_TILE } from '../core/cpu-limits.js';
import { arraysOf, axesOf, domainOf, evaluatorArguments } from '../elementwise/domain.js';
import { evaluatingProgram, writeEvaluator } from '../elementwise/evaluator.js';
import { formula, parse, typed } from '../elementwise/formula.js';
import tilingSource from '../elementwise/tiling.cl';
import { stridesOf, tileEach, tilesIn, tilingArgument } from '../elementwise/tiling.js';
import { asBits } from '../map/copy.js';
import { GPU_RUN } from '../map/evaluate.js';
import source from './scatter.cl';
import { takenShape } from './take.js';

export const INDEX = elementFor({ scalar: 'int' });

/**
 * `x[keys] = values` along an axis. A key is an int within the axis, which no other key equals, or else is negative, and
 * then stores nothing. `keys` is contiguous, and `values` is broadcast and does not overlap `x`.
 */
export function scatter(x: Tensor, axis: number, keys: Tensor, values: Tensor): void {
  const { graph, layout } = x;
  const shape = takenShape(x.shape, axis, keys.shape);
  if (shape.includes(0)) return;
  const out = asBits(x);
  const spread = (sizes: Shape): Shape =>
    takenShape(
      sizes,
      axis,
      keys.shape.map(() => 0),
    );
  const ones = x.shape.map(() => 1);
  const pairs = formula('value', {
    value: asBits(values).viewed(
      new Layout(shape, layout.elementBytes, values.layout.offset, values.layout.stridesIn(shape)),
    ),
    key: keys.reshaped(takenShape(ones, axis, keys.shape)),
  });
  const evaluator = typed(graph, 'scatter', pairs, (expression, compiler) => {
    const key = parse(pairs, compiler, { name: 'key', text: 'key' });
    const [value_at, key_at] = (
      [
        [expression, out.element],
        [key, INDEX],
      ] as const
    ).map(([it, type]) =>
      it.type({ type: type.scalar, isStored: true }, (context, value) => toElement(context, value, type)),
    );
    return writeEvaluator(compiler, pairs.inputs, { value_at, key_at });
  });
  const domain = domainOf(graph, evaluator, pairs, ['the places', shape]);
  const { isGpu, group } = graph.traits;
  const files = [tilingSource, source];
  const program = evaluatingProgram(graph, evaluator, { files, isFlat: false, stored: out.element });
  const axes = axesOf(domain, spread(layout.strides), []);
  const run = isGpu ? GPU_RUN.strided : CPU_TILE;
  const tiling = tileEach(axes, evaluator.operands.length + 1, arraysOf(evaluator), group, run);
  graph.launch(program, 'scatter', tilesIn(tiling), {
    tiling: tilingArgument(tiling),
    out,
    outStrides: stridesOf(tiling, 0),
    keyStride: layout.strides[axis],
    ...evaluatorArguments(domain, tiling),
  });
}
