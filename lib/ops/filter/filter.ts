// Stream compaction. One kernel counts the kept elements of each tile, and once the counts have been scanned, another
// moves them. That is before their number is known here, since the inputs may change once the call has returned.

import { SCRATCH, type ArrayData } from '../../compute/arrays/array-data.js';
import { dataOf } from '../../compute/arrays/array.js';
import { elementFor, INDEX } from '../../compute/arrays/elements.js';
import { product, type Shape } from '../../compute/arrays/layout.js';
import { outOfRange } from '../../errors/check.js';
import { typeCondition } from '../../expressions/typing.js';
import type { Capture, Tensor } from '../core/capture.js';
import { domainOf, evaluatorArguments, isFlat, type Domain } from '../elementwise/domain.js';
import { evaluatingProgram, writeEvaluator, type Evaluator } from '../elementwise/evaluator.js';
import { checkInputs, formula, readFormula, typed, type Formula } from '../elementwise/formula.js';
import { asBits, contiguous } from '../map/copy.js';
import { evaluateInto } from '../map/evaluate.js';
import { start, type Started } from '../reduce/await-result.js';
import counting from '../scan/counting.cl';
import groupScan from '../scan/group-scan.cl';
import { scan, tileFor } from '../scan/scan.js';
import cpuSource from './filter-cpu.cl';
import gpuSource from './filter-gpu.cl';
import { makeRoomForFilter, PendingFilter } from './pending-filters.js';

export const typeTest = (graph: Pick<Capture, 'owner'>, test: Formula): Evaluator =>
  typed(graph, 'test', test, (expression, compiler) =>
    writeEvaluator(compiler, test.inputs, { value_at: typeCondition(expression) }),
  );

/** A test whose inputs need no strides: the given one, or else one that reads its results from a mask. */
function flatTest(graph: Capture, shape: Shape, test: Formula): Domain {
  const domain = domainOf(graph, typeTest(graph, test), test, ['the array', shape]);
  if (isFlat(domain)) return domain;
  const mask = graph.empty(elementFor({ scalar: 'uchar' }), shape);
  evaluateInto(domain, mask);
  return flatTest(graph, shape, formula('mask', { mask }));
}

/**
 * Room for every element, which begins with those that are kept, and running counts that end with their number. The
 * elements are those of `x`, or without it their indices.
 */
export function compact(graph: Capture, shape: Shape, test: Formula, x?: Tensor): [room: Tensor, ends: Tensor] {
  const element = x?.element ?? INDEX;
  const length = product(shape);
  const domain = flatTest(graph, shape, test);
  const TILE = tileFor(graph.traits, Uint32Array.BYTES_PER_ELEMENT);
  const files = graph.traits.isGpu ? [counting, groupScan, gpuSource] : [cpuSource];
  const stored = x ? asBits(x).element : INDEX;
  const program = evaluatingProgram(graph, domain.evaluator, {
    files,
    constants: { TILE, KEEPS_INDICES: !x },
    isFlat: true,
    stored,
  });
  const tiles = Math.ceil(length / TILE);
  const args = evaluatorArguments(domain);
  const counts = graph.empty(elementFor({ scalar: 'ulong' }), [tiles]);
  graph.launch(program, 'count_kept', tiles, { length, counts, ...args });
  const ends = scan(counts, { op: 'sum', axis: 0, isExclusive: false });
  const out = graph.empty(element, [length]);
  graph.launch(program, 'keep', tiles, { length, ends, in: x ? contiguous(x) : null, out, ...args });
  return [out, ends];
}

export async function filterCall(x: ArrayData, text: unknown, inputs: unknown = {}): Promise<ArrayData> {
  const { stream, layout, wrapper } = x;
  const others = { ...checkInputs(inputs, 'y') };
  if ('x' in others && dataOf(others.x) !== x)
    throw outOfRange('the name of each input', 'other than x, which is the element', 'x');
  const test = readFormula(stream.owner, text, { ...others, x: wrapper });
  makeRoomForFilter(stream.owner, layout.byteLength);
  const call = { key: `filter ${test.key}`, inputs: [x, ...test.given], leases: [undefined, SCRATCH] } as const;
  return keptOf(start(stream, call, (graph, [it, ...given]) => compact(graph, it.shape, { ...test, given }, it)));
}

/** It takes over the results of `compact`. */
export function keptOf({ results: [room, ends], read }: Started): ArrayData | Promise<ArrayData> {
  if (room.length > 0) return new PendingFilter(room, ends).result(read);
  ends.storage.release();
  return room;
}
