// New arrays from a rule, and from an array of another type.

import { exchangeView, VALUE_AT } from '../../addon/exchange.js';
import { allocate, prepared, type ArrayData } from '../../compute/arrays/array-data.js';
import { fill } from '../../compute/arrays/copies.js';
import { elementOf, type Element } from '../../compute/arrays/elements.js';
import { Layout, product } from '../../compute/arrays/layout.js';
import { checkShape } from '../../compute/arrays/shapes.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { outOfRange, size, wrongType } from '../../errors/check.js';
import { isIntegerScalar } from '../../expressions/element-types.js';
import { run } from '../core/run.js';
import { formula, readFormula } from '../elementwise/formula.js';
import { asBits } from '../map/copy.js';
import { map } from '../map/map.js';
import { checkValue } from './scalar.js';
import { steps, type Steps } from './steps.js';

/** From this size on, a kernel fills sooner than the driver's own command does. */
const LEAST_BYTES_FOR_KERNEL = 2 ** 20;

export function full(stream: OpenStream, type: unknown, sizes: unknown, given: unknown): ArrayData {
  const element = elementOf(type);
  const value = checkValue(element, given, 'value');
  const bits = BigInt.asUintN(8 * element.bytes, exchangeView.getBigUint64(VALUE_AT, true));
  const shape = checkShape(sizes);
  if (element.bytes > 8 || product(shape) * element.bytes < LEAST_BYTES_FOR_KERNEL)
    return prepared(allocate(stream, element, shape), (array) => fill(array, value));
  const values = readFormula(stream.owner, 'bits', { bits: BigUint64Array.of(bits) });
  const call = { key: `full ${element.name} ${shape.join()} ${values.key}`, inputs: values.given };
  return run(stream, call, (graph, given) => {
    const out = graph.empty(element, shape);
    map(graph, { ...values, given }, { out: asBits(out) });
    return out;
  })[0];
}

export function eye(stream: OpenStream, type: unknown, rows: unknown): ArrayData {
  const n = size(rows, 'n') + 0;
  return prepared(full(stream, type, [n, n], 0), (array) =>
    fill(array.viewed(new Layout([n], array.element.bytes, 0, [n + 1])), 1),
  );
}

export function astype(x: ArrayData, named: unknown): ArrayData {
  const type = elementOf(named);
  const call = { key: `astype ${type.name}`, inputs: [x] } as const;
  return run(x.stream, call, (graph, [it]) => map(graph, formula('x', { x: it }), { type }))[0];
}

export function finite(value: unknown, name: string): number {
  if (typeof value !== 'number') throw wrongType(name, 'a number', value);
  if (!Number.isFinite(value)) throw outOfRange(name, 'finite', value);
  return value;
}

function whole(value: unknown, name: string, { name: type }: Element): bigint {
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) return BigInt(value as number | bigint);
  throw (typeof value === 'number' ? outOfRange : wrongType)(name, `a safe integer or a bigint for ${type}`, value);
}

function checkEnds({ bytes, encoding }: Element, ...ends: (number | bigint)[]): void {
  const names = ['the first value', 'the last value'];
  ends.forEach((end, at) => encoding.write(bytes < 8 ? Number(end) : end, VALUE_AT, names[at]));
}

function spaced(stream: OpenStream, type: Element, given: Steps): ArrayData {
  const { start, step, count, stop } = given;
  const reach = step * Math.max(count - 1, 0);
  const ends = [start, stop ?? start + reach];
  if (count > 0) checkEnds(type, ...(isIntegerScalar(type.scalar) ? ends.map(Math.floor) : ends));
  const { widest } = stream.owner.traits;
  if (!Number.isFinite(widest === 'float' ? Math.fround(reach) : reach))
    throw outOfRange('the distance between the ends', `within the range of ${widest}`, reach);
  const key = `steps ${type.name} ${start} ${step} ${count} ${Object.is(stop, -0) ? '-0' : stop}`;
  return run(stream, { key, inputs: [] }, (graph) => steps(graph, type, given))[0];
}

/** The values fit their type, so arithmetic that wraps in 64 bits is exact. */
function integerRange(stream: OpenStream, type: Element, start: bigint, stop: bigint, step: bigint): ArrayData {
  const length = size(Math.max(Number((stop - start + step - (step > 0 ? 1n : -1n)) / step), 0), 'the length');
  if (length > 0) checkEnds(type, start, start + BigInt(length - 1) * step);
  const inputs = { start: BigUint64Array.of(start), step: BigUint64Array.of(step) };
  const values = readFormula(stream.owner, 'start + (ulong)i * step', inputs);
  const call = { key: `arange ${type.name} ${length} ${values.key}`, inputs: values.given };
  return run(stream, call, (graph, given) =>
    map(graph, { ...values, given }, { type, shape: ['length', [length]] }),
  )[0];
}

export function arange(stream: OpenStream, named: unknown, from: unknown, to?: unknown, by: unknown = 1): ArrayData {
  const type = elementOf(named);
  const given = Object.entries(
    to === undefined ? { start: 0, stop: from, step: by } : { start: from, stop: to, step: by },
  );
  if (by === 0 || by === 0n) throw outOfRange('step', 'other than 0', by);
  if (isIntegerScalar(type.scalar)) {
    const [start, stop, step] = given.map(([name, it]) => whole(it, name, type));
    return integerRange(stream, type, start, stop, step);
  }
  const [start, stop, step] = given.map(([name, it]) => finite(it, name));
  const least = Number(Math.sign(stop - start) === Math.sign(step));
  const count = size(Math.max(Math.ceil((stop - start) / step), least), 'the length');
  // NumPy's step is the distance between its first two values.
  return spaced(stream, type, { start, step: count > 1 ? start + step - start : 0, count });
}

export function linspace(stream: OpenStream, named: unknown, from: unknown, to: unknown, length: unknown): ArrayData {
  const type = elementOf(named);
  const start = finite(from, 'start');
  const stop = finite(to, 'stop');
  const count = size(length, 'count') + 0;
  return spaced(
    stream,
    type,
    count > 1 ? { start, step: (stop - start) / (count - 1), count, stop } : { start, step: 0, count },
  );
}
