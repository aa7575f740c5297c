import type { ArrayData } from '../compute/array-data.js';
import { dataOf, PublicArray } from '../compute/array.js';
import { copyOf } from '../compute/copies.js';
import { elementNamed, type Element } from '../compute/elements.js';
import { readElement } from '../compute/transfers.js';
import { truthOf } from '../expressions/convert.js';
import { outOfRange } from '../errors/check.js';
import { begin } from '../errors/errors.js';
import { Compiler } from './compiler.js';
import source from './filter.cl';
import { BITS, writeFunctions } from './functions.js';
import groupScan from './group-scan.cl';
import { named, Request } from './inputs.js';
import { planFor, type Plan } from './programs.js';
import { inputArguments, place, run } from './run.js';
import { scanInPlace, tileFor } from './scan.js';

const COUNT = elementNamed('BigUint64Array') as Element;

function planFilter({ storage: { owner }, element }: ArrayData, request: Request): Plan {
  return planFor(owner, `filter ${request.key}`, () => {
    const compiler = new Compiler(owner);
    const values = request.parse(compiler).type({ type: element.scalar, isStored: false }, truthOf);
    const functions = writeFunctions(compiler, request.given, 'uint', { VALUE_AT: values });
    const macros = { BITS: BITS[element.bytes], 'COMBINE(a, b)': '((a) + (b))', IDENTITY: '0' };
    return { name: 'filter', files: [groupScan, source], macros, tile: (form) => tileFor(form, 4), functions };
  });
}

export async function filter(x: ArrayData, text: unknown, inputs: unknown): Promise<ArrayData> {
  const { stream, element, length } = x;
  const others = { ...named(inputs, 'y') };
  if ('x' in others && dataOf(others.x) !== x)
    throw outOfRange('the name of each input', 'other than x, which is the element', 'x');
  const request = Request.read(stream.owner, text, { ...others, x: new PublicArray(x, true) });
  request.length(length, "the array's length");
  const plan = planFilter(x, request);
  const args = inputArguments(plan, request.given);
  let counted: Promise<number | bigint> | undefined;
  // The elements are moved before their number is known here, since the inputs may change once this has returned.
  const kept = run(stream, plan, (job) =>
    job.newArray(element, length, (out) => {
      const tiles = job.tiles(length);
      if (tiles === 0) return;
      job.withScratch(COUNT, tiles, (counts) => {
        job.launch('count', tiles, [length, counts, ...args]);
        scanInPlace(counts, 'sum', false);
        counted = readElement(counts.part(-1, tiles), 'promised');
        // If the next launch throws, nobody awaits this.
        counted.catch(() => undefined);
        job.launch('keep', tiles, [length, counts, ...place(x), out, ...args]);
      });
    }),
  );
  let isKept = false;
  try {
    const part = kept.part(0, Number((await counted) ?? 0));
    begin('filter');
    kept.storage.checkLive('the array');
    // A copy takes half as long again, so it is made only when it frees most of the memory.
    if (3 * part.length < length) return copyOf(stream, part);
    isKept = true;
    kept.storage.byteLength = part.layout.byteLength;
    return part;
  } finally {
    if (!isKept) kept.storage.release();
  }
}
