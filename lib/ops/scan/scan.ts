import type { ArrayData } from '../../compute/arrays/array-data.js';
import { withContiguous } from '../../compute/arrays/copies.js';
import { elementNamed, elementOf, type Element } from '../../compute/arrays/elements.js';
import { product } from '../../compute/arrays/layout.js';
import type { ScanOptions } from '../../compute/operations/types.js';
import { checkAxis } from '../../compute/arrays/shapes.js';
import { isIntegerScalar } from '../../expressions/element-types.js';
import type { Operator } from '../../expressions/reduce-operator.js';
import { typeScan } from '../../expressions/accumulators.js';
import { boolean, options } from '../../errors/check.js';
import { Compiler } from '../elementwise/compiler.js';
import { storeMacro, writeFunctions } from '../elementwise/functions.js';
import groupScan from './group-scan.cl';
import { checkOperator, operatorKey, Request } from '../elementwise/inputs.js';
import { planFor, variantOf, type Form, type Plan } from '../core/programs.js';
import { place, run, type Job } from '../core/run.js';
import linesSource from './scan-lines.cl';
import source from './scan.cl';

/** Shorter rows are scanned as lines are: in chunks, of which each group takes a tile. */
const LEAST_TILED = 256;
const CHUNK = 32;
const CHUNKS_TILE = 256;

/** A tile whose elements, of so many bytes in local memory, take half of that at most. Each item has an odd number. */
export function tileFor({ group, localBytes }: Form, bytes: number): number {
  if (group === 1) return 16384;
  const run = Math.min(15, Math.floor(Math.min(localBytes / 2, 16384) / (group * bytes)));
  return group * Math.max(1, run - 1 + (run % 2));
}

/** The totals of halves are floats until they are stored. */
const totalsOf = (result: Element): Element =>
  result.scalar === 'half' ? (elementNamed('Float32Array') as Element) : result;

function planScan(x: ArrayData, op: Operator, result: Element, isChosen: boolean): Plan {
  const { owner } = x.storage;
  return planFor(owner, `scan ${operatorKey(op)} ${x.element.name} ${result.name} ${isChosen}`, () => {
    const compiler = new Compiler(owner);
    const request = Request.of('x', { x });
    const {
      accumulator: total,
      values,
      combine,
      identity,
    } = typeScan(op, request.parse(compiler), result, isChosen, compiler);
    const parts = { VALUE_AT: values, COMBINE: combine, IDENTITY: identity };
    const functions = writeFunctions(compiler, request.given, total.scalar, parts);
    const macros = {
      ...storeMacro(result.scalar),
      IS_INEXACT: Number(!isIntegerScalar(total.scalar)),
      CHUNK,
      CHUNKS_TILE,
    };
    const tile = (form: Form): number => tileFor(form, totalsOf(result).bytes);
    return { name: 'scan', files: [groupScan, source], macros, tile, functions };
  });
}

/** `x` is contiguous, with the shape (outer, length, inner), and is scanned along the middle axis. */
function scanMiddle(
  plan: Plan,
  x: ArrayData,
  op: Operator,
  isExclusive: boolean,
  target: (job: Job, into: (out: ArrayData) => void) => ArrayData,
): ArrayData {
  const { stream, shape } = x;
  const [outer, length, inner] = shape;
  const hasTiles = inner === 1 && (outer === 1 || length >= LEAST_TILED);
  return run(
    stream,
    hasTiles ? plan : variantOf(plan, { name: 'scan of lines', files: [...plan.files, linesSource] }),
    (job) =>
      target(job, (out) => {
        if (x.length === 0) return;
        const parts = Math.ceil(length / (hasTiles ? job.program.tile : CHUNK));
        const items = outer * parts * inner;
        const groups = hasTiles ? items : Math.ceil(items / CHUNKS_TILE);
        const sizes = hasTiles ? [length, parts] : [items, length, inner, parts];
        const finish = (totals: ArrayData | null): void =>
          job.launch(hasTiles ? 'scan' : 'scan_chunks', groups, [
            ...sizes,
            totals,
            out,
            Number(isExclusive),
            ...place(x),
          ]);
        if (parts === 1) return finish(null);
        job.withScratch(totalsOf(out.element), [outer, parts, inner], (totals) => {
          job.launch(hasTiles ? 'tile_totals' : 'chunk_totals', groups, [...sizes, totals, ...place(x)]);
          scanInPlace(totals, op, true);
          finish(totals);
        });
      }),
  );
}

/** `whole` is no view, and has one axis or three, of which the middle one is scanned. */
export function scanInPlace(whole: ArrayData, op: Operator, isExclusive: boolean): void {
  const x = whole.shape.length === 1 ? whole.reshaped([1, whole.length, 1]) : whole;
  scanMiddle(planScan(x, op, x.element, true), x, op, isExclusive, (_, into) => (into(x), x));
}

/** A sum of narrow integers would soon wrap. */
function typeOfSums(element: Element): Element {
  if (element.bytes >= 4 || !isIntegerScalar(element.scalar)) return element;
  return elementNamed(element.scalar.startsWith('u') ? 'Uint32Array' : 'Int32Array') as Element;
}

export function scan(x: ArrayData, settings: ScanOptions = {}): ArrayData {
  const {
    op: given = 'sum',
    exclusive = false,
    type,
    axis: along = -1,
  } = options(settings, 'the options', ['op', 'exclusive', 'type', 'axis']);
  const op = checkOperator(given);
  const isExclusive = boolean(exclusive, 'exclusive');
  const result = type !== undefined ? elementOf(type) : op === 'sum' ? typeOfSums(x.element) : x.element;
  const { shape } = x;
  const axis = checkAxis(along, shape);
  const plan = planScan(x, op, result, type !== undefined);
  const around = [product(shape.slice(0, axis)), shape[axis], product(shape.slice(axis + 1))];
  return withContiguous(x, (flat) =>
    scanMiddle(plan, flat.reshaped(around), op, isExclusive, (job, into) => job.newArray(result, shape, into)),
  );
}
