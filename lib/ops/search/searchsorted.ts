import type { ArrayData } from '../../compute/arrays/array-data.js';
import { INDEX } from '../../compute/arrays/elements.js';
import { shapeText } from '../../compute/arrays/shapes.js';
import type { SearchOptions } from '../../compute/operations/everyday-types.js';
import { oneOf, options } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { checkOrdered } from '../../expressions/accumulators.js';
import type { Tensor } from '../core/capture.js';
import { run } from '../core/run.js';
import { withOperand } from '../create/scalar.js';
import { contiguous } from '../map/copy.js';
import { checkIndices } from '../reduce/methods.js';
import { sorter } from '../sort/sort.js';
import source from './search.cl';

/** The searches that an item makes side by side, and in all. */
const CPU = { batch: 16, run: 1024 };
const GPU = { batch: 4, run: 4 };

function search(sorted: Tensor, x: Tensor, isRight: boolean): Tensor {
  const { graph, layout, length: size } = sorted;
  const { batch, run } = graph.traits.isGpu ? GPU : CPU;
  const { length } = x;
  const out = graph.empty(INDEX, x.shape);
  const TILE = run * graph.traits.group;
  const searcher = sorter(sorted, 0, { files: [source], constants: { BATCH: batch, TILE } });
  const args = { sorted, stride: layout.strides[0], size, length, isRight, out };
  if (size === 0) graph.zero(out);
  else graph.launch(searcher, 'search', Math.ceil(length / TILE), { ...args, x: contiguous(x) });
  return out;
}

export function searchsorted(sorted: ArrayData, given: unknown, settings: SearchOptions = {}): ArrayData {
  const { side = 'left' } = options(settings, 'the options', ['side']);
  const isRight = oneOf(side, 'side', ['left', 'right']) === 'right';
  const { element, shape, length, stream } = sorted;
  checkOrdered(element.scalar);
  if (shape.length !== 1)
    throw new RangeError(`${current.call}: the sorted array must have one axis, got the shape ${shapeText(shape)}`);
  checkIndices(length + 1);
  return withOperand(sorted, given, 'x', (x) => {
    const call = { key: `search ${isRight}`, inputs: [sorted, x] } as const;
    return run(stream, call, (_, [table, sought]) => search(table, sought, isRight))[0];
  });
}
