// Gives a graph's commands to a stream. All that can be refused, numbers and memory, is got before the first command.

import { native } from '../../addon/addon.js';
import { ARGUMENT_VALUES_AT,exchange,kernelArguments,putArgument,VALUE_AT } from '../../addon/exchange.js';
import { Tag,type Id } from '../../addon/natives.js';
import type { Background } from '../../api/build.js';
import { putGroups } from '../../api/launch.js';
import { valueType,type ValueType } from '../../api/values.js';
import { allocate,ArrayData,SCRATCH } from '../../compute/arrays/array-data.js';
import { elementFor } from '../../compute/arrays/elements.js';
import { Layout } from '../../compute/arrays/layout.js';
import { Storage } from '../../compute/arrays/storage.js';
import type { OpenStream } from '../../compute/device/open-stream.js';
import { markFailed,submit } from '../../compute/device/submit.js';
import { current } from '../../errors/errors.js';
import { PREFIX } from '../../expressions/emit.js';
import { evaluate } from '../../expressions/host-values.js';
import { idOf } from '../../lifetime/handle.js';
import type { Kernels } from './build.js';
import type { Call } from './run.js';
import { baseOf,Variable,type Command,type Graph,type Launch,type Place,type Slot } from './graph.js';

/** A graph with its kernels, or with the builds that those wait for. What comes of those may be another graph for the same call. */
export type Prepared = { readonly graph: Graph } & (
  | { readonly kernels: readonly Kernels[]; readonly builds?: undefined }
  | { readonly builds: readonly Background<unknown>[]; afterBuilds(): [Graph, Kernels[]] }
);

/** What one call puts in a graph's blanks. */
interface Bindings {
  readonly graph: Graph;
  readonly kernels: readonly Kernels[];
  /** One for each slot. */
  readonly arrays: readonly ArrayData[];
  readonly variables: readonly unknown[];
}

const BYTE = elementFor({ scalar: 'uchar' });
const INDEX = valueType('long') as ValueType;
const valueTypes: Record<string, ValueType | undefined> = {};

const byteOffsetOf = (arrays: Bindings['arrays'], { slot, byteOffset }: Place): number =>
  baseOf(arrays[slot]) + byteOffset;

function launch(queue: Id, command: Launch, { graph, kernels, arrays, variables }: Bindings, flag?: ArrayData): void {
  const { program, firstGroup, groups, args } = command;
  putGroups(firstGroup, groups, graph.programs[program].group);
  kernelArguments.set(args.table);
  exchange.set(args.values, ARGUMENT_VALUES_AT);
  for (const { index, slot } of args.buffers) putArgument(index, Tag.mem, arrays[slot].storage.claim.id);
  if (flag && args.errorFlag !== undefined) putArgument(args.errorFlag, Tag.mem, flag.storage.claim.id);
  for (const start of args.starts)
    INDEX.write(byteOffsetOf(arrays, start) / start.elementBytes, ARGUMENT_VALUES_AT + start.at, 'an offset');
  for (const { at, type, index } of args.variables)
    (valueTypes[type] ??= valueType(type))?.write(variables[index], ARGUMENT_VALUES_AT + at, 'an input');
  native.invoke(queue, idOf(kernels[program][PREFIX + command.kernel].kernel, 'kernel'), arrays);
}

function enqueue(queue: Id, command: Command, bindings: Bindings, flag?: ArrayData): void {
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

/** If the driver refuses a command once an array of the program's has begun to change, that array is not valid. */
function enqueueAll(queue: Id, bindings: Bindings, flag?: ArrayData): void {
  const { commands, changed, firstChange } = bindings.graph;
  let at = 0;
  try {
    for (; at < commands.length; at++) enqueue(queue, commands[at], bindings, flag);
  } catch (cause) {
    const error = new RangeError(
      `${current.call} failed after it had begun to change this array, so the array is not valid`,
      { cause },
    );
    if (at > firstChange)
      markFailed(
        changed.map((slot) => bindings.arrays[slot]),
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

function borrow(stream: OpenStream, slot: Slot & { kind: 'scratch' | 'table' }): ArrayData {
  if (slot.kind === 'scratch') return allocate(stream, BYTE, [slot.bytes], SCRATCH);
  const table = stream.owner.plans.acquire(slot.key, () => slot.make(stream, slot.recipe).storage);
  return new ArrayData(stream, table, BYTE, new Layout([table.byteLength], 1));
}

/** The array for each slot but the results'. What it borrows is added to `borrowed`. */
function bindSlots(
  stream: OpenStream,
  { slots }: Graph,
  { inputs, out }: Call<readonly unknown[]>,
  borrowed: ArrayData[],
): ArrayData[] {
  const arrays: ArrayData[] = [];
  slots.forEach((slot, index) => {
    if (slot.kind === 'given') arrays[index] = (inputs[slot.at] ?? out) as ArrayData;
    else if (slot.kind !== 'result') borrowed.push((arrays[index] = borrow(stream, slot)));
  });
  return arrays;
}

function releasing<T>(work: (borrowed: ArrayData[]) => T): T {
  const borrowed: ArrayData[] = [];
  try {
    return work(borrowed);
  } finally {
    for (const { storage } of borrowed) storage.release();
  }
}

/** Returns the new results. */
export function replay(stream: OpenStream, prepared: Prepared, call: Call<readonly unknown[]>): ArrayData[] {
  const { graph, builds } = prepared;
  const { inputs, out, leases } = call;
  const variables = valuesOfVariables(graph, inputs);
  return releasing((borrowed) => {
    const arrays = bindSlots(stream, graph, call, borrowed);
    const scratch = borrowed.length;
    // These come last, since one that lived through the collections for the others would be slow to collect.
    graph.results.forEach(({ slot, element, layout }, at) => {
      const storage = Storage.lease(stream, layout.byteLength, leases?.[at] ?? {});
      borrowed.push((arrays[slot] = new ArrayData(stream, storage, element, layout)));
    });
    const results = borrowed.slice(scratch);

    const enqueueCall = (queue: Id, flag?: ArrayData): void => {
      if (!prepared.builds) return enqueueAll(queue, { graph, kernels: prepared.kernels, arrays, variables }, flag);
      const [built, kernels] = prepared.afterBuilds();
      if (built === graph) return enqueueAll(queue, { graph, kernels, arrays, variables }, flag);
      releasing((more) => {
        const others = bindSlots(stream, built, call, more);
        built.results.forEach(({ slot }, at) => (others[slot] = results[at]));
        enqueueAll(queue, { graph: built, kernels, arrays: others, variables: valuesOfVariables(built, inputs) }, flag);
      });
    };
    const writes = [...graph.changed.map((slot) => arrays[slot]), ...results];
    const tables = arrays.filter((_, slot) => graph.slots[slot].kind === 'table');
    const sources = [...graph.sources.map((at) => inputs[at] as ArrayData), ...tables];
    const flow = { sources, targets: out ? [out] : results, meanings: graph.meanings };
    submit(stream, arrays, writes, enqueueCall, { flow, builds });
    borrowed.length = scratch;
    return results;
  });
}
