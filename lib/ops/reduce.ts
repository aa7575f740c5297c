import { ArrayOnDevice } from '../compute/array.js';
import type { Operator, ReduceOptions } from '../compute/operations.js';
import type { Workspace } from '../compute/open-device.js';
import { native } from '../lifetime/addon.js';
import { options, outOfRange, wrongType } from '../lifetime/check.js';
import { now } from '../lifetime/copy.js';
import { current } from '../lifetime/errors.js';
import { elementFor, type AnyArray, type Element } from './elements.js';
import extremeSource from './extreme.cl';
import { Expression } from './inputs.js';
import { checkOperator, operatorCode, operatorKey } from './operators.js';
import { build, launch, place, withScratch, type Built, type Shape } from './programs.js';
import source from './reduce.cl';

type Scalar = number | bigint;

/** The most bytes that a total can have: those of an index with its value. */
const TOTAL_BYTES = 16;
const tileFor = ({ group }: Shape): number => (group === 1 ? 32768 : 8 * group);

function enqueue(home: Workspace, built: Built, length: number, args: unknown[], out: AnyArray): void {
  const { tile, group, computeUnits } = built;
  // A GPU's groups each take several tiles, since combining a group's items costs as much as reading a few.
  const reach = tile * (group === 1 ? 1 : Math.max(4, Math.ceil(length / (tile * computeUnits * 32))));
  const groups = Math.ceil(length / reach);
  if (groups <= 1) return launch(home, built, 'opencl_napi_reduce', 1, [length, reach, ...place(out), ...args]);
  withScratch(home, Uint8Array, groups * TOTAL_BYTES, (totals) => {
    launch(home, built, 'opencl_napi_reduce', groups, [length, reach, totals, 0, ...args]);
    launch(home, built, 'opencl_napi_reduce_totals', 1, [groups, groups, ...place(out), totals]);
  });
}

/** One of our own reductions that should end within this is waited for on the spot, which is quicker than being woken. */
const BRIEF_MS = 0.25;
/** After this much of such waiting, one lets the event loop turn. */
const MOST_BLOCKED_MS = 2;
let blockedMs = 0;
/** The most bytes a millisecond that each device has been seen to reduce. */
const rates = new WeakMap<object, number>();
const LEAST_RATE = 2 ** 20;

/** `bytes` is what the reduction reads, or undefined if the user's code could make it take any time. */
async function fetchResult(
  home: Workspace,
  result: Element,
  bytes: number | undefined,
  enqueueInto: (out: AnyArray) => void,
): Promise<Scalar> {
  const [rate, started] = [rates.get(home.device) ?? LEAST_RATE, now()];
  const isBrief = bytes !== undefined && bytes <= rate * BRIEF_MS;
  const mayBlock = isBrief && blockedMs < MOST_BLOCKED_MS && native.isIdle(home.queueId);
  home.openMailbox();
  const pending = withScratch(home, result.type, 1, (out) => {
    enqueueInto(out);
    return mayBlock ? out.readSync()[0] : out.at(0);
  });
  if (mayBlock) blockedMs += now() - started;
  const value = (await pending) as Scalar;
  if (!mayBlock) blockedMs = 0;
  if (bytes !== undefined) rates.set(home.device, Math.max(rate, bytes / (now() - started)));
  return value;
}

function refuseEmpty(length: number): void {
  if (length === 0) throw new RangeError(`${current.call}: an empty array has no least or greatest element`);
}

/** The type that `op` accumulates in. */
function totalFor(op: Operator, result: Element): Element {
  if (op === 'sum' && !result.isFloat) return elementFor(result.isSigned ? BigInt64Array : BigUint64Array);
  return result.stored === 'half' && op === 'sum' ? elementFor(Float32Array) : result;
}

function prepare(
  home: Workspace,
  op: Operator,
  expression: Expression,
  result: Element,
  length: number,
  stored: Element,
): (out: AnyArray) => void {
  if (op === 'min' || op === 'max') refuseEmpty(length);
  const built = build(home, `reduce ${operatorKey(op)} ${stored.type.name} ${expression.key(result)}`, (shape) => {
    const total = totalFor(op, result);
    const [values, operator] = [expression.code(result, total), operatorCode(op, total)];
    const store = stored.store('array', 'at', stored.convert('total'));
    const macros = { ...values.macros, ...operator.macros, TOTAL_AT: 'VALUE_AT', 'STORE(array, at, total)': store };
    return { files: [source], macros, tile: tileFor(shape), user: [...values.user, ...operator.user] };
  });
  const args = expression.arguments(result);
  return (out) => enqueue(home, built, length, args, out);
}

async function toHost(
  home: Workspace,
  op: Operator,
  expression: Expression,
  result: Element,
  length: number,
  isOurs: boolean,
): Promise<Scalar> {
  const total = totalFor(op, result);
  const enqueueInto = prepare(home, op, expression, result, length, total);
  const value = await fetchResult(
    home,
    total,
    isOurs ? length * result.type.BYTES_PER_ELEMENT * expression.arrays.length : undefined,
    enqueueInto,
  );
  return result.stored.endsWith('long') ? value : Number(value);
}

const KEYS = ['out', 'type', 'length', 'preamble'];

export function reduce(
  home: Workspace,
  given: unknown,
  text: unknown,
  inputs: unknown,
  settings: ReduceOptions = {},
): Promise<Scalar> | AnyArray {
  const read = (): [Operator, Expression, AnyArray | undefined, Element, number] => {
    const { out: array, type, length, preamble } = options(settings, 'the options', KEYS);
    const [op, expression] = [checkOperator(given), new Expression(home, text, inputs, preamble)];
    const out = array === undefined ? undefined : ArrayOnDevice.usable(array, home, 'out');
    let result = expression.resultType(out, type);
    // No array shows the type of this result, so one that nobody chose must not cut the values silently.
    if (!out && type === undefined && !result.isFloat) {
      expression.mustBeInteger = true;
      if (result.heldBytes < 4 && typeof op === 'string') result = elementFor(Int32Array);
    }
    return [op, expression, out, result, expression.length(length)];
  };
  if (settings?.out === undefined) {
    return (async () => {
      const [op, expression, , result, length] = read();
      return toHost(home, op, expression, result, length, false);
    })();
  }
  const [op, expression, out, result, length] = read();
  if (out?.length !== 1) throw outOfRange('out.length', '1', out?.length);
  prepare(home, op, expression, result, length, result)(out);
  return out;
}

export function reduceArray(home: Workspace, op: Operator, x: AnyArray): Promise<Scalar> {
  return toHost(home, op, new Expression(home, 'x', { x }), elementFor(x.type), x.length, true);
}

export function dot(home: Workspace, x: AnyArray, other: unknown): Promise<Scalar> {
  const [element, y] = [elementFor(x.type), ArrayOnDevice.usable(other, home, 'y')];
  if (elementFor(y.type).stored !== element.stored) throw wrongType('y', `a device array of ${x.type.name}`, y.type);
  if (y.length !== x.length) throw outOfRange('y.length', `this array's ${x.length}`, y.length);
  const product = `(${totalFor('sum', element).held})x * y`;
  return toHost(home, 'sum', new Expression(home, product, { x, y }), element, x.length, true);
}

export async function indexOfExtreme(home: Workspace, op: 'min' | 'max', x: AnyArray): Promise<number> {
  const [element, expression] = [elementFor(x.type), new Expression(home, 'x', { x })];
  refuseEmpty(x.length);
  const built = build(home, `index of ${op} ${x.type.name}`, (shape) => {
    const { macros, user } = expression.code(element, element);
    const [BEATS, WORST] = op === 'min' ? ['<', element.greatest] : ['>', element.least];
    return {
      files: [extremeSource, source],
      macros: { ...macros, ELEMENT: element.held, BEATS, WORST },
      tile: tileFor(shape),
      user,
    };
  });
  const enqueueInto = (out: AnyArray): void => enqueue(home, built, x.length, expression.arguments(element), out);
  return Number(await fetchResult(home, elementFor(BigInt64Array), x.byteLength, enqueueInto));
}
