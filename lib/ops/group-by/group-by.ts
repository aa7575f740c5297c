// One total for each value of a key. Which values meet in which order never depends on timing, unless the order cannot
// matter, so a sum of floats is the same on every run.

import type { ArrayData } from '../../compute/arrays/array-data.js';
import { dataOf } from '../../compute/arrays/array.js';
import { elementFor, type Element } from '../../compute/arrays/elements.js';
import { product, rowMajor } from '../../compute/arrays/layout.js';
import type { OpenDevice } from '../../compute/device/open-device.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { checkSameShape, checkShape } from '../../compute/arrays/shapes.js';
import { outOfRange, text } from '../../errors/check.js';
import { current } from '../../errors/errors.js';
import { cast, type Given } from '../../expressions/code.js';
import { isIntegerScalar, partOf } from '../../expressions/element-types.js';
import { checkedIndex } from '../../expressions/subscripts.js';
import type { Operator } from '../../expressions/reduce-operator.js';
import { typeReduction, type ReductionOptions } from '../../expressions/accumulators.js';
import { Compiler } from '../elementwise/compiler.js';
import { storeMacro, writeFunctions, type Functions } from '../elementwise/functions.js';
import source from './group-by.cl';
import indexer from '../elementwise/indexer.cl';
import { RUN } from '../elementwise/indexer.js';
import { askedShape, operatorKey, type Request } from '../elementwise/inputs.js';
import {
  deliver,
  inputArguments,
  tileArguments,
  tilesFor,
  tilesIn,
  withSafeInputs,
  type Domain,
} from '../elementwise/operands.js';
import { formOf, planFor, type Blueprint, type Plan } from '../core/programs.js';
import { reduceTotals, TOTALS_FILES, withTotals } from '../reduce/reduce-lines.js';
import { run, type Job } from '../core/run.js';
import { sortRows } from '../sort/sort.js';

/** `tableKeys` is the most keys for which the plan totals in tables. */
type Grouper = Plan<Blueprint & { functions: Functions; total: Element; result: Element; tableKeys: number }>;

/** The options as the program gave them, but for `type`, which has been checked. */
interface Settings {
  readonly by: unknown;
  readonly length: unknown;
  readonly shape: unknown;
  readonly target: unknown;
  readonly type: Element | undefined;
}

const KEY = elementFor({ scalar: 'uint' });
const MOST_KEYS = 2 ** 31;
/** It follows the inputs in what a call gives. */
const KEY_COUNT = { key: 'length', compute: (given: Given): number => given.at(-1) as number };

function planGroups(
  owner: OpenDevice,
  op: Operator,
  request: Request,
  by: string,
  { type, out }: ReductionOptions,
): Grouper {
  return planFor(
    owner,
    `groups ${operatorKey(op)} ${type?.name} ${out?.name} ${JSON.stringify(by)} ${request.key}`,
    () => {
      const compiler = new Compiler(owner, request.preamble);
      const { group, localBytes } = formOf(owner);
      // A CPU adds thousands of floats in a row, which only doubles keep exact enough.
      const addsDoubles = group === 1 && op === 'sum' && compiler.widest === 'double';
      const wishes = { type, out, isNewArray: true, addsDoubles };
      const {
        accumulator: total,
        values,
        combine,
        identity,
        finish,
        result,
      } = typeReduction(op, request.parse(compiler), wishes, compiler);
      const keys = request
        .parse(compiler, { name: 'option by', text: by })
        .type({ type: 'long', isStored: true }, (context, key) =>
          cast(checkedIndex(context, key, KEY_COUNT, 'gave a key that is out of range'), 'uint'),
        );
      const parts = { VALUE_AT: values, KEY_AT: keys, COMBINE: combine, IDENTITY: identity, FINISH: finish };
      const addsIntegers = op === 'sum' && isIntegerScalar(total.scalar);
      const isExact = isIntegerScalar(total.scalar) || op === 'min' || op === 'max';
      const localKeys = Math.min(2048, Math.floor(localBytes / 16));
      return {
        name: 'groups',
        files: [indexer, source, ...TOTALS_FILES],
        macros: {
          ...storeMacro(result.scalar),
          TOTAL_BYTES: elementFor(total).bytes,
          ADDS_INTEGERS: Number(addsIntegers),
          LOCAL_KEYS: localKeys,
        },
        tile: (form) => (form.group === 1 ? 32768 : RUN * form.group),
        functions: writeFunctions(compiler, request.given, total.scalar, parts),
        total: elementFor(total),
        result: elementFor(result),
        tableKeys:
          group === 1 ? (isExact || partOf(total.scalar) === 'double' ? 8192 : 0) : addsIntegers ? localKeys : 0,
      };
    },
  );
}

/** Adds sorted pairs to `totals`. */
function fold(job: Job, keys: ArrayData, values: ArrayData, totals: ArrayData): void {
  const { group } = job.program;
  const items = Math.ceil(keys.length / (group === 1 ? 32 : 8));
  job.withScratch(KEY, [items], (nextKeys) =>
    job.withScratch(values.element, [items], (nextValues) => {
      job.launch('fold', Math.ceil(items / group), [keys.length, keys, values, nextKeys, nextValues, totals]);
      if (items > 1) fold(job, nextKeys, nextValues, totals);
    }),
  );
}

function launchGroups(job: Job, { total, tableKeys }: Grouper, domain: Domain, out: ArrayData): void {
  const count = product(domain.shape);
  const keyCount = out.length;
  if (keyCount === 0) return;
  if (count === 0) return withTotals(job, 1, (none) => reduceTotals(job, none, 0, out));
  const tiles = tilesFor(job, domain, rowMajor(domain.shape));
  const tileCount = tilesIn(tiles);
  const inputs = inputArguments(domain);
  const { group, computeUnits } = job.program;
  const rows = group === 1 ? tileCount : Math.min(tileCount, Math.max(8 * computeUnits, Math.ceil(tileCount / 1024)));
  if (keyCount <= tableKeys && rows * keyCount <= Math.max(count, 2 ** 16)) {
    return withTotals(job, rows * keyCount, (totals) => {
      job.launch('tabulate', rows, [keyCount, tileCount, ...tileArguments(tiles, totals, inputs)]);
      reduceTotals(job, totals, rows, out);
    });
  }
  withTotals(job, keyCount, (totals) => {
    job.launch('clear', job.tiles(keyCount), [keyCount, totals]);
    job.withScratch(KEY, [count], (keys) =>
      job.withScratch(total, [count], (values) => {
        job.launch('write_pairs', tileCount, [keys, ...tileArguments(tiles, values, inputs)]);
        sortRows(keys, values, false, Math.ceil(Math.log2(keyCount) / 8));
        fold(job, keys, values, totals);
      }),
    );
    reduceTotals(job, totals, 1, out);
  });
}

export function reduceGroups(
  stream: OpenStream,
  op: Operator,
  request: Request,
  { by, length, shape, target, type }: Settings,
): object {
  const out = dataOf(target);
  if (length === undefined && !out)
    throw new TypeError(`${current.call}: by needs a length, which is the number of keys`);
  const groups = length === undefined && out ? out.shape : checkShape(length, 'length');
  if (out) checkSameShape('out', out.shape, 'length', groups);
  const plan = planGroups(stream.owner, op, request, text(by, 'by', Infinity), { type, out: out?.element });
  const { functions } = plan;
  const keyCount = product(groups);
  const domain = {
    functions,
    given: [...request.given, keyCount],
    shape: request.shape(functions, askedShape(shape, undefined)),
  };
  if (keyCount > MOST_KEYS || (keyCount === 0 && product(domain.shape) > 0))
    throw outOfRange('length', `from 1 to ${MOST_KEYS}`, keyCount);
  return withSafeInputs(stream, domain, undefined, (safe) =>
    run(stream, plan, (job) =>
      deliver(job, safe, plan.result, groups, target, (into) => launchGroups(job, plan, safe, into)),
    ),
  );
}
