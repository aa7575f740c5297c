// `gpu.reduce`, which checks its arguments and chooses among the reductions.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { usableArray } from '../../compute/arrays/array.js';
import { elementOf } from '../../compute/arrays/elements.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import type { ReduceOptions } from '../../compute/operations/types.js';
import { options } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { askedShape, checkInputs, checkOperator, readFormula } from '../elementwise/formula.js';
import { checkKeys, groupByCall } from '../group-by/group-by.js';
import { meanOfFormula } from '../statistics/mean.js';
import type { Awaitable } from './await-result.js';
import { readAlong, reduceFormula } from './reduce.js';

const OPTIONS = ['out', 'type', 'length', 'shape', 'preamble', 'axis', 'keepDims', 'by'];

export function reduceCall(
  stream: OpenStream,
  given: unknown,
  text: unknown,
  inputs: unknown,
  settings: ReduceOptions = {},
): ArrayData | Awaitable {
  const { owner } = stream;
  const {
    out: target,
    type: named,
    length,
    shape,
    preamble,
    axis,
    keepDims,
    by,
  } = options(settings, 'the options', OPTIONS);
  const op = given === 'mean' ? given : checkOperator(given, "'mean', ");
  if (by !== undefined && (axis !== undefined || keepDims !== undefined))
    throw new TypeError(`${current.call}: by takes no axis; put a coordinate into the key, as in 'key * columns + i1'`);
  const along = readAlong({ axis, keepDims });
  const asked = askedShape(shape, by === undefined ? length : undefined);
  const formula = readFormula(owner, text, checkInputs(inputs, 'x'), preamble);
  const out = target === undefined ? undefined : usableArray(target, owner, 'out').writable('out');
  const type = named === undefined ? undefined : elementOf(named);
  const keys = by === undefined ? undefined : checkKeys(by, length, out);
  if (op === 'mean') return meanOfFormula(stream, formula, { ...along, keys, shape: asked, type, out });
  if (keys) return groupByCall(stream, op, formula, { ...keys, shape: asked, type, out });
  return reduceFormula(stream, op, formula, along, { type, out, shape: asked });
}
