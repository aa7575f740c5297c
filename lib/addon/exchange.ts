// The scratch array, which carries values that would be slow to pass to the addon as arguments. `src/js/scratch.rs`
// owns its layout and says what each region holds.
//
// It holds nothing from one call to the next, and user code may make calls of its own. So a call reads every value
// that could run a getter before it stages any here.

import { keeper } from '../runtime/copy.js';
import { SCRATCH_BYTES, SCRATCH_REGIONS, type Tag } from './natives.js';

/** Of the main realm, because the addon holds it, and would otherwise hold this one. */
export const scratch = new keeper.Uint8Array(SCRATCH_BYTES);
/** Writes numbers at the offsets below. */
export const scratchView = new DataView(scratch.buffer);

function numbersOf(region: keyof typeof SCRATCH_REGIONS): Float64Array {
  const { start, bytes } = SCRATCH_REGIONS[region];
  return new Float64Array(scratch.buffer, start, bytes / Float64Array.BYTES_PER_ELEMENT);
}

export const registers = numbersOf('registers');
export const stagedDimensions = numbersOf('dimensions');
export const stagedGlobal = numbersOf('global');
export const stagedLocal = numbersOf('local');
export const stagedOffset = numbersOf('offset');
/** The index of the argument that the addon refused. Set it to -1 before the call. */
export const refusedArgument = numbersOf('refused');
const stagedArguments = numbersOf('arguments');

/** Where a single value or a fill's pattern goes, and the most bytes that it can have. */
export const { start: VALUE_AT, bytes: VALUE_BYTES } = SCRATCH_REGIONS.value;
/** Where the values of a kernel function's arguments go, one after another. */
export const { start: ARGUMENT_VALUES_AT, bytes: ARGUMENT_VALUES_BYTES } = SCRATCH_REGIONS.argumentValues;

export function stageArgument(index: number, tag: Tag, number: number): void {
  stagedArguments[2 * index] = tag;
  stagedArguments[2 * index + 1] = number;
}
