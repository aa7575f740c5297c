// Types an expression for a result, and launches the kernel that stores its values.

import { elementFor, type Element } from '../../compute/arrays/elements.js';
import { current } from '../../errors/errors.js';
import { toElement } from '../../expressions/convert.js';
import { naturalType } from '../../expressions/result-type.js';
import type { Expression } from '../../expressions/typing.js';
import { Windows, type Window } from '../../expressions/windows.js';
import { Tensor, type Capture } from '../core/capture.js';
import { CPU_TILE } from '../core/limits.js';
import { arraysOf, axesOf, evaluatorArguments, isFlat, type Domain } from '../elementwise/domain.js';
import { evaluatingProgram, writeEvaluator, type Evaluator } from '../elementwise/evaluator.js';
import { typed, type Formula } from '../elementwise/formula.js';
import tilingSource from '../elementwise/tiling.cl';
import { stridesOf, tileEach, tilesIn, tilingArgument } from '../elementwise/tiling.js';
import source from './map.cl';

/** The elements that each item of a GPU's group takes. Finding a strided tile takes longer, so it has more. */
export const GPU_RUN = { flat: 4, strided: 8 };
/** With more arrays, one element has enough loads in flight, and several would spill the registers of Intel's GPUs. */
const MOST_ARRAYS_IN_A_RUN = 16;

function inputType(expression: Expression): Element {
  const hasArray = expression.inputs.some(({ form }) => form === 'array');
  if (!hasArray)
    throw new TypeError(`${current.call}: no input is an array, so the options must give a type, such as Float32Array`);
  const { value, element } = naturalType(expression, true);
  if (element) return elementFor(element);
  const [what, example] = {
    integer: ['values', 'Int32Array'],
    float: ['fractions', 'Float32Array'],
    complex: ['complex numbers', `cl.complex${value.flow.arrays.some((it) => it.scalar === 'double') ? 128 : 64}`],
  }[value.sort];
  throw new TypeError(
    `${current.call}: no input's type holds the expression's ${what}; give a type, such as { type: ${example} }`,
  );
}

export function typeMap(
  graph: Capture,
  formula: Formula,
  chosen: Element | undefined,
  seeksWindows: boolean,
): { evaluator: Evaluator; result: Element; windows: readonly Window[] } {
  const takesLanes = !graph.owner.traits.isGpu;
  return typed(graph, `map ${chosen?.name} ${seeksWindows}`, formula, (expression, compiler) => {
    const { inputs } = formula;
    const result = chosen ?? inputType(expression);
    const finder = seeksWindows ? new Windows(inputs.length) : undefined;
    const goal = { type: result.scalar, isStored: true };
    const values = expression.type(goal, (context, value) => toElement(context, value, result), finder);
    const windows = finder?.found ?? [];
    const described = [...inputs, ...windows.map(({ tableAt }) => inputs[tableAt])];
    return { evaluator: writeEvaluator(compiler, described, { value_at: values }, { takesLanes }), result, windows };
  });
}

/** Stores a domain's values in `out`, which has its shape. */
export function evaluateInto(domain: Domain, out: Tensor): void {
  const { graph, evaluator } = domain;
  const flat = isFlat(domain) && out.layout.isContiguous;
  const axes = axesOf(domain, out.layout.strides);
  if (out.length === 0) return;
  const { isGpu, group } = graph.traits;
  const gpuRun = evaluator.operands.length > MOST_ARRAYS_IN_A_RUN ? 1 : GPU_RUN[flat ? 'flat' : 'strided'];
  const RUN = isGpu ? gpuRun : CPU_TILE;
  const files = [tilingSource, source];
  const tiling = tileEach(axes, evaluator.operands.length + 1, arraysOf(evaluator), group, RUN);
  // A CPU's compiler can then check a subscript once for a whole line, if that is the same all along it.
  const knowsSteps = !isGpu && !flat && evaluator.tables.length > 0;
  const LINE_STEPS = tiling.line.strides.map((it) => (it === 0 || it === 1 ? it : -1)).join();
  const constants = { RUN, ...(knowsSteps && { LINE_STEPS }) };
  const program = evaluatingProgram(graph, evaluator, { files, isFlat: flat, stored: out.element, constants });
  graph.launch(program, 'map', tilesIn(tiling), {
    tiling: tilingArgument(tiling),
    out,
    outStrides: stridesOf(tiling, 0),
    ...evaluatorArguments(domain, flat ? undefined : tiling),
  });
}
