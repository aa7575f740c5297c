import { ArrayOnDevice } from '../compute/array.js';
import type { Workspace } from '../compute/open-device.js';
import { outOfRange } from '../lifetime/check.js';
import { begin } from '../lifetime/errors.js';
import { BITS, elementFor, type AnyArray } from './elements.js';
import source from './filter.cl';
import groupScan from './group-scan.cl';
import { Expression, named } from './inputs.js';
import { operatorCode } from './operators.js';
import { build, launch, place, withScratch } from './programs.js';
import { scanInto, tileFor } from './scan.js';

const TRUTH = { held: 'int', convert: (value: string): string => `!!(${value})` };

export async function filter(home: Workspace, x: AnyArray, text: unknown, inputs: object = {}): Promise<AnyArray> {
  const others: Record<string, unknown> = { ...named(inputs, 'y') };
  if ('x' in others && others.x !== x)
    throw outOfRange('the name of each input', 'other than x, which is the element', 'x');
  const [element, expression] = [elementFor(x.type), new Expression(home, text, { x, ...others })];
  const length = expression.length();
  const built = build(home, `filter ${expression.key(element)}`, (shape) => {
    const [values, counts] = [expression.code(element, TRUTH), operatorCode('sum', elementFor(Uint32Array))];
    const macros = { ...values.macros, ...counts.macros, BITS: BITS[x.type.BYTES_PER_ELEMENT] };
    return { files: [groupScan, source], macros, tile: tileFor(shape, 4), user: [...counts.user, ...values.user] };
  });
  const [args, tiles] = [expression.arguments(element), Math.ceil(length / built.tile)];
  if (length === 0) return ArrayOnDevice.make(home, x.type, 0);
  // The elements are moved before their number is known here, since the inputs may change once this has returned.
  const kept = ArrayOnDevice.make(home, x.type, length);
  let result;
  try {
    const count = await withScratch(home, BigUint64Array, tiles, (counts) => {
      launch(home, built, 'opencl_napi_count', tiles, [length, counts, ...args]);
      scanInto(home, counts, counts, 'sum', false);
      const total = counts.at(-1);
      // If the next launch throws, nobody awaits this.
      total.catch(() => undefined);
      begin('filter');
      launch(home, built, 'opencl_napi_keep', tiles, [length, counts, ...place(x), kept, ...args]);
      return total;
    });
    begin('filter');
    const part = kept.subarray(0, Number(count));
    // A copy takes half as long again, so it is made only when it frees most of the memory.
    result = 3 * part.length < length ? ArrayOnDevice.copyOf(home, part) : ArrayOnDevice.shorten(kept, part.length);
    return result;
  } finally {
    if (result !== kept) ArrayOnDevice.discard(kept);
  }
}
