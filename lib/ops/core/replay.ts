// Gives a graph's commands to a stream. All that can be refused, numbers and memory, is got before the first command.

import { native } from '../../addon/addon.js';
import { ARGUMENT_VALUES_AT, exchange, kernelArguments, putArgument, VALUE_AT } from '../../addon/exchange.js';
import { Tag, type Id } from '../../addon/natives.js';
import { putGroups } from '../../api/launch.js';
import { valueType, type ValueType } from '../../api/values.js';
import { allocate, ArrayData, SCRATCH } from '../../compute/arrays/array-data.js';
import { elementFor } from '../../compute/arrays/elements.js';
import type { ErrorFlag } from '../../compute/arrays/faults.js';
import { Layout } from '../../compute/arrays/layout.js';
import { Storage } from '../../compute/arrays/storage.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { isDirect, markFailed, submit } from '../../compute/device/submit.js';
import type { Prerequisite } from '../../compute/device/waitlist.js';
import { current } from '../../errors/errors.js';
import { evaluate } from '../../expressions/host-values.js';
import { idOf } from '../../lifetime/handle.js';
import type { Kernels } from './build.js';
import type { Call } from './run.js';
import { baseOf, Variable, type Command, type Graph, type Launch, type Place, type Table } from './graph.js';

/** A graph with the kernels of each of its programs. */
export interface Built {
  readonly graph: Graph;
  readonly kernels: readonly Kernels[];
  readonly builds?: undefined;
}

/** A graph whose programs are being built. What comes of that may be another graph for the same call. */
export interface Building {
  readonly graph: Graph;
  readonly builds: readonly Prerequisite[];
  afterBuilds(): Built;
}

/** What one call puts in a graph's blanks. */
interface Bindings extends Built {
  /** One for each slot. */
  readonly arrays: readonly ArrayData[];
  readonly variables: readonly unknown[];
}

/** A longer graph is given in parts of this many commands, each of which takes about a millisecond. */
const PART = 128;
const BYTE = elementFor({ scalar: 'uchar' });
const INDEX = valueType('long') as ValueType;
const valueTypes: Record<string, ValueType | undefined> = {};

const byteOffsetOf = (arrays: Bindings['arrays'], { slot, byteOffset }: Place): number =>
  baseOf(arrays[slot]) + byteOffset;

function launch(queue: Id, command: Launch, { graph, kernels, arrays, variables }: Bindings, flag?: ErrorFlag): void {
  const { program, firstGroup, groups, args } = command;
  putGroups(firstGroup, groups, graph.programs[program].group);
  kernelArguments.set(args.table);
  exchange.set(args.values, ARGUMENT_VALUES_AT);
  // Loops by index spare an iterator, which is slow until V8 has optimized this.
  const { buffers, starts, variables: numbers } = args;
  for (let at = 0; at < buffers.length; at++)
    putArgument(buffers[at].index, Tag.mem, arrays[buffers[at].slot].storage.claim.id);
  if (flag && args.errorFlag) {
    putArgument(args.errorFlag.index, Tag.mem, flag.page.storage.claim.id);
    INDEX.write(flag.index, ARGUMENT_VALUES_AT + args.errorFlag.at, 'an offset');
  }
  for (let at = 0; at < starts.length; at++) {
    const start = starts[at];
    INDEX.write(byteOffsetOf(arrays, start) / start.elementBytes, ARGUMENT_VALUES_AT + start.at, 'an offset');
  }
  for (let at = 0; at < numbers.length; at++) {
    const { at: place, type, index } = numbers[at];
    (valueTypes[type] ??= valueType(type))?.write(variables[index], ARGUMENT_VALUES_AT + place, 'an input');
  }
  native.invoke(queue, idOf(kernels[program][command.kernel].kernel, 'kernel'), arrays);
}

function enqueue(queue: Id, command: Command, bindings: Bindings, flag?: ErrorFlag): void {
  if (command.kind === 'launch') return launch(queue, command, bindings, flag);
  const { arrays } = bindings;
  const { bytes } = command;
  const to = arrays[command.to.slot].storage.claim.id;
  const toOffset = byteOffsetOf(arrays, command.to);
  if (command.kind === 'copy') {
    const from = arrays[command.from.slot].storage.claim.id;
    native.copyBuffer(queue, undefined, undefined, from, to, byteOffsetOf(arrays, command.from), toOffset, bytes);
  } else {
    exchange[VALUE_AT] = 0;
    native.fillBuffer(queue, undefined, undefined, to, 1, toOffset, bytes);
  }
}

/**
 * Gives the part that begins at `from`. If the driver refuses a command once an array of the program's has begun to change,
 * that array is not valid.
 */
function enqueuePart(
  queue: Id,
  { graph, kernels }: Built,
  arrays: readonly ArrayData[],
  variables: readonly unknown[],
  flag?: ErrorFlag,
  from = 0,
): void {
  const { commands, changed, firstChange } = graph;
  const bindings = { graph, kernels, arrays, variables };
  const end = Math.min(from + PART, commands.length);
  let at = from;
  try {
    for (; at < end; at++) enqueue(queue, commands[at], bindings, flag);
  } catch (cause) {
    const error = new RangeError(
      `${current.call} failed after it had begun to change this array, so the array is not valid`,
      { cause },
    );
    if (at > firstChange)
      markFailed(
        changed.map((slot) => arrays[slot]),
        error,
      );
    throw cause;
  }
}

function valuesOfVariables({ derived }: Graph, inputs: readonly unknown[]): readonly unknown[] {
  if (derived.length === 0) return inputs;
  const variables = [...inputs];
  for (const { values, given } of derived) {
    const known = given.map((it) => (it instanceof Variable ? variables[it.index] : it));
    for (const value of values) variables.push(evaluate(value, known));
  }
  return variables;
}

function borrowTable(stream: OpenStream, { key, make, recipe }: Table<unknown>): ArrayData {
  const table = stream.owner.plans.acquire(key, () => make(stream, recipe).storage);
  return new ArrayData(stream, table, BYTE, new Layout([table.byteLength], 1));
}

/** The array for each slot. It adds what it borrows to `borrowed`, and makes the results unless `results` has them. */
function bindSlots(
  stream: OpenStream,
  graph: Graph,
  { inputs, out, leases }: Call<readonly unknown[]>,
  borrowed: ArrayData[],
  results: ArrayData[],
): ArrayData[] {
  const { slots } = graph;
  const arrays = new Array<ArrayData>(slots.length);
  for (let at = 0; at < slots.length; at++) {
    const slot = slots[at];
    if (slot.kind === 'given') arrays[at] = (inputs[slot.at] ?? out) as ArrayData;
    if (slot.kind === 'scratch') borrowed.push((arrays[at] = allocate(stream, BYTE, [slot.bytes], SCRATCH)));
  }
  // These come next, since one that lived through the collections for the others would be slow to collect.
  for (let at = 0; at < graph.results.length; at++) {
    const { slot, element, layout } = graph.results[at];
    results[at] ??= new ArrayData(stream, Storage.lease(stream, layout.byteLength, leases?.[at]), element, layout);
    arrays[slot] = results[at];
  }
  // Making a table may be a long job for the device, which a call that does not fit should never begin.
  for (let at = 0; at < slots.length; at++) {
    const slot = slots[at];
    if (slot.kind === 'table') borrowed.push((arrays[at] = borrowTable(stream, slot)));
  }
  return arrays;
}

function release(arrays: readonly ArrayData[]): void {
  for (let at = 0; at < arrays.length; at++) arrays[at].storage.release();
}

/** The arrays whose faults and failures pass to the results. */
function sourcesOf(graph: Graph, { inputs }: Call<readonly unknown[]>, arrays: readonly ArrayData[]): ArrayData[] {
  const tables = arrays.filter((_, slot) => graph.slots[slot].kind === 'table');
  return graph.sources.map((at) => inputs[at] as ArrayData).concat(tables);
}

/** Gives a call's commands, and yields between their parts. Another graph may have taken the place of the call's own. */
function* enqueueParts(
  queue: Id,
  stream: OpenStream,
  prepared: Built | Building,
  call: Call<readonly unknown[]>,
  own: Pick<Bindings, 'arrays' | 'variables'> & { results: ArrayData[]; sources: ArrayData[] },
  flag: ErrorFlag | undefined,
): Generator<void, void> {
  const built = prepared.builds ? prepared.afterBuilds() : prepared;
  const { graph } = built;
  const borrowed: ArrayData[] = [];
  try {
    const arrays = graph === prepared.graph ? own.arrays : bindSlots(stream, graph, call, borrowed, own.results);
    const variables = graph === prepared.graph ? own.variables : valuesOfVariables(graph, call.inputs);
    // A table of the graph that gave way may have failed for the same reason.
    if (graph !== prepared.graph) own.sources.splice(0, Infinity, ...sourcesOf(graph, call, arrays));
    for (let from = 0; from < graph.commands.length; from += PART) {
      if (from > 0) yield;
      enqueuePart(queue, built, arrays, variables, flag, from);
    }
  } finally {
    release(borrowed);
  }
}

function submitCall(
  stream: OpenStream,
  prepared: Built | Building,
  call: Call<readonly unknown[]>,
  arrays: readonly ArrayData[],
  results: ArrayData[],
): void {
  const { graph, builds } = prepared;
  const { inputs, out } = call;
  const variables = valuesOfVariables(graph, inputs);
  if (!builds && !graph.meanings && graph.commands.length <= PART && isDirect(stream, arrays))
    return enqueuePart(stream.queueId, prepared, arrays, variables);
  const isLong = (graph.commands.length > PART || graph.isOutline) && !stream.owner.isExposed;
  const sources = sourcesOf(graph, call, arrays);
  let parts: Generator<void, void> | undefined;
  let hasMore = true;
  const enqueueCall = (queue: Id, flag?: ErrorFlag): void => {
    parts ??= enqueueParts(queue, stream, prepared, call, { arrays, variables, results, sources }, flag);
    do hasMore = !parts.next().done;
    while (hasMore && !isLong);
  };
  const writes = graph.changed.map((slot) => arrays[slot]).concat(results);
  const flow = { sources, targets: out ? [out] : results, meanings: graph.meanings };
  submit(stream, arrays, writes, enqueueCall, { flow, builds, hasMore: isLong ? () => hasMore : undefined });
}

/** Returns the new results. */
export function replay(stream: OpenStream, prepared: Built | Building, call: Call<readonly unknown[]>): ArrayData[] {
  const borrowed: ArrayData[] = [];
  const results: ArrayData[] = [];
  try {
    submitCall(stream, prepared, call, bindSlots(stream, prepared.graph, call, borrowed, results), results);
    return results;
  } catch (error) {
    release(results);
    throw error;
  } finally {
    release(borrowed);
  }
}
