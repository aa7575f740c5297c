// The exchange array, which carries values that would be slow to pass to the addon as arguments. `src/js/exchange.rs`
// owns its layout and says what each region holds.
//
// It holds nothing from one call to the next, and user code may make calls of its own. So a call reads every value
// that could run a getter before it puts any here.

import { keeper } from '../runtime/copy.js';
import { EXCHANGE_BYTES, EXCHANGE_REGIONS, type Tag } from './natives.js';

/** Of the main realm, because the addon holds it, and would otherwise hold this one. */
export const exchange = new keeper.Uint8Array(EXCHANGE_BYTES);
/** Writes numbers at the offsets below. */
export const exchangeView = new DataView(exchange.buffer);

function numbersOf(region: keyof typeof EXCHANGE_REGIONS): Float64Array {
  const { start, bytes } = EXCHANGE_REGIONS[region];
  return new Float64Array(exchange.buffer, start, bytes / Float64Array.BYTES_PER_ELEMENT);
}

export const registers = numbersOf('registers');
export const rangeDimensions = numbersOf('dimensions');
export const rangeGlobal = numbersOf('global');
export const rangeLocal = numbersOf('local');
export const rangeOffset = numbersOf('offset');
/** The index of the argument that the addon refused. Set it to -1 before the call. */
export const refusedArgument = numbersOf('refused');
/** A tag and a number for each argument of a kernel. */
export const kernelArguments = numbersOf('arguments');

/** Where a single value or a fill's pattern goes, and the most bytes that it can have. */
export const { start: VALUE_AT, bytes: VALUE_BYTES } = EXCHANGE_REGIONS.value;
/** Where the values of a kernel function's arguments go, one after another. */
export const { start: ARGUMENT_VALUES_AT, bytes: ARGUMENT_VALUES_BYTES } = EXCHANGE_REGIONS.argumentValues;

export function putArgument(index: number, tag: Tag, number: number): void {
  kernelArguments[2 * index] = tag;
  kernelArguments[2 * index + 1] = number;
}

/** Copies a launch's range, its `count` arguments and their `bytes` of values. Returns the function that puts them back. */
export function saveLaunch(count: number, bytes: number): () => void {
  const { dimensions, arguments: table } = EXCHANGE_REGIONS;
  const head = exchange.slice(dimensions.start, table.start + 2 * count * Float64Array.BYTES_PER_ELEMENT);
  const values = exchange.slice(ARGUMENT_VALUES_AT, ARGUMENT_VALUES_AT + bytes);
  return () => {
    exchange.set(head, dimensions.start);
    exchange.set(values, ARGUMENT_VALUES_AT);
  };
}
