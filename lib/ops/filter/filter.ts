import type { ArrayData } from '../../compute/arrays/array-data.js';
import { dataOf, PublicArray } from '../../compute/arrays/array.js';
import { withContiguous } from '../../compute/arrays/copies.js';
import { elementFor } from '../../compute/arrays/elements.js';
import { typeCondition } from '../../expressions/typing.js';
import { outOfRange } from '../../errors/check.js';
import { Compiler } from '../elementwise/compiler.js';
import source from './filter.cl';
import { BITS, storeMacro, writeFunctions, type Functions } from '../elementwise/functions.js';
import groupScan from '../scan/group-scan.cl';
import { named, Request } from '../elementwise/inputs.js';
import { launchStrided, STRIDED } from '../map/map.js';
import { inputArguments, isFlat, withSafeInputs, type Domain } from '../elementwise/operands.js';
import { makeRoomForFilter, PendingFilter } from './pending-filters.js';
import { planFor, variantOf, type Blueprint, type Plan } from '../core/programs.js';
import { place, run, type Argument } from '../core/run.js';
import { scanInPlace, tileFor } from '../scan/scan.js';

const COUNT = elementFor({ scalar: 'ulong' });

type Test = Plan<Blueprint & { functions: Functions }>;

function planFilter({ storage: { owner }, element }: ArrayData, request: Request): Test {
  return planFor(owner, `filter ${element.bytes} ${request.key}`, () => {
    const compiler = new Compiler(owner);
    const values = typeCondition(request.parse(compiler));
    const functions = writeFunctions(compiler, request.given, 'uint', { VALUE_AT: values });
    const macros = { BITS: BITS[element.bytes], 'COMBINE(a, b)': '((a) + (b))', IDENTITY: '0' };
    return { name: 'filter', files: [groupScan, source], macros, tile: (form) => tileFor(form, 4), functions };
  });
}

/** Runs `work` with a test whose inputs need no strides: the given one, or else one that reads its results from a mask. */
function withFlatTest<T>(x: ArrayData, plan: Test, domain: Domain, work: (plan: Test, args: Argument[]) => T): T {
  if (isFlat(domain)) return work(plan, inputArguments(domain));
  const { stream, shape } = x;
  return run(stream, variantOf(plan, { ...STRIDED, macros: storeMacro('uchar') }), (job) =>
    job.withScratch(elementFor({ scalar: 'uchar' }), shape, (mask) => {
      launchStrided(job, domain, mask);
      return work(planFilter(x, Request.of('mask', { mask })), place(mask));
    }),
  );
}

export async function filter(x: ArrayData, text: unknown, inputs: unknown): Promise<ArrayData> {
  const { stream, element, length } = x;
  const others = { ...named(inputs, 'y') };
  if ('x' in others && dataOf(others.x) !== x)
    throw outOfRange('the name of each input', 'other than x, which is the element', 'x');
  const request = Request.read(stream.owner, text, { ...others, x: new PublicArray(x, true) });
  const plan = planFilter(x, request);
  const { functions } = plan;
  const domain = { functions, given: request.given, shape: request.shape(functions, ['the array', x.shape]) };
  makeRoomForFilter(stream.owner, x.layout.byteLength);
  let pending: PendingFilter | undefined;
  // The elements are moved before their number is known here, since the inputs may change once this has returned.
  const move = (test: Test, args: Argument[]): ArrayData =>
    run(stream, test, (job) =>
      job.newArray(element, [length], (out) => {
        const tiles = job.tiles(length);
        if (tiles === 0) return;
        const counts = job.newScratch(COUNT, [tiles]);
        pending = new PendingFilter(out, counts);
        job.launch('count', tiles, [length, counts, ...args]);
        scanInPlace(counts, 'sum', false);
        pending.readCount();
        withContiguous(x, (flat) => job.launch('keep', tiles, [length, counts, ...place(flat), out, ...args]));
      }),
    );
  try {
    const kept = withSafeInputs(stream, domain, undefined, (safe) => withFlatTest(x, plan, safe, move));
    return pending ? await pending.result() : kept;
  } finally {
    pending?.end();
  }
}
