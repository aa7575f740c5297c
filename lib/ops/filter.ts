import type { ArrayData } from '../compute/array-data.js';
import { dataOf, PublicArray } from '../compute/array.js';
import { elementNamed, type Element } from '../compute/elements.js';
import { truthOf } from '../expressions/convert.js';
import { outOfRange } from '../errors/check.js';
import { Compiler } from './compiler.js';
import source from './filter.cl';
import { BITS, writeFunctions } from './functions.js';
import groupScan from './group-scan.cl';
import { named, Request } from './inputs.js';
import { makeRoomForFilter, PendingFilter } from './pending-filters.js';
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
  makeRoomForFilter(stream.owner, x.layout.byteLength);
  let pending: PendingFilter | undefined;
  try {
    // The elements are moved before their number is known here, since the inputs may change once this has returned.
    const kept = run(stream, plan, (job) =>
      job.newArray(element, length, (out) => {
        const tiles = job.tiles(length);
        if (tiles === 0) return;
        const counts = job.newScratch(COUNT, tiles);
        pending = new PendingFilter(out, counts);
        job.launch('count', tiles, [length, counts, ...args]);
        scanInPlace(counts, 'sum', false);
        pending.readCount();
        job.launch('keep', tiles, [length, counts, ...place(x), out, ...args]);
      }),
    );
    return pending ? await pending.result() : kept;
  } finally {
    pending?.end();
  }
}
