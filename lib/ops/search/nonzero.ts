// `nonzero` is a filter of the indices.

import { ArrayData, SCRATCH } from '../../compute/arrays/array-data.js';
import { INDEX } from '../../compute/arrays/elements.js';
import { product } from '../../compute/arrays/layout.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { current } from '../../errors/errors.js';
import { domainOf } from '../elementwise/domain.js';
import { checkInputs, readFormula } from '../elementwise/formula.js';
import { compact, keptOf, typeTest } from '../filter/filter.js';
import { makeRoomForFilter } from '../filter/pending-filters.js';
import { start } from '../reduce/await-result.js';
import { checkIndices } from '../reduce/methods.js';

export async function nonzero(stream: OpenStream, text: unknown, inputs: unknown): Promise<ArrayData> {
  const test = readFormula(stream.owner, text, checkInputs(inputs, 'x'));
  const evaluator = typeTest(stream, test);
  const arrays = test.given.filter(
    (it, at): it is ArrayData =>
      it instanceof ArrayData && (evaluator.named.includes(at) || !evaluator.tables.includes(at)),
  );
  if (arrays.length === 0)
    throw new TypeError(`${current.call}: the inputs need an array without subscripts, which gives the shape`);
  makeRoomForFilter(stream.owner, INDEX.bytes * Math.max(...arrays.map(({ length }) => length)));
  const call = { key: `nonzero ${test.key}`, inputs: test.given, leases: [undefined, SCRATCH] };
  const started = start(stream, call, (graph, given) => {
    const { shape } = domainOf(graph, evaluator, { ...test, given });
    checkIndices(product(shape));
    return compact(graph, shape, { ...test, given });
  });
  return keptOf(started);
}
