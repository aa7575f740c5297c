import type { ArrayData } from '../compute/array-data.js';
import { elementNamed, elementOf, type Element } from '../compute/elements.js';
import type { ScanOptions } from '../compute/operation-types.js';
import { isFloatScalar } from '../expressions/element-types.js';
import type { Operator } from '../expressions/total-operator.js';
import { typeScan } from '../expressions/totals.js';
import { boolean, options } from '../errors/check.js';
import { Compiler } from './compiler.js';
import { storeMacro, writeFunctions } from './functions.js';
import groupScan from './group-scan.cl';
import { checkOperator, operatorKey, Request } from './inputs.js';
import { planFor, type Form, type Plan } from './programs.js';
import { place, run, type Job } from './run.js';
import source from './scan.cl';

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
    const { total, values, combine, identity } = typeScan(op, request.parse(compiler), result, isChosen, compiler);
    const parts = { VALUE_AT: values, COMBINE: combine, IDENTITY: identity };
    const functions = writeFunctions(compiler, request.given, total.scalar, parts);
    const macros = { ...storeMacro(result.scalar), IS_INEXACT: Number(isFloatScalar(total.scalar)) };
    const tile = (form: Form): number => tileFor(form, totalsOf(result).bytes);
    return { name: 'scan', files: [groupScan, source], macros, tile, functions };
  });
}

function launchScan(job: Job, x: ArrayData, out: ArrayData, op: Operator, isExclusive: boolean): void {
  const tiles = job.tiles(x.length);
  const finish = (totals: ArrayData | null): void =>
    job.launch('scan', tiles, [x.length, totals, out, Number(isExclusive), ...place(x)]);
  if (tiles <= 1) return finish(null);
  job.withScratch(totalsOf(out.element), tiles, (totals) => {
    job.launch('tile_totals', tiles, [x.length, totals, ...place(x)]);
    scanInPlace(totals, op, true);
    finish(totals);
  });
}

/** `x` is a whole array. */
export function scanInPlace(x: ArrayData, op: Operator, isExclusive: boolean): void {
  run(x.stream, planScan(x, op, x.element, true), (job) => launchScan(job, x, x, op, isExclusive));
}

/** A sum of narrow integers would soon wrap. */
function typeOfSums(element: Element): Element {
  if (element.bytes >= 4 || isFloatScalar(element.scalar)) return element;
  return elementNamed(element.scalar.startsWith('u') ? 'Uint32Array' : 'Int32Array') as Element;
}

export function scan(x: ArrayData, settings: ScanOptions = {}): ArrayData {
  const { op: given = 'sum', exclusive = false, type } = options(settings, 'the options', ['op', 'exclusive', 'type']);
  const op = checkOperator(given);
  const isExclusive = boolean(exclusive, 'exclusive');
  const result = type !== undefined ? elementOf(type) : op === 'sum' ? typeOfSums(x.element) : x.element;
  return run(x.stream, planScan(x, op, result, type !== undefined), (job) =>
    job.newArray(result, x.length, (out) => launchScan(job, x, out, op, isExclusive)),
  );
}
